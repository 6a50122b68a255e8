//! A table as ordinary sections that are read on demand, and back.
//!
//! Tools and worlds work on sections. So they unfold a table, and a save folds it again by writing
//! the sections that are not the table's own entries any more.

use crate::captured::layer_of;
use crate::key::{Key, KeyRange};
use crate::layer::Layer;
use crate::lock;
use crate::stored::{Change, Changes, Commit, State, Stored};
use savegame_core::backend::BackendFuture;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Backing, Destination, EntryLabel, Remote, Unwritten, block_on};
use savegame_core::{Document, Error, ErrorKind, Result, SaveGame, Section};
use std::any::Any;
use std::collections::BTreeMap;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex};

/// The pattern of a table whose keys are the whole names of its sections.
const OF_SECTIONS: &str = "s";
/// A browser cannot wait for a read, so there the payloads stay in memory.
const CAN_WAIT: bool = !cfg!(target_family = "wasm");

/// What stands in a table's place while it is unfolded.
#[derive(SaveGame)]
#[save(crate = savegame_core)]
struct UnfoldedTable {
    /// The pattern of its keys.
    keys: String,
    /// Its sections, if they are not those whose names start with its own.
    sections: Option<Vec<String>>,
}

/// Folds the table when its document is saved.
struct Folding;

/// The payload of one section. Its clones share it, so a save frees the memory of them all.
struct Cell(Mutex<Whereabouts>);

#[derive(Clone, Default)]
struct Whereabouts {
    memory: Option<Section>,
    stored: Option<(Arc<Stored>, Key, State)>,
    /// Whether its section was made without the descriptions of its serde values.
    is_undescribed: bool,
}

// Everything that it shares is behind a lock and is never left half changed.
impl RefUnwindSafe for Cell {}

/// Turns each of the document's tables into a section for each entry, for a tool without the game's
/// types. The entry `(3, -4)` of `chunks` is the section `chunks/3,-4`, and a world's levels get their
/// usual sections.
///
/// An entry is read when its section is, which waits for the storage. Edit, add and remove sections
/// as in any document: saving it writes only those as the table's changes.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Chunk { height: u8 }
/// # let mut document = savegame::Document::new();
/// # let mut chunks = savegame::table::Table::<(i32, i32), Chunk>::new("chunks");
/// # chunks.insert(&(3, -4), &Chunk { height: 7 })?;
/// # chunks.capture(&mut document)?;
/// # let export = document.to_bytes()?;
/// let mut document = savegame::Document::from_bytes(&export)?.value;
/// savegame::table::unfold(&mut document)?;
/// assert_eq!(document.get::<Chunk>("chunks/3,-4")?.value.height, 7);
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// # Errors
///
/// If a table lacks its packs or its key, or its index is damaged. A damaged entry fails only when
/// its section is read.
pub fn unfold(document: &mut Document) -> Result<()> {
    let tables = document.sections().filter(|it| it.1.backing().is_some());
    for name in Vec::from_iter(tables.map(|it| it.0.to_owned())) {
        unfold_table(document, &name, &|_, _| false)?;
    }
    Ok(())
}

/// Makes a save of the document put the tables into packs again that were [unfolded](unfold) in
/// another, as before a trip through JSON. Without it they load as well, but stay in the file.
pub fn fold(document: &mut Document) {
    let unfolded = document.sections().filter(|it| is_marker(it.1));
    let unfolded = Vec::from_iter(unfolded.map(|(name, it)| (name.to_owned(), it.clone())));
    for (name, marker) in unfolded {
        document.reform(
            &name,
            Some(marker.backed_by(Backing::Unwritten(Arc::new(Folding)))),
        );
    }
}

