//! Exports have the states of their model, as our own readers and other tools see them.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use itertools::Itertools;
use skillcheck::model::Model;
use skillcheck::net::{Export, GroupKind, Marking, Net, Update, read_pnml};
use skillcheck::source::Source;

use crate::support::random_net::{markings, random_net, tina};
use crate::support::random_skillset::random_skillset;

const ROBOT: &str = "skillset robot {
    resource motion { state { Free Used } initial Free transition all }
    resource arm { state { Free Out } initial Free transition all }
    event reach { guard arm == Free effect arm -> Out }
    skill go {
        precondition idle: motion == Free
        start motion -> Used
        invariant tucked { guard arm == Free effect motion -> Free }
        interrupt { effect motion -> Free }
    }
}";

fn model(file: &str, text: &str) -> Model {
    Model::parse(Source::new(file, text)).unwrap()
}

fn exported<T>(model: &Model, write: impl FnOnce(Export) -> T) -> T {
    let phases: Vec<_> = model.vocabulary().skills.iter().map(|skill| skill.phase).collect();
    write(Export { net: model.net(), title: "a */ <title>", phases: &phases })
}

/// Random skillsets, then random nets, with their states if those are few.
fn small_models(count: u64) -> impl Iterator<Item = (Model, Vec<Marking>)> {
    let skillsets = (0..count).map(|seed| model("random.rl", &random_skillset(seed).0));
    let nets = (0..count).map(|seed| model("random.net", &random_net(&mut Rng::with_seed(seed))));
    skillsets.chain(nets).filter_map(|model| {
        let states = markings(model.net(), 300)?.into_iter().collect();
        Some((model, states))
    })
}

/// The tokens of each ordinary place that a state stands for.
fn tokens(net: &Net, state: &[u32]) -> Vec<u32> {
    let places = net.groups.iter().zip(state).flat_map(|(group, &value)| match &group.kind {
        GroupKind::Exclusive(places) => (0..places.len() as u32).map(|place| u32::from(place == value)).collect(),
        GroupKind::Counter(_) => vec![value],
        GroupKind::Scratch(_) => Vec::new(),
    });
    places.collect()
}

/// The settled markings that come next after a settled one.
fn next_settled(net: &Net, from: &[u32]) -> BTreeSet<Marking> {
    let (mut pending, mut settled) = (net.successors(from).collect_vec(), BTreeSet::new());
    while let Some((_, marking)) = pending.pop() {
        if net.groups[0].name != "settled" || marking[0] == 1 {
            settled.insert(marking);
        } else {
            let ways = net.successors(&marking).collect_vec();
            assert_eq!(ways.len(), 1, "a step runs one way");
            pending.extend(ways);
        }
    }
    settled
}

/// Checks that both exports take, between settled markings, the steps of the model. Gives the net read back.
fn assert_same_steps(model: &Model, states: &[Marking]) -> Net {
    let (net, read) = (model.net(), tina(&exported(model, |export| export.tina().unwrap())));
    let pnml = Source::new("export.pnml", exported(model, |export| export.pnml().unwrap()));
    assert_eq!(read_pnml(&pnml).unwrap().net, read);
    let settled = |state: &[u32]| {
        let control = (read.groups[0].name == "settled").then_some(1);
        control.into_iter().chain(tokens(net, state)).pad_using(read.groups.len(), |_| 0).collect_vec()
    };
    assert_eq!(read.initial(), settled(&net.initial()));
    for state in states {
        let steps = net.successors(state).map(|(_, next)| settled(&next));
        // An action with a large guard may be tried and refused, which changes nothing.
        let moves = |next: &Marking| *next != settled(state);
        let taken: BTreeSet<_> = next_settled(&read, &settled(state)).into_iter().filter(moves).collect();
        assert_eq!(taken, steps.filter(moves).collect());
    }
    read
}

#[test]
fn ordinary_nets_read_back_to_the_same_steps() {
    let mut repeating = 0;
    for (model, states) in small_models(200) {
        let text = exported(&model, |export| export.tina().unwrap());
        assert!(model.skillsets().is_none() || !text.contains('?'), "{text}");
        assert_same_steps(&model, &states);
        for transition in &model.net().transitions {
            Update::walk(&transition.updates, &mut |update| {
                repeating += u32::from(matches!(update, Update::Repeat(_)))
            });
        }
    }
    assert!(repeating > 20);
}

#[test]
fn a_guard_with_many_cases_stays_small() {
    let resource = |at| format!("resource r{at} {{ state {{ A B }} initial A transition all }}");
    let guard = (0..20).map(|at| format!("(r{at} == A or r{} == B)", at + 20)).join(" and ");
    let text =
        format!("skillset s {{ {} event e {{ guard {guard} effect r0 -> B }} }}", (0..40).map(resource).join(" "));
    let skillset = model("wide.rl", &text);
    let read = tina(&exported(&skillset, |export| export.tina().unwrap()));
    assert!(read.transitions.len() < 100);
    assert_eq!(markings(&read, 1000).unwrap().iter().filter(|marking| marking[0] == 1).count(), 2);

    let rivals: String = (0..12).map(|at| format!("tr r{at} a{at} b{at} -> pr r{at} > t ")).collect();
    let net = model("wide.net", &format!("{rivals} pl p (2) pl a0 (1) tr t p -> b0"));
    assert_same_steps(&net, &Vec::from_iter(markings(net.net(), 100).unwrap()));
}

