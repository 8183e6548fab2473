//! What a mission says of its skillsets: `skill` and `event` lines, and the properties that guarantees name.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::files::File;
use super::syntax::{Rule, Tree};
use super::{Reader, Result, every, unknown};
use crate::logic::names::{self, Name, Names, list};
use crate::pars::program::{Act, Duration, Kind, Monitor, NodeId, Outcome, Process, Skills, linear};
use crate::skillset::{EndingKind, Input, Interrupt};
use crate::source::{Diagnostic, Error, Source, Span, suggest};

/// The most events a second. Time is counted in microseconds.
const MAX_RATE: f64 = 1000.0;

#[derive(Default)]
pub struct Descriptions<'a> {
    pub names: Option<Names>,
    /// The `skill` line of each skill.
    pub lines: Vec<Option<&'a Tree>>,
    /// The ports that definitions list. They may stand for skillsets.
    pub listed: FxHashSet<&'a str>,
    /// The skill whose line is being read.
    pub current: Option<usize>,
}

fn items(files: &[File], rule: Rule) -> impl Iterator<Item = &Tree> {
    files.iter().flat_map(move |file| file.tree.all(rule))
}

pub fn no_skillset(span: &Span) -> Diagnostic {
    let error = Diagnostic::error("the mission imports no skillset").at(span, "this needs one");
    error.help("add a line such as `import \"robot.rl\"`".to_owned())
}

/// For each of `count` things, the line that names it or else the one whose pattern matches it.
fn assign<'a>(
    lines: impl Iterator<Item = &'a Tree>,
    count: usize,
    matching: impl Fn(&Name) -> Result<Vec<usize>>,
) -> Result<Vec<Option<&'a Tree>>> {
    let (mut assigned, is_wild) = (vec![None; count], |line: &Tree| line.name().text().contains('*'));
    for line in lines.sorted_by_key(|line| is_wild(line)) {
        let span = &line.name().span;
        for at in matching(&Name { text: span.text().to_owned(), span: span.clone() })? {
            let first: &Tree = assigned[at].get_or_insert(line);
            if !std::ptr::eq(first, line) && is_wild(first) == is_wild(line) {
                let error = Diagnostic::error("two lines describe the same thing").at(span, "again here");
                let help = format!("the first is at {}; only a whole name can replace a pattern", first.span);
                return Err(error.at(&first.name().span, "first here").help(help));
            }
        }
    }
    Ok(assigned)
}

impl<'a> Reader<'a> {
    /// The skillsets, once it is known that there are some.
    pub(super) fn loaded(&mut self) -> &mut Skills {
        self.program.skills.as_mut().expect("only a mission with skillsets has skills")
    }

    /// Loads the skillsets and the properties, and finds each skill's line.
    pub(super) fn skillsets(
        &mut self,
        files: &'a [File],
        inputs: &[Input],
        properties: Vec<Arc<Source>>,
    ) -> Result<(), Error> {
        if inputs.is_empty() {
            let line = items(files, Rule::skill).chain(items(files, Rule::event)).map(|line| line.name().span.clone());
            let mut needy = line.chain(properties.iter().map(|file| file.span(0..0)));
            return needy.next().map_or(Ok(()), |span| Err(no_skillset(&span).into()));
        }
        let skills = self.program.skills.insert(Skills::load(inputs, properties)?);
        let names = Names::new(&skills.compiled.net, &skills.compiled.vocabulary);
        let matching = |name: &Name| names.matching(names::Kind::Skill, name);
        let lines = assign(items(files, Rule::skill), skills.skills.len(), matching)?;
        let ports = self.processes.values().flat_map(|definition| definition.parts[0].all(Rule::ports));
        let listed = ports.flat_map(|ports| &ports.parts).map(Tree::text).collect();
        self.skills = Descriptions { names: Some(names), lines, listed, current: None };
        Ok(())
    }

    /// Gives each skill a process, right after those that have names.
    pub(super) fn reserve_skills(&mut self) {
        let skills = self.program.skills.iter().flat_map(|skills| &skills.compiled.system.skills);
        let unread = skills.map(|skill| Process { name: skill.label.name.clone(), parameters: Vec::new(), body: 0 });
        self.program.processes.extend(unread);
    }

