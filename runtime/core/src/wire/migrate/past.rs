//! A root as the earlier versions of its schema had it.

use super::origin::{Origin, prefer};
use super::{Binding, Link, Maturity, Policy, Target};
use crate::wire::shape::Shape;
use crate::{Error, ErrorKind, Result};

/// An earlier version's struct, and the last one that the schema records.
#[doc(hidden)]
pub struct Route {
    pub from: Target,
    pub to: Target,
    /// For each step on the way, the shape before it and what it reads.
    pub steps: Vec<(&'static Shape, &'static [super::Flow])>,
}

impl Target {
    pub fn shape(&self) -> &Shape {
        &self.layout.shape
    }

    /// The root in each version of its schema that changed it, oldest first.
    pub fn versions(&self) -> Result<Vec<Self>> {
        if self.stamp().schema().is_none() {
            let root = &self.layout.name;
            let message = format!("`{root}` has no schema");
            return Err(
                Error::new(ErrorKind::Mismatch, message).with_hint("run `cargo savegame init`")
            );
        }
        let at = |link: &Link| self.at(link.version, link);
        self.chain.iter().map(at).collect()
    }

    /// The root in every version of its schema that has it, oldest first.
    pub fn in_every_version(&self) -> Result<Vec<Self>> {
        let numbers = self.binding.history.first()..=self.binding.version;
        let at =
            |number| Some(self.at(number, self.chain.iter().rfind(|it| it.version <= number)?));
        numbers.filter_map(at).collect()
    }

    /// The names of the types in the schema's last version that no other type there holds. A draft
    /// has none, since the code may have dropped them.
    pub fn roots_of_schema(&self) -> Result<Vec<&'static str>> {
        let types = (self.binding.types.iter()).filter(|_| !self.is_draft());
        let layouts = types
            .filter_map(|it| it.chain.last())
            .map(|it| (it.layout)());
        let layouts = layouts.collect::<Result<Vec<_>>>()?;
        let held = layouts.iter().flat_map(|layout| {
            let names = layout.shape.definitions.iter().map(|it| &it.name);
            names.filter(|name| **name != layout.name)
        });
        let held = std::collections::HashSet::<_>::from_iter(held);
        let names = layouts.iter().map(|it| &it.name);
        Ok(names
            .filter(|it| !held.contains(it))
            .map(String::as_str)
            .collect())
    }

    pub fn is_draft(&self) -> bool {
        self.binding.history.draft && self.binding.version == self.binding.history.last()
    }

    /// Whether any version of the schema had this root under that name.
    pub fn was_named(&self, name: &str) -> bool {
        let is_named = |link: &Link| (link.layout)().is_ok_and(|layout| layout.name == name);
        self.layout.name == name || self.chain.iter().any(is_named)
    }

    /// For a file that has no stamp, but a version and maybe its [id](super::Stamp::version_id).
    /// Gives `None` if no step since has changed the root.
    pub fn route_from(
        &self,
        version: u32,
        id: Option<u32>,
        policy: &Policy<'_>,
    ) -> Result<Option<Route>> {
        let first = self.binding.history.first();
        // A root that joined the schema late adopts the files that it made until then.
        let joined = self.chain.first().filter(|link| link.version > first);
        let version = joined.map_or(version, |link| version.max(link.version));
        let known = first..=self.binding.version;
        if !known.contains(&version) {
            let (kind, age) = match version < first {
                true => (ErrorKind::TooOld, "an earlier"),
                false => (ErrorKind::TooNew, "a later"),
            };
            let message = format!(
                "the file is version {version}, from {age} build, and this one reads versions \
                 {first} to {}",
                known.end()
            );
            return Err(Error::new(kind, message));
        }
        let mut origins = self.origins_at(version, id.map(|id| (id, Maturity::Released)))?;
        // A version that was released with an id writes it into its files.
        let writes_id = |it: &Origin| {
            (it.version()).is_some_and(|it| it.id.is_some() && it.maturity == Maturity::Released)
        };
        prefer(&mut origins, |it| !writes_id(it));
        prefer(&mut origins, |it| matches!(it.layout(), Ok(Some(_))));
        let origin = self.choose(origins.iter().collect(), policy)?;
        let has_steps = origin.legs.iter().any(|leg| leg.links().len() > 1);
        let (true, Some(first), Some(last)) = (has_steps, origin.layout()?, self.chain.last())
        else {
            return Ok(None);
        };
        let leg = origin.legs[0];
        let from = Self::new(Binding::new(leg.history, leg.chain, version), first)?;
        let to = self.at(last.version, last)?;
        let step = |pair: &[Link]| Ok((&(pair[0].layout)()?.shape, pair[1].flows));
        let pairs = origin.legs.iter().flat_map(|leg| leg.links().windows(2));
        let steps = pairs.map(step).collect::<Result<_>>()?;
        Ok(Some(Route { from, to, steps }))
    }

    fn at(&self, version: u32, link: &Link) -> Result<Self> {
        let binding = Binding {
            version,
            ..self.binding
        };
        Self::new(binding, (link.layout)()?)
    }
}
