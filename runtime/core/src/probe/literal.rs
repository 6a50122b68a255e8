//! A field's default, as a schema writes values.

use crate::wire::shape::{Cursor, Field, Head, Numeric, Scalar, Shape, Type};
use crate::{Error, ErrorKind, Limits, Result};
use std::time::Duration;

/// Gives `None` if the code declares no default, if the default is not the same each time, as with
/// a random seed, or if TOML cannot hold it.
pub(super) fn default_of(shape: &Shape, field: &Field) -> Option<String> {
    let evaluate = || {
        let payload = field.default_payload()?;
        let mut cursor = Cursor::new(shape, &payload, &Limits::default());
        cursor.fold((&field.ty).into(), &value).ok()
    };
    evaluate().filter(|first| evaluate().as_ref() == Some(first))
}

fn value(head: Head<'_>, parts: Vec<String>) -> Result<String> {
    Ok(match head {
        Head::Scalar(_, Scalar::Number(value)) => number(value),
        Head::Scalar(_, Scalar::Bool(value)) => value.to_string(),
        Head::Scalar(_, Scalar::Char(value)) => quoted(&value.to_string()),
        Head::Scalar(_, Scalar::String(text)) => quoted(text),
        Head::Scalar(_, Scalar::Blob(bytes)) => format!("{bytes:?}"),
        Head::Scalar(_, Scalar::Duration(value)) => seconds(value)
            .ok_or_else(|| Error::new(ErrorKind::Unsavable, "TOML has no such number"))?,
        Head::Optional(Some(_)) => some(parts.concat()),
        Head::Optional(None) => quoted("None"),
        Head::Variant(_, name, _) if parts.is_empty() => quoted(name),
        Head::Variant(_, name, _) => table(&[entry(name, &parts[0])]),
        Head::Fields(fields) if !fields.iter().any(Field::is_positional) => {
            let entries = fields.iter().zip(&parts);
            table(&Vec::from_iter(
                entries.map(|(field, part)| entry(&field.name, part)),
            ))
        }
        Head::Fields(_) | Head::Tuple(_) | Head::Array(..) | Head::List(..) => array(&parts),
        Head::Set(..) => array(&sorted(parts)),
        Head::Map([Type::String, _], _) => table(&sorted(parts.chunks(2).map(|it| it.join(" = ")))),
        Head::Map(..) => array(&sorted(parts.chunks(2).map(array))),
    })
}

fn number(value: Numeric) -> String {
    let digits = match value {
        Numeric::Unsigned(value) => value.to_string(),
        Numeric::Signed(value) => value.to_string(),
        Numeric::F32(value) => return format!("{value:?}").to_lowercase(),
        Numeric::F64(value) => return format!("{value:?}").to_lowercase(),
    };
    match digits.parse::<i64>() {
        Ok(_) => digits,
        Err(_) => quoted(&digits),
    }
}

fn seconds(duration: Duration) -> Option<String> {
    if duration.subsec_nanos() == 0 {
        return Some(i64::try_from(duration.as_secs()).ok()?.to_string());
    }
    let seconds = duration.as_secs_f64();
    (Duration::try_from_secs_f64(seconds) == Ok(duration)).then(|| format!("{seconds:?}"))
}

/// The value stands alone, unless it would then read as an `Option` itself.
fn some(value: String) -> String {
    let lookalikes = ["\"None\"", "{ Some =", "{ \"Some\" ="];
    match lookalikes.iter().any(|start| value.starts_with(start)) {
        true => format!("{{ Some = {value} }}"),
        false => value,
    }
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|char| match char {
        '"' | '\\' => format!("\\{char}"),
        _ if char.is_control() => format!("\\u{:04x}", u32::from(char)),
        _ => char.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn entry(name: &str, value: &str) -> String {
    match name.is_ascii() {
        true => format!("{name} = {value}"),
        false => format!("{} = {value}", quoted(name)),
    }
}

/// Sets and maps are sorted, because a hash map's order differs from run to run.
fn sorted(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

fn array(items: &[String]) -> String {
    format!("[{}]", items.join(", "))
}

fn table(entries: &[String]) -> String {
    match entries {
        [] => "{}".to_owned(),
        _ => format!("{{ {} }}", entries.join(", ")),
    }
}
