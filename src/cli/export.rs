//! `skillcheck export`.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use skillcheck::check::Checker;
use skillcheck::model::{Model, ModelFile};
use skillcheck::net::Export;
use skillcheck::source::Diagnostic;

use super::{Exit, Outcome, console, files, project};

const EXAMPLES: &str = "\
Examples:
  skillcheck export robot.rl --to pnml -o robot.pnml
  skillcheck export robot.rl --to svg -o net.svg       Draw the net
  skillcheck export robot.rl --to dot --states         Draw the states of a small model
  skillcheck export robot.rl --to promela -o robot.pml && spin -run robot.pml";

/// Write the model for another tool, or draw it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Skillsets (.rl) or one net (.pnml, .xml, .net). NAME=FILE.rl loads a skillset under another name [default: those
    /// in skillcheck.toml]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Target,
    /// Draw the state graph instead of the net (dot and svg)
    #[arg(long)]
    states: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// An ordinary Petri net, in PNML
    Pnml,
    /// The same net, for Tina
    Net,
    /// A picture for Graphviz to lay out
    Dot,
    /// A picture, of a small model
    Svg,
    /// A model for Spin, with the same states
    Promela,
    /// A model for NuSMV and nuXmv, with the same states
    Smv,
}

impl Args {
    pub fn run(self) -> Outcome {
        if self.states && !matches!(self.to, Target::Dot | Target::Svg) {
            return Err(Diagnostic::error("`--states` draws a picture, so it needs `--to dot` or `--to svg`").into());
        }
        let models = match &self.models[..] {
            [] => project::read(&project::find()?)?.0,
            given => given.iter().map(ModelFile::from).collect(),
        };
        let title = self
            .models
            .first()
            .unwrap_or(&models[0].path)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let checker = Checker::new(Model::load(models)?, &[], &[])?;
        checker.model().refuse_controller()?;
        checker.model().refuse_mission()?;
        console::diagnose(checker.warnings());
        let kind = self.to.to_possible_value().expect("no target is hidden");
        self.output.iter().try_for_each(|path| files::vet(path, kind.get_name(), checker.sources()))?;
        let model = checker.model();
        let phases: Vec<_> = model.vocabulary().skills.iter().map(|skill| skill.phase).collect();
        let export = Export { net: model.net(), title: &title, phases: &phases };
        let picture = || if self.states { export.state_picture() } else { Ok(export.net_picture()) };
        let text = match self.to {
            Target::Pnml => export.pnml()?,
            Target::Net => export.tina()?,
            Target::Dot => picture()?.dot(),
            Target::Svg => picture()?.svg()?,
            Target::Promela => export.promela()?,
            Target::Smv => export.smv()?,
        };
        let write = |out: &mut dyn Write| out.write_all(text.as_bytes());
        match &self.output {
            None => console::print(write)?,
            Some(path) => files::write(path, write)?,
        }
        Ok(Exit::Fine)
    }
}
