//! The files that the editor knows of, on disk or in the page's memory.

use savegame::{ErrorKind, Header};
use savegame_desk::files;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Profiles keep their data this far below a store's folder.
const FOLDER_DEPTH: usize = 3;

#[derive(Clone)]
pub struct File {
    /// Its path from the folder that was opened.
    pub name: String,
    pub origin: Origin,
    pub header: Result<Header, ErrorKind>,
    pub size: u64,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Disk(PathBuf),
    #[cfg_attr(not(target_family = "wasm"), expect(dead_code))]
    Memory(Arc<[u8]>),
}

impl File {
    #[cfg(target_family = "wasm")]
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self {
            name: name.to_owned(),
            header: Header::from_bytes(&bytes).map_err(|it| it.kind()),
            size: bytes.len() as u64,
            origin: Origin::Memory(bytes.into()),
        }
    }

    pub fn on_disk(path: &Path, folder: &Path) -> Self {
        let header = |length| {
            let mut start = Vec::new();
            let read = fs::File::open(path).and_then(|it| it.take(length).read_to_end(&mut start));
            read.map_err(|_| ErrorKind::Io)
                .and_then(|_| Header::from_bytes(&start).map_err(|it| it.kind()))
        };
        Self {
            name: path
                .strip_prefix(folder)
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned(),
            // Nearly every header ends within the first read.
            header: header(1 << 14).or_else(|kind| {
                if kind == ErrorKind::Damaged {
                    header(17 << 20)
                } else {
                    Err(kind)
                }
            }),
            size: fs::metadata(path).map_or(0, |it| it.len()),
            origin: Origin::Disk(path.to_owned()),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        match &self.origin {
            Origin::Disk(path) => fs::read(path),
            Origin::Memory(bytes) => Ok(bytes.to_vec()),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Disk(path) => Some(path),
            Origin::Memory(_) => None,
        }
    }

    pub fn file_name(&self) -> &str {
        self.name
            .rsplit(std::path::is_separator)
            .next()
            .unwrap_or_default()
    }

    /// The name of its slot's own file, with the same folders as its own name.
    pub fn slot_file(&self) -> &str {
        let own = files::owner(self.file_name()).map_or(self.file_name().len(), str::len);
        &self.name[..self.name.len() - self.file_name().len() + own]
    }

    /// The same without the folders.
    pub fn slot_file_name(&self) -> &str {
        files::owner(self.file_name()).unwrap_or(self.file_name())
    }

    pub fn is_earlier_copy(&self) -> bool {
        self.slot_file() != self.name
    }

    /// Its slot's name, or what it is to that slot.
    pub fn label(&self) -> String {
        let (folders, name) = self.name.split_at(self.name.len() - self.file_name().len());
        match &self.name[self.slot_file().len()..] {
            "" => format!("{folders}{}", files::slot(name).as_deref().unwrap_or(name)),
            ".bak" => "The save before".to_owned(),
            end if end.ends_with(".damaged") => "Damaged copy".to_owned(),
            end if end.contains("refused-") => "Refused by the game".to_owned(),
            end => match end
                .strip_prefix(".edit-")
                .and_then(|it| it.strip_suffix(".kept"))
            {
                Some(number) => format!("Before edit {number}"),
                None => "Kept copy".to_owned(),
            },
        }
    }

    /// What its header and its size say is wrong.
    pub fn problem(&self) -> Option<&'static str> {
        match &self.header {
            Ok(header) => {
                let packs = self.size.checked_sub(header.file_size());
                (packs != Some(0) && packs != Some(header.packs_size())).then_some("damaged")
            }
            Err(ErrorKind::Damaged) => Some("damaged"),
            Err(ErrorKind::TooNew) => Some("too new"),
            Err(ErrorKind::NotASave) => Some("not a save"),
            Err(_) => Some("unreadable"),
        }
    }
}

/// The files in the sidebar: each slot's own, then its earlier copies, the newest first.
#[derive(Default)]
pub struct Shelf {
    pub files: Vec<File>,
    /// With how far to look below it.
    folder: Option<(PathBuf, usize)>,
}

impl Shelf {
    /// The saves in a folder, or a file and the saves beside it. It also gives the one to open.
    #[cfg(not(target_family = "wasm"))]
    pub fn around(path: &Path) -> (Self, Option<File>) {
        let path = &std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder = match path.parent().filter(|_| !path.is_dir()) {
            Some(parent) => (parent.to_owned(), 0),
            None => (path.clone(), FOLDER_DEPTH),
        };
        let named = (!path.is_dir()).then(|| File::on_disk(path, &folder.0));
        let mut shelf = Self {
            files: Vec::from_iter(named.clone()),
            folder: Some(folder),
        };
        shelf.rescan();
        let first = named.or_else(|| shelf.newest());
        (shelf, first)
    }

    pub fn newest(&self) -> Option<File> {
        let newest = self
            .files
            .iter()
            .rev()
            .max_by_key(|it| (!it.is_earlier_copy(), it.problem().is_none(), time(it)));
        newest.cloned()
    }

    pub fn copy_before(&self, file: &File) -> Option<File> {
        let next = self
            .files
            .iter()
            .skip_while(|it| it.name != file.name)
            .nth(1);
        next.filter(|it| it.slot_file() == file.slot_file())
            .cloned()
    }

    pub fn rescan(&mut self) {
        if let Some((folder, depth)) = &self.folder {
            let mut found = Vec::new();
            scan(folder, folder, (*depth).min(FOLDER_DEPTH), &mut found);
            self.files
                .retain(|it| matches!(&it.origin, Origin::Disk(path) if path.exists()));
            self.add(found);
        }
    }

    /// Each takes the place of a file with its name.
    pub fn add(&mut self, mut files: Vec<File>) {
        files.append(&mut self.files);
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|later, first| later.name == first.name);
        files.sort_by_cached_key(|it| {
            let slot = it.slot_file().to_lowercase();
            let stem = slot
                .trim_end_matches(".sav")
                .trim_end_matches(|it: char| it.is_ascii_digit());
            (
                stem.to_owned(),
                slot.len(),
                slot.clone(),
                it.is_earlier_copy(),
                std::cmp::Reverse(time(it)),
            )
        });
        self.files = files;
    }
}

fn time(file: &File) -> Option<std::time::SystemTime> {
    file.header.as_ref().ok()?.metadata().time
}

fn scan(folder: &Path, top: &Path, depth: usize, found: &mut Vec<File>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.is_file() && entry.file_name().to_str().and_then(files::slot).is_some() {
            found.push(File::on_disk(&path, top));
        } else if depth > 0 && entry.file_type().is_ok_and(|it| it.is_dir()) {
            scan(&path, top, depth - 1, found);
        }
    }
}
