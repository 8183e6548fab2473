//! Constants that hold text: the file of the mission's map, and the commands of its programs.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::syntax::{Rule, Tree};
use super::{Reader, Result, count, unknown};
use crate::map::{Field, Map};
use crate::pars::black_box::BlackBox;
use crate::pars::program::{Law, Program};
use crate::source::{Diagnostic, Source, Span, resolve};

/// The constant that names the map.
const MAP: &str = "map";

pub type Texts<'a> = IndexMap<&'a str, Text>;

pub struct Text {
    span: Span,
    /// What its paths start from: the folder of its file, or the working folder if it was set from outside.
    folder: PathBuf,
}

impl Text {
    fn content(&self) -> &str {
        let text = self.span.text().trim();
        let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.filter(|inside| !inside.contains('"')).unwrap_or(text)
    }
}

impl<'a> Reader<'a> {
    /// Sets the text constants apart from the others, and reads the map. Gives the settings that are left.
    pub(super) fn texts<'s>(&mut self, settings: &'s [(String, String)]) -> Result<Vec<&'s (String, String)>> {
        self.functions.retain(|name, tree| {
            let [_, Tree { rule: Rule::path, span, .. }] = &tree.parts[..] else { return true };
            self.texts.insert(*name, Text { span: span.clone(), folder: span.source.folder().to_owned() });
            false
        });
        let mut others = Vec::new();
        for setting @ (name, value) in settings {
            let Some(text) = self.texts.get_mut(name.as_str()) else {
                others.push(setting);
                continue;
            };
            let source = Source::new(format!("--set {name}"), value);
            *text = Text { span: source.span(0..source.text().len()), folder: PathBuf::new() };
        }
        if let Some(text) = self.texts.get(MAP).filter(|text| !text.content().is_empty()) {
            let map = Map::named(&resolve(&text.folder, text.content()), &text.span)?;
            self.program.map = Some(Arc::new(Field::new(map)));
        }
        Ok(others)
    }

    /// `answer(program, input, guess)`.
    pub(super) fn answer(&mut self, tree: &Tree, arguments: &[Tree]) -> Result<Law> {
        count(tree, "argument", 3, arguments.len())?;
        let name = arguments[0].text();
        let text = self.texts.get(name).ok_or_else(|| {
            let help = "a program is a constant that holds a command, as in `const mine = \"python3 mine.py\"`";
            unknown("program", &arguments[0], []).help(help.to_owned())
        })?;
        let known = self.program.black_boxes.iter().position(|known| known.name == name);
        if known.is_none() {
            let unclosed = || Diagnostic::error("a quote in this command is not closed").at(&text.span, "here");
            let words = shlex::split(text.content()).ok_or_else(unclosed)?;
            let (folder, span) = (text.folder.clone(), text.span.clone());
            self.program.black_boxes.push(BlackBox { name: name.to_owned(), words, folder, span });
        }
        Ok(Law::Answer {
            program: known.unwrap_or(self.program.black_boxes.len() - 1),
            site: self.program.nodes.len(),
            input: self.expression(&arguments[1])?,
            guess: self.expression(&arguments[2])?,
        })
    }
}

/// The files that the texts lead to: the map's, and each program with its script.
pub fn sources(program: &Program) -> Vec<Arc<Source>> {
    let commands = program.black_boxes.iter().flat_map(|it| it.words.iter().take(2).map(|word| it.folder.join(word)));
    let programs = commands.filter(|path| path.is_file()).filter_map(|path| Some(Source::read_binary(&path).ok()?.0));
    program.map.iter().flat_map(|field| field.map.sources()).cloned().chain(programs).collect()
}
