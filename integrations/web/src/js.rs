//! Calling the browser, and its exceptions as errors.

use js_sys::Reflect;
use savegame::backend::BackendFuture;
use savegame::{Error, ErrorKind, Result};
use wasm_bindgen::{JsCast, JsValue};

/// Runs an operation on the browser's executor, so that it goes on between two polls of a game
/// loop, and so that its callbacks live until the browser is done with them.
pub(crate) fn detached<T: Send + 'static>(
    operation: impl Future<Output = Result<T>> + 'static,
) -> BackendFuture<'static, T> {
    let (sender, receiver) = futures_channel::oneshot::channel();
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        wasm_bindgen_futures::spawn_local(async { drop(sender.send(operation.await)) });
    }
    Box::pin(async {
        receiver.await.unwrap_or_else(|_| {
            let message = "this is not a browser";
            let hint = "build for wasm32-unknown-unknown, or use files";
            Err(Error::new(ErrorKind::Unsupported, message).with_hint(hint))
        })
    })
}

/// Follows a path from the global object, which is a window or a worker. Gives `None` where the
/// browser lacks the API, or forbids it.
pub(crate) fn global<T: JsCast>(path: &[&str]) -> Option<T> {
    let start = JsValue::from(js_sys::global());
    let found = path.iter().try_fold(start, |it, name| field(&it, name))?;
    Some(found.unchecked_into())
}

pub(crate) fn field(object: &JsValue, name: &str) -> Option<JsValue> {
    let value = Reflect::get(object, &name.into()).ok()?;
    (!value.is_null_or_undefined()).then_some(value)
}

pub(crate) fn text(object: &JsValue, name: &str) -> Option<String> {
    field(object, name)?.as_string()
}

pub(crate) fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = js_sys::Object::new().into();
    for (name, value) in fields {
        Reflect::set(&object, &(*name).into(), value).expect("a new object takes any field");
    }
    object
}

pub(crate) fn error(exception: JsValue) -> Error {
    match text(&exception, "name").as_deref() {
        Some("QuotaExceededError") => {
            let message = "the browser's storage for this site is full";
            Error::new(ErrorKind::StorageFull, message).with_hint("delete saves or free disk space")
        }
        Some(name) => {
            let cause = text(&exception, "message").unwrap_or_default();
            Error::new(
                ErrorKind::Io,
                format!("IndexedDB failed with {name}: {cause}"),
            )
        }
        None => Error::new(ErrorKind::Io, "IndexedDB aborted the transaction"),
    }
}

/// [`error`] for opening the database and its stores. A request's `NotFoundError` is a lost value.
pub(crate) fn opening_error(exception: JsValue) -> Error {
    match text(&exception, "name").as_deref() {
        Some("VersionError" | "NotFoundError") => {
            let message = "the database is another program's or a later build's";
            Error::new(ErrorKind::Io, message).with_hint("use another name")
        }
        _ => error(exception),
    }
}

/// Chromium and WebKit both have `AppleWebKit` in their user agent, and Firefox does not.
pub(crate) fn is_chromium_or_webkit() -> bool {
    let browser = global::<JsValue>(&["navigator", "userAgent"]).and_then(|it| it.as_string());
    browser.is_some_and(|it| it.contains("AppleWebKit"))
}
