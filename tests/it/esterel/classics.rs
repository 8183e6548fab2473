//! The programs of the textbooks, and the case study.

use itertools::Itertools;
use skillcheck::check::{Checker, Scope};
use skillcheck::engine::{Engine, Options};
use skillcheck::model::Model;
use skillcheck::report::{Emitted, Report, Verdict};
use skillcheck::source::Source;

use super::{load, module, outputs, refused};

#[track_caller]
fn reacts(body: &str, inputs: &str, expected: &str) {
    assert_eq!(outputs(&module(body), inputs), expected, "{body}");
}

#[test]
fn abro_waits_for_both_and_resets() {
    let abro = include_str!("../../../examples/controllers/abro.strl");
    assert_eq!(outputs(abro, "A B;A;B;A B;R;A B;A B R;B;R;A;B"), ";;O;;;O;;;;;O");
}

#[test]
fn each_incarnation_has_its_own_signals() {
    reacts("loop signal S in present S then emit O else emit P end; pause; emit S end end", ";;", "P;P;P");
    reacts("loop trap T in [pause; exit T || loop emit O; pause end] end; emit P end", ";;", "O;O P;O P");
    // One statement runs three times in an instant, and sees other signals each time.
    let thrice = "loop trap T1 in signal S1 in pause; emit S1; exit T1 ||
        loop trap T2 in signal S2 in pause; emit S2; exit T2 ||
          loop present case [S1 and S2] do emit O case S1 do emit P case S2 do emit X else emit Q end; pause end
        end end end end end end";
    assert_eq!(outputs(&module(thrice).replace("P, Q", "P, Q, X"), ";;"), "Q;O P Q;O P Q");
}

#[test]
fn the_outermost_trap_wins_and_branches_finish_their_instant() {
    reacts("trap T in trap U in exit T || exit U || emit O; pause; emit Q end; emit Q end; emit P", ";", "O P;");
    reacts("trap T in trap U in await A; exit T || await B; exit U end; emit O end; emit P", ";B", ";O P");
    let handled = "trap T, U in await A; exit T || await B; exit U handle T do emit O handle U do emit P end; emit Q";
    reacts(handled, ";A B", ";O P Q");
    reacts(handled, ";B", ";P Q");
}

#[test]
fn preemption_is_strong_weak_or_a_suspension() {
    reacts("abort sustain O when A; emit P", "A;;A;", "O;O;P;");
    reacts("weak abort sustain O when A; emit P", "A;;A;", "O;O;O P;");
    reacts("abort sustain O when immediate A do emit P end", "A;", "P;");
    reacts("weak abort emit O; pause when A do emit P end; emit Q", ";A", "O;Q");
    reacts("suspend emit O; pause; emit P; pause; emit Q when A", "A;A;;A;", "O;;P;;Q");
    reacts("await case 2 A do emit O case B do emit P end", ";A;A B", ";;O");
    reacts("abort sustain Q when case A do emit O case immediate B do emit P end abort", ";A B", "Q;O");
    reacts("every 5 tick do emit O end", ";;;;;;;;;;", ";;;;;O;;;;;O");
}

#[test]
fn programs_that_guess_or_contradict_themselves_are_not_constructive() {
    for body in [
        "present O else emit O end",
        "present O then emit O end",
        "present O then emit O else emit O end",
        "present O then nothing end; emit O",
        "present O then emit P end || present P else emit O end",
        "present O then emit O end || present O then present P else emit P end end",
        "abort sustain O when O",
    ] {
        refused(&module(body), "not constructive");
    }
    refused(
        &module("await A; await [B and R]; present O else emit O end"),
        "1: no input\ninstant 2: A\ninstant 3: B R",
    );
}

#[test]
fn constructive_cycles_are_accepted() {
    reacts("loop present A then present O then emit P end else present P then emit O end end; pause end", "A;", ";");
    reacts("present O then emit P end; pause; present P then emit O end || emit O", ";", "O P;");
    reacts("signal S in emit S; present O then present S then pause end; emit O end end", ";", ";");
    reacts("weak abort sustain O when O; emit P", ";;", "O;O P;");
    let exclusive = module("present [A and B] then present O else emit O end end");
    refused(&exclusive, "instant 1: A B");
    assert_eq!(outputs(&exclusive.replace("Q;", "Q; relation A # B;"), "A"), "");
}

#[test]
fn a_loop_is_refused_only_if_it_can_be_instantaneous() {
    refused(&module("loop emit O end"), "instantaneous loop");
    refused(&module("loop present A else pause end end"), "instant 1: A");
    reacts("loop present A then pause end; present A else pause end; emit O end", "A;A;;", ";O;;O");
}

fn case_study(main: &str, properties: &str) -> Report {
    let model = Model::load([format!("{main}=examples/controllers/shr100.strl")]).unwrap();
    let properties = Source::read(format!("examples/controllers/{properties}.props").as_ref()).unwrap();
    let checker = Checker::new(model, &[properties], &[]).unwrap();
    let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic]
        .map(|engine| checker.check(Scope::default(), &Options { engine, ..Options::default() }));
    assert_eq!(explicit.to_string(), symbolic.to_string());
    symbolic
}

#[test]
fn the_shared_done_signal_moves_the_robot_after_a_stop() {
    for (main, later) in [("alone", Verdict::Holds), ("shared", Verdict::Violated), ("split", Verdict::Holds)] {
        let reports = ["p1", "p2", "p3"].map(|properties| case_study(main, properties));
        let verdicts = reports.iter().flat_map(|report| &report.properties).map(|it| it.verdict).collect_vec();
        assert_eq!(verdicts, [Verdict::Holds, later, later, later], "{main}");
        assert!(reports.iter().all(|report| report.findings.is_empty()));
    }
    let trace = case_study("shared", "p2").properties.remove(0).trace.unwrap();
    let instants = trace.steps.iter().flat_map(|step| &step.instant);
    let told = instants.map(|it| format!("{}/{}", it.inputs.join(" "), it.outputs.join(" "))).collect_vec();
    assert_eq!(told, ["STOP_COMMAND/STOP DONE", "/ROTATE STOP_VIOLATION"]);
    assert!(trace.relies_on_data());
}

#[test]
fn many_signals_are_awaited_without_listing_their_combinations() {
    let names = (0..40).map(|at| format!("A{at}")).collect_vec();
    let waits = names.iter().map(|name| format!("await {name}")).join(" || ");
    let text = format!("module M: input R, {}; output O, P; loop [{waits}]; emit O each R end", names.join(", "));
    let report = Checker::new(load(&text).unwrap(), &[], &[]).unwrap().check(Scope::default(), &Options::default());
    assert_eq!(report.outputs.iter().map(|output| output.emitted).collect_vec(), [Emitted::Possibly, Emitted::Never]);
    let steps = &report.outputs[0].trace.as_ref().unwrap().steps;
    assert_eq!(steps.iter().map(|step| step.instant.clone().unwrap().inputs).collect_vec(), [Vec::new(), names]);
}
