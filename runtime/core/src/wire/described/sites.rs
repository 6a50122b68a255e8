//! Sites: the places in a shape that have the type `Blob`.

use super::offset_in;
use crate::Result;
use crate::wire::Limits;
use crate::wire::shape::{Content, Cursor, Head, Scalar, Shape, Type};
use std::collections::HashMap;

/// A blob in a payload.
pub(crate) struct Found<'a> {
    /// The shape's own `Type::Blob`, whose address tells it from the others.
    pub(crate) site: &'a Type,
    /// That of its length.
    pub(crate) offset: usize,
    pub(crate) bytes: &'a [u8],
}

/// Shows each blob of a payload that has been checked against its shape.
pub(crate) fn each_blob<'a>(
    shape: &'a Shape,
    payload: &'a [u8],
    visit: &mut dyn FnMut(Found<'a>) -> Result<()>,
) -> Result<()> {
    let mut cursor = Cursor::new(shape, payload, &Limits::NONE);
    let mut open = Vec::new();
    let mut next = Some(Content::Type(&shape.root));
    while let Some(content) = next {
        let offset = offset_in(payload, cursor.rest());
        match cursor.head(content)? {
            Head::Scalar(site, Scalar::Blob(bytes)) => visit(Found {
                site,
                offset,
                bytes,
            })?,
            Head::Scalar(..) => {}
            head => open.push(head.children()),
        }
        next = None;
        while let (None, Some(children)) = (next, open.last_mut()) {
            next = children.next();
            if next.is_none() {
                open.pop();
            }
        }
    }
    Ok(())
}

impl Shape {
    /// Each `Type::Blob` with the path of its field, such as `Game.rng`: those of the definitions
    /// in their order, then the root's.
    pub(crate) fn blob_sites(&self) -> Vec<(String, &Type)> {
        fn add<'a>(path: &dyn Fn() -> String, ty: &'a Type, sites: &mut Vec<(String, &'a Type)>) {
            if *ty == Type::Blob {
                sites.push((path(), ty));
            }
            ty.arguments().iter().for_each(|it| add(path, it, sites));
        }
        let mut sites = Vec::new();
        for (owner, fields) in self.definitions.iter().flat_map(|it| it.field_lists()) {
            for field in fields {
                add(&|| format!("{owner}.{}", field.name), &field.ty, &mut sites);
            }
        }
        add(&String::new, &self.root, &mut sites);
        sites
    }

    /// The path of each site, by its address.
    pub(crate) fn blob_paths(&self) -> HashMap<*const Type, String> {
        let sites = self.blob_sites().into_iter();
        HashMap::from_iter(sites.map(|(path, site)| (std::ptr::from_ref(site), path)))
    }
}
