use super::{Folder, findings};

/// `arm` can be stopped at once. `heal` would be infeasible from `Dead`, which nothing reaches.
const SLIPS: &str = "skillset m {
    resource mode { state { Auto Manual } initial Auto transition all }
    resource health { state { Ok Hurt Dead } initial Ok transition { Ok -> Hurt  Hurt -> Ok } }
    event take_over { effect mode -> Manual }
    event hurt { guard health == Ok  effect health -> Hurt }
    event heal { effect health -> Ok }
    skill arm { invariant auto { guard mode == Auto } }
}";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("m.rl", SLIPS);
    folder
}

#[test]
fn what_no_reachable_state_shows_is_folded_into_one_line() {
    let folder = folder();
    let run = folder.run("lint m.rl").exits(0).says("warning[broken_at_start]").says("for example: m.mode == Manual");
    assert!(!run.says("no reachable state shows 1 infeasible_effect").out.contains("m.heal "));
    folder.run("lint m.rl --verbose").says("m.heal ");
    folder.run("lint m.rl --deny-warnings").exits(1);

    let report = folder.json("lint m.rl", 0);
    let heal = findings(&report).iter().position(|finding| finding == "infeasible_effect m.heal").unwrap();
    assert_eq!(report["findings"][heal]["latent"], true);
    assert_eq!(report["findings"][heal]["example"]["m.health"], "Dead");
}

#[test]
fn a_guard_that_cannot_hold_is_an_error() {
    let model = SLIPS.replace("guard health == Ok", "guard health == Ok and health == Hurt");
    Folder::new().write("m.rl", model).run("lint m.rl").exits(1).says("error[never_true]");
}

#[test]
fn allow_accepts_lints_too() {
    let folder = folder();
    let checks = |allow: &str| {
        let found = findings(&folder.write("my.props", allow).json("lint m.rl -p my.props", 0));
        ["broken_at_start", "unused_allow"].map(|check| found.iter().any(|finding| finding.starts_with(check)))
    };
    assert_eq!(checks("allow broken_at_start"), [false, false]);
    assert_eq!(checks("allow broken_at_start when mode == Manual"), [false, false]);
    assert_eq!(checks("allow broken_at_start when health == Hurt"), [true, false]);
    assert_eq!(checks("allow broken_at_start when mode == Auto"), [true, true]);
    assert_eq!(checks("allow deadlock"), [true, false]);
}
