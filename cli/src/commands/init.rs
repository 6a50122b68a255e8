use super::Outcome;
use crate::workflow::edit::Editor;
use crate::workflow::file::{SchemaFile, last, shown};
use crate::workflow::probe::{Invocation, Survey, Tested};
use crate::workflow::project::{Project, Roots, Selection, Task};
use crate::workflow::{counted, optional, say};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Write version 1 of a schema from the code
///
/// It creates the file that `schema!` names. Where there is no `schema!` yet, it creates
/// schemas/PACKAGE.toml and prints the lines to add.
#[derive(clap::Args)]
pub struct Args {
    /// A type that the game saves, where none has `#[save(schema = ..)]` yet [default: each saved
    /// type that no other holds]
    #[arg(long, value_name = "TYPE")]
    root: Vec<String>,
    /// The name that is stamped into every save [default: the package's]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Make version 1 a draft, which the code may run ahead of
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    crates: Selection,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = args.crates.resolve()?;
    let mut survey = Survey::take(&project, Roots::Bound)?;
    if survey.awaits_a_schema() {
        survey = Survey::take(&project, Roots::Unbound)?;
    }
    let tested = survey.test(&Task::Candidates)?;
    let proposed = match survey.schemas.is_empty() {
        true => Some(propose(&project, &tested)?),
        false => None,
    };
    let all: Vec<_> = survey.schemas.iter().chain(&proposed).collect();
    let (mut staged, mut lines) = (Vec::new(), Vec::new());
    for &schema in &all {
        let vacant = SchemaFile::vacant(&schema.file)?;
        if vacant.is_none() && proposed.is_none() {
            continue;
        }
        let roots = args.roots_of(schema, &tested, all.len())?;
        if let Some(mut file) = vacant {
            let live = survey.live(roots.iter().copied(), None)?;
            let name = args
                .name
                .clone()
                .unwrap_or_else(|| default_name(schema, &all));
            let mut editor = Editor::new(&live.first_version(&name))?;
            if args.draft {
                editor.begin_draft();
            }
            let types = last(&file.stage(&editor.text(), &live)?)
                .types
                .iter()
                .count();
            let optional = optional::record(&mut file, &live, &Default::default())?;
            let (types, roots) = (
                counted(types, "type"),
                Vec::from_iter(live.roots).join("`, `"),
            );
            lines.push(format!(
                "{}: wrote version 1, with {types} under `{roots}`",
                file.name()
            ));
            lines.extend(optional);
            staged.push(file);
        } else {
            lines.push(format!(
                "{}: it exists, and stays as it is",
                shown(&schema.file)
            ));
        }
        lines.extend(still_to_add(schema, proposed.is_some(), &roots));
    }
    let files: Vec<_> = all.iter().map(|schema| shown(&schema.file)).collect();
    ensure!(
        !lines.is_empty(),
        "there is a schema already, in {}; run `cargo savegame record` to bring it up to date",
        files.join(" and ")
    );
    ensure!(
        args.name.is_none() || staged.len() < 2,
        "two schemas cannot share a `--name`; leave it out, and edit the names afterwards"
    );
    staged.iter_mut().try_for_each(SchemaFile::write)?;
    say(lines.join("\n"))?;
    Ok(Outcome::Fine)
}

impl Args {
    fn roots_of<'t>(
        &self,
        schema: &Invocation,
        tested: &'t [Tested],
        schemas: usize,
    ) -> Result<Vec<&'t Tested>> {
        let free = || {
            tested
                .iter()
                .filter(|it| it.schema.is_none() && it.is_concrete())
        };
        let is_own = |it: &&Tested| match &it.schema {
            Some(file) => *file == schema.file,
            None => it.is_root,
        };
        let mut roots: Vec<_> = tested.iter().filter(is_own).collect();
        for name in &self.root {
            roots.extend(free().filter(|it| it.name == *name));
            ensure!(
                roots.iter().any(|it| it.name == *name),
                "no type that is not generic is saved as `{name}`; derive `SaveGame` on it"
            );
        }
        if roots.is_empty() && schemas == 1 {
            let holds = |a: &Tested, b: &Tested| a.types.iter().any(|it| it.name == b.name);
            let is_top = |it: &&Tested| tested.iter().all(|top| !holds(top, it) || holds(it, top));
            roots.extend(free().filter(is_top));
        }
        ensure!(
            !roots.is_empty(),
            "{} would have no root; add `#[derive(SaveGame)]` and `#[save(schema = {})]` to the \
             type that the game saves",
            shown(&schema.file),
            schema.module
        );
        Ok(roots)
    }
}

/// The `schema!` for a project that has none.
fn propose(project: &Project, tested: &[Tested]) -> Result<Invocation> {
    let saves = |name: &str| tested.iter().any(|it| it.package == name);
    let packages: Vec<_> = project
        .packages
        .iter()
        .filter(|it| saves(&it.name))
        .collect();
    let package = match packages[..] {
        [one] => one,
        [] => bail!("no type derives `SaveGame`; add that to the types that the game saves"),
        _ => bail!("several packages have saved types; name one with `--package`"),
    };
    let manifest = PathBuf::from(&package.manifest_path);
    Ok(Invocation {
        package: package.name.to_string(),
        module: "save".to_owned(),
        file: manifest.with_file_name(proposed_path(&package.name)),
    })
}

fn proposed_path(package: &str) -> String {
    format!("schemas/{package}.toml")
}

fn default_name(schema: &Invocation, all: &[&Invocation]) -> String {
    let (package, stem) = (&schema.package, schema.file.file_stem().unwrap_or_default());
    match stem.to_string_lossy() {
        _ if all.iter().filter(|it| it.package == *package).count() == 1 => package.clone(),
        stem if stem.starts_with(package) => stem.into(),
        stem => format!("{package}-{stem}"),
    }
}

fn still_to_add(schema: &Invocation, is_proposed: bool, roots: &[&Tested]) -> Vec<String> {
    let (mut lines, module) = (Vec::new(), &schema.module);
    if is_proposed {
        let path = proposed_path(&schema.package);
        lines.push(format!(
            "\nadd this to main.rs or lib.rs:\n\n    savegame::schema!(pub mod {module} = \"{path}\");"
        ));
    }
    let unmarked = roots.iter().filter(|it| !it.is_root).map(|it| &*it.name);
    let unmarked = Vec::from_iter(unmarked.collect::<BTreeSet<_>>()).join("`, `");
    if !unmarked.is_empty() {
        lines.push(format!(
            "\nadd this below the derive of `{unmarked}`, with the path to `{module}` from there:\
             \n\n    #[save(schema = {module})]"
        ));
    }
    lines
}
