//! Builds a formula's tree from the flat list of operators and operands that the grammar gives.

use super::ast::{Expr, Node, Operator, Paths};
use super::parse::{Pair, Rule, Text, part};
use crate::source::syntax::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Span};

/// How tightly prefix operators bind, on the scale of [`infix`].
const TIGHTEST: u8 = 6;

/// An infix operator, and how tightly it binds.
fn infix(rule: Rule) -> Option<(Operator, u8)> {
    Some(match rule {
        Rule::leads_to => (Operator::LeadsTo, 0),
        Rule::iff => (Operator::Iff, 1),
        Rule::implies => (Operator::Implies, 2),
        Rule::or => (Operator::Or, 3),
        Rule::and => (Operator::And, 4),
        Rule::strong_until => (Operator::Until(Paths::This), 5),
        Rule::release => (Operator::Release(Paths::This), 5),
        _ => return None,
    })
}

/// The tree of a `formula` pair.
pub fn formula(text: Text, pair: Pair) -> Result<Expr, Diagnostic> {
    Tokens::whole(text, &pair.into_inner().collect::<Vec<_>>(), 0)
}

/// What is left to read at one level of brackets.
struct Tokens<'a, 'text> {
    text: Text<'a>,
    rest: &'a [Pair<'text>],
    /// Whether a plain word, which reaches as far right as it can, is still open.
    in_words: bool,
}

