//! How much the browser keeps, and for how long.

use crate::browser::{Brand, Browser};
use serde_json::json;

#[test]
fn the_browser_tells_of_its_room_and_of_the_risk_to_its_saves() {
    let player_agrees = json!({
        "dom.storageManager.prompt.testing": true,
        "dom.storageManager.prompt.testing.allow": true,
    });
    let browser = Browser::with_firefox_preferences(player_agrees);
    assert!(browser.run("game.free_space()").as_f64().unwrap() > 1e6);
    assert_eq!(browser.run("game.retention()"), "UntilSpaceRunsLow");
    browser
        .run("void Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' })");
    assert_eq!(browser.run("game.retention()"), "SevenDaysWithoutAVisit");
    if Brand::under_test() == Brand::Chromium {
        assert_eq!(browser.run("game.request_persistence()"), false);
    }
    let permissions = json!({ "permissions": ["durableStorage"] });
    browser.devtools("Browser.grantPermissions", permissions);
    assert_eq!(browser.run("game.request_persistence()"), true);
    assert_eq!(browser.run("game.retention()"), "Persistent");
}

#[test]
fn the_first_save_asks_for_persistence_where_that_shows_no_prompt() {
    let browser = Browser::open();
    browser.run("void (globalThis.asked = 0, navigator.storage.persist = async () => ++asked > 1)");
    assert_eq!(
        browser.run("game.list().then(next_frame).then(() => asked)"),
        0
    );
    browser.run("game.save('a', 1, 10)");
    let asked = browser.run("game.save('a', 2, 10).then(next_frame).then(() => asked)");
    assert_eq!(asked, u8::from(Brand::under_test() == Brand::Chromium));
}
