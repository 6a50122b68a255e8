use super::FORM;
use crate::envelope::{Ancestry, Document, Metadata, Section, fields};
use crate::path::Segment;
use crate::wire::Stamp;
use crate::wire::described::Descriptions;
use crate::wire::value::{Value, json::Json};
use crate::{Error, ErrorKind, FromSave, Limits, Result};
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

const DOCUMENT: [&str; 11] = [
    "savegame",
    "title",
    "time",
    "play_time",
    "location",
    "build",
    "fields",
    "sections",
    "ancestry",
    "later_fields",
    "thumbnail",
];
const SECTION: [&str; 9] = [
    "schema", "version", "root", "value", "since", "marks", "shape", "bytes", "serde",
];

impl Document {
    /// Reads what [`to_json`](Self::to_json) wrote, edited or not. Needs the feature `json`.
    ///
    /// If it was edited, it is written as a descendant of the save that it was made from.
    ///
    /// # Errors
    ///
    /// If a field is wrong, missing, repeated or unknown. The error has its path and its line.
    pub fn from_json(json: &str, limits: &Limits) -> Result<Self> {
        let json = Json::parse(json)?;
        check_form(json)?;
        read(json, limits).map_err(Error::without_leading_dot)
    }
}

/// Comes first, since another form may have other fields.
fn check_form(json: Json<'_>) -> Result<()> {
    let mut members = json.members()?.into_iter();
    match members.find(|(key, _)| key.text() == "\"savegame\"") {
        Some((_, form)) if form.u32()? > FORM => {
            let message = "the JSON is from a later release of savegame; update this one";
            Err(Error::new(ErrorKind::TooNew, message))
        }
        Some(_) => Ok(()),
        None => {
            let message = "the JSON has no field `savegame`; start from an exported save";
            Err(Error::new(ErrorKind::NotASave, message))
        }
    }
}

fn read(json: Json<'_>, limits: &Limits) -> Result<Document> {
    let fields = json.fields(&DOCUMENT)?;
    let mut document = Document::new().with_limits(*limits);
    document.metadata = Metadata {
        title: fields.read("title", Json::string)?,
        time: fields.nullable("time", time)?,
        play_time: fields.read("play_time", Json::duration)?,
        location: fields.read("location", Json::string)?,
        build: fields.read("build", Json::string)?,
        fields: fields.nullable("fields", |json| section(json, limits))?,
        later_fields: fields.read("later_fields", later_fields)?,
    };
    document.sections = fields.read("sections", |json| sections(json, limits))?;
    document.thumbnail = fields.nullable("thumbnail", Json::hex)?.map(Into::into);
    if let Some((ancestry, checksum)) = fields.nullable("ancestry", ancestry)? {
        document.set_ancestry(ancestry);
        document.edited = checksum != document.contents_checksum()?;
    }
    Ok(document)
}

fn sections(json: Json<'_>, limits: &Limits) -> Result<BTreeMap<String, Section>> {
    let mut sections = BTreeMap::new();
    for (key, json) in json.members()? {
        let name = key.string()?;
        let step = name.escape_debug().to_string();
        let within = |error: Error| error.at(Segment::Field(&step));
        if sections
            .insert(name, section(json, limits).map_err(within)?)
            .is_some()
        {
            return Err(within(key.refuse("duplicate section; keep one")));
        }
    }
    Ok(sections)
}

fn section(json: Json<'_>, limits: &Limits) -> Result<Section> {
    let fields = json.fields(&SECTION)?;
    let version = fields.read("version", Json::u32)?;
    if !fields.has("root") && json.unplaced().fields(&["version", "bytes"]).is_ok() {
        return Ok(Section::opaque(version, fields.read("bytes", Json::hex)?));
    }
    let stamp = Stamp {
        schema: fields.nullable("schema", Json::string)?.unwrap_or_default(),
        version,
        root: fields.read("root", Json::string)?,
        since: fields.read("since", Json::u32)?,
        marks: fields.read("marks", |json| pairs(json, Json::u32))?.into(),
    };
    let shape = fields.read("shape", Json::hex)?;
    let serde = fields
        .has("serde")
        .then(|| fields.read("serde", descriptions));
    let serde = serde.transpose()?;
    match (fields.has("bytes"), fields.has("value")) {
        (true, true) => Err(json.refuse("a section has `value` or `bytes`; remove one")),
        (true, false) => {
            let section = Section::from_parts(stamp, &shape, fields.read("bytes", Json::hex)?);
            Ok(section.described(serde.and_then(|mut all| all.pop()).unwrap_or_default()))
        }
        (false, _) => {
            let value = |json| Value::from_described_json(&stamp, &shape, serde, json, limits);
            fields.read("value", value).map(Section::from)
        }
    }
}

fn descriptions(json: Json<'_>) -> Result<Vec<Descriptions>> {
    json.items()?
        .map(|it| Descriptions::from_bytes(&it.hex()?))
        .collect()
}

fn pairs<'a, T>(json: Json<'a>, second: fn(Json<'a>) -> Result<T>) -> Result<Vec<(u32, T)>> {
    let pairs = json.items()?.map(|pair| {
        let pair = pair.exactly(2)?;
        Ok((pair[0].u32()?, second(pair[1])?))
    });
    pairs.collect()
}

fn later_fields(json: Json<'_>) -> Result<Vec<(u8, Vec<u8>)>> {
    let later = pairs(json, Json::hex)?.into_iter().map(|(tag, bytes)| {
        let tag = u8::try_from(tag)
            .ok()
            .filter(|tag| fields::is_later(*tag))?;
        Some((tag, bytes))
    });
    let later = later.collect::<Option<Vec<_>>>();
    let later = later.filter(|all| all.is_sorted_by(|a, b| a.0 < b.0));
    later.ok_or_else(|| json.expected("the fields as they were exported"))
}

fn time(json: Json<'_>) -> Result<SystemTime> {
    let time = match json.exactly(2) {
        Ok(pair) => (pair[0].text().trim_matches('"').parse().ok())
            .zip(pair[1].u32().ok())
            .and_then(|time| SystemTime::from_save(time).ok()),
        Err(_) => rfc3339(&json.string()?),
    };
    time.ok_or_else(|| json.expected("a time with its zone, such as \"2030-01-31T18:00:00Z\""))
}

/// humantime knows only UTC, and passes over some other offsets in silence.
fn rfc3339(text: &str) -> Option<SystemTime> {
    let (local, zone) = text.split_at(text.rfind(['Z', 'z', '+', '-'])?);
    let fraction = local.get("2030-01-31T18:00:00".len()..)?;
    if !fraction.bytes().all(|it| it == b'.' || it.is_ascii_digit()) {
        return None;
    }
    let time = humantime::parse_rfc3339_weak(local).ok()?;
    let digits = zone[1..].replace(':', "");
    let hhmm = digits.parse::<u64>().ok().filter(|_| digits.len() == 4);
    let offset = hhmm.map(|it| Duration::from_secs(it / 100 * 3600 + it % 100 * 60));
    match zone.as_bytes() {
        b"Z" | b"z" => Some(time),
        [b'+', ..] => time.checked_sub(offset?),
        [b'-', ..] => time.checked_add(offset?),
        _ => None,
    }
}

fn ancestry(json: Json<'_>) -> Result<(Ancestry, u32)> {
    let text = json.string()?;
    let parts = text.split_once(';').and_then(|(ancestry, checksum)| {
        ancestry
            .parse()
            .ok()
            .zip(u32::from_str_radix(checksum, 16).ok())
    });
    parts.ok_or_else(|| json.expected("the ancestry as it was exported, or null"))
}
