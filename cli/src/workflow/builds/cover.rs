//! Chooses a few builds that between them have everything that any build saves.

use super::condition::Condition;
use super::features::{Feature, FeatureGraph, Features};
use super::scan::Scan;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many features are switched for one condition, at most.
const MAX_SWITCHES: usize = 4;

/// Each build's features, the fullest first. They differ from those `given` as little as will do.
pub fn cover(scan: &Scan, graph: &FeatureGraph, given: &Features) -> Vec<Features> {
    let search = Search { scan, graph };
    // What also depends on the platform is met as far as features can meet it.
    let goals = scan.gates.iter().filter_map(|gate| {
        let mut goals = [Some(true), None]
            .into_iter()
            .map(|least| Goal { gate, least });
        goals.find(|goal| search.reach(given, goal, &[]).is_some())
    });
    let (mut left, mut builds) = (Vec::from_iter(goals), Vec::new());
    let all = left.clone();
    while !left.is_empty() {
        let (mut build, mut met) = (given.clone(), Vec::new());
        left.retain(|goal| {
            let Some(next) = search.reach(&build, goal, &met) else {
                return true;
            };
            build = next;
            met.push(*goal);
            false
        });
        builds.push(build);
    }
    builds.sort_by_cached_key(|build| {
        let on = graph.effective(build);
        Reverse(all.iter().filter(|it| it.is_met(&on)).count())
    });
    if builds.is_empty() {
        builds.push(given.clone());
    }
    builds
}

#[derive(Clone, Copy)]
struct Goal<'a> {
    gate: &'a Condition,
    /// The value that will do, besides `Some(true)`.
    least: Option<bool>,
}

impl Goal<'_> {
    fn is_met(&self, on: &Features) -> bool {
        [Some(true), self.least].contains(&self.gate.holds(on))
    }
}

struct Search<'a> {
    scan: &'a Scan,
    graph: &'a FeatureGraph,
}

impl Search<'_> {
    /// The nearest build to `start` that compiles, and meets `goal` and all that is `kept`.
    fn reach(&self, start: &Features, goal: &Goal, kept: &[Goal]) -> Option<Features> {
        let (mut seen, mut layer) = (BTreeSet::from([start.clone()]), vec![start.clone()]);
        for _ in 0..=MAX_SWITCHES {
            let mut next = Vec::new();
            for build in layer {
                let on = self.graph.effective(&build);
                let unmet = [goal].into_iter().chain(kept).find(|it| !it.is_met(&on));
                let mut forbidden = self.scan.forbidden.iter();
                let broken = || forbidden.find(|it| it.holds(&on) == Some(true));
                let Some(obstacle) = unmet.map(|it| it.gate).or_else(broken) else {
                    return Some(build);
                };
                let features = obstacle.features();
                next.extend(features.iter().flat_map(|it| self.switched(&build, it)));
            }
            next.retain(|it| seen.insert(it.clone()));
            layer = next;
        }
        None
    }

    /// Each way to turn a feature on if the build lacks it, or else the way to turn it off.
    fn switched(&self, build: &Features, feature: &Feature) -> Vec<Features> {
        let brings = |it: &Feature| self.graph.closure([it.clone()]).contains(feature);
        if build.contains(feature) {
            return vec![build.iter().filter(|it| !brings(it)).cloned().collect()];
        }
        let switches = self.graph.switches.keys().filter(|it| brings(it));
        let with = |it: &Feature| self.graph.closure(build.iter().chain([it]).cloned());
        let mut builds: Vec<_> = switches.map(with).collect();
        // A game's own feature comes before one of its library, which its code may not expect alone.
        builds.sort_by_key(|it| (!self.graph.is_led_by_own(it, feature), it.len()));
        builds
    }
}
