//! What real streams do: skip steps, hide interrupt requests, break promises and send rubbish.

use skillcheck::live::Monitor;
use skillcheck::report::{NoticeKind, Reading, Status};

use super::{mission, state_line};

const WALK: [&str; 5] = [
    "spot.power_on.start",
    "spot.power_on.success.powered",
    "spot.stand.start",
    "spot.stand.success.standing",
    "spot.go_to_waypoint.start",
];

fn after(actions: &[&str], more: &str) -> Monitor {
    let mut monitor = mission(more);
    for action in actions {
        monitor.act(action).unwrap();
    }
    monitor
}

fn kinds(reading: &Reading) -> Vec<NoticeKind> {
    reading.notices.iter().map(|notice| notice.kind).collect()
}

#[test]
fn missed_steps_are_named_and_the_answer_is_that_of_the_state() {
    let (walking, mut late) = (after(&WALK, ""), mission(""));
    let reading = late.read_line(&state_line(&walking).to_string()).unwrap();
    assert_eq!((kinds(reading), &reading.steps), (vec![NoticeKind::MissedSteps], &WALK.map(Into::into).to_vec()));
    assert_eq!(reading.properties, walking.reading().properties);
}

#[test]
fn an_unpublished_interrupt_request_is_no_missed_step() {
    let steps = ["manipulator.arm_to_ready.interrupt", "manipulator.arm_to_ready.interrupted"].map(Into::into);
    let mut by_action = after(&["arm_to_ready.start"], "");
    let reading = by_action.act("arm_to_ready.interrupted").unwrap();
    assert_eq!((&reading.steps[..], kinds(reading)), (&steps[..], vec![]));

    let mut by_state = after(&["arm_to_ready.start"], "");
    let reading = by_state.read_line(&state_line(&by_action).to_string()).unwrap();
    assert_eq!((&reading.steps[..], kinds(reading)), (&steps[..], vec![]));

    let later = after(&["arm_to_ready.start", "arm_to_ready.interrupt", "tablet_takes"], "");
    let mut monitor = after(&["arm_to_ready.start"], "");
    assert_eq!(kinds(monitor.read_line(&state_line(&later).to_string()).unwrap()), []);
}

#[test]
fn a_broken_assumption_is_reported_and_followed() {
    let mut monitor = after(&WALK, "assume manipulator.*.start when spot.legs == Idle");
    let before = &monitor.reading().properties[0];
    assert!(before.avoid.contains(&"manipulator.arm_to_ready.start".into()) && before.distance > Some(1));
    let reading = monitor.act("arm_to_ready.start").unwrap();
    assert_eq!((kinds(reading), reading.properties[0].status), (vec![NoticeKind::BrokenAssumption], Status::Violated));
    assert!(reading.notices[0].message.contains("assume manipulator.*.start when spot.legs == Idle"));
}

#[test]
fn a_skill_that_should_have_been_stopped_is_reported() {
    let mut monitor = after(&WALK, "");
    let mut line = state_line(&monitor);
    line["resources"]["spot.posture"] = "Down".into();
    let reading = monitor.read_line(&line.to_string()).unwrap();
    assert_eq!(kinds(reading), [NoticeKind::ImpossibleChange]);
    assert!(reading.notices[0].message.contains("spot.go_to_waypoint.invariant.up is false"));
}

#[test]
fn a_bad_line_says_why_and_changes_nothing() {
    let mut monitor = after(&WALK, "");
    let (good, before) = (state_line(&monitor).to_string(), monitor.reading().clone());
    for (line, reason) in [
        ("[null, {}, {}, null]".to_owned(), "expected a JSON object"),
        ("{}".to_owned(), "expected `action`"),
        (r#"{"action": 3}"#.to_owned(), "expected a string at column 12"),
        (r#"{"action": "spot.stnd.start"}"#.to_owned(), "did you mean `spot.stand.start`?"),
        (r#"{"action": "spot.teleop.start"}"#.to_owned(), "precondition idle needs `legs == Idle`"),
        (r#"{"state":"#.repeat(5000), "recursion limit"),
        (good.replace(r#""spot.legs":"Busy","#, ""), "spot.legs is missing"),
        (good.replace("spot.legs", "spot.leg"), "did you mean `spot.legs`?"),
        (good.replace("spot.legs", "spot.lease").replace("Busy", "Tablet"), "spot.lease is given twice"),
        (good.replace("Busy", "busy"), "spot.legs cannot be `busy`, only Idle, Busy"),
    ] {
        let refusal = monitor.read_line(&line).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!((state_line(&monitor).to_string(), monitor.reading()), (good.clone(), &before));
    }
}

#[test]
fn a_monitor_can_move_to_another_thread() {
    let mut monitor = mission("");
    let status = std::thread::spawn(move || monitor.act(WALK[0]).unwrap().properties[0].status);
    assert_eq!(status.join().unwrap(), Status::Safe);
}
