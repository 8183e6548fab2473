//! Inputs of any size, apart from the models on which the engines are compared with their peers.

use itertools::Itertools;

pub const INVARIANTS: &str = "apart = never running(tip0) and running(tip1)
stowed = never running(drive0) and running(pick1)";

pub const TEMPORAL: &str = "fair skills
empties = always possible basket0 == Empty
ends = running(tip1) leads to bin0 == Free
fills = running(pick1) leads to basket1 == Full";

/// Fruit pickers with three skills each, who share bins and the weather. If `faulty`, rain leaves one's arm out.
pub fn orchard(pickers: usize, faulty: bool) -> String {
    let resource = |name: String, first: &str, others: &str| {
        format!("resource {name} {{ state {{ {first} {others} }} initial {first} transition all }}\n")
    };
    let picker = |i: usize| {
        let (bin, stow) = (format!("bin{}", i / 2), format!("effect arm{i} -> Stowed"));
        let in_rain = if faulty && i == pickers / 2 { "" } else { &stow };
        let skills = format!(
            "event spill{i} {{ guard basket{i} == Full and spot{i} == Lane  effect basket{i} -> Empty }}
            skill pick{i} {{
                precondition ready: arm{i} == Stowed and spot{i} == Tree and sky == Dry
                start arm{i} -> Out
                invariant dry {{ guard sky == Dry  {in_rain} }}
                interrupt {{ {stow} }}
                success picked {{ effect {{ arm{i} -> Stowed  basket{i} -> Full }} }}
            }}
            skill drive{i} {{
                precondition ready: arm{i} == Stowed
                start spot{i} -> Lane
                interrupt {{ effect spot{i} -> Lane }}
                success at_tree {{ effect spot{i} -> Tree }}
                success at_bin {{ effect spot{i} -> Bin }}
            }}
            skill tip{i} {{
                precondition ready: spot{i} == Bin and {bin} == Free and basket{i} == Full
                start {bin} -> Used
                invariant there {{ guard spot{i} == Bin  effect {bin} -> Free }}
                interrupt {{ effect {bin} -> Free }}
                success tipped {{ effect {{ {bin} -> Free  basket{i} -> Empty }} }}
            }}\n"
        );
        let own = [("arm", "Stowed", "Out"), ("basket", "Empty", "Full"), ("spot", "Tree", "Lane Bin")];
        let shared = if i.is_multiple_of(2) { resource(bin, "Free", "Used") } else { String::new() };
        shared + &own.map(|(name, first, others)| resource(format!("{name}{i}"), first, others)).concat() + &skills
    };
    let weather = "event rain { guard sky == Dry  effect sky -> Rain }
        event clear { guard sky == Rain  effect sky -> Dry }";
    let pickers = (0..pickers).map(picker).join("");
    format!("skillset orchard {{\n{}{weather}\n{pickers}}}\n", resource("sky".to_owned(), "Dry", "Rain"))
}

/// A thousand actions that any orchard can take.
pub fn actions() -> impl Iterator<Item = &'static str> {
    ["pick0.start", "pick2.start", "pick0.success.picked", "rain", "clear"].into_iter().cycle().take(1000)
}

/// A Tina net: a line of presses, each of which needs the die that it shares with the next.
pub fn presses(count: usize) -> String {
    let press = |i: usize| {
        let next = i + 1;
        format!("pl idle{i} (1)\npl die{i} (1)\ntr take{i} idle{i} die{i} die{next} -> busy{i}\n")
            + &format!("tr give{i} busy{i} -> idle{i} die{i} die{next}\n")
    };
    (0..count).map(press).join("") + &format!("pl die{count} (1)\n")
}

/// An Esterel program that waits for many signals under a reset.
pub fn controller(signals: usize) -> String {
    let [inputs, waits] = [("", ", "), ("await ", " || ")]
        .map(|(word, between)| (0..signals).map(|signal| format!("{word}A{signal}")).join(between));
    format!("module wait: input R, {inputs}; output O; loop [{waits}]; emit O each R end module")
}

/// A boat that holds its course against a current for some steps.
pub const FERRY: &str = "const steps = 100
const gain = 0.3
const start = 0
Boat<y> = Out<offset, y> ; In<rudder><u> ; Ran<normal(0.05, 0.2)><drift> ; Delay<1> ; Boat<y + u + drift>
Helm<n> = In<offset><y> ; (Lte<n, 0> | Gtr<n, 0> ; Out<rudder, -gain * y> ; Helm<n - 1>)
system Helm<steps> # Boat<start>
guarantee lands: P(stops within steps and abs(Boat.y) <= 0.7) >= 0.9";

/// A mission for the first two pickers of `orchard.rl`, with `invariants.props`.
pub const HARVEST: &str = "import \"orchard.rl\"
import \"invariants.props\"
const rounds = 3
skill orchard.pick0 { success.picked after uniform(20, 40) }
skill orchard.drive0 { success.at_bin after 10 }
skill orchard.drive1 { success.at_tree after exponential(15) }
event orchard.rain rate 0.0001
event orchard.clear rate 0.01
Round<n> = Lte<n, 0> else (await orchard.sky == Dry ; orchard.pick0 else Stop) ; orchard.drive1 ; Round<n - 1>
system Round<rounds> ; orchard.drive0
guarantee done: P(stops within 100 * rounds and keeps apart) >= 0.9";

pub fn trials(count: usize) -> String {
    let row = |trial: usize| format!("{trial},{}\n", if trial.is_multiple_of(7) { "no" } else { "yes" });
    "trial,success\n".to_owned() + &(0..count).map(row).join("")
}

/// A square floor with known and hidden crates, and as many goals as robots.
pub fn scenario(side: usize, robots: usize) -> String {
    let mut cells = [("R", robots), ("G", robots), ("x", side * side / 25), ("#", side * side / 25)]
        .map(|(mark, count)| mark.repeat(count))
        .concat()
        .into_bytes();
    cells.resize(side * side, b'.');
    fastrand::Rng::with_seed(1).shuffle(&mut cells);
    format!("grid = \"\"\"\n{}\n\"\"\"\n", cells.chunks(side).map(String::from_utf8_lossy).join("\n"))
}
