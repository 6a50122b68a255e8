//! Describes the serde types in a field.

use crate::adapter::Adapter;
use crate::data::Data;
use crate::wire::Reader;
use crate::{Result, SaveGame};

/// For the field `path`, which has no adapter. Its type may be `transparent` around a serde value.
pub fn field<T: SaveGame>(path: &str) {
    describe::<T::Save>(path, |input| T::stage(input).map(drop));
}

/// For the field `path`, which is saved through `A`.
pub fn field_with<A: Adapter<T>, T>(path: &str) {
    describe::<A::Save>(path, |input| A::decode(input).map(drop));
}

#[cfg(not(feature = "serde"))]
fn describe<Save: Data>(_: &str, _: fn(&mut Reader<'_>) -> Result<()>) {
    let _ = size_of::<Save>();
}

#[cfg(feature = "serde")]
fn describe<Save: Data>(path: &str, decode: fn(&mut Reader<'_>) -> Result<()>) {
    use super::say;
    use crate::wire::described::Origin;
    use crate::wire::{adapter::serde::survey, shape::Layout, value::text::hex};

    let Ok(layout) = Layout::of::<Save>() else {
        return;
    };
    let traces = survey(&layout.shape, decode);
    let is_complete = traces.iter().all(|it| it.is_complete);
    let goes_by_name = traces.iter().all(|it| it.goes_by_name);
    let mut structures =
        Vec::from_iter(traces.into_iter().map(|it| it.draft.finish(Origin::Field)));
    structures.dedup();
    match &structures[..] {
        [] => return,
        _ if layout.shape.blob_sites().is_empty() => say(&["serde", path, "text"]),
        [only] if goes_by_name => say(&[
            "serde",
            path,
            hex(only.bytes()).to_string().trim_matches('"'),
        ]),
        _ => say(&["serde", path, "unnamed"]),
    }
    if !is_complete {
        say(&["partial", path]);
    }
    for line in structures.iter().flat_map(|it| it.lines()) {
        say(&["inside", path, &line.replace(char::is_control, " ")]);
    }
}
