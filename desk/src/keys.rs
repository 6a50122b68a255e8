//! The keys and limits that a save is opened under.

use savegame::protection::{Key, Protection, ProtectionMode};
use savegame::{Limits, LoadOptions, SaveOptions};

/// The keys and limits that a save is opened under.
#[derive(Clone, Default)]
pub struct Access {
    /// The keys of protected saves.
    pub keys: Vec<Key>,
    /// How large a save may be.
    pub limits: Limits,
}

/// Keys of 64 hex digits each, apart by commas, spaces or lines.
pub fn parse_keys(text: &str) -> Option<Vec<Key>> {
    let words = text
        .split([',', ' ', '\t', '\r', '\n'])
        .filter(|it| !it.is_empty());
    let keys = words.map(|word| hex::FromHex::from_hex(word).ok().map(Key::new));
    keys.collect::<Option<Vec<_>>>()
        .filter(|keys| !keys.is_empty())
}

impl Access {
    /// Having a key does not keep a plain save from opening.
    pub(crate) fn load_options(&self) -> LoadOptions<'static> {
        self.load_options_with(|it| it)
    }

    pub(crate) fn load_options_with(
        &self,
        adjust: fn(Protection) -> Protection,
    ) -> LoadOptions<'static> {
        let options = LoadOptions::new().limits(self.limits);
        match self.keys.is_empty() {
            true => options,
            false => options.protection(adjust(
                Protection::signed(self.keys.clone()).accept_unsigned(),
            )),
        }
    }

    /// Only the key that `file` is under, since the player's build may have no other.
    pub(crate) fn narrowed_to(&self, file: &[u8]) -> Self {
        let with = |key: &Key| Self {
            keys: vec![key.clone()],
            limits: self.limits,
        };
        let fits = |it: &Self| {
            let options = it.load_options_with(Protection::accept_tampered);
            crate::tools::remains(file, &options).is_ok()
        };
        let found = (self.keys.len() > 1).then(|| self.keys.iter().map(with).find(fits));
        found.flatten().unwrap_or_else(|| self.clone())
    }

    pub(crate) fn save_options(&self, mode: Option<ProtectionMode>) -> SaveOptions {
        let (options, keys) = (SaveOptions::new().limits(self.limits), self.keys.clone());
        match mode {
            None => options,
            Some(ProtectionMode::Signed) => options.protection(Protection::signed(keys)),
            Some(_) => options.protection(Protection::encrypted(keys)),
        }
    }
}
