//! Visits the page of `web.rs`. The modules are those of the browser's tests.
#![allow(dead_code)]

mod browser;
mod site;

#[test]
fn a_save_outlasts_the_browser() {
    let mut browser = browser::Browser::open();
    assert_eq!(browser.run("game.visit()"), 1);
    browser.restart();
    assert_eq!(browser.run("game.visit()"), 2);
}
