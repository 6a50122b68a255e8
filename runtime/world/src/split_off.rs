//! Gives a contributor the value that a step across roots has made for its type.
//!
//! A schema does not say which roots are resources, or under which ids. So a step leaves a new one
//! under its type's name, or as a component if it came from actors and no contributor was there yet.

use super::batch::Batch;
use super::format::Role;
use super::level::Level;
use super::state::State;
use super::types::Types;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Target, Writer, record_shape};
use savegame_core::{Error, ErrorKind, Limits, Result, Section};

impl Types {
    /// For each contributor that the save lacks. Tells whether any got a value.
    pub fn claim_split_off(
        &self,
        state: &mut State,
        loaded: &mut [(String, Level)],
    ) -> Result<bool> {
        let mut has_claimed = false;
        for (id, (target, _)) in &self.contributors {
            if (state.data).contains_key(self.former_ids.saved_as(id, &state.data)) {
                continue;
            }
            let is_it = |(name, it): &(&String, &Option<Section>)| {
                it.as_ref().is_some_and(|it| it.is_split_off(name, target))
            };
            let section = match state.data.iter().find(is_it).map(|it| it.0.clone()) {
                Some(name) => state.data.remove(&name).flatten(),
                None if target.is_split_off() => self.take_component(target, state, loaded)?,
                None => None,
            };
            has_claimed |= section.is_some();
            state.data.extend(section.map(|it| (id.clone(), Some(it))));
        }
        Ok(has_claimed)
    }

    fn take_component(
        &self,
        target: &Target,
        state: &mut State,
        loaded: &mut [(String, Level)],
    ) -> Result<Option<Section>> {
        let is_it = |batch: &Batch| {
            batch.role == Role::Component
                && matches!(self.kind_of(batch), Ok(None))
                && batch
                    .section
                    .stamp()
                    .is_some_and(|it| target.admit(it).is_ok())
        };
        let mut batches = Vec::new();
        for (name, level) in state.levels.snapshot().iter() {
            if level.batches.iter().any(is_it) {
                state.levels.edit(name, |level| {
                    batches.extend(level.batches.extract_if(.., |it| is_it(it)));
                    Ok(())
                })?;
            }
        }
        for (_, level) in loaded {
            batches.extend(level.batches.extract_if(.., |it| is_it(it)));
        }
        only_value(&batches, &state.limits)
    }
}

/// The one value that all these records have.
fn only_value(batches: &[Batch], limits: &Limits) -> Result<Option<Section>> {
    let Some(first) = batches.first() else {
        return Ok(None);
    };
    let (mut value, mut agree) = (None::<Writer>, true);
    for batch in batches {
        agree &= batch.is_like(first);
        batch.section.each_record(limits, |_, record| {
            let value = value.get_or_insert_with(|| {
                let mut out = Writer::new(limits);
                out.copy(record);
                out
            });
            agree &= value.bytes == record;
        })?;
    }
    let (stamp, shape) = first.section.typed()?;
    if !agree {
        let message = format!(
            "several actors have a value for the resource `{}`, and they differ",
            stamp.root()
        );
        let hint = "choose one with an `if` in the `move`, or register the type as a component";
        return Err(Error::new(ErrorKind::Migration, message).with_hint(hint));
    }
    let section = |mut value: Writer| {
        let descriptions = value.take_descriptions();
        let section = Section::from_parts(stamp.clone(), &record_shape(shape)?, value.finish()?);
        Ok(section.described(descriptions))
    };
    value.map(section).transpose()
}
