//! Finds a value for a sample save, also of a type that does not say what it takes.
//!
//! `tag`, `untagged` and `flatten` hide a type's structure from a deserializer, but serde's errors
//! name each missing field and the known variants. So a JSON value is grown until the type takes it.

use crate::wire::adapter::serde::make as make_from_structure;
use crate::{Result, unwind};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MAX_TRIES: usize = 4000;
const MAX_DEPTH: usize = 8;
const MAX_TUPLE: usize = 4;

/// The fuller of a value that is made and one that is grown. The first has no item that hides its structure.
pub(super) fn make<T: Serialize + DeserializeOwned>(seed: u64) -> Result<T> {
    let mut growth = Growth {
        root: Value::Null,
        refusal: |value| match unwind::guard(|| Ok(T::deserialize(value))) {
            Ok(read) => read.err().map(|it| it.to_string()),
            Err(panic) => Some(panic.to_string()),
        },
        // Seeds may come in even steps, which would pick the same variant each time.
        seed: crc32fast::hash(&seed.to_le_bytes()) as usize % MAX_TRIES,
        tries_left: MAX_TRIES,
    };
    let grown = growth
        .fill("", 0)
        .then(|| T::deserialize(&growth.root).ok());
    let size = |value: &T| serde_json::to_string(value).map_or(0, |it| it.matches(':').count());
    match (make_from_structure(seed), grown.flatten()) {
        (Ok(made), Some(grown)) if size(&made) >= size(&grown) => Ok(made),
        (made, grown) => grown.map_or(made, Ok),
    }
}

struct Growth {
    root: Value,
    refusal: fn(&Value) -> Option<String>,
    seed: usize,
    tries_left: usize,
}

/// What the type makes of the value so far.
#[derive(PartialEq)]
enum Verdict {
    Whole,
    /// All that is there fits. Serde looks for missing fields and items last.
    LacksField(String),
    LacksItem,
    /// With the variants that it knows, if the value names another.
    Refused(Vec<String>),
}

impl Growth {
    /// Finds a value for the place at `pointer`. All other places have one that fits.
    fn fill(&mut self, pointer: &str, depth: usize) -> bool {
        if depth > MAX_DEPTH {
            return false;
        }
        self.seed += 1;
        // Nothing but an open type takes this, and the error for a variant lists the others.
        let variants = match self.put(pointer, json!("?")) {
            Verdict::Refused(variants) => variants,
            _ => return self.fits(pointer, json!("a")),
        };
        let turns = variants
            .iter()
            .cycle()
            .skip(self.seed % variants.len().max(1));
        for variant in turns.take(variants.len()) {
            if self.fits(pointer, json!(variant)) {
                return true;
            }
            self.put(pointer, json!({ variant: null }));
            if self.fill(&inside(pointer, variant), depth + 1) {
                return true;
            }
        }
        let scalars = [json!(1 + self.seed % 99), json!(true), json!(1)];
        scalars.into_iter().any(|it| self.fits(pointer, it))
            || self.fill_object(pointer, depth)
            || self.fill_array(pointer, depth)
            || self.fits(pointer, Value::Null)
    }

    fn fill_object(&mut self, pointer: &str, depth: usize) -> bool {
        let mut object = json!({});
        loop {
            let field = match self.put(pointer, object.clone()) {
                Verdict::LacksField(field) if object.get(&field).is_none() => field,
                verdict => return !matches!(verdict, Verdict::Refused(_)),
            };
            // A field of an outer struct is ignored here, and so is still missing.
            let mut probe = object.clone();
            probe[&field] = json!([[[[{ "": [] }]]], null, ""]);
            if self.put(pointer, probe) == Verdict::LacksField(field.clone()) {
                return self.fits(pointer, object);
            } else if !self.fill(&inside(pointer, &field), depth + 1) {
                return false;
            }
            object = self.root.pointer(pointer).cloned().unwrap_or_default();
        }
    }

    /// A list gets one item, and a tuple as many as it has.
    fn fill_array(&mut self, pointer: &str, depth: usize) -> bool {
        let mut items = Vec::new();
        loop {
            let is_short = match self.put(pointer, json!(items)) {
                Verdict::Refused(_) => return false,
                verdict => verdict == Verdict::LacksItem,
            };
            if !is_short && !items.is_empty() || items.len() == MAX_TUPLE {
                return true;
            }
            self.put(
                pointer,
                items.iter().cloned().chain([Value::Null]).collect(),
            );
            let item = inside(pointer, &items.len().to_string());
            if !self.fill(&item, depth + 1) {
                return self.fits(pointer, json!(items));
            }
            items.extend(self.root.pointer(&item).cloned());
        }
    }

    fn fits(&mut self, pointer: &str, value: Value) -> bool {
        !matches!(self.put(pointer, value), Verdict::Refused(_))
    }

    fn put(&mut self, pointer: &str, value: Value) -> Verdict {
        let (Some(place), 1..) = (self.root.pointer_mut(pointer), self.tries_left) else {
            return Verdict::Refused(Vec::new());
        };
        (*place, self.tries_left) = (value, self.tries_left - 1);
        let Some(refusal) = (self.refusal)(&self.root) else {
            return Verdict::Whole;
        };
        let mut names = refusal.split('`').skip(1).step_by(2).map(str::to_owned);
        match names.next() {
            Some(field) if refusal.starts_with("missing field") => Verdict::LacksField(field),
            Some(_) if refusal.starts_with("unknown variant") => Verdict::Refused(names.collect()),
            _ if refusal.starts_with("invalid length") => Verdict::LacksItem,
            _ => Verdict::Refused(Vec::new()),
        }
    }
}

fn inside(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[cfg(test)]
mod tests {
    use super::make;
    use serde::{Deserialize, Serialize};
    use std::collections::BTreeSet;

    #[derive(Serialize, Deserialize)]
    struct Quest {
        #[serde(flatten)]
        place: Place,
        rewards: Vec<Reward>,
        id: Id,
    }

    #[derive(Serialize, Deserialize)]
    struct Place {
        at: (f32, f32),
        name: String,
    }

    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Reward {
        Xp { amount: u32, id: u8 },
        Item { name: String, slot: Slot },
    }

    #[derive(Serialize, Deserialize)]
    enum Slot {
        Hand(bool),
    }

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Id {
        Number(u8),
    }

    #[test]
    fn types_that_hide_their_structure_get_values_of_each_variant() {
        let is_xp = |seed| matches!(make::<Quest>(seed).unwrap().rewards[0], Reward::Xp { .. });
        assert_eq!(BTreeSet::from_iter((0..8).map(is_xp)).len(), 2);
    }
}
