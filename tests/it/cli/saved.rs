//! Every kind of input, as editors, Windows and spreadsheets save it.

use skillcheck::map::{Cell, Map};

use super::{Folder, ROVER};

const PROPERTIES: &str = "/// Fermé en roulant.\nshut = running(drive) => lid == Shut\nfree = AG EF wheels == Free\n";
const MISSION: &str = "// Déjà vu.\nWait = Ran<normal(2, 1)><t> ; Gtr<t, 1.5> ; Delay<1>\nsystem Wait
guarantee done: P(stops within 2) >= 0.5\n";
const CONTROLLER: &str = "% Déjà vu.\nmodule M:\ninput A;\noutput O;\nloop await A; emit O end loop\nend module\n";
const TINA: &str = "# Déjà vu.\npl {prêt} (1)\ntr {départ} {prêt} -> fini\n";
const PNML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<pnml><net id="n"><place id="prêt"><initialMarking><text>1</text></initialMarking></place>
<transition id="départ"/><arc id="a" source="prêt" target="départ"/></net></pnml>
"#;
const CONTEST: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<property-set> <property><id>prêt</id><formula><all-paths><globally>
<is-fireable><transition>départ</transition></is-fireable></globally></all-paths></formula></property></property-set>
"#;
const MAP: &str =
    "# Déjà vu.\nimage: é.pgm\nresolution: 1.0\norigin:\n  - 0\n  - 0\n  - 0\nnegate: 0\noccupied_thresh: 0.65
free_thresh: 0.2\n";
const TRACE: &str = "{\n  \"steps\": [{\"action\": \"rover.open\"}, {\"action\": \"rover.drive.start\"}]\n}\n";
const UPDATES: &str = "{\"action\": \"drive.start\"}\n\n{\"action\": \"déjà\"}\n{\"action\": \"kick\"}\n";

/// A file, its text, a command that reads it, and that command's exit status.
const INPUTS: [(&str, &str, &str, i32); 11] = [
    ("été 2/a.rl", ROVER, "check 'été 2/a.rl'", 1),
    ("a.props", PROPERTIES, "check rover.rl -p a.props", 1),
    ("a.pars", MISSION, "mission a.pars --runs 2000", 0),
    ("a.toml", "grid = '''\n  R.x\n  ..G\n'''\n[requirements]\n'été' = 'F r1 : g1'\n", "plan a.toml", 0),
    ("a.strl", CONTROLLER, "check a.strl", 0),
    ("a.net", TINA, "check a.net", 1),
    ("a.pnml", PNML, "check a.pnml", 1),
    ("a.xml", CONTEST, "check a.net -p a.xml", 1),
    ("skillcheck.toml", "# Déjà vu.\nmodels = ['rover.rl']\nproperties = ['a.props']\n", "check", 1),
    ("a.json", TRACE, "replay rover.rl --trace a.json", 1),
    ("a.csv", "essai réel, success\n1, yes\n2, no\n", "validate 0.5 a.csv", 0),
];

/// The same text, saved in other ways.
fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no last line end", text.trim_end().into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("narrow no-break spaces", text.replace(' ', "\u{202f}").into()),
        ("UTF-16 LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16 BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a byte order mark", marked.into()),
    ]
}

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

fn with_inputs() -> Folder {
    let folder = Folder::new();
    INPUTS.iter().for_each(|(name, text, ..)| _ = folder.write(name, text));
    folder
}

#[test]
fn each_file_gives_the_clean_result() {
    let folder = with_inputs();
    for (name, text, command, status) in INPUTS {
        let clean = folder.run(command).exits(status).out;
        for (how, saved) in variants(text) {
            let run = folder.write(name, saved).run(command);
            assert_eq!((run.status, &run.out), (status, &clean), "{name} with {how}: {}", run.err);
        }
    }
}

#[test]
fn a_map_gives_the_clean_result() {
    let folder = Folder::new();
    folder.write("é.pgm", "P2 3 1 255 0 205 254");
    for (how, saved) in variants(MAP) {
        let map = Map::read(&folder.write("a.yaml", saved).0.path().join("a.yaml")).expect(how);
        assert_eq!(map.cells(), [Cell::Occupied, Cell::Free, Cell::Free], "{how}");
    }
}

