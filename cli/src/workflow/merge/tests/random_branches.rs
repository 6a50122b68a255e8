//! Three branches release, cherry-pick and merge each other at random. After each merge, every save
//! of either side must end with each change exactly once.

use super::super::graph::History;
use super::{and, compile, merged, released};
use crate::workflow::file::SchemaFile;
use fastrand::Rng;
use savegame_codegen::schema::VersionId;
use savegame_codegen::schema::model::{Action, Value, Version};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const BRANCHES: u32 = 3;
const LAUNCH: &str = "name = 'quest'\n[[version]]\nnumber = 1\n\
                      struct.Game = { f0 = 'u32', f1 = 'u32', f2 = 'u32' }\n";

/// What has happened to the field that began with this number, whatever it is called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Added(u32),
    Multiplied(u32, u32),
    Removed(u32),
}

/// For each field's name, the number that it began with and its factors in order of size.
type Save = BTreeMap<String, (u32, Vec<u32>)>;

#[derive(Clone)]
struct Branch {
    text: String,
    facts: BTreeSet<Fact>,
    /// Of each release that its players may have. The last is its own latest.
    saves: Vec<(Option<VersionId>, Save)>,
}

fn step(save: &Save, version: &Version) -> Save {
    let Some(step) = version.steps.values().next() else {
        return save.clone();
    };
    let fields = step.pipelines().map(|(_, name, pipeline)| {
        let former = pipeline
            .former
            .as_ref()
            .map(|it| save[&it.0.to_string()].clone());
        let mut value = former.unwrap_or_default();
        for stage in &pipeline.stages {
            match &stage.action {
                Action::Value(id) => match version.value(*id) {
                    Value::Integer(it) => value.0 = it.magnitude as u32,
                    other => panic!("{other:?}"),
                },
                Action::Expr(code) => value.1.push(code.spelling()[8..].parse().unwrap()),
                other => panic!("{other:?}"),
            }
        }
        value.1.sort_unstable();
        (name.to_string(), value)
    });
    fields.collect()
}

impl Branch {
    /// Releases, and follows every save to the end.
    fn release(&mut self) {
        self.text = released(&self.text, true);
        let history = History::of(&SchemaFile::new(Path::new("quest.toml"), &self.text)).unwrap();
        let mut latest = None;
        for (id, save) in &self.saves {
            let mut versions = history.schema.written_versions();
            let (branch, version) = versions.find(|it| it.1.id == *id).unwrap();
            let way = history.way_from(history.node(branch, version.number));
            let end = way
                .iter()
                .fold(save.clone(), |save, it| step(&save, history.version(*it)));
            let values: BTreeMap<_, _> = end.values().cloned().collect();
            assert_eq!(values, self.expected(), "from {id:?} in\n{}", self.text);
            assert_eq!(*latest.get_or_insert(end.clone()), end);
        }
        self.saves
            .push((history.version(history.tip()).id, latest.unwrap()));
    }

    fn expected(&self) -> BTreeMap<u32, Vec<u32>> {
        let mut fields = BTreeMap::new();
        for fact in &self.facts {
            match *fact {
                Fact::Added(field) => drop(fields.insert(field, Vec::new())),
                Fact::Multiplied(field, by) => fields.get_mut(&field).unwrap().push(by),
                Fact::Removed(field) => drop(fields.remove(&field)),
            }
        }
        fields
    }

