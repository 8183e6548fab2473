//! `skillcheck check`.

use std::time::Instant;

use skillcheck::check::Scope;
use skillcheck::report::Report;
use skillcheck::shard::{Shard, Split, Stamp};
use skillcheck::source::Diagnostic;

use super::Outcome;
use super::inputs::Inputs;
use super::output::Reporting;

const EXAMPLES: &str = "\
Examples:
  skillcheck check robot.rl
  skillcheck check body.rl arm.rl -p mission.props
  skillcheck check robot.rl --html report.html
  skillcheck check robot.rl -p safety.props --coverage
  skillcheck check robot.rl -f 'AG EF running(go_to)' --no-builtin
  skillcheck check left=arm.rl right=arm.rl --timeout 1m --format json";

/// Check properties, and look for deadlocks, lost skills and other faults
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// A formula to check. These are named f1, f2 and so on
    #[arg(short, long = "formula", value_name = "FORMULA")]
    formulas: Vec<String>,
    /// Skip the built-in checks
    #[arg(long)]
    no_builtin: bool,
    /// Give the properties' verdicts without their traces, which can be quicker
    #[arg(long)]
    no_traces: bool,
    /// Do not work out which `assume` and `fair` statements each property needs, which takes further runs
    #[arg(long)]
    no_basis: bool,
    /// Remove each precondition, invariant, guard and effect in turn, and list those that no check would miss
    #[arg(long)]
    coverage: bool,
    /// Check only one part of the properties, counting from 0, for `merge` to join
    #[arg(long, value_name = "I/N", conflicts_with = "coverage")]
    shard: Option<Shard>,
    #[command(flatten)]
    reporting: Reporting,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let checker = self.inputs.load_within(&self.formulas, &self.reporting.exploration.options(started))?;
        if self.coverage && checker.model().skillsets().is_none() {
            return Err(Diagnostic::error("--coverage needs skillsets").into());
        }
        let scope = Scope {
            builtin: !self.no_builtin,
            traces: !self.no_traces,
            basis: !self.no_basis,
            coverage: self.coverage,
        };
        let stamp = |report: &Report, verdict| {
            let skillsets = checker.model().skillsets().into_iter().flat_map(|all| &all.system.skillsets);
            let stamp = Stamp::new(self.shard?, Split::Properties, verdict, &report.provenance.inputs)
                .with("the files", Vec::from_iter(checker.sources().map(|source| source.name())))
                .with("the skillsets", Vec::from_iter(skillsets.map(|skillset| &skillset.name)))
                .with("--set", &self.inputs.settings)
                .with("--formula", &self.formulas)
                .with("--no-builtin", self.no_builtin)
                .with("--no-traces", self.no_traces)
                .with("--no-basis", self.no_basis);
            Some(stamp)
        };
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        self.reporting.run_stamped(started, &checker, |options| Ok(checker.check_shard(shard, scope, options)), stamp)
    }
}
