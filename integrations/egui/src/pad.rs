//! A gamepad's buttons, as the keys that egui moves its focus by.

use egui::{Event, Key, Modifiers};

/// A press on a gamepad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pad {
    /// Moves the focus up.
    Up,
    /// Moves the focus down.
    Down,
    /// Moves the focus left.
    Left,
    /// Moves the focus right.
    Right,
    /// Presses what has the focus.
    Accept,
    /// Closes a dialog, or leaves the screen.
    Back,
}

impl Pad {
    /// The events to add to egui's input for one press.
    pub fn events(self) -> [Event; 2] {
        let key = match self {
            Self::Up => Key::ArrowUp,
            Self::Down => Key::ArrowDown,
            Self::Left => Key::ArrowLeft,
            Self::Right => Key::ArrowRight,
            Self::Accept => Key::Enter,
            Self::Back => Key::Escape,
        };
        [true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        })
    }
}
