//! The saved form of a shape, as `docs/payload.md` specifies it.

use super::{Body, Definition, Field, Number, Shape, Type, Variant};
use crate::wire::{Limits, Reader, Writer, items};
use crate::{Error, ErrorKind, Hint, Result};

/// How deeply one field's type may nest, as in `Vec<Option<..>>`.
pub(crate) const MAX_TYPE_DEPTH: usize = 32;

/// Names are copied into paths and reports, so a long one could multiply a small file.
pub(crate) const MAX_NAME_BYTES: usize = 1024;

// Tags 0 to 11 are the numbers.
const BOOL: u8 = 12;
const CHAR: u8 = 13;
const STRING: u8 = 14;
const BLOB: u8 = 15;
const DURATION: u8 = 16;
const PACKED: u8 = 17;
const OPTION: u8 = 18;
const RESULT: u8 = 19;
const VEC: u8 = 20;
const SET: u8 = 21;
const MAP: u8 = 22;
const ARRAY: u8 = 23;
const TUPLE: u8 = 24;
const NAMED: u8 = 25;

const STRUCT: u8 = 0;
const ENUM: u8 = 1;

impl Shape {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let out = &mut Writer::new(&Limits::NONE);
        out.length(self.definitions.len());
        for definition in &self.definitions {
            out.str(&definition.name);
            match &definition.body {
                Body::Struct(fields) => {
                    out.byte(STRUCT);
                    write_fields(fields, out);
                }
                Body::Enum(variants) => {
                    out.byte(ENUM);
                    out.length(variants.len());
                    for variant in variants {
                        out.str(&variant.name);
                        write_fields(&variant.fields, out);
                    }
                }
            }
        }
        write_type(&self.root, out);
        std::mem::take(&mut out.bytes)
    }

    /// Reads a shape. Every index in it is in range, and every list is in its saved order.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let shape = Self::from_bytes_in_any_order(bytes)?;
        check_order(&shape).map_err(unreadable).map(|()| shape)
    }

    /// For the structure of a serde value, whose lists are in serde's order.
    pub(crate) fn from_bytes_in_any_order(bytes: &[u8]) -> Result<Self> {
        read_shape(Reader::new(bytes, &Limits::default())).map_err(unreadable)
    }
}

fn unreadable(error: Error) -> Error {
    Error::new(error.kind(), "the shape cannot be read").with_source(error)
}

fn check_order(shape: &Shape) -> Result<()> {
    in_order(shape.definitions.is_sorted_by(|a, b| a.name < b.name))?;
    shape.definitions.iter().try_for_each(|it| match &it.body {
        Body::Struct(fields) => check_field_order(fields),
        Body::Enum(variants) => {
            in_order(variants.is_sorted_by(|a, b| a.name < b.name))?;
            (variants.iter()).try_for_each(|it| check_field_order(&it.fields))
        }
    })
}

fn write_fields(fields: &[Field], out: &mut Writer) {
    out.length(fields.len());
    for field in fields {
        out.str(&field.name);
        write_type(&field.ty, out);
    }
}

fn write_type(ty: &Type, out: &mut Writer) {
    let (tag, operand) = match *ty {
        Type::Number(number) => (number as u8, None),
        Type::Packed(number) => (PACKED, Some(number as usize)),
        Type::Bool => (BOOL, None),
        Type::Char => (CHAR, None),
        Type::String => (STRING, None),
        Type::Blob => (BLOB, None),
        Type::Duration => (DURATION, None),
        Type::Optional(_) => (OPTION, None),
        Type::Result(_) => (RESULT, None),
        Type::List(_) => (VEC, None),
        Type::Set(_) => (SET, None),
        Type::Map(_) => (MAP, None),
        Type::Array(_, length) => (ARRAY, Some(length)),
        Type::Tuple(ref items) => (TUPLE, Some(items.len())),
        Type::Named(index) => (NAMED, Some(index)),
    };
    out.byte(tag);
    if let Some(operand) = operand {
        out.length(operand);
    }
    for argument in ty.arguments() {
        write_type(argument, out);
    }
}

