use crate::*;
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

const CONTROL: char = '\u{e009}';
const ENTER: &str = "\u{e007}";

/// Serves the site, and reports each path that is asked for.
fn serve() -> (String, Receiver<String>) {
    let (server, (report, asked)) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), channel());
    let address = format!("http://{}/index.html", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let _ = report.send(request.url().to_owned());
            let kind = match request.url().rsplit('.').next() {
                Some("js") => "text/javascript",
                Some("wasm") => "application/wasm",
                _ => "text/html",
            };
            let body =
                fs::read(target().join("site").join(&request.url()[1..])).unwrap_or_default();
            let header = tiny_http::Header::from_bytes("Content-Type", kind).unwrap();
            let _ = request.respond(tiny_http::Response::from_data(body).with_header(header));
        }
    });
    (address, asked)
}

struct Browser {
    session: String,
    _driver: Running,
}

impl Browser {
    fn start(downloads: &Path) -> Self {
        let mut driver = Running(
            Command::new("chromedriver")
                .arg("--port=0")
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap())
            .lines()
            .map_while(Result::ok);
        let port = lines.find_map(|it| {
            Some(
                it.split_once("successfully on port ")?
                    .1
                    .trim_end_matches('.')
                    .to_owned(),
            )
        });
        let mut browser = Self {
            session: format!("http://127.0.0.1:{}/session", port.unwrap()),
            _driver: driver,
        };
        let options = json!({
            "args": [
                "--headless", "--no-sandbox", "--window-size=1180,880", "--enable-unsafe-swiftshader",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
            "prefs": {"download.default_directory": downloads},
        });
        let started = browser.post(
            "",
            &json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}}),
        );
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    fn post(&self, path: &str, body: &Json) -> Json {
        let request = ureq::post(format!("{}{path}", self.session))
            .config()
            .proxy(None)
            .http_status_as_error(false);
        let text = request
            .build()
            .send(body.to_string())
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap();
        let answer = serde_json::from_str::<Json>(&text).unwrap()["value"].take();
        assert!(answer.get("error").is_none(), "{answer}");
        answer
    }

    fn script(&self, script: &str, arguments: &Json) -> Json {
        self.post(
            "/execute/sync",
            &json!({"script": script, "args": arguments}),
        )
    }

    fn wait_for_title(&self, title: &str) {
        wait_for(title, || {
            (self.script("return document.title", &json!([])) == title).then_some(())
        });
    }

    /// Holds the keys down together, and lets the page draw a few frames.
    fn press(&self, keys: &str) {
        let each = |kind| {
            keys.chars()
                .map(move |key| json!({"type": kind, "value": key}))
        };
        let actions = Vec::from_iter(each("keyDown").chain(each("keyUp").rev()));
        self.post(
            "/actions",
            &json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}),
        );
        self.script(
            "for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame)",
            &json!([]),
        );
    }

    fn asks_before_leaving(&self) -> bool {
        self.script(
            "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))",
            &json!([]),
        ) == true
    }

    fn screenshot(&self) -> Vec<u8> {
        let command = json!({"cmd": "Page.captureScreenshot", "params": {}});
        let encoded = self.post("/goog/cdp/execute", &command)["data"].take();
        let decode = "return Array.from(atob(arguments[0]), it => it.charCodeAt(0))";
        serde_json::from_value(self.script(decode, &json!([encoded]))).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = ureq::delete(&self.session)
            .config()
            .proxy(None)
            .build()
            .call();
    }
}

#[test]
#[ignore = "needs Chromium, ChromeDriver and the built page"]
fn a_dropped_save_is_edited_and_downloaded_and_never_sent() {
    let (downloads, (address, asked)) = (TempDir::new().unwrap(), serve());
    let browser = Browser::start(downloads.path());
    browser.post("/url", &json!({"url": address}));
    wait_for("the page", || {
        browser
            .script("return document.getElementById('note')", &json!([]))
            .is_null()
            .then_some(())
    });
    let drop = "const dataTransfer = new DataTransfer();
        for (const [name, bytes] of arguments[0]) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.getElementById('editor').dispatchEvent(new DragEvent('drop', {dataTransfer}))";
    browser.script(drop, &json!([savegame_editor::sample_files().unwrap()]));
    browser.wait_for_title("Slot 1.sav – Save editor");
    assert!(!browser.asks_before_leaving());

    for keys in [&format!("{CONTROL}f"), "gold", ENTER, ENTER, "78", ENTER] {
        browser.press(keys);
    }
    // Up and right open the names in other scripts.
    browser.press("\u{e013}");
    browser.press("\u{e014}");
    let picture = browser.screenshot();
    fs::write(screenshot_path("page"), &picture).unwrap();
    let pixels = image::load_from_memory(&picture).unwrap().into_rgb8();
    assert!(
        std::collections::HashSet::<_>::from_iter(pixels.pixels()).len() > 500,
        "the page is blank"
    );
    browser.wait_for_title("• Slot 1.sav – Save editor");
    assert!(browser.asks_before_leaving());

    browser.press(&format!("{CONTROL}s"));
    let file = downloads.path().join("Slot 1.sav");
    wait_for("the download", || {
        fs::metadata(&file).ok().filter(|it| it.len() > 0)
    });
    assert_eq!(player(&file, "gold"), "78");
    assert!(!browser.asks_before_leaving());
    assert_eq!(
        Vec::from_iter(asked.try_iter()),
        ["/index.html", "/start.js", "/editor.js", "/editor_bg.wasm"]
    );
}
