//! What the commands on save files share.

mod access;
pub mod describe;
pub mod earlier;
mod migration;
mod progress;
pub mod show;
pub mod slot;
mod text;
pub mod versions;

pub use access::{Access, Verdict, choose_section, choose_sections, explain, read};
pub use migration::Migrator;
pub use progress::while_showing;
pub use savegame_desk::files::replace;
pub use text::decode_text;
