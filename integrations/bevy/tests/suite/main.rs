//! The plugin in a headless `App`.

/// The parameter of an observer of a component's lifecycle, under either version of Bevy.
#[cfg(bevy_0_19)]
macro_rules! on {
    ($event:ident, $component:ty) => { On<$event, $component> };
}
#[cfg(not(bevy_0_19))]
macro_rules! on {
    ($event:ident, $component:ty) => { On<$event<$component>> };
}

#[cfg(all(
    feature = "animation",
    feature = "color",
    feature = "thumbnail",
    feature = "visibility"
))]
mod assets;
mod entities;
mod flow;
mod frozen;
mod hierarchy;
mod links;
mod maps;
mod mistakes;
mod observers;
mod pace;
mod rules;
#[cfg(feature = "settings")]
mod settings;
mod tools;
mod types;
// It needs Bevy's feature `serialize`, which the example game's build of Bevy lacks.
#[cfg(not(bevy_0_19))]
mod raw_entities;
mod relationships;
mod splitting;
mod states;
mod support;
mod twins;
mod versions;
