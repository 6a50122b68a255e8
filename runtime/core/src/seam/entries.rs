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

pub fn actor_moved(actor: ActorId, from: &str, to: &str) -> ReportEntry {
    let (from, to) = (from.to_owned(), to.to_owned());
    ReportEntry::ActorMoved { actor, from, to }
}

pub fn class_changed(actor: ActorId, from: &str, to: &str) -> ReportEntry {
    let (from, to) = (from.to_owned(), to.to_owned());
    ReportEntry::ClassChanged { actor, from, to }
}

pub fn actor_left_out(actor: ActorId, level: &str) -> ReportEntry {
    let level = level.to_owned();
    ReportEntry::ActorLeftOut { actor, level }
}

pub fn actor_removed(actor: ActorId) -> ReportEntry {
    ReportEntry::ActorRemoved { actor }
}

pub fn set_aside(actor: ActorId, name: &str, reason: String) -> ReportEntry {
    let name = name.to_owned();
    ReportEntry::SetAside {
        actor,
        name,
        reason,
    }
}

pub fn brought_back(actor: ActorId) -> ReportEntry {
    ReportEntry::BroughtBack { actor }
}

pub fn entry_lost(name: String, reason: String) -> ReportEntry {
    ReportEntry::EntryLost { name, reason }
}

pub fn split_off(root: &str, section: &str) -> ReportEntry {
    let (root, section) = (root.to_owned(), section.to_owned());
    ReportEntry::SplitOff { root, section }
}
