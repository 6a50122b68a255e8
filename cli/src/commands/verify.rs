use super::Outcome;
use crate::saves::show;
use crate::saves::{self, Access, Verdict, earlier};
use crate::terminal::safe;
use anyhow::{Result, bail};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Check saves: every checksum, the signature, and that each value fits its shape
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let has_keys = args.access.keys()?.is_some();
    let (mut worst, mut rows) = (Verdict::Sound, Vec::new());
    let mut hints = Vec::new();
    for (path, number) in args.files.iter().zip(1..) {
        let verb = format!("{number}/{}: checking", args.files.len());
        let checked = saves::while_showing(&verb, path, || check(&args.access, path, has_keys));
        let (verdict, detail) =
            checked.unwrap_or_else(|error| (Verdict::Unchecked, Some(format!("{error:#}"))));
        worst = worst.max(verdict);
        if verdict != Verdict::Sound {
            hints.extend(earlier::hint(path, &args.access));
        }
        if args.json {
            rows.push(json!({ "file": path.to_string_lossy(), "status": verdict.name(), "detail": detail }));
            continue;
        }
        let style = verdict.style();
        let detail = safe(detail.map(|it| format!(": {it}")).unwrap_or_default());
        show::line(format_args!(
            "{}: {style}{}{style:#}{detail}",
            safe(path.display()),
            verdict.name()
        ))?;
    }
    if args.json {
        show::json(&rows)?;
    }
    hints.iter().for_each(show::note);
    if worst == Verdict::Unchecked {
        bail!("not every file could be checked");
    }
    Ok(Outcome::finding_if(worst == Verdict::Bad))
}

fn check(access: &Access, path: &Path, has_keys: bool) -> Result<(Verdict, Option<String>)> {
    let diagnosis = access.diagnose(path, &saves::read(path)?)?;
    let is_signed = diagnosis.header.is_some_and(|it| it.protection().is_some());
    let caveat =
        (is_signed && !has_keys).then(|| "without a key, its signature was not checked".to_owned());
    let problem = diagnosis.problem.as_ref();
    Ok((Verdict::of(problem), problem.map(saves::explain).or(caveat)))
}
