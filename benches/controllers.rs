//! Times `check` on controllers that wait for many signals, and prints the table of `docs/performance.md`.
//!
//! `cargo bench --bench controllers`

mod support;

use itertools::Itertools;
use support::{Run, header};

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    header(&["model", "check"]);
    println!("| `skillsets/drone.rl` | {} |", Run::ours(&["check", "skillsets/drone.rl"]));
    for signals in [30, 100, 300] {
        let [inputs, waits] = [("", ", "), ("await ", " || ")]
            .map(|(word, between)| (0..signals).map(|signal| format!("{word}A{signal}")).join(between));
        let file = folder.path().join("wait.strl");
        let program = format!("module wait: input R, {inputs}; output O; loop [{waits}]; emit O each R end module");
        std::fs::write(&file, program).expect("the folder is writable");
        println!("| {signals} signals | {} |", Run::ours(&["check", &file.to_string_lossy()]));
    }
}
