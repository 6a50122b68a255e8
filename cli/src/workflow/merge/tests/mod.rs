//! `merge` on the text of two schemas.

mod builds;
mod cases;
mod crossings;
mod random_branches;

use super::merge;
use crate::workflow::answers::MergeFlags;
use crate::workflow::edit::Editor;
use crate::workflow::file::SchemaFile;
use clap::Parser;
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::Schema;
use std::path::Path;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    flags: MergeFlags,
}

#[track_caller]
fn compile(text: &str) -> Schema {
    let compiled = Schema::compile(&Source::new("quest.toml", text));
    compiled.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The merged text, or else the flags that are offered.
#[track_caller]
fn merged(ours: &str, theirs: &str, flags: &[impl AsRef<str>]) -> Result<String, Vec<String>> {
    let arguments = flags.iter().flat_map(|it| it.as_ref().splitn(2, ' '));
    let line = Line::parse_from(["merge"].into_iter().chain(arguments));
    let mut answers = line.flags.into_answers().without_terminal();
    let [ours, theirs] = [ours, theirs].map(|it| SchemaFile::new(Path::new("quest.toml"), it));
    match merge(&ours, &theirs, None, &mut answers).unwrap() {
        Some(merged) => {
            answers.check_all_used().unwrap();
            compile(&merged.text);
            Ok(merged.text)
        }
        None => Err(answers.offered_flags()),
    }
}

/// `text` with one more version, which has these lines.
fn and(text: &str, lines: &str) -> String {
    let number = compile(text).versions.last().unwrap().number + 1;
    format!("{text}\n[[version]]\nnumber = {number}\n{lines}\n")
}

/// `text` with each version sealed. The first release wrote no ids.
fn released(text: &str, has_ids: bool) -> String {
    let (schema, mut editor) = (compile(text), Editor::new(text).unwrap());
    for (branch, version) in schema.written_versions().filter(|it| it.1.seal.is_none()) {
        let (seal, id) = (schema.line(branch).seal(version), version.id);
        editor.seal(branch, version.number, seal, id.filter(|_| has_ids));
    }
    editor.text()
}
