//! Types, variants and fields, apart from what each side calls them.

use std::collections::BTreeMap;

/// A type, a variant or a field, known by the first name of each part of its path. The number
/// counts the times that a side has given that name anew, so it is 0 for what both sides inherit.
/// The instances of a generic type are one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item(Vec<(String, u32)>);

impl Item {
    /// What the types are members of.
    pub const TOP: Self = Self(Vec::new());

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub fn is_type(&self) -> bool {
        self.0.len() == 1
    }

    /// Whether `other` is this item or a member of it, at any depth.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    fn member(&self, name: &str, generation: u32) -> Self {
        let mut path = self.0.clone();
        path.push((name.to_owned(), generation));
        Self(path)
    }
}

/// What things are called at one point of a history. It lists only what has changed since the
/// sides parted, with `None` for what is gone.
#[derive(Clone, Default)]
pub struct Names {
    current: BTreeMap<Item, Option<String>>,
    /// For each field that has moved to another root, the field that it is there.
    moved: BTreeMap<Item, Item>,
}

impl Names {
    /// The member of `parent` that has this name.
    pub fn find(&self, parent: &Item, name: &str) -> Item {
        let mut changed = self.current.iter();
        let found =
            changed.find(|(it, now)| now.as_deref() == Some(name) && it.parent() == *parent);
        found.map_or_else(|| parent.member(name, 0), |(item, _)| item.clone())
    }

    pub fn find_type(&self, name: &str) -> Item {
        self.find(&Item::TOP, name)
    }

    /// The item that a side makes by giving this name. Two sides that give one name make one item.
    pub fn next(&self, parent: &Item, name: &str) -> Item {
        let mut item = parent.member(name, 1);
        for generation in 2.. {
            if !self.current.contains_key(&item) {
                break;
            }
            item = parent.member(name, generation);
        }
        item
    }

    pub fn set(&mut self, item: &Item, name: Option<&str>) {
        (self.current).insert(self.follow(item).clone(), name.map(String::from));
    }

    /// Moves a field to `to`, where it gets this name.
    pub fn relocate(&mut self, item: &Item, to: &Item, name: &str) {
        let from = self.follow(item).clone();
        self.current.insert(from.clone(), None);
        self.moved.remove(to);
        self.current.insert(to.clone(), Some(name.to_owned()));
        if from != *to {
            self.moved.insert(from, to.clone());
        }
    }

    pub fn has_moved(&self, item: &Item) -> bool {
        self.moved.contains_key(item)
    }

    fn follow<'a>(&'a self, item: &'a Item) -> &'a Item {
        self.moved.get(item).map_or(item, |it| self.follow(it))
    }

    /// The names that lead to an item, if it exists.
    pub fn path(&self, item: &Item) -> Option<Vec<String>> {
        let item = self.follow(item);
        let Some((first_name, generation)) = item.0.last() else {
            return Some(Vec::new());
        };
        let inherited = || (*generation == 0).then(|| first_name.clone());
        let mut path = self.path(&item.parent())?;
        path.push(
            self.current
                .get(item)
                .map_or_else(inherited, Clone::clone)?,
        );
        Some(path)
    }

    pub fn name(&self, item: &Item) -> Option<String> {
        self.path(item)?.pop()
    }
}

/// The names and numbers in a type, a value or code.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty())
}

/// `text` with each of its words replaced.
pub fn map_words(text: &str, mut replace: impl FnMut(&str) -> String) -> String {
    let mut result = String::new();
    for piece in text.split_inclusive(|it| !is_in_word(it)) {
        let word = piece.trim_end_matches(|it| !is_in_word(it));
        if !word.is_empty() {
            result += &replace(word);
        }
        result += &piece[word.len()..];
    }
    result
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || !(letter.is_ascii() || letter.is_whitespace())
}