#[test]
fn places_have_skinets_names() {
    let net = tina(&exported(&model("robot.rl", ROBOT), |export| export.tina().unwrap()));
    let names = net.groups.iter().map(|group| &group.name).take(8).collect_vec();
    assert_eq!(names, ["settled", "motion.Free", "Used", "arm.Free", "Out", "e_go", "i_go", "interrupting_go"]);
}

#[test]
fn an_ordinary_net_is_exported_as_it_is() {
    let odd = model("odd.net", r#"pl {a <&"\\\}> é} (3) pl {tr} tr {1 */ x} {a <&"\\\}> é}*2 {tr}?-4 -> {tr}*3"#);
    let states = Vec::from_iter(markings(odd.net(), 10).unwrap());
    assert_eq!(&assert_same_steps(&odd, &states), odd.net());

    let svg = exported(&odd, |export| export.net_picture().svg().unwrap());
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some(&odd.net().groups[0].name)));
    assert!(exported(&odd, |export| export.net_picture().dot()).contains(r#"label="a <&amp;\"\\}> é\n(3)""#));
    assert!(exported(&odd, |export| export.promela().unwrap()).contains("/* 1 * / x */"));
}

#[test]
fn the_state_graph_has_each_state_and_step() {
    let robot = model("robot.rl", ROBOT);
    let (net, picture) = (robot.net(), exported(&robot, |export| export.state_picture().unwrap()));
    let states = markings(net, 100).unwrap();
    let arrows: usize = states.iter().map(|state| net.successors(state).map(|(_, next)| next).unique().count()).sum();
    assert_eq!(picture.dot().matches("shape=box").count(), states.len());
    assert_eq!(picture.dot().matches(" -> ").count(), arrows);
    assert!(picture.svg().unwrap().contains("robot.go = interrupting"));

    let fault = exported(&model("endless.net", "tr t -> p"), |export| export.state_picture().unwrap_err());
    assert!(fault.to_string().contains("too many to draw"));
}

#[test]
fn small_pictures_can_be_laid_out() {
    for (model, states) in small_models(12) {
        let graph = (states.len() < 12).then(|| exported(&model, |export| export.state_picture().unwrap()));
        for picture in graph.into_iter().chain([exported(&model, |export| export.net_picture())]) {
            assert!(roxmltree::Document::parse(&picture.svg().unwrap()).is_ok());
        }
    }
}

#[test]
fn a_picture_that_would_take_long_to_lay_out_is_refused() {
    let ladder: String =
        (0..100).map(|at| format!("tr up{at} p{at} -> p{0} tr fall{at} p{0} -> p0 ", at + 1)).collect();
    let picture =
        exported(&model("ladder.net", &format!("pl p0 (1) {ladder}")), |export| export.state_picture().unwrap());
    assert!(picture.svg().unwrap_err().to_string().contains("too large to lay out"));
}

/// Runs a program in a folder, and gives its output.
fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output = Command::new(program).args(arguments.split(' ')).current_dir(folder).output().expect(program);
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{program}: {text}");
    text
}

#[test]
#[ignore = "needs Spin and a C compiler"]
fn spin_counts_the_same_states_and_steps() {
    let folder = tempfile::tempdir().unwrap();
    for (model, states) in small_models(30) {
        std::fs::write(folder.path().join("model.pml"), exported(&model, |export| export.promela().unwrap())).unwrap();
        run(folder.path(), "spin", "-a model.pml");
        run(folder.path(), "cc", "-w -DSAFETY -DNOREDUCE -o pan pan.c");
        let report = run(folder.path(), folder.path().join("pan").to_str().unwrap(), "-w12");
        let edges: usize = states.iter().map(|state| model.net().successors(state).count()).sum();
        assert!(report.contains(&format!(" {} states, stored", states.len())), "{report}");
        assert!(report.contains(&format!(" {} transitions (=", edges + 1)) && report.contains("errors: 0"), "{report}");
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn nusmv_counts_the_same_states() {
    let folder = tempfile::tempdir().unwrap();
    let mut counted = 0;
    for (model, states) in small_models(100) {
        let text = exported(&model, |export| export.smv().unwrap());
        if !text.contains(": integer;") {
            std::fs::write(folder.path().join("model.smv"), text).unwrap();
            let report = run(folder.path(), "NuSMV", "-r model.smv");
            assert!(report.contains(&format!("reachable states: {} (", states.len())), "{report}");
            counted += 1;
        }
    }
    assert!(counted > 100);
}
