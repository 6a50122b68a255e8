use super::Outcome;
use crate::workflow::answers::confirm;
use crate::workflow::edit::Editor;
use crate::workflow::file::{SchemaFile, last, shown};
use crate::workflow::init::{Additions, Home, find_home, propose_homes};
use crate::workflow::live::Live;
use crate::workflow::probe::{Invocation, Survey, Tested};
use crate::workflow::project::{Project, Roots, Selection, Task};
use crate::workflow::{counted, optional, say, serde_fields};
use anyhow::{Result, ensure};

/// Write version 1 of a schema from the code
///
/// It creates the file that `schema!` names. Where there is no `schema!` yet, it creates
/// schemas/PACKAGE.toml and offers to add the lines that the code needs.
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
    /// Add the `schema!` and the `#[save(schema = ..)]` lines to the code, without asking
    #[arg(long)]
    edit: bool,
    #[command(flatten)]
    crates: Selection,
}

/// A schema that the code names, or is about to.
struct Planned<'p, 't> {
    schema: Invocation,
    home: Option<Home<'p>>,
    roots: Vec<&'t Tested>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = args.crates.resolve()?;
    let mut survey = Survey::take(&project, Roots::Bound)?;
    if survey.awaits_a_schema() {
        survey = Survey::take(&project, Roots::Unbound)?;
    }
    let tested = survey.test(&Task::Shapes)?;
    let is_proposed = survey.schemas.is_empty();
    let plans = match is_proposed {
        true => args.propose(&project, &tested)?,
        false => args.complete(&project, &tested, survey.schemas.clone())?,
    };
    let (mut staged, mut lines, mut additions) = (Vec::new(), Vec::new(), Additions::default());
    let all: Vec<_> = plans.iter().map(|plan| &plan.schema).collect();
    for Planned {
        schema,
        home,
        roots,
    } in plans.iter().filter(|plan| !plan.roots.is_empty())
    {
        let mut unmarked: Vec<_> = roots.iter().filter(|it| !it.is_root).collect();
        if let Some(mut file) = SchemaFile::vacant(&schema.file)? {
            let name = args
                .name
                .clone()
                .unwrap_or_else(|| default_name(schema, &all));
            let live = survey.live(roots.iter().copied(), &tested, None)?;
            lines.push(args.stage(&mut file, &name, &live)?);
            lines.extend(optional::record(&mut file, &live, &Default::default())?);
            staged.push((file, live));
        } else {
            let file = SchemaFile::read(&schema.file)?;
            let recorded = last(&file.compile()?).types.by_name();
            unmarked.retain(|it| recorded.contains_key(&it.name));
            if is_proposed || !unmarked.is_empty() {
                lines.push(format!("{}: it exists, and stays as it is", file.name()));
            }
        }
        if let Some(home) = home.as_ref().filter(|_| is_proposed) {
            additions.add_schema_macro(home)?;
        }
        for root in unmarked {
            let path = home.as_ref().and_then(|it| it.path_from(&project, root));
            additions.add_attribute(&project, root, &schema.module, path);
        }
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
    if is_proposed && staged.len() > 1 {
        lines.push(SEVERAL_HOMES.to_owned());
    }
    for (file, live) in &mut staged {
        file.write()?;
        lines.extend(serde_fields::write(file, live)?);
    }
    say(lines.join("\n"))?;
    args.offer(&additions)?;
    Ok(Outcome::Fine)
}

const SEVERAL_HOMES: &str = "note: no one crate is a dependency of all the roots' crates, so there are \
    several schemas. For one, delete them, make those crates depend on one library that uses \
    savegame, and run this again";

impl Args {
    /// For a project that has no `schema!`.
    fn propose<'p, 't>(
        &self,
        project: &'p Project,
        tested: &'t [Tested],
    ) -> Result<Vec<Planned<'p, 't>>> {
        let mut roots = self.roots(tested, None)?;
        if roots.is_empty() {
            roots = outermost(tested);
        }
        ensure!(
            !roots.is_empty(),
            "no type derives `SaveGame`; add that to the types that the game saves"
        );
        let plan = |(home, roots): (Home<'p>, _)| Planned {
            schema: home.invocation(),
            home: Some(home),
            roots,
        };
        Ok(propose_homes(project, roots)
            .into_iter()
            .map(plan)
            .collect())
    }

