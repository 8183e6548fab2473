//! What is said of bad input.

use super::{assert_refused, fleet, read, robots, try_read};

#[test]
fn unknown_names_get_suggestions() {
    let cases = [
        ("x = spot.mod == Busy", "test.props:1: no resource is called `spot.mod` (did you mean `spot.mode`?)"),
        ("x = mode == busy", "`spot.mode` has no state `busy` (did you mean `Busy`?)"),
        ("x = mode == Elsewhere", "its states are `Idle`, `Busy`"),
        ("x = running(goto)", "did you mean `go_to`?"),
        ("x = running(odd.go_home)", "did you mean `go_home`?"),
        ("x = running(spot.og_*)", "no skill matches `spot.og_*` (did you mean `spot.go_*`?)"),
        ("x = enabled(go_to)", "such as `go_to.start`"),
        ("x = did(go_to.success)", "did you mean `go_to.success.*`?"),
        ("x = 0 <= count(running(go_to)) <= 1", "join two comparisons"),
        ("x = go_to", "write `running(go_to)`"),
        ("x = spot : Bussy", "the skillset `spot` has no state `Bussy` (did you mean `Busy`?)"),
        ("x = spt : Busy", "did you mean `spot`?"),
        ("x = tokens(anything) > 0", "the model has no places"),
        ("let busy = true x = bussy", "did you mean `busy`?"),
        ("x = deadlok", "did you mean `deadlock`?"),
        ("x = true y = x", "name it with `let x = ...`"),
        ("x = forall s in fly* : ready(s)", "no skill matches `fly*`"),
        ("x = forall s in go_* : s", "write `running(spot.go_to)`"),
        ("assume never go_to.interupt", "did you mean `go_to.interrupt`?"),
        ("allow lost_skil", "did you mean `lost_skill`?"),
        ("allow lost_skill spot.goto", "did you mean `spot.go_to`?"),
    ];
    assert_refused(&robots(), &cases);
}

#[test]
fn a_name_must_fit_one_thing() {
    let cases = [
        ("x = power == On", "`power` fits several things (choose among `spot.power`, `odd.power`)"),
        ("x = running(wa*)", "choose among `spot.wait`, `odd.wait`"),
        ("x = *.power == On", "fits several things"),
        ("x = spot : Off", "choose among `spot.power == Off`, `spot.lamp == Off`"),
        ("x = i_wait", "choose among `running(spot.wait)`, `running(odd.wait)`"),
    ];
    assert_refused(&robots(), &cases);
}

#[test]
fn what_has_no_clear_meaning_is_refused() {
    let cases = [
        ("x = true => true -> true", "a chain of `=>` must be bracketed"),
        ("x = true leads to true leads to true", "must be bracketed"),
        ("x = never Busy and never Lit", "brackets must show what `never` is part of"),
        ("x = possible Busy or not possible Lit", "brackets must show"),
        ("x = AG F Busy", "mixes CTL and LTL"),
        ("let a = EF Busy x = G a", "mixes CTL and LTL"),
        ("x = A[Busy U Lit U Busy]", "mixes CTL and LTL"),
        ("x = A[(Busy U Lit)]", "need a `U`"),
        ("x = Busy until Lit", "`until` belongs after `after`"),
        ("x = after Busy", "`after` needs `, never`"),
        ("x = a let a = true", "`a` is used before its `let`"),
        ("let a = a", "`a` is used before its `let`"),
        ("let a = true let a = false", "`a` is defined twice"),
        ("let deadlock = true", "already has a meaning"),
        ("x = true\nx = false", "test.props:2: two properties are called `x` (the first is at test.props:1)"),
        ("assume cut when EF Busy", "`assume` cannot use `EF`"),
        ("let stuck = deadlock assume cut when stuck", "`assume` cannot use `deadlock`"),
        ("allow deadlock when did(cut)", "`allow` cannot use `did(cut)`"),
        ("fair G F Busy", "`fair` cannot use `F`"),
    ];
    assert_refused(&robots(), &cases);
}

