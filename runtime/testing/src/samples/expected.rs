//! What the samples were at each version, when that was released.
//!
//! A file is one JSON object. Each entry, such as `Hero at v2-1a2b3c4d in ann`, has the root's values
//! by their places in that sample.

use super::Sampler;
use super::folder::{failed, unreadable, version_name};
use super::record::Record;
use super::sample::Sample;
use savegame_core::__private::quoted;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Json, Target};
use savegame_core::value::Value;
use savegame_core::{Error, ErrorKind, Limits, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub(super) const ENDING: &str = ".expected.json";

/// One record at one version.
pub(super) struct Expected {
    pub(super) value: Value,
    /// Whether the game's own types took it.
    pub(super) loads: bool,
}

/// By the record's place.
pub(super) type Entry = BTreeMap<String, Expected>;

/// The text of every entry in the folder, with its file. After a merge, two files may have one entry.
pub(super) struct Entries(BTreeMap<String, Vec<(PathBuf, String)>>);

pub(super) fn key(sample: &Sample, at: &Target) -> String {
    let (root, version) = (at.stamp().root(), version_name(at.stamp()));
    format!("{root} at {version} in {}", sample.name)
}

impl Sampler<'_> {
    pub(super) fn entries(&self) -> Result<Entries> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for file in self.files(ENDING)? {
            for (key, text) in texts(&read(&file)?).map_err(unreadable(&file))? {
                all.entry(key).or_default().push((file.clone(), text));
            }
        }
        Ok(Entries(all))
    }

    /// Where the first release kept one record's expected value, if it did.
    pub(super) fn file_of_one(&self, record: &Record, at: &Target) -> Option<PathBuf> {
        let name = format!("{}.{}.json", record.name, version_name(at.stamp()));
        Some(self.folder.join(name)).filter(|file| file.exists())
    }
}

impl Entries {
    /// The name of each entry's sample.
    pub(super) fn samples(&self) -> impl Iterator<Item = &str> {
        (self.0.keys()).filter_map(|key| Some(key.split_once(" in ")?.1))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn get(&self, key: &str, at: &Target, limits: &Limits) -> Result<Vec<Entry>> {
        let parse = |text| {
            let places = Json::parse(text)?.members()?.into_iter();
            let parsed =
                places.map(|(place, it)| Ok((place.string()?, Expected::parse(it, at, limits)?)));
            parsed.collect::<Result<Entry>>()
        };
        let entries = self.0.get(key).into_iter().flatten().map(|(file, text)| {
            parse(text).map_err(|cause| {
                let message = format!("the entry `{key}` of {} cannot be read", file.display());
                Error::new(cause.kind(), message).with_source(cause.without_leading_dot())
            })
        });
        entries.collect()
    }
}

/// The file with the entries that it lacked. They are sorted, so the roots' order does not show.
pub(super) fn extended(file: Option<&[u8]>, new: &[(String, Entry)]) -> Result<Vec<u8>> {
    let old = str::from_utf8(file.unwrap_or(b"{}")).map_err(|cause| {
        Error::new(ErrorKind::Invalid, "the text is not UTF-8").with_source(cause)
    })?;
    let mut all = BTreeMap::from_iter(texts(&old.replace("\r\n", "\n"))?);
    for (key, entry) in new {
        let text = || object(entry, "  ");
        all.entry(key.clone()).or_insert_with(text);
    }
    Ok((object(&all, "") + "\n").into_bytes())
}

fn object(members: &BTreeMap<String, impl fmt::Display>, indent: &str) -> String {
    let line = |(key, value): (&String, _)| format!("\n{indent}  {}: {value}", quoted(key));
    match Vec::from_iter(members.iter().map(line)).join(",") {
        none if none.is_empty() => "{}".to_owned(),
        lines => format!("{{{lines}\n{indent}}}"),
    }
}

fn texts(file: &str) -> Result<Vec<(String, String)>> {
    let members = Json::parse(file)?.members()?.into_iter();
    let text = |(key, value): (Json<'_>, Json<'_>)| Ok((key.string()?, value.text().to_owned()));
    members.map(text).collect()
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).map_err(|cause| failed("read", file, cause))
}

impl Expected {
    /// For a file that holds one.
    pub(super) fn read(file: &Path, at: &Target, limits: &Limits) -> Result<Self> {
        let text = read(file)?;
        let parsed = Json::parse(&text).and_then(|json| Self::parse(json, at, limits));
        parsed.map_err(unreadable(file))
    }

    fn parse(json: Json<'_>, at: &Target, limits: &Limits) -> Result<Self> {
        let fields = json.fields(&["loads", "value"])?;
        let value = |json| Value::from_json(at.stamp(), at.shape_bytes(), json, limits);
        Ok(Self {
            value: fields.read("value", value)?,
            loads: fields.read("loads", Json::bool)?,
        })
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{\"loads\": {}, \"value\": ", self.loads)?;
        // The file has no place for the structures that reading names back would take.
        self.value.clone().undescribed().root().write(Some(2), f)?;
        f.write_str("}")
    }
}
