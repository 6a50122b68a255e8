//! Finds a value on each side of the `if` of a step across roots.
//!
//! The values of a version are made before the next one's steps are written, so they may all miss.

use super::generated::Payload;
use super::sample::{Generation, Origin, Sample};
use super::{Sampler, generated};
use crate::generate::{Condition, Generator, Plausible, Retries};
use crate::steps::{Stop, guarded};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Crossing, Descriptions, Target};
use savegame_core::{Result, Section};

impl Sampler<'_> {
    /// The values that `version` lacks for the conditions of the next. A side without one is a note.
    pub(super) fn values_for_conditions(
        &mut self,
        version: &Target,
        generations: &[&Generation],
    ) -> Result<Vec<Payload>> {
        let (stamp, mut new) = (version.stamp(), Vec::<Payload>::new());
        let steps = self
            .root
            .crossings()
            .filter(|it| it.0 == stamp.version() + 1);
        for (number, crossing) in steps.filter(|it| it.1.subject == stamp.root()) {
            let Some(code) = crossing.condition else {
                continue;
            };
            let search = Search {
                sampler: self,
                version,
                crossing,
                others: generations.first().copied(),
            };
            let mut known = new.clone();
            for section in generations.iter().flat_map(|it| it.values_of(version)) {
                let (_, _, bytes, descriptions) = section.value(&self.policy.limits)?.into_parts();
                known.push((bytes, descriptions));
            }
            let mut unmet = Vec::new();
            for side in [true, false] {
                match search.find(&Condition::new(code), side)? {
                    Some(found) if known.iter().all(|it| it.0 != found.0) => new.push(found),
                    Some(_) => {}
                    None if known.iter().any(|it| search.is_on(side, it)) => {}
                    None => unmet.push(side),
                }
            }
            for side in unmet {
                self.note(format!(
                    "no sample was found for which the `if` of `{}` in version {number} is {side}; \
                     copy a real save that has one there",
                    crossing.label
                ));
            }
        }
        Ok(new)
    }
}

struct Search<'s> {
    sampler: &'s Sampler<'s>,
    /// The step's subject, in the version before it.
    version: &'s Target,
    crossing: &'static Crossing,
    /// The values of the other roots.
    others: Option<&'s Generation>,
}

impl Search<'_> {
    fn find(&self, condition: &Condition<'_>, side: bool) -> Result<Option<Payload>> {
        let generator = Generator::new(self.version.shape()).with_any_variants();
        let (root, retries) = (self.version.stamp().root(), Retries::without_requests());
        for aim in condition.aims() {
            let mut style = Plausible::new(root, 0, &retries).aiming(Some(&aim));
            let plain = (generator.clone().next(&mut style)?, Descriptions::default());
            if !self.is_on(side, &plain) {
                continue;
            }
            // One that the game refuses still serves the steps.
            let accepted = self.sampler.aimed(self.version, &aim)?;
            let found = accepted.filter(|it| self.is_on(side, it)).unwrap_or(plain);
            if !self.panics(&found)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn is_on(&self, side: bool, (bytes, descriptions): &Payload) -> bool {
        let (value, policy) = ((&bytes[..], descriptions), &self.sampler.policy);
        guarded(|| self.version.meets_condition(self.crossing, value, policy))
            .is_ok_and(|it| it == side)
    }

    /// An extreme may overflow in a later step, which must not stop a release.
    fn panics(&self, (bytes, descriptions): &Payload) -> Result<bool> {
        let (stamp, sampler) = (self.version.stamp(), self.sampler);
        let value = Section::from_parts(stamp.clone(), self.version.shape_bytes(), bytes.clone());
        let mut values = vec![vec![value.described(descriptions.clone())]];
        generated::complete(&mut values, self.others.iter().flat_map(|it| &it.values));
        let sample = Sample {
            name: String::new(),
            document: generated::document(&values, 0)?,
            branch: None,
            origin: Origin::Assembled,
            after: stamp.version(),
        };
        let stops = match sampler.cross(&sample, sampler.root) {
            Ok(sections) => {
                Vec::from_iter(sections.into_iter().flat_map(|it| it.failed).map(|it| it.1))
            }
            Err(stop) => vec![stop],
        };
        Ok(stops.iter().any(|it| matches!(it, Stop::Panicked(_))))
    }
}
