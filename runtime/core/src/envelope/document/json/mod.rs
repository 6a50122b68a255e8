//! A document to and from JSON, as `docs/cli.md` specifies it.

mod read;
mod write;

use super::Document;
use crate::Result;

/// The version of the JSON form.
const FORM: u32 = 1;

impl Document {
    /// Tells on import whether the text was edited, and so is a descendant of the exported save.
    fn contents_checksum(&self) -> Result<u32> {
        let metadata = &self.metadata;
        let mut hasher = crc32fast::Hasher::new();
        let times = (
            metadata.time.map(write::time),
            metadata.play_time.as_nanos(),
        );
        let texts = [&metadata.title, &metadata.location, &metadata.build];
        hasher.update(format!("{}{}", times.0.unwrap_or_default(), times.1).as_bytes());
        let mut add = |bytes: &[u8]| {
            hasher.update(&(bytes.len() as u64).to_le_bytes());
            hasher.update(bytes);
        };
        texts.iter().for_each(|text| add(text.as_bytes()));
        add(self.thumbnail().unwrap_or_default());
        let fields = metadata.fields.iter().map(|fields| ("", fields));
        for (name, section) in fields.chain(self.sections()) {
            add(name.as_bytes());
            add(&section.version().to_le_bytes());
            add(&section.payload(&self.limits)?);
        }
        Ok(hasher.finalize())
    }
}
