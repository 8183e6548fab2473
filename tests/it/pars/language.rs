//! The rules of the language, on systems that have no chance in them.

use skillcheck::pars::Mission;
use skillcheck::report::Verdict;
use skillcheck::source::Source;

use super::{assess, both, sampler};

/// Checks that both methods find a claim certain.
#[track_caller]
fn surely(mission: &str, claim: &str) {
    let result = assess(&format!("{mission}\nguarantee g: P({claim}) >= 0.5"), &both(20));
    let found = (result.sampler.unwrap().probability, result.filter.unwrap().probability);
    assert_eq!(found, (1.0, 1.0), "{mission}: {claim}");
}

#[test]
fn operators_bind_in_their_order() {
    surely("system Abort ; Stop | Stop", "stops within 0");
    surely("system Delay<1> ; Abort # Delay<2> | Delay<3> ; Abort", "aborts within 3 and not aborts within 2.9");
    surely("system Abort # Stop", "aborts within 0");
    surely("system Out<c, 1> # In<c><x> ; Abort", "stops within 0");
}

#[test]
fn time_is_counted_in_whole_microseconds() {
    let tick = "Tick<n> = Lte<n, 0> | Gtr<n, 0> ; Delay<0.1> ; Tick<n - 1>  system Tick<100>";
    surely(tick, "stops within 10 and not stops within 9.999999");
}

#[test]
fn a_guarantee_reads_the_latest_call_by_its_own_limit() {
    let count = "Count<n> = Delay<1> ; Count<n + 1>";
    surely(&format!("{count} system Delay<3> # Count<0>"), "stops within 3 and Count.n == 2");
    surely(&format!("{count} system Count<0> # Delay<3>"), "stops within 3 and Count.n == 3");
    surely(&format!("{count} system Count<0>"), "not stops within 7.5 and Count.n == 7");
    surely(&format!("{count} system Delay<1>"), "stops within 1 and not Count.n == 0");
}

#[test]
fn values_are_computed() {
    for (expression, value) in [
        ("1 + 2 * 3 - 8 / 4 / 2", "6"),
        ("-2^2 + 2^-1", "-3.5"),
        ("norm([3, 4]) + dot([1, 2], [3, 4])", "16"),
        ("2 * [1, 2] - [1, 1] / 2", "[1.5, 3.5]"),
        ("[[1, 2], [3, 4]][1][0]", "3"),
        ("[min(3, 1, 2), max([3, 5]), clamp(7, 0, 2), mod(-1, 3)]", "[1, 5, 2, 2]"),
        ("unit([0, 0]) + unit([0, -2])", "[0, -1]"),
        ("double(later)", "8"),
    ] {
        surely(
            &format!("function double(x) = 2 * x  const later = 4  system Eq<{expression}, {value}>"),
            "stops within 0",
        );
    }
}

#[test]
fn an_index_may_vary() {
    let tour = "const stops = [[1, 0], [2, 5], [4, 1]]
                Tour<i, sum> = Gte<i, 3> | Lss<i, 3> ; Delay<1> ; Tour<i + 1, sum + stops[i]>  system Tour<0, [0, 0]>";
    surely(tour, "stops within 3 and Tour.sum == [7, 6]");
}

#[test]
fn ports_are_renamed_and_inherited() {
    let relay = "Send = Out<out, 7>  Source()(out) = Send  Double(from)(to) = In<from><x> ; Out<to, 2 * x>";
    surely(&format!("{relay} system (Source()(a) | Double(a)(b)) ; Abort | In<b><y> ; Eq<y, 14>"), "stops within 0");
}

#[test]
fn processes_give_results() {
    let split = "Split<x><half, rest> = Delay<1> ; Let<x / 2><half> ; Let<x - 1><rest>";
    surely(&format!("{split} system Split<8><a, b> ; Split<a><a, c> ; Eq<[a, b, c], [2, 7, 3]>"), "stops within 2");
}

#[test]
fn recursion_may_be_deep_or_take_no_time() {
    let count = "Count<n> = Lte<n, 0> | Gtr<n, 0> ; Count<n - 1>  system Count<100000>";
    surely(count, "stops within 0 and Count.n == 0");
    let nest = "Nest<n> = Lte<n, 0> | Gtr<n, 0> ; Delay<1> ; Nest<n - 1> ; Delay<1>  system Nest<40>";
    surely(nest, "stops within 80 and not stops within 79");
}

#[test]
fn a_machine_follows_its_first_trigger() {
    let machine = "Work<n> = Delay<1> ; Work<n + 1>
        machine Shift<length> {
            state Busy: Work<0>  when Delay<length> -> Resting  when Delay<9> -> Failed
            state Resting: Delay<2>
            state Failed: Abort
        }";
    surely(&format!("{machine} system Shift<3>"), "stops within 5 and not stops within 4.9 and Work.n == 2");
    surely(&format!("{machine} system Shift<30>"), "aborts within 9");
}

#[test]
fn many_clocks_do_not_multiply() {
    let clocks: String = (1..=7).map(|n| format!(" # Tick<1.{n}>")).collect();
    let ticks = "Tick<t> = Delay<t> ; Tick<t>  Count<n> = Delay<0.7> ; Count<n + 1>";
    surely(&format!("{ticks} system Count<0> {clocks} # Delay<7>"), "stops within 7 and Count.n == 10");
}

#[test]
fn many_independent_tests_do_not_multiply() {
    let coin = "Coin = Ran<uniform(0, 1)><u> ; (Lss<u, 0.5> | Gte<u, 0.5>)";
    let text = format!("{coin} system {} guarantee g: P(stops within 0) >= 0.5", vec!["Coin"; 60].join(" ; "));
    let result = assess(&text, &both(100));
    assert_eq!(result.sampler.unwrap().probability, 1.0);
    assert!(result.filter.unwrap().probability > 1.0 - 1e-9);
}

#[test]
fn verdicts_come_from_the_interval() {
    let verdict = |claim: &str| {
        assess(
            &format!("system Ran<uniform(0, 1)><u> ; Lss<u, 0.7> guarantee g: P(stops within 1) {claim}"),
            &sampler(2000, 0),
        )
        .verdict
    };
    let found = [">= 0.6", ">= 0.7", ">= 0.8", "<= 0.8", "< 0.6"].map(verdict);
    assert_eq!(found, [Verdict::Holds, Verdict::Unknown, Verdict::Violated, Verdict::Holds, Verdict::Violated]);
    let endless = "Loop<x> = Delay<100> ; Loop<x>  system Loop<1>  guarantee g: P(Loop.x > 0) >= 0.5";
    assert_eq!(assess(endless, &both(100)).verdict, Verdict::Unknown);
}

#[test]
fn imports_load_once_and_settings_replace_constants() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("wait.pars", "import \"main.pars\"  const pause = 2 * unit_time  Wait = Delay<pause>");
    write(
        "main.pars",
        "import \"wait.pars\" import \"./wait.pars\" const unit_time = 1 system Wait guarantee g: P(stops within 3) >= 0.5",
    );
    let verdict = |value: &str| {
        let source = Source::read(&folder.path().join("main.pars")).unwrap();
        Mission::read(&source, &[("unit_time".into(), value.into())]).unwrap().predict(&both(50)).unwrap().verdict()
    };
    assert_eq!([verdict("3 / 2"), verdict("2")], [Verdict::Holds, Verdict::Violated]);
}
