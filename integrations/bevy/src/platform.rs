//! What differs in a browser, whose storage belongs to one thread and cannot be waited for.

use savegame::manager::Manager;
use savegame::{AsyncStore, Error, ErrorKind};

/// Makes a value fit for a resource, which has to be `Send`.
#[cfg(target_family = "wasm")]
pub(crate) type Shared<T> = send_wrapper::SendWrapper<T>;
#[cfg(not(target_family = "wasm"))]
pub(crate) type Shared<T> = Box<T>;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn start_manager(store: AsyncStore) -> Manager {
    Manager::new(store)
}

/// The worker goes on in a hidden tab, which gets no frames.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) fn start_manager(store: AsyncStore) -> Manager {
    let (manager, worker) = Manager::for_executor(store);
    wasm_bindgen_futures::spawn_local(worker);
    manager
}

/// Whether the last save has not failed, but goes on in a page that outlives its app.
pub(crate) fn outlives_app(error: &Error) -> bool {
    cfg!(target_family = "wasm") && error.kind() == ErrorKind::TimedOut
}
