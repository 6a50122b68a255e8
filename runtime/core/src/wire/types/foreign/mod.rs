//! Types of other crates, each behind the feature of that crate's name.

#[cfg(feature = "bevy")]
mod bevy;
mod glam;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "slotmap")]
mod slotmap;

#[cfg(feature = "uuid")]
codec! {
    impl[] use[] uuid::Uuid => [u8; 16];
    encode(id, out) { out.raw(id.as_bytes()); Ok(()) }
    decode(input) { input.array().map(Self::from_bytes) }
}

#[cfg(feature = "smallvec")]
super::collections::slices! {
    impl[T: crate::FromSave, A: smallvec::Array<Item = T>] use[T, A] smallvec::SmallVec<A>;
}

/// What `#[save(slot_value)]` expands to without the feature that it needs.
#[cfg(not(feature = "slotmap"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __slot_value {
    ($($item:tt)*) => {
        ::core::compile_error!("`slot_value` needs savegame's feature `slotmap`; turn that on");
    };
}
