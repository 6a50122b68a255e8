//! Unreal Engine's saves, through the uesave crate.

mod convert;
mod failure;
pub mod isolate;
mod names;

pub use names::Hint;

use anyhow::{Result, bail, ensure};
use convert::Converter;
use serde_json::{Value as Json, json};
use uesave::{PropertyTagDataPartial as Tag, Save, SaveReader, StructType, Types, VersionInfo};

/// The save as JSON, and notes on what had to be assumed. It may end the process: see [`isolate`].
pub fn to_json(file: &[u8], hints: &[Hint]) -> Result<(Json, Vec<String>)> {
    ensure!(
        file.starts_with(b"GVAS"),
        "not an Unreal Engine save: it does not start with GVAS; if the game compresses or encrypts its saves, undo that first"
    );
    let (suffixed, mut types) = (names::suffixed(file), Types::new());
    for hint in hints {
        for path in hint.saved_paths(&suffixed) {
            types.add(path, hint.ty.as_str().into());
        }
    }
    // The log tells which struct was guessed last, also after a crash.
    let reader = SaveReader::new().types(types).log(true);
    let save = reader.read(file).map_err(failure::of_error)?;
    let notes = notes(&save, hints)?;
    let header = &save.header;
    let json = json!({
        "class": save.root.save_game_type,
        "engine": format!("{}.{}.{}", header.engine_version_major, header.engine_version_minor, header.engine_version_patch),
        "properties": Converter::new(&save.schemas).properties(&save.root.properties)?,
    });
    Ok((json, notes))
}

fn notes(save: &Save, hints: &[Hint]) -> Result<Vec<String>> {
    let unnamed = unnamed_structs(save);
    let is_for = |hint: &Hint, path: &str| names::plain_path(&hint.path) == path;
    let mut notes = Vec::new();
    for hint in hints {
        if !unnamed.iter().any(|(path, _)| is_for(hint, path)) {
            notes.push(format!(
                "the hint {hint} fits no map or set of structs in this file"
            ));
        }
    }
    for (path, ty) in unnamed {
        // Any 16 bytes read as a Guid, where a wrong guess of other types fails.
        if *ty == StructType::Guid && !hints.iter().any(|hint| is_for(hint, &path)) {
            notes.push(format!(
                "{path} was read as a Guid; if it is not, give --hint {path}=TYPE"
            ));
        }
    }
    match save.extra.len() {
        _ if save.extra == [0; 4] => {}
        ..4 => bail!("the file is cut short"),
        extra => notes.push(format!(
            "{} bytes after the properties were not read; the game may write them itself",
            extra - 4
        )),
    }
    Ok(notes)
}

/// The paths that take a hint, and what each was read as.
fn unnamed_structs(save: &Save) -> Vec<(String, &StructType)> {
    let tags = save
        .schemas
        .schemas()
        .iter()
        .filter(|_| !save.header.property_tag());
    let places = tags.flat_map(|(path, tag)| match &tag.data {
        Tag::Set { key_type } => vec![(path.clone(), key_type)],
        Tag::Map {
            key_type,
            value_type,
        } => vec![
            (format!("{path}.Key"), key_type),
            (format!("{path}.Value"), value_type),
        ],
        _ => Vec::new(),
    });
    let structs = places.filter_map(|(path, tag)| match &**tag {
        Tag::Struct { struct_type, .. } => Some((names::plain_path(&path), struct_type)),
        _ => None,
    });
    structs.collect()
}
