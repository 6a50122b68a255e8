//! What a load did besides reading.

use crate::{ActorId, ErrorKind};
use std::fmt;

/// Everything that a load migrated, defaulted, dropped, recovered or left unread.
///
/// It displays as one line per entry.
///
/// ```
/// use savegame::{ReportEntry, SaveGame};
///
/// #[derive(SaveGame)]
/// #[save(name = "Game")]
/// struct Earlier { score: u32 }
///
/// #[derive(SaveGame)]
/// struct Game { score: u32, pet: Option<String> }
///
/// let old_save = savegame::to_bytes(&Earlier { score: 50 })?;
/// let report = savegame::from_bytes::<Game>(&old_save)?.report;
/// assert!(matches!(report.entries(), [ReportEntry::Defaulted { .. }]));
/// assert_eq!(report.to_string(), "Game.pet is not in the save: got its default");
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    entries: Vec<ReportEntry>,
}

/// One line of a [`Report`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReportEntry {
    /// A version's step ran.
    #[non_exhaustive]
    Migrated {
        /// The version that the step leads to.
        version: u32,
        /// The version's changes, such as `rename Game.score to best_score`.
        changes: &'static [&'static str],
    },
    /// A step called [`MigrationContext::note`](crate::MigrationContext::note).
    #[non_exhaustive]
    Note {
        /// The value that was being migrated.
        path: String,
        /// What the step said.
        text: String,
    },
    /// A value left its collection or `Option`, because it held a variant that is gone.
    #[non_exhaustive]
    Discarded {
        /// Where the value was.
        path: String,
        /// The variant, such as `Kind.Token`.
        variant: String,
    },
    /// The save lacks a field, which got its default.
    #[non_exhaustive]
    Defaulted {
        /// The field, such as `Item.count`.
        field: String,
    },
    /// The save has a field that the code no longer has.
    #[non_exhaustive]
    Dropped {
        /// The field, such as `Item.count`.
        field: String,
    },
    /// A field was converted to its new type without loss.
    #[non_exhaustive]
    Converted {
        /// The field, such as `Item.count`.
        field: String,
        /// Its type in the save.
        from: String,
        /// Its type now.
        to: String,
    },
    /// The save is from an unreleased version with other steps than this build's of that number,
    /// so its values may mean something else.
    #[non_exhaustive]
    OtherSteps {
        /// The number that both have.
        version: u32,
    },
    /// A lossy load went ahead where any other load is refused.
    #[non_exhaustive]
    Lossy {
        /// The difference that was passed over.
        reason: String,
    },
    /// A type that a schema's steps change was loaded without that schema, so none of them ran.
    #[non_exhaustive]
    StepsSkipped {
        /// The type's saved name.
        part: String,
        /// The schema's name.
        schema: &'static str,
    },
    /// A part of a root was saved alone without a schema, and its shape fits several versions. It
    /// was migrated from the earliest, and its file is kept.
    #[non_exhaustive]
    VersionGuessed {
        /// The type's saved name.
        part: String,
        /// The version that the save was taken for.
        version: u32,
    },
    /// The slot's file is damaged, so this is the save before it, from the backup.
    #[non_exhaustive]
    Recovered {
        /// What is wrong with the file.
        reason: String,
    },
    /// The slot's file does not continue the save that was there, as when a sync client or another
    /// running game has replaced it. [`earlier_saves`](crate::Store::earlier_saves) has what is left.
    ReplacedElsewhere,
    /// Another build has migrated the slot's file, so this is the same save from before that.
    BeforeMigration,
    /// A later state of the game was not saved, because it would not load. It was set aside.
    #[non_exhaustive]
    RefusedSave {
        /// The slot among whose [earlier saves](crate::Store::earlier_saves) it is.
        slot: String,
        /// The [key](crate::EarlierSave::key) of its file.
        key: String,
    },
    /// The save has a section that a plain load does not read, and a plain save would not write.
    #[non_exhaustive]
    Unread {
        /// The section's name.
        section: String,
    },
    /// The migrated save could not be stored, so the next load migrates again.
    #[non_exhaustive]
    WriteBackFailed {
        /// The kind of the error.
        kind: ErrorKind,
        /// Its message.
        reason: String,
    },
    /// The save has no signature, which the options accept.
    Unsigned,
    /// The save was edited after it was signed, which the options accept.
    Tampered,
    /// A reference leads to something that is unsaved or gone, so it is dead.
    #[non_exhaustive]
    DeadReference {
        /// The class, component or contributor that has the reference.
        holder: String,
        /// The actor that has it, unless a contributor does.
        actor: Option<ActorId>,
        /// The actor that it led to, unless that had no id when it was saved.
        target: Option<ActorId>,
    },
    /// The save has data of a class, component or contributor that is absent. It is carried on.
    #[non_exhaustive]
    Carried {
        /// The name to give `World::prune`.
        name: String,
    },
    /// The save has nothing for a loaded level or a contributor.
    #[non_exhaustive]
    NotInSave {
        /// The level's name or the contributor's id.
        name: String,
    },
    /// This build places one name in two levels. That is one actor, which is now in the later.
    #[non_exhaustive]
    SharedId {
        /// The id.
        actor: ActorId,
        /// The loaded level.
        level: String,
    },
    /// A patch has placed an actor in another level. It keeps its saved state, or its death.
    #[non_exhaustive]
    ActorMoved {
        /// The actor.
        actor: ActorId,
        /// The level that was built with it.
        from: String,
        /// The level that is built with it now.
        to: String,
    },
    /// A patch has given a placed actor another class. Its records are set aside.
    #[non_exhaustive]
    ClassChanged {
        /// The actor.
        actor: ActorId,
        /// The class of its record.
        from: String,
        /// The class that it is built with now.
        to: String,
    },
    /// A level is no longer built with a placed actor, which was spawned from its record.
    #[non_exhaustive]
    ActorLeftOut {
        /// The actor.
        actor: ActorId,
        /// Its level.
        level: String,
    },
    /// The save had a placed actor that the game has declared removed. It is gone.
    #[non_exhaustive]
    ActorRemoved {
        /// The actor.
        actor: ActorId,
    },
    /// A version has removed a class or a component, or dropped some of its records. An actor's
    /// components go with the record of its class.
    #[non_exhaustive]
    RecordsRemoved {
        /// The type's saved name before that version.
        name: String,
        /// The version.
        version: u32,
        /// How many records are gone, from all levels.
        count: usize,
    },
    /// A step has made a new root of fields that moved into it.
    #[non_exhaustive]
    SplitOff {
        /// The root.
        root: String,
        /// The name that it was loaded by, or else the one that it has until then.
        section: String,
    },
    /// A record cannot be used now. It is kept, apart from its level, in every later save.
    #[non_exhaustive]
    SetAside {
        /// The actor.
        actor: ActorId,
        /// The record's class or component, which is the name to give `World::prune`.
        name: String,
        /// Why it cannot be used.
        reason: String,
    },
    /// An entry of a table is damaged where the load needed it, and the game goes on without it. A
    /// level that is lost starts as it is built.
    #[non_exhaustive]
    EntryLost {
        /// The table and the key, such as `chunks/3,-4`, or `world/level/` and the level.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A record that was set aside can be used again, and is back in its level.
    #[non_exhaustive]
    BroughtBack {
        /// The actor.
        actor: ActorId,
    },
}

