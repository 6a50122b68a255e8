//! The builds of one game, which differ in the saved types that they have.
//!
//! A [`scan`] of the source finds the [`condition`]s on those types, and [`cover`] chooses
//! [`features`] that meet them all. What the probe learns in each build is then joined by [`union`].

mod attributes;
mod condition;
mod cover;
mod features;
mod members;
mod scan;
#[cfg(test)]
mod tests;
pub mod union;

use cargo_metadata::{Package, Target};
pub use condition::Condition;
pub use features::Choice;
use features::{Feature, FeatureGraph};
pub use scan::Scan;

pub struct Builds {
    /// Cargo's flags for each, the fullest first.
    pub arguments: Vec<Vec<String>>,
    /// Those that the developer gave.
    given: Vec<String>,
    pub scan: Scan,
}

impl Builds {
    /// `members` are the `selected` packages and those of the workspace under them.
    pub fn find(
        given: &Choice,
        selected: &[Package],
        members: &[&Package],
        is_built: impl Fn(&Package, &Target) -> bool,
    ) -> Self {
        let mut scan = Scan::default();
        for package in members {
            for target in package.targets.iter().filter(|it| is_built(package, it)) {
                let required = target.required_features.iter();
                let required =
                    required.map(|it| Condition::Feature(Feature::new(&package.name, it)));
                let exists = Condition::All(required.collect());
                scan.add_crate(&package.name, target.src_path.as_ref(), exists);
            }
        }
        scan.finish();
        let graph = FeatureGraph::new(selected, members);
        let chosen = graph.chosen(given);
        let flags = |build| match build == chosen {
            true => given.arguments(),
            false => graph.choice(&build, given).arguments(),
        };
        let builds = cover::cover(&scan, &graph, &chosen);
        let mut arguments: Vec<_> = builds.into_iter().map(flags).collect();
        if scan.gates.iter().any(|it| it.may_need_release(true)) {
            let names = members.iter().map(|it| &it.name);
            let off =
                names.map(|it| format!("--config=profile.dev.package.{it}.debug-assertions=false"));
            let as_released = |build: &Vec<_>| build.iter().cloned().chain(off.clone()).collect();
            arguments.extend(Vec::from_iter(arguments.iter().map(as_released)));
        }
        Self {
            arguments,
            given: given.arguments(),
            scan,
        }
    }

    /// Says why a build that failed was made, unless the developer asked for it.
    pub fn explain(&self, arguments: &[String]) -> Option<String> {
        (arguments != self.given).then(|| {
            format!(
                "this is the build with `{}`, which has saved types that others lack; if those \
                 features exclude each other, say so with a `compile_error!` under a `cfg`",
                arguments.join(" ")
            )
        })
    }
}
