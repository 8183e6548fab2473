//! What the tests share.

pub mod lasso;
pub mod manager;
pub mod random_net;
pub mod random_skillset;

use std::path::PathBuf;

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

/// A path in the folder of outside test data, which the ignored tests need: `$SKILLCHECK_SHARED`, or `../shared`.
pub fn shared(path: &str) -> PathBuf {
    std::env::var_os("SKILLCHECK_SHARED").map_or_else(|| PathBuf::from("../shared"), PathBuf::from).join(path)
}
