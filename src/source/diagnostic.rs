//! Errors and warnings about input, in the form that miette draws.

use std::fmt;

use miette::{LabeledSpan, MietteError, MietteSpanContents, Severity, SourceCode, SourceSpan, SpanContents};

use super::{Source, Span};

/// One thing that is wrong with an input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// A fault that stops the run.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), help: None }
    }

    /// Something legal that the user is unlikely to have meant.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Points at a place. Only labels in the same file as the first are drawn.
    pub fn at(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.labels.push((span.clone(), label.into()));
        self
    }

    /// Says what to do about it.
    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    /// What it says to do.
    pub fn advice(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// What it says of the place that it points at first.
    pub fn label(&self) -> Option<&str> {
        self.labels.first().map(|(_, label)| label.as_str())
    }

    /// The place that it points at first.
    pub fn span(&self) -> Option<&Span> {
        self.labels.first().map(|(span, _)| span)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.span()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let file = self.span()?.source.name();
        let drawn = self.labels.iter().filter(move |(span, _)| span.source.name() == file);
        Some(Box::new(drawn.map(|(span, label)| LabeledSpan::at(span.range.clone(), label))))
    }
}

impl SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let part = self.text().read_span(span, before, after)?;
        let (name, lines) = (self.name().to_owned(), part.line_count());
        Ok(Box::new(MietteSpanContents::new_named(name, part.data(), *part.span(), part.line(), part.column(), lines)))
    }
}

/// Everything that is wrong with the input, so that one run shows it all.
#[derive(Clone, Debug)]
pub struct Error(pub Vec<Diagnostic>);

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |fault: &Diagnostic| {
            let place = fault.span().map(|span| format!("{span}: ")).unwrap_or_default();
            let help = fault.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{place}{fault}{help}")
        };
        f.write_str(&self.0.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}

/// "did you mean ...?" with the known name nearest to a misspelt one, if any is near.
pub fn suggest<'a>(misspelt: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let misspelt = misspelt.to_lowercase();
    let allowed = misspelt.chars().count().div_ceil(3).min(8);
    let near = known.into_iter().filter(|name| name.len().abs_diff(misspelt.len()) <= allowed && name.len() <= 256);
    let (distance, name) = near.map(|name| (strsim::osa_distance(&misspelt, &name.to_lowercase()), name)).min()?;
    (distance <= allowed).then(|| format!("did you mean `{name}`?"))
}
