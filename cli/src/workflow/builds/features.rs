//! The features of a workspace's packages, and what each turns on.

use cargo_metadata::{Dependency, DependencyKind, Package};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    package: String,
    name: String,
}

pub type Features = BTreeSet<Feature>;

impl Feature {
    pub fn new(package: &str, name: &str) -> Self {
        let (package, name) = (package.to_owned(), name.to_owned());
        Self { package, name }
    }
}

/// Features as cargo's flags choose them.
#[derive(Clone, Default)]
pub struct Choice {
    pub named: Vec<String>,
    pub has_all: bool,
    pub lacks_default: bool,
}

impl Choice {
    pub fn arguments(&self) -> Vec<String> {
        let all = self.has_all.then_some("--all-features");
        let none = self.lacks_default.then_some("--no-default-features");
        let flags = all.into_iter().chain(none).map(String::from);
        let named = self.named.iter().map(|it| format!("--features={it}"));
        flags.chain(named).collect()
    }
}

pub struct FeatureGraph {
    /// What each feature lists.
    implied: BTreeMap<Feature, Vec<Feature>>,
    /// What the packages ask of each other, whatever the flags say.
    forced: Features,
    /// The features that a flag can turn on, as it spells them.
    pub switches: BTreeMap<Feature, String>,
    /// Those of the selected packages.
    own: Features,
}

impl FeatureGraph {
    /// `members` are the selected packages and those of the workspace under them.
    pub fn new(selected: &[Package], members: &[&Package]) -> Self {
        let (mut implied, mut forced) = (BTreeMap::new(), Features::new());
        for package in members {
            for (name, entries) in &package.features {
                let entries = entries.iter().filter_map(|it| named_by(package, it));
                implied.insert(Feature::new(&package.name, name), entries.collect());
            }
            for dependency in dependencies(package) {
                let default = dependency.uses_default_features.then_some("default");
                let names = dependency
                    .features
                    .iter()
                    .map(String::as_str)
                    .chain(default);
                forced.extend(names.map(|it| Feature::new(&dependency.name, it)));
            }
        }
        let (mut switches, mut own) = (BTreeMap::new(), Features::new());
        for package in selected {
            let listed = package
                .features
                .keys()
                .map(|it| Feature::new(&package.name, it));
            own.extend(listed);
            let known = implied
                .iter()
                .flat_map(|(it, entries): (_, &Vec<_>)| entries.iter().chain([it]));
            for feature in known {
                let dependency = dependencies(package).find(|it| it.name == feature.package);
                let owner = match dependency {
                    _ if feature.package == *package.name => &feature.package,
                    // Naming a feature of an optional one would turn that on too.
                    Some(it) if !it.optional => it.rename.as_ref().unwrap_or(&it.name),
                    _ => continue,
                };
                switches.insert(feature.clone(), format!("{owner}/{}", feature.name));
            }
        }
        Self {
            implied,
            forced,
            switches,
            own,
        }
    }

    /// The features that `choice` turns on, apart from those that are forced.
    pub fn chosen(&self, choice: &Choice) -> Features {
        let words: Vec<_> = words(choice).collect();
        let is_chosen = |(feature, spelling): &(&Feature, &String)| {
            let is_by_default = feature.name == "default" && !choice.lacks_default;
            let is_named = words.contains(&feature.name.as_str());
            words.contains(&spelling.as_str())
                || self.own.contains(feature) && (choice.has_all || is_by_default || is_named)
        };
        self.closure(
            self.switches
                .iter()
                .filter(is_chosen)
                .map(|it| it.0.clone()),
        )
    }

    /// Whether one of the selected packages' features among `chosen` turns `feature` on.
    pub fn is_led_by_own(&self, chosen: &Features, feature: &Feature) -> bool {
        self.closure(chosen.intersection(&self.own).cloned())
            .contains(feature)
    }

    /// All that a build with these features has.
    pub fn effective(&self, chosen: &Features) -> Features {
        let switched = chosen.iter().filter(|it| self.switches.contains_key(it));
        self.closure(switched.chain(&self.forced).cloned())
    }

    /// These features, and all that they turn on.
    pub fn closure(&self, features: impl IntoIterator<Item = Feature>) -> Features {
        let (mut pending, mut all) = (Vec::from_iter(features), Features::new());
        while let Some(feature) = pending.pop() {
            if all.insert(feature.clone()) {
                pending.extend(self.implied.get(&feature).into_iter().flatten().cloned());
            }
        }
        all
    }

    /// The flags for exactly these features, and for those of `given` that the graph does not know.
    pub fn choice(&self, chosen: &Features, given: &Choice) -> Choice {
        let is_known = |word: &&str| {
            self.switches.values().any(|it| it == word)
                || self.own.iter().any(|it| it.name == *word)
        };
        let is_implied = |feature: &&Feature| {
            let mut others = chosen.iter().filter(|it| self.switches.contains_key(it));
            others.any(|it| {
                self.closure([it.clone()]).contains(feature)
                    && !self.closure([(*feature).clone()]).contains(it)
            })
        };
        let needed = chosen.iter().filter(|it| !is_implied(it));
        let named = needed.filter_map(|it| self.switches.get(it).cloned());
        let others = words(given).filter(|it| !is_known(it)).map(String::from);
        Choice {
            named: named.chain(others).collect(),
            has_all: false,
            lacks_default: true,
        }
    }
}

fn words(choice: &Choice) -> impl Iterator<Item = &str> {
    let words = choice.named.iter().flat_map(|it| it.split([' ', ',']));
    words.filter(|it| !it.is_empty())
}

fn dependencies(package: &Package) -> impl Iterator<Item = &Dependency> {
    (package.dependencies.iter()).filter(|it| it.kind == DependencyKind::Normal)
}

/// The feature that an entry of a `[features]` list names: `own`, `other/its` or `other?/its`.
fn named_by(package: &Package, entry: &str) -> Option<Feature> {
    let Some((key, name)) = entry.split_once('/') else {
        return (!entry.starts_with("dep:")).then(|| Feature::new(&package.name, entry));
    };
    let has_key =
        |it: &&Dependency| it.rename.as_ref().unwrap_or(&it.name) == key.trim_end_matches('?');
    Some(Feature::new(
        &dependencies(package).find(has_key)?.name,
        name,
    ))
}
