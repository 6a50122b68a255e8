//! A whole file as the game's settings, and the same file with other settings.

use super::edit::{self, Update};
use super::node::Node;
use super::read::{Overlay, dotted, overlay};
use super::text::{self, Text, line_at};
use super::toml::Toml;
use super::typed::Of;
use super::{Problem, ProblemKind, VERSION_ID_KEY, VERSION_KEY, blame, migrate, scalar};
use savegame_core::seam::Route;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Policy, Target};
use savegame_core::value::shape::{Number, Type};
use savegame_core::{Error, ErrorKind, Report, Result};
use std::collections::HashSet;
use toml_edit::{Document, DocumentMut};

/// All that is needed of the game's type.
pub(super) struct Model {
    pub(super) target: &'static Target,
    pub(super) defaults: Node,
    /// Runs the type's adapters and `validate` functions, and tells how serde values differ.
    pub(super) check: fn(&Node) -> Result<Report>,
}

/// What a file comes to. It always has a whole, valid value.
#[derive(Clone)]
pub(super) struct Reading {
    pub(super) node: Node,
    pub(super) problems: Vec<Problem>,
    pub(super) report: Report,
    /// The file's version, if it went through steps.
    pub(super) migrated_from: Option<u32>,
    /// The file's text, with the settings that the steps removed commented out.
    text: Text,
}

impl Model {
    /// The reading of a file that is not there.
    pub(super) fn blank(&self) -> Reading {
        Reading {
            node: self.defaults.clone(),
            problems: Vec::new(),
            report: Report::default(),
            migrated_from: None,
            text: Text::default(),
        }
    }

    pub(super) fn read(&self, bytes: &[u8], policy: &Policy<'_>) -> Reading {
        let mut reading = self.blank();
        if let Err(problem) = self.fill(&mut reading, bytes, policy) {
            reading.problems.push(problem);
        }
        reading.problems.sort_by_key(|problem| problem.line);
        reading
    }

    fn fill(
        &self,
        reading: &mut Reading,
        bytes: &[u8],
        policy: &Policy<'_>,
    ) -> Result<(), Problem> {
        reading.text = Text::decode(bytes)?;
        let Some(document) = text::parse(&reading.text.lines, &mut reading.problems) else {
            return Ok(());
        };
        let line = (document
            .get(VERSION_KEY)
            .and_then(|it| Toml::from(it).start()))
        .map(|start| line_at(document.raw(), start));
        let failed = |kind, error: Error| Problem::of_error(kind, line, &error);
        let route = self
            .version(&document, &reading.text)
            .and_then(|it| self.target.route_from(it, version_id(&document)?, policy));
        let mut found = match route {
            Ok(Some(route)) => (self.migrate(&route, &document, policy, reading))
                .map_err(|error| failed(ProblemKind::Migration, error))?,
            Err(error) if error.kind() != ErrorKind::TooNew => {
                return Err(failed(ProblemKind::Migration, error));
            }
            by_name => {
                reading
                    .problems
                    .extend(by_name.err().map(|it| failed(ProblemKind::TooNew, it)));
                self.overlay(document.as_item().into(), document.raw())
            }
        };
        let check = |node: &Node| (self.check)(node).map(drop);
        for (path, error) in blame::revert_refused(&mut found.node, &self.defaults, check) {
            let line = found.lines.get(&path).copied();
            found.problems.push(Problem {
                key: dotted(&path),
                ..Problem::of_error(ProblemKind::BadValue, line, &error.without_path())
            });
        }
        (reading.report).append((self.check)(&found.node).unwrap_or_default());
        reading.problems.extend(self.lack_of_version(&document));
        reading.problems.extend(found.problems);
        reading.node = found.node;
        Ok(())
    }

