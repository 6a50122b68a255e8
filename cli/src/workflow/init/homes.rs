//! Which crate has a schema's `schema!`, and how the roots' crates name it.

use crate::workflow::probe::{Invocation, Tested};
use crate::workflow::project::{Project, depends_on, is_library};
use cargo_metadata::{DependencyKind, Package, Target};
use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;

/// What a new schema's module is called. The first that the crate does not use is taken.
const MODULE_NAMES: [&str; 3] = ["save", "save_schema", "savegame_schema"];

/// The crates at whose top a schema's module is: a package's library, or some of its binaries.
pub struct Home<'p> {
    pub package: &'p Package,
    pub targets: Vec<&'p Target>,
    pub module: String,
}

impl Home<'_> {
    /// The module's path in the root's crate, if that can name it.
    pub fn path_from(&self, project: &Project, root: &Tested) -> Option<String> {
        let is_own = root.package == *self.package.name;
        let is_inside = |it: &&Target| match &root.place.binary {
            Some(binary) => !is_library(it) && it.name == *binary,
            None => is_library(it),
        };
        let library = self.targets.iter().find(|it| is_library(it));
        let krate = match library {
            _ if is_own && self.targets.iter().any(is_inside) => "crate".to_owned(),
            Some(library) if is_own => library.name.clone(),
            Some(library) => {
                let user = project
                    .packages
                    .iter()
                    .find(|it| *it.name == root.package)?;
                let mut dependencies = user.dependencies.iter();
                let dependency = dependencies.find(|it| {
                    it.name == *self.package.name && it.kind == DependencyKind::Normal
                })?;
                dependency.rename.as_ref().unwrap_or(&library.name).clone()
            }
            None => return None,
        };
        Some(format!("{}::{}", krate.replace('-', "_"), self.module))
    }

    /// From the package's folder.
    pub fn schema_path(&self) -> String {
        format!("schemas/{}.toml", self.package.name)
    }

    pub fn invocation(&self) -> Invocation {
        Invocation {
            package: self.package.name.to_string(),
            module: self.module.clone(),
            file: PathBuf::from(&self.package.manifest_path).with_file_name(self.schema_path()),
        }
    }
}

/// As few homes as the roots need, each with its roots. One is enough if all can name one crate.
pub fn propose_homes<'p, 't>(
    project: &'p Project,
    mut roots: Vec<&'t Tested>,
) -> Vec<(Home<'p>, Vec<&'t Tested>)> {
    let mut homes = Vec::new();
    loop {
        let candidates = project.packages.iter().map(|package| {
            let home = home_in(package, &roots);
            let sees = |root: &&Tested| home.path_from(project, root).is_some();
            let served: Vec<_> = roots.iter().copied().filter(sees).collect();
            (home, served)
        });
        let best = candidates.min_by_key(|(home, served)| {
            let has_all = served.iter().all(|it| it.package == *home.package.name);
            // More crates can add a root later to the schema of a library that more depend on.
            let uses = |it: &&Package| depends_on(it, &home.package.name);
            let users = project.packages.iter().filter(uses).count();
            Reverse((served.len(), has_all, users))
        });
        let Some((home, served)) = best.filter(|(_, served)| !served.is_empty()) else {
            return homes;
        };
        roots.retain(|root| !served.iter().any(|it| std::ptr::eq(*it, *root)));
        homes.push((home, served));
    }
}

fn home_in<'p>(package: &'p Package, roots: &[&Tested]) -> Home<'p> {
    let has = |target: &Target, root: &Tested| {
        root.package == *package.name
            && !is_library(target)
            && root.place.binary.as_ref() == Some(&target.name)
    };
    let mut targets: Vec<_> = package.targets.iter().collect();
    targets.retain(|target| roots.iter().any(|root| has(target, root)));
    let is_enough = matches!(targets[..], [only] if roots.iter().all(|root| has(only, root)));
    if let (Some(library), false) = (package.targets.iter().find(|it| is_library(it)), is_enough) {
        targets = vec![library];
    }
    let is_free = |name: &&str| !targets.iter().any(|it| declares(&source(it), name));
    let module = MODULE_NAMES
        .into_iter()
        .find(is_free)
        .unwrap_or(MODULE_NAMES[0]);
    Home {
        package,
        targets,
        module: module.to_owned(),
    }
}

/// The home of a `schema!` that the code has, if that is at the top of a crate.
pub fn find_home<'p>(project: &'p Project, schema: &Invocation) -> Option<Home<'p>> {
    let package = project
        .packages
        .iter()
        .find(|it| *it.name == schema.package)?;
    let module = format!("mod {} =", schema.module);
    let invokes = |line: &str| !line.starts_with([' ', '\t', '/']) && line.contains(&module);
    let targets = package
        .targets
        .iter()
        .filter(|it| source(it).lines().any(invokes));
    Some(Home {
        package,
        targets: targets.collect(),
        module: schema.module.clone(),
    })
}

fn source(target: &Target) -> String {
    fs::read_to_string(&target.src_path).unwrap_or_default()
}

/// Whether a crate's top may have a module of this name, its own or an imported one.
fn declares(source: &str, name: &str) -> bool {
    source.split(';').any(|item| {
        let words = Vec::from_iter(item.split(|it: char| !it.is_alphanumeric() && it != '_'));
        words.windows(2).any(|it| it == ["mod", name])
            || words.contains(&"use") && words.contains(&name)
    })
}
