//! Learns a structure from what values emit when they are serialized.

use super::Failure;
use crate::wire::described::{Origin, Structure, UNSEEN, UNSEEN_TYPE};
use crate::wire::shape::{Body, Definition, Field, Number, Shape, Type, Variant};
use crate::wire::shape::{MAX_NAME_BYTES, MAX_TYPE_DEPTH};
use serde::ser::{self, Error as _, Serialize, Serializer};
use std::any::type_name;
use std::collections::HashMap;

type Result<T = ()> = std::result::Result<T, Failure>;

/// A variant's index comes from the game's code, and every lower one takes a place in the table.
const MAX_VARIANTS: usize = 1 << 16;

/// A structure that grows with each value. It stays true of those before.
pub(crate) struct Draft {
    pub(super) shape: Shape,
    /// By the Rust type that emitted them and their serde name, which is how recursion ends.
    definitions: HashMap<(Emitter, &'static str), usize>,
}

/// The Rust type that is being serialized.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Emitter {
    type_name: &'static str,
    /// The field that holds it. Serde's derive gives one name to all its `with` wrappers.
    field: (&'static str, usize),
}

impl Default for Draft {
    fn default() -> Self {
        let unseen = Definition {
            name: UNSEEN.to_owned(),
            body: Body::Enum(Vec::new()),
        };
        Self {
            shape: Shape {
                root: UNSEEN_TYPE,
                definitions: vec![unseen],
            },
            definitions: HashMap::new(),
        }
    }
}

impl Draft {
    /// A draft that takes only values which fit `shape`, or add to it.
    pub(super) fn continuing(shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            definitions: HashMap::new(),
        }
    }

    /// Fails for a value that no shape describes, such as a list whose items differ in type.
    pub(super) fn add<T: Serialize>(&mut self, value: &T) -> Result {
        record(self, Place::Root, ("", 0), value)
    }

    /// Whether no type in it is still unseen.
    pub(super) fn is_complete(&self) -> bool {
        fn is_seen(ty: &Type) -> bool {
            *ty != UNSEEN_TYPE && ty.arguments().iter().all(is_seen)
        }
        let lists = self
            .shape
            .definitions
            .iter()
            .flat_map(|it| it.field_lists());
        is_seen(&self.shape.root) && lists.flat_map(|it| it.1).all(|it| is_seen(&it.ty))
    }

    pub(crate) fn finish(self, origin: Origin) -> Structure {
        Structure::new(self.shape, origin)
    }

    fn fields(&mut self, (definition, variant): Owner) -> &mut Vec<Field> {
        match &mut self.shape.definitions[definition].body {
            Body::Struct(fields) => fields,
            Body::Enum(variants) => &mut variants[variant].fields,
        }
    }

    fn at(&mut self, place: &Place<'_>) -> &mut Type {
        match *place {
            Place::Root => &mut self.shape.root,
            Place::Field(owner, index) => &mut self.fields(owner)[index].ty,
            Place::Inside(outer, index) => match self.at(outer) {
                Type::Optional(item) | Type::List(item) => item,
                Type::Map(pair) => &mut pair[index],
                Type::Tuple(items) => &mut items[index],
                _ => unreachable!("a place is made only inside one of these"),
            },
        }
    }
}

/// A definition, and a variant if it is an enum.
type Owner = (usize, usize);

/// Where a type is in the shape. Under recursion, several values have one place at once.
#[derive(Clone, Copy)]
enum Place<'p> {
    Root,
    Field(Owner, usize),
    Inside(&'p Place<'p>, usize),
}

impl Place<'_> {
    fn depth(&self) -> usize {
        match self {
            Self::Inside(outer, _) => 1 + outer.depth(),
            _ => 0,
        }
    }
}

fn require(is_regular: bool) -> Result {
    let irregular = || Failure::custom("no shape describes the value");
    is_regular.then_some(()).ok_or_else(irregular)
}

fn checked(name: &str) -> Result<String> {
    require((1..=MAX_NAME_BYTES).contains(&name.len())).map(|()| name.to_owned())
}

fn unseen_fields(count: usize) -> Vec<Field> {
    vec![Field::new(UNSEEN.to_owned(), UNSEEN_TYPE); count]
}

