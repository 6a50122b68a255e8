//! A disk that keeps what is written apart from what is durable, and fails on cue.
//!
//! It promises no more than `docs/durability.md` assumes: bytes are durable once their file is
//! synced, names once their folder is, and a rename is atomic. Until then, a power cut keeps any
//! of the changes to names, in any combination, and any of several wrecks of the bytes.

use crate::store::backend::file::disk::{Disk, Stat};
use crate::store::backend::file::writer::Stay;
use std::collections::BTreeMap;
use std::io::{Error, ErrorKind, Result};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

#[derive(Clone, Default)]
pub struct SimDisk(Arc<Mutex<State>>);

#[derive(Clone, Default)]
pub struct State {
    files: Vec<File>,
    names: Names,
    durable_names: Names,
    unsynced: Vec<Change>,
    /// The name of every call so far.
    pub calls: Vec<&'static str>,
    pub fault: Option<(usize, Fault)>,
    pub quirks: Quirks,
    pub paused: Duration,
}

type Names = BTreeMap<PathBuf, Node>;
/// Names in one folder that change together.
type Change = Vec<(PathBuf, Option<Node>)>;

#[derive(Clone, Copy)]
pub enum Node {
    Folder,
    File(usize),
    /// A symbolic link to a file's absolute path.
    Link(&'static str),
}

#[derive(Clone, Default)]
struct File {
    written: Vec<u8>,
    durable: Vec<u8>,
    /// The bytes that cannot be read.
    bad: Range<u64>,
}

pub struct Handle(PathBuf, Node);

/// What happens at a given call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It and all later calls fail, as the process is gone.
    Stop,
    /// It alone fails.
    Io,
    /// From then on, nothing that needs room succeeds.
    Full,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    pub skips_file_syncs: bool,
    pub skips_folder_syncs: bool,
    pub lacks_full_sync: bool,
    pub lacks_hard_links: bool,
    pub is_windows: bool,
    pub ignores_case: bool,
    /// So many renames fail with this error code.
    pub denied_renames: (usize, i32),
}

impl SimDisk {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// The same disk for a new process, with all that was written.
    pub fn after_restart(&self) -> Self {
        let mut state = self.state().clone();
        (state.fault, state.calls) = (None, Vec::new());
        Self(Arc::new(Mutex::new(state)))
    }

    /// Every disk that a power cut could leave now.
    pub fn after_power_cut(&self) -> Vec<Self> {
        let state = self.state();
        let is_named = |index| {
            state
                .names
                .values()
                .any(|it| matches!(it, Node::File(at) if *at == index))
        };
        let mut files = state.files.iter().enumerate();
        let is_dirty = files.any(|(index, file)| is_named(index) && file.written != file.durable);
        let wrecks: &[fn(&File) -> Vec<u8>] = &[
            |file| file.durable.clone(),
            |file| file.written.clone(),
            |file| file.written[..file.written.len() / 2].to_vec(),
            |file| vec![0; file.written.len()],
        ];
        let wrecks = &wrecks[..if is_dirty { wrecks.len() } else { 1 }];
        let subsets = 0..1_u32 << state.unsynced.len();
        let pairs = subsets.flat_map(|subset| wrecks.iter().map(move |wreck| (subset, wreck)));
        let survivors = pairs.map(|(subset, wreck)| state.survivor(subset, *wreck));
        survivors.map(|it| Self(Arc::new(Mutex::new(it)))).collect()
    }

    fn call(&self, name: &'static str) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state();
        let index = state.calls.len();
        state.calls.push(name);
        let needs_room = [
            "create",
            "write",
            "sync",
            "create_folder",
            "rename",
            "hard_link",
        ]
        .contains(&name);
        match state.fault {
            Some((at, Fault::Stop)) if index >= at => Err(Error::other("stopped")),
            Some((at, Fault::Io)) if index == at => Err(Error::other("failed")),
            Some((at, Fault::Full)) if index >= at && needs_room => {
                Err(ErrorKind::StorageFull.into())
            }
            _ => Ok(state),
        }
    }
}

impl State {
    pub fn file_names(&self) -> Vec<String> {
        let files = self
            .names
            .iter()
            .filter(|(_, it)| matches!(it, Node::File(_)));
        files.map(|(path, _)| file_name(path)).collect()
    }

