//! What one `.tscn` or `.tres` file declares, before anything is merged or followed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::Paths;
use super::syntax::{self, Section, Sections};
use super::value::{self, Fields, Scope, Value};
use crate::Name;
use crate::files::{FileId, Files};
use crate::scene::Data;

#[derive(Default)]
pub struct Document {
    pub nodes: Vec<Entry>,
    pub connections: Vec<Connection>,
    pub resources: Vec<Resource>,
    /// The resource that a `.tres` file is for.
    pub main: Option<usize>,
}

/// A node's section. With neither a class nor an instance, it overrides a node that exists.
pub struct Entry {
    pub name: Name,
    pub class: Option<Name>,
    /// A path from the root, which itself has none.
    pub parent: Option<Name>,
    pub instance: Option<Data>,
    pub fields: Fields,
    pub line: u32,
}

/// A signal's connection, between paths from the root.
pub struct Connection {
    pub signal: Name,
    pub from: Name,
    pub to: Name,
    pub method: Name,
}

pub struct Resource {
    pub name: Name,
    pub class: Name,
    pub fields: Fields,
    /// For an animation, the path of each node that it calls, with the method.
    pub calls: Vec<(Name, Name)>,
    pub line: u32,
}

impl Document {
    /// `None` once the file is listed as unread.
    pub fn read(files: &Files, paths: &Paths, file: FileId) -> Option<Self> {
        let mut text = files.text(file)?;
        if let Some((line, ours)) = syntax::without_conflicts(&text) {
            files.mark_unread(
                file,
                format!("a merge conflict at line {line}; only its first side was read"),
            );
            text = ours;
        }
        files.or_unread(file, Self::parse(files, paths, file, &text))
    }

    fn parse(files: &Files, paths: &Paths, file: FileId, text: &str) -> Result<Self, String> {
        let mut sections = Sections::new(text);
        let header = sections.next().transpose()?;
        let header = header.filter(|header| matches!(header.tag, "gd_scene" | "gd_resource"));
        let header = header.ok_or("not in Godot's text format")?;
        let mut document = Self::default();
        let mut scope = Scope::default();
        let has_players = std::cell::LazyCell::new(|| text.contains("AudioStreamPlayer"));
        for section in sections {
            let section = section?;
            let name = |key| section.text(key).map(|text| Name::from(&text));
            let need =
                |key| name(key).ok_or_else(|| format!("line {} has no `{key}`", section.line));
            match section.tag {
                "ext_resource" => {
                    // As in the engine, the uid wins, since it follows a file that has moved.
                    let path = need("path").or_else(|_| need("uid"))?;
                    let mut names = name("uid").into_iter().chain([path]);
                    let found = names.find_map(|path| paths.locate(files, file, &path));
                    let data = found.map_or(Data::Missing(path), Data::File);
                    scope.external.insert(need("id")?.to_string(), data);
                }
                "sub_resource" => {
                    let (id, class) = (need("id")?, need("type")?);
                    let source = section.property("script/source");
                    if source.is_some_and(|source| concerns_sound(source, *has_players)) {
                        let line = section.line;
                        let reason = format!(
                            "the built-in script at line {line} plays a sound or uses an RPC"
                        );
                        files.mark_unread(file, reason);
                    }
                    let index = document.resources.len();
                    document.resources.push(resource(&section, &scope, id, class));
                    scope.internal.insert(id.to_string(), (file, index));
                }
                "resource" => {
                    let name = files.path(file).rsplit('/').next().unwrap_or_default();
                    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                    let class = header.text("type").unwrap_or("Resource".into());
                    document.main = Some(document.resources.len());
                    document.resources.push(resource(
                        &section,
                        &scope,
                        name.into(),
                        (*class).into(),
                    ));
                }
                "node" => {
                    let instance = match section.attribute("instance").map(|raw| scope.parse(raw)) {
                        Some(Some(Value::Plain(data))) => Some(data),
                        Some(_) => return Err(format!("line {} instances nothing", section.line)),
                        None => None,
                    };
                    let placeholder =
                        name("instance_placeholder").map(|_| "InstancePlaceholder".into());
                    let mut fields = fields(&section, &scope);
                    let groups = section.attribute("groups").and_then(|raw| scope.parse(raw));
                    fields.extend(groups.map(|groups| ("groups".into(), groups)));
                    document.nodes.push(Entry {
                        name: need("name")?,
                        class: name("type").or(placeholder),
                        parent: name("parent"),
                        instance,
                        fields,
                        line: section.line,
                    });
                }
                "connection" => document.connections.push(Connection {
                    signal: need("signal")?,
                    from: need("from")?,
                    to: need("to")?,
                    method: need("method")?,
                }),
                _ => {}
            }
        }
        if document.nodes.is_empty() && document.main.is_none() {
            return Err("it holds no node or resource".into());
        }
        Ok(document)
    }
}

