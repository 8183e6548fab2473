//! Writes a plain net for NuSMV and nuXmv. Each step is one transition, whose stages are a chain of definitions.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::names::{Names, comment};
use super::variables::{Syntax, Variables};
use super::{check_size, emit};
use crate::net::{Condition, GroupId, Net, Update};
use crate::source::Diagnostic;

const SYNTAX: Syntax = Syntax { constants: ["FALSE", "TRUE"], equal: "=", and: " & ", or: " | " };

pub fn write(net: &Net, title: &str) -> Result<String, Diagnostic> {
    let variables = Variables::new(net, SYNTAX);
    let mut names = Names::default();
    let actions: Vec<_> = net.transitions.iter().map(|transition| names.identifier("a_", &transition.name)).collect();

    let mut text = format!("-- {}, exported by skillcheck. In a deadlock, `rest` repeats for ever.\n", comment(title));
    emit!(
        text,
        "MODULE main\nIVAR\n  action : {{{}}};\nVAR",
        actions.iter().map(String::as_str).chain(["rest"]).join(", ")
    );
    for (_, variable) in variables.iter() {
        match variable.max {
            _ if !variable.values.is_empty() => {
                emit!(text, "  {} : {{{}}};", variable.name, variable.values.join(", "))
            }
            Some(max) => emit!(text, "  {} : 0..{max};", variable.name),
            None => emit!(text, "  {} : integer; -- No bound is proven.", variable.name),
        }
    }
    // NuSMV refuses to `ASSIGN` a variable that has only one value.
    variables
        .iter()
        .for_each(|(_, variable)| emit!(text, "INIT\n  {} = {}", variable.name, variable.value(variable.initial)));

    let mut stages = Stages { variables: &variables, present: BTreeMap::new(), text: text + "DEFINE\n", count: 0 };
    let mut outcomes = BTreeMap::<_, String>::new();
    for (action, transition) in actions.iter().zip(&net.transitions) {
        emit!(stages.text, "  can_{action} := {};", stages.test(&transition.guard));
        stages.run(&transition.updates, None)?;
        for (group, value) in std::mem::take(&mut stages.present) {
            emit!(outcomes.entry(group).or_default(), "    action = {action} : {value};");
        }
    }
    let mut text = stages.text;
    emit!(text, "  deadlock := TRUE{};", actions.iter().map(|action| format!("\n    & !can_{action}")).join(""));

    emit!(text, "TRANS\n  action = rest -> deadlock");
    actions.iter().for_each(|action| emit!(text, "TRANS\n  action = {action} -> can_{action}"));
    for (group, variable) in variables.iter() {
        let changes = outcomes.remove(&group).unwrap_or_default();
        emit!(text, "TRANS\n  next({0}) = case\n{changes}    TRUE : {0};\n  esac", variable.name);
    }
    Ok(text)
}

/// Follows one step.
struct Stages<'a> {
    variables: &'a Variables,
    /// The value so far of each group that the step may have changed.
    present: BTreeMap<GroupId, String>,
    text: String,
    count: usize,
}

impl Stages<'_> {
    fn read(&self, group: GroupId) -> String {
        self.present.get(&group).unwrap_or(&self.variables[group].name).clone()
    }

    fn test(&self, condition: &Condition) -> String {
        self.variables.expression(condition, &|group| self.read(group))
    }

    fn define(&mut self, expression: &str) -> Result<String, Diagnostic> {
        self.count += 1;
        check_size(self.count, "definitions")?;
        emit!(self.text, "  d{} := {expression};", self.count);
        Ok(format!("d{}", self.count))
    }

    /// Makes updates wherever the definition `reached` is true; `None` stands for everywhere.
    fn run(&mut self, updates: &[Update], reached: Option<&str>) -> Result<(), Diagnostic> {
        for update in updates {
            match update {
                &Update::Set(group, value) => self.assign(group, self.variables[group].value(value), reached)?,
                &Update::Add(group, tokens) => {
                    self.assign(group, format!("{} + {tokens}", self.read(group)), reached)?
                }
                Update::If(condition, then, otherwise) => {
                    let (test, within) =
                        (self.test(condition), reached.map(|name| format!("{name} & ")).unwrap_or_default());
                    let taken = self.define(&format!("{within}{test}"))?;
                    self.run(then, Some(&taken))?;
                    if !otherwise.is_empty() {
                        let passed = self.define(&format!("{within}!{taken}"))?;
                        self.run(otherwise, Some(&passed))?;
                    }
                }
                // Each part acts at most once.
                Update::Repeat(pass) => (0..pass.len()).try_for_each(|_| self.run(pass, reached))?,
                Update::Note(_) => {}
            }
        }
        Ok(())
    }

    fn assign(&mut self, group: GroupId, value: String, reached: Option<&str>) -> Result<(), Diagnostic> {
        let value = match reached {
            Some(reached) => self.define(&format!("{reached} ? {value} : {}", self.read(group)))?,
            None => value,
        };
        self.present.insert(group, value);
        Ok(())
    }
}
