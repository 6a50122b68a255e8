//! The schema compiler, without rustc. What its code does is tested in the root package.

mod arithmetic;
mod builds;
mod code;
mod crossings;
mod errors;
mod hostile_input;
mod model;
mod seals;

use savegame_codegen::SchemaError;
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::Schema;

const COINS: &str = include_str!("../../../../schemas/coins.toml");

fn compile(text: &str) -> Result<Schema, SchemaError> {
    Schema::compile(&Source::new("game.toml", text))
}

/// A schema whose first version has these tables.
fn first(tables: &str) -> String {
    format!("name = \"game\"\n[[version]]\nnumber = 1\n{tables}\n")
}

/// `schema` with one more version.
fn then(schema: &str, changes: &str) -> String {
    let number = schema.matches("[[version]]").count() + 1;
    format!("{schema}[[version]]\nnumber = {number}\nchanges = [\n{changes}\n]\n")
}