    /// Reads the `skill` and `event` lines.
    pub(super) fn skills(&mut self, files: &'a [File]) -> Result<(), Error> {
        if self.program.skills.is_none() {
            return Ok(());
        }
        let lines = self.skills.lines.clone().into_iter().enumerate().filter_map(|(skill, line)| Some((skill, line?)));
        // A line with a pattern would have the same fault for each skill.
        let read = every(lines, |(skill, line)| self.skill(skill, line));
        read.map_err(|Error(faults)| {
            Error(faults.into_iter().unique_by(|it| it.span().map(Span::to_string)).collect())
        })?;
        self.skills.current = None;
        Ok(self.events(files)?)
    }

    fn skill(&mut self, skill: usize, line: &'a Tree) -> Result<()> {
        self.skills.current = Some(skill);
        let declared = self.loaded().compiled.system.skills[skill].clone();
        self.enter(line.name().text(), &[])?;
        let time = line.first(Rule::interruption).map(|interruption| &interruption.parts[0]);
        if let (Interrupt::TwoPhase, Some(ending)) = (declared.interrupt(), declared.endings.last()) {
            let duration = time.map_or(Ok(Duration::Unstated), |time| self.duration(time))?;
            let end = Act::End { skill, action: self.loaded().action(&ending.label.name), succeeds: true };
            let outcome = Outcome { chance: None, duration, then: self.then(end, &line.name().span) };
            let plan = self.program.add(Kind::Skill(Act::Plan(vec![outcome])), &line.name().span);
            self.loaded().skills[skill].stopping = Some(plan);
        } else if let Some(time) = time.filter(|_| !line.name().text().contains('*')) {
            let error = Diagnostic::error(format!("{} has no interrupting phase", declared.label));
            let help = "it ends at once when interrupted, unless its `interrupt` block says `interrupting true`";
            return Err(error.at(&time.span, "so this time is never taken").help(help.to_owned()));
        }
        for (at, succeeds) in [true, false].into_iter().enumerate() {
            let first = declared.endings.iter().find(|ending| success(&ending.kind) == Some(succeeds));
            let end = first.map(|first| Act::End { skill, action: self.loaded().action(&first.label.name), succeeds });
            self.loaded().skills[skill].ends[at] = end.map(|end| self.program.add(Kind::Skill(end), &line.name().span));
        }
        let parameters = self.enter(line.name().text(), line.list(Rule::parameters, 0))?;
        let body = match line.first(Rule::runs) {
            Some(runs) => self.process(&runs.parts[0])?,
            None => self.plan(skill, line)?,
        };
        let process = &mut self.program.processes[self.processes.len() + skill];
        (process.parameters, process.body) = (parameters, body);
        Ok(())
    }

    fn plan(&mut self, skill: usize, line: &Tree) -> Result<NodeId> {
        if let Some((first, second)) = line.all(Rule::outcome).filter(|it| it.parts.len() == 2).next_tuple() {
            let error = Diagnostic::error("only one outcome can go without a `chance`");
            return Err(error
                .at(&first.span, "this one has what the others leave")
                .at(&second.span, "give this one a chance"));
        }
        let mut outcomes = Vec::new();
        for Tree { parts, span, .. } in line.all(Rule::outcome) {
            let (end, duration) = (self.ending(skill, &parts[0])?, self.duration(&parts[1])?);
            let chance = parts.get(2).map(|chance| self.expression(chance)).transpose()?;
            outcomes.push(Outcome { chance, duration, then: self.then(end, span) });
        }
        outcomes.sort_by_key(|outcome| outcome.chance.is_none());
        Ok(self.program.add(Kind::Skill(Act::Plan(outcomes)), &line.name().span))
    }

    /// What takes an ending once some time has passed.
    fn then(&mut self, end: Act, span: &Span) -> NodeId {
        let (first, rest) = (self.program.add(Kind::Stop, span), self.program.add(Kind::Skill(end), span));
        self.program.add(Kind::Then { first, results: Vec::new(), rest, wins: false }, span)
    }

    fn duration(&mut self, tree: &Tree) -> Result<Duration> {
        let is_law = tree.core().rule == Rule::applied && tree.core().parts.len() > 1;
        match ["normal", "uniform", "exponential", "mixture"].contains(&tree.name().text()) && is_law {
            true => self.law(tree).map(Duration::Drawn),
            false => self.expression(tree).map(Duration::Fixed),
        }
    }

