//! Wrong missions get an error that names the cause.

use skillcheck::model::Model;
use skillcheck::pars::Analysis;

use super::{Project, ROBOT};

fn error(project: &Project) -> String {
    project.predict(&Analysis { runs: Some(100), members: None, ..Analysis::default() }).unwrap_err().to_string()
}

#[test]
fn wrong_missions() {
    let keeps = |name| format!("system Stop guarantee g: P(keeps {name}) >= 0.5");
    for (mission, words) in [
        ("system r.wlak", "did you mean `r.walk`"),
        ("system r.walk", "does not say how r.walk ends"),
        ("skill r.walk<m> { } system r.walk", "takes 1 argument"),
        ("skill r.walk { success.there after 1 } system Stop", "no ending `success.there`"),
        ("skill r.walk { } skill walk { } system Stop", "two lines describe"),
        ("skill r.sit { interrupted after 1 } system Stop", "no interrupting phase"),
        ("skill r.scan { success.seen after 1 failure.blind after 1 } system Stop", "only one outcome"),
        ("skill r.scan { success.seen after 1 chance 0.9 } system r.scan", "less than 1"),
        (
            "skill r.scan<p> { success.seen after 1 failure.blind after 1 chance p } system Delay<1> ; r.scan<2>",
            "more than 1",
        ),
        ("skill r.scan { success.seen after 1 failure.blind after 1 chance -1 } system r.scan", "negative"),
        ("skill r.scan { success.seen after -1 } system r.scan", "negative"),
        ("skill r.scan { success.seen after normal([1, 2], 1) } system r.scan", "a duration is a number"),
        ("skill r.sit { runs Abort } system r.sit", "the skill has no failure"),
        ("event r.walk.start rate 1 system Stop", "unknown event"),
        ("event r.drop rate -1 system Stop", "not a rate"),
        ("system await r.link == Upp", "unknown state"),
        ("skill r.walk { } Go(robot) = robot.walk system Go(nobody)", "`nobody` is not a skillset"),
        ("event r.drop rate 1 system In<c><x>", "deadlock"),
        ("import x = \"r.props\" system Stop", "only a skillset"),
        (&keeps("safe"), "unknown property"),
        (&keeps("again"), "cannot be judged on a run"),
        (&keeps("either"), "cannot be judged on a run"),
    ] {
        let properties = "again = always possible r.link == Up  either = (AG r.link == Up) or (AG r.legs == Idle)";
        let error = error(&Project::new(mission, properties));
        assert!(error.contains(words), "{mission}: {error}");
    }
}

#[test]
fn skills_need_a_skillset() {
    assert!(error(&Project::with(ROBOT, "system r.walk", "")).contains("imports no skillset"));
    let error = Model::load(["examples/missions/docking.pars"]).unwrap_err().to_string();
    assert!(error.contains("imports no skillset"), "{error}");
    let error = Model::load(["examples/missions/traps.pars", "skillsets/cart.rl"]).unwrap_err().to_string();
    assert!(error.contains("alone"), "{error}");
}
