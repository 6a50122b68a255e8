//! Which crates to look at, and how cargo builds them for a probe.

use super::builds::{Builds, Choice};
use super::{cargo_config, tell};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{
    Dependency, DependencyKind, Message, Metadata, MetadataCommand, Package, Target, TargetKind,
};
use savegame_codegen::probe::{MARKER, PACKAGES, TEST_PREFIX, UNBOUND};
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

/// Cargo keeps apart what it builds under different profiles. With a setting that nobody else has,
/// a probe neither reuses nor replaces the game's own artifacts, and still shares its dependencies.
const OWN_PROFILE: &str = "codegen-units=251";

/// The generated tests have to run, whatever the game is built for.
const FOR_THIS_MACHINE: &str = "--target=host-tuple";
const WHY_THIS_MACHINE: &str = "\nThis build was for this machine, not for cargo's configured target, \
    because saved types are learnt by running a test. Put what builds only for that target under \
    `cfg`, or keep the saved types in a crate of their own and name it with `--package`.\n";

/// The crates to look at, as for `cargo build`.
#[derive(clap::Args)]
#[command(next_help_heading = "Crates")]
pub struct Selection {
    /// A package to look at, in place of the current one
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Look at every package of the workspace
    #[arg(long, conflicts_with = "package")]
    workspace: bool,
    /// Look at this binary and the library, and at no other binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Look at this example and the library, and at no binary
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Features to turn on. Those that saved types depend on are turned on and off as needed
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Do not let cargo change Cargo.lock
    #[arg(long)]
    locked: bool,
    /// Do not let cargo use the network
    #[arg(long)]
    offline: bool,
}

/// The packages that use savegame, among those selected and the members that they are built with.
pub struct Project {
    pub packages: Vec<Package>,
    /// What the compiler's paths start from.
    pub workspace_root: PathBuf,
    /// The selected packages, and the members under them whose drift would stop the build.
    probed: Vec<String>,
    arguments: Vec<String>,
    pub builds: Builds,
}

/// Whether `#[save(schema = ..)]` counts in a build.
#[derive(Clone, Copy, PartialEq)]
pub enum Roots {
    Bound,
    /// The module that it names is yet to come.
    Unbound,
}

/// What the generated tests do.
pub enum Task {
    /// Print the shape of each root, and of each type that could be one.
    Shapes,
    /// Load the sample saves of the roots with these hashes.
    CheckSamples(Vec<String>),
    /// Checks them, and lists what a release has written and is gone.
    AuditSamples(Vec<String>),
    /// The same before a release, which also tries whether new samples would load.
    RehearseSamples(Vec<String>),
    /// Migrate the save in this file, in place.
    Migrate(Vec<String>, PathBuf),
    /// Add the generated values that are missing.
    GenerateSamples(Vec<String>),
    /// Add the expected values that are missing, and then load every sample.
    WriteSamples(Vec<String>),
}

/// The line of [`Output::printed`] that comes before those of each build.
pub const NEXT_BUILD: &str = "build";

/// What the builds said.
#[derive(Default)]
pub struct Output {
    /// From the macros, without the marker.
    pub announced: Vec<String>,
    /// From the generated tests, without the marker.
    pub printed: Vec<String>,
    /// All that there is to know of a failure.
    pub failure: Option<String>,
}

impl Selection {
    pub fn resolve(&self) -> Result<Project> {
        let mut metadata = MetadataCommand::new();
        let metadata = metadata.no_deps().other_options(self.common()).exec();
        let metadata = metadata.context("cannot read the project; run this in a Rust crate")?;
        let packages = self.packages(&metadata)?;
        let mut arguments = self.common();
        arguments.extend(packages.iter().map(|it| format!("--package={}", it.id)));
        arguments.extend(self.targets(&packages)?);
        // Naming the host needlessly would build all dependencies again, in another folder.
        arguments.extend(flag(cargo_config::names_a_target(), FOR_THIS_MACHINE));
        let mut probed: Vec<_> = packages.iter().collect();
        let mut next = 0;
        while let Some(package) = probed.get(next).copied() {
            let under = |it: &&Package| it.name != "savegame" && depends_on(package, &it.name);
            for member in metadata.packages.iter().filter(under) {
                if !probed.iter().any(|known| known.id == member.id) {
                    probed.push(member);
                }
            }
            next += 1;
        }
        let builds = self.builds(&packages, &probed);
        probed.retain(|package| depends_on(package, "savegame") && package.name != "savegame");
        Ok(Project {
            probed: probed.iter().map(|it| it.name.to_string()).collect(),
            workspace_root: metadata.workspace_root.into(),
            packages,
            arguments,
            builds,
        })
    }

    fn builds(&self, selected: &[Package], members: &[&Package]) -> Builds {
        let given = Choice {
            named: self.features.clone(),
            has_all: self.all_features,
            lacks_default: self.no_default_features,
        };
        let by_default = self.bin.is_empty() && self.example.is_empty();
        let is_built = |package: &Package, target: &Target| {
            let is_named = target.is_bin() && (by_default || self.bin.contains(&target.name))
                || target.is_example() && self.example.contains(&target.name);
            is_library(target) || is_named && selected.iter().any(|it| it.id == package.id)
        };
        Builds::find(&given, selected, members, is_built)
    }

