//! `assume`, `fair`, `allow`, descriptions, triggers and observers.

use std::collections::HashSet;
use std::sync::Arc;

use skillcheck::logic::{Formula, Requirements};
use skillcheck::model::Model;
use skillcheck::net::{Condition, Marking, Net};

use super::{model, read, robots, try_read};
use crate::support::random_skillset::random_skillset;

/// The marking after some actions, if they can all be taken.
fn run(net: &Net, actions: &[&str]) -> Option<Marking> {
    actions.iter().try_fold(net.initial(), |marking, name| {
        net.fire(net.transition_ids().find(|&action| net[action].name == *name).expect(name), &marking)
    })
}

fn condition(requirements: &Requirements, at: usize) -> &Condition {
    let Formula::State(condition) = &requirements.properties[at].formula else { panic!("not an invariant") };
    condition
}

#[test]
fn assumptions_add_up_and_come_before_every_formula() {
    let file = "x = enabled(go_to.start)
                assume go_*.start when spot.power == On   // a comment
                assume go_to.start when lamp == Lit
                assume never *.wait.start
                assume never cut when running(go_home)";
    let requirements = read(&robots(), file);
    let net = &requirements.net;
    let lit = ["spot.go_home.start", "spot.go_home.success.home"];
    assert!(run(net, &["spot.go_to.start"]).is_none());
    assert!(run(net, &[lit[0], lit[1], "spot.go_to.start"]).is_some());
    assert!(run(net, &[lit[0], lit[1], "spot.cut", "spot.go_to.start"]).is_none());
    assert!(run(net, &["odd.wait.start"]).is_none());
    assert!(run(net, &[lit[0], "spot.cut"]).is_none());
    assert!(!condition(&requirements, 0).holds(&net.initial()));
    assert!(condition(&requirements, 0).holds(&run(net, &lit).unwrap()));

    let first = &requirements.assumptions[0];
    assert_eq!(first.span.text(), "assume go_*.start when spot.power == On");
    let matched: Vec<_> = first.actions.iter().map(|&action| &net[action].name).collect();
    assert_eq!(matched, ["spot.go_to.start", "spot.go_home.start"]);
    assert!(requirements.assumptions.iter().map(|assumption| assumption.never).eq([false, false, true, false]));
}

#[test]
fn assumed_postconditions_keep_the_endings_that_meet_them() {
    let net = read(&robots(), "assume postconditions").net;
    let arrive = ["spot.go_to.start", "spot.go_to.success.arrived"];
    assert!(run(&net, &arrive).is_none());
    assert!(run(&net, &[["spot.go_home.start", "spot.go_home.success.home"], arrive].concat()).is_some());
}

#[test]
fn restrictions_name_what_may_be_gone() {
    let restricted = |file| {
        let requirements = read(&robots(), file);
        let named = requirements.restrictions.iter().map(|it| (requirements.net[it.skill].name.clone(), it.start));
        named.collect::<Vec<_>>()
    };
    assert_eq!(restricted("assume never go_home.start"), [("spot.go_home".to_owned(), true)]);
    assert_eq!(restricted("assume never go_home.interrupt, go_to.interrupt"), []);
    assert_eq!(restricted("assume never go_to.interrupt, go_to.success.*"), [("spot.go_to".to_owned(), false)]);
}

#[test]
fn fair_skills_asks_each_skill_to_end_while_it_can() {
    let file = "fair skills fair lamp == Lit assume go_home.*e when spot.power == On assume never go_home.interrupt";
    let requirements = read(&robots(), file);
    let unmet = |actions: &[&str]| {
        let marking = run(&requirements.net, actions).unwrap();
        requirements.views[0].fairness.iter().filter(|condition| !condition.holds(&marking)).count()
    };
    assert_eq!(unmet(&[]), 1);
    assert_eq!(unmet(&["spot.go_home.start"]), 2);
    assert_eq!(unmet(&["spot.go_home.start", "spot.cut"]), 1);
    assert_eq!(unmet(&["spot.go_to.start", "spot.go_to.interrupt"]), 2);
    assert!(requirements.fairness.iter().map(|statement| statement.skills).eq([true, false]));
}

