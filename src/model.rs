//! Any model that can be checked, whatever language it is written in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::Options;
use crate::esterel::Controller;
use crate::logic::Vocabulary;
use crate::net::{self, GroupId, Net};
use crate::pars::Client;
use crate::skillset::{self, Compiled};
use crate::source::{Diagnostic, Error, Source};

/// A model file, and the name to give its skillset if not its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelFile {
    /// The file. Its extension tells its language.
    pub path: PathBuf,
    /// The `NAME` of `NAME=FILE.rl`, or the main module in `NAME=FILE.strl`.
    pub instance: Option<String>,
}

/// Reads `FILE` or `NAME=FILE`. An existing file with `=` in its name is that file.
impl<P: AsRef<Path>> From<P> for ModelFile {
    fn from(argument: P) -> Self {
        let path = argument.as_ref();
        match path.to_str().and_then(|text| text.split_once('=')) {
            Some((name, file)) if !name.contains(std::path::is_separator) && !path.exists() => {
                Self { path: file.into(), instance: Some(name.to_owned()) }
            }
            _ => Self { path: path.to_owned(), instance: None },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Skillset,
    Pnml,
    Tina,
    Esterel,
    Mission,
}

impl Language {
    fn of(path: &Path) -> Result<Self, Diagnostic> {
        let help = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("rl") => return Ok(Self::Skillset),
            Some("pnml" | "xml") => return Ok(Self::Pnml),
            Some("net") => return Ok(Self::Tina),
            Some("strl") => return Ok(Self::Esterel),
            Some("pars") => return Ok(Self::Mission),
            // A pipe, such as the shell makes of `<(git show main:robot.rl)`.
            Some("") if path.exists() && !path.is_file() && !path.is_dir() => return Ok(Self::Skillset),
            Some("props") => "put `-p` before a property file",
            _ if path.is_dir() => "this is a folder; name the files in it",
            _ => "a model's name ends in .rl, .pnml, .xml, .net, .strl or .pars",
        };
        Err(Diagnostic::error(format!("`{}` is not a model file", path.display())).help(help.to_owned()))
    }
}

/// Skillsets that run side by side, one net from another tool, a controller, or a mission with its skillsets.
#[derive(Clone, Debug)]
pub struct Model {
    front: Front,
    sources: Vec<Arc<Source>>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
enum Front {
    Skillsets(Compiled),
    Net(Net, Vocabulary),
    Controller(Controller),
    Mission(Arc<Client>),
}

impl Model {
    /// Reads any number of skillset files, one net, the files of one controller, or one mission.
    pub fn load(files: impl IntoIterator<Item: Into<ModelFile>>) -> Result<Self, Error> {
        Self::load_within(files, &Options::default())
    }

    /// Like [`load`](Self::load), with limits on following a mission and on the search for a controller's faulty instants.
    pub fn load_within(files: impl IntoIterator<Item: Into<ModelFile>>, options: &Options) -> Result<Self, Error> {
        let files: Vec<ModelFile> = files.into_iter().map(Into::into).collect();
        let mut inputs = Vec::new();
        for ModelFile { path, instance } in &files {
            let language = Language::of(path)?;
            if language == Language::Skillset {
                let input = skillset::Input::file(path);
                inputs.push(instance.iter().fold(input, |input, name| input.named(name)));
            } else if language == Language::Esterel {
                return Self::load_controller(&files, options);
            } else if language == Language::Mission {
                return Self::load_mission(&files, &[], options);
            } else if files.len() == 1 && instance.is_none() {
                return Self::import(Source::read(path)?, language);
            } else {
                let fault = Diagnostic::error(format!("{} is a net, so it must be given alone", path.display()));
                let help = "only skillsets can be combined or renamed; put `-p` before a property file";
                return Err(fault.help(help.to_owned()).into());
            }
        }
        Self::compile(&inputs)
    }

    /// Reads a mission, which must be the only file, with other values for some of its constants.
    pub fn load_mission(files: &[ModelFile], settings: &[(String, String)], options: &Options) -> Result<Self, Error> {
        match files {
            [ModelFile { path, instance: None }] if Language::of(path)? == Language::Mission => {
                Self::mission(&Source::read(path)?, settings, options)
            }
            _ => {
                let help = "a mission imports its own skillsets and names them; put `-p` before a property file";
                Err(Diagnostic::error("expected one mission (.pars), given alone").help(help.to_owned()).into())
            }
        }
    }

    fn mission(source: &Arc<Source>, settings: &[(String, String)], options: &Options) -> Result<Self, Error> {
        let client = Client::read(source, settings, options)?;
        let (sources, warnings) = (client.sources(), client.skills().warnings.clone());
        Ok(Self { front: Front::Mission(client.into()), sources, warnings })
    }

