//! Descriptions in a form that does not depend on offsets.

use super::{Descriptions, Recording, Structure, each_blob};
use crate::wire::shape::{Shape, Type};
use crate::{Error, Result};
use std::collections::HashMap;
use std::sync::Arc;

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
