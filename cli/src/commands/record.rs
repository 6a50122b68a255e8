use super::Outcome;
use crate::workflow::answers::Flags;
use crate::workflow::file::SchemaFile;
use crate::workflow::live::Live;
use crate::workflow::probe::Survey;
use crate::workflow::project::{Roots, Selection};
use crate::workflow::record::{NewVersion, record};
use crate::workflow::{optional, say, serde_fields, tell};
use annotate_snippets::Level;
use anyhow::Result;

/// Bring the schema up to date with the code
///
/// It amends a draft or a version with an unwritten `expr`, or else adds a version. Where a rename,
/// a move or a loss of data is possible, it asks. Without a terminal it then writes nothing, and
/// names the flags that answer.
#[derive(clap::Args)]
pub struct Args {
    /// Open a draft, which the code may run ahead of until `release`
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    answers: Flags,
    #[command(flatten)]
    crates: Selection,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = args.crates.resolve()?;
    let survey = Survey::take(&project, Roots::Bound)?;
    let mut schemas = survey.schemas()?;
    let new_version = match args.draft {
        true => NewVersion::Draft,
        false => NewVersion::Final,
    };
    if record_all(&mut schemas, new_version, args.answers)? == Outcome::Finding {
        return Ok(Outcome::Finding);
    }
    let mut findings = 0;
    for (file, live) in &schemas {
        let schema = file.compile()?;
        file.report_unwritten(&schema, &Level::WARNING);
        findings += survey.report_untied(file, &schema, live);
        findings += optional::check(file, &schema, live);
    }
    Ok(Outcome::finding_if(findings > 0))
}

/// Writes every schema, or none while a question about any of them is open.
pub fn record_all(
    schemas: &mut [(SchemaFile, Live)],
    new_version: NewVersion,
    flags: Flags,
) -> Result<Outcome> {
    let (mut answers, mut lines) = (flags.into_answers(), Vec::new());
    let mut records = Vec::new();
    for (file, live) in schemas.iter_mut() {
        records.push(serde_fields::unsealed_files(file, &file.compile()?));
        let changes = |file: &mut _| record(file, live, new_version, &mut answers);
        lines.extend(optional::record_around(file, live, changes)?);
    }
    if answers.report_unanswered() {
        tell("nothing was written; add a flag for each question, or run this on a terminal");
        return Ok(Outcome::Finding);
    }
    answers.check_all_used()?;
    for ((file, live), records) in schemas.iter_mut().zip(&records) {
        lines.extend(serde_fields::declare_changes(file, live, records)?);
    }
    for ((file, live), records) in schemas.iter_mut().zip(records) {
        file.write()?;
        serde_fields::rename_files(file, &records)?;
        lines.extend(serde_fields::write(file, live)?);
    }
    say(lines.join("\n"))?;
    Ok(Outcome::Fine)
}
