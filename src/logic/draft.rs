//! Requirements while they are being read, with the faults found and the limits on reading.

use indexmap::IndexMap;

use super::atoms::Probes;
use super::names::{Name, Names};
use super::{Allow, Assumption, Fairness, Property, Trigger, Vocabulary};
use crate::net::{Condition, Net};
use crate::source::{Diagnostic, Span, suggest};

/// How many operators, atoms and observer updates all the inputs may expand to.
const MAX_SIZE: usize = 4_000_000;

/// How many faults are reported. Looking for a suggestion takes time in a large model.
const MAX_FAULTS: usize = 50;

/// What names are resolved against.
pub struct Model<'a> {
    pub net: &'a Net,
    pub vocabulary: &'a Vocabulary,
    pub names: Names,
    pub checks: &'a [&'a str],
}

/// A property whose conditions still hold stand-ins for probes.
pub struct Pending {
    pub property: Property,
    /// Triggers outside every temporal operator.
    pub initial_triggers: Vec<Trigger>,
    named_at: Span,
}

/// What has been read so far.
pub struct Draft {
    pub probes: Probes,
    pub properties: IndexMap<String, Pending>,
    /// Each with what it asks of each of its actions.
    pub assumptions: Vec<(Assumption, Vec<Condition>)>,
    /// What `assume present` and `assume absent` ask of a controller's inputs.
    pub tied: Vec<(Span, Condition)>,
    pub fairness: Vec<(Fairness, Condition)>,
    pub allows: Vec<Allow>,
    /// Each `expect violated` statement: the property's name, the statement and its reason.
    pub expectations: Vec<(Name, Span, String)>,
    /// The statements to pass over.
    omitted: Vec<Span>,
    /// All the others.
    pub statements: Vec<Span>,
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub budget: Budget,
}

impl Draft {
    pub fn new(net: &Net, omitted: &[Span]) -> Self {
        Self {
            probes: Probes::new(net),
            properties: IndexMap::new(),
            assumptions: Vec::new(),
            tied: Vec::new(),
            fairness: Vec::new(),
            allows: Vec::new(),
            expectations: Vec::new(),
            omitted: omitted.to_vec(),
            statements: Vec::new(),
            faults: Vec::new(),
            warnings: Vec::new(),
            budget: Budget(0),
        }
    }

    /// Records a fault, unless there are too many to go on.
    pub fn fault(&mut self, fault: Diagnostic) -> Result<(), Diagnostic> {
        if self.faults.len() == MAX_FAULTS {
            return Err(Diagnostic::error(format!("there are more faults than these {MAX_FAULTS}")));
        }
        self.faults.push(fault);
        Ok(())
    }

    /// Whether to read a statement.
    pub fn admits(&mut self, statement: &Span) -> bool {
        let admitted = !self.omitted.contains(statement);
        self.statements.extend(admitted.then(|| statement.clone()));
        admitted
    }

    /// Gives each expectation to its property, which may come later.
    pub fn match_expectations(&mut self) -> Result<(), Diagnostic> {
        for (Name { text, span }, statement, reason) in std::mem::take(&mut self.expectations) {
            let fault = match self.properties.get_mut(&text).map(|it| it.property.expected.replace((statement, reason)))
            {
                Some(None) => continue,
                Some(Some((first, _))) => Diagnostic::error(format!("`{text}` is expected to be violated twice"))
                    .at(&span, "again here")
                    .help(format!("the first is at {first}")),
                None => Diagnostic::error(format!("no property is called `{text}`"))
                    .at(&span, "unknown property")
                    .help(suggest(&text, self.properties.keys().map(String::as_str))),
            };
            self.fault(fault)?;
        }
        Ok(())
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.contains_key(name)
    }

    pub fn add_property(
        &mut self,
        property: Property,
        named_at: &Span,
        initial_triggers: Vec<Trigger>,
    ) -> Result<(), Diagnostic> {
        if let Some(first) = self.properties.get(&property.name) {
            let fault = Diagnostic::error(format!("two properties are called `{}`", property.name));
            return self.fault(fault.at(named_at, "the second").help(format!("the first is at {}", first.named_at)));
        }
        self.properties
            .insert(property.name.clone(), Pending { property, initial_triggers, named_at: named_at.clone() });
        Ok(())
    }
}

/// How far the inputs have expanded.
pub struct Budget(usize);

impl Budget {
    /// Counts what the text at `span` expands to against the limit.
    pub fn spend(&mut self, size: usize, span: &Span) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(size);
        if self.0 <= MAX_SIZE {
            return Ok(());
        }
        Err(Diagnostic::error(format!("the properties expand to more than the limit of {MAX_SIZE} parts"))
            .at(span, "the limit is passed here")
            .help("each use of a `let`, each instance of a `forall` and each match of a pattern counts".to_owned()))
    }
}
