//! The saved entities that the game spawns, and a level that it builds when that is loaded already.

use crate::address::Finder;
use crate::assets::with_server;
use crate::clearing::{self, Graves, Moment, Running};
use crate::delivery::{self, Hooks};
use crate::held::{self, HeldResources};
use crate::hierarchy::Displaced;
use crate::homes::Homes;
use crate::message::fail;
use crate::order::Order;
use crate::resources::{SavedWorld, Saves, with_saved};
use crate::restore::Progress;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::tools::reset_area;
use crate::{
    SaveAction, SaveMessage, Saved, SavedEntities, baseline, copies, defeat, idle, mistakes,
    removal, rules, save, starting,
};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::HashSet;
use savegame::world::{ActorId, Home};
use savegame::{ErrorKind, Report, Result};

#[derive(Resource, Default)]
pub(crate) struct Arrivals {
    /// Those that the world layer has not heard of yet. A placed one that is despawned before the
    /// next save must still count as destroyed.
    pub list: Vec<Arrival>,
    /// While the plugin inserts or despawns, what hooks and observers spawn is listed here instead.
    pub offspring: Option<Vec<Entity>>,
    /// Whether the cleared entities are to come back even if the game builds none of them.
    pub wants_revival: bool,
    /// The loaded levels that have come back or were built again, and that the game may enter once more.
    returned: HashSet<Home>,
    /// The schedules in which the last of the list was spawned.
    running: Running,
}

pub(crate) struct Arrival {
    pub entity: Entity,
    pub id: ActorId,
    pub home: Home,
    pub moment: Moment,
    /// It counts the schedules that have spawned the arrivals before this one's.
    pub batch: usize,
}

impl Arrivals {
    pub fn entities(&self) -> EntityHashSet {
        self.list.iter().map(|it| it.entity).collect()
    }
}

/// Lists an entity that the game has just spawned.
pub(crate) fn note(world: &mut DeferredWorld, entity: Entity, id: ActorId, home: Home) {
    let running = clearing::running(world);
    let arrivals = world.resource_mut::<Arrivals>().into_inner();
    if let Some(offspring) = &mut arrivals.offspring {
        return offspring.push(entity);
    }
    let (moment, batch) = match arrivals.list.last() {
        Some(last) if running == arrivals.running => (last.moment, last.batch),
        last => (Moment::of(&running), last.map_or(0, |it| it.batch + 1)),
    };
    arrivals.running = running;
    arrivals.list.push(Arrival {
        entity,
        id,
        home,
        moment,
        batch,
    });
}

/// Catches up with what the game has spawned and despawned. `leaving` is the level that it now leaves.
pub(crate) fn catch_up(world: &mut World, leaving: Option<&Home>) {
    if !world.resource::<Progress>().is_restoring {
        with_server(world, |world| catch_up_at_rest(world, leaving));
    }
}

fn catch_up_at_rest(world: &mut World, leaving: Option<&Home>) {
    rules::catch_up(world);
    starting::note(world);
    clearing::shelve(world, leaving);
    despawn_loot(world);
    Shelf::tidy(world);
    let arrivals = take(world);
    let saved = world.resource::<SavedWorld>();
    let (cleared, has_arrivals) = (cleared_ids(world, &arrivals), !arrivals.is_empty());
    let arrivals = Vec::from_iter(arrivals.into_iter().filter(|it| saved.is_loaded(&it.home)));
    let is_rebuilt = arrivals.iter().any(|it| has_original(world, it, &cleared))
        || are_set_up_again(world, &arrivals);
    let copies = match is_rebuilt {
        true => copies::among(world, &arrivals),
        false => EntityHashSet::new(),
    };
    for it in arrivals.iter().filter(|it| !copies.contains(&it.entity)) {
        (world.resource_mut::<SavedWorld>()).note_placed(it.id, &it.home);
    }
    let rebuilt = arrivals.iter().filter(|it| copies.contains(&it.entity));
    (world.resource_mut::<Arrivals>().returned).extend(rebuilt.map(|it| it.home.clone()));
    world.resource_mut::<Shelf>().copies.extend(copies);
    if is_rebuilt {
        held::undo_setup(world);
    }
    if has_arrivals {
        held::stop_awaiting(world);
    }
    if !world.resource::<Shelf>().copies.is_empty() || world.resource::<Arrivals>().wants_revival {
        take_over(world);
    }
    find_late_parents(world, has_arrivals);
    if let Some(level) = leaving {
        world.resource_mut::<Arrivals>().returned.remove(level);
    }
}

