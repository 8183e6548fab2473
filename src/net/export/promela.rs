//! Writes a plain net as one Promela process that takes each step as a whole.

use super::emit;
use super::names::comment;
use super::plain::parts;
use super::variables::{Syntax, Variables};
use crate::net::{Condition, Net, Update};

const SYNTAX: Syntax = Syntax { constants: ["false", "true"], equal: "==", and: " && ", or: " || " };
/// Spin refuses a `d_step` with more than about 2,000 control states, of which an update takes up to six.
const MAX_D_STEP_UPDATES: usize = 300;

pub fn write(net: &Net, title: &str) -> String {
    let mut writer = Writer { variables: Variables::new(net, SYNTAX), text: String::new() };
    let text = &mut writer.text;
    emit!(text, "/* {}, exported by skillcheck. Define DEADLOCKS to have Spin report them. */\n", comment(title));
    for (_, variable) in writer.variables.iter() {
        variable.values.iter().enumerate().for_each(|(number, value)| emit!(text, "#define {value} {number}"));
        let (name, initial) = (&variable.name, variable.value(variable.initial));
        match variable.max {
            Some(max) => emit!(text, "unsigned {name} : {} = {initial};", max.max(1).ilog2() + 1),
            None => emit!(text, "int {name} = {initial};"),
        }
    }
    emit!(text, "bit again; /* Zero between steps. */\n");
    emit!(text, "active proctype steps() {{\n#ifndef DEADLOCKS\nend:\n#endif\n  do");
    for transition in &net.transitions {
        let mut size = 0;
        Update::walk(&transition.updates, &mut |_| size += 1);
        let block = if size <= MAX_D_STEP_UPDATES { "d_step" } else { "atomic" };
        emit!(writer.text, "  :: {block} {{ /* {} */", comment(&transition.name));
        // Spin takes a step that is plainly always enabled, and may change nothing, for a mistake.
        let guard =
            if transition.guard == Condition::TRUE { "!again".to_owned() } else { writer.test(&transition.guard) };
        writer.line(0, &format!("{guard} ->"));
        writer.updates(&transition.updates, 0);
        writer.line(0, "skip }");
    }
    let Writer { variables, mut text } = writer;
    emit!(text, "  :: false -> /* Spin leaves a variable out of the state unless something reads it. */");
    variables.iter().for_each(|(_, variable)| emit!(text, "       assert({} >= 0);", variable.name));
    text + "       skip\n  od\n}\n"
}

struct Writer {
    variables: Variables,
    text: String,
}

impl Writer {
    fn line(&mut self, depth: usize, line: &str) {
        emit!(self.text, "{}{line}", " ".repeat(7 + 3 * depth));
    }

    fn test(&self, condition: &Condition) -> String {
        self.variables.expression(condition, &|group| self.variables[group].name.clone())
    }

    fn updates(&mut self, updates: &[Update], depth: usize) {
        for update in updates {
            match update {
                &Update::Set(group, value) => {
                    let variable = &self.variables[group];
                    self.line(depth, &format!("{} = {};", variable.name, variable.value(value)));
                }
                &Update::Add(group, tokens) => {
                    let (name, sign) = (&self.variables[group].name, if tokens < 0 { '-' } else { '+' });
                    self.line(depth, &format!("{name} = {name} {sign} {};", tokens.unsigned_abs()));
                }
                Update::If(condition, then, otherwise) => self.branch(condition, "", then, otherwise, depth),
                Update::Repeat(pass) => {
                    self.line(depth, "again = 1;");
                    self.line(depth, "do");
                    self.line(depth, ":: again -> again = 0;");
                    parts(pass)
                        .for_each(|(condition, then)| self.branch(condition, " again = 1;", then, &[], depth + 1));
                    self.line(depth, ":: else -> break");
                    self.line(depth, "od;");
                }
                Update::Note(_) => {}
            }
        }
    }

    fn branch(&mut self, condition: &Condition, first: &str, then: &[Update], otherwise: &[Update], depth: usize) {
        self.line(depth, "if");
        self.line(depth, &format!(":: {} ->{first}", self.test(condition)));
        self.updates(then, depth + 1);
        self.line(depth, if otherwise.is_empty() { ":: else" } else { ":: else ->" });
        self.updates(otherwise, depth + 1);
        self.line(depth, "fi;");
    }
}
