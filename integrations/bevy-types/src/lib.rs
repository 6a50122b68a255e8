//! Tells `savegame-core` which of Bevy's crates a game has. Depend on `savegame-bevy` instead: nothing
//! here is a stable interface.
//!
//! Only the core may implement its traits for Bevy's types. It reaches them through this crate, whose
//! features the plugin chooses, so no feature of the core builds any of Bevy.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

/// Defines a macro for each feature, which gives another the crates of that feature if it is on.
macro_rules! crates {
    ($d:tt $($feature:literal: $with:ident => $($krate:ident),+;)*) => {$(
        #[cfg(feature = $feature)]
        pub use {$($krate),+};

        #[doc(hidden)]
        #[cfg(feature = $feature)]
        #[macro_export]
        macro_rules! $with {
            ($d implement:ident $d($d more:tt)*) => { $d implement!($($krate),+ $d($d more)*); };
        }

        #[doc(hidden)]
        #[cfg(not(feature = $feature))]
        #[macro_export]
        macro_rules! $with {
            ($d($d any:tt)*) => {};
        }
    )*};
}

crates! { $
    "base-0_19": with_base_0_19 => bevy_ecs_0_19, bevy_math_0_19, bevy_platform_0_19, bevy_time_0_19, bevy_transform_0_19;
    "asset-0_19": with_asset_0_19 => bevy_asset_0_19;
    "camera-0_19": with_camera_0_19 => bevy_camera_0_19;
    "color-0_19": with_color_0_19 => bevy_color_0_19;

    "base-0_20": with_base_0_20 => bevy_ecs_0_20, bevy_math_0_20, bevy_platform_0_20, bevy_time_0_20, bevy_transform_0_20;
    "asset-0_20": with_asset_0_20 => bevy_asset_0_20;
    "camera-0_20": with_camera_0_20 => bevy_camera_0_20;
    "color-0_20": with_color_0_20 => bevy_color_0_20;
}

thread_local! {
    static ASSET_SERVER: RefCell<Option<Rc<dyn Any>>> = const { RefCell::new(None) };
}

/// Lends an asset server to the handles that `work` loads, since a decoder takes no context.
pub fn lend_asset_server<R>(server: impl Any, work: impl FnOnce() -> R) -> R {
    struct TakeBack(Option<Rc<dyn Any>>);

    impl Drop for TakeBack {
        fn drop(&mut self) {
            ASSET_SERVER.set(self.0.take());
        }
    }

    let _also_on_a_panic = TakeBack(ASSET_SERVER.replace(Some(Rc::new(server))));
    work()
}

/// The asset server that is lent, if it is of this version of Bevy.
pub fn lent_asset_server<S: Any>() -> Option<Rc<S>> {
    ASSET_SERVER.with_borrow(Clone::clone)?.downcast().ok()
}