#[test]
fn shards_give_the_clean_result() {
    let folder = with_inputs();
    for job in ["mission a.pars --runs 2000", "check rover.rl -p a.props"] {
        let shard = |at| folder.run(&format!("{job} --shard {at}/2 --format json")).out;
        let (first, merge) = (shard(0), "merge 0.json 1.json");
        let clean = folder.write("0.json", &first).write("1.json", shard(1)).run(merge).says("verdict").out;
        for (how, saved) in variants(&first) {
            assert_eq!(folder.write("0.json", saved).run(merge).out, clean, "{job} with {how}");
        }
    }
}

#[test]
fn standard_input_gives_the_clean_result() {
    let folder = with_inputs();
    for (command, text) in
        [("monitor rover.rl -p a.props", UPDATES), ("simulate rover.rl", "open\n\nwhy drive.start\n")]
    {
        let clean = folder.feed(command, text);
        assert!(clean.out.contains("line 3: ") || clean.out.contains("is refused"), "{}{}", clean.out, clean.err);
        for (how, saved) in variants(text) {
            let run = folder.feed(command, saved);
            assert_eq!((run.status, &run.out), (clean.status, &clean.out), "{command} with {how}");
        }
    }
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let (folder, command) = (with_inputs(), "check a.pnml -p a.xml");
    let clean = folder.run(command).exits(1).says("départ").out;
    for (name, text) in [("a.pnml", PNML), ("a.xml", CONTEST)] {
        // .NET declares UTF-16 whatever the text is then saved in.
        for saved in [latin_1(&text.replace("UTF-8", "ISO-8859-1")), text.replace("UTF-8", "utf-16").into()] {
            assert_eq!(folder.write(name, saved).run(command).out, clean);
        }
    }
}

#[test]
fn another_encoding_is_named_where_it_matters() {
    let folder = Folder::new();
    folder.write("a.rl", latin_1(&format!("// Déjà vu.\n{ROVER}"))).run("states a.rl").exits(0);
    folder.write("a.rl", latin_1("skillset été {}")).run("states a.rl").refuses("not UTF-8");
    folder.write("a.net", latin_1("tr t {é} -> {è}")).run("states a.net").refuses("not UTF-8");
    let unmarked: Vec<u8> = ROVER.encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("a.rl", unmarked).run("states a.rl").refuses("UTF-16 without a byte order mark");
    folder.write("a.xlsx", b"PK\x03\x04\x14\0").run("validate 0.5 a.xlsx").refuses("a spreadsheet as CSV");
}

#[test]
fn an_empty_file_never_passes() {
    let folder = with_inputs();
    for (name, text, command, _) in INPUTS {
        for empty in ["", "\u{feff}\r\n"] {
            folder.write(name, empty).run(command).refuses(&format!("{name} is empty"));
        }
        folder.write(name, text);
    }
}

#[test]
fn a_skillset_file_that_is_cut_short_never_passes() {
    let (folder, whole) = (Folder::new(), format!("// A rover.\ntype Pose\n{ROVER}"));
    for length in [5, 21, 30, 38, whole.len() - 3] {
        folder.write("a.rl", &whole[..length]).run("check a.rl").exits(2);
        folder.run("lint a.rl").exits(2);
    }
    folder.write("a.rl", "type Pose").run("check a.rl").refuses("there is nothing to check in a.rl");
    folder.run("check a.rl fixed.rl").exits(0);
}

#[test]
fn warnings_about_the_input_are_in_the_reports() {
    let (folder, warning) = (Folder::new(), "asks nothing");
    folder.write("a.props", "// Once open.\nshuts = lid == Open => EF lid == Shut");
    let check = "check fixed.rl -p a.props --no-builtin";
    let report = folder.json(&format!("{check} --html a.html"), 0);
    assert_eq!(report["warnings"][0]["location"]["line"], 2);
    assert!(folder.read("a.html").contains(warning));
    folder.run(&format!("{check} --format sarif")).exits(0).says(r#""ruleId": "input""#).says(warning);
    let denied = folder.run(&format!("{check} --deny-warnings --format junit --html a.html")).exits(1);
    denied.says(r#"<testsuite name="input files""#).says(r#"<failure message="an implication"#);
    assert!(folder.read("a.html").contains("warnings are denied"));
}
