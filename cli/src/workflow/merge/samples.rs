//! Brings the other branch's sample saves along.

use super::Homes;
use crate::workflow::file::shown;
use anyhow::{Context, Result};
use savegame::Header;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Between the branch that a sample is from and the rest of its name.
const BRANCH_SEPARATOR: char = '@';

/// The saves beside `theirs` that the folder beside `ours` lacks, each with its place there.
///
/// Expected values stay behind: they are of versions that these saves will not all go through, and
/// the next release writes new ones.
pub fn missing(ours: &Path, theirs: &Path, homes: &Homes) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (ours, theirs) = (
        ours.with_extension("samples"),
        theirs.with_extension("samples"),
    );
    let mut missing: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    for path in saves(&theirs).with_context(|| format!("cannot list {}", shown(&theirs)))? {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", shown(&path)))?;
        let stem = homes.stem(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            &bytes,
        );
        for attempt in 1.. {
            let file = match attempt {
                1 => ours.join(format!("{stem}.sav")),
                _ => ours.join(format!("{stem}-{attempt}.sav")),
            };
            match fs::read(&file) {
                Ok(own) if own == bytes => break,
                Ok(_) => {}
                Err(_) if missing.iter().any(|(taken, _)| *taken == file) => {}
                Err(_) => {
                    missing.push((file, bytes));
                    break;
                }
            }
        }
    }
    Ok(missing)
}

pub fn write(samples: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    for (file, bytes) in samples {
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folder.and_then(|()| fs::write(file, bytes));
        written.with_context(|| format!("cannot write {}", shown(file)))?;
    }
    Ok(())
}

impl Homes {
    /// A save without a released id does not say which branch it is from, so its name has to.
    fn stem(&self, stem: &str, save: &[u8]) -> String {
        let their_branches = &self.theirs.schema.branches;
        let (their_branch, rest) = match stem.split_once(BRANCH_SEPARATOR) {
            Some((name, rest)) if their_branches.iter().any(|it| it.name == name) => {
                (Some(name), rest)
            }
            _ => (None, stem),
        };
        let header = Header::from_bytes(save).ok();
        let stamps = header
            .iter()
            .flat_map(Header::sections)
            .filter_map(|it| it.stamp());
        let ours = stamps.filter(|it| {
            it.schema()
                .is_some_and(|name| self.theirs.schema.reads(name))
        });
        let version = ours
            .filter(|it| it.version_id().is_none())
            .map(|it| it.version())
            .max();
        match version.and_then(|number| self.branch_of(their_branch, number)) {
            Some(branch) => format!("{branch}{BRANCH_SEPARATOR}{rest}"),
            None => rest.to_owned(),
        }
    }
}

fn saves(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?
            .map(|it| Ok(it?.path()))
            .collect::<io::Result<_>>()?,
    };
    files.retain(|it| {
        it.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("sav"))
    });
    files.sort();
    Ok(files)
}
