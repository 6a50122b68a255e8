//! Learns a project's schemas and saved types from the compiler.
//!
//! It takes two builds. A check tells which types the game has. Tests then print their shapes,
//! which count only for types that are the same as in the check.

use super::builds::union::union;
use super::file::{SchemaFile, last};
use super::live::{Declared, Field, Kind, Live, Record};
use super::project::{NEXT_BUILD, Project, Roots, Task};
use super::samples::Samples;
use super::serde_fields::{self, SerdeFields};
use annotate_snippets::Level;
use anyhow::{Context, Result, bail, ensure};
use savegame_codegen::probe::PROTOCOL;
use savegame_codegen::schema::model::{Graph, Schema, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// What the macros of the selected packages announced.
pub struct Survey<'a> {
    project: &'a Project,
    roots: Roots,
    pub schemas: Vec<Invocation>,
    derived: Vec<Derived>,
    failure: Option<String>,
}

/// A `schema!`.
#[derive(Clone)]
pub struct Invocation {
    pub package: String,
    pub module: String,
    pub file: PathBuf,
}

struct Derived {
    package: String,
    name: String,
    hash: String,
    is_root: bool,
}

/// What the test of one derived type printed.
#[derive(Default)]
pub struct Tested {
    pub name: String,
    hash: String,
    /// Which of the project's builds it is from.
    build: usize,
    pub package: String,
    /// Whether it has `#[save(schema = ..)]`.
    pub is_root: bool,
    pub schema: Option<PathBuf>,
    pub place: Place,
    /// It and all that it holds.
    pub types: Vec<Declared>,
    /// What keeps it from being recorded.
    error: Option<String>,
    pub samples: Samples,
    /// Its own fields that hold serde values.
    serde_fields: SerdeFields,
}

/// Where a type's name is in the source.
#[derive(Default)]
pub struct Place {
    /// The binary or example, unless it is in the library.
    pub binary: Option<String>,
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    /// The name as it is written there.
    pub ident: String,
}

impl<'a> Survey<'a> {
    pub fn take(project: &'a Project, roots: Roots) -> Result<Self> {
        let output = project.check(roots)?;
        let mut survey = Self {
            project,
            roots,
            schemas: Vec::new(),
            derived: Vec::new(),
            failure: output.failure,
        };
        for line in &output.announced {
            survey.note(&line.split('\t').collect::<Vec<_>>())?;
        }
        survey.schemas.sort_by(|a, b| a.file.cmp(&b.file));
        survey.schemas.dedup_by(|a, b| a.file == b.file);
        Ok(survey)
    }

    fn note(&mut self, words: &[&str]) -> Result<()> {
        check_protocol(words[0])?;
        let is_selected = |name: &str| self.project.packages.iter().any(|it| it.name == name);
        match words[1..] {
            [package, ..] if !is_selected(package) => {}
            [package, "schema", module, file] => self.schemas.push(Invocation {
                package: package.to_owned(),
                module: module.to_owned(),
                file: real_path(file),
            }),
            [package, role, name, hash] => self.derived.push(Derived {
                package: package.to_owned(),
                name: name.to_owned(),
                hash: hash.to_owned(),
                is_root: role == "root",
            }),
            _ => bail!("cannot read the line {words:?} of the build; run the command again"),
        }
        Ok(())
    }

    /// Whether the build may have failed only because roots name a `schema!` that is yet to come.
    pub fn awaits_a_schema(&self) -> bool {
        self.failure.is_some()
            && self.schemas.is_empty()
            && self.derived.iter().any(|it| it.is_root)
    }

    /// Fails with the compiler's errors, if it had any.
    pub fn require_build(&self) -> Result<()> {
        require_success(self.failure.as_deref())
    }

    /// Every schema's file, with the code's types that belong to it.
    pub fn schemas(&self) -> Result<Vec<(SchemaFile, Live)>> {
        // A schema's mistakes come first, because the compiler's may follow from them.
        for invocation in &self.schemas {
            SchemaFile::read(&invocation.file)?.compile()?;
        }
        let tested = self.test(&Task::Shapes)?;
        let mut files: BTreeSet<_> = self.schemas.iter().map(|it| &it.file).collect();
        files.extend(tested.iter().filter_map(|it| it.schema.as_ref()));
        ensure!(!files.is_empty(), "{NO_SCHEMA}");
        let schema = |file: &PathBuf| {
            let roots = tested.iter().filter(|it| it.schema.as_ref() == Some(file));
            let file = SchemaFile::read(file)?;
            let live = self.live(roots, &tested, Some(&file.compile()?))?;
            Ok((file, live))
        };
        files.into_iter().map(schema).collect()
    }

