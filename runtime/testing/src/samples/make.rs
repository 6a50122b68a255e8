//! Makes a root's values, such that the game's types take them.

use super::Sampler;
use super::generated::Payload;
use crate::generate::{Aim, Generator, Plausible, Retries};
use crate::steps::{Stop, alone, guarded, migrate};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Descriptions, NO_LIMITS, Target, Writer, collect_replacements};
use savegame_core::value::Value;
use savegame_core::{Result, Section};
use std::collections::HashMap;

/// Each type's own sample takes a pass. No generated value has this many parts.
const MAX_PASSES: usize = 5000;

/// Whether the types with `#[save(sample = ..)]` put that in the place of what was generated.
#[derive(Clone, Copy, PartialEq)]
enum Supplied {
    Used,
    Unused,
}

impl Sampler<'_> {
    /// One with the types' own samples, one of each kind, and more for as long as they bring new
    /// variants.
    pub(super) fn payloads(&self, version: &Target) -> Result<Vec<Payload>> {
        let mut generator = Generator::new(version.shape());
        let mut payloads = Vec::from_iter(self.supplied(version)?);
        for sample in 0.. {
            let left = generator.variants_left();
            let payload = match self.any_accepted(version, &mut generator, sample)? {
                Ok(payload) => payload,
                // It still serves the steps.
                Err(_) => {
                    let retries = Retries::without_requests();
                    let bytes = generator.next(&mut Plausible::new(
                        version.stamp().root(),
                        sample,
                        &retries,
                    ))?;
                    (bytes, Descriptions::default())
                }
            };
            if sample >= Plausible::KINDS && generator.variants_left() == left {
                break;
            }
            if payloads.iter().all(|(bytes, _)| *bytes != payload.0) {
                payloads.push(payload);
            }
        }
        Ok(payloads)
    }

    /// The value of this aim as the game's types take it, if they do.
    pub(super) fn aimed(&self, version: &Target, aim: &Aim<'_>) -> Result<Option<Payload>> {
        let mut generator = Generator::new(version.shape()).with_any_variants();
        let made = self.accepted(version, &mut generator, (0, Some(aim)), Supplied::Unused)?;
        Ok(made.ok())
    }

    /// A type's own sample has this build's layout, which may lack some of its version's.
    fn supplied(&self, version: &Target) -> Result<Option<Payload>> {
        let is_whole_root = self.root.is_partial() && version.stamp() == self.root.stamp();
        let made_as = if is_whole_root { self.root } else { version };
        let mut generator = Generator::new(made_as.shape());
        let payload = self.accepted(made_as, &mut generator, (0, None), Supplied::Used)?;
        let Ok((bytes, descriptions)) = payload else {
            return Ok(None);
        };
        let section = Section::from_parts(made_as.stamp().clone(), made_as.shape_bytes(), bytes);
        let value = migrate(&section.described(descriptions), version, &self.policy);
        let parts = value.ok().map(|it| it.into_parts());
        Ok(parts.map(|(_, _, bytes, descriptions)| (bytes, descriptions)))
    }

    /// Why the game would take none of the values that a release makes now, if that is so.
    pub(super) fn refusal_of_all(&self) -> Result<Option<Stop>> {
        let (mut generator, mut first) = (Generator::new(self.root.shape()), None);
        for sample in 0..Plausible::KINDS {
            match self.any_accepted(self.root, &mut generator, sample)? {
                Ok(_) => return Ok(None),
                Err(stop) => _ = first.get_or_insert(stop),
            }
        }
        Ok(first)
    }

    /// Generated values come first, because a type's own sample has few of its variants.
    fn any_accepted(
        &self,
        version: &Target,
        generator: &mut Generator<'_>,
        sample: usize,
    ) -> Result<Result<Payload, Stop>> {
        match self.accepted(version, generator, (sample, None), Supplied::Unused)? {
            Err(_) if self.is_today(version) => {
                self.accepted(version, generator, (sample, None), Supplied::Used)
            }
            made => Ok(made),
        }
    }

    /// Makes what the game refuses in other ways. If none will do, it gives the first refusal at the
    /// path where it gave up.
    fn accepted(
        &self,
        version: &Target,
        generator: &mut Generator<'_>,
        (sample, aim): (usize, Option<&Aim<'_>>),
        supplied: Supplied,
    ) -> Result<Result<Payload, Stop>> {
        let (mut retries, mut refusals) = (Retries::default(), HashMap::new());
        loop {
            let (mut trial, mut style) = (
                generator.clone(),
                Plausible::new(version.stamp().root(), sample, &retries).aiming(aim),
            );
            let (bytes, requests) = (trial.next(&mut style)?, style.requests);
            match self.complete(version, bytes, supplied) {
                Ok(payload) if retries.add_unanswered(requests, &payload.0) => {}
                Ok(payload) => {
                    *generator = trial;
                    return Ok(Ok(payload));
                }
                Err(Stop::Refused(error)) if !error.lacks_lent_data() => {
                    let path = error.path().unwrap_or_default().to_owned();
                    let first = refusals.remove(&path).unwrap_or(error);
                    if !retries.add(&path) {
                        return Ok(Err(Stop::Refused(first)));
                    }
                    refusals.insert(path, first);
                }
                Err(stop) => return Ok(Err(stop)),
            }
        }
    }

    /// Loads the value until the game's types have replaced all of it that they want to.
    fn complete(
        &self,
        version: &Target,
        bytes: Vec<u8>,
        supplied: Supplied,
    ) -> Result<Payload, Stop> {
        let mut payload = (bytes, Descriptions::default());
        // A type's own sample has today's layout.
        let mut supplied_from = (supplied == Supplied::Used && self.is_today(version)).then_some(0);
        for _ in 0..MAX_PASSES {
            let value = self.as_today(version, &payload)?;
            let (loaded, replacements) =
                collect_replacements(supplied_from, || value.decode_by(self.accept));
            let (bytes, descriptions) = &payload;
            let (mut out, mut copied) = (Writer::new(&NO_LIMITS), 0);
            let mut places = Vec::from_iter(replacements.into_iter().filter_map(|it| {
                let is_at = |start: &usize| {
                    bytes
                        .get(*start..)
                        .is_some_and(|rest| rest.starts_with(&it.old))
                };
                // A step may have moved a request, but no two are alike.
                let search = || (0..bytes.len()).find(is_at).filter(|_| !it.is_supplied);
                Some((it.offset.filter(is_at).or_else(search)?, it))
            }));
            if places.is_empty() {
                return guarded(|| loaded).map(|()| payload);
            }
            places.sort_by_key(|(start, _)| *start);
            places.dedup_by_key(|(start, _)| *start);
            for (start, mut it) in places {
                out.copy_from(bytes, descriptions, copied..start);
                let described = it.new.take_descriptions();
                out.copy_from(&it.new.bytes, &described, 0..it.new.bytes.len());
                copied = start + it.old.len();
                if it.is_supplied {
                    // A value of no bytes would be offered for ever.
                    supplied_from = Some(out.bytes.len() + usize::from(it.old.is_empty()));
                }
            }
            out.copy_from(bytes, descriptions, copied..bytes.len());
            let descriptions = out.take_descriptions();
            payload = (out.bytes, descriptions);
        }
        let value = self.as_today(version, &payload)?;
        guarded(|| value.decode_by(self.accept)).map(|()| payload)
    }

    fn as_today(&self, version: &Target, (bytes, descriptions): &Payload) -> Result<Value, Stop> {
        let from = if self.is_today(version) {
            self.root
        } else {
            version
        };
        let section = Section::from_parts(from.stamp().clone(), from.shape_bytes(), bytes.clone());
        let section = section.described(descriptions.clone());
        match self.is_today(version) {
            true => guarded(|| section.value(&self.policy.limits)),
            false => alone(&self.policy, |it| self.as_in_this_build(&section, it)),
        }
    }

    fn is_today(&self, version: &Target) -> bool {
        version.shape_bytes() == self.root.shape_bytes()
    }
}
