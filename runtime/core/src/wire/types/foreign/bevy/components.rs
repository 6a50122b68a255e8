//! `Transform`, `Name`, `Visibility` and the timers.

use std::time::Duration;

stored! {
    pub struct Transform { translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3] }
    pub struct Name(String);
    pub enum Visibility { Inherited, Hidden, Visible }
    pub struct Stopwatch { elapsed: Duration, is_paused: bool }
    pub enum TimerMode { Once, Repeating }
    pub struct Timer {
        duration: Duration,
        elapsed: Duration,
        mode: TimerMode,
        is_paused: bool,
        /// `None` while it runs. Otherwise, how often the last tick has finished it.
        finished: Option<u32>,
    }
}

macro_rules! base {
    ($ecs:ident, $math:ident, $platform:ident, $time:ident, $transform:ident) => {
        const _: () = {
            use savegame_bevy_types::{
                $ecs as ecs, $math as math, $time as time, $transform as transform,
            };

            /// Only a tick can finish a timer.
            fn finished_timer(times_this_tick: u32) -> time::Timer {
                let mut timer =
                    time::Timer::new(Duration::from_nanos(1), time::TimerMode::Repeating);
                timer.tick(Duration::from_nanos(times_this_tick.max(1).into()));
                if times_this_tick == 0 {
                    timer.set_mode(time::TimerMode::Once);
                    timer.tick(Duration::ZERO);
                }
                timer
            }

    same_variants!(time::TimerMode => TimerMode { Once, Repeating });
            stored_as! {
                transform::components::Transform => Transform:
                    |it| Transform {
                        translation: it.translation.into(),
                        rotation: it.rotation.into(),
                        scale: it.scale.into(),
                    },
                    |it| Self {
                        translation: it.translation.into(),
                        rotation: math::Quat::from_array(it.rotation),
                        scale: it.scale.into(),
                    };
                ecs::name::Name => Name: |it| Name(it.as_str().to_owned()), |it| Self::new(it.0);
                time::Stopwatch => Stopwatch:
                    |it| Stopwatch { elapsed: it.elapsed(), is_paused: it.is_paused() },
                    |it| {
                        let mut stopwatch = Self::new();
                        stopwatch.set_elapsed(it.elapsed);
                        if it.is_paused {
                            stopwatch.pause();
                        }
                        stopwatch
                    };
                time::Timer => Timer:
                    |it| Timer {
                        duration: it.duration(),
                        elapsed: it.elapsed(),
                        mode: match it.mode() {
                            time::TimerMode::Once => TimerMode::Once,
                            time::TimerMode::Repeating => TimerMode::Repeating,
                        },
                        is_paused: it.is_paused(),
                        finished: it.is_finished().then(|| it.times_finished_this_tick()),
                    },
                    |it| {
                        let mut timer = it.finished.map_or_else(Self::default, finished_timer);
                        timer.set_mode(match it.mode {
                            TimerMode::Once => time::TimerMode::Once,
                            TimerMode::Repeating => time::TimerMode::Repeating,
                        });
                        timer.set_duration(it.duration);
                        timer.set_elapsed(it.elapsed);
                        if it.is_paused {
                            timer.pause();
                        }
                        timer
                    };
            }
        };
    };
}
savegame_bevy_types::with_base_0_19!(base);
savegame_bevy_types::with_base_0_20!(base);

macro_rules! camera {
    ($camera:ident) => {
        same_variants! {
            savegame_bevy_types::$camera::visibility::Visibility => Visibility { Inherited, Hidden, Visible }
        }
    };
}
savegame_bevy_types::with_camera_0_19!(camera);
savegame_bevy_types::with_camera_0_20!(camera);
