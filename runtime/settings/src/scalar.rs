//! Numbers, text, bytes and durations to and from TOML, in the ways that people type them.

use super::node::Leaf;
use savegame_core::seam::methods::*;
use savegame_core::seam::unhex;
use savegame_core::seam::{BlobStructure, Builder, Numeric, Scalar};
use savegame_core::value::shape::{Number, Type};
use savegame_core::{Limits, Result};
use std::time::Duration;
use toml_edit::Value;

const STRUCTURE_MARK: &str = ":";

/// Up to here, a float that is whole is also exactly what was typed.
const MAX_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

pub(super) fn leaf(ty: &Type, value: Scalar<'_>) -> Result<Leaf> {
    let toml = match value {
        Scalar::Number(value) => number_to_toml(value),
        Scalar::Bool(value) => value.into(),
        Scalar::Char(value) => value.to_string().into(),
        Scalar::String(text) => text.into(),
        Scalar::Duration(value) => duration_to_toml(value),
        Scalar::Blob(bytes) => hex(bytes).into(),
    };
    let mut out = Builder::new(&Limits::default());
    out.scalar(ty, value)?;
    Ok(Leaf {
        bytes: out.finish()?,
        structure: None,
        toml,
    })
}

/// A serde value, with its structure after [`STRUCTURE_MARK`].
pub(super) fn blob(bytes: &[u8], structure: Option<BlobStructure>) -> Result<Leaf> {
    let mut leaf = leaf(&Type::Blob, Scalar::Blob(bytes))?;
    if let Some(structure) = &structure {
        let parts = [hex(bytes), hex(&structure.to_bytes())];
        leaf.toml = parts.join(STRUCTURE_MARK).into();
    }
    Ok(Leaf { structure, ..leaf })
}

fn read_blob(text: &str) -> Option<Leaf> {
    let (bytes, structure) = match text.split_once(STRUCTURE_MARK) {
        Some((bytes, rest)) => (bytes, Some(BlobStructure::from_bytes(&unhex(rest)?).ok()?)),
        None => (text, None),
    };
    blob(&unhex(bytes)?, structure).ok()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|it| format!("{it:02x}")).collect()
}

/// Gives `None` unless the value is what [`expectation`] says.
pub(super) fn read(ty: &Type, value: &Value) -> Option<Leaf> {
    let value = match ty {
        Type::Number(ty) | Type::Packed(ty) => Scalar::Number(ty.nearest(number(*ty, value)?)),
        Type::Bool => Scalar::Bool(boolean(value)?),
        Type::Char => Scalar::Char(value.as_str()?.parse().ok()?),
        Type::String => Scalar::String(value.as_str()?),
        Type::Duration => Scalar::Duration(duration(value)?),
        _ => return read_blob(value.as_str()?),
    };
    leaf(ty, value).ok()
}

pub(super) fn expectation(ty: &Type) -> String {
    match ty {
        Type::Number(ty) | Type::Packed(ty) if ty.is_float() => "a number",
        Type::Number(ty) | Type::Packed(ty) => {
            let (least, most) = ty.bounds();
            return format!("a whole number from {least} to {most}");
        }
        Type::Bool => "true or false",
        Type::Char => "one character in quotes",
        Type::String => "text in quotes",
        Type::Duration => "a number of seconds",
        _ => "two hex digits for each byte, in quotes",
    }
    .to_owned()
}

/// TOML's integers end at 64 bits with a sign, so larger ones go in quotes.
fn number_to_toml(number: Numeric) -> Value {
    match number {
        Numeric::Unsigned(it) => i64::try_from(it).map_or(it.to_string().into(), Value::from),
        Numeric::Signed(it) => i64::try_from(it).map_or(it.to_string().into(), Value::from),
        Numeric::F32(it) => {
            // 0.8 rather than 0.800000011920929.
            let short = it.to_string().parse::<f64>().ok();
            short
                .filter(|&short| short as f32 == it)
                .unwrap_or(it.into())
                .into()
        }
        Numeric::F64(it) => it.into(),
    }
}

fn number(ty: Number, value: &Value) -> Option<Numeric> {
    if ty.is_float() {
        let float = float(value).filter(|it| !it.is_nan())?;
        let overflows = ty == Number::F32 && float.is_finite() && (float as f32).is_infinite();
        return (!overflows).then_some(Numeric::F64(float));
    }
    let text = value.as_str().map(str::trim);
    if let Some(Ok(large)) = text.map(str::parse::<u128>)
        && i128::try_from(large).is_err()
    {
        return (ty == Number::U128).then_some(Numeric::Unsigned(large));
    }
    let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < MAX_EXACT_FLOAT;
    let whole = match text {
        Some(text) => text.parse().ok()?,
        None => (value.as_integer().map(i128::from))
            .or(value.as_float().filter(is_whole).map(|it| it as i128))?,
    };
    let (least, most) = ty.bounds();
    let fits = u128::try_from(whole).map_or(whole >= least, |it| it <= most);
    fits.then_some(Numeric::Signed(whole))
}

fn float(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => text
            .value()
            .trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite()),
        _ => value.as_float().or(value.as_integer().map(|it| it as f64)),
    }
}

fn boolean(value: &Value) -> Option<bool> {
    let word = match value {
        Value::String(text) => text.value().trim().to_lowercase(),
        Value::Integer(number) => number.value().to_string(),
        _ => return value.as_bool(),
    };
    match &*word {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn duration_to_toml(value: Duration) -> Value {
    let (seconds, nanos) = (value.as_secs(), value.subsec_nanos());
    let short = match nanos {
        0 => number_to_toml(Numeric::Unsigned(seconds.into())),
        _ => value.as_secs_f64().into(),
    };
    match duration(&short) == Some(value) {
        true => short,
        false => format!("{seconds}.{nanos:09}s").into(),
    }
}

fn duration(value: &Value) -> Option<Duration> {
    let text = match value {
        Value::Integer(it) => return (*it.value()).try_into().ok().map(Duration::from_secs),
        Value::Float(it) => return Duration::try_from_secs_f64(*it.value()).ok(),
        _ => value.as_str()?.trim(),
    };
    let text = text.strip_suffix('s').unwrap_or(text).trim_end();
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
    if fraction.len() > 9 || !fraction.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let nanos = format!("{fraction:0<9}").parse().ok()?;
    Some(Duration::new(seconds.parse().ok()?, nanos))
}
