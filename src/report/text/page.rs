//! Lines of text with colour, wrapped at a fixed width so that they are the same on every screen.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;

use super::TextStyle;
use crate::report::Verdict;

const WIDTH: usize = 110;
/// Text after a longer label wraps under the label.
const LONG_LABEL: usize = 17;
/// Longer code is wrapped like any other text.
const LONG_CODE: usize = 90;
/// How many names a list shows before it only counts the rest.
const LISTED: usize = 10;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

pub fn tone(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Holds => GOOD,
        Verdict::Violated => BAD,
        Verdict::Unknown => DOUBT,
    }
}

pub struct Page {
    style: TextStyle,
    text: String,
    shortened: bool,
}

impl Page {
    pub fn new(style: TextStyle) -> Self {
        Self { style, text: String::new(), shortened: false }
    }

    /// Adds to the current line. Control characters in users' names would steer a terminal, so they are spelled out.
    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.style.color { style } else { PLAIN };
        let _ = write!(self.text, "{style}");
        for character in text.to_string().chars() {
            match character.is_control() {
                true => self.text.extend(character.escape_default()),
                false => self.text.push(character),
            }
        }
        let _ = write!(self.text, "{style:#}");
        self
    }

    pub fn space(&mut self, columns: usize) -> &mut Self {
        self.text.extend(std::iter::repeat_n(' ', columns));
        self
    }

    /// Adds text, then spaces up to a width.
    pub fn cell(&mut self, style: Style, text: &str, columns: usize) -> &mut Self {
        self.put(style, text).space(columns.saturating_sub(width(text)))
    }

    pub fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// Leaves one empty line, except at the top.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// A label, then text that wraps under its own start, or just inside the label if that is long.
    pub fn paragraph(&mut self, indent: usize, (label_style, label): (Style, &str), style: Style, text: &str) {
        let start = indent + width(label);
        let hanging = if width(label) > LONG_LABEL { indent + 2 } else { start };
        self.space(indent).put(label_style, label);
        let widths = [start, hanging].map(|taken| WIDTH.saturating_sub(taken) as f64);
        for (number, words) in wrap_first_fit(&words(text), &widths).into_iter().enumerate() {
            let line = words.iter().map(|word| word.word).join(" ");
            self.space(if number == 0 { 0 } else { hanging }).put(style, line).end_line();
        }
    }

    pub fn is_verbose(&self) -> bool {
        self.style.verbose
    }

    /// How many of `total` things to show when there is room for `room`.
    pub fn fit(&mut self, total: usize, room: usize) -> usize {
        if self.style.verbose || total <= room {
            return total;
        }
        self.shortened = true;
        room
    }

    /// "a, b, c and 4 more".
    pub fn list(&mut self, names: &[impl AsRef<str>]) -> String {
        let shown = self.fit(names.len(), LISTED);
        let listed = names[..shown].iter().map(AsRef::as_ref).join(", ");
        if shown < names.len() { format!("{listed} and {} more", names.len() - shown) } else { listed }
    }

    /// Says how to see the rest, if anything was left out.
    pub fn own_up(&mut self) {
        if self.shortened {
            self.gap();
            self.put(FAINT, "Some detail is left out; --verbose shows it all.").end_line();
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// The pieces that wrapping keeps whole. Code in backquotes is one piece, so that it can be copied.
fn words(text: &str) -> Vec<Word<'_>> {
    let mut in_code = false;
    let is_gap = |character: char| {
        in_code ^= character == '`';
        character.is_whitespace() && !in_code
    };
    let spaced = |word| {
        let mut word = Word::from(word);
        word.whitespace = " ";
        word
    };
    let pieces = text.split(is_gap).flat_map(|piece| {
        let too_long = width(piece) > LONG_CODE;
        piece.split(move |character: char| character.is_whitespace() && too_long)
    });
    pieces.filter(|word| !word.is_empty()).map(spaced).collect()
}

pub fn width(text: &str) -> usize {
    textwrap::core::display_width(text)
}

/// "1 step", "2 steps".
pub fn counted(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        (_, None) => format!("{number} {noun}s"),
    }
}
