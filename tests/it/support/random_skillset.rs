//! Seeded random skillsets, as `.rl` text in mixed dialects and as a [`Manager`] that means the same.
//!
//! Skillsets are `m0`, `m1`; resources `r0`, ... with states `S0`, ...; events `e0`, ...; skills `s0`, .... Few
//! resources are shared among many invariants, so that one stop often brings on others, earlier skills' too.

use std::ops::Range;

use fastrand::Rng;

use super::manager::{Effects, Ending, Expr, Guarded, Manager, Resource, Skill};

/// A model of at most a few thousand states.
pub fn random_skillset(seed: u64) -> (String, Manager) {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        manager: Manager::default(),
        resources: 0..0,
        tangled: seed.is_multiple_of(3),
    };
    let text = match writer.rng.u32(0..5) {
        0 => writer.skillset(2, 2) + &writer.skillset(2, 2),
        _ => writer.skillset(4, 4),
    };
    (text, writer.manager)
}

struct Writer {
    rng: Rng,
    manager: Manager,
    /// Those of the skillset at hand.
    resources: Range<usize>,
    /// Whether every skill starts freely and has an invariant, which makes for long chains of stops.
    tangled: bool,
}

impl Writer {
    fn skillset(&mut self, most_resources: usize, most_skills: usize) -> String {
        let name = format!("m{}", self.manager.skillsets.len());
        self.resources = self.resources.end..self.resources.end + self.rng.usize(most_resources / 2..=most_resources);
        let resources = self.resources.clone().map(|number| self.resource(&name, number)).collect();
        let mut events = Vec::new();
        for number in 0..self.rng.usize(0..=most_resources) {
            let (text, event) = self.guarded(&name, &format!("e{number}"), 1);
            events.push(text);
            self.manager.events.push(event);
        }
        let count = if self.tangled { most_skills } else { self.rng.usize(most_skills / 2..=most_skills) };
        let skills: String = (0..count).map(|number| self.skill(&name, number)).collect();
        let mut sections = [self.section("resource", resources), self.section("event", events), skills];
        self.rng.shuffle(&mut sections);
        self.manager.skillsets.push(name.clone());
        format!("skillset {name} {{\n{}}}\n", sections.concat())
    }

    /// `keyword X` for each item, or one block.
    fn section(&mut self, keyword: &str, items: Vec<String>) -> String {
        if self.rng.bool() {
            format!("{keyword} {{ {} }}\n", items.join("\n"))
        } else {
            items.iter().map(|item| format!("{keyword} {item}\n")).collect()
        }
    }

    fn resource(&mut self, skillset: &str, number: usize) -> String {
        let size = if self.tangled { 3 } else { [1, 2, 2, 2, 2, 3, 3, 4][self.rng.usize(0..8)] };
        let initial = self.rng.u32(0..size);
        let pairs = (0..size).flat_map(|from| (0..size).map(move |to| (from, to)));
        let transitions: Option<Vec<_>> =
            (self.rng.u32(0..3) == 0).then(|| pairs.filter(|_| self.rng.bool()).collect());
        let arcs = match &transitions {
            Some(pairs) => pairs.iter().map(|(from, to)| format!("S{from} -> S{to}")).collect(),
            None => vec!["all".to_owned()],
        };
        let states = self.section("state", (0..size).map(|state| format!("S{state}")).collect());
        self.manager.resources.push(Resource { name: format!("{skillset}.r{number}"), size, initial, transitions });
        format!("r{number} {{ {states} initial S{initial} {} }}", self.section("transition", arcs))
    }

    fn pair(&mut self) -> (usize, u32) {
        let resource = self.rng.usize(self.resources.clone());
        (resource, self.rng.u32(0..self.manager.resources[resource].size))
    }

    fn expr(&mut self, depth: u32) -> Expr {
        let choice = self.rng.u32(0..if depth == 0 { 12 } else { 20 });
        let mut part = || Box::new(self.expr(depth - 1));
        match choice {
            12 => Expr::Constant(self.rng.bool()),
            13 => Expr::Not(part()),
            14 | 15 => Expr::And(part(), part()),
            16 | 17 => Expr::Or(part(), part()),
            18 | 19 => Expr::Implies(part(), part()),
            _ => {
                let (resource, state) = self.pair();
                if choice < 5 && !self.tangled {
                    Expr::Is(resource, state)
                } else {
                    Expr::Not(Expr::Is(resource, state).into())
                }
            }
        }
    }