/// Unfolds one table, if the document has it and it is folded. The sections that `is_needed` picks
/// are read now. Gives those of them that are damaged, with the reason.
pub fn unfold_table(
    document: &mut Document,
    name: &str,
    is_needed: &dyn Fn(&str, &Section) -> bool,
) -> Result<Vec<(String, Error)>> {
    if document.section(name).is_none_or(is_marker) {
        return Ok(Vec::new());
    }
    let view = layer_of(document, name)?.view();
    let (stored, is_of_sections) = (&view.stored, view.stored.root.pattern == OF_SECTIONS);
    let listed = block_on(view.list(&KeyRange::all())).map_err(|it| it.in_section(name))?;
    let (mut sections, mut needed) = (BTreeMap::new(), Vec::new());
    for (key, state) in listed {
        let own_name = match is_of_sections {
            true => key.decode()?,
            false => format!("{name}/{key}"),
        };
        let layout = match state {
            Some(State::At(it)) => stored.layout(it.layout).ok().map(|found| (found, it.size)),
            _ => None,
        };
        let is_undescribed = layout.is_none_or(|it| it.0.0.has_serde_values);
        let cell = Arc::new(Cell(Mutex::new(Whereabouts {
            memory: None,
            stored: state.map(|it| (Arc::clone(stored), key.clone(), it)),
            is_undescribed,
        })));
        let section = match layout {
            Some(((_, label), size)) => {
                label.remote(size.try_into().unwrap_or(usize::MAX), cell.clone())
            }
            None => EntryLabel::of(&Section::opaque(0, Vec::new())).remote(0, cell.clone()),
        };
        if is_undescribed || !CAN_WAIT || is_needed(&own_name, &section) {
            needed.push((own_name.clone(), key, cell));
        }
        sections.insert(own_name, section);
    }
    let keys = Vec::from_iter(needed.iter().map(|it| &it.1));
    let (entries, mut damaged) = (block_on(async { Ok(view.get(&keys).await) })?, Vec::new());
    for ((own_name, _, cell), entry) in needed.into_iter().zip(entries) {
        match entry {
            Ok(None) => drop(sections.remove(&own_name)),
            Ok(Some(entry)) => {
                sections.insert(own_name, entry.through(cell.clone()));
                let mut cell = lock(&cell.0);
                (cell.memory, cell.is_undescribed) = (Some(entry), false);
            }
            Err(error) if error.kind() == ErrorKind::Damaged => damaged.push((own_name, error)),
            Err(error) => return Err(error.in_section(&own_name)),
        }
    }
    let marker = UnfoldedTable {
        keys: stored.root.pattern.clone(),
        sections: is_of_sections.then(|| sections.keys().cloned().collect()),
    };
    document.settle_table(name, marker.into_section()?, Vec::new());
    for (own_name, section) in sections {
        document.reform(&own_name, Some(section));
    }
    Ok(damaged)
}

/// Makes a save of the document keep these sections in the table `name`.
pub fn fold_sections(document: &mut Document, name: &str, sections: Vec<String>) -> Result<()> {
    let marker = UnfoldedTable {
        keys: OF_SECTIONS.to_owned(),
        sections: Some(sections),
    };
    document.insert_section(name, marker.into_section()?);
    Ok(())
}

/// The same section, which a fold writes only once and then frees the memory of.
pub fn make_foldable(section: &Section) -> Section {
    if is_foldable(section) {
        return section.clone();
    }
    section.through(Arc::new(Cell(Mutex::new(Whereabouts {
        memory: Some(section.detached()),
        ..Whereabouts::default()
    }))))
}

/// Whether it came from a table or from [`make_foldable`].
pub fn is_foldable(section: &Section) -> bool {
    cell_of(section).is_some()
}

/// The contents of a table that is unfolded, if this one is.
pub(crate) fn layer_of_unfolded(document: &Document, name: &str) -> Result<Option<Layer>> {
    if !document.section(name).is_some_and(is_marker) {
        return Ok(None);
    }
    let (pattern, members) = members(document, name)?;
    let changes = members
        .into_iter()
        .map(|(key, (_, it))| (key, Change::Put(it.detached())));
    Ok(Some(
        Layer::of(Stored::empty(pattern)).with(changes.collect()),
    ))
}

/// Each entry's key, with its section's name and that section.
type Members = BTreeMap<Key, (String, Section)>;

/// The pattern of the keys, and the entries.
fn members(document: &Document, name: &str) -> Result<(String, Members)> {
    let marker = document.require(name)?.get::<UnfoldedTable>()?.value;
    let mut members = Members::new();
    for name in marker.sections.iter().flatten() {
        let section = document.section(name).cloned();
        members.extend(section.map(|it| (Key::of(name), (name.clone(), it))));
    }
    let prefix = format!("{name}/");
    for (name, section) in document.sections_under(&prefix) {
        let key = Key::parse(&name[prefix.len()..], &marker.keys).ok_or_else(|| {
            let pattern = crate::key::describe(&marker.keys);
            let message =
                format!("the name does not end with a key of its table, which is {pattern}");
            Error::new(ErrorKind::BadName, message).in_section(name)
        })?;
        members.insert(key, (name.to_owned(), section.clone()));
    }
    Ok((marker.keys, members))
}

