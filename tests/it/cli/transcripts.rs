//! The documentation's `console` blocks are run from the root of the project, and must show what is printed.
//! `TRYCMD=overwrite cargo test transcripts` brings them up to date.

#[test]
fn the_documentation_shows_what_the_program_prints() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    // trycmd also runs blocks that name no language, so pages without a transcript are kept from it.
    let has_transcript = |page: &_| std::fs::read_to_string(page).is_ok_and(|text| text.contains("```console"));
    let pages: Vec<_> = pages.filter(has_transcript).collect();
    assert!(!pages.is_empty());

    let cases = trycmd::TestCases::new();
    cases.env("SKILLCHECK_QUIET", "1");
    pages.iter().fold(&cases, |cases, page| cases.case(page)).run();
}