    /// For the `schema!`s that a project has.
    fn complete<'p, 't>(
        &self,
        project: &'p Project,
        tested: &'t [Tested],
        schemas: Vec<Invocation>,
    ) -> Result<Vec<Planned<'p, 't>>> {
        let is_only = schemas.len() == 1;
        let plan = |schema: Invocation| {
            let is_vacant = SchemaFile::vacant(&schema.file)?.is_some();
            let mut roots = match is_vacant || is_only {
                true => self.roots(tested, Some(&schema))?,
                false => Vec::new(),
            };
            // Beside a schema that exists, these are the roots that may still lack their line.
            if is_only && (roots.is_empty() || !is_vacant) {
                roots.extend(outermost(tested));
            }
            ensure!(
                !roots.is_empty() || !is_vacant,
                "{} would have no root; add `#[derive(SaveGame)]` and `#[save(schema = {})]` to the \
                 type that the game saves",
                shown(&schema.file),
                schema.module
            );
            let home = find_home(project, &schema);
            Ok(Planned {
                schema,
                home,
                roots,
            })
        };
        schemas.into_iter().map(plan).collect()
    }

    /// The types that name the schema, and those of `--root`.
    fn roots<'t>(
        &self,
        tested: &'t [Tested],
        schema: Option<&Invocation>,
    ) -> Result<Vec<&'t Tested>> {
        let is_own = |it: &&Tested| match &it.schema {
            Some(file) => schema.is_none_or(|schema| *file == schema.file),
            None => it.is_root,
        };
        let mut roots: Vec<_> = tested.iter().filter(is_own).collect();
        for name in &self.root {
            roots.extend(free(tested).filter(|it| it.name == *name));
            ensure!(
                roots.iter().any(|it| it.name == *name),
                "no type that is not generic is saved as `{name}`; derive `SaveGame` on it"
            );
        }
        Ok(roots)
    }

    /// Gives the line that says what the file will hold.
    fn stage(&self, file: &mut SchemaFile, name: &str, live: &Live) -> Result<String> {
        let mut editor = Editor::new(&live.first_version(name))?;
        if self.draft {
            editor.begin_draft();
        }
        let types = last(&file.stage(&editor.text(), live)?)
            .types
            .iter()
            .count();
        Ok(format!(
            "{}: wrote version 1, with {} under `{}`",
            file.name(),
            counted(types, "type"),
            Vec::from_iter(live.roots.clone()).join("`, `")
        ))
    }

    fn offer(&self, additions: &Additions) -> Result<()> {
        let lines = additions.lines();
        if !lines.is_empty() {
            say(format_args!(
                "\nthe code needs these lines:\n  {}\n",
                lines.join("\n  ")
            ))?;
            if self.edit || confirm("add them now?")? {
                additions.write()?;
                say(format_args!("added {}", counted(lines.len(), "line")))?;
            } else {
                say("add them, or run this again with `--edit`")?;
            }
        }
        if !additions.by_hand.is_empty() {
            let lines = Vec::from_iter(additions.by_hand.iter().map(String::as_str));
            say(format_args!(
                "\nadd these yourself:\n  {}",
                lines.join("\n  ")
            ))?;
        }
        Ok(())
    }
}

/// The types that could be roots, and belong to no schema.
fn free(tested: &[Tested]) -> impl Iterator<Item = &Tested> {
    tested
        .iter()
        .filter(|it| it.schema.is_none() && it.is_concrete())
}

/// Those of them that no other type holds.
fn outermost(tested: &[Tested]) -> Vec<&Tested> {
    let holds = |a: &Tested, b: &Tested| a.types.iter().any(|it| it.name == b.name);
    let is_top = |it: &&Tested| tested.iter().all(|top| !holds(top, it) || holds(it, top));
    free(tested).filter(is_top).collect()
}

fn default_name(schema: &Invocation, all: &[&Invocation]) -> String {
    let (package, stem) = (&schema.package, schema.file.file_stem().unwrap_or_default());
    match stem.to_string_lossy() {
        _ if all.iter().filter(|it| it.package == *package).count() == 1 => package.clone(),
        stem if stem.starts_with(package) => stem.into(),
        stem => format!("{package}-{stem}"),
    }
}