    /// A file without `_version` was written by a player, so it counts as today's version.
    fn version(&self, document: &Document<String>, text: &Text) -> Result<u32> {
        let is_version = |line: &str| line.trim_start().starts_with(VERSION_KEY);
        let version = match document.get(VERSION_KEY) {
            Some(item) => item.as_value(),
            // The `_version` line did not parse, and was commented out.
            None if text.lines.lines().any(is_version) && document.raw() != text.lines => None,
            None => return Ok(self.target.stamp().version()),
        };
        let version = version.and_then(|it| scalar::read(&Type::Number(Number::U32), it));
        let version = version.and_then(|it| it.toml.as_integer()?.try_into().ok());
        version.ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "`_version` is not a version")
                .with_hint("put back the number that the game wrote")
        })
    }

    /// Such a file may have been copied from an earlier version's, whose keys meant other things.
    fn lack_of_version(&self, document: &Document<String>) -> Option<Problem> {
        let is_unstated = !document.is_empty() && !document.contains_key(VERSION_KEY);
        let has_steps = || self.target.versions().is_ok_and(|all| all.len() > 1);
        (is_unstated && has_steps()).then(|| {
            let version = self.target.stamp().version();
            let message = format!("the file has no `_version`, and was read as version {version}");
            Problem::of_file(ProblemKind::NoVersion, None, message)
                .with_hint("if it is older, put `_version = ` and its number in the first line")
        })
    }

    fn overlay(&self, toml: Toml<'_>, text: &str) -> Overlay {
        overlay(self.target.shape(), toml, text, &self.defaults)
    }

    fn migrate(
        &self,
        route: &Route,
        document: &Document<String>,
        policy: &Policy<'_>,
        reading: &mut Reading,
    ) -> Result<Overlay> {
        let today = (self.target.shape(), &self.defaults);
        let (new, whole, report) = migrate::migrate(route, document, today, policy)?;
        let whole = self.target.is_partial().then_some(whole);
        let shape = route.from.shape();
        let retired = migrate::retired(
            shape,
            Of::Type(&shape.root),
            document.as_item(),
            Some(whole.as_ref().unwrap_or(&new.node)),
        );
        reading.text.lines = text::commented_out(document.raw(), &retired);
        // The text takes the steps too, since the game's value has no room for what this build lacks.
        if let (Some(whole), Ok(mut document)) = (&whole, reading.text.lines.parse()) {
            let (old, default) = (None, None);
            edit::write(
                &mut document,
                self.target.stamp(),
                Update {
                    new: whole,
                    old,
                    default,
                },
            );
            reading.text.lines = document.to_string();
        }
        reading.migrated_from = Some(route.from.stamp().version());
        reading.report = report;
        Ok(new)
    }

    /// The file of `reading`, changed so that it reads as `new`.
    pub(super) fn render(&self, reading: &Reading, new: &Node) -> Result<(Vec<u8>, Reading)> {
        let is_current = reading.migrated_from.is_none() || self.target.is_partial();
        let mut known = is_current.then(|| reading.node.clone());
        // First keep the text of refused values. One may turn valid beside the new values and so
        // change the result. The second try overwrites the settings that came out wrong, and the
        // last one all.
        for is_last in [false, false, true] {
            let old = known.as_ref().filter(|_| !is_last);
            let Ok(mut document) = reading.text.lines.parse::<DocumentMut>() else {
                break;
            };
            let default = Some(&self.defaults);
            edit::write(
                &mut document,
                self.target.stamp(),
                Update { new, old, default },
            );
            let bytes = reading.text.encode(&document.to_string());
            let again = self.read(&bytes, &Policy::default());
            if again.obstacle().is_none() && again.node == *new {
                return Ok((bytes, again));
            }
            if let Some(known) = &mut known {
                let wrong = again.node.differences(new);
                wrong.iter().for_each(|path| known.copy(path, None));
            }
        }
        let message = "the settings would not read back as they are, as with a NaN";
        Err(Error::new(ErrorKind::Unsavable, message).with_hint("change them"))
    }
}

/// An id says nothing without its version's number.
fn version_id(document: &Document<String>) -> Result<Option<u32>> {
    let Some((item, _)) = document.get(VERSION_ID_KEY).zip(document.get(VERSION_KEY)) else {
        return Ok(None);
    };
    let id = item.as_str().map(|it| u32::from_str_radix(it.trim(), 16));
    id.and_then(Result::ok).map(Some).ok_or_else(|| {
        Error::new(ErrorKind::Invalid, "`_version_id` is not an id")
            .with_hint("put back the text that the game wrote")
    })
}

impl Reading {
    /// Whether `saved` lacks a refused value, other than by a change of that very setting.
    pub(super) fn loses_text_in(&self, saved: &Self) -> bool {
        let changed = self.node.differences(&saved.node);
        let changed: HashSet<_> = changed.iter().map(|path| dotted(path)).collect();
        let left: HashSet<_> = saved.problems.iter().map(|it| &it.key).collect();
        let mut refused = (self.problems.iter()).filter(|it| it.kind == ProblemKind::BadValue);
        refused.any(|it| !changed.contains(&it.key) && !left.contains(&it.key))
    }

    /// Why the file must not be saved over.
    pub(super) fn obstacle(&self) -> Option<Error> {
        self.problems.iter().find_map(|problem| {
            let kind = match problem.kind {
                ProblemKind::BadValue | ProblemKind::UnknownKey | ProblemKind::NoVersion => {
                    return None;
                }
                ProblemKind::Syntax => ErrorKind::Damaged,
                ProblemKind::Io => ErrorKind::Io,
                ProblemKind::TooNew => ErrorKind::TooNew,
                ProblemKind::Migration => ErrorKind::Migration,
            };
            Some(problem.to_error(kind))
        })
    }
}
