//! The client's errors as the store's.

use object_store::Error as ClientError;
use savegame::backend::Condition;
use savegame::{Error, ErrorKind};

// The client gives a reply's status and body only as text. No name of a slot or user can spell
// these, since its `:` and `<` are escaped.
const FULL: [&str; 2] = ["status code: 507", "QuotaExceeded</Code>"];
const NOT_IMPLEMENTED: &str = "status code: 501";

pub(crate) fn failed(action: &str, error: ClientError) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {action} the bucket")).with_source(error)
}

pub(crate) fn write_failed(error: ClientError, condition: Condition<'_>) -> Error {
    let text = error.to_string();
    if FULL.iter().any(|sign| text.contains(sign)) {
        let message = "the bucket is full";
        let hint = "delete saves or raise its quota";
        return Error::new(ErrorKind::StorageFull, message)
            .with_hint(hint)
            .with_source(error);
    }
    match error {
        _ if condition == Condition::Any => failed("write to", error),
        ClientError::AlreadyExists { .. } | ClientError::Precondition { .. } => Error::new(
            ErrorKind::Conflict,
            "the object has changed since it was read",
        )
        .with_hint("read it again"),
        ClientError::NotImplemented { .. } | ClientError::NotSupported { .. } => {
            unconditional("has no conditional writes, or its client has them turned off")
        }
        _ if text.contains(NOT_IMPLEMENTED) => unconditional("has no conditional writes"),
        _ => failed("write to", error),
    }
}

pub(crate) fn unconditional(fault: &str) -> Error {
    let message = format!("the service {fault}, so one save could replace another unnoticed");
    let hint = "use a service that honours `If-Match` and `If-None-Match` on writes";
    Error::new(ErrorKind::Unsupported, message).with_hint(hint)
}