    fn common(&self) -> Vec<String> {
        let manifest = self.manifest_path.iter();
        let manifest = manifest.map(|path| format!("--manifest-path={}", path.display()));
        let flags = flag(self.locked, "--locked").chain(flag(self.offline, "--offline"));
        manifest.chain(flags).collect()
    }

    fn packages(&self, metadata: &Metadata) -> Result<Vec<Package>> {
        let members = &metadata.packages;
        let is_member = |name: &&String| members.iter().any(|member| member.name == **name);
        if let Some(name) = self.package.iter().find(|name| !is_member(name)) {
            let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
            let names = names.join("`, `");
            bail!("the workspace has no package `{name}`; give one of `{names}`");
        }
        let is_selected = |member: &&Package| match &self.package[..] {
            [] => self.workspace || metadata.workspace_default_members.contains(&member.id),
            names => names.contains(&member.name),
        };
        let mut packages: Vec<_> = members.iter().filter(is_selected).collect();
        let mut next = 0;
        while let Some(package) = packages.get(next).copied() {
            for member in members.iter().filter(|it| self.is_part_of(package, it)) {
                if !packages.iter().any(|known| known.id == member.id) {
                    packages.push(member);
                }
            }
            next += 1;
        }
        let selected = members.iter().filter(is_selected).count();
        let (selected, parts) = packages.split_at(selected);
        let selected = selected.iter().filter(|it| depends_on(it, "savegame"));
        let parts = parts.iter().filter(|it| linked(it, "savegame").is_some());
        let packages: Vec<_> = selected.chain(parts).copied().collect();
        ensure!(
            !packages.is_empty(),
            "no selected package depends on savegame; run `cargo add savegame`, or name the \
             game's package with `--package`"
        );
        Ok(packages.into_iter().cloned().collect())
    }

    /// Whether a build of `package` has `member` in it, with the features that selecting it turns on.
    fn is_part_of(&self, package: &Package, member: &Package) -> bool {
        let Some(dependency) = linked(package, &member.name) else {
            return false;
        };
        let has_defaults = member
            .features
            .get("default")
            .is_some_and(|it| !it.is_empty());
        dependency.path.is_some()
            && !dependency.optional
            && (dependency.uses_default_features || self.no_default_features || !has_defaults)
            && (!self.all_features || member.features.is_empty())
    }

    fn targets(&self, packages: &[Package]) -> Result<Vec<String>> {
        let by_default = self.bin.is_empty() && self.example.is_empty();
        let mut arguments: Vec<_> = self.bin.iter().map(|it| format!("--bin={it}")).collect();
        arguments.extend(self.example.iter().map(|it| format!("--example={it}")));
        for package in packages {
            for target in &package.targets {
                let (table, argument) = match target {
                    _ if is_library(target) => ("lib", Some("--lib")),
                    _ if target.is_bin() && by_default => ("bin", Some("--bins")),
                    _ if target.is_bin() && self.bin.contains(&target.name) => ("bin", None),
                    _ if target.is_example() && self.example.contains(&target.name) => {
                        ("example", None)
                    }
                    _ => continue,
                };
                check_harness(package, table, target)?;
                let argument = argument.map(String::from);
                arguments.extend(argument.filter(|it| !arguments.contains(it)));
            }
        }
        ensure!(
            !arguments.is_empty(),
            "the package has no library and no binary; name the game with `--example`"
        );
        Ok(arguments)
    }
}

fn flag(is_on: bool, name: &str) -> impl Iterator<Item = String> {
    is_on.then(|| name.to_owned()).into_iter()
}

pub fn depends_on(package: &Package, name: &str) -> bool {
    package.dependencies.iter().any(|it| it.name == name)
}

/// The dependency of that name that the package's own code has on every platform.
fn linked<'p>(package: &'p Package, name: &str) -> Option<&'p Dependency> {
    let mut all = package.dependencies.iter();
    all.find(|it| it.name == name && it.kind == DependencyKind::Normal && it.target.is_none())
}

pub fn is_library(target: &Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, RLib, StaticLib};
    let mut kinds = target.kind.iter();
    kinds.any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib))
}

/// Without the harness, `cargo test` would start the game.
fn check_harness(package: &Package, table: &str, target: &Target) -> Result<()> {
    let manifest: toml_edit::DocumentMut = fs::read_to_string(&package.manifest_path)?.parse()?;
    let entry = manifest.get(table).and_then(|item| {
        let mut entries = (0..).map_while(|index| item.get(index));
        let is_named = |it: &&toml_edit::Item| {
            it.get("name").and_then(|name| name.as_str()) == Some(&target.name)
        };
        entries.find(is_named).or(Some(item))
    });
    ensure!(
        entry.and_then(|entry| entry.get("harness")?.as_bool()) != Some(false),
        "`{}` has `harness = false`, and saved types are learnt through a test; take that out of \
         {}, or choose other targets with `--bin`",
        target.name,
        package.manifest_path
    );
    Ok(())
}

