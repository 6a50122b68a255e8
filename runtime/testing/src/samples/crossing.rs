//! Takes a whole sample through the steps across roots.

use super::sample::{Origin, Sample};
use super::{Sampler, generated};
use crate::steps::{Stop, guarded};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Contents, Crossed, Crossing, Deed, Part, Place, Reason, Target};
use savegame_core::{Result, Section};
use std::collections::HashSet;

/// A sample's sections at one version.
#[derive(Default)]
pub(super) struct Sections {
    pub(super) all: Vec<(String, Place, Section)>,
    /// The actors that a step has removed, by group and id. Some of their components are still there.
    pub(super) gone: HashSet<(usize, u64)>,
    /// The generated actors for which a step has failed.
    pub(super) failed: Vec<(String, Stop)>,
}

impl Sampler<'_> {
    /// The steps across roots between a sample and `version`.
    fn crossings(
        &self,
        after: u32,
        version: &Target,
    ) -> impl Iterator<Item = &'static Crossing> + use<> {
        version
            .crossings()
            .filter(move |it| it.0 > after)
            .map(|it| it.1)
    }

    pub(super) fn is_about_root(&self, crossing: &Crossing) -> bool {
        let mut ends = crossing.object().into_iter().chain([crossing.subject]);
        ends.any(|name| self.root.was_named(name))
    }

    /// Whether a step after that version, up to `version`, reads or makes values of the root.
    pub(super) fn is_crossed(&self, after: u32, version: &Target) -> bool {
        self.crossings(after, version)
            .any(|it| self.is_about_root(it))
    }

    /// The sections as the steps up to `version` leave them, unless none of these concerns the sample.
    pub(super) fn cross(
        &self,
        sample: &Sample,
        version: &Target,
    ) -> Result<Option<Sections>, Stop> {
        let is_assembled = sample.origin == Origin::Assembled;
        let stored = match is_assembled {
            true if self.is_crossed(sample.after, version) => {
                guarded(|| self.actors(sample, version))?
            }
            false if self.root.has_crossings() => sample.document.placed_sections(),
            _ => return Ok(None),
        };
        let parts = stored.iter().map(|(name, place, section)| Part {
            name: name.clone(),
            place: *place,
            section,
            is_wanted: false,
        });
        let (parts, wanted) = (Vec::from_iter(parts), [(version, Contents::Batch)]);
        let crossed = self.with_policy(sample, |policy| {
            guarded(|| Crossed::of(&parts, &wanted, is_assembled, policy))
        })?;
        let mut sections = Sections::default();
        for departure in crossed.departures {
            sections.gone.insert((departure.group, departure.actor));
            if let Reason::Failed(root, error) = departure.reason {
                let name = format!("{}.{root}.{}", sample.name, departure.actor);
                sections.failed.push((name, Stop::from(error)));
            }
        }
        for (source, place, section) in crossed.sections {
            let root = section.stamp().map_or("", |it| it.root());
            let name = match (source, place.group()) {
                _ if is_assembled => root.to_owned(),
                (Some(index), _) => stored[index].0.clone(),
                (None, Some(group)) => format!("new/{group}/{root}"),
                (None, None) => format!("new/{root}"),
            };
            sections.all.push((name, place, section));
        }
        let untouched = (stored.iter().enumerate()).filter(|it| !crossed.taken.contains(&it.0));
        sections.all.extend(untouched.map(|it| it.1.clone()));
        Ok(Some(sections))
    }

    /// The generated values as the components of some actors, on which every kind of step can run.
    ///
    /// The first has them all. An actor keeps a component that it has, so for each step that gives or
    /// turns into a root there is one without it.
    fn actors(&self, sample: &Sample, version: &Target) -> Result<Vec<(String, Place, Section)>> {
        let made = self
            .crossings(sample.after, version)
            .filter_map(|it| match it.deed {
                Deed::Give(root) | Deed::Turn(root) => Some(root),
                Deed::Move(_) | Deed::Drop => None,
            });
        let mut lacks = vec![None];
        for root in made.filter(|it| sample.document.section(it).is_some()) {
            lacks.extend((!lacks.contains(&Some(root))).then_some(Some(root)));
        }
        let batch = |(root, value): (&str, &Section)| {
            let holders = (1..).zip(&lacks).filter(|it| *it.1 != Some(root));
            let batch = generated::repeated(value, holders.map(|it| it.0))?;
            Ok((root.to_owned(), Place::Component(0), batch))
        };
        sample.document.sections().map(batch).collect()
    }
}
