//! An open save, with its edits and their history.

use crate::tools::{Gap, Harm};
use crate::{Access, Condition, Edit, tables};
use savegame::value::Value;
use savegame::{Document, Error, ErrorKind, Header, Limits, Result, Section};
use savegame_core::seam::methods::*;
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// How many bytes the values that only undo needs may take. The last step is always kept.
const HISTORY_BYTES: usize = 512 << 20;

/// Any file, opened as far as it goes.
pub struct Save {
    pub(crate) condition: Condition,
    pub(crate) findings: Vec<String>,
    pub(crate) header: Option<Header>,
    pub(crate) access: Access,
    /// The file's contents. A write starts from it, so that it keeps all that no edit has touched.
    pub(crate) document: Document,
    /// What `document` holds.
    written: State,
    state: State,
    /// Each earlier state, with the bytes that only it holds.
    undo: VecDeque<(State, usize)>,
    redo: Vec<(State, usize)>,
}

#[derive(Clone)]
struct State {
    revision: u64,
    entries: BTreeMap<String, Arc<Entry>>,
}

/// One section of a [`Save`].
#[derive(Clone)]
pub struct Entry {
    /// What it holds.
    pub content: Content,
    /// What damage has done to it, if anything.
    pub harm: Option<Harm>,
    /// What salvage could not bring back, and no edit has filled in since.
    pub gaps: Vec<Gap>,
    /// Its bytes as they were read, until it is edited.
    pub(crate) stored: Option<Section>,
}

/// What an [`Entry`] holds.
#[derive(Clone)]
pub enum Content {
    /// A value that can be shown and edited.
    Value(Arc<Value>),
    /// This many bytes in a format of the game's own. They are written again as they are.
    Opaque(usize),
    /// A value that cannot be read here, for this reason. It is written again as it is.
    NotUnderstood(String),
    /// A table, or an entry that is left in its pack. Entries that were read are sections of their own.
    Table,
    /// Nothing, because of damage.
    Lost,
}

/// Where a [`Save`] may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// Over its file, or as a copy.
    Anywhere,
    /// Only as a copy, because the file may hold more than could be read.
    AsCopy,
    /// Nowhere, so it cannot be edited.
    Nowhere,
}

impl Entry {
    pub(crate) fn of(section: Option<Section>, limits: &Limits) -> Self {
        let content = match &section {
            None => Content::Lost,
            Some(section) if tables::is_table(section) => Content::Table,
            Some(section) if section.stamp().is_none() => Content::Opaque(section.size()),
            Some(section) => match section.value(limits) {
                Ok(value) => Content::Value(Arc::new(value)),
                Err(error) => Content::NotUnderstood(error.without_hints().to_string()),
            },
        };
        let is_damaged_in_pack = |it: &Section| {
            it.remote().is_some()
                && it
                    .payload(limits)
                    .is_err_and(|it| it.kind() == ErrorKind::Damaged)
        };
        if !matches!(content, Content::Value(_)) && section.as_ref().is_some_and(is_damaged_in_pack)
        {
            return Self::lost();
        }
        Self {
            content,
            harm: None,
            gaps: Vec::new(),
            stored: section,
        }
    }

    fn lost() -> Self {
        Self {
            content: Content::Lost,
            harm: Some(Harm::Altered),
            gaps: Vec::new(),
            stored: None,
        }
    }

    /// Whether damage has left nothing of it.
    pub fn is_lost(&self) -> bool {
        matches!(self.content, Content::Lost)
    }

    /// The same contents for another save. A value is written anew, so that it needs none of this one's packs.
    pub(crate) fn detached(&self) -> Self {
        Self {
            stored: self.stored.clone().filter(|_| self.value().is_none()),
            ..self.clone()
        }
    }

