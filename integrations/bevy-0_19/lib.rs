//! `savegame-bevy` for Bevy 0.19. Write `On<Add, T>` for its manual's `On<Add<T>>`.

#[cfg_attr(has_src, path = "src/lib.rs")]
#[cfg_attr(not(has_src), path = "../bevy/src/lib.rs")]
mod shared;

pub use shared::*;
