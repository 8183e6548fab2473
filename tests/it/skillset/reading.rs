//! The three dialects, several files, and what bad input is told.

use std::fs;

use skillcheck::skillset::{Input, compile, load};
use skillcheck::source::Source;

use crate::support::random_skillset::random_skillset;
use crate::support::{compiled, compiled_from};

fn text(text: &str) -> Input {
    Input::text(Source::new("a.rl", text))
}

fn error(inputs: &[Input]) -> String {
    load(inputs).expect_err("the input is bad").to_string()
}

/// The one error's message, and what it says at the place.
fn syntax_error(source: &str) -> (String, String) {
    let error = load(&[text(source)]).expect_err("the input is bad");
    let label = miette::Diagnostic::labels(&error.0[0]).unwrap().next().unwrap();
    (error.to_string(), label.label().unwrap().to_owned())
}

const LAMP: &str = "resource lamp { state { Off On } initial Off transition all }";

#[test]
fn the_dialects_give_the_same_net() {
    let blocks = "type { Pose Float }
        skillset r {
            parameter { speed: Float }
            data { at: Pose period 100 ms  period: Float }
            resource { lamp { state { Off On } initial Off transition { Off -> On  On -> Off } } }
            event { blow { effect { lamp -> Off } } }
            skill {
                shine {
                    input { to: Pose } output { at: Pose }
                    precondition { dark: lamp == Off }
                    start { lamp -> On }
                    invariant { lit { guard lamp == On } }
                    progress { period 1 sec message { left: Float } }
                    interrupt { postcondition { off: lamp == Off } effect { lamp -> Off } }
                    success { done { effect { lamp -> Off } } }
                    failure {}
                }
            }
        }";
    let lines = "skillset r<Pose, Float> { /* any
        order */ skill shine {
                success done { effect lamp -> Off } // the usual way
                interrupt { effect lamp -> Off  interrupting true  postcondition lamp == Off }
                progress { output left: Float  period 1.0 }
                invariant lit { guard\u{a0}lamp==On }
                start lamp->On  precondition dark: lamp == Off  input to: Pose  parameter gain: Float
            }
            event blow { effect lamp -> Off }
            resource lamp { transition Off -> On transition On -> Off initial Off state Off state On }
        }";
    assert_eq!(compiled(blocks).net, compiled(lines).net);
}

#[test]
fn keywords_are_not_reserved() {
    let net = compiled(
        "type type skillset skillset {
            resource { not { state { all and } initial all transition all -> and } true { state true initial true } }
            event event { guard not not == and and true == true or not != all  effect not -> and }
            skill skill { precondition { guard: true  or: not == all  and: not not != all } start not -> and success start {} }
        }",
    )
    .net;
    let enabled: Vec<_> = net.successors(&net.initial()).map(|(action, _)| &net[action].name).collect();
    assert_eq!(enabled, ["skillset.event", "skillset.skill.start"]);
}

#[test]
fn every_fault_in_the_names_is_reported_at_once() {
    let source = "type Float
        skillset r {
            data x: Flaot
            resource lamp { state { Off On On } initial Of }
            resource door { state { Shut Open } }
            event e { guard false and lmap == On  effect door -> Ajar }
            event e {}
            skill s { interrupt {} interrupt {} input a: Pose }
        }";
    let expected = "\
a.rl:3: unknown type `Flaot` (did you mean `Float`?)
a.rl:4: state `On` is declared twice
a.rl:4: unknown state `Of` (did you mean `Off`?)
a.rl:5: resource `door` has no initial state (add `initial Shut`)
a.rl:6: unknown resource `lmap` (did you mean `lamp`?)
a.rl:6: unknown state `Ajar` (the states are Shut, Open)
a.rl:7: event `e` is declared twice
a.rl:8: `interrupt` is given twice
a.rl:8: unknown type `Pose` (declare it before the skillset: `type Pose`)";
    assert_eq!(error(&[text(source)]), expected);
    assert_eq!(error(&[text(source).named("left")]), expected);
}

