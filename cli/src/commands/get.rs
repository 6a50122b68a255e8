use super::Outcome;
use crate::saves::{self, Access, show};
use crate::terminal::{self, safe};
use savegame::__private::quoted;
use savegame::value::PartKind;
use savegame::{ErrorKind, Section};
use savegame_desk::tools;
use std::io::Write;
use std::path::PathBuf;

/// Print one value of a save, or all that a path with `*` leads to
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Such as `bag[0].count`, `scores["Ann"]` or `bag[*].count`
    #[arg(default_value = ".")]
    path: String,
    /// The section to read, where `*` is any text [default: the main or the only one]
    #[arg(short, long, value_name = "NAME")]
    section: Option<String>,
    /// Print JSON, also for a lone string or integer, which is otherwise bare
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let document = args.access.open(&args.file)?;
    let sections = saves::choose_sections(&document, args.section.as_deref())?;
    let (name, section) = sections[0];
    let names_many = args.section.as_ref().is_some_and(|it| it != name);
    if names_many || tools::is_pattern(&args.path) {
        return args
            .print_matches(&sections, names_many)
            .map(|()| Outcome::Fine);
    }
    let value = args.access.value(&args.file, name, section)?;
    let part = value.get(&args.path)?;
    match part.kind() {
        PartKind::String(text) if !args.json => show::line(safe(text))?,
        PartKind::Unsigned(number) if !args.json => show::line(number)?,
        PartKind::Signed(number) if !args.json => show::line(number)?,
        _ => show::line(format_args!("{part:#}"))?,
    }
    Ok(Outcome::Fine)
}

impl Args {
    fn print_matches(
        &self,
        sections: &[(&str, &Section)],
        shows_section: bool,
    ) -> anyhow::Result<()> {
        let (mut out, mut count, mut first_miss) = (terminal::stdout(), 0, None);
        for &(name, section) in sections {
            let value = self.access.value(&self.file, name, section)?;
            let found = match tools::matches(value.root(), &self.path) {
                Err(error) if error.kind() == ErrorKind::Missing => {
                    first_miss.get_or_insert(error);
                    continue;
                }
                found => found?,
            };
            for tools::Match { path, part, .. } in found {
                let path = if path.is_empty() { "." } else { &path };
                let start = if count == 0 { '[' } else { ',' };
                count += 1;
                match (self.json, shows_section) {
                    (true, _) => write!(
                        out,
                        "{start}\n  {{\"section\": {}, \"path\": {}, \"value\": {part}}}",
                        quoted(name),
                        quoted(path)
                    )?,
                    (false, true) => writeln!(out, "{}: {path}: {part}", safe(name))?,
                    (false, false) => writeln!(out, "{path}: {part}")?,
                }
            }
        }
        match first_miss {
            Some(error) if count == 0 => return Err(error.into()),
            _ if self.json => writeln!(out, "\n]")?,
            _ => {}
        }
        Ok(out.flush()?)
    }
}
