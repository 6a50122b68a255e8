//! Opening a file: keys, limits, and what a failure means.

use super::{earlier, show, while_showing};
use anyhow::{Context, Result, anyhow, bail};
use savegame::inspect::Diagnosis;
use savegame::protection::{Key, Protection, ProtectionMode};
use savegame::value::Value;
use savegame::{Document, Error, ErrorKind, Header, Hint, Limits, LoadOptions};
use savegame::{SaveOptions, Section};
use savegame_desk::path::section_fits;
use savegame_desk::{tables, tools};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A table has a section for each entry.
const MAX_NAMES_SHOWN: usize = 50;
const KEY_VARIABLE: &str = "SAVEGAME_KEY";
const GIVE_A_KEY: &str = "give its key with --key-file or SAVEGAME_KEY";

#[derive(clap::Args)]
#[command(next_help_heading = "Keys and limits")]
pub struct Access {
    /// Keys of protected saves: 64 hex digits each, or one as 32 bytes [default: $SAVEGAME_KEY]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// The most bytes that a section may decompress to
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_bytes)]
    max_bytes: usize,
    /// How deeply structs and enums may nest
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_depth as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=512))]
    max_depth: u16,
    /// How many items may take no bytes
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_empty_items)]
    max_empty_items: usize,
}

/// What a file's problem, or the lack of one, says about it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Sound,
    Bad,
    /// It needs a key, a higher limit or a later release.
    Unchecked,
}

impl Verdict {
    pub fn of(problem: Option<&Error>) -> Self {
        use ErrorKind::{Damaged, NotASave, Tampered, Unsigned};
        match problem.map(Error::kind) {
            None => Self::Sound,
            Some(Damaged | NotASave | Tampered | Unsigned) => Self::Bad,
            Some(_) => Self::Unchecked,
        }
    }

    pub fn style(self) -> anstyle::Style {
        match self {
            Self::Sound => show::GOOD,
            Self::Bad => crate::terminal::BAD,
            Self::Unchecked => show::NOTICE,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sound => "ok",
            Self::Bad => "bad",
            Self::Unchecked => "unchecked",
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let (name, of_slot) = (path.display(), path.with_added_extension("sav"));
    if let (Ok(target), Ok(false)) = (path.read_link(), path.try_exists()) {
        bail!(
            "{name} is a link to {}, which is not there; connect its drive or put it back, or \
             delete the link",
            target.display()
        );
    }
    fs::read(path).map_err(|error| match (path.is_dir(), of_slot.is_file()) {
        (true, _) => anyhow!("{name} is a folder; name a file in it"),
        (_, true) => anyhow!(
            "cannot read {name}: {error}; that slot is {}",
            of_slot.display()
        ),
        _ => anyhow!("cannot read {name}: {error}"),
    })
}

impl Access {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.max_bytes = self.max_bytes;
        limits.max_depth = self.max_depth.into();
        limits.max_empty_items = self.max_empty_items;
        limits
    }

    pub fn keys(&self) -> Result<Option<Vec<Key>>> {
        let (bytes, place) = match (&self.key_file, env::var_os(KEY_VARIABLE)) {
            (Some(file), _) => (read(file)?, file.display().to_string()),
            (None, Some(text)) if !text.is_empty() => {
                (text.into_encoded_bytes(), KEY_VARIABLE.to_owned())
            }
            (None, _) => return Ok(None),
        };
        if let (Some(_), Ok(raw)) = (&self.key_file, bytes[..].try_into()) {
            return Ok(Some(vec![Key::new(raw)]));
        }
        let text = super::decode_text(&bytes).unwrap_or_default();
        // The message does not quote what may be most of a key.
        let keys = savegame_desk::parse_keys(&text).map(Some);
        keys.with_context(|| format!("{place} does not hold keys; write each as 64 hex digits"))
    }

    fn load_options(&self, protection: fn(Vec<Key>) -> Protection) -> Result<LoadOptions<'static>> {
        let options = LoadOptions::new().limits(self.limits());
        Ok(match self.keys()? {
            Some(keys) => options.protection(protection(keys)),
            None => options,
        })
    }

