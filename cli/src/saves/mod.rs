//! What the commands on save files share.

mod access;
pub mod describe;
pub mod earlier;
mod progress;
mod replace;
pub mod show;
pub mod slot;
mod text;
pub mod versions;

pub use access::{Access, Verdict, choose_section, explain, read};
pub use progress::while_showing;
pub use replace::replace;
pub use text::decode_text;
