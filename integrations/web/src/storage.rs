//! The origin's quota, and whether the browser may evict what is in it.

use crate::js;
use std::sync::Once;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::StorageManager;

/// How long the browser keeps this site's saves, unless the player clears them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retention {
    /// The browser has agreed to keep them.
    Persistent,
    /// The browser may delete them when the disk runs low.
    UntilSpaceRunsLow,
    /// Safari, and every browser on iOS, also deletes them after seven days of use without a visit.
    SevenDaysWithoutAVisit,
}

/// Tells whether the saves are at risk, so that a game can offer an export. It shows no prompt.
///
/// A page cannot tell that it is in a private window, whose saves end with it.
pub async fn retention() -> Retention {
    let answer = js::detached(async {
        Ok(match is_persisted().await {
            Some(true) => Retention::Persistent,
            _ if expires_unvisited_sites() => Retention::SevenDaysWithoutAVisit,
            _ => Retention::UntilSpaceRunsLow,
        })
    });
    answer.await.unwrap_or(Retention::UntilSpaceRunsLow)
}

async fn is_persisted() -> Option<bool> {
    let answer = JsFuture::from(manager()?.persisted().ok()?).await;
    answer.ok()?.as_bool()
}

/// WebKit does, but not for a site that was added to the home screen.
fn expires_unvisited_sites() -> bool {
    navigator("vendor")
        .as_string()
        .is_some_and(|it| it.starts_with("Apple"))
        && !navigator("standalone").is_truthy()
}

/// Asks once for each page, in the browsers that decide without the player. No API tells whether
/// asking would show a prompt.
pub(crate) fn persist_without_a_prompt() {
    static ASKED: Once = Once::new();
    ASKED.call_once(|| {
        if js::is_chromium_or_webkit() {
            spawn_local(async { _ = persist().await });
        }
    });
}

fn navigator(field: &str) -> JsValue {
    js::global(&["navigator", field]).unwrap_or_default()
}

/// Asks the browser not to delete this site's saves when the disk runs low, and tells whether it
/// agreed.
///
/// A page's first save does this where it shows no prompt. Firefox asks the player, so call it once
/// there is progress to keep. The answer is `false` in a worker, and on a page that is served
/// over neither HTTPS nor localhost.
pub async fn request_persistence() -> bool {
    let answer = js::detached(async { Ok(persist().await) }).await;
    matches!(answer, Ok(Some(true)))
}

async fn persist() -> Option<bool> {
    let answer = JsFuture::from(manager()?.persist().ok()?).await;
    answer.ok()?.as_bool()
}

pub(crate) async fn free_space() -> Option<u64> {
    let estimate = JsFuture::from(manager()?.estimate().ok()?).await.ok()?;
    let number = |name| js::field(&estimate, name)?.as_f64();
    Some((number("quota")? - number("usage")?) as u64)
}

fn manager() -> Option<StorageManager> {
    js::global(&["navigator", "storage"])
}
