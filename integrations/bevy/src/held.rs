//! The values of saved resources that a game discards when it clears its level or sets it up.

use crate::assets::with_server;
use crate::clearing::{self, Graves, Moment};
use crate::column::Memento;
use crate::version::on;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::FromSave;

#[derive(Resource, Default)]
pub(crate) struct HeldResources {
    entries: Vec<Entry>,
    /// Whether the game has spawned and destroyed nothing since a load, and so may yet set its level up.
    pub awaits_setup: bool,
    /// Whether a load has ended in this frame.
    pub has_just_loaded: bool,
}

struct Entry {
    access: Access,
    /// The value at the start of this frame while the setup is awaited, and when that was noted.
    loaded: Option<(Memento, Tick)>,
    /// The value that was removed when the level was cleared.
    removed: Option<Memento>,
}

#[derive(Clone, Copy)]
struct Access {
    look: fn(&World) -> Option<Memento>,
    /// `None` if there is no such resource.
    changed_at: fn(&World) -> Option<Tick>,
    put: fn(&mut World, &Memento),
    remove: fn(&mut World),
}

pub(crate) fn register<R: Resource + FromSave>(world: &mut World) {
    let access = Access {
        look: |world| Memento::of(world.get_resource::<R>()?).ok(),
        changed_at: |world| Some(world.get_resource_change_ticks::<R>()?.changed),
        put: put::<R>,
        remove: |world| _ = world.remove_resource::<R>(),
    };
    let index = entries(world).len();
    entries(world).push(Entry {
        access,
        loaded: None,
        removed: None,
    });
    world.add_observer(move |_: on!(Remove, R), mut world: DeferredWorld| {
        let was_away = || clearing::is_away(&world) && !world.resource::<Graves>().has_cleared;
        if Moment::now(&world) != Moment::Play && !was_away() {
            world.resource_mut::<HeldResources>().entries[index].removed = (access.look)(&world);
        }
    });
}

/// Gives a resource a saved state. One that is there keeps its unsaved fields.
pub(crate) fn put<R: Resource + FromSave>(world: &mut World, value: &Memento) {
    if !world.contains_resource::<R>() {
        (value.build::<R>().into_iter()).for_each(|it| world.insert_resource(it));
    } else if let Ok(restore) = value.stage::<R>() {
        _ = world.modify_resource(restore);
    }
}

fn entries(world: &mut World) -> &mut Vec<Entry> {
    &mut world.resource_mut::<HeldResources>().into_inner().entries
}

/// Says that a load has ended.
pub(crate) fn await_setup(world: &mut World) {
    world.resource_mut::<HeldResources>().awaits_setup = true;
    world.resource_mut::<HeldResources>().has_just_loaded = true;
    note_loaded(world);
}

pub(crate) fn stop_awaiting(world: &mut World) {
    world.resource_mut::<HeldResources>().awaits_setup = false;
    entries(world).iter_mut().for_each(|it| it.loaded = None);
}

pub(crate) fn forget(world: &mut World) {
    stop_awaiting(world);
    entries(world).iter_mut().for_each(|it| it.removed = None);
}

pub(crate) fn start_frame(world: &mut World) {
    world.resource_mut::<HeldResources>().has_just_loaded = false;
    if entries(world).iter().any(|it| it.removed.is_some()) && !clearing::is_away(world) {
        entries(world).iter_mut().for_each(|it| it.removed = None);
    }
    if world.resource::<HeldResources>().awaits_setup {
        note_loaded(world);
    }
}

fn note_loaded(world: &mut World) {
    let mut all = std::mem::take(entries(world));
    for entry in all.iter_mut().filter(|it| !it.is_as_noted(world)) {
        entry.loaded = (entry.access.look)(world).map(|it| (it, world.read_change_tick()));
    }
    *entries(world) = all;
}

impl Entry {
    fn is_as_noted(&self, world: &World) -> bool {
        let ticks = (self.loaded.as_ref()).zip((self.access.changed_at)(world));
        ticks.is_some_and(|((_, noted), changed)| {
            noted.is_newer_than(changed, world.read_change_tick())
        })
    }
}

/// Undoes what the setup of a loaded level has done to the resources, such as a score of zero.
pub(crate) fn undo_setup(world: &mut World) {
    let all = &world.resource::<HeldResources>().entries;
    let changed = all.iter().filter(|it| !it.is_as_noted(world));
    let values = changed.filter_map(|it| Some((it.access, it.loaded.clone()?.0)));
    for (access, value) in Vec::from_iter(values) {
        (access.put)(world, &value);
    }
}

/// Runs `work` while the game has the resources that went with its cleared level.
pub(crate) fn with_removed<T>(world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
    let all = &world.resource::<HeldResources>().entries;
    let absent = (all.iter()).filter(|it| (it.access.changed_at)(world).is_none());
    let mut lent = Vec::from_iter(absent.filter_map(|it| Some((it.access, it.removed.clone()?))));
    if !lent.is_empty() && !clearing::is_away(world) {
        lent.clear();
    }
    with_server(&mut *world, |world| {
        (lent.iter()).for_each(|(access, value)| (access.put)(world, value))
    });
    let outcome = work(world);
    lent.iter().for_each(|(access, _)| (access.remove)(world));
    outcome
}
