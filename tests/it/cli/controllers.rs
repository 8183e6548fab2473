//! Esterel controllers.

use serde_json::json;

use super::{Folder, each};

const DOOR: &str = "module door: input PUSH, LOCK, KEY; output OPEN, ALARM, SPARE;
relation KEY => LOCK; function jammed() : boolean;
every PUSH do present LOCK then emit ALARM else if not jammed() then emit OPEN end end end
end module";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("door.strl", DOOR);
    folder
}

#[test]
fn without_properties_each_output_is_possibly_or_never_emitted() {
    let folder = folder();
    folder.run("check door.strl").exits(0).says("possibly emitted OPEN in instant 2").says("never emitted SPARE");
    let emitted = |props: &str| {
        folder.write("tied.props", props);
        each(&folder.json("check door.strl -p tied.props", 0)["outputs"], "emitted").join(" ")
    };
    assert_eq!(emitted("assume absent LOCK"), "possibly never never");
    assert_eq!(emitted("assume present KEY"), "never possibly never");
    folder.write("tied.props", "assume present KEY\nassume absent LOCK");
    folder.run("check door.strl -p tied.props").refuses("no instant can meet");
    folder.run("check door.strl -f 'never present(OPEN)'").refuses("emitted(OPEN)");
    assert_eq!(each(&folder.json("check door.strl --timeout 0s", 3)["outputs"], "emitted"), ["unknown"; 3]);
}

#[test]
fn every_format_lists_the_instants_and_the_data_relied_on() {
    let (folder, check) = (folder(), "check door.strl -f 'never emitted(OPEN)'");
    let told = "1 no input -> no output 2 PUSH -> OPEN `jammed()` is taken as false door.strl:3";
    folder.run(&format!("{check} --html page.html")).exits(1).says(told);
    folder.run(&format!("{check} --format junit")).exits(1).says("OPEN `jammed()` is taken as false");
    folder.run(&format!("{check} --format sarif")).exits(1).says("PUSH / OPEN; `jammed()` is taken as false");
    assert!(folder.read("page.html").contains("PUSH / OPEN"));
    let trace = &folder.json(check, 1)["properties"][0]["trace"];
    let last = &trace["steps"][1];
    assert_eq!([&last["inputs"], &last["outputs"]], [&json!(["PUSH"]), &json!(["OPEN"])]);
    assert_eq!([&last["data"][0]["value"], &trace["relies_on_data"]], [false, true]);
}

#[test]
fn a_faulty_instant_is_bad_input_shown_with_its_statements_and_inputs() {
    let folder = folder();
    folder.write("bad.strl", "module M: input I; output O;\nawait I;\npresent O else\nemit O end\nend module");
    for part in ["not constructive", "this test waits", "this depends on", "instant 2: I"] {
        folder.run("check bad.strl").refuses(part);
    }
    folder.run("check door.strl rover.rl").refuses("cannot be combined");
    for command in ["simulate", "lint", "export --to pnml", "replay --trace none.json"] {
        folder.run(&format!("{command} door.strl")).refuses("does not take an Esterel controller");
    }
}
