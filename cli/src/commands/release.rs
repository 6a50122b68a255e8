use super::Outcome;
use super::record::record_all;
use crate::workflow::answers::Flags;
use crate::workflow::edit::Editor;
use crate::workflow::file::SchemaFile;
use crate::workflow::live::Live;
use crate::workflow::probe::Survey;
use crate::workflow::project::{Roots, Selection, Task};
use crate::workflow::record::NewVersion;
use crate::workflow::samples::{self, Show};
use crate::workflow::{optional, say, serde_fields, tell};
use annotate_snippets::Level;
use anyhow::Result;

/// Record, end the draft, seal, and write sample saves with their expected values
///
/// Run it before players get a build, and commit what it writes. It can be run again.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    answers: Flags,
    #[command(flatten)]
    crates: Selection,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = args.crates.resolve()?;
    let survey = Survey::take(&project, Roots::Bound)?;
    let mut schemas = survey.schemas()?;
    if record_all(&mut schemas, NewVersion::Final, args.answers)? == Outcome::Finding {
        return Ok(Outcome::Finding);
    }
    let mut findings = 0;
    for (file, live) in &schemas {
        let schema = file.compile()?;
        findings += file.report_unwritten(&schema, &Level::ERROR);
        findings += survey.report_untied(file, &schema, live);
        findings += optional::check(file, &schema, live);
        findings += serde_fields::report_missed_steps(file, &schema)?;
    }
    // A version is sealed only once it has taken the samples of those before it.
    let earlier = Task::RehearseSamples(survey.root_hashes());
    if findings > 0 || samples::run(&survey, &earlier, Show::Failures)?.has_failed {
        tell("nothing was sealed; correct that, and run `cargo savegame release` again");
        return Ok(Outcome::Finding);
    }
    for (file, live) in &mut schemas {
        seal(file, live)?;
    }
    // A sample is a document of all roots, so each has its values before any result is written down.
    let values = Task::GenerateSamples(survey.root_hashes());
    if samples::run(&survey, &values, Show::Failures)?.has_failed {
        return Ok(Outcome::Finding);
    }
    let new = Task::WriteSamples(survey.root_hashes());
    Ok(Outcome::finding_if(
        samples::run(&survey, &new, Show::Everything)?.has_failed,
    ))
}

/// Players may get saves of any version that a released build can write, so each is sealed.
fn seal(file: &mut SchemaFile, live: &Live) -> Result<()> {
    let schema = file.compile()?;
    let mut editor = Editor::new(file.source.text())?;
    let mut lines = Vec::new();
    let unsealed = schema.written_versions().filter(|it| it.1.seal.is_none());
    for (branch, version) in unsealed {
        let (number, seal) = (version.number, schema.line(branch).seal(version));
        let id = match branch {
            None => serde_fields::released_id(file, &schema, version)?,
            Some(_) => version.id,
        };
        editor.seal(branch, number, seal, id);
        let owner = branch.map(|index| format!(" of `{}`", schema.branches[index].name));
        let owner = owner.unwrap_or_default();
        lines.push(format!("{}: sealed version {number}{owner}", file.name()));
    }
    if !lines.is_empty() {
        let records = serde_fields::unsealed_files(file, &schema);
        file.stage(&editor.text(), live)?;
        file.write()?;
        serde_fields::rename_files(file, &records)?;
        say(lines.join("\n"))?;
    }
    Ok(())
}
