//! Whether a build with a given schema takes a save's version.
//!
//! The runtime decides this from a compiled type, which the tool lacks. The rules here are the
//! same, and a test compares the two.

use super::earlier::Problem;
use crate::workflow::file::{SchemaFile, last};
use anyhow::{Context, Result};
use savegame::inspect::Stamp;
use savegame::{Document, Header, Limits, SaveGame, Section};
use savegame_codegen::schema::VersionId;
use savegame_codegen::schema::model::{Schema, Version};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Build {
    /// The schema of the player's build, to check that it takes a save's version
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl Build {
    pub fn schema(&self) -> Result<Option<Schema>> {
        let compile = |path: &PathBuf| SchemaFile::read(path)?.compile();
        self.schema.as_ref().map(compile).transpose()
    }
}

/// Why the build would refuse the save. Sections of other schemas, such as a mod's, do not count.
pub fn refusal(schema: &Schema, header: &Header) -> Result<Option<Problem>> {
    let stamps = || header.sections().iter().filter_map(|it| it.stamp());
    let ours = stamps().filter(|it| it.schema().is_some_and(|name| schema.reads(name)));
    let mut starts: Vec<_> = ours.map(|it| (it, it.version())).collect();
    if starts.is_empty() {
        starts.extend(stamps().filter_map(|it| Some((it, adopted_at(schema, it)?))));
    }
    if starts.is_empty() {
        let message = match stamps().find_map(Stamp::schema) {
            Some(theirs) => format!("the save belongs to the schema {theirs:?}"),
            None => "the save has no schema, and none of this one's types".to_owned(),
        };
        let message = format!(
            "{message}; give its own game's schema, not {:?}",
            schema.name
        );
        return Ok(Some(Problem::new("another game", message)));
    }
    let refusals = starts.into_iter().map(|it| judge(schema, it.0, it.1));
    refusals.filter_map(Result::transpose).next().transpose()
}

/// The version from which a save without a schema is migrated, if it can be this game's.
fn adopted_at(schema: &Schema, stamp: &Stamp) -> Option<u32> {
    let has_root = |it: &Version| it.types.by_name().contains_key(stamp.root());
    match schema.versions.iter().position(has_root) {
        _ if stamp.schema().is_some() => None,
        Some(0) => Some(stamp.version()),
        Some(joined) => Some(schema.versions[joined].number),
        // The root may have been in a version that the schema has dropped.
        None => (schema.versions[0].number > 1).then_some(stamp.version()),
    }
}

fn judge(schema: &Schema, stamp: &Stamp, version: u32) -> Result<Option<Problem>> {
    let (oldest, newest) = (schema.versions[0].number, last(schema).number);
    let refuse = |status, message| Ok(Some(Problem::new(status, message)));
    if version > newest {
        let message = format!(
            "the save is version {version}, and the schema ends at version {newest}; it needs a \
             later build"
        );
        return refuse("too new", message);
    }
    if version < oldest {
        let message = format!(
            "the save is version {version}, and the schema starts at version {oldest}; it needs \
             an earlier build first"
        );
        return refuse("too old", message);
    }
    let branches = schema.branches.iter();
    let branches = branches.filter(|it| it.own_versions().any(|it| it.number == version));
    let mut lines: Vec<_> = [schema]
        .into_iter()
        .chain(branches.map(|it| &it.line))
        .collect();
    if let Some(id) = stamp.version_id().map(VersionId) {
        lines.retain(|line| line.version(version).is_some_and(|it| it.id == Some(id)));
    }
    lines.retain(|line| {
        stamp
            .schema()
            .is_none_or(|name| line.has_name(name, version))
    });
    let (since, theirs) = lineage(stamp)?;
    let has_same_marks = |line: &&Schema| {
        let marks = line.versions.iter();
        let ours: BTreeSet<_> = marks
            .filter_map(|it| Some((it.number, it.mark()?)))
            .collect();
        let mut differences = ours.symmetric_difference(&theirs).map(|it| it.0);
        // Neither side knows the marks up to its first version.
        !differences.any(|it| since.max(oldest) < it && it <= stamp.version())
    };
    match lines.iter().any(has_same_marks) {
        true => Ok(None),
        false => refuse(
            "diverged",
            format!(
                "the save is from another version {version} than the schema has, as on another \
                 branch; it needs the build that wrote it, or `cargo savegame merge`"
            ),
        ),
    }
}

/// A stamp's `since` and `marks`. Only the JSON form shows them, so an empty value gets the stamp.
fn lineage(stamp: &Stamp) -> Result<(u32, BTreeSet<(u32, u32)>)> {
    #[derive(SaveGame)]
    struct Empty {}

    let empty = Section::of(&Empty {})?;
    let shape = empty.shape().context("a typed section has a shape")?;
    let payload = empty.payload(&Limits::default())?.into_owned();
    let mut document = Document::new();
    document.insert_section("s", Section::from_parts(stamp.clone(), shape, payload));
    let json: serde_json::Value = serde_json::from_str(&document.to_json()?.to_string())?;
    let section = &json["sections"]["s"];
    let both = serde_json::json!([section["since"], section["marks"]]);
    Ok(serde_json::from_value(both)?)
}
