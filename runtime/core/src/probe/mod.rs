//! What the tests call that the derive generates for `cargo savegame`, and for no other build.
//!
//! They print lines of words with tabs between. A change to those needs a new `PROTOCOL` in the
//! code generator.

mod literal;
mod serde_fields;

pub use serde_fields::{field, field_with};

use crate::data::Data;
use crate::wire::shape::{Body, Field, Layout, Shape};
use crate::{FromSave, Result, SaveGame};
use std::env;

/// Starts what is said of one derived type.
pub fn begin(name: &str, hash: &str) {
    say(&["begin", name, hash]);
}

/// Says where the type's name is in the source, and in which binary unless it is in a library.
pub fn place(binary: Option<&str>, file: &str, line_and_column: [u32; 2], ident: &str) {
    let [line, column] = line_and_column.map(|it| it.to_string());
    say(&[
        "place",
        binary.unwrap_or_default(),
        file,
        &line,
        &column,
        ident,
    ]);
}

/// Describes a root of the schema in `file`.
pub fn root<T: Data>(file: &str) {
    say(&["schema", file]);
    report(Layout::of::<T>().map(describe));
}

/// Describes a type that has no schema, if the command is looking at shapes.
pub fn candidate<T: Data>() {
    if env::var_os("SAVEGAME_PROBE_CANDIDATES").is_some() {
        report(Layout::of::<T>().map(describe));
    }
}

/// Stands in for the function of `savegame-testing` in a build without that crate.
pub fn samples<T: FromSave>(_file: &str, _hash: &str) {}

/// As [`samples`], for a root that is `#[save(in_place)]`.
pub fn samples_in_place<T: SaveGame>(_file: &str, _hash: &str) {}

/// Stands in for an `expr` that a person has yet to write.
pub fn unwritten(task: &str) -> ! {
    panic!("this `expr` is not written: {task}")
}

fn describe(Layout { shape, .. }: &Layout) {
    for definition in &shape.definitions {
        match &definition.body {
            Body::Struct(fields) => {
                say(&["struct", &definition.name]);
                describe_fields(shape, fields);
            }
            Body::Enum(variants) => {
                say(&["enum", &definition.name]);
                for variant in variants {
                    say(&["variant", &variant.name]);
                    describe_fields(shape, &variant.fields);
                }
            }
        }
    }
}

fn describe_fields(shape: &Shape, fields: &[Field]) {
    for field in fields {
        let ty = shape.display(&field.ty).to_string();
        let default = literal::default_of(shape, field).unwrap_or_default();
        say(&["field", &field.name, &ty, &default]);
    }
}

fn report(result: Result<()>) {
    if let Err(error) = result {
        say(&["error", &error.to_string().replace(char::is_control, " ")]);
    }
}

/// Starts a new line, because the test harness leaves one open.
#[doc(hidden)]
pub fn say(words: &[&str]) {
    println!("\n@savegame\t{}", words.join("\t"));
}
