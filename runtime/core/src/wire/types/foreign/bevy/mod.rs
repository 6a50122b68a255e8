//! Bevy's types. Each is saved as a type of ours, which is the same under every version of Bevy.
//!
//! The impls are macros, which `savegame_bevy_types` calls for the crates that the game has.
#![allow(
    unused,
    reason = "which of it is used depends on another crate's features"
)]

/// Saves `$ty` as `$stored`. Either conversion may refuse, with `?` or `return`.
macro_rules! stored_as {
    ($($ty:ty => $stored:ty: |$live:pat_param| $store:expr, |$saved:pat_param| $build:expr;)*) => {$(
        codec! {
            impl[] use[] $ty => crate::SaveOf<$stored>;
            encode($live, out) { <$stored as crate::SaveGame>::encode(&$store, out) }
            decode(input) {
                let $saved = <$stored as crate::FromSave>::decode(input)?;
                Ok($build)
            }
        }
    )*};
}

/// Saves an enum without fields as `$stored`, which has the same variants.
macro_rules! same_variants {
    ($($ty:ty => $stored:ident { $($variant:ident),* })*) => {$(
        stored_as! {
            $ty => $stored:
                |it| match it { $(Self::$variant => $stored::$variant),* },
                |it| match it { $($stored::$variant => Self::$variant),* };
        }
    )*};
}

/// Defines the types that Bevy's are saved as.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(crate::SaveGame)]
        #[save(crate = crate)]
        $item
    )*};
}

mod color;
mod components;
mod handle;
mod math;
