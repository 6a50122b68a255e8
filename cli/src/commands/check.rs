use super::Outcome;
use crate::terminal::BAD;
use crate::workflow::file::{Invalid, SchemaFile, last};
use crate::workflow::live::Live;
use crate::workflow::probe::Survey;
use crate::workflow::project::{Roots, Selection, Task};
use crate::workflow::samples::{self, Show};
use crate::workflow::{optional, say, serde_fields, tell};
use annotate_snippets::Level;
use anyhow::Result;
use savegame_codegen::schema::model::Schema;

/// Check the schema against the code and the sample saves, for CI; it writes nothing
#[derive(clap::Args)]
pub struct Args {
    /// Also require that every version is sealed, and has its samples and expected values
    #[arg(long)]
    release: bool,
    #[command(flatten)]
    crates: Selection,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = args.crates.resolve()?;
    let survey = Survey::take(&project, Roots::Bound)?;
    let schemas = match survey.schemas() {
        // An edit of a sealed version is among the mistakes, and is what CI is there to find.
        Err(error) if error.is::<Invalid>() => return Ok(Outcome::Finding),
        other => other?,
    };
    let mut findings = 0;
    for (file, live) in &schemas {
        findings += args.check_schema(&survey, file, live)?;
    }
    if findings > 0 {
        return Ok(Outcome::Finding);
    }
    let task = match args.release {
        true => Task::AuditSamples(survey.root_hashes()),
        false => Task::CheckSamples(survey.root_hashes()),
    };
    let verdict = samples::run(&survey, &task, Show::Everything)?;
    for gap in &verdict.gaps {
        tell(format_args!("{BAD}error:{BAD:#} {gap}"));
    }
    Ok(Outcome::finding_if(
        verdict.has_failed || !verdict.gaps.is_empty(),
    ))
}

impl Args {
    /// Shows what is wrong, and counts it.
    fn check_schema(&self, survey: &Survey<'_>, file: &SchemaFile, live: &Live) -> Result<usize> {
        let schema = file.compile()?;
        let mut findings = file.report_unwritten(&schema, &Level::ERROR);
        warn_of_overflow(file, &schema);
        findings += survey.report_untied(file, &schema, live);
        findings += optional::check(file, &schema, live);
        findings += serde_fields::check(file, &schema, live, self.release)?;
        let (latest, number) = (last(&schema), last(&schema).number);
        let differences = live.differences(&latest.types);
        if !differences.is_empty() {
            let title =
                format!("the code differs from version {number}; run `cargo savegame record`");
            file.report(Level::ERROR, &title, &latest.span, &differences);
            findings += 1;
        }
        let versions = schema.written_versions().map(|(_, version)| version);
        for version in versions.filter(|it| self.release && it.seal.is_none()) {
            let state = if version.draft {
                "a draft"
            } else {
                "not sealed"
            };
            let title = format!(
                "version {} is {state}; run `cargo savegame release`",
                version.number
            );
            file.report(Level::ERROR, &title, &version.span, &[]);
            findings += 1;
        }
        if findings == 0 {
            say(format_args!(
                "{}: version {number} equals the code",
                file.name()
            ))?;
        }
        Ok(findings)
    }
}

/// These are no findings, because only the author knows how large the values get.
fn warn_of_overflow(file: &SchemaFile, schema: &Schema) {
    for expr in schema.versions.iter().flat_map(|it| it.exprs()) {
        for unguarded in &expr.unguarded {
            file.report(
                Level::WARNING,
                &unguarded.to_string(),
                &expr.span,
                &[unguarded.fix()],
            );
        }
    }
}
