//! What the tests share.

pub mod lasso;
pub mod manager;
pub mod random_net;
pub mod random_skillset;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use skillcheck::skillset::{self, Compiled, Input};
use skillcheck::source::Source;

/// Compiles valid `.rl` text.
pub fn compiled(text: &str) -> Compiled {
    compiled_from(&[Input::text(Source::new("test.rl", text))])
}

/// Compiles valid inputs.
pub fn compiled_from(inputs: &[Input]) -> Compiled {
    let compiled = skillset::load(inputs).and_then(|loaded| skillset::compile(loaded.system));
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

/// The Python that has the PyPI packages which the ignored tests need: `$SKILLCHECK_PYTHON`, or `python3`.
pub fn python() -> OsString {
    std::env::var_os("SKILLCHECK_PYTHON").unwrap_or_else(|| "python3".into())
}

/// That Python, in a network namespace that has nothing but loopback.
pub fn isolated_python() -> Command {
    let mut command = Command::new("unshare");
    let setup = "ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec \"$@\"";
    command.args(["-n", "-i", "sh", "-c", setup, "sh"]).arg(python()).arg("-B");
    command
}

/// A path in the folder of outside test data, which the ignored tests need: `$SKILLCHECK_SHARED`, or `../shared`.
pub fn shared(path: &str) -> PathBuf {
    std::env::var_os("SKILLCHECK_SHARED").map_or_else(|| PathBuf::from("../shared"), PathBuf::from).join(path)
}