    /// `success.NAME` or `failure.NAME`.
    pub(super) fn ending(&mut self, skill: usize, name: &Tree) -> Result<Act> {
        let skills = self.loaded();
        let declared = &skills.compiled.system.skills[skill];
        let endings = declared.endings.iter().filter_map(|ending| Some((&ending.label.name, success(&ending.kind)?)));
        let own = |whole: &'_ String| whole[declared.label.name.len() + 1..].to_owned();
        if let Some((whole, succeeds)) = endings.clone().find(|(whole, _)| own(whole) == name.text()) {
            return Ok(Act::End { skill, action: skills.action(whole), succeeds });
        }
        let known = endings.map(|(whole, _)| own(whole)).collect_vec();
        let help = if known.is_empty() { "it has none".to_owned() } else { format!("it has {}", list(&known)) };
        let error = Diagnostic::error(format!("{} has no ending `{}`", declared.label, name.text()));
        Err(error.at(&name.span, "unknown ending").help(help))
    }

    fn events(&mut self, files: &'a [File]) -> Result<()> {
        self.enter("event", &[])?;
        let events = self.loaded().compiled.system.events.iter().map(|event| event.label.clone()).collect_vec();
        let names = self.skills.names.as_ref().expect("skillsets have names");
        // The events are the first actions.
        let matching = |name: &Name| {
            let found = names.matching(names::Kind::Action, name).unwrap_or_default();
            let found = found.into_iter().filter(|&at| at < events.len()).collect_vec();
            let known = events.iter().map(|event| event.name.as_str());
            let help = || {
                suggest(&name.text, known.clone())
                    .unwrap_or(format!("the events are {}", list(&known.clone().collect_vec())))
            };
            let error = || Diagnostic::error(format!("unknown event `{}`", name.text)).at(&name.span, "not declared");
            if found.is_empty() { Err(error().help((!events.is_empty()).then(help))) } else { Ok(found) }
        };
        let mut unrated = Vec::new();
        for (event, line) in events.iter().zip(assign(items(files, Rule::event), events.len(), matching)?) {
            let rate = line.map(|line| self.number(&line.parts[1], "rate per second", 0.0..=MAX_RATE)).transpose()?;
            let skills = self.loaded();
            skills.rates.extend(rate.filter(|&rate| rate > 0.0).map(|rate| (skills.action(&event.name), rate)));
            unrated.extend(rate.is_none().then_some(&event.name));
        }
        if !unrated.is_empty() {
            let warning = Diagnostic::warning(format!("events with no rate never happen: {}", list(&unrated)));
            let help = format!("write `event {} rate 1 / 3600`, or `event * rate 0` if that is meant", unrated[0]);
            self.loaded().warnings.push(warning.help(help));
        }
        Ok(())
    }

    /// The monitors of the property that `keeps` names.
    pub(super) fn monitors(&mut self, name: &Tree) -> Result<Range<usize>> {
        let skills = self.program.skills.as_mut().ok_or_else(|| no_skillset(&name.span))?;
        let (text, properties) = (name.text().trim_matches('"'), &skills.requirements.properties);
        let Some(property) = properties.iter().find(|property| property.name == text) else {
            let error = unknown("property", name, properties.iter().map(|property| property.name.as_str()));
            let help = "add a line such as `import \"safety.props\"`";
            return Err(if properties.is_empty() { error.help(help.to_owned()) } else { error });
        };
        let refuse = |why: &str| Diagnostic::error(format!("`{text}` cannot be judged on a run")).at(&name.span, why);
        let formula = linear(property).ok_or_else(|| {
            let help = format!(
                "it is at {}. A run can keep an invariant, an LTL formula, `always`, `never`, `leads to` and `after`; \
                 check this one on the skillsets alone",
                property.span
            );
            refuse("it speaks of what other runs could do").help(help)
        })?;
        let first =
            skills.monitors.iter().position(|monitor| monitor.property == text).unwrap_or(skills.monitors.len());
        if first == skills.monitors.len() {
            let monitors = Monitor::all(property, &formula, &skills.requirements);
            skills.monitors.extend(monitors.map_err(|too_large| refuse(&too_large.to_string()))?);
        }
        Ok(first..first + skills.monitors[first..].iter().take_while(|monitor| monitor.property == text).count())
    }
}

/// Whether an ending is a success or a failure, unless it is neither.
fn success(kind: &EndingKind) -> Option<bool> {
    match kind {
        EndingKind::Success => Some(true),
        EndingKind::Failure => Some(false),
        _ => None,
    }
}
