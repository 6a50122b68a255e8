//! Places that save when the player enters them.

use super::zone::{Region, Zone, position};
use crate::{Restored, SaveCommands, SaveSystems, save};
use bevy_app::{App, Last};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use bevy_transform::components::Transform;
use savegame::manager::Save;

/// Saves when the player enters its zone, unless an observer of [`SavePointEntered`] refuses.
///
/// A player who is put there by a load, or with the level, has not entered it. So loading an old
/// save never replaces a newer one.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct SavePoint {
    zone: Zone,
    /// `None` makes a checkpoint.
    slot: Option<String>,
}

impl SavePoint {
    /// One that makes a checkpoint, to which `Load::retry` goes back.
    pub fn checkpoint(zone: Zone) -> Self {
        Self { zone, slot: None }
    }

    /// One that saves to a slot.
    pub fn to_slot(slot: &str, zone: Zone) -> Self {
        let slot = Some(slot.to_owned());
        Self { zone, slot }
    }
}

/// Triggered for a [`SavePoint`] that is about to save. What its observers change is in the save.
#[derive(EntityEvent, Debug)]
pub struct SavePointEntered {
    /// The save point.
    pub entity: Entity,
    /// Who has entered it.
    pub player: Entity,
    is_refused: bool,
}

impl SavePointEntered {
    /// Keeps it from saving, until the player enters it again.
    pub fn refuse(&mut self) {
        self.is_refused = true;
    }
}

/// Each save point with each player who was outside it in the last frame.
#[derive(Resource, Default)]
struct Outside(HashSet<(Entity, Entity)>);

pub(super) fn add<P: Component>(app: &mut App) {
    let check = check::<P>.in_set(SaveSystems).before(save::autosave);
    app.init_resource::<Outside>()
        .add_systems(Last, check.after(super::ground::hold))
        .add_observer(
            |it: On<Restored>, players: Query<&P>, mut outside: ResMut<Outside>| {
                if players.contains(it.entity) {
                    outside.0.clear();
                }
            },
        );
}

fn check<P: Component>(
    world: &mut World,
    points: &mut QueryState<(Entity, &SavePoint)>,
    players: &mut QueryState<Entity, With<P>>,
) {
    let were_outside = std::mem::take(&mut world.resource_mut::<Outside>().0);
    if !save::is_playing(world) {
        return;
    }
    let place = |player| Some((player, position(world, player)?));
    let players = Vec::from_iter(players.iter(world).filter_map(place));
    let (mut outside, mut entries) = (HashSet::new(), Vec::new());
    for (entity, point) in points.iter(world) {
        let region = Region::of(world, entity, point.zone);
        for &(player, position) in &players {
            if !region.contains(position) {
                outside.insert((entity, player));
            } else if were_outside.contains(&(entity, player)) {
                entries.push((entity, player, point.slot.clone()));
            }
        }
    }
    world.resource_mut::<Outside>().0 = outside;
    for (entity, player, slot) in entries {
        let mut entered = SavePointEntered {
            entity,
            player,
            is_refused: false,
        };
        world.trigger_ref(&mut entered);
        match slot {
            _ if entered.is_refused => {}
            Some(slot) => world.commands().save_game(&slot),
            None => world.commands().save_game_with(Save::checkpoint),
        }
        world.flush();
    }
}
