//! Reads any bytes as the kind of input that `$KIND` names by its extension. An error is fine; a panic is not.
//!
//! One target serves every kind, so that the library is instrumented and linked once.

#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use miette::GraphicalReportHandler;
use skillcheck::check::{Checker, Scope};
use skillcheck::engine::{Horizon, Options};
use skillcheck::live::{Monitor, Setup, ros};
use skillcheck::map::Map;
use skillcheck::model::Model;
use skillcheck::pars::{Analysis, Mission, read_trials};
use skillcheck::plan::{Scenario, Settings};
use skillcheck::report::{SavedTrace, TextStyle, merge};
use skillcheck::source::{Diagnostic, Error, Lines, Source};
use tempfile::TempDir;

const STYLE: TextStyle = TextStyle { color: false, verbose: true };

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("KIND").expect("KIND names an extension, such as rl"));

/// Holds the input, and the files that a sample may name.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let map = "image: map.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2";
    for (name, text) in [
        ("map.pgm", "P2 3 2 255 0 254 254 205 254 254"),
        ("map.yaml", map),
        ("spot.rl", include_str!("../../skillsets/spot.rl")),
        ("jaco.rl", include_str!("../../skillsets/jaco.rl")),
        ("spot_jaco.props", include_str!("../../properties/spot_jaco.props")),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
});

static ROBOT: LazyLock<Checker> = LazyLock::new(|| {
    let text = concat!(include_str!("../../skillsets/spot.rl"), include_str!("../../skillsets/jaco.rl"));
    let properties = Source::new("robot.props", include_str!("../../properties/spot_jaco.props"));
    Checker::new(Model::parse(Source::new("robot.rl", text)).unwrap(), &[properties], &[]).unwrap()
});

static DRONE: LazyLock<Model> =
    LazyLock::new(|| Model::parse(Source::new("drone.rl", include_str!("../../skillsets/drone.rl"))).unwrap());

static NET: LazyLock<Model> =
    LazyLock::new(|| Model::parse(Source::new("ring.net", "pl p (2) tr t p -> q tr u q -> p")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("input").with_extension(&*KIND);
    fs::write(&path, bytes).unwrap();
    if let Err(error) = read(&path) {
        error.to_string();
        error.0.iter().take(3).for_each(draw);
    }
});

fn read(path: &Path) -> Result<(), Error> {
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let options = Options { deadline, threads: Some(1), memory: Some(1 << 28), ..Options::default() };
    let check = |checker: Checker| {
        checker.warnings().for_each(draw);
        checker.check(Scope::default(), &options).text(STYLE);
    };
    match KIND.as_str() {
        "rl" | "strl" | "net" | "pnml" => check(Checker::new(Model::load_within([path], &options)?, &[], &[])?),
        "props" => check(Checker::new(DRONE.clone(), &[Source::read(path)?], &[])?),
        "xml" => check(Checker::new(NET.clone(), &[Source::read(path)?], &[])?),
        // `Analysis::programs` stays unset, so a mission starts no program that it names.
        "pars" => {
            let mission = Mission::read(&Source::read(path)?, &[])?;
            mission.explain()?;
            mission.predict(&Analysis { runs: Some(8), members: Some(8), options, ..Analysis::default() })?.text(STYLE);
        }
        "shard" => drop(merge(&[Source::read(path)?])?),
        "csv" => drop(read_trials(&Source::read(path)?)?),
        "yaml" => drop(Map::read(path)?),
        "toml" => {
            let plan =
                Scenario::read(&Source::read(path)?)?.plan(&Settings { options, ..Settings::default() }, &mut |_| None);
            plan.text(STYLE);
        }
        "json" => {
            let traces = SavedTrace::read(&Source::read(path)?)?;
            ROBOT.replay(&traces).text(STYLE);
        }
        "jsonl" => {
            let (mut monitor, mut lines) = (monitor()?, Lines::new(fs::File::open(path).unwrap()).unwrap());
            while let Ok(Some(Ok(line))) = lines.read() {
                let _ = monitor.read_line(&line);
            }
        }
        "mcap" => drop(ros::replay(&mut monitor()?, path, &[], None, &mut |_, _| Ok(()))),
        other => panic!("no input has the extension {other}"),
    }
    Ok(())
}

fn monitor() -> Result<Monitor, Error> {
    Monitor::new(ROBOT.clone(), &Setup { horizon: Some(Horizon { steps: Some(1), time: None }), ..Setup::default() })
}

/// A place that is outside its file, or inside a character, shows only when it is drawn.
fn draw(diagnostic: &Diagnostic) {
    diagnostic.span().map(|span| span.text());
    GraphicalReportHandler::new().render_report(&mut String::new(), diagnostic).unwrap();
}
