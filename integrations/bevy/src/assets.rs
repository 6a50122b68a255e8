//! The asset server, for the handles that are loaded.

use bevy_ecs::prelude::*;
use std::ops::Deref;

/// Lets `work` load handles.
pub(crate) fn with_server<W: Deref<Target = World>, R>(world: W, work: impl FnOnce(W) -> R) -> R {
    #[cfg(feature = "asset")]
    if let Some(server) = world.get_resource::<bevy_asset::AssetServer>().cloned() {
        return savegame_bevy_types::lend_asset_server(server, || work(world));
    }
    work(world)
}
