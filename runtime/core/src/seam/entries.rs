//! The entries of a report that other crates make. Only this crate can name all their fields.

use crate::{ActorId, Error, ReportEntry};

pub fn write_back_failed(error: &Error) -> ReportEntry {
    let (kind, reason) = (error.kind(), error.to_string());
    ReportEntry::WriteBackFailed { kind, reason }
}

pub fn dead_reference(
    holder: &str,
    actor: Option<ActorId>,
    target: Option<ActorId>,
) -> ReportEntry {
    let holder = holder.to_owned();
    ReportEntry::DeadReference {
        holder,
        actor,
        target,
    }
}

pub fn carried(name: String) -> ReportEntry {
    ReportEntry::Carried { name }
}

pub fn not_in_save(name: &str) -> ReportEntry {
    ReportEntry::NotInSave { name: name.into() }
}

pub fn shared_id(actor: ActorId, level: String) -> ReportEntry {
    ReportEntry::SharedId { actor, level }
}
