//! Other versions of a [`Manager`], and their text.

use fastrand::Rng;
use itertools::Itertools;

use crate::support::manager::{Effects, Expr, Guarded, Manager};
use crate::support::random_skillset::print;

fn last(name: &str) -> &str {
    name.rsplit('.').next().unwrap()
}

/// Writes a manager, with all that may come in any order shuffled.
pub fn text(manager: &Manager, random: &mut Rng) -> String {
    let mut shuffled = |mut items: Vec<String>| {
        random.shuffle(&mut items);
        items.join(" ")
    };
    let effects = |list: &Effects| list.iter().map(|(resource, state)| format!("r{resource} -> S{state}")).join(" ");
    let guarded = |it: &Guarded| {
        format!("{} {{ guard {} effect {{ {} }} }}", last(&it.name), print(&it.guard, 0), effects(&it.effects))
    };
    let mut text = String::new();
    for skillset in &manager.skillsets {
        let mut parts = Vec::new();
        for resource in manager.resources.iter().filter(|it| it.name.starts_with(skillset) && it.size > 0) {
            let states = shuffled((0..resource.size).map(|state| format!("S{state}")).collect());
            let arcs =
                resource.transitions.as_ref().map(|all| all.iter().map(|(a, b)| format!("S{a} -> S{b}")).join(" "));
            let (name, arcs) = (last(&resource.name), arcs.map_or("all".to_owned(), |arcs| format!("{{ {arcs} }}")));
            parts.push(format!(
                "resource {name} {{ state {{ {states} }} initial S{} transition {arcs} }}",
                resource.initial
            ));
        }
        parts.extend(
            manager.events.iter().filter(|it| it.name.starts_with(skillset)).map(|it| format!("event {}", guarded(it))),
        );
        text += &format!("skillset {skillset} {{ {}\n", shuffled(parts));
        for skill in manager.skills.iter().filter(|it| it.name.starts_with(skillset)) {
            let preconditions = skill.preconditions.iter().enumerate();
            let mut parts: Vec<_> =
                preconditions.map(|(at, it)| format!("precondition p{at}: {}", print(it, 0))).collect();
            parts.push(format!("start {{ {} }}", effects(&skill.start)));
            parts.push(format!("invariant {{ {} }}", skill.invariants.iter().map(guarded).join(" ")));
            for ending in &skill.endings {
                let promises =
                    ending.postconditions.iter().map(|it| format!("postcondition {}", print(it, 0))).join(" ");
                let head = match ending.name[skill.name.len() + 1..].replace('.', " ").as_str() {
                    "interrupt" if ending.effects.is_empty() && promises.is_empty() => continue,
                    "interrupt" => "interrupt { interrupting false".to_owned(),
                    "interrupted" => "interrupt {".to_owned(),
                    named => format!("{named} {{"),
                };
                parts.push(format!("{head} {promises} effect {{ {} }} }}", effects(&ending.effects)));
            }
            text += &format!("skill {} {{ {} }}\n", last(&skill.name), shuffled(parts));
        }
        text += "}\n";
    }
    // A resource is written under its position, which is its name unless it has been renamed.
    manager
        .resources
        .iter()
        .enumerate()
        .fold(text, |text, (at, it)| text.replace(&format!("r{at} "), &format!("{} ", last(&it.name))))
}

/// The manager without each precondition, invariant, guard and effect, each with the kind and the subject of that.
pub fn removals(manager: &Manager) -> Vec<(&'static str, String, Manager)> {
    let mut all = Vec::new();
    let mut add = |kind, subject: &str, count: usize, remove: &dyn Fn(&mut Manager, usize)| {
        for at in 0..count {
            let mut mutant = manager.clone();
            remove(&mut mutant, at);
            all.push((kind, subject.replace('#', &at.to_string()), mutant));
        }
    };
    for (e, event) in manager.events.iter().enumerate() {
        add("Guard", &event.name, 1, &|it, _| it.events[e].guard = Expr::Constant(true));
        add("Effect", &event.name, event.effects.len(), &|it, at| _ = it.events[e].effects.remove(at));
    }
    for (s, skill) in manager.skills.iter().enumerate() {
        let (preconditions, start) = (format!("{}.precondition.p#", skill.name), format!("{}.start", skill.name));
        add("Precondition", &preconditions, skill.preconditions.len(), &|it, at| {
            _ = it.skills[s].preconditions.remove(at)
        });
        add("Effect", &start, skill.start.len(), &|it, at| _ = it.skills[s].start.remove(at));
        for (i, Guarded { name, effects, .. }) in skill.invariants.iter().enumerate() {
            add("Invariant", name, 1, &|it, _| _ = it.skills[s].invariants.remove(i));
            add("Effect", name, effects.len(), &|it, at| _ = it.skills[s].invariants[i].effects.remove(at));
        }
        for (e, ending) in skill.endings.iter().enumerate() {
            add("Effect", &ending.name, ending.effects.len(), &|it, at| _ = it.skills[s].endings[e].effects.remove(at));
        }
    }
    all
}

/// One random change. A removed resource keeps its position, with no states.
pub fn mutant(manager: &Manager, random: &mut Rng) -> Manager {
    let (mut mutant, at) = (manager.clone(), random.usize(..manager.resources.len()));
    match random.u32(0..10) {
        0 if !manager.events.is_empty() => _ = mutant.events.remove(random.usize(..manager.events.len())),
        1 if !manager.skills.is_empty() => _ = mutant.skills.remove(random.usize(..manager.skills.len())),
        2 => random.shuffle(&mut mutant.skills),
        3 => mutant.resources[at].name += "x",
        4 => remove_resource(&mut mutant, at),
        5 => mutant.resources[at].transitions = None,
        _ => mutant = random.choice(removals(manager)).map_or(mutant, |(.., mutant)| mutant),
    }
    mutant
}

fn remove_resource(manager: &mut Manager, gone: usize) {
    fn fix(expr: &mut Expr, gone: usize, value: u32) {
        match expr {
            Expr::Is(resource, state) if *resource == gone => *expr = Expr::Constant(*state == value),
            Expr::Not(inner) => fix(inner, gone, value),
            Expr::And(a, b) | Expr::Or(a, b) | Expr::Implies(a, b) => {
                [a, b].into_iter().for_each(|it| fix(it, gone, value))
            }
            Expr::Is(..) | Expr::Constant(_) => {}
        }
    }
    let value = manager.resources[gone].initial;
    manager.resources[gone].size = 0;
    let clear = |conditions: &mut [Expr], effects: &mut Effects| {
        conditions.iter_mut().for_each(|it| fix(it, gone, value));
        effects.retain(|effect| effect.0 != gone);
    };
    let clear_guarded = |it: &mut Guarded| clear(std::slice::from_mut(&mut it.guard), &mut it.effects);
    manager.events.iter_mut().for_each(clear_guarded);
    for skill in &mut manager.skills {
        clear(&mut skill.preconditions, &mut skill.start);
        skill.invariants.iter_mut().for_each(clear_guarded);
        skill.endings.iter_mut().for_each(|it| clear(&mut it.postconditions, &mut it.effects));
    }
}
