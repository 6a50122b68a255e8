//! What references reach while their record is encoded or decoded.
//!
//! Adapters take no context, so it is lent to the thread for that long.

use super::away::AwayKeys;
use super::census::Census;
use super::engine::{ActorKey, Linked};
use super::{HashMap, HashSet, Ref, memento};
use savegame_core::seam::{LOST, rehearse};
use savegame_core::{Error, ErrorKind, Result};
use std::any::{Any, TypeId, type_name};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

thread_local! {
    static SCOPE: RefCell<Scope> = RefCell::default();
    /// Apart from the scope, because every record sets it.
    static RECORD: Cell<Record> = const { Cell::new(Record::at(RecordAt { batch: 0, record: 0 })) };
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Outside,
    Capturing,
    /// References are noted, and lead nowhere yet.
    Checking,
    /// Every actor exists, and references get their final values.
    Linking,
    /// A record is loaded on trial, without its world. All its keys are dead, as in `Checking`.
    Trial,
    /// A sample of a class is loaded and saved without a world, so all its keys are dead.
    Sampling,
}

/// Which record a reference is in. Contributors are numbered after the batches, with one record each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RecordAt {
    pub batch: u32,
    pub record: u32,
}

/// The record that is being encoded or decoded.
#[derive(Clone, Copy)]
struct Record {
    place: RecordAt,
    /// Its dead keys so far.
    dead_keys: u32,
}

impl Record {
    const fn at(place: RecordAt) -> Self {
        let dead_keys = 0;
        Self { place, dead_keys }
    }
}

#[derive(Default)]
pub(super) struct Scope {
    mode: Mode,
    /// Empty, except in the modes `Capturing` and `Linking`.
    pub census: Census,
    /// For each type of key that was asked for, a map from it to references.
    ids_by_key: Vec<Box<dyn Any>>,
    /// `None` outside a world.
    away: Option<AwayKeys>,
    /// Whether a key was saved that its actor had before it was away.
    has_stale_key: bool,
    pub references: Vec<(RecordAt, Ref)>,
    pub records_with_keys: Vec<RecordAt>,
    pub assets: BTreeSet<String>,
    /// The references that lead nowhere.
    pub dangling: HashSet<Ref>,
    /// Where a reference died.
    pub deaths: Vec<(RecordAt, Ref)>,
}

impl Scope {
    pub fn of(census: Census, away: &AwayKeys) -> Self {
        Self {
            census,
            away: Some(away.clone()),
            ..Self::default()
        }
    }

    /// Lends this scope to the references that `work` meets.
    pub fn lend<R>(&mut self, mode: Mode, work: impl FnOnce() -> R) -> R {
        struct TakeBack<'a>(&'a mut Scope, Record);

        impl Drop for TakeBack<'_> {
            fn drop(&mut self) {
                SCOPE.with_borrow_mut(|lent| std::mem::swap(lent, self.0));
                RECORD.set(self.1);
            }
        }

        self.mode = mode;
        SCOPE.with_borrow_mut(|lent| std::mem::swap(lent, self));
        let _also_on_a_panic = TakeBack(self, RECORD.replace(Record::at(RecordAt::default())));
        work()
    }

    fn ids_by_key<K: ActorKey>(&mut self) -> Result<&HashMap<K, Ref>> {
        if TypeId::of::<K>() == TypeId::of::<usize>() {
            let message = "a restore moves the actors of a `Vec`, so an index is no link";
            return Err(Error::new(ErrorKind::Unsavable, message).with_hint("use a `Ref`"));
        }
        let is_wanted = |map: &dyn Any| map.type_id() == TypeId::of::<HashMap<K, Ref>>();
        let known = self.ids_by_key.iter().position(|map| is_wanted(&**map));
        let index = known.unwrap_or(self.ids_by_key.len());
        if known.is_none() {
            let map = self.census.ids_by_key::<K>().ok_or_else(|| {
                let message = format!(
                    "a link needs exactly one class with keys of type `{}`; give each class its \
                     own type of key, or use a `Ref`",
                    type_name::<K>()
                );
                Error::new(ErrorKind::Unsavable, message)
            })?;
            self.ids_by_key.push(Box::new(map));
        }
        let map = self.ids_by_key[index].downcast_ref();
        Ok(map.expect("it was found or made by its type"))
    }

    /// The key of a live actor, or one that stands for an actor which is away.
    fn key_for<K: ActorKey>(&mut self, reference: Ref) -> Option<K> {
        let id = reference.id()?;
        if let Some(slot) = self.census.survivor(id) {
            return self.census.key_at(slot);
        }
        if self.dangling.contains(&reference) {
            return None;
        }
        let (away, live) = (self.away.clone()?, self.ids_by_key::<K>().ok()?);
        away.with(|table| table.key_for(id, |key| live.contains_key(&key)))?
    }
}