#[test]
fn syntax_errors_say_what_was_expected() {
    let in_skill = |body| syntax_error(&format!("skillset r {{ {LAMP}\nskill s {{ {body} }} }}"));
    assert_eq!(in_skill("precondtion p: true").0, "a.rl:2: unexpected `precondtion` (did you mean `precondition`?)");
    assert!(in_skill("precondition lamp == On").0.starts_with("a.rl:2: unexpected `=` (this condition needs a name"));
    assert_eq!(in_skill("precondition p: lamp = On").1, "expected `!=` or `==`");
    assert_eq!(in_skill("precondition p:").1, "expected a condition such as `battery == Good`");
    assert_eq!(in_skill("precondition p: true && true").0, "a.rl:2: unexpected `&` (write `and`)");
    assert_eq!(in_skill("start lamp On").1, "expected `->`");
    assert_eq!(in_skill("success").1, "expected `{` or a name");
    assert_eq!(in_skill("/* later").0, "a.rl:2: unexpected `/` (this comment is never closed with `*/`)");
    assert_eq!(syntax_error("skillset r {\n").0, "a.rl:1: the text ends too early");
    assert_eq!(syntax_error("skilset r {}").0, "a.rl:1: unexpected `skilset` (did you mean `skillset`?)");
    assert!(syntax_error("skillset r {} }").1.contains("`skillset`"));
}

#[test]
fn a_repeated_effect_is_a_warning() {
    let loaded =
        load(&[text(&format!("skillset r {{ {LAMP} event e {{ effect lamp -> On  effect lamp -> Off }} }}"))]).unwrap();
    assert_eq!(loaded.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(), ["these effects set `lamp` twice"]);
}

#[test]
fn one_file_runs_under_several_names() {
    let robot = text(&format!("type T skillset r {{ {LAMP} event on {{ effect lamp -> On }} }}"));
    let net = compiled_from(&[robot.clone().named("left"), robot.clone().named("right")]).net;
    let steps: Vec<_> = net.successors(&net.initial()).map(|(action, next)| (&*net[action].name, next)).collect();
    assert_eq!(steps, [("left.on", vec![1, 0, 0]), ("right.on", vec![0, 1, 0])]);
    assert!(
        error(&[robot.clone(), robot.clone()])
            .contains("skillset `r` is declared twice (to run one file several times")
    );
    assert!(error(&[robot.named("a.b")]).starts_with("`a.b` cannot name the skillset"));
    assert!(error(&[text("skillset a {} skillset b {}").named("c")]).contains("declares 2 skillsets"));
}

#[test]
fn includes_load_once_and_never_in_a_cycle() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    let file = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        Input::file(folder.path().join(name))
    };
    let base = file("lib/base.rl", "type Pose skillset base {}");
    file("lib/arm.rl", r#"include "base.rl" skillset arm { data at: Pose }"#);
    let robot = file("robot.rl", r#"include "lib/arm.rl" include "lib/../lib/base.rl" skillset robot {}"#);
    let loaded = load(&[robot, base]).unwrap();
    assert_eq!(loaded.system.skillsets.iter().map(ToString::to_string).collect::<Vec<_>>(), ["base", "arm", "robot"]);
    assert_eq!(loaded.sources.len(), 3);
    file("b.rl", r#"include "a.rl""#);
    assert!(error(&[file("a.rl", r#"include "b.rl""#)]).ends_with("a.rl includes itself"));
    assert!(
        error(&[file("c.rl", r#"include "gone.rl""#)]).ends_with("c.rl:1: cannot find the included file `gone.rl`")
    );
}

#[test]
fn deep_conditions_are_refused_and_long_ones_are_not() {
    let guarded = |guard: String| format!("skillset r {{ {LAMP} skill s {{ invariant i {{ guard {guard} }} }} }}");
    let nested =
        |depth: usize| guarded("(lamp == On or lamp == Off and not ".repeat(depth) + "lamp == On" + &")".repeat(depth));
    for deep in [nested(100_000), guarded("lamp == On => ".repeat(10_000) + "true")] {
        assert!(error(&[text(&deep)]).contains("nests deeper than the limit"));
    }
    for fine in [nested(190), guarded("not ".repeat(10_001) + &"lamp == On and ".repeat(10_000) + "true")] {
        assert!(compiled(&fine).lint().is_ok());
    }
}

#[test]
fn damaged_text_never_panics() {
    let mut read = 0;
    for seed in 0..3000 {
        let (source, mut rng) = (random_skillset(seed).0, fastrand::Rng::with_seed(seed));
        let mut words: Vec<_> = source.split_whitespace().collect();
        let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
        words[at] = [words[other], "", "é", "\""][rng.usize(..6).saturating_sub(2)];
        match load(&[text(&words.join(" "))]) {
            Ok(loaded) => read += usize::from(compile(loaded.system).unwrap().lint().is_ok()),
            Err(error) => assert!(error.0.iter().all(|fault| fault.span().is_some()), "{error}"),
        }
    }
    assert!(read > 50, "{read}");
}
