//! The sections of a document that stand for tables.

use super::{Backing, Document};
use crate::envelope::crossing::{Crossed, Part};
use crate::envelope::{Section, Usage};
use crate::wire::migrate::Contents;
use crate::wire::migrate::crossing::Place;
use crate::wire::{Policy, Target};
use crate::{Error, ErrorKind, Result};

/// Stands between a table's name and the number of a declaration.
const DECLARATION: &str = "/type-";

impl Document {
    /// The name of the section that declares one of a table's types.
    pub(crate) fn declaration_name(table: &str, number: usize) -> String {
        format!("{table}{DECLARATION}{number}")
    }

    /// The sections whose names start with `prefix`.
    pub(crate) fn sections_under(&self, prefix: &str) -> Vec<(&str, &Section)> {
        let from = self.sections.range(prefix.to_owned()..);
        let under = from.take_while(|it| it.0.starts_with(prefix));
        under.map(|(name, it)| (name.as_str(), it)).collect()
    }

    pub(crate) fn declarations(&self, table: &str) -> Vec<(&str, &Section)> {
        self.sections_under(&format!("{table}{DECLARATION}"))
    }

    /// The table that the section of this name is a declaration of.
    pub(crate) fn declared_by<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (table, _) = name.rsplit_once(DECLARATION)?;
        self.section(table)?.backing.as_ref().map(|_| table)
    }

    /// Puts the sections of `newer` in place of its own. A table goes with the section that it is
    /// a part of, and its declarations go with it.
    pub(crate) fn overlay(&mut self, newer: &Self) {
        let is_replaced = |name: &str| {
            let whole = Self::whole_of(name).unwrap_or(name);
            newer.section(name).or(newer.section(whole)).is_some()
        };
        let tables = self
            .sections()
            .filter(|it| it.1.backing.is_some() && is_replaced(it.0));
        let parts = tables.flat_map(|it| self.declarations(it.0).into_iter().chain([it]));
        for name in Vec::from_iter(parts.map(|it| it.0.to_owned())) {
            self.remove(&name);
        }
        for (name, section) in newer.sections() {
            self.insert_section(name, section.clone());
        }
    }

    /// The bytes that it holds in memory, before compression.
    pub(crate) fn memory(&self) -> usize {
        let own = |it: &Section| match &it.backing {
            Some(Backing::Unwritten(table)) => it.size() + table.memory(),
            _ if it.remote().is_some() => 0,
            _ => it.size(),
        };
        self.sections.values().map(own).sum::<usize>() + self.thumbnail().map_or(0, <[u8]>::len)
    }

    /// Changes the form in which the same contents are held, which is no edit. `None` removes a
    /// section, whose contents others now have.
    pub(crate) fn reform(&mut self, name: &str, section: Option<Section>) {
        let former = match section {
            Some(section) => self.sections.insert(name.to_owned(), section),
            None => self.sections.remove(name),
        };
        former.iter().for_each(|it| it.note(Usage::Applied));
    }

    /// Gives a table its section and its declarations, in place of those that it had.
    pub(crate) fn settle_table(&mut self, name: &str, own: Section, declarations: Vec<Section>) {
        let former = self.declarations(name).into_iter();
        for former in Vec::from_iter(former.map(|it| it.0.to_owned())) {
            self.reform(&former, None);
        }
        self.reform(name, Some(own));
        for (number, section) in declarations.into_iter().enumerate() {
            self.reform(&Self::declaration_name(name, number), Some(section));
        }
    }

    /// Only a table's own crate can read its entries, so a section has to wait for that.
    pub(super) fn check_tables_crossed(
        &self,
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        policy: &Policy<'_>,
    ) -> Result<()> {
        let Some(table) = self.tables_crossing_with(parts, wanted, policy)?.pop() else {
            return Ok(());
        };
        let message = format!("a step moves a field between this section and the table {table:?}");
        let hint = match Self::whole_of(&table) {
            Some(_) => "run `World::upgrader` on the document first, as `Load::world` does",
            None => "open the table first, or name it in the request with `Load::table`",
        };
        Err(Error::new(ErrorKind::Migration, message).with_hint(hint))
    }

    /// The tables that a pending `move` connects with these parts or with the wanted types.
    pub(crate) fn tables_crossing_with(
        &self,
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        policy: &Policy<'_>,
    ) -> Result<Vec<String>> {
        let declared = (self.sections()).filter(|(name, _)| self.declared_by(name).is_some());
        // As single values they concern only moves. Their other steps run when they are opened.
        let mut all = Vec::from_iter(declared.map(|(name, section)| Part {
            name: name.to_owned(),
            place: Place::Single,
            section,
            is_wanted: false,
        }));
        let count = all.len();
        if count == 0 {
            return Ok(Vec::new());
        }
        all.extend(parts.iter().cloned());
        let concerned = Crossed::concerned(&all, wanted, policy)?.into_iter();
        let tables = concerned.filter(|it| *it < count);
        let tables = tables.filter_map(|it| self.declared_by(&all[it].name));
        Ok(tables.map(str::to_owned).collect())
    }
}
