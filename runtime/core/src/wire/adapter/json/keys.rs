//! Finds the fields that serde dropped or defaulted, by comparing the saved text's keys with those
//! that the loaded value writes.

use crate::wire::adapter::serde::Differences;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Each takes one more parse of the text. Any further key counts as dropped.
const MAX_ALIAS_TESTS: usize = 32;

/// The keys that lead to a member. Positions in arrays are left out, since a set has no order.
type Path<'v> = Vec<&'v str>;

pub(super) fn compare<T: Serialize + DeserializeOwned>(
    text: &str,
    value: &T,
    is_lossy: bool,
) -> Differences {
    let mut differences = Differences::new(is_lossy);
    let today = serde_json::to_string(value).ok().filter(|it| it != text);
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let Some((today, saved)) = today.and_then(|it| parse(&it).zip(parse(text))) else {
        return differences;
    };
    let (old, new) = (paths(&saved), paths(&today));
    let (mut is_alias, mut aliases) = (BTreeMap::new(), BTreeMap::<_, usize>::new());
    for (parent, key) in only_in(&old, &new) {
        let may_test = is_alias.len() < MAX_ALIAS_TESTS;
        let test = || may_test && is_read::<T>(&saved, parent, key);
        if *is_alias.entry((parent.len(), key)).or_insert_with(test) {
            *aliases.entry(parent).or_default() += 1;
        } else {
            differences.dropped.insert(name::<T>(parent, key));
        }
    }
    let mut gained = BTreeMap::<_, Vec<_>>::new();
    only_in(&new, &old).for_each(|(parent, key)| gained.entry(parent).or_default().push(key));
    for (parent, keys) in gained {
        // Each alias that was read accounts for one new key beside it.
        if keys.len() > aliases.get(parent).copied().unwrap_or(0) {
            let names = keys.into_iter().map(|key| name::<T>(parent, key));
            differences.defaulted.extend(names);
        }
    }
    differences
}

fn paths(value: &Value) -> BTreeSet<Path<'_>> {
    fn add<'v>(value: &'v Value, path: &mut Path<'v>, all: &mut BTreeSet<Path<'v>>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| add(item, path, all)),
            Value::Object(members) => members.iter().for_each(|(key, member)| {
                path.push(key);
                all.insert(path.clone());
                add(member, path, all);
                path.pop();
            }),
            _ => {}
        }
    }
    let mut all = BTreeSet::new();
    add(value, &mut Vec::new(), &mut all);
    all
}

/// The outermost members of `these` that `others` lacks, each as its parent and its key.
fn only_in<'a, 'v>(
    these: &'a BTreeSet<Path<'v>>,
    others: &'a BTreeSet<Path<'v>>,
) -> impl Iterator<Item = (&'a [&'v str], &'v str)> {
    these.difference(others).filter_map(|path| {
        let (key, parent) = path.split_last()?;
        (parent.is_empty() || others.contains(parent)).then_some((parent, *key))
    })
}

/// Whether `T` reads a member, which shows in its refusal of a value that no field takes.
fn is_read<T: DeserializeOwned>(saved: &Value, parent: &[&str], key: &str) -> bool {
    fn spoil(value: &mut Value, path: &[&str]) {
        match (value, path) {
            (value, []) => *value = json!([[[[{ "": [] }]]], null, ""]),
            (Value::Array(items), _) => items.iter_mut().for_each(|item| spoil(item, path)),
            (value, [key, rest @ ..]) => {
                (value.get_mut(key).into_iter()).for_each(|it| spoil(it, rest))
            }
        }
    }
    let loads = |value: &Value| serde_json::from_str::<T>(&value.to_string()).is_ok();
    let mut spoiled = saved.clone();
    spoil(&mut spoiled, &[parent, &[key]].concat());
    !loads(&spoiled) && loads(saved)
}

/// `Options.volume`, or `Options.*.volume` further in, where a key on the way may be a map's.
fn name<T>(parent: &[&str], key: &str) -> String {
    let words = std::any::type_name::<T>().split_inclusive(['<', '(', '[', ' ']);
    let short = words.map(|word| word.rsplit("::").next().unwrap_or(word));
    let between = if parent.is_empty() { "." } else { ".*." };
    short.chain([between, key]).collect()
}
