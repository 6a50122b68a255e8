//! Headless Chromium or Firefox with an empty profile, through WebDriver.

use crate::site::ORIGIN;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;
use ureq::Agent;

const CHROMIUM_FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    // Nothing but our own site is contacted, or even looked up.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Clone, Copy, PartialEq)]
pub enum Brand {
    Chromium,
    Firefox,
}

impl Brand {
    pub fn under_test() -> Self {
        match std::env::var("SAVEGAME_BROWSER").as_deref() {
            Ok("firefox") => Self::Firefox,
            Ok("chromium") | Err(_) => Self::Chromium,
            Ok(other) => panic!("SAVEGAME_BROWSER is {other:?}, not `chromium` or `firefox`"),
        }
    }

    /// The driver's program, and what it prints before its port.
    fn driver(self) -> (&'static str, &'static str) {
        match self {
            Self::Chromium => ("chromedriver", "started successfully on port "),
            Self::Firefox => ("geckodriver", "Listening on 127.0.0.1:"),
        }
    }
}

pub struct Browser {
    firefox_preferences: Value,
    driver: Child,
    agent: Agent,
    driver_url: String,
    session: String,
    folder: TempDir,
}

impl Browser {
    pub fn open() -> Self {
        Self::with_firefox_preferences(json!({}))
    }

    /// Firefox has preferences for what Chromium has [`devtools`](Self::devtools) for.
    pub fn with_firefox_preferences(firefox_preferences: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let driver = Command::new(Brand::under_test().driver().0)
            .arg("--port=0")
            .env("TMPDIR", folder.path())
            .env("HOME", folder.path())
            .stdin(Stdio::null())
            .stdout(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .expect("the browser's driver is not on PATH; run these tests with .ci/web");
        let agent = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE * 2));
        let mut browser = Self {
            firefox_preferences,
            driver,
            agent: agent.build().into(),
            driver_url: String::new(),
            session: String::new(),
            folder,
        };
        browser.driver_url = format!("http://127.0.0.1:{}", browser.driver_port());
        browser.launch();
        browser
    }

    /// Quits, and launches again with the same profile.
    pub fn restart(&mut self) {
        self.restart_after(|_| {});
    }

    /// Gives `meddle` the profile's folder while the browser is closed.
    pub fn restart_after(&mut self, meddle: impl FnOnce(PathBuf)) {
        self.quit().unwrap();
        meddle(self.profile());
        self.launch();
    }

    pub fn reload(&self) {
        self.command("refresh", json!({}));
    }

    /// Opens the site in one more tab, and gives the handles of the current tab and the new one.
    pub fn two_tabs(&self) -> [Value; 2] {
        let url = format!("{}/window", self.session);
        let first = value_of(self.agent.get(url).call());
        let second = self.command("window/new", json!({ "type": "tab" }))["handle"].take();
        self.tab(&second).command("url", json!({ "url": *ORIGIN }));
        [first, second]
    }

    pub fn tab(&self, handle: &Value) -> &Self {
        self.command("window", json!({ "handle": handle }));
        self
    }

    /// Calls the DevTools protocol, if this is Chromium.
    pub fn devtools(&self, method: &str, mut parameters: Value) {
        if Brand::under_test() != Brand::Chromium {
            return;
        }
        parameters["origin"] = json!(*ORIGIN);
        let call = json!({ "cmd": method, "params": parameters });
        self.command("goog/cdp/execute", call);
    }

    /// Awaits a JavaScript expression, in which `game` is the wasm module.
    #[track_caller]
    pub fn run(&self, expression: &str) -> Value {
        let mut outcome = self.settle(expression);
        assert!(outcome["thrown"].is_null(), "{expression}: {outcome}");
        outcome["value"].take()
    }

    /// Requires an expression to throw something that starts with `expected`.
    #[track_caller]
    pub fn fails(&self, expression: &str, expected: &str) {
        let outcome = self.settle(expression);
        let error = outcome["thrown"].as_str().unwrap_or_default();
        assert!(error.starts_with(expected), "{expression}: {outcome}");
    }

    fn settle(&self, expression: &str) -> Value {
        // Firefox gives each script a global object of its own.
        let script = format!(
            "const globalThis = window;
            return play(async (game) => ({expression}))
                .then((value) => ({{ value }}), (thrown) => ({{ thrown: String(thrown) }}))"
        );
        self.command("execute/sync", json!({ "script": script, "args": [] }))
    }

    fn driver_port(&self) -> String {
        for _ in 0..PATIENCE.as_millis() / 50 {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
            let rest = log.split_once(Brand::under_test().driver().1);
            if let Some((port, _)) = rest.and_then(|(_, rest)| rest.split_once(['.', '\n'])) {
                return port.to_owned();
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("the browser's driver did not start");
    }

    fn profile(&self) -> PathBuf {
        self.folder.path().join("profile")
    }

    fn chromium_options(&self) -> Value {
        let mut flags = Vec::from(CHROMIUM_FLAGS.map(String::from));
        flags.push(format!("--user-data-dir={}", self.profile().display()));
        // Chromium's sandbox refuses to start as root.
        if self.folder.path().metadata().unwrap().uid() == 0 {
            flags.push("--no-sandbox".into());
        }
        json!({ "goog:chromeOptions": { "args": flags } })
    }

    fn firefox_options(&self) -> Value {
        let mut preferences = self.firefox_preferences.clone();
        // Nothing but our own site is contacted, or even looked up.
        preferences["network.dns.disabled"] = json!(true);
        preferences["network.proxy.type"] = json!(0);
        preferences["network.connectivity-service.enabled"] = json!(false);
        preferences["network.captive-portal-service.enabled"] = json!(false);
        preferences["dom.ipc.processPrelaunch.enabled"] = json!(false);
        fs::create_dir_all(self.profile()).unwrap();
        let flags = json!(["-headless", "-profile", self.profile()]);
        json!({ "moz:firefoxOptions": { "args": flags, "prefs": preferences } })
    }

    fn launch(&mut self) {
        let url = json!({ "url": *ORIGIN });
        let mut options = match Brand::under_test() {
            Brand::Chromium => self.chromium_options(),
            Brand::Firefox => self.firefox_options(),
        };
        options["timeouts"] = json!({ "script": PATIENCE.as_secs() * 1000 });
        let wanted = json!({ "capabilities": { "alwaysMatch": options } });
        let sessions = format!("{}/session", self.driver_url);
        let started = value_of(self.agent.post(&sessions).send(wanted.to_string()));
        self.session = format!("{sessions}/{}", started["sessionId"].as_str().unwrap());
        self.command("url", url);
    }

    fn quit(&self) -> Result<(), ureq::Error> {
        self.agent.delete(&self.session).call().map(drop)
    }

    fn command(&self, name: &str, body: Value) -> Value {
        let url = format!("{}/{name}", self.session);
        value_of(self.agent.post(url).send(body.to_string()))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.quit());
        drop(self.driver.kill());
        drop(self.driver.wait());
    }
}

fn value_of(reply: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Value {
    let (head, body) = reply.unwrap().into_parts();
    let mut reply: Value = serde_json::from_reader(body.into_reader()).unwrap();
    assert!(head.status.is_success(), "{reply}");
    reply["value"].take()
}