/// Enters a level that is still loaded, if that was cleared or built again. Tells whether it was.
pub(crate) fn enter_again(world: &mut World, level: &Home, name: &str) -> bool {
    let saved = world.resource::<SavedWorld>();
    if !saved.is_loaded(level) || *level == Home::Map && saved.map() != Some(name) {
        return false;
    }
    let is_cleared = (world.resource::<Shelf>().cleared()).any(|it| it.1.level == *level);
    if is_cleared {
        world.resource_mut::<Arrivals>().wants_revival = true;
        take_over(world);
    }
    let has_returned = world.resource_mut::<Arrivals>().returned.remove(level) || is_cleared;
    if has_returned {
        let (level, report) = (name.to_owned(), Report::default());
        world.write_message(SaveMessage::Entered { level, report });
    }
    has_returned
}

/// Despawns what observers have spawned for the entities that a state has cleared, since none has died.
fn despawn_loot(world: &mut World) {
    let arrivals = world.resource::<Arrivals>().list.iter();
    let loot = arrivals.filter(|it| it.moment == Moment::EndOfScope);
    // With a placed entity among them, the game is building a level there.
    if world.resource::<Graves>().has_cleared && !loot.clone().any(|it| it.id.is_placed()) {
        let loot = Vec::from_iter(loot.map(|it| it.entity));
        let list = &mut world.resource_mut::<Arrivals>().into_inner().list;
        list.retain(|it| it.moment != Moment::EndOfScope);
        removal::despawn(world, &loot);
    }
}

pub(crate) fn catch_up_system(world: &mut World) {
    catch_up(world, None);
    idle::note_first_level(world);
}

/// The graves that are left when a frame ends are those of destroyed entities.
pub(crate) fn start_frame(world: &mut World) {
    catch_up_system(world);
    defeat::end_frame(world);
    mistakes::end_frame(world);
    if !std::mem::take(&mut *world.resource_mut::<Graves>()).is_empty() {
        held::stop_awaiting(world);
    }
    held::start_frame(world);
}

/// Catches up with a map builder. The world layer sees to its entities, but for copies of persistent ones.
pub(crate) fn note_map_built(world: &mut World) {
    let arrivals = take(world);
    let cleared = cleared_ids(world, &arrivals);
    let is_copy = |it: &&Arrival| it.home == Home::Persistent && has_original(world, it, &cleared);
    let copies = Vec::from_iter(arrivals.iter().filter(is_copy).map(|it| it.entity));
    world.resource_mut::<Shelf>().copies.extend(copies);
}

/// Brings back the persistent entities that were cleared, now that the game is in a map again.
pub(crate) fn note_entered(world: &mut World) {
    if save::is_in_map(world) {
        save::forget_parting(world);
    }
    let has_cleared =
        (world.resource::<Shelf>().cleared()).any(|it| it.1.level == Home::Persistent);
    world.resource_mut::<Arrivals>().wants_revival |= has_cleared;
    catch_up(world, None);
}

/// Takes the arrivals, each with the level that it is in now, and notes how they were built.
fn take(world: &mut World) -> Vec<Arrival> {
    let mut arrivals = std::mem::take(&mut world.resource_mut::<Arrivals>().list);
    if arrivals.is_empty() {
        return arrivals;
    }
    starting::fix(world);
    let mut homes = Homes::new(world);
    for arrival in &mut arrivals {
        if let Some(level) = homes.level(arrival.entity) {
            arrival.home.clone_from(level);
        }
    }
    for Arrival { entity, id, .. } in arrivals.iter().filter(|it| it.id.is_placed()) {
        if world.get::<Saved>(*entity).is_some() {
            baseline::note_built(world, *entity, *id);
        }
    }
    reset_area::note_built(world, &arrivals);
    arrivals
}

fn cleared_ids(world: &World, arrivals: &[Arrival]) -> HashSet<ActorId> {
    let is_needed = arrivals.iter().any(|it| it.id.is_placed());
    let cleared = world
        .resource::<Shelf>()
        .cleared()
        .take_while(|_| is_needed);
    cleared.map(|it| it.1.saved.id()).collect()
}

/// Whether a live arrival is a copy of an entity that a restore has brought, or that was cleared.
fn has_original(world: &World, arrival: &Arrival, cleared: &HashSet<ActorId>) -> bool {
    let twins = world.resource::<SavedEntities>().all(arrival.id);
    let is_restored = |it: &Entity| world.get(*it).is_some_and(Saved::is_restored);
    arrival.id.is_placed()
        && twins.contains(&arrival.entity)
        && (cleared.contains(&arrival.id) || twins.iter().any(is_restored))
}

