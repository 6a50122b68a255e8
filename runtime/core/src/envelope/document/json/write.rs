use super::FORM;
use crate::envelope::document::typed::within;
use crate::envelope::{Document, Section};
use crate::value::Value;
use crate::wire::value::text::{hex, new_line, quoted, seconds};
use crate::{ErrorKind, Limits, Result, SaveGame};
use std::fmt::{self, Display, Formatter, Write};
use std::time::{Duration, SystemTime};

/// The start of the year 10000, where RFC 3339 ends.
const END_OF_DATES: Duration = Duration::from_secs(253_402_300_800);

type Member<'a> = (&'a str, Box<dyn Display + 'a>);

impl Document {
    /// All of the document as indented JSON, which [`from_json`](Self::from_json) reads back
    /// without loss. Needs the feature `json`.
    ///
    /// The text is made as it is displayed, so it can go straight to a file.
    ///
    /// # Errors
    ///
    /// If a section is over the limits, or does not fit its shape.
    pub fn to_json(&self) -> Result<impl Display + '_> {
        self.check_no_packs()?;
        let metadata = &self.metadata;
        let sections = self
            .sections()
            .map(|(name, it)| Ok((name, section(it, 2, &self.limits).map_err(within(name))?)));
        let sections = object(1, sections.collect::<Result<_>>()?);
        let fields = metadata.fields.as_ref();
        let fields = fields.map(|it| section(it, 1, &self.limits)).transpose()?;
        let checksum = self.contents_checksum()?;
        // An edited document's checksum must not vouch for the ancestry of its file.
        let checksum = if self.edited { !checksum } else { checksum };
        let ancestry = self.ancestry.as_ref();
        let ancestry = ancestry.map(|it| format!("\"{it};{checksum:08x}\""));
        let later = metadata.later_fields.iter();
        let later = list(later.map(|(tag, bytes)| format!("[{tag}, {}]", hex(bytes))));
        Ok(object(
            0,
            vec![
                member("savegame", FORM),
                member("title", quoted(&metadata.title)),
                member("time", or_null(metadata.time.map(time))),
                member("play_time", seconds(metadata.play_time)),
                member("location", quoted(&metadata.location)),
                member("build", quoted(&metadata.build)),
                member("fields", or_null(fields)),
                member("sections", sections),
                member("ancestry", or_null(ancestry)),
                member("later_fields", later),
                member("thumbnail", or_null(self.thumbnail().map(hex))),
            ],
        ))
    }
}

fn section<'a>(
    section: &'a Section,
    level: usize,
    limits: &Limits,
) -> Result<Box<dyn Display + 'a>> {
    let bytes = || {
        let payload = section.payload(limits);
        payload.map(|it| member("bytes", fmt::from_fn(move |f| hex(&it).fmt(f))))
    };
    let version = member("version", section.version());
    let Some((stamp, shape)) = section.stamp().zip(section.shape()) else {
        return Ok(Box::new(object(level, vec![version, bytes()?])));
    };
    let (serde, contents) = match section.value(limits) {
        Ok(value) => (
            value.sites()?.descriptions,
            member("value", indented(value, level + 1)),
        ),
        Err(error) if error.kind() == ErrorKind::TooNew => {
            (vec![section.descriptions.clone()], bytes()?)
        }
        Err(error) => return Err(error),
    };
    let marks = stamp.marks.iter();
    let marks = list(marks.map(|(version, mark)| format!("[{version}, {mark}]")));
    let mut members = vec![
        member("schema", or_null(stamp.schema().map(quoted))),
        version,
        member("root", quoted(stamp.root())),
        contents,
        member("since", stamp.since),
        member("marks", marks),
        member("shape", hex(shape)),
    ];
    if section.descriptions.has_serde_values() {
        let serde = serde.iter().map(|it| hex(&it.to_bytes()).to_string());
        members.push(member("serde", list(serde)));
    }
    Ok(Box::new(object(level, members)))
}

/// RFC 3339 where that reaches, else seconds since 1970 and nanoseconds.
pub(super) fn time(time: SystemTime) -> String {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(since) if since < END_OF_DATES => format!("\"{}\"", humantime::format_rfc3339(time)),
        _ => or_null(time.capture().ok().map(|(s, n)| format!("[\"{s}\", {n}]"))).to_string(),
    }
}

fn indented(value: Value, level: usize) -> impl Display {
    fmt::from_fn(move |f| value.root().write(Some(level), f))
}

fn member<'a>(name: &'a str, value: impl Display + 'a) -> Member<'a> {
    (name, Box::new(value))
}

fn or_null(value: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| match &value {
        Some(value) => value.fmt(f),
        None => f.write_str("null"),
    })
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn object(level: usize, members: Vec<Member<'_>>) -> impl Display {
    fmt::from_fn(move |f: &mut Formatter<'_>| {
        f.write_char('{')?;
        for (index, (name, value)) in members.iter().enumerate() {
            f.write_str(if index > 0 { "," } else { "" })?;
            new_line(level + 1, f)?;
            write!(f, "{}: {value}", quoted(name))?;
        }
        new_line(level, f)?;
        f.write_char('}')
    })
}
