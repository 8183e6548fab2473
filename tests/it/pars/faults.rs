//! Wrong missions, and those past a limit, get an error at the right place.

use skillcheck::pars::Analysis;

use super::{both, predict};

#[track_caller]
fn refused(text: &str, message: &str, place: &str) {
    for analysis in [both(100), Analysis { runs: None, ..both(1) }] {
        let error = predict(text, &analysis).err().unwrap_or_else(|| panic!("no error in {text}"));
        assert!(error.to_string().contains(message), "{error}");
        let found = error.0[0].span().map_or("", |span| span.text());
        assert!(place == "*" || found == place, "{error} at `{found}`");
    }
}

#[test]
fn syntax_and_names() {
    refused("A = Stop ;\nsystem A", "unexpected `system`", "system");
    refused("A = Stop", "no `system` line", "");
    refused("Robot = Stop system Robt", "did you mean `Robot`?", "Robt");
    refused("const speed = 1 system Delay<sped>", "did you mean `speed`?", "sped");
    refused("system (In<c><x> | Stop) ; Delay<x>", "never leaves a branch", "x");
    refused("A = Stop A = Abort system A", "defined twice", "A");
    refused("A<x> = Stop system A<1, 2>", "takes 1 argument", "A<1, 2>");
    refused("A<x><y> = Stop system A<1>", "has no value", "y");
    refused("system Ran<3><x>", "not a distribution", "3");
    refused("system Out<1, 1>", "not a port", "1");
    refused("import behaviors system Stop", "did you mean `behaviours`?", "behaviors");
    refused("machine M { state A: Stop when Stop -> B } system M", "unknown state", "B");
    refused("A<x> = Stop system A<1> guarantee g: P(A.y > 0) >= 0.5", "unknown parameter", "y");
    refused("system Stop guarantee g: P(stops within 1) >= 85", "not a probability", "85");
}

#[test]
fn types_and_sizes() {
    refused("system Out<c, [1, 2] + 1>", "a vector of 2 and a number", "[1, 2] + 1");
    refused("system Delay<[1, 2]>", "expected a number", "[1, 2]");
    refused("system Lss<[1], [2]>", "no order", "Lss<[1], [2]>");
    refused("system Out<c, [1, 2]> | In<c><v> ; Delay<v[2]>", "no element 2", "v[2]");
    refused("system Ran<normal(0, 1)><z> ; Gtr<z, 50> ; Delay<1> ; Eq<z, [1, 2]>", "cannot take", "Eq<z, [1, 2]>");
    refused("const a = 1 / 0 system Stop", "no finite value", "1 / 0");
}

#[test]
fn faults_of_a_run() {
    refused("system Out<c, 1> | Out<c, 2> | In<c><x>", "two writers", "Out<c, 2>");
    refused("system In<c><x> | Delay<1> ; In<c><y>", "two readers", "In<c><y>");
    refused("system Delay<1> ; In<a><x> | Out<b, 1>", "deadlock", "In<a><x>");
    refused("A = Stop ; A system A", "million moves", "Stop");
    refused("A<x> = Delay<1> system A<1> | A<2> guarantee g: P(A.x > 0) >= 0.5", "two instances", "Delay<1>");
    refused("system Ran<normal(0, 1)><t> ; Delay<t>", "negative", "Delay<t>");
    refused("system Ran<normal(0, -1)><t>", "negative", "Ran<normal(0, -1)><t>");
    refused("system Ran<normal(0, 1)><x> ; Lss<sqrt(x), 1>", "not a number", "Lss<sqrt(x), 1>");
}

#[test]
fn a_fault_that_no_run_reaches_is_none() {
    let text =
        "system Ran<uniform(0, 1)><u> ; (Lss<u, 2> | Gte<u, 2> ; In<c><x>) guarantee g: P(stops within 1) >= 0.5";
    assert!(predict(text, &both(100)).is_ok());
}

#[test]
fn limits() {
    refused("A = A system A", "limit of 2000 calls", "A");
    refused("A = A | A system A", "limit of 2000 calls", "A");
    refused("A = Delay<1> ; (A | A) system A", "limit of 2000", "*");
    refused("const a = b const b = a system Stop", "in terms of itself", "*");
    refused("A<v> = Delay<1> ; A<[v, v]> system A<0>", "limit of 4096 numbers", "[v, v]");
    refused(&format!("system {}Stop{}", "(".repeat(300), ")".repeat(300)), "nests deeper", "(");
    refused(&format!("system Stop guarantee g: P({}) > 0", ["stops within 1"; 101].join(" or ")), "100 times", "*");
    refused(&format!("system Ran<mixture({})><x>", ["1, normal(0, 1)"; 2001].join(", ")), "2000 parts", "mixture");
    let doubling: String = (0..60).map(|n| format!("function f{}(x) = f{n}(x) + f{n}(x + 1)\n", n + 1)).collect();
    refused(&format!("function f0(x) = x {doubling} system Delay<f60(0)>"), "operations", "*");
}

#[test]
fn long_flat_text_is_no_trouble() {
    let (sum, steps) = (vec!["t"; 20_000].join(" + "), vec!["Stop"; 20_000].join(" ; "));
    assert!(predict(&format!("system Ran<uniform(0, 1)><t> ; Gtr<{sum}, 1> ; {steps}"), &both(10)).is_ok());
}
