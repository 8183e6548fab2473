//! Input that is very long, very deep or endless: it is read, or refused by a stated limit, and never crashes.

use itertools::Itertools;

use super::{Folder, Run};

/// Far more than a stack has frames for, if each item takes a few.
const LONG: usize = 30_000;

/// `count` copies of a text, with `@` for the copy's number and `@@` for the next.
fn copies(text: &str, count: usize, separator: &str) -> String {
    (0..count).map(|at| text.replace("@@", &(at + 1).to_string()).replace('@', &at.to_string())).join(separator)
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

/// Reads a text as the kind of input that an extension stands for, with what surrounds it in such a file.
fn read(kind: &str, text: &str) -> Run {
    let (frame, command) = match kind {
        "rl" => {
            ("skillset s { resource r { state { A B } initial A transition all } event e { guard $ } }", "check a.rl")
        }
        "props" => ("a = $", "check fixed.rl -p a.props"),
        "strl" => ("module M: input A; output O; $ end module", "check a.strl"),
        "pars" => ("system $ guarantee g: P(stops within 2) >= 0.5", "mission a.pars --runs 20"),
        "net" => ("tr t -> $", "export a.net --to net"),
        "pnml" => (r#"<pnml><net><place id="p"/><transition id="t"/>$</net></pnml>"#, "check a.pnml"),
        "xml" => (
            "<property-set><property><id>a</id><formula>$</formula></property></property-set>",
            "check fixed.rl -p a.xml",
        ),
        "toml" => ("models = $", "check --project a.toml"),
        _ => (r#"{"steps": [], "initial": {"places": {"p": $}}}"#, "replay fixed.rl --trace a.json"),
    };
    Folder::new().write(&format!("a.{kind}"), frame.replace('$', text)).run(command)
}

#[test]
fn long_chains_are_read() {
    for (kind, text) in [
        ("rl", copies("r == A", LONG, " and ")),
        ("rl", "not not ".repeat(LONG) + "true"),
        ("props", copies("true", LONG, " or ")),
        ("props", copies("1", LONG, " + ") + " > 1"),
        ("strl", copies("emit O", LONG, ";")),
        ("strl", format!("await [{}]", copies("A", LONG, " or "))),
        ("pars", copies("Delay<0>", LONG, ";")),
        ("pars", copies("Let<@><x>", LONG, ";") + "; Delay<1>"),
        ("pars", format!("Delay<{}>", copies("0", LONG, "+"))),
        ("net", copies("p@", LONG, " ")),
        ("pnml", nested("<page>", "", "</page>", LONG)),
        ("xml", nested("<conjunction>", &"<true/>".repeat(LONG), "</conjunction>", 1)),
    ] {
        read(kind, &text).exits(0);
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    for (kind, open, inner, close) in [
        ("rl", "(r == A or not ", "true", ")"),
        ("props", "(", "true", ")"),
        ("props", "AG ", "true", ""),
        ("strl", "[", "halt", "]"),
        ("strl", "loop ", "pause", " end"),
        ("pars", "(", "Delay<1>", ")"),
        ("xml", "<negation>", "<true/>", "</negation>"),
    ] {
        read(kind, &nested(open, inner, close, 196)).exits(0);
        read(kind, &nested(open, inner, close, LONG)).refuses("deeper than the limit of 200");
    }
    for kind in ["toml", "json"] {
        read(kind, &nested("[", "", "]", LONG)).refuses("recurs");
    }
}

#[test]
fn what_expands_without_end_is_refused() {
    let lets = format!("true let a0 = ready(dock) {} b = a90", copies("let a@@ = a@ and not X a@", 90, " "));
    read("props", &lets).refuses("expand to more than the limit");
    let functions = copies("function f@@(x) = f@(x) + f@(x)", 60, " ");
    read("pars", &format!("Delay<f60(0)> function f0(x) = x {functions}")).refuses("more than the limit");
    let processes = copies(&format!("P@ = {}", nested("(", "P@@", " | Stop)", 100)), 100, " ");
    read("pars", &format!("P0 P100 = Stop {processes}")).refuses("deeper than the limit of 8000");
    read("pnml", &(copies(r#"<page xmlns:n@="u@">"#, LONG, "") + &"</page>".repeat(LONG))).refuses("limit of 100");

    let folder = Folder::new();
    (0..250).for_each(|at| _ = folder.write(&format!("{at}.rl"), format!("include \"{}.rl\"", (at + 1) % 250)));
    folder.run("check 0.rl").refuses("deeper than the limit of 200");
}

#[test]
fn huge_numbers_are_refused() {
    let huge = "9".repeat(400);
    read("props", &format!("count(running(*)) < {huge}")).exits(2);
    read("net", &format!("p*{huge}")).refuses("limit");
    read("pars", &format!("Delay<{huge}>")).refuses("too large");
    for option in ["check fixed.rl --threads", "mission a.pars --runs", "simulate fixed.rl --random"] {
        Folder::new().run(&format!("{option} 99999999999999")).refuses("is not in");
    }
}

#[test]
fn a_long_lint_keeps_its_time_limit() {
    let preconditions = copies("precondition p@: r == A", 1000, " ");
    let text = format!("skillset s {{ resource r {{ state {{ A B }} initial A }} skill k {{ {preconditions} }} }}");
    let report = Folder::new().write("a.rl", text).json("lint a.rl --timeout 1ms", 3);
    assert!(super::each(&report["unknown"], "check").contains(&"never_false"), "{}", report["unknown"]);
    assert!((1..900).contains(&report["findings"].as_array().unwrap().len()));
}

#[test]
fn many_errors_are_counted_and_not_all_shown() {
    let run = Folder::new().write("a.rl", copies("include \"missing@.rl\"", 1000, "\n")).run("check a.rl");
    run.refuses("750 more are not shown");
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_too_large_is_refused_under_a_memory_cap() {
    let folder = Folder::new();
    std::fs::File::create(folder.0.path().join("huge.pnml")).unwrap().set_len(1 << 40).unwrap();
    folder.write("long.rl", "type A ".repeat(2_500_000)).write("a.props", "shut = lid == Shut");
    for (command, reason) in [
        ("check huge.pnml", "larger than the limit of 256 MiB"),
        ("check long.rl", "larger than the limit of 16 MiB"),
        ("validate 0.5 /dev/zero", "larger than the limit of 256 MiB"),
        ("mission .", "Is a directory"),
        ("simulate rover.rl < /dev/zero", "longer than the limit of 16 MiB"),
        ("monitor rover.rl -p a.props --horizon 1 < /dev/zero", "has not ended after 256 MiB"),
    ] {
        capped(&folder, 1000, command).refuses(reason);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ordinary_jobs_run_under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("a.pars", "system Delay<1> guarantee g: P(stops within 2) >= 0.5");
    capped(&folder, 600, "mission a.pars --threads 2").exits(0);
    capped(&folder, 600, "check rover.rl --threads 2").exits(1);
}

/// Runs a command with this many megabytes of virtual memory.
#[cfg(target_os = "linux")]
fn capped(folder: &Folder, megabytes: usize, command: &str) -> Run {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {megabytes}000; exec \"$0\" {command}"), env!("CARGO_BIN_EXE_skillcheck")]);
    shell.current_dir(&folder.0).output().unwrap().into()
}

#[test]
fn a_line_that_is_too_long_is_passed_over() {
    let input = format!("{}\n{{\"action\": \"kick\"}}\n", "x".repeat(17 << 20));
    let run = Folder::new().write("a.props", "shut = lid == Shut").feed("monitor rover.rl -p a.props", input);
    assert_eq!(run.exits(1).says("line 1: it is longer than the limit of 16 MiB").out.lines().count(), 2);
}

#[test]
fn the_checks_of_many_skills_that_stop_one_another_are_all_decided() {
    let skill = "skill k@ { start owner -> K@  invariant mine { guard owner == K@  effect owner -> Nobody }
        invariant owned { guard owner != Nobody }  success done { effect owner -> Nobody } }";
    let owner =
        format!("resource owner {{ state {{ Nobody {} }} initial Nobody transition all }}", copies("K@", 60, " "));
    let folder = Folder::new();
    let report =
        folder.write("a.rl", format!("skillset s {{ {owner} {} }}", copies(skill, 60, " "))).json("check a.rl", 1);
    assert_eq!(report["unknown"], serde_json::json!([]));
}
