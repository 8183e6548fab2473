use super::{Folder, ROVER, each};

#[test]
fn diff_exits_with_one_for_a_difference_and_zero_for_none() {
    let folder = Folder::new();
    let diff = folder.json("diff rover.rl fixed.rl", 1);
    assert_eq!(each(&diff["changed"], "action"), ["rover.open", "rover.kick", "rover.drive.interrupt"]);
    assert!(each(&diff["findings"], "only_in").iter().all(|&version| version == "old"));
    assert_eq!(each(&diff["inputs"], "file"), ["rover.rl", "fixed.rl"]);

    folder.write("robot.rl", ROVER.replace("skillset rover", "skillset robot").replace('\n', "\r\n"));
    folder.run("diff rover.rl rover=robot.rl").exits(0).says("The behaviour is the same.");
    folder.run("diff rover.rl robot.rl").exits(1).says("lost: rover.drive.start");
    folder.run("diff rover.rl fixed.rl -o fixed.rl").refuses("is an input");
    folder
        .write("lamp.net", "tr on off -> lit")
        .run("diff lamp.net lamp.net")
        .refuses("only skillsets can be compared");
}

#[cfg(unix)]
#[test]
fn a_version_can_come_from_a_pipe() {
    Folder::new().feed("diff /dev/stdin fixed.rl", ROVER).exits(1).says("3 steps changed");
}

#[test]
fn markdown_keeps_descriptions_as_text() {
    let folder = Folder::new();
    folder.write("p.props", "/// <b>@all</b> [x](y) `a\nback = AG EF wheels == Free");
    let run = folder.run("diff fixed.rl rover.rl -p p.props --format markdown").exits(1);
    run.says(r"- **now violated** `back`<br>\<b\>\@all\</b\> \[x\](y) \`a<br>AG EF wheels == Free");
}

#[test]
fn coverage_and_games_need_skillsets() {
    let folder = Folder::new();
    folder.write("lamp.net", "tr on off -> lit");
    folder.run("check lamp.net --coverage").refuses("needs skillsets");
    folder.run("check lamp.net -f 'can_force deadlock'").refuses("needs skillsets");
    folder.run("check fixed.rl -f 'G can_force lid == Open'").refuses("mixes CTL and LTL");
}
