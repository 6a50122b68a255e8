//! The manager, on a thread and polled.

mod autosave;
mod drivers;
mod flow;
mod model;
mod playthroughs;
pub mod profiles;
mod requests;
mod rig;
mod screen;
mod sections;
