//! Steps across roots, in documents of sections and in worlds.

mod actors;
mod aside;
mod branches;
mod builds;
mod ecs;
mod sections;

use savegame::Document;

fn through_a_file(document: &Document) -> Document {
    let bytes = document.to_bytes().unwrap();
    Document::from_bytes(&bytes).unwrap().value
}

/// An error with all its causes.
#[track_caller]
fn refusal<T>(result: savegame::Result<T>) -> String {
    let error = result.map(drop).unwrap_err();
    assert_eq!(error.kind(), savegame::ErrorKind::Migration, "{error}");
    format!("{error:#}")
}