    fn effects(&mut self, keyword: &str, least: usize) -> (String, Effects) {
        let effects: Effects = (0..self.rng.usize(least..3)).map(|_| self.pair()).collect();
        let items = effects.iter().map(|(resource, state)| format!("r{resource} -> S{state}")).collect();
        (self.section(keyword, items), effects)
    }

    fn guarded(&mut self, prefix: &str, name: &str, least_effects: usize) -> (String, Guarded) {
        let (guard, (written, effects)) = (self.expr(2), self.effects("effect", least_effects));
        let text = format!("{name} {{ guard {} {written} }}", print(&guard, 0));
        (text, Guarded { name: format!("{prefix}.{name}"), guard, effects })
    }

    fn ending(&mut self, name: String, from: u32) -> (String, Ending) {
        let (written, effects) = self.effects("effect", 0);
        let postconditions: Vec<_> = (0..self.rng.usize(0..6).saturating_sub(3)).map(|_| self.expr(1)).collect();
        let promises = self.section("postcondition", postconditions.iter().map(|expr| print(expr, 0)).collect());
        (promises + &written, Ending { name, from, effects, postconditions })
    }

    fn skill(&mut self, skillset: &str, number: usize) -> String {
        let name = format!("{skillset}.s{number}");
        let count = if self.tangled { 0 } else { self.rng.usize(0..4).saturating_sub(1) };
        let preconditions: Vec<_> = (0..count).map(|_| self.expr(2)).collect();
        let items = preconditions.iter().enumerate().map(|(at, expr)| format!("p{at}: {}", print(expr, 0))).collect();
        let (written, start) = self.effects("start", 0);
        let mut parts = vec![written, self.section("precondition", items)];
        let prefix = format!("{name}.invariant");
        let (items, invariants) =
            (0..self.rng.usize(self.tangled.into()..3)).map(|at| self.guarded(&prefix, &format!("i{at}"), 0)).unzip();
        parts.push(self.section("invariant", items));
        let mut endings = Vec::new();
        for keyword in ["success", "failure"] {
            let mut items = Vec::new();
            for at in 0..self.rng.usize(0..3) {
                let (body, ending) = self.ending(format!("{name}.{keyword}.e{at}"), 1);
                items.push(format!("e{at} {{ {body} }}"));
                endings.push(ending);
            }
            parts.push(self.section(keyword, items));
        }
        let styles =
            [("interrupt", 1, "interrupting false"), ("interrupted", 2, "interrupting true"), ("interrupted", 2, "")];
        if let Some((action, from, flag)) = styles.get(self.rng.usize(0..5)) {
            let (body, ending) = self.ending(format!("{name}.{action}"), *from);
            parts.push(format!("interrupt {{ {flag} {body} }}\n"));
            endings.push(ending);
        } else {
            endings.push(Ending {
                name: format!("{name}.interrupt"),
                from: 1,
                effects: Vec::new(),
                postconditions: Vec::new(),
            });
        }
        self.rng.shuffle(&mut parts);
        self.manager.skills.push(Skill { name, preconditions, start, invariants, endings });
        format!("skill s{number} {{\n{}}}\n", parts.concat())
    }
}

/// Writes an expression with only the brackets that it needs, where operators looser than `context` need them.
pub fn print(expr: &Expr, context: u32) -> String {
    let (level, operator, left, right) = match expr {
        Expr::Constant(value) => return value.to_string(),
        Expr::Is(resource, state) => return format!("r{resource} == S{state}"),
        Expr::Not(inner) => match **inner {
            Expr::Is(resource, state) if state > 0 => return format!("r{resource} != S{state}"),
            _ => return format!("not {}", print(inner, 3)),
        },
        Expr::Implies(left, right) => (0, "=>", left, right),
        Expr::Or(left, right) => (1, "or", left, right),
        Expr::And(left, right) => (2, "and", left, right),
    };
    let text = format!("{} {operator} {}", print(left, level), print(right, level + 1));
    if level < context { format!("({text})") } else { text }
}