impl Report {
    /// Whether the value is exactly what was saved, and all of it.
    pub fn is_clean(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries, in the order in which they happened.
    pub fn entries(&self) -> &[ReportEntry] {
        &self.entries
    }

    /// Adds the entries of a later part of the same load.
    ///
    /// Parts that share a type go through the same changes, so an entry about a version or a field
    /// is left out if the report has it already.
    pub fn append(&mut self, later: Self) {
        later.entries.into_iter().for_each(|it| self.push_once(it));
    }

    pub(crate) fn push_once(&mut self, entry: ReportEntry) {
        if !(entry.is_about_a_type() && self.entries.contains(&entry)) {
            self.entries.push(entry);
        }
    }

    pub(crate) fn push(&mut self, entry: ReportEntry) {
        self.entries.push(entry);
    }

    pub(crate) fn extend(&mut self, entries: impl IntoIterator<Item = ReportEntry>) {
        self.entries.extend(entries);
    }
}

impl ReportEntry {
    fn is_about_a_type(&self) -> bool {
        matches!(
            self,
            Self::Migrated { .. }
                | Self::Defaulted { .. }
                | Self::Dropped { .. }
                | Self::OtherSteps { .. }
                | Self::Converted { .. }
                | Self::Lossy { .. }
                | Self::StepsSkipped { .. }
                | Self::VersionGuessed { .. }
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.entries.split_first() else {
            return f.write_str("loaded as saved");
        };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|entry| write!(f, "\n{entry}"))
    }
}

impl fmt::Display for ReportEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Migrated { version, changes } => {
                write!(f, "migrated to version {version}")?;
                if !changes.is_empty() {
                    write!(f, ": {}", changes.join("; "))?;
                }
                Ok(())
            }
            Self::Note { path, text } => write!(f, "{path}: {text}"),
            Self::Discarded { path, variant } => {
                write!(f, "discarded {path}, which held {variant}")
            }
            Self::OtherSteps { version } => write!(
                f,
                "the save is from an unreleased version {version} with other steps than this build's"
            ),
            Self::Defaulted { field } => write!(f, "{field} is not in the save: got its default"),
            Self::Dropped { field } => write!(f, "{field} is no longer saved: dropped"),
            Self::Converted { field, from, to } => {
                write!(f, "converted {field} from {from} to {to}")
            }
            Self::Lossy { reason } => write!(f, "loaded although {reason}"),
            Self::StepsSkipped { part, schema } => write!(
                f,
                "`{part}` was loaded without its steps in the schema {schema:?}, because the type \
                 that was saved has no `#[save(schema = ..)]`"
            ),
            Self::VersionGuessed { part, version } => write!(
                f,
                "`{part}` was saved without a schema: took it for version {version}, though it \
                 may be later"
            ),
            Self::Recovered { reason } => write!(f, "recovered from the backup, because {reason}"),
            Self::ReplacedElsewhere => f.write_str(
                "the slot was replaced from elsewhere, by a save that does not continue its last one",
            ),
            Self::BeforeMigration => {
                f.write_str("loaded the save as it was before another build migrated it")
            }
            Self::RefusedSave { key, .. } => {
                write!(f, "a later state would not load, and was set aside as {key:?}")
            }
            Self::Unread { section } => write!(f, "left the section {section:?} unread"),
            Self::WriteBackFailed { reason, .. } => {
                write!(f, "could not write the migrated save back: {reason}")
            }
            Self::Unsigned => f.write_str("the save has no signature"),
            Self::Tampered => f.write_str("the save was edited after it was signed"),
            Self::DeadReference {
                holder,
                actor,
                target,
            } => {
                f.write_str(holder)?;
                (actor.iter()).try_for_each(|actor| write!(f, "[{}]", actor.label()))?;
                match target.map(ActorId::label) {
                    Some(target) => {
                        write!(f, ": the reference to {target} is dead: it is not there")
                    }
                    None => f.write_str(": a reference is dead: its target was unsaved or gone"),
                }
            }
            Self::Carried { name } => write!(f, "{name:?} is not registered: kept its data"),
            Self::NotInSave { name } => write!(f, "the save has nothing for {name:?}"),
            Self::SharedId { actor, level } => {
                let actor = actor.label();
                write!(f, "{actor} is placed in {level:?} and in another level")
            }
            Self::ActorMoved { actor, from, to } => {
                write!(f, "{} is now placed in {to:?}, not in {from:?}", actor.label())
            }
            Self::ClassChanged { actor, from, to } => {
                let actor = actor.label();
                write!(f, "{actor} is now a `{to}`: set its `{from}` aside")
            }
            Self::ActorLeftOut { actor, level } => {
                let actor = actor.label();
                write!(f, "{level:?} was built without {actor}: spawned it as saved")
            }
            Self::ActorRemoved { actor } => {
                write!(f, "{} is no longer in the game: removed it", actor.label())
            }
            Self::RecordsRemoved { name, version, count } => {
                write!(f, "version {version} removed {count} of `{name}`")
            }
            Self::SplitOff { root, section } => write!(f, "split off a `{root}` as {section:?}"),
            Self::SetAside { actor, name, reason } => {
                write!(f, "set the `{name}` of {} aside: {reason}", actor.label())
            }
            Self::EntryLost { name, reason } => write!(f, "lost {name:?}, because {reason}"),
            Self::BroughtBack { actor } => {
                write!(f, "brought back {}, which was set aside", actor.label())
            }
        }
    }
}