    pub fn save_options(&self, mode: Option<ProtectionMode>) -> Result<SaveOptions> {
        let options = SaveOptions::new().limits(self.limits());
        let Some(mode) = mode else {
            return Ok(options);
        };
        let mode_name = super::describe::protection(Some(mode));
        let keys = self
            .keys()?
            .with_context(|| format!("the save is {mode_name}; {GIVE_A_KEY}"))?;
        Ok(options.protection(match mode {
            ProtectionMode::Signed => Protection::signed(keys),
            _ => Protection::encrypted(keys),
        }))
    }

    /// For a store that only reads. A key in the environment does not fault a plain save.
    pub fn store_options(&self) -> Result<SaveOptions> {
        let options = SaveOptions::new().limits(self.limits());
        Ok(match self.keys()? {
            Some(keys) => options.protection(Protection::signed(keys).accept_unsigned()),
            None => options,
        })
    }

    /// For a store that writes `save` anew with the protection and the key that it has.
    pub fn options_to_put_back(&self, save: &[u8], replaced: Option<&[u8]>) -> Result<SaveOptions> {
        let mode = |file| Header::from_bytes(file).ok()?.protection();
        let options = SaveOptions::new().limits(self.limits());
        // The store needs the keys to judge the file that it replaces, too.
        let is_protected = mode(save).or(replaced.and_then(mode)).is_some();
        let Some(mut keys) = self.keys()?.filter(|_| is_protected) else {
            return Ok(options);
        };
        // A store signs with the first key, which the player's build may not have yet.
        keys.sort_by_cached_key(|key| {
            let options = LoadOptions::new().limits(self.limits());
            let options = options.protection(Protection::signed(key.clone()));
            Document::from_bytes_with(save, &options).is_err()
        });
        let protection = match mode(save) {
            Some(ProtectionMode::Encrypted) => Protection::encrypted(keys),
            _ => Protection::signed(keys),
        };
        Ok(options.protection(protection.accept_unsigned()))
    }

    /// As [`read`], for a file that may be a slot's.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        read(path).map_err(|error| self.with_hint(path, error))
    }

    fn with_hint(&self, path: &Path, error: anyhow::Error) -> anyhow::Error {
        match earlier::hint(path, self) {
            Some(hint) => anyhow!("{error}; {hint}"),
            None => error,
        }
    }

    pub fn open(&self, path: &Path) -> Result<Document> {
        while_showing("reading", path, || self.open_bytes(path, &self.read(path)?))
    }

    /// A key in the environment does not keep a plain save from opening.
    pub fn open_bytes(&self, path: &Path, bytes: &[u8]) -> Result<Document> {
        let options = self.load_options(|keys| Protection::signed(keys).accept_unsigned())?;
        let opened = Document::from_bytes_with(bytes, &options).map_err(|error| {
            let has_remains =
                error.kind() == ErrorKind::Damaged && Header::from_bytes(bytes).is_ok();
            let error = self.with_hint(path, in_file(path)(error));
            let file = show::argument(path);
            match has_remains {
                true => anyhow!("{error}; `cargo savegame salvage {file}` reads what is left"),
                false => error,
            }
        });
        let mut document = opened?.value;
        if let Err(error) = tables::unfold(&mut document, Some(path)) {
            let (name, cause) = (path.display(), explain(&error));
            show::note(format_args!(
                "the tables of {name} are passed over: {cause}"
            ));
        }
        Ok(document)
    }

    pub fn value(&self, path: &Path, name: &str, section: &Section) -> Result<Value> {
        if tables::is_folded(section) {
            bail!("section {name:?} is a table, whose packs could not be read");
        } else if section.stamp().is_none() {
            bail!("section {name:?} holds opaque bytes; `cargo savegame export` shows them");
        }
        let value = while_showing("decoding", path, || section.value(&self.limits()));
        value.map_err(|error| self.with_hint(path, in_file(path)(in_section(name, &error))))
    }

    /// Checks all that can be checked: also that each section fits its shape.
    pub fn diagnose(&self, path: &Path, bytes: &[u8]) -> Result<Diagnosis> {
        self.diagnose_with(path, bytes, &self.load_options(Protection::signed)?)
    }

    /// As [`diagnose`](Self::diagnose), but a missing signature is no problem.
    pub fn diagnose_signed_or_not(&self, path: &Path, bytes: &[u8]) -> Result<Diagnosis> {
        let options = self.load_options(|keys| Protection::signed(keys).accept_unsigned())?;
        self.diagnose_with(path, bytes, &options)
    }

    fn diagnose_with(
        &self,
        path: &Path,
        bytes: &[u8],
        options: &LoadOptions<'_>,
    ) -> Result<Diagnosis> {
        let mut diagnosis = savegame::inspect::diagnose(bytes, options);
        if diagnosis.problem.is_none() {
            let mut document = Document::from_bytes_with(bytes, options)?.value;
            let packs = tools::find_packs(&mut document, tables::folder_of(path))
                .and_then(|()| tools::check_packs(&document))
                .and_then(|()| tables::unfold(&mut document, None));
            let fields = document
                .metadata()
                .fields
                .iter()
                .map(|it| ("the header's fields", it));
            let mut typed = fields
                .chain(document.sections())
                .filter(|(_, it)| it.stamp().is_some());
            diagnosis.problem = packs.err().or_else(|| {
                typed.find_map(|(name, section)| {
                    Some(in_section(name, &section.value(&self.limits()).err()?))
                })
            });
        }
        Ok(diagnosis)
    }
}

