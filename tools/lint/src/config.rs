//! `cuecast-lint.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cuecast_assets::Text;
use cuecast_assets::document::{Document, Table, Value};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Error;
use crate::files::name_of;
use crate::findings::Severity;
use crate::report::{Excerpt, Location};
use crate::rules::{self, Rule};

const FILE_NAME: &str = "cuecast-lint.toml";
const KEYS: &[&str] = &["format", "exclude", "allow_unread", "rules", "suppress"];
const SUPPRESSION_KEYS: &[&str] = &["rule", "path", "graph", "node", "reason"];
const LEVELS: &[(&str, Option<Severity>)] = &[
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("note", Some(Severity::Note)),
    ("off", None),
];

#[derive(Default)]
pub struct Config {
    pub exclude: Paths,
    pub allow_unread: Paths,
    /// By the rule's name. `None` turns it off.
    pub severities: BTreeMap<&'static str, Option<Severity>>,
    pub suppressions: Vec<Suppression>,
    /// Whether it also speaks for files around the folder that is audited.
    pub covers_more: bool,
}

pub struct Suppression {
    pub rule: &'static Rule,
    pub paths: Paths,
    graph: Option<String>,
    node: Option<String>,
    pub reason: String,
    /// Where it is written.
    pub at: Location,
    pub excerpt: Option<Excerpt>,
}

/// Patterns as in a `.gitignore` that lies beside the config.
#[derive(Default)]
pub struct Paths {
    patterns: Option<Gitignore>,
    /// The way from the config's folder to the audited one.
    to_root: String,
}

impl Config {
    /// Reads the file that was `named`, or else the nearest from `root` up to its repository's top.
    pub fn find(named: Option<&Path>, root: &Path) -> Result<Self, Error> {
        let depth = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let mut nearby = root.ancestors().take(depth + 1).map(|folder| folder.join(FILE_NAME));
        let path = named.map(Path::to_owned);
        let path = path.or_else(|| nearby.find(|path| path.symlink_metadata().is_ok()));
        path.map_or_else(|| Ok(Self::default()), |path| Self::read(&path, root))
    }

    fn read(path: &Path, root: &Path) -> Result<Self, Error> {
        let text = Text::read(path)?;
        let source = text.as_str().to_owned();
        let lines: Vec<&str> = source.lines().collect();
        let document = Document::parse(text)?;
        let table = document.root(KEYS)?;

        let folder = folder_of(path)?;
        let to_root = way(&folder, root);
        let own_path = way(root, &folder) + &name_of(path.file_name().unwrap_or_default());
        let mut severities = BTreeMap::new();
        if let Some(rules) = table.get("rules") {
            for entry in rules.entries()? {
                let rule = rules::find(entry.key()).map_err(|unknown| {
                    entry.key_error(unknown.message()).with_help(unknown.help())
                })?;
                severities.insert(rule.name, entry.word(LEVELS)?);
            }
        }
        let suppression = |table: Table| {
            let line = table.line() as u32;
            let reason = table.required::<Value>("reason")?;
            let why = reason.to::<&str>()?.trim();
            reason.require(!why.is_empty(), "must say why this is as it should be")?;
            Ok(Suppression {
                rule: read_rule(table.required("rule")?)?,
                paths: Paths::read(Some(table.required("path")?), &to_root)?,
                graph: table.optional("graph")?,
                node: table.optional("node")?,
                reason: why.to_owned(),
                at: Location { path: own_path.clone(), line, node: None },
                excerpt: Excerpt::new(&lines, line),
            })
        };
        let suppressions = table.listed("suppress", SUPPRESSION_KEYS)?.into_iter().map(suppression);
        let exclude = Paths::read(table.get("exclude"), &to_root)?;
        let covers_more = root != folder && root.starts_with(&folder);
        Ok(Self {
            // An excluded folder is audited if it is asked for by name.
            exclude: if covers_more && exclude.contain("", true) {
                Paths::default()
            } else {
                exclude
            },
            allow_unread: Paths::read(table.get("allow_unread"), &to_root)?,
            severities,
            suppressions: suppressions.collect::<Result<_, Error>>()?,
            covers_more,
        })
    }
}

/// Reads a rule's name.
pub fn read_rule(value: Value<'_>) -> Result<&'static Rule, Error> {
    rules::find(value.to()?)
        .map_err(|unknown| value.error(unknown.message()).with_help(unknown.help()))
}

impl Suppression {
    pub fn covers(&self, at: &Location) -> bool {
        let name = at.node.as_deref().unwrap_or_default();
        // Either name may hold a slash of its own, so the whole is never split.
        let is_named = match (&self.graph, &self.node) {
            (None, None) => true,
            (Some(graph), None) => name.starts_with(&format!("{graph}/")),
            (None, Some(node)) => name == node || name.ends_with(&format!("/{node}")),
            (Some(graph), Some(node)) => name == format!("{graph}/{node}"),
        };
        is_named && self.paths.contain(&at.path, false)
    }
}

impl Paths {
    fn read(value: Option<Value<'_>>, to_root: &str) -> Result<Self, Error> {
        let Some(value) = value else { return Ok(Self::default()) };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for item in value.items() {
            let pattern = item.relative_path()?;
            let pattern =
                pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern);
            builder.add_line(None, pattern).map_err(|error| item.error(error.to_string()))?;
        }
        let patterns = builder.build().map_err(|error| value.error(error.to_string()))?;
        Ok(Self { patterns: Some(patterns), to_root: to_root.to_owned() })
    }

    /// Whether they name a path from the audited folder, or a folder that it is in.
    pub fn contain(&self, path: &str, is_folder: bool) -> bool {
        self.patterns.as_ref().is_some_and(|patterns| {
            let path = tidy(&format!("{}{path}", self.to_root));
            !Path::new(&path).has_root()
                && patterns.matched_path_or_any_parents(path, is_folder).is_ignore()
        })
    }
}

/// A relative path with each `.`, and each `..` that follows a name, folded away.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn folder_of(path: &Path) -> Result<PathBuf, Error> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    fs::canonicalize(folder.unwrap_or(Path::new(".")))
        .map_err(|error| Error::new(path, format!("cannot be read: {error}")))
}

/// The relative path between two resolved folders, with a `/` after each part.
pub fn way(from: &Path, to: &Path) -> String {
    let common = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let down = to.iter().skip(common).map(|name| name_of(name) + "/");
    "../".repeat(from.iter().count() - common) + &down.collect::<String>()
}
