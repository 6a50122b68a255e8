use crate::FromSave;
use crate::wire::items;
use crate::wire::types::codec;
use std::borrow::Borrow;
use std::{fmt, slice, vec};

/// Any set, in a save struct or a schema's version: its items, in saved order.
///
/// As with [`Map`](crate::data::Map), a lookup is a linear search, and equal items are an error
/// when the set is saved or migrated.
#[derive(Clone)]
pub struct Set<T>(pub(in crate::wire) Vec<T>);

impl<T> Set<T> {
    /// An empty set.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The items.
    pub fn iter(&self) -> slice::Iter<'_, T> {
        self.0.iter()
    }

    /// Keeps the items for which `keep` is true.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }

    /// Whether the set has `item`.
    pub fn contains<Q: PartialEq + ?Sized>(&self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.iter().any(|other| other.borrow() == item)
    }

    /// Takes out `item`, and says whether it was there.
    pub fn remove<Q: PartialEq + ?Sized>(&mut self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        let before = self.len();
        self.retain(|other| other.borrow() != item);
        self.len() < before
    }

    /// Adds `item` unless it is there, and says whether it was added.
    pub fn insert(&mut self, item: T) -> bool
    where
        T: PartialEq,
    {
        let is_new = !self.contains(&item);
        if is_new {
            self.0.push(item);
        }
        is_new
    }
}

impl<T> Default for Set<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Set<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self).finish()
    }
}

impl<T: PartialEq> PartialEq for Set<T> {
    fn eq(&self, other: &Self) -> bool {
        super::same_items(&self.0, &other.0)
    }
}

impl<T: Eq> Eq for Set<T> {}

impl<T, const N: usize> From<[T; N]> for Set<T> {
    fn from(items: [T; N]) -> Self {
        Self(items.into())
    }
}

impl<T> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T> Extend<T> for Set<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.0.extend(items);
    }
}

impl<T> IntoIterator for Set<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Set<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

codec! {
    impl[T: FromSave] use[T] Set<T> => Set<T::Save>;
    encode(set, out) {
        super::encode_distinct(&set.0, out, |item, out| item.encode(out).map(|()| out.bytes.len()))
    }
    decode(input) {
        let all = items::decode_entries::<T, _>(input, Vec::with_capacity, |all, input| {
            all.push(T::decode(input)?);
            Ok(true)
        });
        all.map(Set)
    }
}
