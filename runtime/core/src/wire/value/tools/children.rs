//! Reaches any child of a part without reading those before it again.

use crate::wire::Limits;
use crate::wire::shape::{Content, Cursor, Head};
use crate::wire::value::{Part, PathSegment};

/// Where the children of one part end, as far as they have been asked for.
///
/// It borrows nothing, so a tool can keep it between frames. It holds only while that part's bytes
/// stay the same.
#[derive(Clone, Debug, Default)]
pub struct Children {
    /// A map has an end for each key and for each value.
    ends: Vec<usize>,
}

impl Children {
    /// How many children `part` has.
    pub fn count(part: Part<'_>) -> usize {
        match part.open().0 {
            Head::Map(_, length) => length,
            head => head.children().len(),
        }
    }

    /// The child that [`Part::children`] gives at `index`.
    pub fn get<'a>(&mut self, part: Part<'a>, index: usize) -> Option<(PathSegment<'a>, Part<'a>)> {
        let parent = part.innermost();
        let (head, cursor) = parent.open();
        let mut at = |index| self.stored(parent, head, cursor.rest(), index);
        if let Head::Map(..) = head {
            let key = at(index.checked_mul(2)?)?;
            return Some((PathSegment::Key { index, key }, at(2 * index + 1)?));
        }
        let child = at(index)?;
        let step = match head {
            Head::Set(..) => PathSegment::Key { index, key: child },
            Head::Fields(all) if !all[index].is_positional() => {
                PathSegment::Field(&all[index].name)
            }
            Head::Optional(_) => PathSegment::Field("Some"),
            Head::Variant(_, name, _) => PathSegment::Field(name),
            _ => PathSegment::Index(index),
        };
        Some((step, child))
    }

    fn stored<'a>(
        &mut self,
        parent: Part<'a>,
        head: Head<'a>,
        body: &'a [u8],
        index: usize,
    ) -> Option<Part<'a>> {
        let count = head.children().len();
        if index >= count {
            return None;
        }
        let rest = body.get(self.ends.last().map_or(0, |end| *end)..)?;
        let mut cursor = Cursor::new(parent.shape, rest, &Limits::NONE);
        while self.ends.len() <= index {
            // The last child ends where its parent does, so it need not be read.
            let end = match content_at(head, self.ends.len())? {
                Content::Type(ty) if self.ends.len() + 1 < count => {
                    cursor.skip(ty).ok()?;
                    body.len() - cursor.rest().len()
                }
                _ => body.len(),
            };
            self.ends.push(end);
        }
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(Part {
            content: content_at(head, index)?,
            bytes: body.get(start..self.ends[index])?,
            ..parent
        })
    }
}

/// `Head::children().nth(index)`, without going through a collection's earlier items.
fn content_at(head: Head<'_>, index: usize) -> Option<Content<'_>> {
    match head {
        Head::Array(ty, _) | Head::List(ty, _) | Head::Set(ty, _) => Some(ty.into()),
        Head::Map(pair, _) => Some((&pair[index % 2]).into()),
        _ => head.children().nth(index),
    }
}