/// Whether arrivals that their level has lost only set it up. Otherwise play brings them back.
///
/// Their first build in a launch is a setup, and so is the game's answer to a load. So is a change of
/// state that refills an empty level, unless that is with a single entity, which is more likely a hero
/// who gets another life.
fn are_set_up_again(world: &World, arrivals: &[Arrival]) -> bool {
    let (saved, entities) = (
        world.resource::<SavedWorld>(),
        world.resource::<SavedEntities>(),
    );
    let is_lost = |it: &&Arrival| entities.all(it.id) == [it.entity] && saved.knows_placed(it.id);
    let mut lost = Vec::from_iter(arrivals.iter().filter(is_lost));
    let held = world.resource::<HeldResources>();
    let answers_load = |it: &Arrival| {
        held.awaits_setup
            && world.resource::<Graves>().is_empty()
            && (held.has_just_loaded || it.moment != Moment::Play)
    };
    if (lost.iter()).any(|it| !saved.has_built(it.id) || answers_load(it)) {
        return true;
    }
    if lost.len() > 1 && world.resource::<Shelf>().cleared().next().is_none() {
        lost.retain(|it| it.moment != Moment::Play);
    }
    lost.len() > 1 && {
        let inhabited = clearing::inhabited(world, &arrivals.iter().map(|it| it.entity).collect());
        lost.iter().any(|it| !inhabited.contains_key(&it.home))
    }
}

/// Gives the copies the state of their originals, by saving the world without them and loading it
/// with them. So the outcome is that of building the level first and loading afterwards.
fn take_over(world: &mut World) {
    match reload(world) {
        // Another level is being built, or the world is not ready. A later frame tries again.
        Err(error) if matches!(error.kind(), ErrorKind::WrongLevel | ErrorKind::Conflict) => {}
        outcome => {
            world.resource_mut::<Shelf>().copies.clear();
            world.resource_mut::<Arrivals>().wants_revival = false;
            outcome.unwrap_or_else(|error| fail(world, SaveAction::Travel, error));
        }
    }
}

fn reload(world: &mut World) -> Result<()> {
    let (mut homes, copies) = (Homes::new(world), &world.resource::<Shelf>().copies);
    let copy = |it: &Entity| {
        Some((
            *it,
            world.get::<Saved>(*it)?.id(),
            homes.level(*it)?.clone(),
        ))
    };
    let placed = Vec::from_iter(copies.iter().filter_map(copy).filter(|it| it.1.is_placed()));
    let mut document = world.resource::<Saves>().new_document();
    with_saved(world, |saved, world| {
        placed
            .iter()
            .for_each(|(entity, id, _)| saved.note_key(*id, *entity));
        saved.capture(world, &mut document)
    })?;
    let cleared = world.resource::<Shelf>().cleared();
    let revived = HashSet::<_>::from_iter(cleared.map(|it| it.1.level.clone()));
    world.resource_mut::<Arrivals>().returned.extend(revived);
    clearing::supersede(world, None);
    let copies = std::mem::take(&mut world.resource_mut::<Shelf>().copies);
    let twins = placed
        .iter()
        .flat_map(|it| world.resource::<SavedEntities>().all(it.1));
    let originals = Vec::from_iter(twins.copied().filter(|it| !copies.contains(it)));
    world.resource_mut::<Shelf>().superseded.extend(originals);
    world.resource_mut::<Order>().forget();
    let restored = with_saved(world, |saved, world| {
        placed
            .iter()
            .for_each(|(_, id, level)| saved.note_placed(*id, level));
        saved.restore(&document, world)
    });
    crate::restore::tidy(world);
    restored.map(drop)
}

/// Gives the children that wait for an unsaved parent that parent, once the game has spawned it.
fn find_late_parents(world: &mut World, has_arrivals: bool) {
    let mut waiting = Vec::new();
    Shelf::each(world, |child, _, shelved| {
        let parentage = shelved
            .parentage
            .as_ref()
            .filter(|_| shelved.cleared.is_none());
        let is_due = |it: &&crate::hierarchy::Parentage| {
            it.address()
                .is_some_and(|it| has_arrivals || !it.is_by_name())
        };
        waiting.extend(parentage.filter(is_due).map(|it| (child, it.clone())));
    });
    *world.resource_mut::<Finder>() = Finder::default();
    waiting.retain(|(_, it)| {
        it.address()
            .is_some_and(|it| Finder::find(world, it).is_some())
    });
    if waiting.is_empty() {
        return;
    }
    for (child, parentage) in waiting {
        Staging::change(world, child).parentage = Some(parentage);
    }
    with_saved(world, |_, world| delivery::deliver_all(world, Hooks::Run));
    world.resource_mut::<Displaced>().0.clear();
}
