//! Contributors that earlier builds saved under other ids.

use super::World;
use savegame_core::{Error, ErrorKind, Result};
use std::collections::BTreeMap;

/// Each former id with today's, in the order in which the game named them.
#[derive(Clone, Default)]
pub(super) struct FormerIds(Vec<(String, String)>);

impl FormerIds {
    /// The id under which `saved` has a contributor's data. Today's comes first.
    pub fn saved_as<'a, T>(&'a self, id: &'a str, saved: &BTreeMap<String, T>) -> &'a str {
        let formers = self.0.iter().filter(|it| it.1 == id).map(|it| &*it.0);
        let mut ids = [id].into_iter().chain(formers);
        ids.find(|it| saved.contains_key(*it)).unwrap_or(id)
    }

    /// Gives data today's ids. Where a save has both, the former's stays, and is carried.
    pub fn rename<T>(&self, saved: &mut BTreeMap<String, T>) {
        for (former, id) in &self.0 {
            if !saved.contains_key(id)
                && let Some(data) = saved.remove(former)
            {
                saved.insert(id.clone(), data);
            }
        }
    }

    /// Refuses an id whose data goes to another contributor.
    pub fn check_free(&self, id: &str) -> Result<()> {
        let Some((_, today)) = self.0.iter().find(|it| it.0 == id) else {
            return Ok(());
        };
        let message = format!("{id:?} is a former id of the contributor {today:?}");
        Err(Error::new(ErrorKind::NameTaken, message).with_hint("use today's id, or another"))
    }
}

impl<G: 'static> World<G> {
    /// Gives the contributor `id` what earlier builds saved under `former`. Call it before that
    /// contributor is registered, once for each id that it has had, the latest first.
    ///
    /// ```
    /// use savegame::world::{Contributor, World};
    ///
    /// let (mut world, mut rain) = (World::new(), 0.5_f32);
    /// world.rename_contributor("weather", "climate")?;
    /// let climate = Contributor::new("climate", |it: &mut f32| Ok(*it), |it, saved| *it = saved);
    /// world.contribute(climate, &mut rain)?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a contributor is registered under either id, or either is a former id already.
    pub fn rename_contributor(&mut self, former: &str, id: &str) -> Result<()> {
        let refuse = |message: String, hint: &'static str| {
            Err(Error::new(ErrorKind::NameTaken, message).with_hint(hint))
        };
        let ids = &self.registry.types.former_ids;
        ids.check_free(former).and(ids.check_free(id))?;
        if self.registry.has_contributor(id) {
            let message = format!("the contributor {id:?} is registered already");
            return refuse(message, "rename it before that");
        }
        let is_todays = former == id || ids.0.iter().any(|it| it.1 == former);
        if is_todays || self.registry.has_contributor(former) {
            let message = format!("{former:?} is still a contributor's id");
            return refuse(message, "rename each former id to today's");
        }
        let ids = &mut self.registry.types.former_ids;
        ids.0.push((former.to_owned(), id.to_owned()));
        ids.rename(&mut self.state.data);
        // A restore that is under way has its own copy of the data, under the former id.
        self.epoch += 1;
        Ok(())
    }
}
