//! The schema commands, on projects that cargo builds.

mod branches;
mod builds;
mod crates;
mod histories;
mod migrating;
mod releases;
mod serde_fields;
mod workspaces;

use crate::support::{Run, command};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Project(PathBuf);

impl Project {
    /// An empty folder, with the workspace's versions of all crates.
    fn new(name: &str) -> Self {
        let folder = shared().join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// A workspace of one package.
    fn game(name: &str) -> Self {
        let project = Self::new(name);
        project.write("Cargo.toml", &(package(name, "savegame") + WORKSPACE));
        project
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    #[track_caller]
    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert!(text.contains(from), "{from:?} is not in:\n{text}");
        self.write(file, &text.replace(from, to));
    }

    fn savegame(&self, arguments: &str) -> Run {
        self.run(command(&self.0), arguments)
    }

    fn cargo(&self, arguments: &str) -> Run {
        self.run(Command::new(env!("CARGO")), arguments)
    }

    fn run(&self, mut command: Command, arguments: &str) -> Run {
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env("CARGO_TARGET_DIR", shared().join("target"));
        command.env("CARGO_NET_OFFLINE", "true");
        Run::of(command.env("CARGO_TERM_COLOR", "never"))
    }

    /// Every file and what it holds.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.0.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
                match path.is_dir() {
                    true => folders.push(path),
                    false => files.extend([(path.clone(), fs::read(path).unwrap())]),
                }
            }
        }
        files
    }
}

const WORKSPACE: &str = "[profile.dev]\ndebug = false\n[workspace]\n";

/// A manifest that ends in its dependencies, with the runtime under the name `runtime`.
fn package(name: &str, runtime: &str) -> String {
    let path = workspace().join("runtime");
    format!(
        "[package]\nname = {name:?}\nedition = '2024'\n[dependencies]\n\
         {runtime} = {{ package = 'savegame', path = {path:?}, default-features = false }}\n"
    )
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Its target folder is kept between runs, so that the dependencies are built once.
fn shared() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("workflow")
}
