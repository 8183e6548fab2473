//! What calls, interrupts and properties mean, on missions that have one timed run.

use super::Project;

const SKILLS: &str = "skill r.walk { success.arrived after 5  interrupted after 2 }
                      skill r.sit { success.down after 1 }  skill r.scan { success.seen after 3 }
                      skill r.hold { success.done after 4 }  skill r.jam { success.done after 1 }
                      skill r.mend { success.done after 1 }";

/// Why the run misses the event, unless it does not.
fn failure(system: &str, event: &str, properties: &str) -> Option<String> {
    let mission = format!("{SKILLS} system {system} guarantee g: P({event}) >= 0.5");
    Project::new(&mission, properties).assess(3).failures.pop().map(|failure| failure.what)
}

#[track_caller]
fn assert_stops_at(system: &str, time: f64) {
    assert_eq!(failure(system, &format!("stops within {time} and not stops within {time} - 0.001"), ""), None);
}

#[track_caller]
fn assert_aborts(system: &str, cause: &str) {
    let failure = failure(system, "stops within 100", "").unwrap_or_default();
    assert!(failure.starts_with(&format!("aborts when {cause}")), "{failure}");
}

#[test]
fn a_refused_start_aborts() {
    assert_aborts("r.walk # r.sit", "r.sit is refused by precondition idle");
    assert_aborts("r.scan # r.scan", "r.scan is refused as it has not ended yet");
    assert_stops_at("r.scan | r.scan", 3.0);
    let mission = "skill r.scan { success.guessed after 1 } skill r.mend { } system r.scan ; r.mend
                   guarantee g: P(stops within 9) >= 0.5";
    assert!(Project::new(mission, "").assess(1).failures[0].what.contains("start effects are infeasible"));
}

#[test]
fn an_invariant_aborts_the_caller() {
    assert_aborts("r.walk # Delay<1> ; r.jam", "r.walk is stopped by invariant linked");
    assert_aborts("r.jam ; r.walk", "r.walk is stopped by invariant linked");
    // It cuts an interrupting phase short too.
    assert_stops_at("(r.walk # Delay<1>) ; r.jam ; r.sit", 3.0);
}

#[test]
fn nothing_waits_for_an_interrupting_phase() {
    assert_stops_at("r.walk # Delay<1>", 1.0);
    assert_aborts("(r.walk # Delay<1>) ; r.walk", "r.walk is refused as it has not ended yet");
    assert_stops_at("(r.walk # Delay<1>) ; test interrupting(r.walk) ; await ready(r.walk) ; r.sit", 4.0);
    assert_stops_at("(r.walk # Delay<1>) ; Delay<2> ; r.sit", 4.0);
}

#[test]
fn a_skill_with_no_interrupt_block_ends_with_no_effect() {
    assert_stops_at("(r.hold # Delay<1>) ; test ready(r.hold) ; test r.legs == Busy", 1.0);
}

#[test]
fn the_left_wins_a_tie() {
    assert_eq!(failure("r.scan # Delay<3>", "keeps p", "p = never did(r.scan.interrupt)"), None);
    assert_eq!(failure("Delay<3> # r.scan", "keeps p", "p = never did(r.scan.success.*)"), None);
}

#[test]
fn else_runs_after_an_abort_and_is_not_reserved() {
    assert_stops_at("Delay<1> ; Abort else Delay<2> ; Abort else Delay<4> else Delay<8>", 7.0);
    assert_stops_at("skill ; else  else = test  test = Delay<1>  skill = await  await = Delay<2>", 3.0);
}

#[test]
fn a_skill_can_run_other_skills() {
    let mission = "skill r.scan { runs r.walk }  skill r.walk { }  system r.scan # Delay<1>
                   guarantee g: P(keeps p) >= 0.5";
    let both = "p = (F did(r.scan.interrupt)) and (F did(r.walk.interrupt))";
    assert!(Project::new(mission, both).assess(1).failures.is_empty());
}

#[test]
fn a_run_that_ends_is_judged_whole_and_one_that_is_cut_short_so_far() {
    let keeps = |system, event, property| failure(system, event, &format!("p = {property}")).is_none();
    let ends = "running(r.walk) leads to ready(r.walk)";
    assert!(keeps("r.walk", "keeps p", ends));
    assert!(!keeps("r.walk # Delay<1>", "keeps p", ends));
    assert!(keeps("r.walk", "keeps p and not stops within 1", ends));
    assert!(keeps("Delay<2> ; r.jam", "keeps p and not stops within 1", "r.link == Up"));
    assert!(!keeps("Delay<2> ; r.jam", "keeps p and not stops within 2", "r.link == Up"));
    assert!(!keeps("Stop", "keeps p", "r.link == Down"));
    assert!(keeps("r.scan ; r.sit", "keeps p", "G (did(r.scan.success.*) => X did(r.sit.start))"));
    assert!(keeps("r.walk", "keeps p", "did(stops) => r.legs == Idle"));
    assert!(!keeps("r.walk | r.scan", "keeps p", "count(running(r.*)) <= 1"));
    assert!(!keeps(
        "r.scan ; r.sit",
        "keeps p",
        "after did(r.scan.start), never running(r.sit) until did(r.walk.start)"
    ));
    assert!(keeps("r.scan", "keeps p", "forall c in * : c.link == Up and not deadlock"));
}
