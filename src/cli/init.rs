//! `skillcheck init`.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skillcheck::model::Model;
use skillcheck::source::Diagnostic;

use super::examples::Example;
use super::project::{self, Project};
use super::{Exit, Outcome, console, files};

const PROPERTIES: &str = "skillcheck.props";

const EXAMPLES: &str = "\
Examples:
  skillcheck init
  skillcheck init src/body.rl left=src/arm.rl right=src/arm.rl
  skillcheck init --example go_to";

/// Write skillcheck.toml and a starter property file, or an example to try
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The models [default: the .rl files in this folder]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Write an example into this folder instead
    #[arg(long, value_enum, value_name = "NAME", conflicts_with = "models")]
    example: Option<Example>,
}

impl Args {
    pub fn run(self) -> Outcome {
        if let Some(example) = self.example {
            return write_example(example);
        } else if Path::new(project::FILE_NAME).exists() {
            let fault = Diagnostic::error(format!("{} already exists", project::FILE_NAME));
            return Err(fault.help("edit it, or remove it to start again".to_owned()).into());
        }
        let models = if self.models.is_empty() { skillsets_here()? } else { self.models };
        let model = Model::load(&models)?;
        let kept = Path::new(PROPERTIES).exists();
        if !kept {
            files::write(PROPERTIES.as_ref(), |out| out.write_all(starter(&model).as_bytes()))?;
        }
        write_project(&Project { models, properties: vec![PROPERTIES.into()] })?;
        console::print(|out| {
            writeln!(
                out,
                "Wrote {} and {} {PROPERTIES}.",
                project::FILE_NAME,
                if kept { "kept" } else { "a starter" }
            )?;
            writeln!(out, "State your properties there, and run `skillcheck check`.")
        })?;
        Ok(Exit::Fine)
    }
}

fn write_project(project: &Project) -> Result<(), Diagnostic> {
    files::write(project::FILE_NAME.as_ref(), |out| {
        let project = toml::to_string(project).map_err(std::io::Error::other)?;
        write!(out, "# Paths start from this file's folder.\n{project}")
    })
}

/// Writes nothing if that would replace a file of the user's. Some examples share files, which is no harm.
fn write_example(example: Example) -> Outcome {
    let contents = example.files();
    let is_users =
        |path: &Path, content| path.symlink_metadata().is_ok() && fs::read(path).ok().as_deref() != Some(content);
    if let Some((path, _)) = contents.iter().find(|(path, content)| is_users(path, content)) {
        let fault = Diagnostic::error(format!("{} already exists", path.display()));
        return Err(fault.help("try the example in an empty folder".to_owned()).into());
    }
    for (path, content) in &contents {
        // If the folder cannot be made, the write says so.
        let _ = path.parent().map(fs::create_dir_all);
        files::write(path, |out| out.write_all(content))?;
    }
    let mut written = contents.iter().map(|(path, _)| path.display()).join(", ");
    let project = Project { models: example.of_kind("rl"), properties: example.of_kind("props") };
    if !project.models.is_empty() && !Path::new(project::FILE_NAME).exists() {
        write_project(&project)?;
        written = format!("{written}, {}", project::FILE_NAME);
    }
    let commands = example.commands().iter().map(|command| format!("  skillcheck {command}")).join("\n");
    console::print(|out| writeln!(out, "Wrote {written}. Try:\n{commands}"))?;
    Ok(Exit::Fine)
}

fn skillsets_here() -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = fs::read_dir(".").map_err(|cause| Diagnostic::error(format!("cannot list this folder: {cause}")))?;
    let names = entries.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let mut found: Vec<PathBuf> = names.filter(|name| name.extension().is_some_and(|ending| ending == "rl")).collect();
    found.sort();
    if found.is_empty() {
        return Err(Diagnostic::error("there is no .rl file in this folder")
            .help("name the models, as in `skillcheck init src/robot.rl`".to_owned()));
    }
    Ok(found)
}

/// Examples in the model's own names. They are comments, since only the user knows what should hold.
fn starter(model: &Model) -> String {
    let mut examples =
        vec![("The model can always take another step.".to_owned(), "never_stuck = not deadlock".to_owned())];
    let system = model.skillsets().map(|skillsets| &skillsets.system);
    if let Some(resource) = system.and_then(|system| system.resources.first()) {
        let (name, initial) = (&resource.label, &resource.states[resource.initial as usize]);
        examples
            .push((format!("{name} can always return to {initial}."), format!("recovers = AG EF {name} == {initial}")));
    }
    if let Some(skill) = system.and_then(|system| system.skills.first()) {
        let name = &skill.label;
        let more = [
            ("At most one skill runs at a time.".to_owned(), "one_at_a_time = count(running(*)) <= 1".to_owned()),
            (format!("Once started, {name} ends."), format!("ends = G (running({name}) => F ready({name}))")),
            ("No skill stays active for ever while it could end.".to_owned(), "fair skills".to_owned()),
            (format!("The client never interrupts {name}."), format!("assume never {name}.interrupt")),
        ];
        examples.extend(more);
    }
    let examples = examples.iter().map(|(meaning, statement)| format!("\n// /// {meaning}\n// {statement}\n"));
    let heading = "// What must hold of the robot. To use an example, take the first `// ` off its two lines.\n";
    std::iter::once(heading.to_owned()).chain(examples).collect()
}