impl Unwritten for Folding {
    fn write<'a>(
        &'a self,
        name: &'a str,
        document: &'a mut Document,
        to: &'a Destination<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let (pattern, members) = members(document, name)?;
            let cells = members.values().filter_map(|it| cell_of(&it.1));
            let bases = cells.filter_map(|it| Some(lock(&it.0).stored.as_ref()?.0.clone()));
            let bases = bases.filter(|it| it.root.pattern == pattern);
            let base = bases.max_by_key(|it| it.root.next_number);
            let base = base.unwrap_or_else(|| Stored::empty(pattern));
            let changes = changes(&base, &members).await?;
            let mut commit = Commit::begin(&base, to).await?;
            commit.apply(&changes).await?;
            let stored = commit.finish().await?;
            if !to.is_scratch {
                note_stored(&stored, &members).await?;
            }
            members.values().for_each(|it| document.reform(&it.0, None));
            let (own, declarations) = stored.sections(None)?;
            document.settle_table(name, own, declarations);
            Ok(())
        })
    }
}

/// What turns `base` into a table of these members.
async fn changes(base: &Arc<Stored>, members: &Members) -> Result<Changes> {
    let mut former = BTreeMap::from_iter(base.scan(KeyRange::all()).take(usize::MAX).await?);
    let mut changes = Changes::new();
    for (key, (name, section)) in members {
        let state = former.remove(key);
        let Some(cell) = cell_of(section) else {
            changes.insert(key.clone(), Change::Put(section.clone()));
            continue;
        };
        let whereabouts = lock(&cell.0).clone();
        let is_there = (whereabouts.stored.as_ref().zip(state)).is_some_and(|(own, theirs)| {
            own.1 == *key && own.0.address(&own.2) == base.address(&theirs)
        });
        if !is_there {
            let change = Change::of_read(whereabouts.read().await.map(Some));
            changes.insert(key.clone(), change.map_err(|it| it.in_section(name))?);
        }
    }
    changes.extend(former.into_keys().map(|key| (key, Change::Remove)));
    Ok(changes)
}

async fn note_stored(stored: &Arc<Stored>, members: &Members) -> Result<()> {
    for (key, state) in stored.scan(KeyRange::all()).take(usize::MAX).await? {
        if let Some(cell) = members.get(&key).and_then(|it| cell_of(&it.1)) {
            let mut whereabouts = lock(&cell.0);
            whereabouts.stored = Some((Arc::clone(stored), key, state));
            whereabouts.memory.take_if(|_| CAN_WAIT);
        }
    }
    Ok(())
}

impl Whereabouts {
    async fn read(&self) -> Result<Section> {
        let entry = match (&self.memory, &self.stored) {
            (Some(entry), _) => Some(entry.clone()),
            (_, Some((stored, _, state))) => stored.entries(vec![Ok(*state)]).await.remove(0)?,
            _ => None,
        };
        entry.ok_or_else(|| Error::damaged("the entry was damaged"))
    }
}

impl Remote for Cell {
    fn fetch(&self) -> Result<Section> {
        let whereabouts = lock(&self.0).clone();
        let entry = block_on(whereabouts.read())?;
        if whereabouts.is_undescribed {
            let error = Error::damaged("the entry was damaged when the save was read");
            return Err(error.with_hint("read the save again"));
        }
        Ok(entry)
    }
}

impl UnfoldedTable {
    fn into_section(self) -> Result<Section> {
        Ok(Section::of(&self)?.backed_by(Backing::Unwritten(Arc::new(Folding))))
    }
}

fn is_marker(section: &Section) -> bool {
    (section.stamp()).is_some_and(|it| it.schema().is_none() && it.root() == "UnfoldedTable")
}

fn cell_of(section: &Section) -> Option<&Cell> {
    (&**section.remote()? as &dyn Any).downcast_ref()
}