    /// Its value, if it can be read.
    pub fn value(&self) -> Option<&Value> {
        match &self.content {
            Content::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn edited(&self, value: Value, gaps: Vec<Gap>) -> Self {
        Self {
            content: Content::Value(Arc::new(value)),
            harm: self.harm,
            gaps,
            stored: None,
        }
    }

    fn section(&self) -> Option<Section> {
        (self.stored.clone()).or_else(|| Some(self.value()?.clone().into()))
    }
}

impl Save {
    /// A document that a running game has made. Nothing is read from its tables' packs.
    pub fn of(document: Document) -> Self {
        let access = Access::default();
        let entry = |(name, section): (&str, &Section)| {
            let entry = match section.remote() {
                Some(_) => Entry {
                    content: Content::Table,
                    ..Entry::of(None, &access.limits)
                },
                None => Entry::of(Some(section.clone()), &access.limits),
            };
            (name.to_owned(), entry)
        };
        let entries = document.sections().map(entry).collect();
        Self::new(document, entries, Condition::Sound, access)
    }

    /// `path` is where the file is, for the packs beside it.
    pub(crate) fn whole(
        mut document: Document,
        path: Option<&Path>,
        condition: Condition,
        access: Access,
    ) -> Self {
        let damage = tables::damage_in_packs(&document, path);
        let unfolded = tables::unfold(&mut document, path);
        let entry = |(name, section): (&str, &Section)| {
            (
                name.to_owned(),
                Entry::of(Some(section.clone()), &access.limits),
            )
        };
        let entries = Vec::from_iter(document.sections().map(entry));
        let damage = damage.filter(|_| unfolded.is_ok());
        let mut findings =
            Vec::from_iter(damage.map(|it| format!("Its tables are damaged: {it}.")));
        for (name, entry) in entries.iter().filter(|it| it.1.harm.is_some()) {
            document.remove(name);
            findings.extend(crate::salvage::harm(name, entry));
        }
        if !findings.is_empty() {
            tables::leave_packs(&mut document);
        }
        let mut save = Self::new(document, entries, condition, access);
        if !findings.is_empty() && condition != Condition::Tampered {
            save.condition = Condition::Salvaged;
        }
        save.findings = findings;
        if let Err(error) = unfolded {
            save.findings
                .push(format!("Its tables cannot be read: {error}."));
            if save.condition == Condition::Sound {
                save.condition = Condition::TablesUnread;
            }
        }
        save
    }

    pub(crate) fn new(
        document: Document,
        entries: Vec<(String, Entry)>,
        condition: Condition,
        access: Access,
    ) -> Self {
        let state = State {
            revision: next_revision(),
            entries: entries
                .into_iter()
                .map(|(name, it)| (name, Arc::new(it)))
                .collect(),
        };
        Self {
            condition,
            findings: Vec::new(),
            header: document.header().cloned(),
            access,
            document,
            written: state.clone(),
            state,
            undo: VecDeque::new(),
            redo: Vec::new(),
        }
    }

    /// Marks a section that seemed sound as one that may be wrong, and says whether it was one.
    pub(crate) fn doubt(&mut self, section: &str) -> bool {
        let Some(entry) = self
            .state
            .entries
            .get_mut(section)
            .filter(|it| it.harm.is_none())
        else {
            return false;
        };
        Arc::make_mut(entry).harm = Some(Harm::Altered);
        self.written = self.state.clone();
        true
    }

    /// What state the file is in.
    pub fn condition(&self) -> Condition {
        self.condition
    }

    /// The details of that state, a sentence each.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// Whether it has tables whose entries could not be read, which a copy would not hold.
    pub fn lacks_tables(&self) -> bool {
        let mut sections = self.entries().filter_map(|it| it.1.stored.as_ref());
        sections.any(tables::is_folded)
    }

    /// The tables that damage has taken whole, and that no edit has brought back since.
    pub fn lost_tables(&self) -> impl Iterator<Item = &str> {
        let sections = self.header.iter().flat_map(Header::sections);
        let names = sections.filter(|it| it.is_table()).map(|it| it.name());
        names.filter(|it| self.entry(it).is_some_and(Entry::is_lost))
    }

    /// The file's header, if it can be read.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }

    /// The picture, in the game's format.
    pub fn thumbnail(&self) -> Option<&[u8]> {
        self.document.thumbnail()
    }

    /// The sections, in order of their names.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, &Entry)> {
        self.state.entries.iter().map(|(name, it)| (&**name, &**it))
    }

    /// The section of that name.
    pub fn entry(&self, section: &str) -> Option<&Entry> {
        self.state.entries.get(section).map(|it| &**it)
    }

    /// The value of the section of that name.
    pub fn value(&self, section: &str) -> Option<&Value> {
        self.entry(section)?.value()
    }

    /// A number that no other contents of any save have, for a cache's key.
    pub fn revision(&self) -> u64 {
        self.state.revision
    }

    /// Whether it differs from what was read or last written.
    pub fn is_edited(&self) -> bool {
        self.state.revision != self.written.revision
    }

    /// Where it may be written.
    pub fn writing(&self) -> Writing {
        let is_protected = self
            .header
            .as_ref()
            .is_some_and(|it| it.protection().is_some());
        match self.condition {
            // Writing would take off a signature that only the key can put back.
            _ if is_protected && self.access.keys.is_empty() => Writing::Nowhere,
            Condition::Sound | Condition::TablesUnread => Writing::Anywhere,
            Condition::Salvaged | Condition::Tampered => Writing::AsCopy,
            _ => Writing::Nowhere,
        }
    }

    /// Makes an edit, as one step for [`undo`](Self::undo).
    ///
    /// # Errors
    ///
    /// If the edit does not fit the saved types. Nothing has changed then.
    pub fn edit(&mut self, section: &str, edit: &Edit) -> Result<()> {
        let entry = self.entry(section);
        let entry = entry.ok_or_else(|| refused(format!("there is no section {section:?}")))?;
        match edit.apply(entry)? {
            Some(new) => self.put([(section.to_owned(), new)]),
            None => Ok(()),
        }
    }

    /// Replaces sections, as one step.
    pub(crate) fn put(&mut self, entries: impl IntoIterator<Item = (String, Entry)>) -> Result<()> {
        self.check_writable()?;
        let before = self.state.clone();
        self.state.revision = next_revision();
        let replace = |(section, entry)| self.state.entries.insert(section, Arc::new(entry));
        let old = entries.into_iter().filter_map(replace);
        let size = old.filter_map(|it| Some(it.value()?.payload().len())).sum();
        self.undo.push_back((before, size));
        self.redo.clear();
        let mut total: usize = self.undo.iter().map(|it| it.1).sum();
        while total > HISTORY_BYTES && self.undo.len() > 1 {
            total -= self.undo.pop_front().map_or(0, |it| it.1);
        }
        Ok(())
    }

    /// Whether there is an edit to take back.
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    /// Whether an edit has just been taken back.
    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Takes the last edit back, also one that has been written.
    pub fn undo(&mut self) {
        if let Some((state, size)) = self.undo.pop_back() {
            self.redo
                .push((std::mem::replace(&mut self.state, state), size));
        }
    }

    /// Makes the edit again that was last taken back.
    pub fn redo(&mut self) {
        if let Some((state, size)) = self.redo.pop() {
            self.undo
                .push_back((std::mem::replace(&mut self.state, state), size));
        }
    }

    /// The file with the edits, under the protection and the key that it had. Each gap holds a blank.
    /// It holds the packs of its tables too, if those were found.
    ///
    /// # Errors
    ///
    /// If it may be written [nowhere](Writing::Nowhere), or is over a limit.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (document, options) = self.to_document()?;
        document.to_bytes_with(&options)
    }

