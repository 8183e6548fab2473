use fastrand::Rng;
use itertools::Itertools;
use skillcheck::check::{Checker, Scope};
use skillcheck::report::{Report, Verdict};
use skillcheck::source::Source;

use super::{atom, checker, engines, model, samples};

const DRONE: &str = include_str!("../../../skillsets/drone.rl");

fn check(text: &str, properties: &str) -> Report {
    checker(text, properties).check(Scope::default(), &engines()[0])
}

#[test]
fn a_basis_is_enough_and_no_part_of_it_is() {
    let mut needed = 0;
    for (seed, text, manager) in samples(200).take(60) {
        let random = &mut Rng::with_seed(seed);
        let actions =
            manager.explore(|_, _| true).1.concat().into_iter().map(|step| step.action).unique().collect_vec();
        let mut lines =
            random.choose_multiple(&actions, 3).into_iter().map(|it| format!("assume never {it}")).collect_vec();
        lines.extend(["fair skills".to_owned(), format!("fair {}", atom(&manager, random).0)]);
        let shapes = ["not #", "AG EF #", "AF #", "G F #", "not enabled(*.start) or #", "EG #", "AG can_force #"];
        let formulas = shapes.map(|shape| format!("p = {}", shape.replace('#', &atom(&manager, random).0)));
        let all = formulas.iter().enumerate().map(|(at, formula)| formula.replacen('p', &format!("p{at}"), 1));
        let report = check(&text, &all.chain(lines).join("\n"));
        for (property, formula) in report.properties.iter().zip(&formulas) {
            assert_eq!(property.rests_on.is_some(), property.verdict == Verdict::Holds);
            let Some(basis) = &property.rests_on else { continue };
            for part in basis.statements.iter().map(|statement| &statement.text).powerset() {
                let checker = checker(&text, &format!("{formula}\n{}", part.iter().join("\n")));
                let verdict = checker.check(Scope::BARE, &engines()[0]).properties[0].verdict;
                assert_eq!(
                    verdict == Verdict::Holds,
                    part.len() == basis.statements.len(),
                    "seed {seed}: {formula} {part:?}"
                );
            }
            assert!(basis.minimal);
            needed += usize::from(!basis.statements.is_empty());
        }
    }
    assert!(needed > 30, "only {needed} properties needed a statement");
}

#[test]
fn obligations_are_the_postconditions_that_some_step_leaves_false() {
    let mut listed = 0;
    for (seed, text, manager) in samples(500).take(100) {
        let steps = manager.explore(|_, _| true).1.concat();
        let endings = manager.skills.iter().flat_map(|skill| &skill.endings);
        let promises = endings.flat_map(|ending| ending.postconditions.iter().map(|promise| (&ending.name, promise)));
        let broken =
            promises.filter(|(name, it)| steps.iter().any(|step| step.action == **name && !it.holds(&step.unsettled)));
        let expected = broken.map(|(name, _)| name.clone()).collect_vec();
        let report = check(&text, if seed % 2 == 0 { "" } else { "assume postconditions" });
        assert_eq!(report.obligations.into_iter().map(|it| it.subject).collect_vec(), expected, "seed {seed}");
        listed += expected.len();
    }
    assert!(listed > 50);
}

#[test]
fn an_expected_failure_passes_and_stays_visible_until_it_holds() {
    let expect = "expect violated never_flat because \"no reserve yet\"\nnever_flat = battery != Critical";
    let known = check(DRONE, expect);
    assert_eq!((known.properties[0].verdict, known.verdict(true)), (Verdict::Violated, Verdict::Holds));
    assert!(known.to_string().contains("no reserve yet"));

    let fixed = check(DRONE, &format!("{expect}\nassume never deplete"));
    assert_eq!((fixed.properties[0].verdict, fixed.verdict(false)), (Verdict::Holds, Verdict::Violated));
    assert!(fixed.to_string().contains("only with: assume never deplete"), "{fixed}");

    for (report, junit, sarif) in [(known, "<skipped", "suppressions"), (fixed, "<failure", "remove that statement")] {
        let mut written = Vec::new();
        report.write_junit(false, &mut written).and_then(|()| report.write_sarif(&mut written)).unwrap();
        let written = String::from_utf8(written).unwrap();
        assert!(written.contains(junit) && written.contains(sarif), "{written}");
        assert_eq!(written.matches(&report.provenance.inputs[0].sha256).count(), 3, "two suites and one run");
    }
}

#[test]
fn an_expectation_needs_its_property_and_a_reason() {
    for (text, message) in [
        ("safe = true  expect violated save because \"x\"", "no property is called `save`"),
        ("safe = true  expect violated safe", "ends too early"),
        ("p = true  expect violated p because \"x\"  expect violated p because \"y\"", "twice"),
    ] {
        let error = Checker::new(model(DRONE), &[Source::new("test.props", text)], &[]).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn an_input_is_hashed_as_it_is_on_disk() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a\r\n").unwrap();
    assert_eq!(
        Source::read(file.path()).unwrap().sha256(),
        "8e4621379786ef42a4fec155cd525c291dd7db3c1fde3478522f4f61c03fd1bd"
    );
}
