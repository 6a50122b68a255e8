//! Numbers, text, bytes and durations from JSON. Nothing is rounded to make it fit an integer.

use super::Json;
use crate::Result;
use crate::wire::shape::{Builder, Number, Numeric, Scalar, Type};
use crate::wire::value::text::{MAX_EXACT_INTEGER, PLAIN_NAN_32, PLAIN_NAN_64, unhex};
use std::time::Duration;

pub(super) fn encode(ty: &Type, json: Json<'_>, out: &mut Builder) -> Result<()> {
    let not_a_char = |_| json.expected("one character");
    let value = match ty {
        Type::Number(number) | Type::Packed(number) => Scalar::Number(json.number(*number)?),
        Type::Bool => Scalar::Bool(json.bool()?),
        Type::Char => Scalar::Char(json.string()?.parse().map_err(not_a_char)?),
        Type::String => Scalar::String(&json.string()?),
        Type::Duration => Scalar::Duration(json.duration()?),
        _ => Scalar::Blob(&json.hex()?),
    };
    out.scalar(ty, value)
}

impl Json<'_> {
    pub fn bool(self) -> Result<bool> {
        self.text()
            .parse()
            .map_err(|_| self.expected("true or false"))
    }

    pub(crate) fn u32(self) -> Result<u32> {
        let value = self.whole_number()?.filter(|(is_negative, _)| !is_negative);
        let value = value.and_then(|(_, magnitude)| magnitude.try_into().ok());
        value.ok_or_else(|| self.expected("a whole number (u32)"))
    }

    pub(crate) fn hex(self) -> Result<Vec<u8>> {
        let bytes = unhex(&self.string()?);
        bytes.ok_or_else(|| self.expected("two hex digits for each byte"))
    }

    /// Takes `"1.5s"`, or a number of seconds.
    pub(crate) fn duration(self) -> Result<Duration> {
        let text = self.text().trim_matches('"');
        let nanos = scaled(text.strip_suffix('s').unwrap_or(text), 9);
        let duration = nanos.and_then(|nanos| {
            let seconds = u64::try_from(nanos / 1_000_000_000).ok()?;
            Some(Duration::new(seconds, (nanos % 1_000_000_000) as u32))
        });
        duration.ok_or_else(|| self.expected("seconds, such as \"90.5s\""))
    }

    fn number(self, ty: Number) -> Result<Numeric> {
        if ty.is_float() {
            let expected = || self.expected(&format!("a number that fits {}", ty.name()));
            return self.float(ty).ok_or_else(expected);
        }
        let (least, most) = ty.bounds();
        let may_be_quoted = most > MAX_EXACT_INTEGER;
        match self
            .whole_number()?
            .filter(|_| may_be_quoted || !self.is_string())
        {
            Some((false, magnitude)) if magnitude <= most => Ok(Numeric::Unsigned(magnitude)),
            Some((true, magnitude)) if magnitude <= least.unsigned_abs() => {
                Ok(Numeric::Signed(magnitude.cast_signed().wrapping_neg()))
            }
            _ => {
                let name = ty.name();
                Err(self.expected(&format!("a whole number from {least} to {most} ({name})")))
            }
        }
    }

    /// Whether it is negative, and its magnitude.
    fn whole_number(self) -> Result<Option<(bool, u128)>> {
        let text = self.text().trim_matches('"');
        let digits = text.strip_prefix('-').unwrap_or(text);
        match scaled(digits, 0) {
            Some(magnitude)
                if magnitude > MAX_EXACT_INTEGER && digits.contains(['.', 'e', 'E']) =>
            {
                let number = self.excerpt();
                Err(self.refuse(format!(
                    "{number} may have been rounded; write all of its digits"
                )))
            }
            magnitude => Ok(magnitude.map(|it| (digits.len() < text.len(), it))),
        }
    }

    fn float(self, ty: Number) -> Option<Numeric> {
        let is_narrow = ty == Number::F32;
        let bits = match self.text() {
            "\"Infinity\"" => return Some(Numeric::F64(f64::INFINITY)),
            "\"-Infinity\"" => return Some(Numeric::F64(f64::NEG_INFINITY)),
            "\"NaN\"" if is_narrow => PLAIN_NAN_32.into(),
            "\"NaN\"" => PLAIN_NAN_64,
            text if let Some(digits) = text.strip_prefix("\"NaN:") => {
                u64::from_str_radix(digits.strip_suffix('"')?, 16).ok()?
            }
            text if is_narrow => {
                let value: f32 = text.parse().ok()?;
                return value.is_finite().then_some(Numeric::F32(value));
            }
            text => {
                let value: f64 = text.parse().ok()?;
                return value.is_finite().then_some(Numeric::F64(value));
            }
        };
        if is_narrow {
            let value = f32::from_bits(bits.try_into().ok()?);
            return value.is_nan().then_some(Numeric::F32(value));
        }
        let value = f64::from_bits(bits);
        value.is_nan().then_some(Numeric::F64(value))
    }
}

/// An unsigned decimal such as `2.5e3` times ten to the `power`, if that is whole.
fn scaled(text: &str, power: i64) -> Option<u128> {
    if power == 0 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse().ok();
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    if whole.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_end_matches('0');
    let shift = significant.len() as i64 - whole.len() as i64;
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + power - shift;
    if significant.is_empty() {
        return Some(0);
    }
    let scale = 10_u128.checked_pow(zeros.try_into().ok()?)?;
    significant.parse::<u128>().ok()?.checked_mul(scale)
}
