//! One value to and from a file's bytes, without a store.

use super::{Document, Header, LoadOptions, Loaded, Opened, SaveOptions, Section};
use crate::wire::Target;
use crate::{FromSave, Report, ReportEntry, Result, SaveGame};

/// Saves a value as the bytes of a file.
///
/// They hold no time and no ancestry, which a store adds.
///
/// ```
/// #[derive(savegame::SaveGame)]
/// struct Game { score: u32 }
///
/// let bytes = savegame::to_bytes(&Game { score: 50 })?;
/// assert_eq!(savegame::from_bytes::<Game>(&bytes)?.value.score, 50);
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// # Errors
///
/// If the value is over a limit or cannot be saved, or its type differs from its schema.
/// [`Unsavable`](crate::ErrorKind::Unsavable) if it would not load again, as when `validate`
/// refuses it.
pub fn to_bytes<T: SaveGame>(value: &T) -> Result<Vec<u8>> {
    to_bytes_with(value, &SaveOptions::new())
}

/// [`to_bytes`] with another compression, limits or protection.
///
/// # Errors
///
/// As [`to_bytes`].
pub fn to_bytes_with<T: SaveGame>(value: &T, options: &SaveOptions) -> Result<Vec<u8>> {
    Document::compressed(value, options)?.to_bytes_with(options)
}

/// Loads a value from the bytes of a file, after migrating it if need be.
///
/// # Errors
///
/// If the file is damaged, is not a save of a `T`, or cannot be migrated.
pub fn from_bytes<T: FromSave>(bytes: &[u8]) -> Result<Loaded<T>> {
    from_bytes_with(bytes, &LoadOptions::new())
}

/// [`from_bytes`] with options.
///
/// # Errors
///
/// As [`from_bytes`].
pub fn from_bytes_with<T: FromSave>(bytes: &[u8], options: &LoadOptions<'_>) -> Result<Loaded<T>> {
    let target = Target::of::<T>()?;
    if target.has_crossings() {
        Header::from_bytes(bytes)?.main_for(target)?;
        let file = Document::from_bytes_with(bytes, options)?;
        return Ok(file.followed_by(file.value.get_with(Document::MAIN, options)?));
    }
    let main = open_main(bytes, target, options)?;
    let loaded = main
        .value
        .decode(&options.policy(&crate::Limits::default()))?;
    Ok(main.followed_by(loaded).unboxed())
}

fn open_main(bytes: &[u8], target: &Target, options: &LoadOptions<'_>) -> Result<Loaded<Section>> {
    let access = options.access(&SaveOptions::new());
    let header = Header::from_bytes(bytes)?;
    let index = header.main_for(target)?;
    let opened = Opened::after_header(header.into(), bytes, &access)?;
    Ok(Loaded {
        value: opened.unpack(index, &access.limits)?,
        report: opened.report(),
        header: Some(opened.header),
    })
}

impl<File> Loaded<File> {
    /// Joins the reading of a file with the plain load of its main section.
    pub(crate) fn followed_by<T>(&self, main: Loaded<T>) -> Loaded<T> {
        Loaded {
            value: main.value,
            report: whole_report(&self.report, &main.report, self.header()),
            header: self.header.clone(),
        }
    }
}

fn whole_report(file: &Report, main: &Report, header: Option<&Header>) -> Report {
    let mut report = file.clone();
    report.extend(main.entries().iter().cloned());
    let sections = header.into_iter().flat_map(Header::sections);
    let others = sections.filter(|section| section.name() != Document::MAIN);
    report.extend(others.map(|section| ReportEntry::Unread {
        section: section.name().to_owned(),
    }));
    report
}