    /// Adds a version. Only one branch renames each thing, so that no answer has to pick a name.
    fn edit(&mut self, index: u32, other: &BTreeSet<Fact>, fresh: &mut u32, rng: &mut Rng) {
        let schema = compile(&self.text);
        let mut root = schema
            .versions
            .last()
            .unwrap()
            .types
            .by_name()
            .pop_first()
            .unwrap()
            .0;
        let latest = self.saves.last().unwrap().1.iter();
        let mut names: BTreeMap<_, _> = latest.map(|(name, it)| (it.0, name.clone())).collect();
        let mut changes = Vec::new();
        for _ in 0..rng.u32(1..4) {
            *fresh += 1;
            let (field, new) = (rng.choice(names.keys().copied()), *fresh);
            let can_pick =
                |it: &&Fact| matches!(it, Fact::Multiplied(field, _) if names.contains_key(field));
            let picked = other.difference(&self.facts).find(can_pick).copied();
            let fact = match (rng.u32(0..9), field) {
                (0..3, Some(field)) => Fact::Multiplied(field, new),
                (3, Some(field)) => picked.unwrap_or(Fact::Multiplied(field, new)),
                (4, Some(field)) => Fact::Removed(field),
                (5 | 6, Some(field)) if field % BRANCHES == index => {
                    let former = names.insert(field, format!("r{new}")).unwrap();
                    changes.push(format!("{{ rename = '{root}.{former}', to = 'r{new}' }}"));
                    continue;
                }
                (7, _) if index == 0 => {
                    changes.push(format!("{{ rename = '{root}', to = 'Game{new}' }}"));
                    root = format!("Game{new}");
                    continue;
                }
                _ => Fact::Added(new),
            };
            self.facts.insert(fact);
            changes.push(match fact {
                Fact::Added(field) => {
                    names.insert(field, format!("f{field}"));
                    format!("{{ add = '{root}.f{field}', type = 'u32', value = {field} }}")
                }
                Fact::Multiplied(field, by) => {
                    format!(
                        "{{ change = '{root}.{}', expr = 'field * {by}' }}",
                        names[&field]
                    )
                }
                Fact::Removed(field) => {
                    format!("{{ remove = '{root}.{}' }}", names.remove(&field).unwrap())
                }
            });
        }
        self.text = and(&self.text, &format!("changes = [{}]", changes.join(", ")));
        self.release();
    }

    /// Runs each entry that can run. Gives the number of questions.
    fn merge(&mut self, other: &Self) -> usize {
        let offered = merged(&self.text, &other.text, &[""; 0])
            .err()
            .unwrap_or_default();
        let entries = offered.iter().filter_map(|it| it.strip_prefix("--skip "));
        let answer = |entry: &str| {
            let verb = if offered.contains(&format!("--run {entry}")) {
                "run"
            } else {
                "skip"
            };
            format!("--{verb} {}", entry.trim_matches('\''))
        };
        let flags: Vec<_> = entries.map(answer).collect();
        let text = merged(&self.text, &other.text, &flags).unwrap();
        assert!(text.starts_with(&self.text), "{text}");
        assert_eq!(merged(&text, &other.text, &[""; 0]).unwrap(), text);
        self.text = text;
        self.facts.extend(&other.facts);
        let unknown = other.saves.iter().filter(|it| !self.saves.contains(it));
        self.saves.extend(unknown.cloned().collect::<Vec<_>>());
        self.release();
        flags.len()
    }
}

#[test]
fn every_save_of_two_merged_branches_gets_each_change_once() {
    let (mut questions, mut nested) = (0, 0);
    for seed in 0..60 {
        println!("seed {seed}");
        let (mut rng, mut fresh) = (Rng::with_seed(seed), 2);
        let launch = Branch {
            text: released(LAUNCH, true),
            facts: (0..3).map(Fact::Added).collect(),
            saves: vec![(
                None,
                (0..3).map(|it| (format!("f{it}"), (it, vec![]))).collect(),
            )],
        };
        let mut branches = vec![launch; BRANCHES as usize];
        for turn in 0..12 {
            let index = rng.u32(0..BRANCHES);
            let other = branches[((index + rng.u32(1..BRANCHES)) % BRANCHES) as usize].clone();
            let branch = &mut branches[index as usize];
            match turn > 2 && rng.bool() {
                true => questions += branch.merge(&other),
                false => branch.edit(index, &other.facts, &mut fresh, &mut rng),
            }
            nested += usize::from(branch.text.contains("\ninto = "));
        }
    }
    assert!(questions > 0 && nested > 0);
}
