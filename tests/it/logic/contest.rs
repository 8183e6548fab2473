//! The Model Checking Contest's property files.

use std::time::Instant;

use skillcheck::logic::Logic;
use skillcheck::model::Model;

use super::automata::{accepts, random_lasso};
use super::{assert_refused, formula, model, read};
use crate::support::shared;

fn net() -> Model {
    let nodes = r#"<place id="p0"><name><text>a</text></name></place> <place id="b"/>
                   <transition id="t"/> <transition id="u"/>
                   <arc id="1" source="p0" target="t"/> <arc id="2" source="b" target="u"/>"#;
    model("net.pnml", &format!("<pnml><net id='n'>{nodes}</net></pnml>"))
}

/// A file with one property. In `formula`, `name( ... )` is an element, and any other word is text.
fn file(id: &str, formula: &str) -> String {
    let mut open = Vec::new();
    let xml = formula.split_whitespace().map(|word| match word.strip_suffix('(') {
        Some(name) => {
            open.push(name);
            format!("<{name}>")
        }
        None if word == ")" => format!("</{}>", open.pop().unwrap()),
        None => word.to_owned(),
    });
    let property = format!("<property><id>{id}</id><formula>{}</formula></property>", xml.collect::<String>());
    format!("<?xml version='1.0'?>\n<property-set xmlns='http://mcc.lip6.fr/'>{property}</property-set>")
}

const T: &str = "is-fireable( transition( t ) )";

#[test]
fn formulas_come_out_as_in_property_files() {
    let both = "is-fireable( transition( t ) transition( u ) )";
    let sums = "integer-le( tokens-count( place( p0 ) place( b ) )
                            integer-sum( integer-constant( 2 ) integer-constant( 1 ) ) )";
    let cases = [
        (format!("all-paths( globally( {sums} ) )"), "AG tokens(a, b) <= 3", Logic::Ctl),
        (format!("exists-path( finally( negation( {both} ) ) )"), "EF not enabled(t, u)", Logic::Ctl),
        (format!("exists-path( until( before( {T} ) reach( deadlock( ) ) ) )"), "E[enabled(t) U deadlock]", Logic::Ctl),
        (format!("disjunction( {T} all-paths( next( false( ) ) ) )"), "enabled(t) or AX false", Logic::Ctl),
        (format!("conjunction( {T} true( ) )"), "enabled(t)", Logic::Ctl),
        (format!("all-paths( finally( globally( {T} ) ) )"), "F G enabled(t)", Logic::Ltl),
    ];
    let net = net();
    for (xml, text, logic) in cases {
        let property = read(&net, &file("Net-00", &xml)).properties.remove(0);
        assert_eq!((&*property.name, property.logic), ("Net-00", logic), "{text}");
        assert_eq!(property.formula, formula(&net, &format!("x = {text}")), "{text}");
    }
}

#[test]
fn the_id_decides_between_ctl_and_ltl() {
    let next = format!("all-paths( next( {T} ) )");
    let logic = |id| read(&net(), &file(id, &next)).properties[0].logic;
    assert_eq!(
        ["N-LTLFireability-2024-00", "LTLModel-CTLFireability-00", "mine"].map(logic),
        [Logic::Ltl, Logic::Ctl, Logic::Ctl]
    );
}

#[test]
fn other_files_are_refused_by_name() {
    let deep = format!("{}true( ) {}", "negation( ".repeat(10_000), ") ".repeat(10_000));
    let cases = [
        (file("x", "place-bound( place( b ) )"), "the UpperBounds examination"),
        (file("x", "is-live( transition( t ) )"), "<is-live> is not supported"),
        (file("x", &format!("exists-path( finally( globally( {T} ) ) )")), "neither CTL nor LTL"),
        (file("x", "is-fireable( transition( tt ) )"), "no transition is called `tt`"),
        (file("x", "is-fireable( transition( * ) )"), "no transition"),
        (file("x", "negation( )"), "needs exactly one operand"),
        (file("x", "integer-le( integer-constant( 1 ) integer-constant( x ) )"), "not a whole number"),
        (file("x", &deep), "nests deeper"),
        ("<pnml/>".to_owned(), "not a property file"),
        ("<property-set>\n<property></id>".to_owned(), "test.props:2: this is not well-formed XML"),
    ];
    assert_refused(&net(), &cases.each_ref().map(|(file, expected)| (file.as_str(), *expected)));
}

#[test]
#[ignore = "needs the contest's files"]
fn every_contest_file_reads_and_translates() {
    let (mut sizes, mut slowest, mut rng) = (Vec::new(), Default::default(), fastrand::Rng::with_seed(1));
    for folder in std::fs::read_dir(shared("data/mcc")).unwrap().map(|entry| entry.unwrap().path()) {
        let model = Model::load([folder.join("model.pnml")]).unwrap();
        for (examination, logic) in [("Reachability", Logic::Ctl), ("CTL", Logic::Ctl), ("LTL", Logic::Ltl)] {
            for atoms in ["Cardinality", "Fireability"] {
                let text = std::fs::read_to_string(folder.join(format!("{examination}{atoms}.xml"))).unwrap();
                let requirements = read(&model, &text);
                assert!(requirements.properties.iter().map(|property| property.logic).eq([logic; 16]));
                for property in requirements.properties.iter().filter(|_| logic == Logic::Ltl) {
                    let start = Instant::now();
                    let automaton = requirements.violations(property).unwrap();
                    slowest = start.elapsed().max(slowest);
                    sizes.push(automaton.states.len());
                    for lasso in (0..30).map(|_| random_lasso(&mut rng, model.net().groups.len(), 3)) {
                        assert_eq!(
                            accepts(&automaton, &lasso),
                            !lasso.satisfies(&property.formula),
                            "{}",
                            property.name
                        );
                    }
                }
            }
        }
    }
    let (total, largest) = (sizes.iter().sum::<usize>(), sizes.iter().max().unwrap());
    println!("{} automata, {total} states, at most {largest}; the slowest took {slowest:?}", sizes.len());
}
