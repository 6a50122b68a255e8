//! Which names a schema may give to types, fields and variants.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::Text;
use super::ty::{Arg, TypeExpr, Written};
use crate::schema::error::Problem;
use crate::schema::model::FieldName;

/// Keywords that have no raw form.
const UNUSABLE: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// Names that generated code and every `expr` rely on.
const RESERVED: [&str; 6] = ["cx", "field", "new", "old", "prev", "rt"];

const OTHER_NAME: &str = "save it under another with `#[save(name = \"..\")]`";

pub fn check_identifier(text: &Text) -> Result<(), Problem> {
    let name = text.value.as_str();
    let mut chars = name.chars();
    let starts_well = chars.next().is_some_and(|c| c == '_' || is_xid_start(c));
    if starts_well && chars.all(is_xid_continue) && !UNUSABLE.contains(&name) {
        return Ok(());
    }
    let plain = name
        .strip_prefix("r#")
        .or(name.rsplit_once('.').map(|(_, last)| last));
    Err(text.problem(match plain {
        Some(plain) => format!("`{name}` is not a plain name; write `{plain}`"),
        None => format!("`{name}` cannot be a name; write a Rust identifier"),
    }))
}

/// A branch's name is that of a module beside the versions', and starts the names of files.
pub fn check_branch(text: &Text) -> Result<(), Problem> {
    let name = text.value.as_str();
    let is_plain = name.starts_with(|it: char| it.is_ascii_lowercase())
        && (name.bytes()).all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    let is_version = (name.strip_prefix('v')).is_some_and(|it| it.parse::<u32>().is_ok());
    let is_taken = is_version || UNUSABLE.contains(&name) || ["latest", "rt"].contains(&name);
    match (is_plain, is_taken) {
        (true, false) => Ok(()),
        (true, true) => Err(text.problem(format!(
            "the generated module uses the name `{name}`; call the branch something else"
        ))),
        (false, _) => Err(text.problem(format!(
            "`{name}` cannot name a branch; write a lower-case letter, then any letters, digits \
             and `_`, as in `hotfix_2`"
        ))),
    }
}

pub fn field_name(text: &Text) -> Result<FieldName, Problem> {
    let name = FieldName::new(&text.value);
    if let FieldName::Named(_) = name {
        check_identifier(text)?;
    }
    Ok(name)
}

/// Reads the name that a table or a `rename` gives to a type, and its arguments.
pub fn type_name(text: &Text) -> Result<(Text, Vec<Arg>), Problem> {
    let TypeExpr { written, .. } = TypeExpr::parse(text)?;
    match written {
        Written::Declared(name, args) if !RESERVED.contains(&name.value.as_str()) => {
            check_identifier(&name)?;
            Ok((name, args))
        }
        Written::Declared(name, _) => Err(name.problem(format!(
            "steps use the name `{}`, so a type cannot have it; {OTHER_NAME}",
            name.value
        ))),
        _ => Err(text.problem(format!(
            "`{}` is built in, so a declared type cannot have that name; {OTHER_NAME}",
            text.value
        ))),
    }
}
