//! The files in `schemas/*.serde/`, one for each version that has serde fields.

use super::{SerdeFields, Structure};
use crate::workflow::file::{SchemaFile, last, shown};
use crate::workflow::live::Live;
use anyhow::{Context, Result};
use savegame_codegen::schema::VersionId;
use savegame_codegen::schema::model::{Schema, Version};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const HEADING: &str = "# What the serde fields of this version hold. `cargo savegame` writes it.\n";
/// Starts a line for one of [`Structure::holds`].
const HOLDS: &str = "holds the ";

pub(super) fn read(
    file: &SchemaFile,
    schema: &Schema,
    version: &Version,
) -> Result<Option<SerdeFields>> {
    read_file(&schema.serde_file(&file.path, version))
}

pub(super) fn read_file(path: &Path) -> Result<Option<SerdeFields>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.with_context(|| format!("cannot read {}", shown(path)))?,
    };
    let mut fields: Vec<(String, Structure)> = Vec::new();
    for line in text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_end)
    {
        match (
            line.strip_prefix("  "),
            line.rsplit_once(" = "),
            fields.last_mut(),
        ) {
            _ if line.is_empty() || line.starts_with('#') => {}
            (Some(inside), _, Some((_, field))) => match inside.strip_prefix(HOLDS) {
                Some(held) => _ = field.holds.insert(held.to_owned()),
                None => field.lines.push(inside.to_owned()),
            },
            (None, Some((path, bytes)), _) => {
                let bytes = bytes.to_owned();
                fields.push((
                    path.to_owned(),
                    Structure {
                        bytes,
                        ..Structure::default()
                    },
                ));
            }
            _ => anyhow::bail!(
                "cannot read the line {line:?} of {}; restore the file",
                shown(path)
            ),
        }
    }
    Ok(Some(fields.into_iter().collect()))
}

/// Records the code's serde fields for the last version. A sealed version's are never replaced.
pub fn write(file: &SchemaFile, live: &Live) -> Result<Option<String>> {
    let schema = file.compile()?;
    let recorded = read(file, &schema, last(&schema))?.unwrap_or_default();
    let mut fields = recorded.clone();
    for (path, structure) in &live.serde_fields {
        if last(&schema).seal.is_none() || !fields.contains_key(path) {
            fields.insert(
                path.clone(),
                Structure {
                    is_partial: false,
                    ..structure.clone()
                },
            );
        }
    }
    if fields == recorded {
        return Ok(None);
    }
    let mut text = HEADING.to_owned();
    for (path, field) in &fields {
        text += &format!("\n{path} = {}\n", field.bytes);
        text.extend(field.lines.iter().map(|line| format!("  {line}\n")));
        text.extend(field.holds.iter().map(|held| format!("  {HOLDS}{held}\n")));
    }
    let path = schema.serde_file(&file.path, last(&schema));
    let old = fs::read(&path).ok();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    savegame::backend::FileBackend::replace_file(&path, old.as_deref(), text.as_bytes())
        .with_context(|| format!("cannot write {}", shown(&path)))?;
    Ok(Some(format!("{}: recorded the serde fields", shown(&path))))
}

/// The files of the versions that are not sealed, whose names change when those do.
pub fn unsealed_files(file: &SchemaFile, schema: &Schema) -> BTreeMap<u32, PathBuf> {
    let unsealed = schema.versions.iter().filter(|it| it.seal.is_none());
    unsealed
        .map(|it| (it.number, schema.serde_file(&file.path, it)))
        .collect()
}

/// Gives the `former` [`unsealed_files`] the names that their versions have now.
pub fn rename_files(file: &SchemaFile, former: &BTreeMap<u32, PathBuf>) -> Result<()> {
    let schema = file.compile()?;
    for version in &schema.versions {
        if let Some(old) = former.get(&version.number).filter(|it| it.exists()) {
            let renamed = fs::rename(old, schema.serde_file(&file.path, version));
            renamed.with_context(|| format!("cannot rename {}", shown(old)))?;
        }
    }
    Ok(())
}

/// The id to release a version of the main line under. Two branches write one `change` for any two
/// changes inside a serde field, so the id also covers the records that changed on the way.
pub fn released_id(
    file: &SchemaFile,
    schema: &Schema,
    version: &Version,
) -> Result<Option<VersionId>> {
    let mut hasher = crc32fast::Hasher::new_with_initial(version.id.map_or(0, |it| it.0));
    for pair in schema.versions.windows(2) {
        if pair[1].seal.is_some() || pair[1].number > version.number {
            continue;
        }
        let before = read(file, schema, &pair[0])?.unwrap_or_default();
        for (path, now) in read(file, schema, &pair[1])?.unwrap_or_default() {
            if before.get(&path).is_none_or(|it| it.lines != now.lines) {
                hasher.update(now.lines.join("\n").as_bytes());
            }
        }
    }
    Ok(version.id.map(|_| VersionId(hasher.finalize())))
}

/// Copies the records of another branch's versions, none of which has the name of one of ours.
pub fn bring_along(our_schema: &Path, their_schema: &Path) -> Result<()> {
    let [ours, theirs] = [our_schema, their_schema].map(|it| it.with_extension("serde"));
    if !theirs.exists() {
        return Ok(());
    }
    let copy = || -> io::Result<()> {
        fs::create_dir_all(&ours)?;
        for entry in fs::read_dir(&theirs)? {
            let (from, to) = entry.map(|it| (it.path(), ours.join(it.file_name())))?;
            if !to.exists() {
                fs::copy(from, to)?;
            }
        }
        Ok(())
    };
    copy().with_context(|| format!("cannot copy {} to {}", shown(&theirs), shown(&ours)))
}
