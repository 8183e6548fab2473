//! The documentation's `console` blocks are run from the root of the project, and must show what is printed.
//! `TRYCMD=overwrite cargo test transcripts` brings them up to date.

use std::fs;
use std::path::{Path, PathBuf};

use super::Folder;

const TUTORIAL: &str = "docs/tutorial.md";

fn run(pages: &[PathBuf]) {
    let cases = trycmd::TestCases::new();
    cases.env("SKILLCHECK_QUIET", "1");
    pages.iter().fold(&cases, |cases, page| cases.case(page)).run();
}

#[test]
fn the_documentation_shows_what_the_program_prints() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    // trycmd also runs blocks that name no language, so pages without a transcript are kept from it.
    let has_transcript = |page: &_| fs::read_to_string(page).is_ok_and(|text| text.contains("```console"));
    let pages: Vec<_> = pages.filter(|page| has_transcript(page) && page != Path::new(TUTORIAL)).collect();
    assert!(!pages.is_empty());
    run(&pages);
}

/// It runs among the files that it tells the reader to save, each named in its first line.
#[test]
fn the_tutorial_works_from_an_empty_folder() {
    let (folder, page) = (Folder::new(), fs::read_to_string(TUTORIAL).unwrap());
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("text\n").or(block.strip_prefix("toml\n")));
    for block in blocks {
        folder.write(&format!("page.in/{}", block.split_whitespace().nth(1).unwrap()), block);
    }
    run(&[folder.write("page.md", &page).0.path().join("page.md")]);
    if folder.read("page.md") != page {
        fs::write(TUTORIAL, folder.read("page.md")).unwrap();
    }
}