    /// Makes every read of a file fail, under any of its names, or work again.
    pub fn set_bad_sector(&mut self, path: &str, is_bad: bool) {
        self.set_bad_bytes(path, if is_bad { 0..u64::MAX } else { 0..0 });
    }

    /// Makes only the reads fail that reach into this range.
    pub fn set_bad_bytes(&mut self, path: &str, range: Range<u64>) {
        let handle = Handle(path.into(), self.node(Path::new(path)).unwrap());
        self.file(&handle).bad = range;
    }

    /// Makes every file readable again.
    pub fn mend(&mut self) {
        self.files.iter_mut().for_each(|file| file.bad = 0..0);
    }

    /// Makes a symbolic link that is durable at once.
    pub fn add_link(&mut self, path: &str, target: &'static str) {
        for names in [&mut self.names, &mut self.durable_names] {
            names.insert(path.into(), Node::Link(target));
        }
    }

    fn survivor(&self, subset: u32, wreck: fn(&File) -> Vec<u8>) -> Self {
        let mut names = self.durable_names.clone();
        let changes = self.unsynced.iter().enumerate();
        for (_, change) in changes.filter(|(index, _)| subset >> index & 1 == 1) {
            apply(&mut names, change);
        }
        let all = names.clone();
        names.retain(|path, _| {
            path.ancestors()
                .all(|it| it.parent().is_none() || all.contains_key(it))
        });
        let files = self.files.iter().map(|file| {
            let is_durable = file.written == file.durable;
            let written = if is_durable {
                file.written.clone()
            } else {
                wreck(file)
            };
            let durable = written.clone();
            File {
                written,
                durable,
                bad: file.bad.clone(),
            }
        });
        Self {
            files: files.collect(),
            durable_names: names.clone(),
            names,
            ..Self::default()
        }
    }

    /// The name that a path stands for.
    fn resolve(&self, path: &Path) -> PathBuf {
        let is_twin =
            |it: &&PathBuf| self.quirks.ignores_case && it.as_os_str().eq_ignore_ascii_case(path);
        self.names
            .keys()
            .find(is_twin)
            .map_or(path, PathBuf::as_path)
            .to_owned()
    }

    fn node(&self, path: &Path) -> Result<Node> {
        match path.parent() {
            None => Ok(Node::Folder),
            Some(_) => Ok(*self
                .names
                .get(&self.resolve(path))
                .ok_or(ErrorKind::NotFound)?),
        }
    }

    fn follow<'a>(&self, path: &'a Path) -> &'a Path {
        match self.node(path) {
            Ok(Node::Link(target)) => self.follow(Path::new(target)),
            _ => path,
        }
    }

    fn file(&mut self, handle: &Handle) -> &mut File {
        match handle.1 {
            Node::File(index) => &mut self.files[index],
            _ => panic!("{:?} is not a file", handle.0),
        }
    }

    fn add(&mut self, path: &Path, node: Node) -> Result<Handle> {
        self.node(path.parent().unwrap())?;
        if self.node(path).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.change(vec![(path.to_owned(), Some(node))]);
        Ok(Handle(path.to_owned(), node))
    }

    fn change(&mut self, change: Change) {
        apply(&mut self.names, &change);
        self.unsynced.push(change);
    }

    fn sync(&mut self, handle: &Handle) {
        match handle.1 {
            Node::Link(_) => unreachable!("opening follows links"),
            Node::File(_) if self.quirks.skips_file_syncs => {}
            Node::Folder if self.quirks.skips_folder_syncs => {}
            Node::File(_) => {
                let file = self.file(handle);
                file.durable = file.written.clone();
            }
            Node::Folder => {
                let is_here = |change: &mut Change| change[0].0.parent() == Some(&handle.0);
                for change in self.unsynced.extract_if(.., is_here) {
                    apply(&mut self.durable_names, &change);
                }
            }
        }
    }
}

