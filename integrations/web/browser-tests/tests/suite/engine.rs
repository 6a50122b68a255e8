//! The Bevy plugin in a page.

use crate::browser::Browser;
use serde_json::json;

#[test]
fn a_bevy_game_continues_after_a_reload() {
    let browser = Browser::open();
    assert_eq!(browser.run("game.play_bevy()"), json!([0, 1]));
    browser.reload();
    assert_eq!(browser.run("game.play_bevy()"), json!([0, 1, 2]));
    browser.reload();
    browser.run("game.quit_bevy()");
    browser.reload();
    assert_eq!(browser.run("game.play_bevy()"), json!([0, 1, 2, 3, 4]));
}