/// Whether a built-in script could matter. Animation players have `play` too.
fn concerns_sound(source: &str, has_players: bool) -> bool {
    const RPC_KEYWORDS: [&str; 5] =
        ["remote func", "sync func", "puppet func", "master func", "slave func"];
    let source = source.to_ascii_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| source.contains(word));
    let mut words = source.split(|character: char| !character.is_ascii_alphanumeric());
    let plays = words.clone().any(|word| matches!(word, "play" | "playing"));
    words.any(|word| word == "rpc")
        || mentions(&RPC_KEYWORDS)
        || plays && (has_players || mentions(&["audio", "sound", "sfx", "music"]))
}

fn fields(section: &Section, scope: &Scope) -> Fields {
    const BULK: [&str; 7] = [
        "bones/",
        "blend_shapes/",
        "tracks/",
        "theme_override",
        "surface_material",
        "metadata/_",
        "__meta__",
    ];
    let is_bulk = |key: &str| BULK.iter().any(|prefix| key.starts_with(prefix));
    let wanted = section.properties.iter().filter(|(key, _)| !is_bulk(key));
    wanted.filter_map(|&(key, raw)| Some((key.into(), scope.parse(raw)?))).collect()
}

/// Of the engine's own classes, only those to do with sound, animation or replication keep fields.
fn resource(section: &Section, scope: &Scope, name: Name, class: Name) -> Resource {
    let is_useful =
        ["Audio", "Animation", "SceneReplication"].iter().any(|kind| class.starts_with(kind))
            || section.property("script").is_some();
    let fields = if is_useful { fields(section, scope) } else { Vec::new() };
    let calls = if class == "Animation" { calls(section) } else { Vec::new() };
    Resource { name, class, fields, calls, line: section.line }
}

/// What an animation's tracks call. Starting a sound in any way counts as calling `play`.
fn calls(animation: &Section) -> Vec<(Name, Name)> {
    let properties: FxHashMap<&str, &str> = animation.properties.iter().copied().collect();
    let mut calls = Vec::new();
    for track in 0.. {
        let get = |key| properties.get(format!("tracks/{track}/{key}").as_str()).copied();
        let Some(kind) = get("type") else { break };
        let path = get("path").and_then(syntax::call).map(|(_, path)| syntax::unquote(path));
        let Some(path) = path.filter(|_| get("enabled") != Some("false")) else { continue };
        let (node, property) = path.split_once(':').unwrap_or((&path, ""));
        let keys = |list| {
            let list = get("keys").and_then(|keys| syntax::entry(keys, list));
            syntax::items(list.and_then(|list| syntax::inside(list, '[', ']')).unwrap_or_default())
        };
        let plays = match &*syntax::unquote(kind) {
            "method" => {
                let methods =
                    keys("values").filter_map(|key| value::text(syntax::entry(key, "method")?));
                calls.extend(methods.map(|method| (node.into(), method)));
                false
            }
            "audio" => keys("clips").next().is_some(),
            "value" => property == "playing" && keys("values").any(|value| value == "true"),
            _ => false,
        };
        calls.extend(plays.then(|| (node.into(), "play".into())));
    }
    let mut seen = FxHashSet::default();
    calls.retain(|&call| seen.insert(call));
    calls
}
