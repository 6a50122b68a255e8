//! Saving and loading without a frame hitch, and the game flow around it. Needs the feature
//! `manager`.
//!
//! Start at [`Manager`]. The manual's page is `docs/manager.md`.

mod autosave;
mod clock;
mod descent;
mod dispatcher;
mod driver;
mod event;
mod front;
mod history;
mod ironman;
mod options;
mod profile;
mod queue;
mod request;
mod rewind;
pub mod screen;
mod session;
mod slot_kind;
mod worker;

pub use autosave::BlockScope;
pub use clock::{Clock, ManualClock};
pub use event::{
    Admission, Event, Output, Receipt, Request, RequestId, RequestKind, RequestPhase, Ticket,
    Timings, Warning,
};
pub use front::Manager;
pub use history::{HistoryEntry, Outcome};
pub use options::ManagerOptions;
pub use profile::{ProfileData, ProfileList};
pub use request::{Load, Save};
pub use rewind::Rewind;
pub use session::{Session, Snapshot};
pub use slot_kind::SlotKind;
