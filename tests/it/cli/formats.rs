//! The reports for CI servers.

use serde_json::{Value, json};

use super::{Folder, ROVER, each};

/// Each test's name, with `failure`, `error` or nothing.
fn tests(xml: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase")).map(|test| {
        let outcome =
            test.children().map(|child| child.tag_name().name()).find(|tag| ["failure", "error"].contains(tag));
        (test.attribute("name").unwrap().to_owned(), outcome.unwrap_or_default().to_owned())
    });
    tests.collect()
}

#[test]
fn junit_has_a_test_for_each_property_finding_and_quiet_check() {
    let folder = Folder::new();
    folder.write("my.props", "/// <b>&amp; ]]> \u{1}\nshut = lid == Shut\nfine = true");
    let outcome = |options: &str, name: &str| {
        let all = tests(&folder.run(&format!("check rover.rl -p my.props --format junit {options}")).out);
        all.into_iter().find(|(test, _)| test == name).unwrap().1
    };
    assert_eq!(outcome("", "shut"), "failure");
    assert_eq!(outcome("", "fine"), "");
    assert_eq!(outcome("", "lost_skill rover.dock"), "failure");
    assert_eq!(outcome("", "deadlock"), "");
    assert_eq!(outcome("", "leaked_resource rover.drive.interrupt"), "");
    assert_eq!(outcome("--deny-warnings", "leaked_resource rover.drive.interrupt"), "failure");

    folder.write("grow.net", "tr make -> stock");
    let unbounded = folder.run("check grow.net --format junit -f 'AG EF tokens(stock) <= 0' --timeout 5s").exits(3);
    assert_eq!(tests(&unbounded.out)[0], ("f1".to_owned(), "error".to_owned()));
}

#[test]
fn sarif_points_at_source_lines_and_has_traces_as_code_flows() {
    let folder = Folder::new();
    let run =
        folder.write("my robots/rover.rl", ROVER).run("check './my robots/rover.rl' -f 'lid == Shut' --format sarif");
    let log: Value = serde_json::from_str(&run.exits(1).out).unwrap();
    let (results, rules) = (&log["runs"][0]["results"], each(&log["runs"][0]["tool"]["driver"]["rules"], "id"));
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(each(results, "ruleId")[..2], ["property", "lost_skill"]);
    assert!(each(results, "ruleId").iter().all(|rule| rules.contains(rule)));

    let line = |line| json!({ "artifactLocation": { "uri": "my%20robots/rover.rl" }, "region": { "startLine": line } });
    assert_eq!(results[0]["locations"][0]["physicalLocation"], line(1));
    assert_eq!(results[1]["locations"][0]["physicalLocation"], line(7));
    assert_eq!(results[1]["relatedLocations"][0]["physicalLocation"], line(11));
    let last = &results[1]["codeFlows"][0]["threadFlows"][0]["locations"][1]["location"];
    assert_eq!(last["physicalLocation"], line(4));
    assert!(last["message"]["text"].as_str().unwrap().ends_with("the step of no return"));
}

#[test]
#[cfg(unix)]
fn an_included_file_has_its_shortest_true_path() {
    let folder = Folder::new();
    folder.write("site/a.rl", "include \"../fixed.rl\"").write("deep/site/a.rl", "include \"../fixed.rl\"");
    std::os::unix::fs::symlink("deep/site", folder.write("deep/fixed.rl", ROVER).0.path().join("link")).unwrap();
    assert!(each(&folder.json("check site/a.rl", 0)["inputs"], "file").contains(&"fixed.rl"));
    assert!(each(&folder.json("check link/a.rl", 1)["inputs"], "file").contains(&"link/../fixed.rl"));
}

#[test]
fn a_report_goes_to_a_file_while_the_text_is_shown() {
    let folder = Folder::new();
    folder
        .write("report.json", "old")
        .run("check rover.rl --format json -o report.json")
        .exits(1)
        .says("error[lost_skill]");
    assert_eq!(folder.read("report.json"), folder.run("check rover.rl --format json").out);
}

#[test]
fn a_report_is_never_written_over_an_input() {
    let folder = Folder::new();
    folder.run("check rover.rl -o ./rover.rl").refuses("is an input");
    folder.run("check --html rover.rl fixed.rl").refuses("looks like an input");
    folder.run("export fixed.rl --to net -o rover.rl").refuses("looks like an input");
    assert_eq!(folder.read("rover.rl"), ROVER);
    folder.write("old.net", "pl p").run("export fixed.rl --to net -o old.net").exits(0);
    folder.run("check rover.rl -o nowhere/report.txt").refuses("cannot write nowhere/report.txt");
}
