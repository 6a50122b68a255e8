//! One file for each command. Its `Args` has the help text, and its `run` does the work.

mod check;
mod completions;
mod diff;
mod earlier;
mod expand;
mod export;
mod get;
mod import;
mod import_unreal;
mod init;
mod inspect;
mod list;
mod merge;
mod migrate;
mod put_back;
mod record;
mod release;
mod salvage;
mod set;
mod size;
mod verify;

/// How a command that could run ended. One that could not returns an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Fine,
    /// Drift, damage or a difference.
    Finding,
}

impl Outcome {
    fn finding_if(is_found: bool) -> Self {
        if is_found { Self::Finding } else { Self::Fine }
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Record(record::Args),
    Release(release::Args),
    Merge(merge::Args),
    Check(check::Args),
    Expand(expand::Args),
    Inspect(inspect::Args),
    Verify(verify::Args),
    List(list::Args),
    Earlier(earlier::Args),
    PutBack(put_back::Args),
    Size(size::Args),
    Export(export::Args),
    Import(import::Args),
    Get(get::Args),
    Set(set::Args),
    Diff(diff::Args),
    Salvage(salvage::Args),
    Migrate(migrate::Args),
    ImportUnreal(import_unreal::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Record(args) => record::run(args),
            Self::Release(args) => release::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Check(args) => check::run(args),
            Self::Expand(args) => expand::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Verify(args) => verify::run(args),
            Self::List(args) => list::run(args),
            Self::Earlier(args) => earlier::run(args),
            Self::PutBack(args) => put_back::run(args),
            Self::Size(args) => size::run(args),
            Self::Export(args) => export::run(args),
            Self::Import(args) => import::run(args),
            Self::Get(args) => get::run(args),
            Self::Set(args) => set::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Salvage(args) => salvage::run(args),
            Self::Migrate(args) => migrate::run(args),
            Self::ImportUnreal(args) => import_unreal::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
