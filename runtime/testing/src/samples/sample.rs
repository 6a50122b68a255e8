//! The folder's saves as whole documents.

use super::folder::version_name;
use super::generated::Purpose;
use super::{Sampler, generated};
use crate::steps::Stop;
use savegame_core::backend::FileBackend;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Loan, Policy, Target};
use savegame_core::{Branch, Document, Result, Section};
use std::collections::HashSet;

/// One save.
pub(super) struct Sample {
    /// The file's name without `.sav`. One of a release's generated documents adds its number.
    pub(super) name: String,
    pub(super) document: Document,
    /// Where it is from, in case its stamps do not say.
    pub(super) branch: Option<Branch>,
    pub(super) origin: Origin,
    /// The last version whose steps it is known to have had.
    pub(super) after: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The game wrote it.
    Played,
    /// It is put together from generated values, with a section named after each root.
    Assembled,
    /// It is one generated value, as the first release wrote them.
    Lone,
}

impl Sample {
    /// Its values may then be nonsense, which the game has a right to refuse.
    pub(super) fn is_generated(&self) -> bool {
        self.origin != Origin::Played
    }
}

/// The values that a release generated for one version.
pub(super) struct Generation {
    name: String,
    pub(super) version: String,
    pub(super) is_from_branch: bool,
    branch: Option<Branch>,
    purpose: Purpose,
    pub(super) values: generated::Values,
}

impl Generation {
    /// Whether these are the values that stand for the main line's version of that name.
    pub(super) fn is_all_of(&self, version: &str) -> bool {
        self.version == version && !self.is_from_branch && self.purpose == Purpose::Version
    }

    pub(super) fn values_of(&self, root: &Target) -> &[Section] {
        let is_admitted = |it: &Section| it.stamp().is_some_and(|it| root.admit(it).is_ok());
        let own = self.values.iter().find(|it| is_admitted(&it[0]));
        own.map_or(&[], |own| own)
    }
}

impl Sampler<'_> {
    /// The files that are one save each, and what the others hold.
    pub(super) fn read_saves(&mut self) -> Result<(Vec<Sample>, Vec<Generation>)> {
        let (mut samples, mut generations) = (Vec::new(), Vec::new());
        for path in self.files(".sav")? {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let read = FileBackend::read_file(&path).and_then(|bytes| {
                let document = Document::from_bytes_with(&bytes, self.options)?.value;
                match &*document.metadata().build {
                    generated::BUILD => generations.extend(self.generations(&stem, &document)?),
                    build => samples.push(Sample {
                        name: stem.to_string(),
                        branch: self.branch_of(&stem),
                        origin: match build {
                            generated::BUILD_OF_ONE => Origin::Lone,
                            _ => Origin::Played,
                        },
                        after: 0,
                        document,
                    }),
                }
                Ok(())
            });
            if let Err(error) = read {
                self.stopped(&stem, Stop::Refused(error), true);
            }
        }
        generations.sort_by_key(|it| {
            let number = it.values.first().map(|own| own[0].version());
            (number, it.purpose == Purpose::Conditions)
        });
        Ok((samples, generations))
    }

    fn generations(&self, stem: &str, file: &Document) -> Result<Vec<Generation>> {
        let versions = generated::read(file, &self.policy.limits)?.into_iter();
        let generation = |(name, values): (String, _)| Generation {
            name: match name == stem {
                true => stem.to_owned(),
                false => format!("{stem}/{name}"),
            },
            version: name.split('/').next().unwrap_or_default().to_owned(),
            purpose: generated::purpose(&name),
            is_from_branch: stem.contains('@'),
            branch: self.branch_of(stem),
            values,
        };
        Ok(versions.map(generation).collect())
    }

    /// Every save, but for the generated ones that only repeat an earlier version's value of the root.
    pub(super) fn samples(&mut self) -> Result<Vec<Sample>> {
        let (mut samples, generations) = self.read_saves()?;
        let (changes, mut seen) = (self.changing_versions()?, HashSet::new());
        let main_line = self.root.in_every_version()?;
        let main_line: HashSet<_> = main_line
            .iter()
            .map(|it| version_name(it.stamp()))
            .collect();
        for generation in &generations {
            let own = generation.values_of(self.root);
            let is_on_main_line =
                !generation.is_from_branch && main_line.contains(&generation.version);
            let number = generation.values.first().map(|own| own[0].version());
            let after = number.filter(|_| is_on_main_line).unwrap_or(0);
            let is_crossed = self.is_crossed(after, self.root);
            let mut values = generation.values.clone();
            if generation.purpose == Purpose::Conditions {
                if !is_crossed {
                    continue;
                }
                let is_its = |it: &&Generation| {
                    it.purpose == Purpose::Version
                        && (&it.version, it.branch) == (&generation.version, generation.branch)
                };
                let others = generations.iter().filter(is_its).flat_map(|it| &it.values);
                generated::complete(&mut values, others);
            }
            let count = match is_crossed {
                true => generation.values.iter().map(Vec::len).max().unwrap_or(0),
                // A root that does not admit its values has yet to say why.
                false => own.len().max(1),
            };
            for index in 0..count {
                if let Some(value) = own.get(index).filter(|_| is_on_main_line && !is_crossed) {
                    let era = changes.partition_point(|it| it.stamp().version() <= value.version());
                    if !seen.insert((era, value.payload(&self.policy.limits)?.into_owned())) {
                        continue;
                    }
                }
                samples.push(Sample {
                    name: format!("{}#{}", generation.name, index + 1),
                    document: generated::document(&values, index)?,
                    branch: generation.branch,
                    origin: Origin::Assembled,
                    after,
                });
            }
        }
        Ok(samples)
    }

    /// The root in each version at which its values may change, oldest first.
    pub(super) fn changing_versions(&self) -> Result<Vec<Target>> {
        if self.root.stamp().schema().is_none() {
            return Ok(Vec::new());
        }
        let own = self.root.versions()?;
        let crossed = self.root.crossings().filter(|it| self.is_about_root(it.1));
        let own = own.iter().map(|it| it.stamp().version());
        // A branch's saves have no value on the main line until it joins.
        let numbers = own.chain(crossed.map(|it| it.0)).chain(self.root.joins());
        let numbers: HashSet<_> = numbers.collect();
        let mut versions = self.root.in_every_version()?;
        versions.retain(|it| numbers.contains(&it.stamp().version()));
        Ok(versions)
    }

    /// `cargo savegame merge` starts the name of such a file with its branch's and `@`.
    fn branch_of(&self, stem: &str) -> Option<Branch> {
        let named = |name| self.root.branches().find(|it| it.name() == name);
        named(stem.split_once('@').map(|(name, _)| name)).or_else(|| named(None))
    }

    /// Lends the sample's branch to `work`, beside what the game has lent.
    pub(super) fn with_policy<R>(&self, sample: &Sample, work: impl FnOnce(&Policy<'_>) -> R) -> R {
        let mut data = self.policy.data.to_vec();
        data.extend(sample.branch.as_ref().map(|branch| Loan(branch)));
        work(&Policy {
            data: &data,
            ..self.policy
        })
    }
}
