//! Paths to values, such as `Game.bag[3].count`.

/// One step of a path. Paths grow from the inside out, so success costs nothing.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Segment<'a> {
    Root(&'a str),
    Field(&'a str),
    Index(usize),
    /// A position in a map or set, whose keys may have no text form.
    Entry(usize),
    /// The root of one record of a batch, and its key.
    Record(&'a str, u64),
}

impl Segment<'_> {
    pub(crate) fn prepend_to(self, path: &mut String) {
        let text = match self {
            Self::Root(name) => name.to_owned(),
            Self::Field(name) => format!(".{name}"),
            Self::Index(index) => format!("[{index}]"),
            Self::Entry(index) => format!("[#{index}]"),
            Self::Record(root, key) => match crate::ActorId::from_bits(key) {
                Some(actor) => format!("{root}[{}]", actor.label()),
                None => format!("{root}[{key}]"),
            },
        };
        path.insert_str(0, &text);
    }
}
