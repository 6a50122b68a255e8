//! The changes that reach from one root to another.

use super::{ChangeId, Expr, FieldName, Type, TypeId, Types, ValueId};

/// A change that needs more than one value: a `move`, `give`, `turn` or `drop`.
#[derive(Clone, Debug)]
pub struct Crossing {
    /// Its entry, which has its `if`.
    pub change: ChangeId,
    /// The type whose values it reads, as the previous version had them.
    pub subject: TypeId,
    /// What it does with each.
    pub deed: Deed,
}

/// What a [`Crossing`] does with a value.
#[derive(Clone, Debug)]
pub enum Deed {
    /// Takes a field out of it.
    Move(Move),
    /// Gives its actor a component of this type.
    Give(TypeId, Making),
    /// Replaces it with a value of this type.
    Turn(TypeId, Making),
    /// Removes it.
    Drop,
}

/// A field that goes to another root.
#[derive(Clone, Debug)]
pub struct Move {
    /// Its name in the previous version.
    pub field: FieldName,
    /// Its type there.
    pub ty: Type,
    /// The struct that gets it.
    pub to: TypeId,
    /// Its name there.
    pub to_field: FieldName,
    /// The type that it arrives as.
    pub arrives_as: Type,
    /// What a destination gets that has no source.
    pub fallback: Option<ValueId>,
    /// Whether it arrives as a `Vec` of every source's value.
    pub takes_all: bool,
    /// Whether a value that has no destination is dropped. Otherwise the load fails.
    pub may_discard: bool,
}

/// Where a whole new value comes from.
#[derive(Clone, Debug)]
pub enum Making {
    /// It is written down.
    Value(ValueId),
    /// Code computes it.
    Expr(Expr),
    /// Each field is [kept](Crossing::kept) or has a default.
    Fields,
}

impl Crossing {
    /// The type that it makes or adds to.
    pub fn object(&self) -> Option<TypeId> {
        match &self.deed {
            Deed::Move(Move { to, .. }) | Deed::Give(to, _) | Deed::Turn(to, _) => Some(*to),
            Deed::Drop => None,
        }
    }

    /// The details, if it is a `move`.
    pub fn as_move(&self) -> Option<&Move> {
        match &self.deed {
            Deed::Move(it) => Some(it),
            _ => None,
        }
    }

    /// The former type of the field of this name, if a `turn` keeps it.
    pub fn kept<'a>(&self, before: &'a Types, name: &FieldName) -> Option<&'a Type> {
        let fields = before[self.subject].body.record(None)?;
        let keeps_fields = matches!(self.deed, Deed::Turn(_, Making::Fields));
        fields.get(name).filter(|_| keeps_fields).map(|it| &it.ty)
    }
}
