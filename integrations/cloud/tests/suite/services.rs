//! Services that cannot write conditionally are refused before they hold a save.

use crate::proxy::{backend_behind, reply, store_behind};
use crate::server::Server;
use crate::support::{SECRET, backend_at, client_at, game, moves};
use savegame::backend::Backend;
use savegame::{ErrorKind, Store};
use savegame_cloud::CloudBackend;
use savegame_cloud::object_store::aws::S3ConditionalPut;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use tokio::runtime::Runtime;

fn assert_refused(server: &Server, prefix: &str, store: &Store, reason: &str) {
    let error = store.save("slot", &game(&[1])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    assert!(error.to_string().contains(reason), "{error}");
    let backend = backend_at(server.port(), prefix);
    let left = Runtime::new().unwrap().block_on(backend.list(""));
    assert_eq!(left.unwrap(), [""; 0]);
}

#[test]
fn a_service_that_ignores_a_condition_is_refused() {
    let server = Server::shared();
    for header in ["If-Match", "If-None-Match"] {
        let store = store_behind(&server, header, move |request| {
            let answer = request.forward();
            match request.has_header(header) && answer.starts_with(b"HTTP/1.1 412") {
                true => reply(200, ""),
                false => answer,
            }
        });
        assert_refused(&server, header, &store, &format!("ignores `{header}`"));
    }
}

#[test]
fn a_service_that_rejects_conditions_is_refused() {
    let server = Server::shared();
    for (status, code, reason) in [
        (501, "NotImplemented", "has no conditional writes"),
        (412, "PreconditionFailed", "whose condition holds"),
    ] {
        let store = store_behind(&server, code, move |request| {
            match request.has_header("If-Match") {
                true => reply(status, code),
                false => request.forward(),
            }
        });
        assert_refused(&server, code, &store, reason);
    }
}

#[test]
fn a_client_without_conditions_is_refused() {
    let server = Server::shared();
    let client = client_at(server.port()).with_conditional_put(S3ConditionalPut::Disabled);
    let store = Store::new(CloudBackend::new(client.build().unwrap(), "disabled").unwrap());
    assert_refused(&server, "disabled", &store, "turned off");
}

#[test]
fn a_service_that_is_down_for_its_check_is_checked_again() {
    let server = Server::shared();
    let has_failed = AtomicBool::new(false);
    let store = store_behind(&server, "again", move |request| {
        match request.is_put_of(".tmp") && !has_failed.swap(true, SeqCst) {
            true => reply(403, "AccessDenied"),
            false => request.forward(),
        }
    });
    let error = store.save("slot", &game(&[1])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    store.save("slot", &game(&[2])).unwrap();
    assert_eq!(moves(&store, "slot"), [2]);
}

#[test]
fn a_wrong_key_or_bucket_is_not_a_missing_save() {
    let server = Server::shared();
    let client = || client_at(server.port());
    for client in [
        client().with_secret_access_key("wrong"),
        client().with_bucket_name("misspelt"),
    ] {
        let backend = CloudBackend::new(client.build().unwrap(), "game").unwrap();
        assert!(!format!("{backend:?}").contains(SECRET));
        let error = Store::new(backend).read("slot").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    }
}

#[test]
fn the_service_is_checked_with_credentials_for_one_players_prefix() {
    let (server, runtime) = (Server::shared(), Runtime::new().unwrap());
    let backend = backend_behind(&server, "scoped", |request| {
        match request.is_under("scoped/users/alice/") {
            true => request.forward(),
            false => reply(403, "AccessDenied"),
        }
    });
    let error = runtime.block_on(backend.check_service()).unwrap_err();
    assert!(
        error.to_string().contains("check_service_for_user"),
        "{error}"
    );
    let check = |user| runtime.block_on(backend.check_service_for_user(user));
    assert_eq!(check("bob").unwrap_err().kind(), ErrorKind::Io);
    check("alice").unwrap();
}
