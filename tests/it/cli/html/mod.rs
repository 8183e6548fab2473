//! The HTML report: as a file, and in a browser.

mod browser;

use super::{Folder, ROVER};
use browser::Browser;

/// Text that would end an attribute, a comment or a script if it were written as it is.
const MARKUP: &str = "</script><!--<script>'><img src=x onerror=document.title=1>&amp;";

impl Folder {
    fn page(&self, arguments: &str, status: i32) -> String {
        self.run(&format!("{arguments} --html report.html")).exits(status);
        self.read("report.html")
    }

    fn browse(&self, arguments: &str, status: i32) -> Browser {
        self.page(arguments, status);
        Browser::open(&self.0.path().join("report.html"))
    }

    /// A skillset, a property file and a net with markup wherever their languages allow it.
    fn with_markup() -> Self {
        let folder = Self::new();
        let skillset = format!("// {MARKUP}\n{}", ROVER.replace("lid", "__proto__").replace("dock", "constructor"));
        let properties = format!("/// {MARKUP}\nstuck = wheels == Free\nallow dead_action because \"{MARKUP}\"\n");
        folder.write("<b>&.rl", skillset).write("odd.props", properties);
        folder.write("odd.net", format!("pl {{p{MARKUP}}} (1)\ntr {{t{MARKUP}}} {{p{MARKUP}}} -> q\n"));
        folder
    }
}

/// Each skill can start only after the one before it has succeeded.
fn relay(skills: usize) -> String {
    let leg = |number: usize| {
        let turn = if number == 0 { String::new() } else { format!("and leg{} == Done", number - 1) };
        format!(
            "resource leg{number} {{ state {{ Due Done }} initial Due transition {{ Due -> Done }} }}
             skill run{number} {{ precondition turn: leg{number} == Due {turn}  success done {{ effect leg{number} -> Done }} }}\n"
        )
    };
    format!("skillset relay {{\n{}}}\n", (0..skills).map(leg).collect::<String>())
}

#[test]
fn the_headline_claims_no_more_than_was_checked() {
    let folder = Folder::new();
    for (arguments, status, headline) in [
        ("check fixed.rl", 0, "No error found"),
        ("check fixed.rl --no-builtin", 0, "No property was checked"),
        ("check fixed.rl -f 'AG EF wheels == Free'", 0, "The property holds"),
        ("check fixed.rl -f 'wheels == Free'", 1, "1 property violated"),
        ("check rover.rl", 1, "3 errors found"),
        ("lint rover.rl", 0, "No error found, with 2 warnings"),
        ("lint rover.rl --deny-warnings", 1, "2 warnings, and warnings are denied"),
    ] {
        let page = folder.page(arguments, status);
        assert_eq!(page.split_once("<h1>").unwrap().1.split_once("</h1>").unwrap().0, headline, "{arguments}");
    }
}

#[test]
fn the_page_is_the_same_for_every_engine_and_leaves_the_output_alone() {
    let folder = Folder::new();
    assert_eq!(folder.page("check rover.rl --engine explicit", 1), folder.page("check rover.rl --engine symbolic", 1));
    assert_eq!(folder.json("check rover.rl --html report.html", 1), folder.json("check rover.rl", 1));
}

#[test]
fn the_page_never_replaces_an_input_or_the_other_output() {
    let folder = Folder::new();
    folder.run("check rover.rl --html ./rover.rl").refuses("is an input");
    folder.run("lint rover.rl --html both -o ./both").refuses("both name");
    folder.run("check rover.rl --html missing/report.html").refuses("cannot write");
    assert_eq!(folder.read("rover.rl"), ROVER);
}

