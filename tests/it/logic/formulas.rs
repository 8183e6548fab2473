//! What formulas mean, however they are spelled.

use skillcheck::logic::{Formula, Logic};
use skillcheck::model::Model;
use skillcheck::net::{Condition, GroupId};

use super::{fleet, formula, model, read, robots, try_read};
use crate::support::shared;

const LETS: &str = "let p = mode == Busy  let q = lamp == Lit  let r = spot.power == On\n";

fn assert_same(model: &Model, prelude: &str, pairs: &[(&str, &str)]) {
    for (first, second) in pairs {
        let [one, other] = [first, second].map(|text| formula(model, &format!("{prelude} x = {text}")));
        assert_eq!(one, other, "`{first}` and `{second}`");
    }
}

#[test]
fn operators_build_their_formulas() {
    let [p, q] = [0, 2].map(|group| move || Formula::from(Condition::is(GroupId(group), 1)));
    let cases = [
        ("AX p", p().ax()),
        ("EX p", p().ex()),
        ("AF p", p().af()),
        ("EF p", p().ef()),
        ("AG p", p().ag()),
        ("EG p", p().eg()),
        ("A[p U q]", p().au(q())),
        ("E[p U q]", p().eu(q())),
        ("X p", p().next()),
        ("F p", p().finally()),
        ("G p", p().globally()),
        ("p U q", p().until(q())),
        ("p R q", p().release(q())),
        ("p => q", Formula::any([!p(), q()])),
        ("not p and q", Formula::all([!p(), q()])),
        ("true", Formula::TRUE),
        ("false", Formula::FALSE),
    ];
    let model = robots();
    for (text, expected) in cases {
        assert_eq!(formula(&model, &format!("{LETS} x = {text}")), expected, "{text}");
    }
}

#[test]
fn operators_bind_as_documented() {
    let pairs = [
        ("not p U q", "(not p) U q"),
        ("G p U q", "(G p) U q"),
        ("p U q R r", "p U (q R r)"),
        ("p U q U r", "p U (q U r)"),
        ("p and q U r", "p and (q U r)"),
        ("p or q and r", "p or (q and r)"),
        ("p or q => r", "(p or q) => r"),
        ("p => q <=> r => p", "(p => q) <=> (r => p)"),
        ("p <=> q", "(p => q) and (q => p)"),
        ("AG p and q", "(AG p) and q"),
        ("AG mode == Busy", "AG (mode == Busy)"),
        ("A[p or q U r => p]", "A[(p or q) U (r => p)]"),
        ("A[p R q]", "not E[not p U not q]"),
        ("p and forall s in go_* : ready(s) or q", "p and (forall s in go_* : (ready(s) or q))"),
    ];
    assert_same(&robots(), LETS, &pairs);
}

#[test]
fn other_spellings_mean_the_same() {
    let pairs = [
        ("!p && q || r -> p", "not p and q or r => p"),
        ("!p&q|r->p", "not p and q or r => p"),
        ("¬p ∧ q ∨ r → p", "not p and q or r => p"),
        ("p <-> q", "p <=> q"),
        ("[]<>p", "G F p"),
        ("[] (p -> <> q)", "G (p => F q)"),
        ("AGEF p", "AG EF p"),
        ("AF¬p", "AF not p"),
        ("AG!p", "AG not p"),
        ("GF(p)", "G F p"),
        ("XX p", "X X p"),
        ("AGE[p U q]", "AG E [p U q]"),
        ("A[] E<> p", "AG EF p"),
        ("p /* both */ and // of them\n\u{a0}q", "p and q"),
        ("spot : Busy", "spot.mode == Busy"),
        ("not spot:Busy and spot : Lit", "not p and q"),
        ("Busy", "p"),
        ("spot : i_go_to", "running(spot.go_to)"),
        ("spot : e_go_to", "ready(go_to)"),
        ("mode != Busy", "not p"),
        ("running(go_*)", "running(go_to) or running(go_home)"),
        ("running(*.wait)", "running(spot.wait, odd.wait)"),
        ("interrupting(go_home)", "false"),
        ("enabled(s*o.*d)", "enabled(go_to.success.arrived, go_to.interrupted)"),
        ("deadlock", "not enabled(*)"),
    ];
    assert_same(&robots(), LETS, &pairs);
}

#[test]
fn plain_words_stand_for_their_formulas() {
    let pairs = [
        ("never p and q", "not (p and q)"),
        ("always p => q", "p => q"),
        ("(never p) and (always q)", "AG not p and AG q"),
        ("possible p and q", "EF (p and q)"),
        ("always possible p", "AG EF p"),
        ("always (p => possible q)", "AG (p => EF q)"),
        ("p and r leads to q or r", "AG (p and r => AF (q or r))"),
        ("after p, never q until r", "AG (p => not E[not r U not (r or not q)])"),
        ("after p, never q", "AG (p => AG not q)"),
        ("always F p", "G F p"),
        ("p leads to G q", "G (p => F G q)"),
        ("after p, never X q until r", "G (p => r R (r or not X q))"),
    ];
    assert_same(&robots(), LETS, &pairs);
}