impl<'a, 'text> Tokens<'a, 'text> {
    fn whole(text: Text<'a>, tokens: &'a [Pair<'text>], depth: usize) -> Result<Expr, Diagnostic> {
        let mut tokens = Self { text, rest: tokens, in_words: false };
        let expr = tokens.binding(0, depth)?;
        let Some(stray) = tokens.rest.first() else { return Ok(expr) };
        Err(Diagnostic::error(format!("`{}` belongs after `after`", stray.as_str()))
            .at(&text.span(stray), "here")
            .help("write `after p, never q until r`, or LTL's `p U q`".to_owned()))
    }

    fn take(&mut self, rule: Rule) -> Option<&'a Pair<'text>> {
        self.rest.first().filter(|next| next.as_rule() == rule)?;
        self.rest.split_off_first()
    }

    /// The longest formula whose infix operators bind at least as tightly as `loosest`.
    fn binding(&mut self, loosest: u8, depth: usize) -> Result<Expr, Diagnostic> {
        let mut left = self.operand(depth)?;
        while let Some(token) = self.rest.first()
            && let Some((operator, level)) = infix(token.as_rule()).filter(|&(_, level)| level >= loosest)
        {
            let groups_right = matches!(operator, Operator::Iff | Operator::Until(_) | Operator::Release(_));
            let mut operands = vec![left];
            while let Some(link) = self.take(token.as_rule()) {
                if operands.len() > 1 && !matches!(operator, Operator::And | Operator::Or) {
                    return Err(self.chain(token, link));
                }
                self.refuse_open_words()?;
                operands.push(self.binding(level + u8::from(!groups_right), depth + 1)?);
            }
            left = apply(operator, self.text.span(token), operands);
        }
        Ok(left)
    }

    fn chain(&self, first: &Pair, second: &Pair) -> Diagnostic {
        let arrow = first.as_str();
        Diagnostic::error(format!("a chain of `{arrow}` must be bracketed"))
            .at(&self.text.span(first), "this one")
            .at(&self.text.span(second), "and this one")
            .help(format!("write `a {arrow} (b {arrow} c)` or `(a {arrow} b) {arrow} c`"))
    }

    /// `never a and never b` would be read as `never (a and never b)`, which nobody means.
    fn refuse_open_words(&self) -> Result<(), Diagnostic> {
        match self.rest.iter().find(|token| token.as_rule() != Rule::not) {
            Some(word) if self.in_words && is_plain_word(word.as_rule()) => {
                Err(Diagnostic::error(format!("brackets must show what `{}` is part of", word.as_str()))
                    .at(&self.text.span(word), "here")
                    .help(
                        "write `(never a) and (never b)` for two demands, or `always (a => possible b)` for one"
                            .to_owned(),
                    ))
            }
            _ => Ok(()),
        }
    }

    /// An operand, with the prefix operators before it.
    fn operand(&mut self, depth: usize) -> Result<Expr, Diagnostic> {
        let token = self.rest.split_off_first().expect("the grammar puts an operand after each operator");
        let span = self.text.span(token);
        if depth > MAX_NESTING {
            return Err(too_deep(&span));
        }
        let node = match token.as_rule() {
            Rule::not => return Ok(apply(Operator::Not, span, vec![self.binding(TIGHTEST, depth + 1)?])),
            Rule::can_force => return Ok(apply(Operator::Force, span, vec![self.binding(TIGHTEST, depth + 1)?])),
            Rule::temporal => {
                let operators = temporal(token.as_str());
                let operand = self.binding(TIGHTEST, depth + operators.len())?;
                return Ok(operators
                    .into_iter()
                    .rfold(operand, |inner, outer| apply(outer, span.clone(), vec![inner])));
            }
            rule if is_plain_word(rule) => return self.words(rule, span, depth + 1),
            Rule::forall | Rule::exists => return self.each(token, span, depth + 1),
            Rule::group => Tokens::whole(self.text, &inside(token), depth + 1)?.node,
            Rule::path => self.path(token, depth + 1)?,
            Rule::reference => Node::Reference(self.text.name(token)),
            _ => Node::Atom(self.text.atom(token)?),
        };
        Ok(Expr { span, node })
    }

    fn words(&mut self, first: Rule, span: Span, depth: usize) -> Result<Expr, Diagnostic> {
        let outer = std::mem::replace(&mut self.in_words, true);
        let mut operands = vec![self.binding(0, depth)?];
        let operator = match first {
            Rule::always => Operator::Always,
            Rule::never => Operator::Never,
            Rule::possible => Operator::Finally(Paths::Some),
            _ => {
                for link in [Rule::comma_never, Rule::until] {
                    if self.take(link).is_some() {
                        operands.push(self.binding(0, depth)?);
                    } else if link == Rule::comma_never {
                        return Err(Diagnostic::error("`after` needs `, never`")
                            .at(&operands[0].span, "expected `, never` after this")
                            .help("write `after p, never q until r`".to_owned()));
                    }
                }
                Operator::After
            }
        };
        self.in_words = outer;
        Ok(apply(operator, span, operands))
    }

    fn each(&mut self, head: &Pair, mut span: Span, depth: usize) -> Result<Expr, Diagnostic> {
        let [variable, pattern] = [Rule::word, Rule::pattern].map(|rule| self.text.name(&part(head, rule)));
        let body = Box::new(self.binding(0, depth)?);
        span.range.end = body.span.range.end;
        Ok(Expr { span, node: Node::Each { all: head.as_rule() == Rule::forall, variable, pattern, body } })
    }

    /// `A[p U q]` and its kin, in which `U` binds loosest.
    fn path(&self, path: &Pair, depth: usize) -> Result<Node, Diagnostic> {
        let tokens = inside(path);
        let quantifier = part(path, Rule::quantifier);
        let paths = if quantifier.as_str().starts_with('A') { Paths::All } else { Paths::Some };
        let Some(at) = tokens.iter().position(|token| matches!(token.as_rule(), Rule::strong_until | Rule::release))
        else {
            return Err(Diagnostic::error("these brackets need a `U` between two formulas")
                .at(&self.text.span(path), "here")
                .help("write `A[p U q]` or `E[p U q]`, with no brackets around `p U q`".to_owned()));
        };
        let operator = if tokens[at].as_rule() == Rule::release { Operator::Release } else { Operator::Until };
        let sides = [&tokens[..at], &tokens[at + 1..]].into_iter().map(|side| Tokens::whole(self.text, side, depth));
        Ok(Node::Apply(operator(paths), self.text.span(&quantifier), sides.collect::<Result<_, _>>()?))
    }
}

fn is_plain_word(rule: Rule) -> bool {
    matches!(rule, Rule::always | Rule::never | Rule::possible | Rule::after)
}

fn inside<'text>(brackets: &Pair<'text>) -> Vec<Pair<'text>> {
    part(brackets, Rule::formula).into_inner().collect()
}

fn apply(operator: Operator, at: Span, operands: Vec<Expr>) -> Expr {
    let (first, last) = (&operands[0].span, &operands[operands.len() - 1].span);
    let span = at.source.span(at.range.start.min(first.range.start)..last.range.end);
    Expr { span, node: Node::Apply(operator, at, operands) }
}

/// The operators that are run together in a word such as `AGEF`.
fn temporal(word: &str) -> Vec<Operator> {
    let (mut operators, mut paths) = (Vec::new(), Paths::This);
    for letter in word.chars() {
        let operator = match letter {
            'X' => Some(Operator::Next(paths)),
            'F' | '<' | '◇' | '◊' => Some(Operator::Finally(paths)),
            'G' | '[' | '□' => Some(Operator::Globally(paths)),
            _ => None,
        };
        operators.extend(operator);
        paths = match letter {
            'A' => Paths::All,
            'E' => Paths::Some,
            _ => Paths::This,
        };
    }
    operators
}
