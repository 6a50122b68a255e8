//! Tells a level that is cleared away from entities that are destroyed.
//!
//! That is often known only after the despawns, so each one leaves a grave until the frame ends. The
//! graves of a cleared level go on the shelf, and are saved like live entities.

use crate::arrivals::Arrivals;
use crate::column::{Columns, Memento, find, take};
use crate::entities::each_saved;
use crate::hierarchy::{Parentage, Survey};
use crate::homes::Homes;
use crate::message::fail;
use crate::removal::ties_into;
use crate::shelf::{Cleared, Shelf, Shelved};
use crate::version::on;
use crate::{SaveAction, Saved, SavedEntities, SavedWorld, baseline};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::{HashMap, HashSet};
use savegame::world::Home;
use savegame::world::engine::SavedName;
use savegame::{Error, ErrorKind, Result};

/// When an entity is spawned or despawned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    Play,
    /// In `OnExit`, `OnTransition` or `OnEnter`.
    Transition,
    /// Between those, where `DespawnOnExit` and its kin act.
    EndOfScope,
}

/// The schedules that are running, one inside the other.
pub(crate) type Running = HashSet<InternedScheduleLabel>;

pub(crate) fn running(world: &World) -> Running {
    (world.get_resource()).map_or_else(Running::default, Schedules::get_temporarily_removed)
}

impl Moment {
    pub fn now(world: &World) -> Self {
        Self::of(&running(world))
    }