    /// The types under `roots`, in all builds together.
    pub fn live<'t>(
        &self,
        roots: impl IntoIterator<Item = &'t Tested>,
        tested: &[Tested],
        schema: Option<&Schema>,
    ) -> Result<Live> {
        let mut builds = BTreeMap::<_, Vec<_>>::new();
        roots
            .into_iter()
            .for_each(|it| builds.entry(it.build).or_default().push(it));
        let builds = builds.into_values().map(live).collect::<Result<_>>()?;
        let scan = &self.project.builds.scan;
        let mut live = union(builds, scan, schema)?;
        // The fullest build comes first, and its structures are the ones that stay.
        let held = tested
            .iter()
            .rev()
            .filter(|it| live.declared.contains_key(&it.name));
        let traced = held.flat_map(|it| it.serde_fields.clone()).collect();
        live.serde_fields = serde_fields::with_source(traced, scan);
        let all = tested.iter().flat_map(|it| &it.types);
        let outside = all.filter(|it| !live.declared.contains_key(&it.name));
        live.outside = outside.map(|it| (it.name.clone(), it.clone())).collect();
        Ok(live)
    }

    /// Shows each root of a schema whose type in the code does not name it, or the lack of any root,
    /// and counts them.
    pub fn report_untied(&self, file: &SchemaFile, schema: &Schema, live: &Live) -> usize {
        let types = &last(schema).types;
        let holding = Graph::holding(types);
        let holds = |a: TypeId, b: TypeId| holding.distances([a]).contains_key(&b);
        let is_top = |id| types.iter().all(|(it, _)| !holds(it, id) || holds(id, it));
        let is_plain = |name: &str| {
            let mut derived = self.derived.iter();
            derived.any(|it| it.name == name && !it.is_root)
        };
        let invocation = self.schemas.iter().find(|it| it.file == file.path);
        let module = invocation.map_or("..", |it| &it.module);
        let mut count = 0;
        for (name, id) in types.by_name() {
            if !live.declared.contains_key(&name) && is_plain(&name) && is_top(id) {
                let title = format!(
                    "`{name}` is saved without this schema, so nothing checks or migrates it; add \
                     `#[save(schema = {module})]` below its derive"
                );
                file.report(Level::ERROR, &title, &types[id].span, &[]);
                count += 1;
            }
        }
        if count == 0 && live.roots.is_empty() {
            let title = "no root of this schema is in these crates, so nothing was compared; add \
                         `--workspace`, or name the game with `--package`";
            file.report(Level::ERROR, title, &last(schema).span, &[]);
            count += 1;
        }
        count
    }

    /// How a [`Task`] names the game's roots.
    pub fn root_hashes(&self) -> Vec<String> {
        let roots = self.derived.iter().filter(|it| it.is_root);
        roots.map(|it| it.hash.clone()).collect()
    }

    /// The tests' reports on the types that the game has.
    pub fn test(&self, task: &Task) -> Result<Vec<Tested>> {
        self.require_build()?;
        let output = self.project.test(self.roots, task)?;
        require_success(output.failure.as_deref())?;
        let mut all = parse(&output.printed)?;
        let is = |it: &Derived, tested: &Tested| it.hash == tested.hash && it.name == tested.name;
        let mut unreliable = BTreeSet::new();
        for derived in &self.derived {
            let name = &derived.name;
            if all.iter().any(|tested| is(derived, tested)) {
                continue;
            }
            let is_stranger = |it: &Tested| !self.derived.iter().any(|known| is(known, it));
            if all.iter().any(|it| it.name == *name && is_stranger(it)) {
                ensure!(!derived.is_root, "{}", differs_in_tests(name));
                unreliable.insert(name.as_str());
            }
            ensure!(
                !derived.is_root,
                "the root `{name}` is out of a test's reach, so its shape cannot be learnt; \
                 declare it outside any function, and without `cfg(not(test))`"
            );
        }
        all.retain_mut(|tested| {
            let derived = self.derived.iter().find(|derived| is(derived, tested));
            derived.is_some_and(|derived| {
                (tested.package, tested.is_root) = (derived.package.clone(), derived.is_root);
                let mut names = tested
                    .types
                    .iter()
                    .filter_map(|it| it.name.split('<').next());
                let differing = names.find(|name| unreliable.contains(name));
                tested.error = tested.error.take().or(differing.map(differs_in_tests));
                true
            })
        });
        Ok(all)
    }
}

