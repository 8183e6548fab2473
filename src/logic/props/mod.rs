//! The `.props` language.

mod ast;
mod meaning;
mod mistakes;
mod parse;
mod precedence;
mod resolve;
mod skinet;
mod slips;
mod state;
mod statement;

use std::sync::Arc;

use resolve::Resolver;

use super::contest;
use super::draft::{Draft, Model};
use super::names::Name;
use crate::source::syntax::{LIKE_C, runaway_comment};
use crate::source::{Diagnostic, Source};

/// Reads files, then bare formulas, into a draft. An `Err` is a limit that ended the reading.
pub fn read(files: &[Arc<Source>], formulas: &[String], model: &Model, draft: &mut Draft) -> Result<(), Diagnostic> {
    let mut resolver = Resolver::new(model, draft);
    // After a syntax error, some `let` may be missing, and resolving would report faults that are none.
    let mut parsed = true;
    for source in files {
        if source.text().trim_start().starts_with('<') {
            contest::read(source, model, resolver.draft)?;
            continue;
        }
        resolver.draft.warnings.extend(runaway_comment(source, &LIKE_C));
        let mut statements = Vec::new();
        for statement in parse::file(source) {
            parsed &= statement.is_ok();
            statement.map(|statement| statements.push(statement)).or_else(|fault| resolver.draft.fault(fault))?;
        }
        if parsed {
            resolver.file(statements)?;
        }
    }
    for (formula, number) in formulas.iter().zip(1..) {
        let text = format!("f{number}");
        // Without a line end, a label at the very end of the text is not drawn.
        match parse::formula(&Source::new(format!("formula {text}"), format!("{formula}\n"))) {
            Ok(expr) if parsed && resolver.draft.admits(&expr.span) => {
                resolver.property(&Name { text, span: expr.span.clone() }, None, &expr)?;
            }
            Ok(_) => {}
            Err(fault) => resolver.draft.fault(fault)?,
        }
    }
    resolver.heed_unused();
    if parsed { resolver.match_subjects().and_then(|()| draft.match_expectations()) } else { Ok(()) }
}
