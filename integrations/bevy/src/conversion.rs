//! Components that are saved as another type, with the help of the world.

use crate::form::Convert;
use bevy_ecs::prelude::*;
use savegame::FromSave;
use std::marker::PhantomData;

/// A type that another crate's component is saved as, where `From` is not enough because the
/// conversion needs the world. Register it with
/// [`save_component_with`](crate::SaveApp::save_component_with).
///
/// Either function may run several times for one save or load. Use resources and assets there, and
/// not saved entities, which may be half restored.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use savegame::SaveGame;
/// # use savegame_bevy::{Conversion, prelude::*};
/// /// Another crate's. The number differs from launch to launch.
/// #[derive(Component)]
/// struct Surface(usize);
///
/// #[derive(Resource)]
/// struct Surfaces(Vec<String>);
///
/// #[derive(SaveGame)]
/// struct SurfaceName(String);
///
/// impl Conversion for SurfaceName {
///     type Component = Surface;
///
///     fn from_component(surface: &Surface, world: &World) -> Self {
///         Self(world.resource::<Surfaces>().0[surface.0].clone())
///     }
///
///     fn into_component(self, world: &mut World) -> Surface {
///         let names = &mut world.resource_mut::<Surfaces>().0;
///         Surface(names.iter().position(|it| *it == self.0).unwrap_or_else(|| {
///             names.push(self.0);
///             names.len() - 1
///         }))
///     }
/// }
/// # bevy_app::App::new().save_component_with::<SurfaceName>();
/// ```
pub trait Conversion: FromSave + 'static {
    /// The component that this is saved for.
    type Component: Component;

    /// What to save.
    fn from_component(component: &Self::Component, world: &World) -> Self;

    /// The component to restore. To refuse a value, give this type a `validate`.
    fn into_component(self, world: &mut World) -> Self::Component;
}

/// A component that is saved as an `S`, through its [`Conversion`].
pub(crate) struct WithWorld<S>(PhantomData<S>);

impl<S: Conversion> Convert for WithWorld<S> {
    type Component = S::Component;
    type Value = S;

    fn value(world: &World, _: Entity, component: &S::Component) -> S {
        S::from_component(component, world)
    }

    fn component(world: &mut World, _: Entity, value: S) -> S::Component {
        value.into_component(world)
    }
}
