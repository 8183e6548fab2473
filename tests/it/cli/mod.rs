//! The program as its users run it.

mod check;
mod controllers;
mod extreme;
mod formats;
mod html;
mod limits;
mod lint;
mod maps;
mod mission;
mod plan;
mod project;
mod replay;
mod requirements;
mod review;
mod saved;
mod shards;
mod simulate;
mod slips;
mod transcripts;
mod usage;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Its `drive` keeps the wheels when it is interrupted, and when the lid opens.
const ROVER: &str = "skillset rover {
    resource wheels { state { Free Used } initial Free transition all }
    resource lid { state { Shut Open } initial Shut transition all }
    event open { guard lid == Shut  effect lid -> Open }
    event kick { effect lid -> Open }
    event shut { guard lid == Open  effect lid -> Shut }
    skill drive {
        precondition idle: wheels == Free
        precondition safe: lid == Shut
        start wheels -> Used
        invariant closed { guard lid == Shut }
        success arrived { effect wheels -> Free }
    }
    skill dock {
        precondition idle: wheels == Free
        start wheels -> Used
        interrupt { interrupting false  effect wheels -> Free }
        success docked { effect wheels -> Free }
    }
}
";

/// The rover with both faults mended.
fn fixed_rover() -> String {
    let mended =
        "{ guard lid == Shut  effect wheels -> Free }  interrupt { interrupting false  effect wheels -> Free }";
    ROVER.replace("{ guard lid == Shut }", mended)
}

/// A scratch folder that holds `rover.rl` and `fixed.rl`.
struct Folder(TempDir);

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("rover.rl", ROVER).write("fixed.rl", fixed_rover());
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The arguments are split as a shell would split them.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillcheck"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    fn feed(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    fn json(&self, arguments: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json")).exits(status).out).unwrap()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("it was not killed"), out, err }
    }
}

impl Run {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// Standard output has this text, however it is aligned and wrapped.
    #[track_caller]
    fn says(self, text: &str) -> Self {
        let words: Vec<_> = self.out.split_whitespace().collect();
        assert!(words.join(" ").contains(text), "`{text}` is not in:\n{}", self.out);
        self
    }

    /// It refused its input, for this reason.
    #[track_caller]
    fn refuses(self, reason: &str) {
        assert!(self.err.contains(reason), "`{reason}` is not in:\n{}", self.err);
        self.exits(2);
    }
}

/// The text of one field in each element of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap_or("")).collect()
}

/// "check subject" for each finding.
fn findings(report: &Value) -> Vec<String> {
    let (checks, subjects) = (each(&report["findings"], "check"), each(&report["findings"], "subject"));
    checks.iter().zip(subjects).map(|(check, subject)| format!("{check} {subject}").trim().to_owned()).collect()
}