    /// It goes by the names of the running schedules, since their types depend on the game's states.
    pub fn of(running: &Running) -> Self {
        let names = Vec::from_iter(running.iter().map(|it| format!("{it:?}")));
        let is_running = |start| names.iter().any(|it| it.starts_with(start));
        match (
            is_running("StateTransition"),
            ["OnExit", "OnTransition", "OnEnter"].map(is_running),
        ) {
            (false, _) => Self::Play,
            (true, [false, false, false]) => Self::EndOfScope,
            (true, _) => Self::Transition,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Graves {
    graves: EntityHashMap<Grave>,
    /// It has each list as it was before the first despawn.
    survey: Survey,
    /// Whether any grave of this frame has gone on the shelf.
    pub has_cleared: bool,
}

impl Graves {
    pub fn is_empty(&self) -> bool {
        self.graves.is_empty()
    }

    pub fn markers(&self) -> impl Iterator<Item = &Saved> {
        self.graves.values().map(|it| &it.cleared.saved)
    }
}

/// What the game has despawned.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Itself,
    SavedOwner,
    UnsavedAncestor,
}

struct Grave {
    moment: Moment,
    cause: Cause,
    cleared: Cleared,
    shelved: Shelved,
    /// The registered components that it had.
    components: Vec<ComponentId>,
    /// The relationships to it that Bevy takes from others.
    severed: Vec<(Entity, ComponentId, Memento, Option<u32>)>,
}

/// Digs the graves under an unsaved parent that the game despawns, while that still has its list.
pub(crate) fn note_parent_despawn(despawn: on!(Despawn, Children), mut world: DeferredWorld) {
    let parent = world.get(despawn.entity).map(ChildOf::parent);
    let is_first = parent.is_none_or(|it| world.get_entity(it).is_ok());
    if is_first && world.get::<Saved>(despawn.entity).is_none() && is_by_game(&world) {
        let owned = ties_into(&world, &[despawn.entity])
            .into_iter()
            .filter(|it| it.is_owned);
        dig(
            &mut world,
            owned
                .map(|it| (it.source, Cause::UnsavedAncestor))
                .collect(),
        );
    }
}

/// Digs the grave of a saved entity that the game despawns.
pub(crate) fn note_despawn(world: &mut DeferredWorld, entity: Entity) {
    if is_by_game(world) && !world.resource::<Graves>().graves.contains_key(&entity) {
        dig(world, vec![(entity, Cause::Itself)]);
    }
}

fn is_by_game(world: &World) -> bool {
    (world.get_resource::<Arrivals>()).is_some_and(|it| it.offspring.is_none())
}

/// Digs the graves of these entities, and of all that Bevy takes along.
fn dig(world: &mut DeferredWorld, mut doomed: Vec<(Entity, Cause)>) {
    if doomed.is_empty() {
        return;
    }
    let mut graves = std::mem::take(&mut *world.resource_mut::<Graves>());
    let (moment, mut homes) = (Moment::now(world), Homes::new(world));
    let columns = world.resource::<Columns>();
    while let Some((next, cause)) = doomed.pop() {
        let Some(saved) = world
            .get::<Saved>(next)
            .filter(|_| !graves.graves.contains_key(&next))
        else {
            continue;
        };
        let survey = &mut graves.survey;
        let mut severed = Vec::new();
        for tie in ties_into(world, &[next]) {
            if tie.is_owned {
                doomed.push((tie.source, Cause::SavedOwner));
            } else if let Some(column) = columns.get(tie.relationship) {
                let position = survey.positions.of_source(world, column.id, tie.source);
                severed.extend(
                    (column.memento)(world, tie.source)
                        .map(|it| (tie.source, column.id, it, position)),
                );
            }
        }
        let position = |id| Some((id, survey.positions.of_source(world, id, next)?));
        let positions = columns
            .relationships()
            .map(|it| it.id)
            .filter_map(position)
            .collect();
        let mut values = Shelf::get(world, next).map_or(Vec::new(), |it| it.values.clone());
        values.retain(|it| world.get_by_id(next, it.0).is_none());
        values.extend(columns.mementos(world, next));
        let parentage = Parentage::of(world, next, survey);
        let grave = Grave {
            moment,
            cause,
            cleared: Cleared {
                saved: saved.duplicate(),
                level: homes.leader(next, saved).home.clone(),
                unsavable: None,
            },
            shelved: Shelved {
                values,
                positions,
                parentage,
                ..Shelved::default()
            },
            components: columns.on(world, next).map(|it| it.id).collect(),
            severed,
        };
        graves.graves.insert(next, grave);
    }
    *world.resource_mut() = graves;
}

/// Shelves the graves that are known to be a cleared level's, when the game is `leaving` one or not.
pub(crate) fn shelve(world: &mut World, leaving: Option<&Home>) {
    let graves = &world.resource::<Graves>().graves;
    if leaving.is_none() && graves.values().all(|it| it.moment == Moment::Play) {
        return;
    }
    let cleared = find_cleared(world, leaving);
    world.resource_mut::<Graves>().has_cleared |= !cleared.is_empty();
    let mut all_severed = Vec::new();
    for entity in cleared {
        if let Some(mut grave) = world.resource_mut::<Graves>().graves.remove(&entity) {
            replace_unsavable(world, &mut grave);
            all_severed.append(&mut grave.severed);
            grave.shelved.cleared = Some(grave.cleared);
            *Shelf::entry(world, entity) = grave.shelved;
        }
    }
    for (source, id, value, position) in all_severed {
        match world.resource_mut::<Graves>().graves.get_mut(&source) {
            Some(grave) => grave.shelved.put(id, value, position),
            None => Shelf::entry(world, source).put(id, value, position),
        }
    }
}

fn find_cleared(world: &World, leaving: Option<&Home>) -> Vec<Entity> {
    let Graves {
        graves,
        has_cleared,
        ..
    } = world.resource();
    let arrivals = world.resource::<Arrivals>().entities();
    let inhabited = inhabited(world, &arrivals);
    let mut losses = HashMap::<&Home, Loss>::default();
    for grave in graves.values() {
        losses.entry(&grave.cleared.level).or_default().add(grave);
    }
    let is_swept = |level: &Home| losses.get(level).is_some_and(Loss::is_sweep);
    let goes_with_level = |grave: &Grave| {
        let level = &grave.cleared.level;
        match (grave.moment, inhabited.get(level)) {
            (Moment::Play, left) => left.is_none() && leaving.is_some_and(is_swept),
            (_, None) => true,
            (Moment::Transition, Some(left)) => {
                // A cleanup easily misses a spawned entity, above all one that a load has made.
                let is_missed = *left == Inhabitants::OnlySpawned && losses[level].has_placed;
                leaving == Some(level) || is_missed && is_swept(level)
            }
            (Moment::EndOfScope, Some(Inhabitants::OnlySpawned)) => true,
            (Moment::EndOfScope, Some(Inhabitants::SomePlaced)) => {
                leaving.is_some() || grave.cleared.saved.id().is_placed()
            }
        }
    };
    // Otherwise the state was a phase of play, such as a fight, and what it had spawned is over.
    let is_level_going = *has_cleared || graves.values().any(goes_with_level);
    let shelved = world.resource::<Shelf>().cleared();
    let mut ids = HashSet::<_>::from_iter(shelved.map(|it| it.1.saved.id()));
    let is_cleared = |(entity, grave): &(&Entity, &Grave)| {
        let id = grave.cleared.saved.id();
        let twins = world.resource::<SavedEntities>().all(id);
        (goes_with_level(grave) || grave.moment == Moment::EndOfScope && is_level_going)
            && has_state(world.resource(), &grave.cleared)
            && !twins.contains(*entity)
            && twins.iter().all(|it| arrivals.contains(it))
            && ids.insert(id)
    };
    // Of two graves with one id, the game's new copy has nothing to keep.
    let mut candidates = Vec::from_iter(graves);
    candidates.sort_by_key(|(entity, _)| arrivals.contains(*entity));
    Vec::from_iter(candidates.into_iter().filter(is_cleared).map(|it| *it.0))
}

/// What a level has lost in this frame.
#[derive(Default)]
struct Loss {
    /// How many entities the game has despawned one by one.
    singles: usize,
    has_unsaved_ancestor: bool,
    has_placed: bool,
}

impl Loss {
    fn add(&mut self, grave: &Grave) {
        self.singles += usize::from(grave.cause == Cause::Itself);
        self.has_unsaved_ancestor |= grave.cause == Cause::UnsavedAncestor;
        self.has_placed |= grave.cleared.saved.id().is_placed();
    }

    /// A single entity is more likely the level's last monster.
    fn is_sweep(&self) -> bool {
        self.has_unsaved_ancestor || self.singles > 1
    }
}

/// Bevy drops a component with its entity, so one that cannot be saved cannot be given back either.
fn replace_unsavable(world: &mut World, grave: &mut Grave) {
    let (columns, values) = (Columns::of(world), &mut grave.shelved.values);
    for column in grave.components.iter().filter_map(|id| columns.get(*id)) {
        if !find(values, column.id).is_some_and(column.is_loadable) {
            take(values, column.id);
            let built = baseline::built_value(world, grave.cleared.saved.id(), column.id);
            values.extend(built.map(|it| (column.id, it)));
            grave.cleared.unsavable = Some(column.name.clone());
            fail(world, SaveAction::Travel, unsavable(&column.name));
        }
    }
}

/// Fails as the values of the cleared entities would if those were live.
pub(crate) fn check_savable(world: &World) -> Result<()> {
    let mut cleared = world.resource::<Shelf>().cleared();
    let name = cleared.find_map(|it| it.1.unsavable.as_ref());
    name.map_or(Ok(()), |it| Err(unsavable(it)))
}

fn unsavable(component: &SavedName) -> Error {
    let name = component.as_str();
    let message = format!(
        "an entity was cleared with a `{name}` that cannot be saved, so saves fail until the entity is \
         back, with the one that it was built with if any, or its level is left"
    );
    Error::new(ErrorKind::Unsavable, message)
        .with_hint("keep the value such that `save_game` takes it")
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inhabitants {
    OnlySpawned,
    SomePlaced,
}

/// The levels that still have an entity from before this frame's `arrivals`.
pub(crate) fn inhabited(world: &World, arrivals: &EntityHashSet) -> HashMap<Home, Inhabitants> {
    let (mut homes, mut levels) = (Homes::new(world), HashMap::new());
    each_saved::<Saved>(world, |entity, saved, _| {
        if !arrivals.contains(&entity) {
            let level = levels.entry(&homes.leader(entity, saved).home);
            let inhabitants = level.or_insert(Inhabitants::OnlySpawned);
            if saved.id().is_placed() {
                *inhabitants = Inhabitants::SomePlaced;
            }
        }
    });
    (levels.into_iter().map(|it| (it.0.clone(), it.1))).collect()
}

/// Whether the game has cleared its map away.
pub(crate) fn is_away(world: &World) -> bool {
    (world.resource::<Shelf>().cleared()).any(|it| it.1.level == Home::Map)
        && inhabited(world, &EntityHashSet::new()).get(&Home::Map) != Some(&Inhabitants::SomePlaced)
}

/// A level that was built and never entered has nothing to keep.
fn has_state(saved_world: &SavedWorld, Cleared { saved, level, .. }: &Cleared) -> bool {
    let has_walked = || !saved.id().is_placed() || saved_world.has_past(&saved.mark, level);
    saved_world.is_loaded(level) || *level != Home::Map && has_walked()
}

/// Keeps a load from restoring cleared entities in place, so that it spawns them. A load in another
/// map leaves the levels first, with their cleared entities.
pub(crate) fn supersede(world: &mut World, map: Option<&str>) {
    let is_here = map.is_none() || map == world.resource::<SavedWorld>().map();
    let shelf = world.resource_mut::<Shelf>().into_inner();
    let cleared = shelf
        .cleared()
        .filter(|it| is_here || it.1.level == Home::Persistent);
    shelf.superseded = cleared.map(|it| it.0).collect();
}
