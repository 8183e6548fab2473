//! Reading PNML and Tina files.

use skillcheck::net::{GroupId, Imported, Net, read_pnml, read_tina};
use skillcheck::source::{Error, Source};

use crate::support::random_net::{markings, tina};
use crate::support::shared;

fn pnml(body: &str) -> Result<Imported, String> {
    let source = Source::new("test.pnml", format!("<pnml><net>\n{body}</net></pnml>"));
    read_pnml(&source).map_err(|fault| Error::from(fault).to_string())
}

fn enabled<'a>(net: &'a Net, marking: &[u32]) -> Vec<&'a str> {
    net.successors(marking).map(|(step, _)| &*net[step].name).collect()
}

#[test]
fn tina_declarations_merge() {
    let spread = "# comment\nnet {a b} pl p : label (1K) tr t : {x} [0,w[ p -> tr t p*2 -> lb t l nt n 1 {text}
                  pl {q\\}} t*4 -> u?2 u?-9";
    assert_eq!(tina(spread), tina("pl p (1000) tr t p*3 -> {q\\}}*4 tr u {q\\}}?2 {q\\}}?-9 ->"));
    assert_eq!(tina(spread).groups[1].name, "q}");
}

#[test]
fn arcs_decide_where_a_transition_is_enabled() {
    let net = tina("tr take p*2 -> p tr test p?3 -> tr inhibit p?-2 -> tr never p p?-1 ->");
    assert_eq!(enabled(&net, &[1]), ["inhibit"]);
    let next: Vec<_> = net.successors(&[3]).map(|(step, next)| (&*net[step].name, next[0])).collect();
    assert_eq!(next, [("take", 2), ("test", 3)]);
}

#[test]
fn priorities_are_transitive() {
    let net = tina("pr a > b pr c < b tr a x -> tr b y -> tr c z ->");
    assert_eq!(enabled(&net, &[1, 0, 1]), ["a"]);
    assert_eq!(enabled(&net, &[0, 1, 1]), ["b"]);
    assert_eq!(enabled(&net, &[0, 0, 1]), ["c"]);
}

#[test]
fn faults_in_tina_text_are_named_at_their_line() {
    let chain: String = (0..3000).map(|at| format!("tr t{at} tr t{0} pr t{at} > t{0} ", at + 1)).collect();
    for (text, expected) in [
        ("tr t [0,1] p -> q", "the time interval `[0,1]` is not supported"),
        ("tr t p!1 -> q", "the stopwatch arc `p!1` is not supported"),
        ("tr t p -> q?1", "a test or inhibitor arc must lead from a place"),
        ("tr a tr b pr a > b pr b > a", "the priorities form a cycle"),
        ("tr stop pr stpo > stop", "there is no transition `stpo` (did you mean `stop`?)"),
        ("pl p (3G)", "this is more than the limit"),
        ("tr t p*2G p*2G ->", "this is more than the limit"),
        ("tr t p => q", "unexpected `=`"),
        (&chain, "the priorities relate more than the limit"),
    ] {
        let fault = Error::from(read_tina(&Source::new("test.net", format!("net n\n{text}"))).unwrap_err()).to_string();
        assert!(fault.starts_with(&format!("test.net:2: {expected}")), "{fault}");
    }
}

#[test]
fn editors_spellings_give_the_same_net() {
    let expected = tina("pl p (2) pl q tr t p*2 q?-1 -> q");
    for body in [
        r#"<page><place id="p"><initialMarking><text> 2 </text></initialMarking></place>
           <page><referencePlace id="r2" ref="r1"/><place id="q"/><referenceTransition id="rt" ref="t"/></page>
           <referencePlace id="r1" ref="p"/><transition id="t"/><arc source="q" target="t" type="inhibitor"/>
           <arc source="r2" target="rt"><inscription><text>2</text></inscription></arc><arc source="t" target="q"/></page>
           <finalmarkings><marking><place idref="q"><text>1</text></place></marking></finalmarkings>"#,
        r#"<place id="1"><name><value>p</value></name><initialMarking><value>Default,2,Red,0</value></initialMarking>
           <capacity><value>0</value></capacity></place>
           <place id="q"><initialMarking><value/></initialMarking><capacity><value>1</value></capacity></place>
           <transition id="t"><timed><value>false</value></timed></transition><arc source="t" target="q"/>
           <arc source="1" target="t"><type value="normal"/><inscription><value>Default,2</value></inscription></arc>"#,
        r#"<place id="p" initialMarking="2" invariant="&lt; inf"/><place id="q"/><transition id="t"><delay>
           <interval closure="closed-open"><cn>0</cn><ci>infty</ci></interval></delay></transition>
           <arc source="p" target="t" weight="2"/><arc source="t" target="q"/>
           <arc source="q" target="t"><arctype><text>inhibitor</text></arctype></arc>"#,
    ] {
        assert_eq!(pnml(body).unwrap().net, expected);
    }
}