#[test]
fn keywords_steal_no_names() {
    let pairs = [
        ("R == A", "odd.R == A"),
        ("G R == G U R != U", "(G (odd.R == G)) U (odd.R != U)"),
        ("R == U R R == A", "(odd.R == U) R (odd.R == A)"),
        ("not not == and and not != never", "(not (odd.not == and)) and (odd.not != never)"),
        ("odd : G", "odd.R == G"),
        ("running(always)", "running(odd.always)"),
        ("possible and always", "p and q"),
        ("always possible possible", "AG EF p"),
        ("never always", "not q"),
        ("F U fair", "r U p"),
        ("F F", "F r"),
        ("count or after leads to until", "p or q leads to r"),
    ];
    let lets = "let possible = p  let always = q  let F = r  let fair = p  let count = p  let after = q  let until = r";
    assert_same(&robots(), &format!("{LETS}{lets}\n"), &pairs);

    let file = "let = true  fair = false  allow = true  assume = true  G = true  assume never never, when";
    let requirements = read(&robots(), file);
    let names: Vec<_> = requirements.properties.iter().map(|property| &property.name).collect();
    assert_eq!(names, ["let", "fair", "allow", "assume", "G"]);
    assert_eq!(requirements.assumptions[0].actions.len(), 2);
}

#[test]
fn forall_ranges_over_what_its_variable_is_used_as() {
    let pairs = [
        ("forall s in spot.go_* : running(s)", "running(go_to) and running(go_home)"),
        ("exists s in spot.go_* : running(s)", "running(go_*)"),
        ("forall s in go_* : G enabled(s.start)", "G enabled(go_to.start) and G enabled(go_home.start)"),
        ("forall x in *.power : x == On", "spot.power == On and odd.power == On"),
        ("forall a in go_*.start : EF enabled(a)", "EF enabled(go_to.start) and EF enabled(go_home.start)"),
        ("forall x in * : x.power == On", "odd.power == On and spot.power == On"),
        ("forall x in * : enabled(x.wait.start)", "enabled(odd.wait.start) and enabled(spot.wait.start)"),
        ("forall x in o* : forall s in x.* : ready(s)", "ready(always) and ready(odd.wait)"),
        ("forall s in go_to : forall s in go_home : ready(s)", "ready(go_home)"),
    ];
    assert_same(&robots(), "", &pairs);
}

#[test]
fn sums_compare_as_numbers_do() {
    type Expected = fn(i64, i64) -> bool;
    let cases: [(&str, Expected); 8] = [
        ("tokens(a) < 2", |a, _| a < 2),
        ("2 <= tokens(a)", |a, _| 2 <= a),
        (r#"tokens(a, "b \"1\"") == 3"#, |a, b| a + b == 3),
        ("tokens(*) != 3", |a, b| a + b != 3),
        ("tokens(a) >= tokens(b*) + 1", |a, b| a > b),
        ("tokens(a) - 1 > 2 - tokens(b*)", |a, b| a + b > 3),
        ("tokens(a, a) ≤ 3", |a, _| 2 * a <= 3),
        ("1 > 2", |_, _| false),
    ];
    let net = model("sums.net", "pl a (1)\npl {b \"1\"}\ntr t a -> {b \"1\"}\n");
    for (text, expected) in cases {
        let Formula::State(condition) = formula(&net, &format!("x = {text}")) else { panic!("{text}") };
        for (a, b) in (0..4).flat_map(|a| (0..4).map(move |b| (a, b))) {
            assert_eq!(condition.holds(&[a, b]), expected(a.into(), b.into()), "{text} at {a}, {b}");
        }
    }
}

#[test]
fn count_counts_what_passes_each_test() {
    let model = fleet(3);
    let cases = [("running(go*)", 2), ("ready(go*)", 1), ("running(go*, go0)", 2), ("drive* != Idle, ready(go2)", 2)];
    let mut marking = model.net().initial();
    // One drive is busy, and two skills run.
    [0, 3, 4].into_iter().for_each(|group| marking[group] = 1);
    for (tests, expected) in cases {
        for number in 0..4 {
            let Formula::State(equal) = formula(&model, &format!("x = count({tests}) == {number}")) else { panic!() };
            assert_eq!(equal.holds(&marking), number == expected, "{tests} == {number}");
        }
    }
}

#[test]
fn the_logic_is_decided_before_simplifying() {
    let formulas = ["p or q", "false and AG p", "true or F p", "later", "never p", "p leads to q", "never F p"];
    let requirements = try_read(&robots(), &format!("{LETS} let later = EF p"), &formulas).unwrap();
    let logics: Vec<_> = requirements.properties.iter().map(|property| property.logic).collect();
    use Logic::{Ctl, Invariant, Ltl};
    assert_eq!(logics, [Invariant, Ctl, Ltl, Ctl, Invariant, Ctl, Ltl]);
    assert_eq!(requirements.properties[6].name, "f7");
}

#[test]
#[ignore = "needs the shared cases"]
fn every_shared_formula_reads() {
    let cases: serde_json::Value =
        serde_json::from_slice(&std::fs::read(shared("cases/skillsets.json")).unwrap()).unwrap();
    for case in cases.as_array().unwrap() {
        let files = case["files"].as_array().unwrap().iter().map(|file| shared(file.as_str().unwrap()));
        let (props, models): (Vec<_>, Vec<_>) = files.partition(|file| file.extension().unwrap() == "props");
        let file: String = props.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
        let formulas: Vec<_> = case["formulas"].as_object().unwrap().keys().map(String::as_str).collect();
        let requirements =
            try_read(&Model::load(models).unwrap(), &file, &formulas).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(requirements.properties.len(), formulas.len());
    }
}
