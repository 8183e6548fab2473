//! Syntax errors in the user's words.

use super::parse::Rule;
use crate::source::{Diagnostic, suggest};

const FUNCTIONS: [&str; 10] =
    ["running", "ready", "interrupting", "enabled", "did", "stopped", "count", "tokens", "present", "emitted"];
const LEADING_WORDS: [&str; 13] = [
    "let",
    "assume",
    "fair",
    "allow",
    "expect",
    "not",
    "always",
    "never",
    "possible",
    "can_force",
    "after",
    "forall",
    "exists",
];

/// What to call a rule after "expected". Of the many ways to begin or go on with a formula, one stands for all.
pub fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::formula | Rule::reference => "a formula",
        Rule::and => "an operator",
        Rule::file | Rule::label => "a statement such as `name = formula`",
        Rule::word | Rule::pattern => "a name",
        Rule::check => "the name of a check",
        Rule::state => "a state",
        Rule::text => "a reason in double quotes",
        Rule::sum | Rule::number => "a number, `count` or `tokens`",
        Rule::kw_phase => "a phase such as `running(skill)`",
        Rule::at_most => "a comparison",
        Rule::equal => "`==`",
        Rule::assign => "`=`",
        Rule::close => "`)`",
        Rule::close_square => "`]`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::kw_violated => "`violated`",
        Rule::expected => "the name of a property",
        Rule::kw_when => "`when`",
        Rule::kw_because => "`because`",
        _ => return None,
    };
    Some(words.to_owned())
}

/// Adds advice to a syntax error that looks like a common slip.
pub fn explain(error: Diagnostic) -> Diagnostic {
    let advice = error.span().and_then(|span| {
        let (before, rest) = span.source.text().split_at(span.range.start);
        advice(before.rsplit('\n').next().unwrap_or_default(), span.text(), rest)
    });
    if advice.is_some() { error.help(advice) } else { error }
}

/// `line` is what precedes the error on its line, and `rest` begins with the token `found`.
fn advice(line: &str, found: &str, rest: &str) -> Option<String> {
    let lone_equals = |text: &str| text.starts_with('=') && !text[1..].starts_with(['=', '>']);
    let previous = line.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let misspelt = |word: &str, known: &[&str]| suggest(word, known.iter().copied()).filter(|_| !known.contains(&word));
    let clause =
        [" and ", " or ", "=>", "->", "<>"].iter().fold(line, |rest, joint| rest.rsplit(joint).next().unwrap_or(rest));
    let advice = match found {
        "“" | "”" | "„" | "«" => "use straight double quotes",
        "\"" if !rest[1..].lines().next().unwrap_or_default().contains('"') => "close the quotes on the same line",
        "#" | "%" => "a comment begins with `//`",
        "/" if rest.starts_with("/*") => "close the comment with `*/`",
        "implies" => "write `p => q`",
        ";" => "statements need no `;` between them",
        _ if found == "-" || rest[found.len()..].starts_with('-') && line.trim().is_empty() => {
            "a name with other characters than letters, digits and `_` goes in double quotes"
        }
        "<" | ">" | "≤" | "≥" if clause.contains(['<', '>', '≤', '≥']) => "join two comparisons with `and`",
        "<" | ">" | "≤" | "≥" if !previous.is_empty() => {
            "compare numbers, as in `tokens(p) <= 1` or `count(running(go_*)) <= 1`"
        }
        "(" | "F" | "G" | "X" if matches!(previous, "A" | "E") => "write `AG p`, `EF p`, `A[p U q]` and so on",
        "(" => return misspelt(previous, &[&FUNCTIONS[..], &LEADING_WORDS].concat()),
        _ if lone_equals(rest) || !line.trim().is_empty() && lone_equals(rest[found.len()..].trim_start()) => {
            "compare with `==`; a name and a lone `=` begin a property"
        }
        _ if line.trim().is_empty() && lone_equals(rest[found.len()..].trim_start()) => {
            "compare with `==`; a formula on the command line has no name"
        }
        _ if line.trim().is_empty() => {
            let unnamed = || "a property needs a name, as in `safe = not running(go)`".to_owned();
            return misspelt(found, &LEADING_WORDS[..5])
                .or_else(|| found.starts_with(char::is_alphabetic).then(unnamed));
        }
        _ if matches!(previous, "forall" | "exists") => "write `forall s in PATTERN : formula`",
        _ if [previous, found].contains(&"eventually") => "write `p leads to q`, or `AF q`",
        _ if FUNCTIONS.contains(&previous) && line.trim_end().ends_with(previous) => {
            return Some(format!("write `{previous}(...)`"));
        }
        ")" if line.trim_end_matches(|c| c != '(').ends_with("count(") => "count a phase, as in `count(running(go_*))`",
        "never" if line.contains("after") => "write `after p, never q until r`, with the comma",
        _ => return misspelt(found, &["and", "or", "leads", "until"]).or_else(|| misspelt(previous, &LEADING_WORDS)),
    };
    Some(advice.to_owned())
}