/// Lets `work` encode or decode one value that has keys, which lead nowhere.
pub fn without_world<R>(work: impl FnOnce() -> R) -> R {
    Scope::default().lend(Mode::Sampling, || rehearse(work))
}

/// Lets `work` load records on trial, on any thread.
pub(super) fn on_trial(work: &dyn Fn() -> Result<()>) -> Result<()> {
    Scope::default().lend(Mode::Trial, work)
}

/// Notes which record is encoded or decoded next, so that its references can be traced to it.
#[inline]
pub(super) fn start_record(place: RecordAt) {
    RECORD.with(|record| record.set(Record::at(place)));
}

#[inline]
fn place() -> RecordAt {
    RECORD.get().place
}

/// Counts a dead key, and tells how many the record had before.
fn count_dead_key() -> u32 {
    let before = RECORD.get();
    let dead_keys = before.dead_keys + 1;
    RECORD.set(Record {
        dead_keys,
        ..before
    });
    before.dead_keys
}

/// Whether a key of an actor that is back has been saved since the last call.
pub(super) fn take_staleness() -> bool {
    SCOPE.with_borrow_mut(|scope| std::mem::take(&mut scope.has_stale_key))
}

/// The census of the scope that is lent.
#[inline]
pub(super) fn with_census<R>(read: impl FnOnce(&Census) -> R) -> R {
    SCOPE.with_borrow(|scope| read(&scope.census))
}

#[inline]
pub(super) fn meet_reference(reference: Ref) -> Ref {
    SCOPE.with_borrow_mut(|scope| {
        match scope.mode {
            Mode::Checking if !reference.is_known_dead() => {
                scope.references.push((place(), reference));
            }
            Mode::Linking if scope.dangling.contains(&reference) => {
                scope.deaths.push((place(), reference));
                return reference.killed();
            }
            _ => {}
        }
        reference
    })
}

pub(super) fn meet_asset(path: &str) {
    SCOPE.with_borrow_mut(|scope| {
        if scope.mode == Mode::Checking && !path.is_empty() && !scope.assets.contains(path) {
            scope.assets.insert(path.to_owned());
        }
    });
}

pub(super) fn refer_to<K: ActorKey>(key: K) -> Result<Ref> {
    SCOPE.with_borrow_mut(|scope| {
        match scope.mode {
            Mode::Capturing => {}
            Mode::Sampling => return Ok(Ref(u64::from(count_dead_key()) + 1)),
            _ => {
                return memento::refer_to(key)
                    .ok_or_else(|| outside(ErrorKind::Unsavable, "capture"));
            }
        }
        if let Some(reference) = scope.ids_by_key::<K>()?.get(&key) {
            return Ok(*reference);
        }
        let away = scope.away.as_ref();
        if let Some(id) = away.and_then(|it| it.with(|table| table.id_of(key))?) {
            scope.has_stale_key |= scope.census.survivor(id).is_some();
            return Ok(id.into());
        }
        // Numbered, so that the keys of a map stay distinct.
        let lost = Ref(LOST | (scope.deaths.len() as u64 + 1));
        scope.deaths.push((place(), lost));
        Ok(lost)
    })
}

pub(super) fn follow<K: ActorKey>(reference: Ref) -> Result<Linked<K>> {
    SCOPE.with_borrow_mut(|scope| {
        match scope.mode {
            Mode::Checking => {
                if scope.records_with_keys.last() != Some(&place()) {
                    scope.records_with_keys.push(place());
                }
                scope.references.push((place(), reference));
            }
            Mode::Linking => match scope.key_for(reference) {
                Some(key) => return Ok(Linked::Live(key)),
                None if reference.is_known_dead() => {}
                None => scope.deaths.push((place(), reference)),
            },
            Mode::Trial => {}
            Mode::Sampling => {}
            _ => {
                return memento::follow(reference)
                    .ok_or_else(|| outside(ErrorKind::Invalid, "restore"));
            }
        }
        Ok(Linked::Dead(count_dead_key()))
    })
}

#[cold]
fn outside(kind: ErrorKind, work: &str) -> Error {
    let message = "a link means nothing outside its world";
    let hint = format!("{work} it as part of an actor or a contributor");
    Error::new(kind, message).with_hint(hint)
}
