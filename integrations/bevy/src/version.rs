//! What differs between the versions of Bevy that this source is built with.

use bevy_app::App;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

/// The parameter of an observer of a component's lifecycle: `on!(Add, Health)`.
#[cfg(bevy_0_19)]
macro_rules! on {
    ($event:ident, $component:ty) => { bevy_ecs::observer::On<$event, $component> };
}
#[cfg(not(bevy_0_19))]
macro_rules! on {
    ($event:ident, $component:ty) => { bevy_ecs::observer::On<$event<$component>> };
}
pub(crate) use on;

/// The pattern of a `NextState` that is no transition if the game is in that state.
#[cfg(bevy_0_19)]
macro_rules! pending_if_different {
    ($state:pat) => {
        bevy_state::state::NextState::PendingIfNeq($state)
    };
}
#[cfg(not(bevy_0_19))]
macro_rules! pending_if_different {
    ($state:pat) => {
        bevy_state::state::NextState::PendingIfDifferent($state)
    };
}
pub(crate) use pending_if_different;

/// Adds a system that sees this frame's `AppExit`, also that of a window which was closed.
#[cfg(not(bevy_0_19))]
pub(crate) fn add_exit_system(app: &mut App, system: ScheduleConfigs<ScheduleSystem>) {
    use bevy_ecs::schedule::IntoScheduleConfigs;

    let system = system.after(crate::save::autosave);
    app.add_systems(bevy_app::Last, system.in_set(bevy_app::OnAppExitSystems));
}

/// This Bevy has no set for it, and closes windows at any point of `Last`.
#[cfg(bevy_0_19)]
pub(crate) fn add_exit_system(app: &mut App, system: ScheduleConfigs<ScheduleSystem>) {
    #[derive(bevy_ecs::schedule::ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct AfterLast;

    if app.get_schedule(AfterLast).is_none() {
        let mut order = app
            .world_mut()
            .resource_mut::<bevy_app::MainScheduleOrder>();
        order.insert_after(bevy_app::Last, AfterLast);
    }
    app.add_systems(AfterLast, system);
}
