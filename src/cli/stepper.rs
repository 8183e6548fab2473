//! The commands of the interactive simulator.

use std::io::{self, IsTerminal};
use std::path::Path;

use skillcheck::check::{Checker, Simulator};
use skillcheck::net::TransitionId;
use skillcheck::report::{Replays, TextStyle, write_json};
use skillcheck::source::{Diagnostic, Lines};

use super::{Exit, Outcome, console, files, replay};

/// A run is kept in memory, step by step.
pub const MAX_RANDOM_STEPS: u32 = 1_000_000;
/// The most actions that are listed unasked.
const LISTED: usize = 30;

const HELP: &str = "  NUMBER or ACTION   take a step
  list [TEXT]        list the enabled actions, or those with TEXT in their names
  why ACTION         say why an action is refused
  state              show every resource and skill
  trace              show the steps so far
  undo [N]           go back
  redo [N]           go forward again
  reset              go back to the initial state
  random [N]         take random steps
  load FILE [NAME]   follow a trace from a JSON report
  save FILE          save the steps so far, for `load` or `skillcheck replay`
  quit
";

pub struct Stepper<'a> {
    checker: &'a Checker,
    simulator: Simulator<'a>,
    /// The steps that `redo` takes, the next one last.
    undone: Vec<TransitionId>,
    seeds: fastrand::Rng,
    style: TextStyle,
}

impl<'a> Stepper<'a> {
    pub fn new(checker: &'a Checker, seed: u64) -> Self {
        let style = TextStyle { color: console::color(), verbose: true };
        Self {
            checker,
            simulator: checker.simulator(),
            undone: Vec::new(),
            seeds: fastrand::Rng::with_seed(seed),
            style,
        }
    }

    /// Obeys the lines of standard input. A person can try again after a mistake; a script cannot, so it ends there.
    pub fn converse(mut self) -> Outcome {
        let person = io::stdin().is_terminal();
        let say = |text: &str| console::print(|out| out.write_all(text.as_bytes()));
        if person {
            say("Type a number or an action to take a step, or `help`.\n")?;
        }
        say(&self.outlook())?;
        let prompt = || say(if person { "> " } else { "" });
        let unreadable = |cause: io::Error| Diagnostic::error(console::unreadable(cause).to_string());
        prompt()?;
        let mut lines = Lines::new(io::stdin().lock()).map_err(unreadable)?;
        while let Some(line) = lines.read().map_err(unreadable)? {
            let line = line.map_err(|cause| Diagnostic::error(format!("cannot read a command: {cause}")))?;
            if !person {
                say(&format!("> {line}\n"))?;
            }
            if matches!(&*line, "quit" | "exit") {
                break;
            }
            match self.obey(&line) {
                Ok(answer) => say(&answer)?,
                Err(mistake) if person => console::diagnose([&mistake]),
                Err(mistake) => return Err(mistake.into()),
            }
            prompt()?;
        }
        Ok(Exit::Fine)
    }

