//! The documentation's `console` blocks are run from the root of the project, and must show what is printed.
//! `TRYCMD=overwrite cargo test transcripts` brings them up to date.

#[test]
fn the_documentation_shows_what_the_program_prints() {
    trycmd::TestCases::new().env("SKILLCHECK_QUIET", "1").case("README*.md").case("docs/*.md");
}