fn record<T: Serialize + ?Sized>(
    draft: &mut Draft,
    place: Place<'_>,
    field: (&'static str, usize),
    value: &T,
) -> Result {
    let type_name = type_name::<T>();
    value.serialize(Slot {
        draft,
        place,
        emitter: Emitter { type_name, field },
    })
}

/// The serializer of one value.
struct Slot<'d, 'p> {
    draft: &'d mut Draft,
    place: Place<'p>,
    emitter: Emitter,
}

impl<'d, 'p> Slot<'d, 'p> {
    /// Gives the place the type that `make` makes, or checks the one that it has.
    fn settle(&mut self, fits: impl Fn(&Type) -> bool, make: impl Fn() -> Type) -> Result {
        match self.draft.at(&self.place) {
            ty @ &mut UNSEEN_TYPE => {
                require(self.place.depth() < MAX_TYPE_DEPTH).map(|()| *ty = make())
            }
            ty => require(fits(ty)),
        }
    }

    fn leaf(mut self, ty: &Type) -> Result {
        self.settle(|known| known == ty, || ty.clone())
    }

    fn option(&mut self) -> Result {
        let make = || Type::Optional(UNSEEN_TYPE.into());
        self.settle(|ty| matches!(ty, Type::Optional(_)), make)
    }

    fn inside<T: Serialize + ?Sized>(&mut self, index: usize, value: &T) -> Result {
        let place = Place::Inside(&self.place, index);
        record(self.draft, place, self.emitter.field, value)
    }

    fn definition(&mut self, name: &'static str, body: impl Fn() -> Body) -> Result<usize> {
        let index = match *self.draft.at(&self.place) {
            UNSEEN_TYPE => {
                let mut emitter = self.emitter;
                emitter.type_name = emitter.type_name.trim_start_matches('&');
                if !emitter.type_name.contains("__") {
                    emitter.field = ("", 0);
                }
                let (all, key) = (&mut self.draft.shape.definitions, (emitter, name));
                let name = checked(name)?;
                let index = *self.draft.definitions.entry(key).or_insert_with(|| {
                    all.push(Definition { name, body: body() });
                    all.len() - 1
                });
                *self.draft.at(&self.place) = Type::Named(index);
                index
            }
            Type::Named(index) => index,
            _ => return Err(Failure::custom("no shape describes the value")),
        };
        require(self.draft.shape.definitions[index].name == name).map(|()| index)
    }

    fn structure(mut self, name: &'static str, count: usize) -> Result<Fields<'d>> {
        let index = self.definition(name, || Body::Struct(unseen_fields(count)))?;
        let body = &self.draft.shape.definitions[index].body;
        require(matches!(body, Body::Struct(fields) if fields.len() == count))?;
        Ok(self.fields((index, 0), name))
    }

    fn variant(
        mut self,
        name: &'static str,
        (index, variant): (u32, &'static str),
        count: usize,
    ) -> Result<Fields<'d>> {
        let definition = self.definition(name, || Body::Enum(Vec::new()))?;
        let (body, index) = (
            &mut self.draft.shape.definitions[definition].body,
            index as usize,
        );
        let (Body::Enum(variants), ..MAX_VARIANTS) = (body, index) else {
            return Err(Failure::custom("no shape describes the enum"));
        };
        if variants.len() <= index {
            let (name, fields) = (UNSEEN.to_owned(), unseen_fields(1));
            variants.resize(index + 1, Variant { name, fields });
        }
        let is_new = variants[index].name == UNSEEN;
        require(!is_new || variants.iter().all(|it| it.name != variant))?;
        let known = &mut variants[index];
        if is_new {
            (known.name, known.fields) = (checked(variant)?, unseen_fields(count));
        }
        require(known.name == variant && known.fields.len() == count)?;
        Ok(self.fields((definition, index), variant))
    }

    fn fields(self, owner: Owner, owner_name: &'static str) -> Fields<'d> {
        Fields {
            draft: self.draft,
            owner,
            owner_name,
            next: 0,
        }
    }
}

macro_rules! leaves {
    ($($method:ident($value:ty) $ty:expr,)*) => {$(
        fn $method(self, _: $value) -> Result {
            self.leaf(&$ty)
        }
    )*};
}

impl<'d, 'p> Serializer for Slot<'d, 'p> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Items<'d, 'p>;
    type SerializeTupleStruct = Fields<'d>;
    type SerializeTupleVariant = Fields<'d>;
    type SerializeStruct = Fields<'d>;
    type SerializeStructVariant = Fields<'d>;

    leaves! {
        serialize_bool(bool) Type::Bool,
        serialize_char(char) Type::Char,
        serialize_str(&str) Type::String,
        serialize_bytes(&[u8]) Type::List(Type::Number(Number::U8).into()),
        serialize_u8(u8) Type::Number(Number::U8),
        serialize_u16(u16) Type::Number(Number::U16),
        serialize_u32(u32) Type::Number(Number::U32),
        serialize_u64(u64) Type::Number(Number::U64),
        serialize_u128(u128) Type::Number(Number::U128),
        serialize_i8(i8) Type::Number(Number::I8),
        serialize_i16(i16) Type::Number(Number::I16),
        serialize_i32(i32) Type::Number(Number::I32),
        serialize_i64(i64) Type::Number(Number::I64),
        serialize_i128(i128) Type::Number(Number::I128),
        serialize_f32(f32) Type::Number(Number::F32),
        serialize_f64(f64) Type::Number(Number::F64),
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_unit(self) -> Result {
        self.leaf(&Type::Tuple(Vec::new()))
    }

    fn serialize_none(mut self) -> Result {
        self.option()
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        self.option()?;
        self.inside(0, value)
    }

    fn serialize_seq(mut self, _: Option<usize>) -> Result<Self> {
        let make = || Type::List(UNSEEN_TYPE.into());
        self.settle(|ty| matches!(ty, Type::List(_)), make)?;
        Ok(self)
    }

    fn serialize_map(mut self, _: Option<usize>) -> Result<Self> {
        let make = || Type::Map([UNSEEN_TYPE; 2].into());
        self.settle(|ty| matches!(ty, Type::Map(_)), make)?;
        Ok(self)
    }

    fn serialize_tuple(mut self, count: usize) -> Result<Items<'d, 'p>> {
        let fits = |ty: &Type| matches!(ty, Type::Tuple(items) if items.len() == count);
        self.settle(fits, || Type::Tuple(vec![UNSEEN_TYPE; count]))?;
        Ok(Items(self, 0..count))
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result {
        self.structure(name, 0).map(drop)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, it: &T) -> Result {
        self.structure(name, 1)?.field(None, it)
    }

    fn serialize_tuple_struct(self, name: &'static str, count: usize) -> Result<Fields<'d>> {
        self.structure(name, count)
    }

    fn serialize_struct(self, name: &'static str, count: usize) -> Result<Fields<'d>> {
        self.structure(name, count)
    }

    fn serialize_unit_variant(self, name: &'static str, at: u32, variant: &'static str) -> Result {
        self.variant(name, (at, variant), 0).map(drop)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        self.variant(name, (index, variant), 1)?.field(None, value)
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Fields<'d>> {
        self.variant(name, (index, variant), count)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Fields<'d>> {
        self.variant(name, (index, variant), count)
    }
}

/// A tuple, and the positions that are still to come.
struct Items<'d, 'p>(Slot<'d, 'p>, std::ops::Range<usize>);

impl Items<'_, '_> {
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        match self.1.next() {
            Some(index) => self.0.inside(index, value),
            None => require(false),
        }
    }
}

/// The fields of a struct or a variant.
struct Fields<'d> {
    draft: &'d mut Draft,
    owner: Owner,
    owner_name: &'static str,
    next: usize,
}

impl Fields<'_> {
    fn field<T: Serialize + ?Sized>(&mut self, name: Option<&'static str>, value: &T) -> Result {
        let index = self.next;
        let Some(field) = self.draft.fields(self.owner).get_mut(index) else {
            return require(false);
        };
        if field.name == UNSEEN {
            field.name = name.map_or_else(|| Ok(index.to_string()), checked)?;
        }
        require(name.map_or(field.is_positional(), |name| field.name == name))?;
        self.next += 1;
        let place = Place::Field(self.owner, index);
        record(self.draft, place, (self.owner_name, index), value)
    }

    fn finish(self) -> Result {
        require(self.next == self.draft.fields(self.owner).len())
    }
}

macro_rules! parts {
    ($($trait:ident for $ty:ty, $this:ident {
        $($method:ident($value:ident $(named $name:ident)?) => $body:expr,)* => $end:expr
    })*) => {$(
        impl ser::$trait for $ty {
            type Ok = ();
            type Error = Failure;

            $(fn $method<T: Serialize + ?Sized>(
                &mut $this,
                $($name: &'static str,)?
                $value: &T,
            ) -> Result {
                $body
            })*

            fn end($this) -> Result {
                $end
            }
        }
    )*};
}

parts! {
    SerializeSeq for Slot<'_, '_>, self {
        serialize_element(value) => self.inside(0, value),
        => Ok(())
    }
    SerializeMap for Slot<'_, '_>, self {
        serialize_key(key) => self.inside(0, key),
        serialize_value(value) => self.inside(1, value),
        => Ok(())
    }
    SerializeTuple for Items<'_, '_>, self {
        serialize_element(value) => self.item(value),
        => require(self.1.is_empty())
    }
    SerializeTupleStruct for Fields<'_>, self {
        serialize_field(value) => self.field(None, value),
        => self.finish()
    }
    SerializeTupleVariant for Fields<'_>, self {
        serialize_field(value) => self.field(None, value),
        => self.finish()
    }
    SerializeStruct for Fields<'_>, self {
        serialize_field(value named name) => self.field(Some(name), value),
        => self.finish()
    }
    SerializeStructVariant for Fields<'_>, self {
        serialize_field(value named name) => self.field(Some(name), value),
        => self.finish()
    }
}