    fn obey(&mut self, line: &str) -> Result<String, Diagnostic> {
        let (command, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()));
        let taken = self.simulator.actions().len();
        Ok(match (command, rest) {
            ("", _) => String::new(),
            ("help" | "?", "") => HELP.to_owned(),
            ("list", text) => self.list(text, usize::MAX),
            ("state", "") => self.simulator.trace().state_text(self.style),
            ("trace", "") => self.simulator.trace().text(self.style),
            ("why" | "load" | "save", "") => return Err(unclear(format!("`{command}` needs more"))),
            ("why", name) => {
                let action = self.action(name)?;
                let enabled = || format!("{} is enabled\n", self.simulator.name(action));
                self.simulator.refusal(action).map_or_else(enabled, |reason| self.refused(action, &reason))
            }
            ("undo", steps) => self.go_back(taken.saturating_sub(number(steps)?)),
            ("reset", "") => self.go_back(0),
            ("redo", steps) => {
                let kept = self.undone.len().saturating_sub(number(steps)?);
                for action in self.undone.split_off(kept).into_iter().rev() {
                    self.simulator.take(action).map_err(Diagnostic::error)?;
                }
                self.since(taken)
            }
            ("random", steps) => {
                self.simulator.wander(number(steps)?, self.seeds.u64(..));
                self.undone.clear();
                self.since(taken)
            }
            ("load", words) => self.load(words)?,
            ("save", path) => {
                files::vet(path.as_ref(), "json", self.checker.sources())?;
                files::write(path.as_ref(), |out| write_json(self.simulator.trace(), out))?;
                format!("saved {path}\n")
            }
            _ => {
                let action = self.action(line)?;
                if let Err(reason) = self.simulator.take(action) {
                    return Ok(self.refused(action, &reason));
                }
                self.undone.clear();
                self.since(taken)
            }
        })
    }

    /// The action with this number in the list, or with this name.
    fn action(&self, words: &str) -> Result<TransitionId, Diagnostic> {
        let Ok(number) = words.parse::<usize>() else { return self.simulator.find(words).map_err(unclear) };
        let action = number.checked_sub(1).and_then(|position| self.simulator.enabled().nth(position));
        action.ok_or_else(|| unclear(format!("no enabled action has the number {number}")))
    }

    fn refused(&self, action: TransitionId, reason: &str) -> String {
        format!("{} is refused: {reason}\n", self.simulator.name(action))
    }

    fn go_back(&mut self, steps: usize) -> String {
        self.undone.extend(self.simulator.actions()[steps..].iter().rev());
        self.simulator.rewind(steps);
        let place = if steps == 0 { "the initial state".to_owned() } else { format!("the state after step {steps}") };
        format!("back in {place}\n{}", self.outlook())
    }

    fn load(&mut self, words: &str) -> Result<String, Diagnostic> {
        let split = words.split_once(' ').filter(|_| !Path::new(words).exists());
        let (path, name) = split.map_or((words, None), |(path, name)| (path, Some(name.trim())));
        let traces = replay::read(path.as_ref(), name)?;
        let first = traces.first().ok_or_else(|| Diagnostic::error(format!("{path} has no trace")))?;
        self.undone.clear();
        let replays = Replays { replays: vec![self.simulator.follow(first)] };
        Ok(replays.text(self.style) + &self.outlook())
    }

    /// The steps after the first few, and what can follow.
    fn since(&self, steps: usize) -> String {
        self.simulator.trace().text_after(steps, self.style) + &self.outlook()
    }

    fn outlook(&self) -> String {
        let next = match self.simulator.trace().deadlock {
            true => "deadlock: no action is enabled\n".to_owned(),
            false => format!("enabled:\n{}", self.list("", LISTED)),
        };
        violations(&self.simulator) + &next
    }

    fn list(&self, text: &str, room: usize) -> String {
        let names = self.simulator.enabled().map(|action| self.simulator.name(action));
        let mut matching = (1..).zip(names).filter(|(_, name)| name.contains(text));
        let lines = matching
            .by_ref()
            .take(room)
            .map(|(number, name)| format!("{:>5} {}\n", format!("[{number}]"), name.replace(char::is_control, "?")));
        let lines: String = lines.collect();
        match matching.count() {
            0 => lines,
            more => format!("{lines}  and {more} more, which `list` shows\n"),
        }
    }
}

/// A line for each invariant that is false now.
pub fn violations(simulator: &Simulator) -> String {
    simulator.violated().map(|property| format!("violated: {}\n", property.name)).collect()
}

/// A number of steps, which is one if left out.
fn number(word: &str) -> Result<usize, Diagnostic> {
    let number = if word.is_empty() { Some(1) } else { word.parse().ok().filter(|&number| number <= MAX_RANDOM_STEPS) };
    let number =
        number.ok_or_else(|| unclear(format!("`{word}` is not a number of steps up to {MAX_RANDOM_STEPS}")))?;
    Ok(number as usize)
}

fn unclear(message: String) -> Diagnostic {
    Diagnostic::error(message).help("`help` lists the commands".to_owned())
}
