//! Headless Chromium, driven through its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3, and answers on descriptor 4. Its sandbox cannot run as root.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --no-first-run --window-size=1400,1000 \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir=\"$0\" --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(file: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, events: Vec::new(), _profile: profile };

        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser.call("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({ "url": format!("file://{}", file.display()) }));
        browser.evaluate("new Promise(done => document.readyState == 'complete' ? done() : onload = () => done())");
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({ "id": 1, "method": method, "params": params });
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{command}\0").expect("is chromium installed?");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let (_, text) = bytes.split_last().expect("chromium did not answer; is it installed?");
            let mut message: Value = serde_json::from_slice(text).unwrap();
            if message["id"].is_null() {
                self.events.push(message);
            } else {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each element that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("[...document.querySelectorAll({})].map(one => one.textContent.trim())", json!(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    /// Clicks with the mouse in the middle of the first element that a selector finds.
    pub fn click(&mut self, selector: &str) {
        let middle = self.evaluate(&format!(
            "{{ const one = document.querySelector({}); one.scrollIntoView({{ block: 'center' }});
                const box = one.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    pub fn write(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// The page asked for nothing but itself, and neither its script nor its policy complained.
    pub fn assert_quiet(&self) {
        let events = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let asked = events("Network.requestWillBeSent").filter_map(|event| event["params"]["request"]["url"].as_str());
        let asked: Vec<_> = asked.filter(|address| !address.starts_with("data:")).collect();
        assert!(matches!(asked[..], [only] if only.starts_with("file:")), "{asked:?}");
        assert_eq!(events("Runtime.exceptionThrown").chain(events("Log.entryAdded")).next(), None);
    }
}

/// Chromium ends when its pipe is closed, which waiting does first.
impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