#[test]
fn allows_keep_their_parts() {
    let file = r#"allow deadlock
                  allow lost_skill go_* when spot.power == Off because "it says \"stop\" // here"
                  allow deadlock because "why not"
                  allow deadlock
                  x = true"#;
    let requirements = read(&robots(), file);
    let [bare, full, reasoned, _] = &requirements.allows[..] else { panic!() };
    assert!(bare.covers("deadlock", "") && !bare.covers("lost_skill", "") && bare.condition == Condition::TRUE);
    assert!(full.covers("lost_skill", "spot.go_home") && !full.covers("lost_skill", "spot.wait"));
    assert!(!full.condition.holds(&requirements.net.initial()));
    assert_eq!(full.reason.as_deref(), Some(r#"it says "stop" // here"#));
    assert_eq!((&reasoned.subjects, reasoned.reason.as_deref()), (&None, Some("why not")));
}

#[test]
fn an_allow_can_be_about_a_later_property() {
    let allows = read(&robots(), "allow deadlock go_* allow deadlock safe  safe = true  go_on = true").allows;
    assert!(allows[0].covers("deadlock", "go_on") && allows[0].covers("deadlock", "spot.go_to"));
    assert!(allows[1].covers("deadlock", "safe") && !allows[1].covers("deadlock", "go_on"));
}

#[test]
fn descriptions_go_with_the_next_statement() {
    let file = "/// SAF-1: one\n// aside\n///   and two\n\na = true /// beside\nb = true\n//// ruler\nc = true\n\
                /// of the let\nlet l = true d = (true) // after\n/// last";
    let properties = read(&robots(), file).properties;
    let descriptions: Vec<_> = properties.iter().map(|property| property.description.as_deref()).collect();
    assert_eq!(descriptions, [Some("SAF-1: one and two"), None, None, None]);
    assert_eq!(properties[3].span.text(), "(true)");
}

#[test]
fn triggers_are_the_premises_that_make_a_property_easier() {
    let cases: [(&str, &[&str]); 9] = [
        ("Busy => Lit", &["Busy"]),
        ("G (Busy and Lit => F Idle)", &["Busy and Lit"]),
        ("Busy leads to Idle", &["Busy"]),
        ("after Busy, never Lit until Idle", &["Busy"]),
        ("Busy => (Lit => Idle)", &["Busy", "Lit"]),
        ("not (Busy => Lit)", &[]),
        ("(Busy => Lit) <=> Idle", &[]),
        ("AG (EF Busy => Lit)", &[]),
        ("forall s in go_* : running(s) => Lit", &["running(s)"]),
    ];
    let model = robots();
    for (text, expected) in cases {
        let property = read(&model, &format!("x = {text}")).properties.remove(0);
        assert_eq!(property.triggers.iter().map(|trigger| trigger.span.text()).collect::<Vec<_>>(), expected, "{text}");
    }
    let requirements = read(&model, "x = forall s in go_* : running(s) => Lit  y = running(go_*)");
    assert_eq!(&requirements.properties[0].triggers[0].condition, condition(&requirements, 1));
}

#[test]
fn an_implication_that_is_only_read_at_the_start_gets_a_warning() {
    let warnings = |text| try_read(&robots(), "", &[text]).unwrap().warnings.len();
    assert_eq!(
        ["Busy => AF Idle", "Idle => AF Busy", "AG (Busy => AF Idle)", "Busy => Idle"].map(warnings),
        [1, 0, 0, 0]
    );
}

#[test]
fn observers_are_added_only_where_they_are_used() {
    let file = "a = Busy  b = did(cut)  c = EF did(spot.cut)  d = stopped(go_to) => did(cut)  let e = did(odd.when)";
    let requirements = read(&robots(), file);
    let added = |requirements: &Requirements| {
        let nets = requirements.properties.iter().map(|property| &requirements.views[property.view].net);
        nets.map(|net| net.groups.len() - requirements.net.groups.len()).collect::<Vec<_>>()
    };
    assert_eq!((added(&requirements), requirements.views.len()), (vec![0, 1, 1, 2], 3));
    assert!(Arc::ptr_eq(&requirements.views[0].net, &requirements.net));

    let requirements = read(&robots(), "a = Busy  b = F Busy  fair did(cut)");
    assert_eq!(added(&requirements), [0, 1]);
    assert_eq!(requirements.fair_view, requirements.properties[1].view);
    assert_eq!(requirements.views[requirements.fair_view].fairness.len(), 1);
}

#[test]
fn did_and_stopped_tell_of_the_last_step() {
    let mut stops = 0;
    for seed in 0..150 {
        let (text, manager) = random_skillset(seed);
        let Some(last) = manager.skills.last().map(|skill| &skill.name) else { continue };
        let model: Model = model("random.rl", &text);
        // One formula with all four atoms, so that they share a view; its triggers are the atoms.
        let atoms =
            ["did(*.start)".to_owned(), format!("did({last}.*)"), format!("stopped({last})"), "stopped(*)".to_owned()];
        let requirements =
            read(&model, &format!("x = {}", atoms.map(|atom| format!("({atom} => false)")).join(" or ")));
        let (net, property) = (&requirements.views[1].net, &requirements.properties[0]);
        let truths =
            |marking: &[u32]| property.triggers.iter().map(|atom| atom.condition.holds(marking)).collect::<Vec<_>>();
        assert_eq!(truths(&net.initial()), [false; 4]);

        let width = manager.initial().len();
        let (mut seen, mut pending) = (HashSet::new(), vec![net.initial()]);
        while let Some(marking) = pending.pop() {
            let steps = manager.steps(&marking[..width]);
            assert_eq!(net.successors(&marking).count(), steps.len(), "seed {seed}");
            for (action, next) in net.successors(&marking) {
                let step = steps.iter().find(|step| step.action == net[action].name).unwrap();
                let own = step.action.starts_with(&format!("{last}."));
                let expected =
                    [step.action.ends_with(".start"), own, step.stopped.contains(last), !step.stopped.is_empty()];
                assert_eq!((truths(&next), &next[..width]), (expected.to_vec(), &step.next[..]), "seed {seed}");
                stops += usize::from(expected[2]);
                if seen.insert(next.clone()) {
                    pending.push(next);
                }
            }
        }
    }
    assert!(stops > 100);
}
