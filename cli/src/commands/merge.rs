use super::Outcome;
use crate::workflow::answers::MergeFlags;
use crate::workflow::file::{SchemaFile, shown};
use crate::workflow::merge::{merge, samples};
use crate::workflow::{counted, say, serde_fields, tell};
use annotate_snippets::Level;
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::MetadataCommand;
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::Schema;
use std::fs;
use std::path::{Path, PathBuf};

/// Take another branch's schema, and the samples beside it, into this one
///
/// Afterwards a save from either branch loads, and gets the changes that it lacks. Where a change
/// reads or writes what the other side writes, it asks. Without a terminal it then writes nothing,
/// and names the flags that answer. It builds nothing.
#[derive(clap::Args)]
pub struct Args {
    /// The schema file as the other branch has it
    #[arg(value_name = "OTHER")]
    other: PathBuf,
    /// This branch's schema file [default: the one of the same schema in `schemas/`, here or in a
    /// member of the workspace]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// What the schema calls the other branch, such as `hotfix`
    #[arg(long)]
    name: Option<String>,
    /// Write the result even if it has mistakes, for you to correct
    #[arg(long)]
    by_hand: bool,
    #[command(flatten)]
    answers: MergeFlags,
}

pub fn run(args: Args) -> Result<Outcome> {
    ensure!(
        args.other.is_file(),
        "`{}` is not a file; check the other branch out, as with `git worktree add ../hotfix \
         hotfix`, and give the path of its schema file there",
        args.other.display()
    );
    let theirs = SchemaFile::read(&args.other)?;
    let mut ours = match &args.schema {
        Some(path) => SchemaFile::read(path)?,
        None => SchemaFile::read(&find_ours(&theirs)?)?,
    };
    let mut answers = args.answers.into_answers();
    let Some(merged) = merge(&ours, &theirs, args.name.as_deref(), &mut answers)? else {
        answers.report_unanswered();
        tell("nothing was written; add a flag for each question, or run this on a terminal");
        return Ok(Outcome::Finding);
    };
    answers.check_all_used()?;
    let source = Source::new(ours.name(), &merged.text);
    let schema = Schema::compile(&source);
    if let (Err(error), false) = (&schema, args.by_hand) {
        bail!(
            "{} is unchanged, because the result would have this mistake; give other answers, or \
             add `--by-hand` and correct it:\n{error}",
            ours.name()
        );
    }
    // The samples come first, since a second run with the schema merged would add no branch.
    let samples = samples::missing(&ours.path, &theirs.path, &merged.homes)?;
    samples::write(&samples)?;
    serde_fields::bring_along(&ours.path, &theirs.path)?;
    if !merged.lines.is_empty() {
        ours.source = source;
        ours.write()?;
    }
    match &merged.lines[..] {
        [] => say(format_args!(
            "{}: has every version of {}",
            ours.name(),
            theirs.name()
        ))?,
        lines => say(format_args!(
            "{}: merged {}\n  {}",
            ours.name(),
            theirs.name(),
            lines.join("\n  ")
        ))?,
    }
    let [our_folder, their_folder] = [&ours, &theirs].map(|it| it.path.with_extension("samples"));
    match their_folder.exists() {
        true => say(format_args!(
            "{}: added {}",
            shown(&our_folder),
            counted(samples.len(), "sample")
        ))?,
        false => say(format_args!(
            "there is no {}, so no samples came along",
            shown(&their_folder)
        ))?,
    }
    let Ok(schema) = ours.compile() else {
        return Ok(Outcome::Finding);
    };
    ours.report_unwritten(&schema, &Level::WARNING);
    Ok(Outcome::Fine)
}

/// The other file of the same schema: in this folder's `schemas/`, or else in a member's.
fn find_ours(theirs: &SchemaFile) -> Result<PathBuf> {
    let (name, other) = (theirs.compile()?.name, fs::canonicalize(&theirs.path).ok());
    let is_ours = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "toml")
            && fs::canonicalize(path).ok() != other
            && may_be_of(path, &name)
    };
    let in_package = |folder: &Path| {
        let files = fs::read_dir(folder.join("schemas"))
            .into_iter()
            .flatten()
            .flatten();
        files.map(|it| it.path()).filter(is_ours)
    };
    let mut files = Vec::from_iter(in_package(Path::new("")));
    if files.is_empty()
        && let Ok(workspace) = MetadataCommand::new().no_deps().exec()
    {
        let folders = workspace
            .packages
            .iter()
            .filter_map(|it| it.manifest_path.parent());
        files.extend(folders.flat_map(|it| in_package(it.as_std_path())));
    }
    let only = files.pop().filter(|_| files.is_empty());
    only.with_context(|| {
        format!(
            "no single other file of the schema {name:?} is in `schemas/`, here or in a member of \
             the workspace; name ours with `--schema`"
        )
    })
}

/// A file that does not parse counts, so that its mistakes are shown.
fn may_be_of(path: &Path, name: &str) -> bool {
    let text = fs::read_to_string(path).unwrap_or_default();
    let document = text.parse::<toml_edit::DocumentMut>().ok();
    document.is_none_or(|it| it.get("name").and_then(|it| it.as_str()) == Some(name))
}
