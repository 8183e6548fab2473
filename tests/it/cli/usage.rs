use super::{Folder, ROVER};

#[test]
fn bad_arguments_are_refused_with_the_cause() {
    let folder = Folder::new();
    folder.write("a.net", "pl p (1)").write("my.props", "");
    for (arguments, reason) in [
        ("check absent.rl", "cannot read absent.rl"),
        ("check rover.rl my.props", "put `-p` before a property file"),
        ("check rover.txt", "ends in .rl"),
        ("check .", "this is a folder"),
        ("check rover.rl a.net", "must be given alone"),
        ("check b=a.net", "must be given alone"),
        ("check rover.rl -p absent.props", "cannot read absent.props"),
        ("check rover.rl -f 'lid == Shutt'", "did you mean"),
        ("check rover.rl --timeout 30", "with its unit"),
        ("check rover.rl --memory 4", "with its unit"),
        ("check rover.rl --threads 0", "--threads"),
        ("lint a.net", "only skillsets"),
    ] {
        let run = folder.run(arguments);
        assert_eq!(run.out, "");
        run.refuses(reason);
    }
}

#[test]
fn a_file_name_may_have_an_equals_sign_or_capitals() {
    Folder::new().write("v=2.RL", ROVER).run("check v=2.RL").exits(1).says("rover.drive");
}

#[test]
fn an_error_in_a_very_long_line_is_told_in_a_short_one() {
    let folder = Folder::new();
    let run = folder.write("wide.rl", format!("skillset s {{{}oops }}", " ".repeat(100_000))).run("check wide.rl");
    assert!(run.err.len() < 500);
    run.refuses("wide.rl:1");
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    let (help, completions) = (folder.run("--help").out, folder.run("completions bash").exits(0).out);
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line[2..].split(' ').next()).filter(|word| !["", "help"].contains(word)).collect();
    assert!(commands.contains(&"check"));
    for command in commands {
        folder.run(&format!("{command} --help")).exits(0).says("Examples: skillcheck");
        assert!(completions.contains(command));
    }
}

#[test]
fn the_traces_of_a_diff_replay() {
    let folder = Folder::new();
    folder.run("diff rover.rl fixed.rl --format json -o diff.json").exits(1);
    folder.run("replay fixed.rl --trace diff.json --only rover.open").exits(0).says("1 of 1");
    folder.run("replay rover.rl --trace diff.json --only rover.open").exits(1);
}

#[test]
fn export_reads_the_project_file() {
    let folder = Folder::new();
    folder.write("skillcheck.toml", "models = ['rover.rl']");
    assert_eq!(folder.run("export --to net").exits(0).out, folder.run("export rover.rl --to net").out);
}
