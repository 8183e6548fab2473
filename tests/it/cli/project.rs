use super::{Folder, Run, each};

#[test]
fn init_makes_a_bare_check_work_and_its_examples_are_valid() {
    let folder = Folder::new();
    folder.run("init fixed.rl").exits(0);
    folder.run("check").exits(0).says("none of yours was checked");
    folder.run("init").refuses("already exists");

    let starter = folder.read("skillcheck.props");
    let examples: Vec<_> = starter.lines().skip(1).map(|line| line.strip_prefix("// ").unwrap_or(line)).collect();
    let report = folder.write("skillcheck.props", examples.join("\n")).json("check", 0);
    assert_eq!(each(&report["properties"], "verdict"), ["holds"; 4]);
}

#[test]
fn init_finds_the_skillsets_and_keeps_a_property_file() {
    let folder = Folder::new();
    folder.write("fixed.rl", "skillset other {}").write("skillcheck.props", "mine = true").run("init").exits(0);
    assert!(folder.read("skillcheck.toml").contains(r#"models = ["fixed.rl", "rover.rl"]"#));
    assert_eq!(folder.read("skillcheck.props"), "mine = true");
}

#[test]
fn every_example_is_whole_and_its_commands_run() {
    let listed = Folder::new().run("init --example none").exits(2).err;
    let names = listed.split_once("values: ").and_then(|(_, names)| names.split_once(']')).unwrap().0;
    assert!(names.contains("go_to, drone"));
    for name in names.split(", ") {
        let folder = Folder::new();
        let written = folder.run(&format!("init --example {name}")).exits(0).says("Try: skillcheck").out;
        for command in written.lines().filter_map(|line| line.strip_prefix("  skillcheck ")) {
            let redirected = command.split_once(" < ").map(|(command, file)| (command, folder.read(file)));
            let (command, input) = redirected.unwrap_or((command, String::new()));
            let brief = if command.starts_with("mission") { "--runs 100 --method sampler" } else { "" };
            let run = folder.feed(&format!("{command} {brief}"), &input);
            assert!(run.status != 2 && !run.out.is_empty(), "{command}: {}", run.err);
        }
    }
}

#[test]
fn an_example_replaces_nothing() {
    let folder = Folder::new();
    folder.run("init --example spot_jaco").exits(0);
    folder.run("check").says("action_guard");
    folder.write("jaco.rl", "// mine").run("init --example traps").refuses("jaco.rl already exists");
    assert!(folder.read("jaco.rl") == "// mine" && !folder.0.path().join("traps.pars").exists());
}

#[test]
fn paths_start_from_the_project_file_wherever_the_command_is_run() {
    let folder = Folder::new();
    folder.write(
        "skillcheck.toml",
        "\u{feff}models = ['a=fixed.rl', 'b=fixed.rl']\r\nproperties = ['props/one.props']\r\n",
    );
    folder.write("props/one.props", "one = a.lid == Shut or a.lid == Open").write("props/two.props", "two = true");
    let mut below = folder.command("check -p one.props -p two.props");
    Run::from(below.current_dir(folder.0.path().join("props")).output().unwrap()).exits(0).says("2 hold");
    folder.run("states --project skillcheck.toml").says("states: 25");
    folder.run("check fixed.rl").exits(0).says("none of yours");
}

#[test]
fn a_faulty_project_file_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.run("check").refuses("no model was given");
    folder.write("skillcheck.toml", "models = ['rover.rl']\nproperty = []").run("check").refuses("skillcheck.toml:2");
    folder.write("skillcheck.toml", "models = []").run("check").refuses("names no model");
}