    /// Reads a model that is already in memory. The extension of the source's name tells its language.
    pub fn parse(source: Arc<Source>) -> Result<Self, Error> {
        match Language::of(source.name().as_ref())? {
            Language::Skillset => Self::compile(&[skillset::Input::text(source)]),
            Language::Esterel => Self::controlled(vec![source], None, &Options::default()),
            Language::Mission => Self::mission(&source, &[], &Options::default()),
            language => Self::import(source, language),
        }
    }

    fn compile(inputs: &[skillset::Input]) -> Result<Self, Error> {
        let skillset::Loaded { system, warnings, sources } = skillset::load(inputs)?;
        let compiled = skillset::compile(system)?;
        Ok(Self { front: Front::Skillsets(compiled), sources, warnings })
    }

    fn load_controller(files: &[ModelFile], options: &Options) -> Result<Self, Error> {
        let mut sources = Vec::new();
        for ModelFile { path, .. } in files {
            if Language::of(path)? != Language::Esterel {
                return Err(
                    Diagnostic::error(format!("{} cannot be combined with a controller", path.display())).into()
                );
            }
            sources.push(Source::read(path)?);
        }
        let mut mains = files.iter().filter_map(|file| file.instance.as_deref());
        match (mains.next(), mains.next()) {
            (main, None) => Self::controlled(sources, main, options),
            _ => Err(Diagnostic::error("a controller has one main module, so only one file takes `NAME=`").into()),
        }
    }

    fn controlled(sources: Vec<Arc<Source>>, main: Option<&str>, options: &Options) -> Result<Self, Error> {
        let controller = Controller::load(&sources, main, options)?;
        Ok(Self { warnings: controller.warnings.clone(), front: Front::Controller(controller), sources })
    }

    fn import(source: Arc<Source>, language: Language) -> Result<Self, Error> {
        let read = if language == Language::Pnml { net::read_pnml } else { net::read_tina };
        let net::Imported { net, place_aliases, transition_aliases, warnings } = read(&source)?;
        let places = (0..net.groups.len() as u32).map(GroupId).collect();
        let vocabulary = Vocabulary { places, place_aliases, transition_aliases, ..Vocabulary::default() };
        Ok(Self { front: Front::Net(net, vocabulary), sources: vec![source], warnings })
    }

    /// The model with other skillsets, made from the same texts.
    pub(crate) fn with_system(&self, system: skillset::System) -> Result<Self, Error> {
        let front = Front::Skillsets(skillset::compile(system)?);
        Ok(Self { front, sources: self.sources.clone(), warnings: Vec::new() })
    }

    /// Its net, before any assumption.
    #[doc(hidden)]
    pub fn net(&self) -> &Net {
        match &self.front {
            Front::Skillsets(compiled) => &compiled.net,
            Front::Net(net, _) | Front::Controller(Controller { net, .. }) => net,
            Front::Mission(client) => &client.skills().net,
        }
    }

    /// The names that formulas can use.
    #[doc(hidden)]
    pub fn vocabulary(&self) -> &Vocabulary {
        match &self.front {
            Front::Skillsets(compiled) => &compiled.vocabulary,
            Front::Net(_, vocabulary) | Front::Controller(Controller { vocabulary, .. }) => vocabulary,
            Front::Mission(client) => &client.skills().compiled.vocabulary,
        }
    }

    /// Its skillsets, unless it is a net from another tool, a controller or a mission.
    #[doc(hidden)]
    pub fn skillsets(&self) -> Option<&Compiled> {
        match &self.front {
            Front::Skillsets(compiled) => Some(compiled),
            Front::Net(..) | Front::Controller(_) | Front::Mission(_) => None,
        }
    }

    /// Its skillsets, or those that it calls if it is a mission.
    pub(crate) fn any_skillsets(&self) -> Option<&Compiled> {
        self.skillsets().or_else(|| Some(&self.client()?.skills().compiled))
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        if let Front::Mission(client) = &self.front { Some(client) } else { None }
    }

    /// Refuses a mission to a command that would let the skillsets take any step.
    #[doc(hidden)]
    pub fn refuse_mission(&self) -> Result<(), Diagnostic> {
        let fault = || Diagnostic::error("this command does not take a mission");
        self.client().map_or(Ok(()), |_| Err(fault().help("`mission`, `check`, `states` and `replay` do".to_owned())))
    }

    /// Its controller, if it is one.
    #[doc(hidden)]
    pub fn controller(&self) -> Option<&Controller> {
        if let Front::Controller(controller) = &self.front { Some(controller) } else { None }
    }

    /// Refuses a controller to a command that knows steps only by their actions, and so not by their inputs.
    #[doc(hidden)]
    pub fn refuse_controller(&self) -> Result<(), Diagnostic> {
        let fault = || Diagnostic::error("this command does not take an Esterel controller");
        self.controller().map_or(Ok(()), |_| Err(fault().help("`check` and `states` do".to_owned())))
    }

    /// Every text that it was read from, included files too.
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// What is legal in those texts, but unlikely to be meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
