//! Scenario files, good and bad.

use skillcheck::plan::{Scenario, Settings};
use skillcheck::source::{Error, Source};

fn read(text: &str) -> Result<Scenario, Error> {
    Scenario::read(&Source::new("test.toml", text))
}

#[test]
fn a_grid_may_be_indented_and_written_in_any_kind_of_string() {
    for text in
        ["grid = \"\"\"\r\n\r\n    R.x\r\n\t.#G  \r\n  \"\"\"\r\n", "grid = 'R.x\n.#G'", "grid = \"R.x\\n.#G\\n\""]
    {
        let text = text.replace('\'', "'''");
        assert_eq!(read(&text).unwrap().plan(&Settings::default(), &mut |_| None).grid, ["R.x", ".#G"]);
    }
}

#[test]
fn faults_are_shown_where_they_are() {
    let large = format!("grid = '''\nR{}\n{}'''", ".".repeat(2999), ".\n".repeat(2999));
    let crowd = format!("grid = '{}'", "R".repeat(1001));
    for (text, message) in
        [("sensor_range = 1", "has no `grid`"), (&large, "past the limit"), (&crowd, "past the limit")]
    {
        assert!(read(text).err().unwrap().to_string().contains(message), "{message}");
    }
    let whole = [
        ("grid = '''\n  R.\n  .o\n'''", 3, "o", "`o` is not a kind of cell"),
        ("grid = '''\nR..\n.G\n...'''", 3, ".G", "differ in length"),
        ("grid = '..G'", 1, "..G", "there is no robot"),
        ("grid = ' '", 1, "' '", "the grid is empty"),
        ("map = 'absent.yaml'", 1, "'absent.yaml'", "cannot read"),
    ];
    let more = [
        ("sensor_rnge = 1", 2, "sensor_rnge", "did you mean `sensor_range`?"),
        ("sensor_range = -1", 2, "-1", "out of range"),
        ("sensor_range = nan", 2, "nan", "out of range"),
        ("goals = [[0, 1]]", 2, "[[0, 1]]", "goes with a `map`"),
        ("[trust]\nA = 1.5", 3, "1.5", "out of range"),
        ("[operator]\nkind = 'fatige'", 3, "'fatige'", "did you mean `fatigue`?"),
        ("[operator]\nscript = '''\nr1 E\nr2 EUE'''", 5, "EUE", "is not a path"),
        ("[operator]\nscript = 'E'", 3, "E", "name the robot first"),
        ("[operator]\nscript = 'r1 99999E 2W'", 3, "2W", "limit"),
        ("[operator]\nscript = 'r1 E'\nseed = 1", 4, "1", "kind `fatigue`"),
        ("[zones]\nwet = [[0, 0], [0, 4]]", 3, "[0, 4]", "not a cell"),
        ("[zones]\nnever = [[0, 0]]", 3, "never", "cannot be called"),
        ("[requirements]\na = 'F g2'", 3, "g2", "no goal, zone or robot is called `g2`"),
        ("[requirements]\na = 'always possible g1'", 3, "possible", "a plan is one run"),
        ("[zones]\nwet = [0, 1]", 3, "0", "its own brackets"),
        ("[requirements]\na = 'F r1'", 3, "r1", "needs a place"),
        ("[requirements]\n'é-1' = 'F g1'\nb = '''F\n(g1 and )'''", 5, ")", "unexpected"),
    ];
    let more = more.map(|(text, line, place, message)| (format!("grid = 'RR.G'\n{text}"), line, place, message));
    for (text, line, place, message) in
        whole.map(|(text, line, place, message)| (text.to_owned(), line, place, message)).into_iter().chain(more)
    {
        let error = read(&text).err().unwrap_or_else(|| panic!("{text} is accepted"));
        let span = error.0[0].span().unwrap();
        assert_eq!((span.line(), span.text()), (line, place), "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_map_is_cut_into_cells_and_takes_metres() {
    let folder = tempfile::tempdir().unwrap();
    // Six pixels by four, with one occupied at the top and one unknown at the bottom right.
    let pixels = [[254, 254, 0, 254, 254, 254], [254; 6], [254; 6], [254, 254, 254, 254, 254, 205]].concat();
    std::fs::write(folder.path().join("m.pgm"), [&b"P5 6 4 255\n"[..], &pixels].concat()).unwrap();
    let yaml =
        "image: m.pgm\nresolution: 0.5\norigin: [-1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
    std::fs::write(folder.path().join("m.yaml"), yaml).unwrap();
    let read = |more: &str| {
        let name = folder.path().join("s.toml").display().to_string();
        Scenario::read(&Source::new(name, format!("map = 'm.yaml'\nrobots = [[-0.9, 3.9]]\n{more}")))
    };
    let plan = |more| read(more).unwrap().plan(&Settings::default(), &mut |_| None);
    let coarse = plan("cell_size = 1\ngoals = [[0.2, 2.1]]");
    assert_eq!(coarse.grid, ["R#.", ".G#"]);
    assert_eq!(coarse.robots[0].path_metres, [[-0.5, 3.5], [-0.5, 2.5], [0.5, 2.5]]);
    assert_eq!(plan("hidden = [[-0.9, 2.1]]").grid, ["R.#...", "......", "......", "x....#"]);
    assert_eq!(plan("robot_radius = 0.1").grid[1], "......");
    for (more, message) in [
        ("goals = [[9, 9]]", "not on the map"),
        ("goals = [[0.2, 3.9]]", "not free"),
        ("robot_radius = 1.1", "not free"),
    ] {
        assert!(read(more).err().unwrap().to_string().contains(message), "{more}");
    }
}