fn apply(names: &mut Names, change: &Change) {
    for (path, node) in change {
        match node {
            Some(node) => names.insert(path.clone(), *node),
            None => names.remove(path),
        };
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().to_str().unwrap().to_owned()
}

impl Disk for SimDisk {
    type File = Handle;
    type Lock = ();

    fn is_windows(&self) -> bool {
        self.state().quirks.is_windows
    }

    fn pause(&self, duration: Duration) {
        self.state().paused += duration;
    }

    fn open(&self, path: &Path) -> Result<Handle> {
        let state = self.call("open")?;
        Ok(Handle(path.to_owned(), state.node(state.follow(path))?))
    }

    /// Its clock stands still, as a coarse one seems to.
    fn stat(&self, file: &Handle) -> Result<Stat> {
        Ok(Stat {
            size: self.call("stat")?.file(file).written.len() as u64,
            modified: Duration::ZERO,
        })
    }

    fn read(&self, file: &mut Handle, range: Range<u64>) -> Result<Vec<u8>> {
        let mut state = self.call("read")?;
        let file = state.file(file);
        if range.start < file.bad.end && file.bad.start < range.end {
            return Err(Error::other("bad sector"));
        }
        Ok(file.written[range.start as usize..range.end as usize].to_vec())
    }

    fn create(&self, path: &Path) -> Result<Handle> {
        let mut state = self.call("create")?;
        let node = Node::File(state.files.len());
        state.files.push(File::default());
        state.add(path, node)
    }

    /// In two steps, so that a fault can come in the middle.
    fn write(&self, file: &mut Handle, bytes: &[u8]) -> Result<()> {
        for half in <[_; 2]>::from(bytes.split_at(bytes.len() / 2)) {
            self.call("write")?.file(file).written.extend(half);
        }
        Ok(())
    }

    fn sync_fully(&self, file: &Handle) -> Result<()> {
        if self.state().quirks.lacks_full_sync {
            return Err(ErrorKind::Unsupported.into());
        }
        self.sync_plainly(file)
    }

    fn sync_plainly(&self, file: &Handle) -> Result<()> {
        self.call("sync").map(|mut state| state.sync(file))
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let mut state = self.call("rename")?;
        if let (left @ 1.., code) = &mut state.quirks.denied_renames {
            *left -= 1;
            return Err(Error::from_raw_os_error(*code));
        }
        let node = state.node(from)?;
        let to = state.resolve(to);
        // As in POSIX, a rename between two names of one file leaves both.
        if matches!((node, state.node(&to)), (Node::File(a), Ok(Node::File(b))) if a == b) {
            return Ok(());
        }
        state.change(vec![(from.to_owned(), None), (to, Some(node))]);
        Ok(())
    }

    fn hard_link(&self, from: &Path, to: &Path) -> Result<()> {
        let mut state = self.call("hard_link")?;
        if state.quirks.lacks_hard_links {
            return Err(ErrorKind::Unsupported.into());
        }
        let node = state.node(from)?;
        state.add(to, node).map(drop)
    }

    fn remove(&self, path: &Path) -> Result<()> {
        let mut state = self.call("remove")?;
        state.node(path)?;
        let path = state.resolve(path);
        state.change(vec![(path, None)]);
        Ok(())
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        match self.state().node(path) {
            Ok(Node::Link(target)) => Some(target.into()),
            _ => None,
        }
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        let state = self.call("real_path")?;
        let real = state.follow(path);
        state.node(real).map(|_| real.to_owned())
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.state().node(path), Ok(Node::File(_)))
    }

    fn is_spelled(&self, path: &Path) -> bool {
        matches!(self.state().names.get(path), Some(Node::File(_)))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.state().node(path), Ok(Node::Folder))
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        self.call("create_folder")?
            .add(path, Node::Folder)
            .map(drop)
    }

    fn open_to_sync(&self, path: &Path) -> Result<Handle> {
        self.open(path)
    }

    fn list(&self, folder: &Path) -> Result<Vec<String>> {
        let state = self.call("list")?;
        state.node(folder)?;
        let here = state
            .names
            .iter()
            .filter(|(path, _)| path.parent() == Some(folder));
        let files = here.filter(|(_, node)| !matches!(node, Node::Folder));
        Ok(files.map(|(path, _)| file_name(path)).collect())
    }

    fn lock(&self, folders: &[(&Path, Stay)]) -> Result<()> {
        let state = self.call("lock")?;
        folders.iter().try_for_each(|it| state.node(it.0).map(drop))
    }

    fn free_space(&self, _: &Path) -> Result<Option<u64>> {
        Ok(None)
    }
}
