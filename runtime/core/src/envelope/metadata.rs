//! What a slot screen shows.

use super::Section;
use std::time::{Duration, SystemTime};

/// What describes a save. It is in the header, so listing reads it without the game's state.
///
/// It stays readable in an encrypted file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The name that the player sees.
    pub title: String,
    /// When the save was made, in UTC. A store sets it at each save.
    pub time: Option<SystemTime>,
    /// How long the game has been played.
    pub play_time: Duration,
    /// Where in the game the player is.
    pub location: String,
    /// The build of the game that made the save.
    pub build: String,
    /// The game's own fields, such as a level and a class: any small saved type.
    pub fields: Option<Section>,
    /// Fields that a later release added, by tag. They are written again as they are.
    pub(super) later_fields: Vec<(u8, Vec<u8>)>,
}

/// The rank, the playthrough and the manager's marks are among the fields that are only carried.
impl Metadata {
    pub(super) fn later_number(&self, tag: u8) -> Option<u64> {
        Some(u64::from_le_bytes(self.later_field(tag)?.try_into().ok()?))
    }

    pub(super) fn set_later_number(&mut self, tag: u8, number: Option<u64>) {
        let bytes = number.map(u64::to_le_bytes);
        self.set_later_field(tag, bytes.as_ref().map(|it| &it[..]));
    }

    pub(crate) fn later_field(&self, tag: u8) -> Option<&[u8]> {
        let found = self.later_fields.iter().find(|field| field.0 == tag);
        found.map(|field| field.1.as_slice())
    }

    pub(crate) fn set_later_field(&mut self, tag: u8, value: Option<&[u8]>) {
        let fields = &mut self.later_fields;
        fields.retain(|field| field.0 != tag);
        fields.extend(value.map(|value| (tag, value.to_vec())));
        fields.sort_by_key(|field| field.0);
    }
}