fn in_section(name: &str, error: &Error) -> Error {
    let message = format!("section {name:?}: {}", error.without_hints());
    let hints = error.hints().iter().cloned();
    hints.fold(Error::new(error.kind(), message), Error::with_hint)
}

fn in_file(path: &Path) -> impl Fn(Error) -> anyhow::Error {
    move |error| anyhow!("{}: {}", path.display(), explain(&error))
}

/// The runtime's message, with a fix that a command line can apply.
pub fn explain(error: &Error) -> String {
    let cause = error.without_hints();
    let in_own_words = |hint: &Hint| match hint {
        Hint::RaiseLimit(field) => format!("; raise --{}", field.replace('_', "-")),
        Hint::EnableFeature(name) => {
            format!("; run `cargo install cargo-savegame --features {name}`")
        }
        Hint::Update => "; update cargo-savegame".to_owned(),
        hint => format!("; {hint}"),
    };
    match error.kind() {
        ErrorKind::WrongKey => format!("the save is under a key that was not given; {GIVE_A_KEY}"),
        ErrorKind::Unsigned => format!("{cause}; to check the rest, give no key"),
        _ => format!(
            "{cause}{}",
            String::from_iter(error.hints().iter().map(in_own_words))
        ),
    }
}

/// The section of that name, or else the main or the only one.
pub fn choose_section<'d>(
    document: &'d Document,
    name: Option<&str>,
) -> Result<(&'d str, &'d Section)> {
    let is_only = name.is_none() && document.sections().len() == 1;
    let wanted = name.unwrap_or(Document::MAIN);
    let found = document
        .sections()
        .find(|(name, _)| is_only || *name == wanted);
    found.with_context(|| {
        let names = Vec::from_iter(
            document
                .sections()
                .map(|(name, _)| name)
                .take(MAX_NAMES_SHOWN),
        );
        let more = if document.sections().len() > names.len() {
            " or another"
        } else {
            ""
        };
        format!("the save has no section {wanted:?}; choose one of {names:?}{more} with --section")
    })
}

/// As [`choose_section`], or all sections with a value that a name with `*` fits.
pub fn choose_sections<'d>(
    document: &'d Document,
    name: Option<&str>,
) -> Result<Vec<(&'d str, &'d Section)>> {
    let fits = |it: &(&str, &Section)| {
        it.1.stamp().is_some()
            && !tables::is_table(it.1)
            && name.is_some_and(|name| section_fits(it.0, name))
    };
    choose_section(document, name)
        .map(|it| vec![it])
        .or_else(|error| {
            let found = Vec::from_iter(document.sections().filter(fits));
            if found.is_empty() {
                Err(error)
            } else {
                Ok(found)
            }
        })
}