pub const NO_SCHEMA: &str = "the code has no `savegame::schema!`; run `cargo savegame init` and \
                             add its lines, or choose other crates with `--workspace`, \
                             `--package`, `--features` or `--example`";

/// The types under the `roots` of one build.
fn live<'t>(roots: impl IntoIterator<Item = &'t Tested>) -> Result<Live> {
    let (mut names, mut types) = (BTreeSet::new(), Vec::new());
    for root in roots {
        if let Some(error) = &root.error {
            bail!("cannot record `{}`: {error}", root.name);
        }
        names.insert(root.name.clone());
        types.extend(root.types.iter().cloned());
    }
    Live::new(names, types)
}

fn differs_in_tests(name: &str) -> String {
    format!(
        "`{name}` is saved differently under `cfg(test)`, where its shape is learnt; mark what \
         only tests have with `#[save(skip)]`"
    )
}

fn check_protocol(theirs: &str) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    match theirs.parse::<u32>() {
        Ok(PROTOCOL) => Ok(()),
        Ok(..PROTOCOL) => bail!(
            "the project's savegame crate is too old for cargo-savegame {version}; update the \
             crate, or install the command in the crate's version"
        ),
        _ => bail!(
            "the project's savegame crate is too new for cargo-savegame {version}; update the \
             command with `cargo install cargo-savegame`"
        ),
    }
}

fn require_success(failure: Option<&str>) -> Result<()> {
    failure.map_or(Ok(()), |failure| {
        bail!(
            "cannot learn the saved types; fix this first:\n\n{}",
            failure.trim()
        )
    })
}

/// One name for a file, however each crate spells its way there.
fn real_path(file: &str) -> PathBuf {
    std::fs::canonicalize(file).unwrap_or_else(|_| file.into())
}

fn parse(lines: &[String]) -> Result<Vec<Tested>> {
    let (mut all, mut build) = (Vec::new(), 0);
    for line in lines {
        let words: Vec<_> = line.split('\t').collect();
        if line == NEXT_BUILD {
            build += 1;
        } else if let ["begin", name, hash] = words[..] {
            all.push(Tested {
                build,
                name: name.to_owned(),
                hash: hash.to_owned(),
                ..Tested::default()
            });
        } else {
            let added = all.last_mut().and_then(|tested| tested.add(&words));
            added.with_context(|| format!("cannot read the line {line:?} of a generated test"))?;
        }
    }
    Ok(all)
}

impl Tested {
    /// Whether it has a shape of its own, as a generic type has not.
    pub fn is_concrete(&self) -> bool {
        !self.types.is_empty() || self.error.is_some()
    }

    fn add(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["schema", file] => self.schema = Some(real_path(file)),
            ["place", binary, file, line, column, ident] => {
                self.place = Place {
                    binary: Some(binary.to_owned()).filter(|it| !it.is_empty()),
                    file: file.into(),
                    line: line.parse().ok()?,
                    column: column.parse().ok()?,
                    ident: ident.to_owned(),
                };
            }
            ["error", message] => self.error = Some(message.to_owned()),
            ["struct", name] => self.types.push(Declared::new(name, Kind::Struct)),
            ["enum", name] => self.types.push(Declared::new(name, Kind::Enum)),
            ["variant", name] => self.types.last_mut()?.records.push(Record {
                variant: Some(name.to_owned()),
                fields: Vec::new(),
            }),
            ["field", name, ty, default] => {
                let record = self.types.last_mut()?.records.last_mut()?;
                record.fields.push(Field {
                    name: name.to_owned(),
                    ty: ty.to_owned(),
                    default: Some(default.to_owned()).filter(|it| !it.is_empty()),
                });
            }
            ["serde", path, bytes] => {
                self.serde_fields.entry(path.to_owned()).or_default().bytes = bytes.to_owned();
            }
            ["partial", path] => self.serde_fields.get_mut(path)?.is_partial = true,
            ["inside", path, line] => self.serde_fields.get_mut(path)?.lines.push(line.to_owned()),
            [key, text] => self.samples.add(key, text)?,
            _ => return None,
        }
        Some(())
    }
}
