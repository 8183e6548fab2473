//! ROS 2 message definitions (`.msg`), resolved to the layout of one type.

use std::collections::HashMap;

/// How deep messages may nest.
const DEEPEST: usize = 32;

/// The fields of a message type and of all that it contains.
#[derive(Debug, Default)]
pub struct Layout {
    /// Each comes after those that it contains, so the outermost is last.
    pub messages: Vec<Vec<Field>>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float(u8),
    String,
    /// A position in [`Layout::messages`].
    Message(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    One,
    Array(usize),
    Sequence,
}

/// Gives the definition of a `package/Type`.
pub type Library<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Layout {
    pub fn of(name: &str, library: Library) -> Result<Self, String> {
        let mut reader = Reader { layout: Self::default(), library, read: HashMap::new() };
        reader.message(&whole_name(name, ""), 0)?;
        Ok(reader.layout)
    }

    /// Reads a bag's schema: the definition of `name`, then after a rule and `MSG: package/Type` each that it needs.
    pub fn of_schema(name: &str, schema: &str) -> Result<Self, String> {
        let (mut texts, mut current) = (HashMap::<String, String>::new(), whole_name(name, ""));
        for line in schema.lines().filter(|line| !line.starts_with("===")) {
            match line.strip_prefix("MSG:") {
                Some(name) => {
                    current = whole_name(name.trim(), "");
                    texts.insert(current.clone(), String::new());
                }
                None => texts.entry(current.clone()).or_default().extend([line, "\n"]),
            }
        }
        Self::of(name, &|name| texts.get(name).cloned().or_else(|| installed(name)))
    }
}

/// The definition of a `package/Type` in the workspaces that have been sourced.
pub fn installed(name: &str) -> Option<String> {
    let (package, name) = name.split_once('/')?;
    let prefixes = std::env::var_os("AMENT_PREFIX_PATH").unwrap_or_default();
    let prefixes = std::env::split_paths(&prefixes).filter(|prefix| !prefix.as_os_str().is_empty());
    let mut paths = prefixes.map(|prefix| prefix.join(format!("share/{package}/msg/{name}.msg")));
    let text = paths.find_map(|path| std::fs::read_to_string(path).ok());
    text.or_else(|| (package == "builtin_interfaces").then(|| "int32 sec\nuint32 nanosec".to_owned()))
}

/// `package/Type`, from that, from `package/msg/Type`, or from a bare name within a package.
fn whole_name(name: &str, package: &str) -> String {
    if name.contains('/') { name.replace("/msg/", "/") } else { format!("{package}/{name}") }
}

struct Reader<'a> {
    layout: Layout,
    library: Library<'a>,
    /// By name: its position, and how deep it nests.
    read: HashMap<String, (usize, usize)>,
}

impl Reader<'_> {
    fn message(&mut self, name: &str, depth: usize) -> Result<(usize, usize), String> {
        let known = self.read.get(name).copied();
        if depth + known.map_or(0, |(_, height)| height) > DEEPEST {
            return Err(format!("messages nest deeper than the limit of {DEEPEST}, at {name}"));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "_/".contains(it));
        let text = plain.then(|| (self.library)(name)).flatten().ok_or_else(|| {
            format!(
                "the definition of {name} was not found; source the workspace that has it, to set AMENT_PREFIX_PATH"
            )
        })?;
        let (mut fields, mut height) = (Vec::new(), 0);
        for line in text.lines().map(|line| line.split('#').next().unwrap_or(line).trim()).filter(|it| !it.is_empty()) {
            let fault = || format!("cannot read `{line}` in the definition of {name}");
            let (declared, rest) = line.split_once(char::is_whitespace).ok_or_else(fault)?;
            let rest = rest.trim_start();
            let (field, after) =
                rest.split_at(rest.find(|it: char| it.is_whitespace() || it == '=').unwrap_or(rest.len()));
            if after.trim_start().starts_with('=') {
                continue;
            }
            let (base, shape) = match declared.strip_suffix(']').and_then(|it| it.split_once('[')) {
                None => (declared, Shape::One),
                Some((base, bound)) if bound.is_empty() || bound.starts_with("<=") => (base, Shape::Sequence),
                Some((base, size)) => (base, Shape::Array(size.parse().ok().filter(|&it| it > 0).ok_or_else(fault)?)),
            };
            let kind = match base.split("<=").next().unwrap_or(base) {
                "bool" => Kind::Bool,
                "byte" | "char" | "uint8" => Kind::Unsigned(8),
                "uint16" => Kind::Unsigned(16),
                "uint32" => Kind::Unsigned(32),
                "uint64" => Kind::Unsigned(64),
                "int8" => Kind::Signed(8),
                "int16" => Kind::Signed(16),
                "int32" => Kind::Signed(32),
                "int64" => Kind::Signed(64),
                "float32" => Kind::Float(32),
                "float64" => Kind::Float(64),
                "string" => Kind::String,
                "wstring" => return Err(format!("{name} has a wstring, which each DDS vendor encodes differently")),
                inner => {
                    let (position, below) =
                        self.message(&whole_name(inner, name.split('/').next().unwrap_or("")), depth + 1)?;
                    height = height.max(below + 1);
                    Kind::Message(position)
                }
            };
            fields.push(Field { name: field.to_owned(), kind, shape });
        }
        if fields.is_empty() {
            // DDS has no empty structures, so ROS adds a byte.
            fields.push(Field { name: String::new(), kind: Kind::Unsigned(8), shape: Shape::One });
        }
        self.layout.messages.push(fields);
        Ok(*self.read.entry(name.to_owned()).or_insert((self.layout.messages.len() - 1, height)))
    }
}
