//! Finds what serde dropped or defaulted, by comparing the saved text with what the loaded value writes.
//!
//! A set has no order, so items are never paired. All values at one path are compared as a group.

use crate::wire::adapter::serde::{DECLARE_IT, Differences, Outline, lost_items, short_name};
use crate::{ReportEntry, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Each takes one more parse of the text.
const MAX_TESTS: usize = 128;
/// A key may be an alias in one variant and unknown in another, so several of its uses are tested.
const MAX_TESTS_OF_A_KEY: usize = 4;
const MAX_TESTED_TEXTS: usize = 16;
/// No variant has this name.
const UNKNOWN_NAME: &str = "_0_1_2_";

type Object = Map<String, Value>;
/// The members of some objects, by key.
type Members<'v> = BTreeMap<&'v str, Vec<&'v Value>>;

pub(super) fn with_text<T: Serialize + DeserializeOwned>(
    value: &T,
    text: &str,
    is_lossy: bool,
) -> Result<Vec<ReportEntry>> {
    let today = serde_json::to_string(value).ok().filter(|it| it != text);
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let Some((today, saved)) = today.and_then(|it| parse(&it).zip(parse(text))) else {
        return Ok(Vec::new());
    };
    let mut comparison = Comparison {
        saved: &saved,
        rewrite: |text| serde_json::to_string(&serde_json::from_str::<T>(text).ok()?).ok(),
        root: short_name::<T>(),
        has_f32: Outline::of(value).is_ok_and(|it| it.has_f32),
        path: Vec::new(),
        differences: Differences::new(is_lossy),
        losses: Vec::new(),
        tests_left: MAX_TESTS,
        aliases: HashMap::new(),
        swallowed: HashMap::new(),
    };
    comparison.values(&[&saved], &[&today])?;
    let mut entries = comparison.differences.into_entries()?;
    entries.extend(comparison.losses);
    Ok(entries)
}

struct Comparison<'v> {
    saved: &'v Value,
    /// Loads a text as today's type, and writes it again.
    rewrite: fn(&str) -> Option<String>,
    root: String,
    has_f32: bool,
    /// The keys that lead to the group.
    path: Vec<&'v str>,
    differences: Differences,
    /// Those that cannot be half of a rename.
    losses: Vec<ReportEntry>,
    tests_left: usize,
    /// What the tests have shown, by depth and by the key or the text.
    aliases: HashMap<(usize, &'v str), bool>,
    swallowed: HashMap<(usize, &'v str), bool>,
}

impl<'v> Comparison<'v> {
    fn values(&mut self, old: &[&'v Value], new: &[&'v Value]) -> Result<()> {
        if old.is_empty() || new.is_empty() || old == new {
            return Ok(());
        }
        let objects =
            |all: &[&'v Value]| Vec::from_iter(all.iter().filter_map(|it| it.as_object()));
        let arrays = |all: &[&'v Value]| Vec::from_iter(all.iter().filter_map(|it| it.as_array()));
        let ([old_objects, new_objects], [old_arrays, new_arrays]) =
            ([old, new].map(objects), [old, new].map(arrays));
        if old_arrays.len() > new_arrays.len() && new_objects.len() > old_objects.len() {
            let reason = format!("the fields of `{}` have no names in the save", self.place());
            return self.differences.force(reason, DECLARE_IT);
        }
        if self.has_f32 {
            self.numbers(old, new);
        }
        self.texts(old, new);
        let [old_items, new_items] =
            [old_arrays, new_arrays].map(|it| Vec::from_iter(it.into_iter().flatten()));
        if new_items.len() < old_items.len() {
            self.lose(lost_items(&self.place()));
        }
        self.values(&old_items, &new_items)?;
        self.objects(&old_objects, &new_objects)
    }

    /// Reports a number that an `f32` has rounded. It is not refused, since a clamp may look the same.
    fn numbers(&mut self, old: &[&Value], new: &[&Value]) {
        let floats = new
            .iter()
            .filter(|it| it.is_f64())
            .filter_map(|it| it.as_f64());
        let floats: HashSet<_> = floats.map(f64::to_bits).collect();
        let kept: HashSet<_> = new.iter().filter_map(|it| it.as_number()).collect();
        let is_rounded = |number: f64| {
            let rounded = (number as f32).to_string().parse::<f64>();
            !floats.contains(&number.to_bits())
                && rounded.is_ok_and(|it| floats.contains(&it.to_bits()))
        };
        let gone = old
            .iter()
            .filter_map(|it| it.as_number())
            .filter(|it| !kept.contains(it));
        if gone.filter_map(|it| it.as_f64()).any(is_rounded) {
            let field = format!("the precision of {}", self.place());
            self.lose(ReportEntry::Dropped { field });
        }
    }

    /// Reports a variant that `#[serde(other)]` has swallowed.
    fn texts(&mut self, old: &[&'v Value], new: &[&Value]) {
        let kept: HashSet<_> = new.iter().filter_map(|it| it.as_str()).collect();
        let is_gone = |it: &&&Value| {
            it.as_str()
                .is_some_and(|it| !kept.contains(it) && is_name(it))
        };
        let mut seen = HashSet::new();
        let gone = old
            .iter()
            .filter(is_gone)
            .filter(|it| seen.insert(it.as_str()));
        for text in gone.take(MAX_TESTED_TEXTS) {
            if self.is_swallowed(text) {
                let field = format!("{text} in {}", self.place());
                self.lose(ReportEntry::Dropped { field });
            }
        }
    }

    /// Whether a text loads as any unknown one would. An alias does not.
    fn is_swallowed(&mut self, text: &'v Value) -> bool {
        let id = (self.path.len(), text.as_str().unwrap_or_default());
        let is_swallowed = self.swallowed.get(&id).copied().unwrap_or_else(|| {
            // The other half is for aliases.
            if self.tests_left < MAX_TESTS / 2 {
                return false;
            }
            let [unknown, own] = [UNKNOWN_NAME.into(), text.clone()].map(|new| {
                // A hash map writes its entries in another order each time.
                let mut bytes = self.try_with(text, new)?.into_bytes();
                bytes.sort_unstable();
                Some(bytes)
            });
            unknown.is_some() && unknown == own && self.is_read(text)
        });
        *self.swallowed.entry(id).or_insert(is_swallowed)
    }

    fn objects(&mut self, old: &[&'v Object], new: &[&'v Object]) -> Result<()> {
        if old.is_empty() || new.is_empty() {
            return Ok(());
        }
        let (mut saved, today) = (members(old), members(new));
        let count = |members: &Members<'_>, key| members.get(key).map_or(0, Vec::len);
        // Where objects came or went, only the keys that one side lacks altogether say anything.
        let surplus = |these: &Members<'v>, those: &Members<'v>, key: &'v str| {
            let (own, other) = (count(these, key), count(those, key));
            own.saturating_sub(other) * usize::from(old.len() == new.len() || other == 0)
        };
        let gained = today.keys().map(|key| (*key, surplus(&today, &saved, key)));
        let mut gained: BTreeMap<_, _> = gained.filter(|it| it.1 > 0).collect();
        let lost = saved.keys().map(|key| (*key, surplus(&saved, &today, key)));
        for (key, lost) in Vec::from_iter(lost.filter(|it| it.1 > 0)) {
            let uses = lost_uses(key, lost, old, new);
            if !self.is_alias(key, &uses) {
                self.differences.dropped.insert(self.member(key));
                continue;
            }
            let values = Vec::from_iter(uses.iter().map(|it| &it[key]));
            let mut candidates = gained.keys().copied().take(MAX_TESTS);
            let heir = (candidates.clone().find(|it| today[it].contains(&values[0])))
                .or_else(|| {
                    candidates
                        .clone()
                        .find(|it| same_kind(today[it][0], values[0]))
                })
                .or_else(|| candidates.next());
            let Some(heir) = heir else {
                // Without an heir it is either skipped while empty, or one of two equal keys.
                if !values.iter().all(|it| is_empty(it)) {
                    self.lose(lost_items(&self.place()));
                }
                continue;
            };
            match gained[heir].saturating_sub(lost) {
                0 => gained.remove(heir),
                left => gained.insert(heir, left),
            };
            let moved: HashSet<_> = values.iter().map(|it| std::ptr::from_ref(*it)).collect();
            (saved.entry(key).or_default()).retain(|it| !moved.contains(&std::ptr::from_ref(*it)));
            saved.entry(heir).or_default().extend(values);
        }
        let defaulted = Vec::from_iter(gained.keys().map(|key| self.member(key)));
        self.differences.defaulted.extend(defaulted);
        for (key, values) in &today {
            self.path.push(key);
            self.values(saved.get(key).map_or(&[], |it| it), values)?;
            self.path.pop();
        }
        Ok(())
    }

    fn is_alias(&mut self, key: &'v str, uses: &[&'v Object]) -> bool {
        let id = (self.path.len(), key);
        let is_alias = self.aliases.get(&id).copied().unwrap_or_else(|| {
            // That many keys are a map's, which today's type spells in its own way.
            if self.tests_left < 2 * MAX_TESTS_OF_A_KEY {
                return self.differences.dropped.is_empty();
            }
            // A tag is among the texts, so uses with other texts or keys may be of other variants.
            let mut seen = BTreeSet::new();
            let kind =
                |it: &'v Object| Vec::from_iter(it.iter().map(|(key, it)| (key, it.as_str())));
            let distinct = uses.iter().filter(|it| seen.insert(kind(it)));
            let distinct = Vec::from_iter(distinct.take(MAX_TESTS_OF_A_KEY));
            distinct.into_iter().all(|it| self.is_read(&it[key]))
        });
        *self.aliases.entry(id).or_insert(is_alias)
    }

    /// Whether today's type reads a part, which shows in its refusal of a value that no field takes.
    fn is_read(&mut self, part: &Value) -> bool {
        self.try_with(part, json!([[[[{ "": [] }]]], null, ""]))
            .is_none()
            && self.try_with(part, part.clone()).is_some()
    }

    /// What today's type makes of the saved value with `new` in the place of `part`.
    fn try_with(&mut self, part: &Value, new: Value) -> Option<String> {
        fn copy(value: &Value, part: &Value, new: &Value) -> Value {
            match value {
                _ if std::ptr::eq(value, part) => new.clone(),
                Value::Array(items) => items.iter().map(|it| copy(it, part, new)).collect(),
                Value::Object(members) => {
                    let members = members
                        .iter()
                        .map(|(key, it)| (key.clone(), copy(it, part, new)));
                    Value::Object(members.collect())
                }
                _ => value.clone(),
            }
        }
        self.tests_left = self.tests_left.checked_sub(1)?;
        (self.rewrite)(&copy(self.saved, part, &new).to_string())
    }

    fn lose(&mut self, entry: ReportEntry) {
        if self.losses.len() < MAX_TESTS && !self.losses.contains(&entry) {
            self.losses.push(entry);
        }
    }

    /// `Options.volume`, or `Options.*.volume` further in, where a key on the way may be a map's.
    fn member(&self, key: &str) -> String {
        name(&self.root, &self.path, key)
    }

    fn place(&self) -> String {
        let last = self.path.split_last();
        last.map_or_else(
            || self.root.clone(),
            |(key, parent)| name(&self.root, parent, key),
        )
    }
}

fn name(root: &str, parent: &[&str], key: &str) -> String {
    let between = if parent.is_empty() { "." } else { ".*." };
    [root, between, key].concat()
}

fn members<'v>(objects: &[&'v Object]) -> Members<'v> {
    let mut members = Members::new();
    for (key, value) in objects.iter().copied().flatten() {
        members.entry(key).or_default().push(value);
    }
    members
}

/// The saved objects that have lost `key`. If their order does not show which, all that have it.
fn lost_uses<'v>(key: &str, count: usize, old: &[&'v Object], new: &[&Object]) -> Vec<&'v Object> {
    let pairs = old
        .iter()
        .zip(new)
        .filter(|it| it.0.contains_key(key) && !it.1.contains_key(key));
    let lost = Vec::from_iter(pairs.map(|it| *it.0));
    match lost.len() == count {
        true => lost,
        false => Vec::from_iter(old.iter().copied().filter(|it| it.contains_key(key))),
    }
}

/// Whether a variant could have this name. A date that is written anew each time has not.
fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text
            .chars()
            .all(|it| it.is_alphanumeric() || "_-".contains(it))
}

fn same_kind(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

fn is_empty(value: &Value) -> bool {
    [
        json!(null),
        json!(false),
        json!(0),
        json!(0.0),
        json!(""),
        json!([]),
        json!({}),
    ]
    .contains(value)
}
