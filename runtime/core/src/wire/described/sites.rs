//! Sites: the places in a shape that have the type `Blob`.

use super::{Descriptions, Recording, Structure, offset_in};
use crate::wire::Limits;
use crate::wire::shape::{Content, Cursor, Head, Scalar, Shape, Type};
use crate::{Error, Result};
use std::collections::HashMap;
use std::sync::Arc;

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

/// The structures of a payload's blobs by site and by their order there, not by offset. So they
/// still apply after an edit, and in JSON.
#[derive(Default)]
pub(crate) struct Sites {
    /// By the address of each site's type.
    indices: HashMap<usize, usize>,
    /// For each site in the shape's order. An offset in these counts blobs.
    pub(crate) descriptions: Vec<Descriptions>,
}

fn address(site: &Type) -> usize {
    std::ptr::from_ref(site).addr()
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
}

impl Sites {
    pub(crate) fn new(shape: &Shape, descriptions: Vec<Descriptions>) -> Result<Self> {
        let sites = shape.blob_sites().into_iter();
        let indices: HashMap<_, _> = sites.map(|(_, site)| address(site)).zip(0..).collect();
        if descriptions.len() != indices.len() {
            return Err(Error::damaged(
                "the serde values are not those of the shape",
            ));
        }
        Ok(Self {
            indices,
            descriptions,
        })
    }

    pub(crate) fn of(shape: &Shape, payload: &[u8], descriptions: &Descriptions) -> Result<Self> {
        let count = shape.blob_sites().len();
        let mut sites = Self::new(shape, vec![Descriptions::default(); count])?;
        if descriptions.structures().is_empty() {
            return Ok(sites);
        }
        let mut recordings: Vec<(usize, Recording)> = Vec::new();
        recordings.resize_with(count, Default::default);
        each_blob(shape, payload, &mut |blob| {
            let (seen, recording) = &mut recordings[sites.indices[&address(blob.site)]];
            recording.describe(*seen, descriptions.at(blob.offset));
            *seen += 1;
            Ok(())
        })?;
        sites.descriptions = recordings.into_iter().map(|it| it.1.finish()).collect();
        Ok(sites)
    }

    /// The site's index, and its descriptions.
    pub(crate) fn find(&self, site: &Type) -> Option<(usize, &Descriptions)> {
        let index = *self.indices.get(&address(site))?;
        Some((index, &self.descriptions[index]))
    }

    pub(crate) fn structures(&self) -> impl Iterator<Item = &Arc<Structure>> {
        self.descriptions.iter().flat_map(|it| it.structures())
    }
}
