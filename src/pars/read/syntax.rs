//! The syntax tree: pest's pairs without the marks and keywords.

use std::sync::Arc;

use crate::source::syntax::{self, check_nesting, parse};
use crate::source::{Diagnostic, Source};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/pars.pest"]
    pub struct Parser;
}
pub use grammar::Rule;

pub type Tree = syntax::Tree<Rule>;

impl Tree {
    pub fn of_pars(source: &Arc<Source>, rule: Rule) -> Result<Self, Diagnostic> {
        check_nesting(source, &[("//", "\n"), ("\"", "\"")])?;
        let mut pairs = parse::<grammar::Parser, _>(source, rule, describe)?;
        let root = pairs.next().expect("a rule that matched has a pair");
        Ok(Self::new(source, root, |rule| rule != Rule::EOI && mark(rule).is_none()))
    }

    /// The items of the `nth` list of this kind, or none if it is left out.
    pub fn list(&self, rule: Rule, nth: usize) -> &[Tree] {
        self.all(rule).nth(nth).map_or(&[], |list| &list.parts)
    }

    /// The first word in it, which names a definition or a call.
    pub fn name(&self) -> &Tree {
        self.parts.first().map_or(self, Self::name)
    }

    /// What is left when the levels of precedence that it does not use are peeled off.
    pub fn core(&self) -> &Tree {
        use Rule::*;
        match (self.rule, &self.parts[..]) {
            (sum | product | signed | exponent | indexed | disjunction | conjunction | literal, [only]) => only.core(),
            (parallel | branch | attempt | sequence, [only]) => only.core(),
            (race, [only]) if only.parts.len() == 1 => only.core(),
            _ => self,
        }
    }
}

/// The text of a token that tells nothing once it is parsed.
fn mark(rule: Rule) -> Option<&'static str> {
    use Rule::*;
    Some(match rule {
        kw_import => "import",
        kw_const => "const",
        kw_function => "function",
        kw_system => "system",
        kw_guarantee => "guarantee",
        kw_watch => "watch",
        kw_machine => "machine",
        kw_state => "state",
        kw_when => "when",
        kw_within => "within",
        kw_and => "and",
        kw_or => "or",
        kw_else => "else",
        kw_p => "P",
        kw_skill => "skill",
        kw_runs => "runs",
        kw_after => "after",
        kw_chance => "chance",
        kw_interrupted => "interrupted",
        kw_event => "event",
        kw_rate => "rate",
        kw_keeps => "keeps",
        caret => "^",
        equals => "=",
        comma => ",",
        colon => ":",
        semicolon => ";",
        bar => "|",
        hash => "#",
        arrow => "->",
        open => "(",
        close => ")",
        open_angle => "<",
        close_angle => ">",
        open_square => "[",
        close_square => "]",
        open_brace => "{",
        close_brace => "}",
        _ => return None,
    })
}

fn describe(rule: Rule) -> Option<String> {
    use Rule::*;
    let phrase = match rule {
        file => "a definition, `const`, `import`, `system` or `guarantee`",
        name | member | pattern => "a name",
        outcome => "an ending such as `success.done`",
        runs => "`runs`",
        equality => "`==` or `!=`",
        path => "a file name in quotes",
        process | head | call | parallel | race | branch | attempt | sequence => "a process",
        sum | product | signed | exponent | indexed | number | applied | minus | bare_value => "a value",
        add | multiply | caret => "an operator",
        relation => "a comparison such as `<=`",
        disjunction | conjunction | literal => "`stops within` or a comparison",
        _ => return mark(rule).map(|text| format!("`{text}`")),
    };
    Some(phrase.to_owned())
}