fn read_shape(mut input: Reader<'_>) -> Result<Shape> {
    let count = input.clone().length()?;
    let definitions = list(&mut input, |input| read_definition(input, count))?;
    let root = read_type(&mut input, count, 0)?;
    input.finish()?;
    Ok(Shape { root, definitions })
}

fn read_definition(input: &mut Reader<'_>, count: usize) -> Result<Definition> {
    let name = read_name(input)?;
    let body = match input.byte()? {
        STRUCT => Body::Struct(read_fields(input, count)?),
        ENUM => {
            let variants = list(input, |input| {
                let (name, fields) = (read_name(input)?, read_fields(input, count)?);
                Ok(Variant { name, fields })
            })?;
            Body::Enum(variants)
        }
        tag => return Err(unknown_tag(tag)),
    };
    Ok(Definition { name, body })
}

fn read_fields(input: &mut Reader<'_>, count: usize) -> Result<Vec<Field>> {
    list(input, |input| {
        Ok(Field::new(read_name(input)?, read_type(input, count, 0)?))
    })
}

fn check_field_order(fields: &[Field]) -> Result<()> {
    in_order(if fields.iter().any(Field::is_positional) {
        (0..)
            .zip(fields)
            .all(|(position, field): (usize, _)| field.name == position.to_string())
    } else {
        fields.is_sorted_by(|a, b| a.name < b.name)
    })
}

fn read_type(input: &mut Reader<'_>, count: usize, depth: usize) -> Result<Type> {
    if depth > MAX_TYPE_DEPTH {
        return Err(Error::damaged(format!(
            "a type nests over {MAX_TYPE_DEPTH} levels deep"
        )));
    }
    let inner = |input: &mut Reader<'_>| read_type(input, count, depth + 1);
    let number = |tag| Number::from_tag(tag).ok_or_else(|| unknown_tag(tag));
    Ok(match input.byte()? {
        BOOL => Type::Bool,
        CHAR => Type::Char,
        STRING => Type::String,
        BLOB => Type::Blob,
        DURATION => Type::Duration,
        PACKED => Type::Packed(number(input.byte()?)?),
        OPTION => Type::Optional(inner(input)?.into()),
        RESULT => Type::Result([inner(input)?, inner(input)?].into()),
        VEC => Type::List(inner(input)?.into()),
        SET => Type::Set(inner(input)?.into()),
        MAP => Type::Map([inner(input)?, inner(input)?].into()),
        ARRAY => {
            let length = input.length()?;
            Type::Array(inner(input)?.into(), length)
        }
        TUPLE => Type::Tuple(list(input, inner)?),
        NAMED => match input.length()? {
            index if index < count => Type::Named(index),
            index => return Err(Error::damaged(format!("it has no type {index}"))),
        },
        tag => Type::Number(number(tag)?),
    })
}

fn read_name(input: &mut Reader<'_>) -> Result<String> {
    match input.str()? {
        name if (1..=MAX_NAME_BYTES).contains(&name.len()) => Ok(name.to_owned()),
        _ => Err(Error::damaged(format!(
            "a name is empty or over {MAX_NAME_BYTES} bytes"
        ))),
    }
}

fn list<'a, T>(
    input: &mut Reader<'a>,
    read: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    input.collection(|input, length| items::decode_vec(input, length, read))
}

fn in_order(is_in_order: bool) -> Result<()> {
    is_in_order
        .then_some(())
        .ok_or_else(|| Error::damaged("its names repeat or are out of order"))
}

// A later release may add kinds of type. The checksum has passed, so this is not damage.
fn unknown_tag(tag: u8) -> Error {
    let message = format!("type tag {tag} is from a later release of savegame");
    Error::new(ErrorKind::TooNew, message).with_hint(Hint::Update)
}
