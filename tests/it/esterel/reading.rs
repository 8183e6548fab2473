//! Modules, data, and what is refused.

use super::{load, module, outputs, refused};

#[test]
fn a_run_binds_signals_and_constants_by_name_or_by_renaming() {
    let text = "module Main: input A, B; output O, P; constant N = 1 + 1 : integer;
        run Count [signal A / I; constant N / LIMIT] || run Second / Count [signal tick / I, P / O; constant 3 / LIMIT]
        end module
        %{ a comment
        on two lines }%
        module Count: input I; output O; constant LIMIT : integer; await LIMIT I; emit O.";
    assert_eq!(outputs(text, "A;A;A;"), ";;O;P");
}

#[test]
fn booleans_are_interpreted_and_other_data_is_a_choice() {
    let toggle =
        "var on := false : boolean in every A do on := (on = false); if on then emit O else emit P end end end";
    assert_eq!(outputs(&module(toggle), ";A;;A;A"), ";O;;P;O");
    let data = "module M: input V : integer; output O := 0 : combine integer with +, P; type T;
        sensor S : float; function f(integer, T) : boolean; procedure p(boolean)(); constant K : T;
        var n := 0 : integer, b := false : boolean in
          if f(?V, K) or ?S > 1.5e3f then emit O(n + 1) end; call p(b)(); if b then emit P end
        end var end module";
    assert_eq!(outputs(data, ""), "");
    let model = load(data).unwrap();
    let asked = |choice: &[bool]| {
        let guesses = model.controller().unwrap().guesses(&model.net().initial(), choice);
        guesses.into_iter().map(|(span, _)| span.text().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(asked(&[false; 4]), ["f(?V, K)", "?S > 1.5e3f", "b"]);
    assert_eq!(asked(&[false, true, false, false]), ["f(?V, K)", "b"]);
}

#[test]
fn faults_are_named() {
    for (body, reason) in [
        ("present pre(A) then emit O end", "`pre` is not supported"),
        ("exec T()() return A", "`exec` is not supported"),
        ("do halt watching A", "`do ... watching` is not supported"),
        ("emit O emit P", "unexpected `emit`"),
        ("emit o", "did you mean `O`?"),
        ("emit A", "`A` cannot be emitted"),
        ("exit T", "no trap is called `T`"),
        ("trap T in exit T handle T do exit T end", "cannot exit its own trap"),
        ("signal S, S in halt end", "declared twice"),
        ("var x := true : boolean in x := false || if x then halt end end", "share the variable `x`"),
        ("if 1 then halt end", "a boolean is needed"),
        ("suspend halt when 2 A", "takes no count"),
        ("run M", "runs itself"),
        ("run N", "no module is called `N`"),
        ("run N end module module N: input I; halt", "needs a signal `I`"),
        ("run N [signal A / I] end module module N: halt", "declares no `I`"),
        ("halt end module module N: halt", "several modules could be the main one"),
    ] {
        refused(&module(body), reason);
    }
}

#[test]
fn deep_and_exploding_programs_are_refused() {
    let nested = |depth| module(&format!("{} pause {}", "every A do ".repeat(depth), "end ".repeat(depth)));
    let deep = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        assert_eq!(outputs(&nested(190), "A;A"), ";");
        refused(&nested(100_000), "200 levels");
    });
    deep.unwrap().join().unwrap();
    let doubling: String = (0..40).map(|at| format!("module M{at}: run M{0}; run M{0} end\n", at + 1)).collect();
    refused(&(doubling + "module M40: pause end"), "longer than the limit");
}