impl Project {
    /// Checks the crates as the game has them, without `cfg(test)`.
    pub fn check(&self, roots: Roots) -> Result<Output> {
        self.each_build(|features| run(self.cargo("check", roots).args(features)))
    }

    /// Stops at the first that fails.
    fn each_build(&self, run: impl Fn(&[String]) -> Result<Output>) -> Result<Output> {
        let mut all = Output::default();
        for features in &self.builds.arguments {
            let output = run(features)?;
            all.announced.extend(output.announced);
            all.printed.push(NEXT_BUILD.to_owned());
            all.printed.extend(output.printed);
            if let Some(failure) = output.failure {
                let mut failure = failure + &self.builds.explain(features).unwrap_or_default();
                if self.arguments.iter().any(|it| it == FOR_THIS_MACHINE) {
                    failure += WHY_THIS_MACHINE;
                }
                all.failure = Some(failure);
                break;
            }
        }
        Ok(all)
    }

    /// Runs the generated tests, and none of the game's own.
    pub fn test(&self, roots: Roots, task: &Task) -> Result<Output> {
        self.each_build(|features| self.test_build(roots, task, features))
    }

    fn test_build(&self, roots: Roots, task: &Task, features: &[String]) -> Result<Output> {
        let mut command = self.cargo("test", roots);
        command.args(features);
        match task {
            Task::Shapes => command.env("SAVEGAME_PROBE_CANDIDATES", "1"),
            Task::AuditSamples(roots) => self.with_samples(&mut command, "audit", roots),
            Task::CheckSamples(roots) => self.with_samples(&mut command, "check", roots),
            Task::RehearseSamples(roots) => self.with_samples(&mut command, "rehearse", roots),
            Task::GenerateSamples(roots) => self.with_samples(&mut command, "generate", roots),
            Task::Migrate(roots, file) => self
                .with_samples(&mut command, "migrate", roots)
                .env("SAVEGAME_PROBE_FILE", file),
            Task::WriteSamples(roots) => self.with_samples(&mut command, "write", roots),
        };
        run(command.args(["--", TEST_PREFIX, "--nocapture", "--test-threads=1"]))
    }

    fn with_samples<'c>(
        &self,
        command: &'c mut Command,
        action: &str,
        roots: &[String],
    ) -> &'c mut Command {
        let dependencies = self.packages.iter().flat_map(|it| &it.dependencies);
        for runtime in dependencies.filter(|it| it.name == "savegame") {
            let name = runtime.rename.as_ref().unwrap_or(&runtime.name);
            command.arg(format!("--features={name}/testing"));
        }
        command.env(
            "SAVEGAME_PROBE_SAMPLES",
            format!("{action} {}", roots.join(" ")),
        )
    }

    fn cargo(&self, subcommand: &str, roots: Roots) -> Command {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args([subcommand, "--message-format=json", "--color=never"]);
        command.args(&self.arguments);
        for name in &self.probed {
            command.arg(format!("--config=profile.dev.package.{name}.{OWN_PROFILE}"));
        }
        let unbound = flag(roots == Roots::Unbound, UNBOUND);
        let words: Vec<_> = self.probed.iter().cloned().chain(unbound).collect();
        command.env(PACKAGES, words.join(" "));
        command.env("SAVEGAME_DRAFT", "1");
        command
    }
}

fn run(command: &mut Command) -> Result<Output> {
    let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = (piped.stdin(Stdio::null()).spawn()).context("cannot run cargo")?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let progress = thread::spawn(|| read(stderr, show_progress));
    let (printed, errors) = read(stdout, compiler_error);
    let (announced, log) = progress.join().unwrap_or_default();
    let failure = (!child.wait()?.success()).then(|| errors + &log);
    Ok(Output {
        announced,
        printed,
        failure,
    })
}

/// Returns the marked lines, and what `other` keeps of the rest.
fn read(stream: Option<impl Read>, other: fn(String) -> Option<String>) -> (Vec<String>, String) {
    let (mut marked, mut rest) = (Vec::new(), String::new());
    let lines = stream.into_iter();
    for line in lines.flat_map(|it| BufReader::new(it).split(b'\n').map_while(Result::ok)) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_end_matches('\r');
        match line.strip_prefix(MARKER) {
            Some(words) => marked.push(words.to_owned()),
            None => rest.extend(other(line.to_owned()).map(|kept| kept + "\n")),
        }
    }
    (marked, rest)
}

fn show_progress(line: String) -> Option<String> {
    match line.split_whitespace().next() {
        Some("Blocking" | "Checking" | "Compiling" | "Downloading" | "Updating") => tell(line),
        Some("Finished" | "Running") => {}
        _ => return Some(line),
    }
    None
}

fn compiler_error(line: String) -> Option<String> {
    match Message::parse_stream(line.as_bytes()).next()?.ok()? {
        Message::CompilerMessage(it) if it.message.level != DiagnosticLevel::Warning => {
            it.message.rendered
        }
        _ => None,
    }
}