#[test]
fn common_slips_get_advice() {
    let cases = [
        ("x = mode = Busy", "compare with `==`"),
        ("x = spot.mode = Busy", "compare with `==`"),
        ("x = runing(go_to)", "did you mean `running`?"),
        ("x = Busy adn Lit", "did you mean `and`?"),
        ("x = alway Busy", "did you mean `always`?"),
        ("x = Busy\nasume never cut", "did you mean `assume`?"),
        ("AG not Busy", "a property needs a name"),
        ("x = mode >= 1", "compare numbers"),
        ("x = A(Busy U Lit)", "`A[p U q]`"),
        ("x = running go_to", "write `running(...)`"),
        ("x = count(go_*) <= 1", "count a phase"),
        ("x = after Busy never Lit", "with the comma"),
        ("x = Busy eventually Lit", "`p leads to q`"),
        ("x = AG", "needs a formula after it"),
        ("x = (Busy", "the text ends too early"),
        ("x = Busy and\ny = Lit", "test.props:2: unexpected `y`"),
        ("# why\nx = true", "a comment begins with `//`"),
        ("x = true;", "no `;`"),
        ("SAF-1 = true", "double quotes"),
        ("allow deadlock because “fine”", "straight double quotes"),
        ("allow deadlock because \"fine", "close the quotes"),
    ];
    assert_refused(&robots(), &cases);
}

#[test]
fn every_fault_is_reported_once() {
    let file = "a = one and two\nb = forall s in go_* : three\nassume never four";
    let error = try_read(&robots(), file, &["five", "(", "true"]).unwrap_err();
    let places: Vec<_> = error.0.iter().map(|fault| fault.span().unwrap().text()).collect();
    assert_eq!(places, ["one", "two", "three", "four", "five", ""]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let chained = |line: fn(usize) -> String| format!("let a0 = Busy\n{}", (0..1000).map(line).collect::<String>());
    let cases = [
        (format!("x = {}true{}", "(".repeat(100_000), ")".repeat(100_000)), "nests deeper"),
        (format!("x = {}true", "not ".repeat(10_000)), "nests deeper"),
        (format!("x = {} true", "AG".repeat(10_000)), "nests deeper"),
        (format!("x = {}true", "true U ".repeat(10_000)), "nests deeper"),
        (format!("x = {}true", "forall s in * : ".repeat(10_000)), "nests deeper"),
        (chained(|at| format!("let a{} = EX a{at}\n", at + 1)), "nests deeper"),
        (chained(|at| format!("let a{} = a{at} or not a{at}\n", at + 1)), "expand to more than"),
        (format!("x = {}Busy", "Busy <=> ".repeat(100)), "expand to more than"),
        ("x = 99999999999999999999 > 1".to_owned(), "within the limit"),
        ("x = y ".repeat(1000), "more faults than these 50"),
    ];
    assert_refused(&robots(), &cases.each_ref().map(|(file, expected)| (file.as_str(), *expected)));
    assert_refused(&fleet(100), &[(&format!("x = {}enabled(*)", "forall s in * : ".repeat(4)), "expand to more than")]);
}

#[test]
fn input_within_the_limits_is_read() {
    let deep = format!("x = {}Busy{}", "(".repeat(200), ")".repeat(200));
    let nested = format!("y = {}Busy{}", "(Lit U ".repeat(99), ")".repeat(99));
    let wide = format!("z = {}Busy", "mode == Idle or ".repeat(20_000));
    assert_eq!(read(&robots(), &[deep, nested, wide].join("\n")).properties.len(), 3);
}

#[test]
fn scrambled_files_never_panic() {
    let words = "x = = let assume never fair skills allow deadlock when because \"é\\\" \" ( ) [ ] A[ E[ U R \
                 AG F X not and or => <=> , : forall s in * s Busy mode == != <= 1 + count( running( did( cut \
                 after until leads to always possible /// \n /* */ é*";
    let (words, model): (Vec<_>, _) = (words.split(' ').collect(), robots());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text: Vec<_> = (0..rng.usize(1..7)).map(|_| words[rng.usize(..words.len())]).collect();
        match try_read(&model, &format!("x = {}", text.join(" ")), &[]) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.0.iter().all(|fault| fault.span().is_some()), "{text:?}"),
        }
    }
    assert!(accepted > 20);
}
