//! Keeps Bevy's `Entity` out of serde values, since its number means another one in the next launch.
//!
//! The core cannot depend on Bevy, and serde shows only a `u64`. So an `Entity` is known by its
//! type's name, or in a transparent wrapper by how it refuses the number 0.

use crate::{Error, ErrorKind, Result, unwind};

/// For each type that writes itself as a `u64`, one number that an `Entity` could have.
#[derive(Default)]
pub(in crate::wire::adapter) struct Suspects(Vec<(&'static str, u64)>);

impl Suspects {
    /// Refuses an `Entity`, also behind a reference or in a `Box`.
    #[inline]
    pub(super) fn note(&mut self, type_name: &'static str, number: u64) -> Result<()> {
        let innermost = type_name.trim_end_matches('>');
        if innermost.ends_with("bevy_ecs::entity::Entity") {
            return Err(raw_entity());
        }
        // The low half of an entity's bits is its index, inverted.
        let is_plausible = (number as u32).leading_ones() >= 4;
        let is_plain = innermost.trim_start_matches('&') == "u64";
        if is_plausible && !is_plain && self.0.iter().all(|it| it.0 != type_name) {
            self.0.push((type_name, number));
        }
        Ok(())
    }

    /// `read_zeroed` reads the value with 0 in place of a number, and gives the error.
    pub(in crate::wire::adapter) fn try_each(
        &self,
        read_zeroed: impl Fn(u64) -> Option<String>,
    ) -> Result<()> {
        let is_entity = |(_, number): &(_, u64)| {
            let error = unwind::guard(|| Ok(read_zeroed(*number)));
            matches!(error, Ok(Some(it)) if it.contains("deserialize an invalid entity"))
        };
        match self.0.iter().any(is_entity) {
            true => Err(raw_entity()),
            false => Ok(()),
        }
    }
}

#[cold]
fn raw_entity() -> Error {
    let message = "the serde value holds an `Entity`, which would be another one after a load";
    let hint = "derive `SaveGame` for its type, and mark the field `#[save(with = Link)]`";
    Error::new(ErrorKind::Unsavable, message).with_hint(hint)
}
