//! JSON text, taken apart one level at a time.
//!
//! Each value stays text until its type is known. So no number passes through a double, repeated
//! keys are seen, and an error knows its line.

use crate::path::Segment;
use crate::wire::value::path::listed;
use crate::wire::value::text::steers_a_terminal;
use crate::{Error, ErrorKind, Result};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::fmt;

const EXCERPT_WIDTH: usize = 48;

/// One well-formed value.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Json<'a> {
    text: &'a str,
    /// All of the text that it is a part of.
    source: &'a str,
}

/// An object whose keys are known and distinct.
#[doc(hidden)]
pub struct Fields<'a> {
    object: Json<'a>,
    values: HashMap<String, Json<'a>>,
}

impl<'a> Json<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let value: &RawValue = serde_json::from_str(source).map_err(|cause| {
            Error::new(ErrorKind::Invalid, "the text is not JSON").with_source(cause)
        })?;
        let text = value.get();
        Ok(Self { text, source })
    }

    pub fn text(self) -> &'a str {
        self.text
    }

    pub(crate) fn is_null(self) -> bool {
        self.text == "null"
    }

    pub(crate) fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    pub fn string(self) -> Result<String> {
        serde_json::from_str(self.text).map_err(|_| match self.is_string() {
            true => self.expected("a string without half of a surrogate pair"),
            false => self.expected("a string"),
        })
    }

    /// An array's items one by one, since a list of them would take 32 bytes for each.
    pub(crate) fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let counted: Vec<IgnoredAny> =
            serde_json::from_str(self.text).map_err(|_| self.expected("an array"))?;
        let mut rest = self.text;
        Ok(counted.into_iter().map(move |_| {
            // A bracket or a comma comes before each item.
            rest = &rest.trim_ascii_start()[1..];
            let item = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
            let item = self.inner(item.expect("counting has read every item"));
            rest = &rest.trim_ascii_start()[item.text.len()..];
            item
        }))
    }

    pub(crate) fn exactly(self, length: usize) -> Result<Vec<Self>> {
        self.items_exactly(length).map(Iterator::collect)
    }

    pub(crate) fn items_exactly(self, length: usize) -> Result<impl Iterator<Item = Self>> {
        let items = self.items()?;
        match items.len() {
            found if found == length => Ok(items),
            found => Err(self.refuse(format!("expected {length} items, found {found}"))),
        }
    }

    /// An object's keys and values, in their order and with any repeats.
    pub fn members(self) -> Result<Vec<(Self, Self)>> {
        let members = serde_json::Deserializer::from_str(self.text).deserialize_map(Members);
        let members = members.map_err(|_| self.expected("an object"))?.into_iter();
        let member = |(key, value)| (self.inner(key), self.inner(value));
        Ok(members.map(member).collect())
    }

    pub fn fields(self, known: &[&str]) -> Result<Fields<'a>> {
        let mut values: HashMap<_, _> = HashMap::with_capacity(known.len());
        for (position, (key, value)) in self.members()?.into_iter().enumerate() {
            let name = key.string()?;
            if known.get(position) != Some(&&*name) && !known.contains(&&*name) {
                let known = listed(known.iter().copied());
                let error = key.refuse(format!("unknown field; the fields here are {known}"));
                return Err(in_field(error, &name));
            }
            if values.contains_key(&name) {
                return Err(in_field(key.refuse("duplicate field; keep one"), &name));
            }
            values.insert(name, value);
        }
        let object = self;
        Ok(Fields { object, values })
    }

    /// The value without its place, for a try whose error is dropped. Finding the line of each
    /// such error would take a pass over the source.
    pub(crate) fn unplaced(self) -> Self {
        let source = self.text;
        Self { source, ..self }
    }

    fn inner(self, value: &'a RawValue) -> Self {
        let (text, source) = (value.get(), self.source);
        Self { text, source }
    }

    /// The start of the text, on one line.
    pub(crate) fn excerpt(self) -> String {
        let words = self.text.split(steers_a_terminal).map(str::trim);
        let mut chars = words
            .filter(|it| !it.is_empty())
            .flat_map(|it| it.chars().chain([' ']));
        let start: String = chars.by_ref().take(EXCERPT_WIDTH).collect();
        let rest = if chars.nth(1).is_some() { "…" } else { "" };
        format!("{}{rest}", start.trim_end())
    }

    pub(crate) fn expected(self, what: &str) -> Error {
        self.refuse(format!("expected {what}, found {}", self.excerpt()))
    }

    pub(crate) fn refuse(self, problem: impl fmt::Display) -> Error {
        let offset = self.text.as_ptr().addr() - self.source.as_ptr().addr();
        #[cfg(test)]
        tests::SEARCHED.set(tests::SEARCHED.get() + offset);
        let message = match self.source[..offset].matches('\n').count() {
            0 => problem.to_string(),
            earlier => format!("line {}: {problem}", earlier + 1),
        };
        Error::new(ErrorKind::Invalid, message)
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// Reads a field that has to be there, and may be `null`.
    pub(crate) fn nullable<T>(
        &self,
        name: &str,
        read: impl FnOnce(Json<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.read(name, |json| {
            (!json.is_null()).then(|| read(json)).transpose()
        })
    }

    /// Reads a field that has to be there.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(Json<'a>) -> Result<T>) -> Result<T> {
        let value = self.values.get(name).copied();
        let value = value.ok_or_else(|| self.object.refuse("missing field; add it"));
        value.and_then(read).map_err(|error| in_field(error, name))
    }
}

fn in_field(error: Error, name: &str) -> Error {
    error.at(Segment::Field(&name.escape_debug().to_string()))
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Json;
    use crate::{Document, Limits, SaveGame};
    use std::cell::Cell;

    thread_local! {
        /// How many bytes were searched for the lines of errors.
        pub(super) static SEARCHED: Cell<usize> = const { Cell::new(0) };
    }

    #[test]
    fn items_are_found_between_any_spaces() {
        let json = Json::parse("[ 1 ,\"a,]\"\r\n,\t[[], 2],{\"b\": [3]} , -4e1]").unwrap();
        let items = Vec::from_iter(json.items().unwrap().map(Json::text));
        assert_eq!(items, ["1", "\"a,]\"", "[[], 2]", "{\"b\": [3]}", "-4e1"]);
    }

    #[test]
    fn an_import_of_many_sections_does_not_search_the_text_for_each() {
        #[derive(SaveGame)]
        #[save(crate = crate)]
        struct Gold(u32);

        let mut document = Document::new();
        (0..100).for_each(|it| document.insert(&it.to_string(), &Gold(it)).unwrap());
        let json = document.to_json().unwrap().to_string();
        Document::from_json(&json, &Limits::default()).unwrap();
        assert!(SEARCHED.get() <= json.len(), "{}", SEARCHED.get());
    }
}
