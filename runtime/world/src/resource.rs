//! An engine's resource as a contributor, which is encoded where it is and restored in place.

use super::contributor::{Apply, Contribute, DataType, try_data};
use super::engine::Resource;
use savegame_core::seam::methods::*;

use super::World;
use savegame_core::seam;
use savegame_core::seam::Target;
use savegame_core::{Limits, LoadOptions, Report, Result, Section};
use std::sync::Arc;

struct OfResource<R> {
    id: String,
    storage: Arc<R>,
}

impl<G: 'static> World<G> {
    /// Registers a value that the game may have once, under a contributor's id. That it has none is
    /// saved too.
    ///
    /// # Errors
    ///
    /// As [`contribute`](Self::contribute).
    pub fn engine_resource(
        &mut self,
        id: &str,
        storage: impl Resource<G>,
        game: &mut G,
    ) -> Result<Report> {
        let (id, storage) = (id.to_owned(), Arc::new(storage));
        self.add_contributor(
            Arc::new(OfResource { id, storage }),
            game,
            &LoadOptions::new(),
        )
    }
}

impl<G: 'static, R: Resource<G>> Contribute<G> for OfResource<R> {
    fn id(&self) -> &str {
        &self.id
    }

    fn data_type(&self) -> Result<Option<DataType>> {
        Ok(Some((Target::of::<R::Value>()?, try_data::<R::Value>)))
    }

    fn capture(&self, game: &mut G, limits: &Limits) -> Result<Option<Section>> {
        let encode = |value| Section::encode_for(value, limits, try_data::<R::Value>);
        self.storage.get(game).map(encode).transpose()
    }

    fn stage(&self, game: &mut G, saved: Option<&Section>, limits: &Limits) -> Result<Apply<G>> {
        let storage = Arc::clone(&self.storage);
        let Some(payload) = saved.map(|it| it.plain(limits)).transpose()? else {
            return Ok(Box::new(move |game| storage.set(game, None)));
        };
        Ok(if storage.get(game).is_some() {
            let restore = seam::stage::<R::Value>(&payload, limits)?;
            Box::new(move |game| storage.modify(game, restore))
        } else {
            let value = seam::decode(&payload, limits)?;
            Box::new(move |game| storage.set(game, Some(value)))
        })
    }

    fn stage_missing(&self) -> Result<Apply<G>> {
        let storage = Arc::clone(&self.storage);
        Ok(Box::new(move |game| storage.start_afresh(game)))
    }
}
