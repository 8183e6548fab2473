//! Times `mission` and `check` on missions that call skills.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::support::{Run, SKILLCHECK, header};

pub fn table() {
    let folder = tempfile::tempdir().expect("a folder");
    header(&["mission", "runs", "`mission`", "states", "`check`"]);
    for traps in [3, 100] {
        row(
            &format!("{traps} traps"),
            &["examples/missions/traps.pars", "--set", &format!("traps={traps}")],
            1_000_000,
        );
    }
    for count in [10, 100] {
        row(&format!("a rover with {} events", 2 * count), &[&rover(folder.path(), count)], 100_000);
    }
    for count in [2, 3, 4, 5] {
        row(&format!("{count} carts"), &[&fleet(folder.path(), count)], 100_000);
    }
}

fn row(name: &str, mission: &[&str], runs: u64) {
    let run = |words: &[&str]| Run::of(&[&[SKILLCHECK], words, mission].concat(), Path::new("."), 60);
    let sampled = run(&["mission", "--method", "sampler", "--runs", &runs.to_string()]);
    let (counted, checked) = (run(&["states"]), run(&["check"]));
    let states = counted
        .output
        .lines()
        .next()
        .and_then(|line| line.split_whitespace().last())
        .filter(|_| counted.status == Some(0));
    let shown =
        |run: Run| if matches!(run.status, Some(2 | 3)) { format!("no answer: {run}") } else { run.to_string() };
    println!(
        "| {name} | {runs} | {} | {} | {} |",
        shown(sampled),
        states.unwrap_or("?").trim_matches(['(', ')']),
        shown(checked)
    );
}

/// Writes a skillset, a property and a mission that imports them, and gives the mission's path.
fn write(folder: &Path, skillset: &str, property: &str, mission: &str) -> String {
    let mission = format!("import \"robot.props\" {mission} guarantee g: P(stops within 1000 and keeps safe) >= 0.01");
    for (name, text) in [("robot.rl", skillset), ("robot.props", property), ("mission.pars", &mission)] {
        fs::write(folder.join(name), text).expect("the folder can be written");
    }
    folder.join("mission.pars").display().to_string()
}

/// Ten legs with retries, while each of some sensors fails and recovers on its own. Driving needs one of the first two.
fn rover(folder: &Path, sensors: usize) -> String {
    let sensor = |at| {
        format!(
            "resource s{at} {{ state {{ Up Down }} initial Up transition all }}
             event fail{at} {{ guard s{at} == Up  effect s{at} -> Down }}
             event mend{at} {{ guard s{at} == Down  effect s{at} -> Up }}"
        )
    };
    let skillset = format!(
        "skillset rover {{ {}
             skill drive {{ invariant sees {{ guard s0 == Up or s1 == Up }}  success there {{}}  failure stuck {{}} }}
             skill drill {{ success done {{}} }}
         }}",
        (0..sensors).map(sensor).join("\n")
    );
    let mission = "import \"robot.rl\"
        skill rover.drive { success.there after normal(30, 5)  failure.stuck after 10 chance 0.1 }
        skill rover.drill { success.done after uniform(10, 30) }
        event rover.fail* rate 1 / 1000  event rover.mend* rate 1 / 20
        Drive<n> = rover.drive else Gtr<n, 1> ; Drive<n - 1>
        Legs<n> = Lte<n, 0> else Drive<3> ; rover.drill ; Legs<n - 1>
        system Legs<10>";
    write(folder, &skillset, "safe = never running(drive) and running(drill)", mission)
}

/// Carts that each fetch three loads, and wait out the people who step in their way.
fn fleet(folder: &Path, carts: usize) -> String {
    let skillset = "skillset cart {
        resource way { state { Clear Blocked } initial Clear transition all }
        event enters { guard way == Clear  effect way -> Blocked }
        event leaves { guard way == Blocked  effect way -> Clear }
        skill drive { invariant clear { guard way == Clear }  success there {} }
        skill load { success done {} }
    }";
    let mission = format!(
        "{}
         skill *.drive {{ success.there after normal(30, 5) }}
         skill *.load {{ success.done after uniform(10, 30) }}
         event *.enters rate 1 / 300  event *.leaves rate 1 / 10
         Drive(cart) = await cart.way == Clear ; cart.drive else Drive
         Fetch<n>(cart) = Lte<n, 0> else Drive ; cart.load ; Fetch<n - 1>
         system {}",
        (0..carts).map(|at| format!("import c{at} = \"robot.rl\"")).join("\n"),
        (0..carts).map(|at| format!("Fetch<3>(c{at})")).join(" | ")
    );
    write(folder, skillset, "safe = forall c in * : not (running(c.drive) and running(c.load))", &mission)
}
