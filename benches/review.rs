//! Times `diff`, coverage and `can_force` beside a plain `check`, and prints the table of `docs/performance.md`.
//!
//! `cargo bench --bench review`

mod support;

use std::fs;

use support::{Run, header, shared};

/// Each replaces the first place of a text in `warehouse_30`.
const EDITS: [(&str, &str, &str); 4] = [
    ("nothing changed", "", ""),
    ("a precondition removed", "precondition p1: battery0 != Critical", ""),
    ("an invariant removed", "invariant i0 { guard estop == Clear effect { drive0 -> Idle aisle0 -> Free } }", ""),
    ("an effect removed", "drive0 -> Idle aisle0 -> Free cargo0 -> Loaded", "drive0 -> Idle cargo0 -> Loaded"),
];

/// Five kinds of property about each of four skills.
fn spot_properties() -> String {
    let of = |skill: &str| {
        format!(
            "{skill}_powered = running({skill}) => power_status == PowerOn
             {skill}_leased = enabled({skill}.start) => lease_status == AutoMode
             {skill}_alone = did({skill}.start) => count(running(go_*)) <= 1
             {skill}_returns = AG EF running({skill})
             {skill}_yields = G (running({skill}) and lease_status == ManualMode => X ready({skill}))\n"
        )
    };
    ["go_to_body", "go_to_waypoint", "go_to_odom", "teleop"].map(of).concat()
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: &str, text: String| {
        let path = folder.path().join(name);
        fs::write(&path, text).expect("the folder is writable");
        path.display().to_string()
    };
    let [warehouse, spot] =
        ["bench/warehouse_30.rl", "data/skillsets/spot.rl"].map(|it| shared(it).display().to_string());
    let text = fs::read_to_string(&warehouse).expect("the benchmark data is there");

    header(&["`warehouse_30` with", "`check` of that", "`diff`", "ratio"]);
    for (name, from, to) in EDITS {
        assert!(text.contains(from));
        let variant = write("variant.rl", text.replacen(from, to, 1));
        let (check, diff) = (Run::ours(&["check", &variant]), Run::ours(&["diff", &warehouse, &variant]));
        println!("| {name} | {check} | {diff} | {:.1} |", diff.seconds / check.seconds);
    }

    header(&["job", "time"]);
    let properties = write("spot.props", spot_properties());
    let coverage = Run::ours(&["check", &spot, "-p", &properties, "--coverage"]);
    println!("| coverage of ONERA's Spot with 20 properties | {coverage} |");
    for formula in ["AG (estop == Clear => can_force battery0 == Good)", "AG can_force drive0 == Idle"] {
        println!(
            "| `{formula}` on `warehouse_30` | {} |",
            Run::ours(&["check", &warehouse, "--no-builtin", "-f", formula])
        );
    }
}
