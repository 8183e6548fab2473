//! Property files, the contest's files and LTL automata.

mod automata;
mod contest;
mod faults;
mod formulas;
mod runs;
mod statements;

use skillcheck::logic::{Formula, Inputs, Requirements};
use skillcheck::model::Model;
use skillcheck::source::{Error, Source};

/// Two skillsets. The names in `odd` are all keywords of property files.
const ROBOTS: &str = "
    skillset spot {
        resource mode { state { Idle Busy } initial Idle transition all }
        resource power { state { On Off } initial On transition all }
        resource lamp { state { Off Lit } initial Off transition all }
        event cut { effect power -> Off }
        skill go_to {
            precondition free: mode == Idle
            start mode -> Busy
            invariant powered { guard power == On effect mode -> Idle }
            interrupt { interrupting true effect mode -> Idle }
            success arrived { effect mode -> Idle postcondition lamp == Lit }
        }
        skill go_home { success home { effect lamp -> Lit } }
        skill wait { }
    }
    skillset odd {
        resource R { state { A U G } initial A transition all }
        resource not { state { and never } initial and transition all }
        resource power { state { On Off } initial On transition all }
        event never { effect R -> U }
        event when { effect R -> G }
        skill always { }
        skill wait { }
    }";

fn model(name: &str, text: &str) -> Model {
    Model::parse(Source::new(name, text)).unwrap_or_else(|error| panic!("{error}"))
}

fn robots() -> Model {
    model("robots.rl", ROBOTS)
}

/// `count` independent skills `go0`, `go1`, ..., each with its resource `drive0`, `drive1`, ....
fn fleet(count: usize) -> Model {
    let robot = |at| {
        format!(
            "resource drive{at} {{ state {{ Idle Busy }} initial Idle transition all }}
             skill go{at} {{ start drive{at} -> Busy success done {{ effect drive{at} -> Idle }} }}\n"
        )
    };
    model("fleet.rl", &format!("skillset fleet {{ {} }}", (0..count).map(robot).collect::<String>()))
}

fn try_read(model: &Model, file: &str, formulas: &[&str]) -> Result<Requirements, Error> {
    let formulas: Vec<_> = formulas.iter().map(|formula| formula.to_string()).collect();
    let files = [Source::new("test.props", file)];
    let inputs = Inputs { files: &files, formulas: &formulas, checks: &["deadlock", "lost_skill", "skipped_effect"] };
    Requirements::read(inputs, model.net(), model.vocabulary())
}

fn read(model: &Model, file: &str) -> Requirements {
    try_read(model, file, &[]).unwrap_or_else(|error| panic!("{file}\n{error}"))
}

/// The formula of a file's last property.
fn formula(model: &Model, file: &str) -> Formula {
    read(model, file).properties.pop().unwrap().formula
}

/// Asserts that each file is refused with a message that holds the text beside it.
fn assert_refused(model: &Model, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(file, expected)| {
        let message = try_read(model, file, &[]).map_or_else(|error| error.to_string(), |_| "accepted".to_owned());
        (!message.contains(expected)).then(|| format!("{file:.200}\n    got {message}\n    expected {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