    pub(crate) fn to_document(&self) -> Result<(Document, savegame::SaveOptions)> {
        self.check_writable()?;
        let (mut document, written) = (self.document.clone(), &self.written.entries);
        for (name, entry) in &self.state.entries {
            if written.get(name).is_none_or(|it| !Arc::ptr_eq(it, entry)) {
                match entry.section() {
                    Some(section) => document.insert_section(name, section),
                    None => document.remove(name),
                };
            }
        }
        for name in written.keys().filter(|it| self.entry(it).is_none()) {
            document.remove(name);
        }
        let mode = self.header.as_ref().and_then(Header::protection);
        Ok((document, self.access.save_options(mode)))
    }

    /// Says that `file` has replaced the save's file at `path`.
    pub(crate) fn note_written(&mut self, path: &Path, file: &[u8]) -> Result<()> {
        let mut document = Document::from_bytes_with(file, &self.access.load_options())?.value;
        if self.condition != Condition::TablesUnread {
            tables::unfold(&mut document, Some(path))?;
        }
        self.document = document;
        (self.header, self.written) = (self.document.header().cloned(), self.state.clone());
        Ok(())
    }

    fn check_writable(&self) -> Result<()> {
        match self.writing() {
            Writing::Nowhere => Err(refused("this file can only be read".into())),
            _ => Ok(()),
        }
    }
}

pub(crate) fn refused(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