#[test]
fn markup_in_the_inputs_is_escaped() {
    let folder = Folder::with_markup();
    for arguments in ["check '<b>&.rl' -p odd.props", "check odd.net"] {
        let page = folder.page(arguments, 1);
        assert!(page.contains("onerror") && !page.contains("<img src=x") && !page.contains("<!--"), "{arguments}");
        assert_eq!(page.matches("</script>").count(), 2, "{arguments}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_trace_is_stepped_through_beside_its_source() {
    let folder = Folder::new();
    let mut page = folder
        .browse("check rover.rl --no-builtin -f 'lid == Open and ready(drive) and ready(dock) => wheels == Free'", 1);
    assert_eq!(page.texts(".lane .name[title]"), ["wheels", "lid", "drive", "dock"]);
    assert_eq!(page.texts(".position"), ["Step 2 of 2"]);
    assert_eq!(page.texts(".story h4 code"), ["rover.open"]);
    assert_eq!(page.texts(".line.breaking"), ["invariant closed { guard lid == Shut }"]);
    assert_eq!(page.texts(".lane.now .stretch"), ["Shut", "Open", "ready", "running", "ready"]);

    page.press("ArrowLeft");
    assert_eq!(page.texts(".story h4 code"), ["rover.drive.start"]);
    assert_eq!(page.texts(".story .chip"), ["wheels: Free → Used", "drive: ready → running"]);
    let start = [
        "skill drive {",
        "precondition idle: wheels == Free",
        "precondition safe: lid == Shut",
        "start wheels -> Used",
    ];
    assert_eq!(page.texts(".line.acting"), start);

    page.click("[title^=First]");
    assert_eq!(page.texts(".story h4"), ["The initial state"]);
    page.click("[title^=Next]");
    assert_eq!(page.texts(".position"), ["Step 1 of 2"]);
    page.press("End");
    page.press("ArrowRight");
    assert_eq!(page.texts(".position"), ["Step 2 of 2"]);
    page.click(".head");
    assert_eq!(page.texts(".position"), ["Step 0 of 2"]);

    assert_eq!(page.texts("#resources figure").len(), 2);
    page.click("#skills svg a");
    assert_eq!(page.texts("dialog .line.acting"), ["skill drive {"]);
    page.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn a_loop_goes_round_and_a_finding_opens_from_its_cause() {
    let folder = Folder::new();
    let mut page = folder.browse("check rover.rl -f 'F running(dock)'", 1);
    assert!(page.texts("#properties .outcome")[0].contains("for ever"));
    let first_of_loop = page.texts("#properties .head.looping")[0].clone();
    page.click("#properties [title^=Next]");
    assert_eq!(page.texts("#properties .head.now"), [first_of_loop]);

    page.click("#causes a.chip");
    assert!(page.texts(":target .outcome")[0].contains("can never run again"));
    assert_eq!(page.texts("#skills a.error .strong title"), ["invariant closed", "interrupt"]);
    page.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn markup_in_the_inputs_is_shown_as_text() {
    let folder = Folder::with_markup();
    let mut page = folder.browse("check '<b>&.rl' -p odd.props", 1);
    assert_eq!(page.texts("#properties h3 .faint"), [MARKUP]);
    assert_eq!(page.texts("#properties .comment"), [format!("// {MARKUP}")]);
    assert_eq!(page.texts("#properties .source header"), ["<b>&.rl"]);
    assert_eq!(page.texts("#properties .name[title]"), ["wheels", "__proto__", "drive", "constructor"]);
    assert!(page.texts("#assumptions td")[0].contains(MARKUP) && page.texts("img").is_empty());
    page.assert_quiet();

    let mut page = folder.browse("check odd.net", 1);
    assert_eq!(page.texts(".name[title]"), [format!("p{MARKUP}"), "q".to_owned()]);
    assert_eq!(page.texts(".story h4"), [format!("t{MARKUP}")]);
    assert_eq!(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)"), serde_json::json!([true]));
    page.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn a_long_trace_of_a_large_model_keeps_its_step_in_sight() {
    let folder = Folder::new();
    folder.write("relay.rl", relay(300));
    let mut page = folder.browse("check relay.rl --no-builtin -f 'leg99 == Due'", 1);
    let in_sight = "[...document.querySelectorAll('.head.now, .lane.now .name')].every(one => {
        const box = one.getBoundingClientRect();
        return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    })";
    assert_eq!(page.texts(".position"), ["Step 200 of 200"]);
    assert_eq!(page.texts(".name[title]").len(), 200);
    assert_eq!(page.evaluate(in_sight), true);
    page.click(".controls [type=range]");
    let step: usize = page.texts(".head.now small")[0].parse().unwrap();
    assert!(step.abs_diff(100) <= 2, "the middle of the slider gave step {step}");
    assert!(page.texts(".story h4 code")[0].starts_with(&format!("relay.run{}.", (step - 1) / 2)));
    assert_eq!(page.evaluate(in_sight), true);

    page.click(".controls [type=checkbox]");
    assert_eq!(page.texts(".name[title]").len(), 600);
    page.click("#skills [type=search]");
    page.write("run299");
    assert_eq!(page.texts("#skills figure").len(), 1);
    page.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn a_plan_is_replayed_tick_by_tick() {
    let folder = Folder::new();
    let tables = format!("[requirements]\n{MARKUP:?} = 'F g1'\n[operator]\nscript = 'N'");
    folder.write("s.toml", format!("grid = '''\nR..xG\n.....'''\n{tables}"));
    let mut page = folder.browse("plan s.toml", 0);
    assert_eq!(page.texts("#now"), ["tick 0 of 7 · manual · trust 1.00"]);
    assert_eq!(page.texts("#task b"), [MARKUP, "g1"]);
    assert!(page.texts("#log .fresh").contains(&"0 r1's move N is blocked: obstacle".to_owned()));
    let picture = page.evaluate("floor.toDataURL()");
    page.press("ArrowRight");
    assert_eq!(page.texts("#now"), ["tick 1 of 7 · manual · trust 0.90"]);
    page.click("#task [data-tick]");
    assert_eq!(page.texts("#log .fresh"), ["7 r1 visits g1"]);
    assert_ne!(page.evaluate("floor.toDataURL()"), picture);
    page.assert_quiet();
}
