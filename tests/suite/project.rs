//! A crate outside the workspace, for what only cargo and rustc can show.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Project(PathBuf);

impl Project {
    /// A library of the oldest edition in use, with `code` as its only file.
    pub fn new(name: &str, code: &str) -> Self {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = Self::shared().join(name);
        let manifest = format!(
            "package = {{ name = {name:?}, edition = '2018' }}\n\
             lib.path = 'lib.rs'\n\
             dependencies.savegame = {{ path = {:?}, default-features = false }}\n\
             [workspace]",
            workspace.join("runtime")
        );
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("lib.rs"), code).unwrap();
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// Adds a line to the manifest's dependencies, such as `slotmap = '1'`.
    pub fn with_dependency(self, line: &str) -> Self {
        self.edit_manifest("[workspace]", &format!("dependencies.{line}\n[workspace]"))
    }

    /// Turns on one of savegame's features.
    pub fn with_feature(self, feature: &str) -> Self {
        let features = format!("features = [{feature:?}], default-features");
        self.edit_manifest("default-features", &features)
    }

    fn edit_manifest(self, from: &str, to: &str) -> Self {
        let path = self.0.join("Cargo.toml");
        let manifest = fs::read_to_string(&path).unwrap();
        fs::write(path, manifest.replacen(from, to, 1)).unwrap();
        self
    }

    /// Kept between runs, so that the dependencies are checked once.
    fn shared() -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
    }

    /// What `cargo check` prints, which is nothing if all is well.
    pub fn check(&self, adjust: impl FnOnce(&mut Command) -> &mut Command) -> String {
        let (compiles, printed) = self.outcome(adjust);
        assert_eq!(compiles, printed.is_empty(), "{printed}");
        printed
    }

    /// What `cargo check` prints of a project that compiles.
    pub fn warnings(&self) -> String {
        let (compiles, printed) = self.outcome(|command| command);
        assert!(compiles, "{printed}");
        printed
    }

    fn outcome(&self, adjust: impl FnOnce(&mut Command) -> &mut Command) -> (bool, String) {
        let mut command = Command::new(env!("CARGO"));
        command.args(["check", "--quiet", "--offline", "--color=never"]);
        command.current_dir(&self.0).env_remove("SAVEGAME_DRAFT");
        command.env("CARGO_TARGET_DIR", Self::shared().join("target"));
        let output = adjust(&mut command).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        (output.status.success(), printed)
    }

    /// Checks with `text` as the file `coins.toml`.
    pub fn check_schema(&self, text: &str) -> String {
        fs::write(self.0.join("coins.toml"), text).unwrap();
        self.check(|command| command)
    }
}
