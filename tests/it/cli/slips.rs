//! Input that is legal and would pass, but is unlikely to be meant.

use super::Folder;

#[test]
fn a_slip_gets_a_warning_and_its_mended_form_none() {
    let (rl, props, pars) = ("check a.rl", "check fixed.rl -p a.props", "mission a.pars --runs 10");
    let (strl, net, plan) = ("check a.strl", "check a.net", "plan a.toml");
    for (command, text, [slip, mended], warning) in [
        (rl, "skillset s { skill k { invariant safe { $ } } }", ["", "guard true"], "has no guard"),
        (rl, "/* a $ type A /* b */ skillset s { }", ["", "*/"], "runs on into another"),
        (props, "/* a $ p = false /* b */ q = true // /*", ["", "*/"], "runs on into another"),
        (props, "p = lid != Open or $", ["Shut", "Free"], "`!=` does not cover `Shut`"),
        (props, "p = AG $", ["running(dock) => lid == Shut", "(running(dock) => lid == Shut)"], "`AG` covers only"),
        (props, "p = G running(dock) => $ ready(drive)", ["F", "G"], "`G` covers only"),
        (props, "let safe = never running(dock) p = $", ["true", "safe"], "`safe` is never checked"),
        ("monitor fixed.rl -p a.props", "p = lid == $", ["Open", "Shut"], "p is violated in the initial state"),
        ("shield fixed.rl -p a.props", "p = true q = forall s in * : $ running(s)", ["possible", "never"], "left out"),
        (strl, "module M: output O; $ end module", ["nothing", "emit O"], "no statement can emit `O`"),
        (strl, "module M: output O; %{ a $ emit O; %{ b }% emit O end module", ["", "}%"], "runs on into another"),
        (net, "pl a (2) tr t a$2 -> b", [" ", "*"], "place `2` can never hold a token"),
        (pars, "import pioneer const $ = 1 system Stop", ["topspeed", "top_speed"], "did you mean `top_speed`?"),
        (pars, "A<x> = Stop system $ guarantee g: P(A.x > 1) <= 0.5", ["Stop", "A<0>"], "never calls `A`"),
        (
            plan,
            "grid = 'R.G.'\nzones.dock = [[0, 3]]\nrequirements.back = '$(g1 => F dock)'",
            ["", "G "],
            "asks nothing",
        ),
    ] {
        let file = command.split(' ').find(|word| word.starts_with("a.")).unwrap();
        let said = |part| Folder::new().write(file, text.replace('$', part)).run(command).err;
        let [slip, mended] = [slip, mended].map(said);
        assert!(slip.contains(warning), "{text}: {slip}");
        assert!(!mended.contains(['⚠', '×']) && !mended.contains(warning), "{text}: {mended}");
    }
}

#[test]
fn a_slip_that_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder.run("check fixed.rl -f 'lid = Shut'").refuses("compare with `==`");
    let unwrapped = "<property><id>a</id><formula><is-fireable>t</is-fireable></formula></property>";
    for (properties, reason) in [("", "is empty"), (unwrapped, "a <transition> around each name")] {
        folder
            .write("a.net", "pl p (1) tr t p -> p")
            .write("a.xml", format!("<property-set>{properties}</property-set>"));
        folder.run("check a.net -p a.xml").refuses(reason);
    }
}

#[test]
fn a_float_does_not_divide_as_an_integer() {
    for (kind, status) in [("float", 1), ("integer", 0)] {
        let text = format!("module M: output O; constant T = 1 : {kind}; if T / 2 > 0 then emit O end end module");
        Folder::new().write("a.strl", text).run("check a.strl -f 'never emitted(O)'").exits(status);
    }
}