#[test]
fn priority_levels_are_read() {
    let body = r#"<transition id="a"/><transition id="b"><priority><value>2</value></priority></transition>"#;
    assert_eq!(enabled(&pnml(body).unwrap().net, &[]), ["b"]);
}

#[test]
fn a_node_goes_by_its_name_unless_that_is_ambiguous() {
    let place = |(id, name)| format!(r#"<place id="{id}"><name><text>{name}</text></name></place>"#);
    let places = [("a", "idle"), ("b", "twin"), ("c", "twin"), ("d", "d")].map(place).concat();
    let units = r#"<toolspecific tool="nupn"><unit><places>a c gone</places></unit></toolspecific>"#;
    let Imported { net, place_aliases, .. } = pnml(&(places + units)).unwrap();
    assert_eq!(net.groups.iter().map(|group| &group.name).collect::<Vec<_>>(), ["idle", "b", "c", "d"]);
    assert_eq!(place_aliases, [("a", 0), ("twin", 1), ("twin", 2)].map(|(name, at)| (name.into(), GroupId(at))));
    assert_eq!(net.units, [[GroupId(0), GroupId(2)]]);
}

#[test]
fn faults_in_pnml_are_named_at_their_line() {
    for (body, expected) in [
        (r#"<arc source="p" target="t"><type value="reset"/></arc>"#, "the arc kind `reset` is not supported"),
        (r#"<arc source="t" target="p" type="test"/>"#, "a test or inhibitor arc must lead from a place"),
        (r#"<arc source="p" target="p"/>"#, "an arc must join a place and a transition"),
        (r#"<arc source="p" target="missing"/>"#, "no place or transition has the id `missing`"),
        (r#"<arc source="p"/>"#, "this <arc> has no `target`"),
        (r#"<arc source="p" target="t" weight="-1"/>"#, "the weight `-1` is not a whole number"),
        (
            r#"<place id="q"><initialMarking><token>3</token></initialMarking></place>"#,
            "<token> in <initialMarking> is not supported",
        ),
        (
            r#"<place id="q"><initialMarking><text>1<!-- -->0</text></initialMarking></place>"#,
            "this place has two values",
        ),
        (r#"<place id="q"><capacity>1</capacity><capacity>2</capacity></place>"#, "this place has two values"),
        (r#"<place id="q" initialMarking="Blue,1,Red,1"/>"#, "a second token colour, `Red`, is not supported"),
        (r#"<place id="q"><hlinitialMarking/></place>"#, "colours (<hlinitialMarking>) are not supported"),
        (r#"<transition id="u"><timed><value>true</value></timed></transition>"#, "time (a timed transition) is"),
        (r#"<transition id="u"><delay/></transition>"#, "time (a delay) is not supported"),
        (r#"<transition id="u"><guard/></transition>"#, "the label <guard> is not supported"),
        (r#"<transportArc/>"#, "<transportArc> inside a net is not supported"),
        (r#"<place id="t"/>"#, "two nodes have the id `t`"),
        (r#"<referencePlace id="a" ref="b"/><referencePlace id="b" ref="a"/>"#, "the references form a cycle"),
        ("</net><net>", "a second <net> in one file is not supported"),
        ("<place", "this is not well-formed XML"),
        (&"<page>".repeat(100_000), "this is not well-formed XML"),
    ] {
        let fault = pnml(&format!(r#"<place id="p"/><transition id="t"/>{body}"#)).unwrap_err();
        assert!(fault.starts_with(&format!("test.pnml:2: {expected}")), "{fault}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn files_from_editors_are_read_or_refused() {
    for (file, expected) in [
        ("HouseConstruction-00002.net", "1501 states"),
        ("cl1.net", "2 states"),
        ("initialNavi.net", "8 states"),
        ("epnk-pure.pnml", "2 states"),
        ("pipe-old-readers-writers.xml", "5 states"),
        ("prom-running-example.pnml", "9 states"),
        ("tapaal-inhibitor.pnml", "4 states"),
        ("woped-vending.pnml", "6 states"),
        ("demo.net", "the time interval `[0,1]` is not supported"),
        ("train3.net", "the time interval `[0,0]` is not supported"),
        ("pipe5-default-tokens.xml", "time (a timed transition) is not supported"),
    ] {
        let source = Source::read(&shared("data/nets").join(file)).unwrap();
        let outcome = match if file.ends_with(".net") { read_tina(&source) } else { read_pnml(&source) } {
            Ok(Imported { net, .. }) => format!("{} states", markings(&net, 10_000).unwrap().len()),
            Err(fault) => fault.to_string(),
        };
        assert_eq!(outcome, expected, "{file}");
    }
}
