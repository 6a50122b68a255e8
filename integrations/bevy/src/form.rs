//! How a component is saved: as it is, or as another type.

use crate::column::Memento;
use bevy_ecs::prelude::*;
use savegame::FromSave;
use std::marker::PhantomData;

pub(crate) trait Form: 'static {
    type Component: Component;
    type Value: FromSave + 'static;

    fn view<R>(
        world: &World,
        entity: Entity,
        component: &Self::Component,
        look: impl FnOnce(&Self::Value) -> R,
    ) -> R;

    fn make(world: &mut World, entity: Entity, value: Self::Value) -> Self::Component;

    /// Does the part of a change that needs the world. The rest changes the entity's component, and
    /// tells what that has become.
    fn edit<E: FnOnce(&mut Self::Value)>(
        world: &mut World,
        entity: Entity,
        change: E,
    ) -> impl FnOnce(&mut Self::Component) -> Option<Memento> + use<Self, E>;

    fn memento(world: &World, entity: Entity, component: &Self::Component) -> Option<Memento> {
        Self::view(world, entity, component, |value| Memento::of(value).ok())
    }
}

/// A component that is saved as it is.
pub(crate) struct Plain<C>(PhantomData<C>);

impl<C: Component + FromSave> Form for Plain<C> {
    type Component = C;
    type Value = C;

    fn view<R>(_: &World, _: Entity, component: &C, look: impl FnOnce(&C) -> R) -> R {
        look(component)
    }

    fn make(_: &mut World, _: Entity, value: C) -> C {
        value
    }

    fn edit<E: FnOnce(&mut C)>(
        _: &mut World,
        _: Entity,
        change: E,
    ) -> impl FnOnce(&mut C) -> Option<Memento> + use<C, E> {
        |component| {
            change(component);
            Memento::of(component).ok()
        }
    }
}

/// A form whose value is made from the component, and the component from the value.
pub(crate) trait Convert: 'static {
    type Component: Component;
    type Value: FromSave + 'static;

    fn value(world: &World, entity: Entity, component: &Self::Component) -> Self::Value;
    fn component(world: &mut World, entity: Entity, value: Self::Value) -> Self::Component;
}

impl<T: Convert> Form for T {
    type Component = T::Component;
    type Value = T::Value;

    fn view<R>(
        world: &World,
        entity: Entity,
        component: &T::Component,
        look: impl FnOnce(&T::Value) -> R,
    ) -> R {
        look(&T::value(world, entity, component))
    }

    fn make(world: &mut World, entity: Entity, value: T::Value) -> T::Component {
        T::component(world, entity, value)
    }

    fn edit<E: FnOnce(&mut T::Value)>(
        world: &mut World,
        entity: Entity,
        change: E,
    ) -> impl FnOnce(&mut T::Component) -> Option<Memento> + use<T, E> {
        let value = world.get(entity).map(|it| T::value(world, entity, it));
        let new = value.map(|mut value| {
            change(&mut value);
            T::component(world, entity, value)
        });
        let memento = new.as_ref().and_then(|it| Self::memento(world, entity, it));
        |component| {
            *component = new?;
            memento
        }
    }
}

/// A component `C` that is saved as an `S`.
pub(crate) struct Converted<C, S>(PhantomData<(C, S)>);

impl<C, S> Convert for Converted<C, S>
where
    C: Component,
    S: FromSave + for<'a> From<&'a C> + Into<C> + 'static,
{
    type Component = C;
    type Value = S;

    fn value(_: &World, _: Entity, component: &C) -> S {
        component.into()
    }

    fn component(_: &mut World, _: Entity, value: S) -> C {
        value.into()
    }
}
