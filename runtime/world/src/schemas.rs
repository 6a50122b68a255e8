//! The registered types as a whole: whether they fit their schemas, and a save's header.

use super::World;
use super::format::{Role, is_world_section};
use super::registry::Info;
use super::types::is_binding;
use savegame_core::seam::Target;
use savegame_core::{Error, ErrorKind, Header, Result, SaveGame};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a save calls a type: its saved name, after that of its schema.
#[derive(Clone, Debug)]
pub struct SavedName(Arc<Info>);

impl SavedName {
    /// That of `T`.
    ///
    /// # Errors
    ///
    /// If the type differs from its schema.
    pub fn of<T: SaveGame>() -> Result<Self> {
        Info::of::<T>(Role::Component).map(Self)
    }

    /// Today's name.
    pub fn as_str(&self) -> &str {
        &self.0.name
    }

    /// Whether any version of the type had that name.
    pub fn was(&self, name: &str) -> bool {
        self.0.was_named(name)
    }
}

impl<G: 'static> World<G> {
    /// Checks that nothing was forgotten, once any registered type has a schema: each root of that
    /// schema is registered, and each registered struct or enum has a schema. The types in `exempt`
    /// need neither.
    ///
    /// # Errors
    ///
    /// Of kind [`Mismatch`](ErrorKind::Mismatch), with every type that breaks a rule.
    pub fn check_schemas(&self, exempt: &[SavedName]) -> Result<()> {
        let targets = self.targets();
        let is_among = |targets: &[&Target], schema, root: &str| {
            (targets.iter()).any(|it| it.stamp().schema() == schema && it.stamp().root() == root)
        };
        let exempt = Vec::from_iter(exempt.iter().map(|it| it.0.target));
        let (mut schemas, mut problems) = (BTreeSet::new(), BTreeSet::new());
        for target in &targets {
            let Some(schema) = target.stamp().schema().filter(|it| schemas.insert(*it)) else {
                continue;
            };
            for root in target.roots_of_schema()? {
                if !is_among(&targets, Some(schema), root) && !is_among(&exempt, Some(schema), root)
                {
                    problems.insert(format!(
                        "`{root}` is in the schema {schema:?} and is not registered, so it is not saved"
                    ));
                }
            }
        }
        for target in targets.iter().filter(|_| !schemas.is_empty()) {
            let root = target.stamp().root();
            // Numbers and collections cannot name a schema.
            let is_own = target.shape().definitions.iter().any(|it| it.name == root);
            if is_own && target.stamp().schema().is_none() && !is_among(&exempt, None, root) {
                problems.insert(format!(
                    "`{root}` lacks `#[save(schema = ..)]`, so a change to it is not caught"
                ));
            }
        }
        match problems.is_empty() {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::Mismatch,
                Vec::from_iter(problems).join(", and "),
            )),
        }
    }

    /// A function that refuses the header of a save whose world the registered types cannot load,
    /// such as a later build's. The manager's `list_for_world` judges slots by it.
    pub fn header_check(&self) -> impl Fn(&Header) -> Result<()> + Send + Sync + use<G> {
        let targets = self.targets();
        move |header| {
            let sections = header.sections().iter();
            let sections = sections.filter(|it| is_world_section(it.name()));
            for stamp in sections.filter_map(|it| it.stamp()) {
                let mut refusal = None;
                let is_admitted = targets.iter().any(|target| match target.admit(stamp) {
                    Err(error) if is_binding(error.kind(), target, stamp) => {
                        refusal = Some(error);
                        false
                    }
                    verdict => verdict.is_ok(),
                });
                refusal.filter(|_| !is_admitted).map_or(Ok(()), Err)?;
            }
            Ok(())
        }
    }

    fn targets(&self) -> Vec<&'static Target> {
        let types = &self.registry.types;
        let contributors = types.contributors.iter().map(|(_, (target, _))| *target);
        let kinds = types.kinds.iter().map(|it| it.target);
        kinds.chain(contributors).collect()
    }
}
