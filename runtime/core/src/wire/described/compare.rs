//! Compares two structures, each of which may have types and variants that it has not seen.

use super::{Structure, UNSEEN, UNSEEN_TYPE};
use crate::wire::shape::{Body, Field, Type};
use std::collections::HashSet;

/// Whether two types are alike as far as both were seen. `named` judges two definitions.
pub(crate) fn agree(a: &Type, b: &Type, named: &mut dyn FnMut(usize, usize) -> bool) -> bool {
    let (these, those) = (a.arguments(), b.arguments());
    match (a, b) {
        (&UNSEEN_TYPE, _) | (_, &UNSEEN_TYPE) => true,
        (Type::Named(a), Type::Named(b)) => named(*a, *b),
        _ if these.is_empty() => a == b,
        _ => {
            std::mem::discriminant(a) == std::mem::discriminant(b)
                && these.len() == those.len()
                && these.iter().zip(those).all(|(a, b)| agree(a, b, named))
        }
    }
}

impl Structure {
    /// Whether each field and variant has the position and the type that it has in `other`.
    pub(crate) fn has_layout_of(&self, other: &Self) -> bool {
        let (mut pending, mut seen) = (vec![(&self.shape.root, &other.shape.root)], HashSet::new());
        while let Some((own, theirs)) = pending.pop() {
            let mut named = |own: usize, theirs: usize| {
                if !seen.insert((own, theirs)) {
                    return true;
                }
                let bodies = [(self, own), (other, theirs)];
                let [own, theirs] = bodies.map(|(it, index)| &it.shape.definitions[index].body);
                match (own, theirs) {
                    (Body::Struct(own), Body::Struct(theirs)) => pair(own, theirs, &mut pending),
                    (Body::Enum(own), Body::Enum(theirs)) => {
                        let mut held = own.iter().enumerate().filter(|it| it.1.name != UNSEEN);
                        held.all(|(index, own)| {
                            let twin = theirs.get(index).filter(|it| it.name == own.name);
                            twin.is_some_and(|it| pair(&own.fields, &it.fields, &mut pending))
                        })
                    }
                    _ => false,
                }
            };
            if !agree(own, theirs, &mut named) {
                return false;
            }
        }
        true
    }
}

/// Whether the fields have the same names in the same order. Their types are left in `pending`.
fn pair<'s>(a: &'s [Field], b: &'s [Field], pending: &mut Vec<(&'s Type, &'s Type)>) -> bool {
    pending.extend(a.iter().zip(b).map(|(a, b)| (&a.ty, &b.ty)));
    a.iter().map(|it| &it.name).eq(b.iter().map(|it| &it.name))
}
