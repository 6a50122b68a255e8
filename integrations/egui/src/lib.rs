//! Ready-made save screens in [egui], over `savegame`'s manager. The manual's page is `docs/egui.md`.
//!
//! For players there are the [`SlotsPanel`], the [`ProfilesPanel`], the [`SavingIndicator`], the
//! [`LoadingOverlay`] and the [`Notices`]. For developers there is the `Inspector`, behind the feature
//! `inspector`.

mod card;
mod dialog;
mod game;
#[cfg(feature = "inspector")]
mod inspector;
mod notices;
mod pad;
mod picture;
mod profiles;
mod progress;
mod slots;
mod text;

#[cfg(feature = "world")]
pub use game::InWorld;
pub use game::SaveSource;
#[cfg(feature = "inspector")]
pub use inspector::Inspector;
pub use notices::Notices;
pub use pad::Pad;
pub use profiles::ProfilesPanel;
pub use progress::{LoadingOverlay, SavingIndicator};
pub use slots::{SlotsOutcome, SlotsPanel};
pub use text::{Text, set_translator};

/// What the editor shares with the inspector. None of it is a stable interface.
#[cfg(feature = "inspector")]
#[doc(hidden)]
pub mod shared {
    pub use crate::dialog::Dialog;
    pub use crate::inspector::bidi::in_drawing_order;
    pub use crate::inspector::changes::{ChangeList, ChangeResponse};
    pub use crate::inspector::tree::{Tree, TreeResponse};
    pub use crate::picture::{load_picture, paint_picture};
}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}
