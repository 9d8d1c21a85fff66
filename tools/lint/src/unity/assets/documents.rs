//! Splits a file into its documents, one for each object, and parses those that matter.

use std::io;

use super::lines::Lines;
use super::yaml::{self, Fields, Id, Value};
use super::{Project, extension, meta};
use crate::files::FileId;

/// The largest ordinary objects are fonts of a few megabytes. A larger one is unread.
const MAX_DOCUMENT_BYTES: usize = 16 << 20;
/// The values in one file, with its prefabs merged in. More would take over 300 MB.
pub const MAX_FILE_VALUES: usize = 4_000_000;
/// What an object costs in memory besides its fields, counted in values.
pub const VALUES_PER_OBJECT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    GameObject,
    /// A component or scripted asset that becomes a node, by its class's name.
    Component(&'static str),
    Transform,
    PrefabInstance,
    /// Anything else. A reference to such a component is taken to mean its game object.
    Other,
}

pub const ANIMATOR: Class = Class::Component("Animator");
pub const AUDIO_SOURCE: Class = Class::Component("AudioSource");
pub const SCRIPT: Class = Class::Component("MonoBehaviour");

pub struct Document {
    pub id: Id,
    pub class: Class,
    pub line: u32,
    /// Whether it only stands for an object inside a prefab instance.
    pub is_stripped: bool,
    pub fields: Fields,
}

impl Document {
    /// Reads a header such as `--- !u!82 &1234 stripped`.
    fn start(header: &[u8], line: u32) -> Option<Self> {
        let mut words = str::from_utf8(header).ok()?.split_ascii_whitespace();
        let class = match words.next()?.strip_prefix("!u!")? {
            "1" => Class::GameObject,
            "4" | "224" => Class::Transform,
            "81" => Class::Component("AudioListener"),
            "82" => AUDIO_SOURCE,
            "95" => ANIMATOR,
            "114" => SCRIPT,
            "1001" => Class::PrefabInstance,
            _ => Class::Other,
        };
        let id = yaml::id(words.next()?.strip_prefix('&')?)?;
        Some(Self { id, class, line, is_stripped: words.next().is_some(), fields: Vec::new() })
    }

    /// The first of these fields that it has. Many were renamed in Unity 2018.3.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().find_map(|key| yaml::field(&self.fields, key))
    }

    /// Whether the top-level field that starts on this line is worth parsing.
    fn wants(&self, line: &[u8]) -> bool {
        let key = line.split(|&byte| byte == b':').next().unwrap_or_default().trim_ascii_start();
        match (self.class, key) {
            (_, b"m_CorrespondingSourceObject" | b"m_PrefabParentObject" | b"m_PrefabInstance") => {
                self.is_stripped
            }
            (class, b"m_PrefabInternal") => self.is_stripped || class == Class::GameObject,
            (_, b"m_PrefabAsset") => false,
            (Class::Component(_) | Class::PrefabInstance, _) | (_, b"m_GameObject") => true,
            (Class::GameObject, b"m_Name" | b"m_IsActive" | b"m_TagString" | b"m_Component") => {
                true
            }
            (Class::Transform, b"m_Father" | b"m_Children") => true,
            _ => false,
        }
    }
}

/// A file's documents. Any that is damaged is left out, and the file listed as unread.
pub fn read(project: &Project, file: FileId) -> Option<Vec<Document>> {
    let files = project.files;
    // Baked lighting, navigation meshes and terrain are binary in every project, and are often kept
    // as large-file pointers.
    let may_be_baked = || extension(files.path(file)) == "asset" && !meta::is_scripted(files, file);
    if crate::files::open(&files.location(file)).is_err() && may_be_baked() {
        return None;
    }
    let mut lines = Lines::open(files, file)?;
    if let Some(reason) = lines.not_yaml() {
        if !may_be_baked() {
            files.mark_unread(file, reason);
        }
        return None;
    }
    files.or_unread(file, split(&mut lines, |reason| files.mark_unread(file, reason)))
}

fn split(lines: &mut Lines, report: impl Fn(String)) -> io::Result<Vec<Document>> {
    let mut documents = Vec::new();
    let mut open: Option<Document> = None;
    let mut body = Vec::new();
    let mut is_wanted = false;
    let mut values = 0;
    loop {
        let number = lines.number.saturating_add(1);
        let line = lines.next()?;
        if let Some(line) = line.filter(|line| !line.starts_with(b"--- ")) {
            if line.starts_with(b"<<<<<<< ") {
                return Err(io::Error::other(format!("a merge conflict at line {number}")));
            }
            let Some(document) = &open else { continue };
            if number - document.line == 1 {
                continue;
            }
            if matches!(line, [b' ', b' ', first, ..] if !matches!(first, b' ' | b'-')) {
                is_wanted = document.wants(line);
            }
            if is_wanted && body.len() <= MAX_DOCUMENT_BYTES {
                body.extend_from_slice(line);
                body.push(b'\n');
                // Most of a scene is the rest of such documents.
                if document.class == Class::Other && !document.is_stripped {
                    lines.skip_indented()?;
                    is_wanted = false;
                }
            }
            continue;
        }
        if let Some(document) = open.take() {
            let fields = match body.len() {
                ..=MAX_DOCUMENT_BYTES => yaml::parse(&String::from_utf8_lossy(&body)),
                _ => Err(format!("it is over {} MB", MAX_DOCUMENT_BYTES >> 20)),
            };
            match fields {
                Ok(mut fields) => {
                    fields.shrink_to_fit();
                    values += 1 + fields.iter().map(|(_, value)| value.count()).sum::<usize>();
                    documents.push(Document { fields, ..document });
                }
                Err(reason) => report(format!("the object at line {}: {reason}", document.line)),
            }
        }
        if values > MAX_FILE_VALUES {
            return Err(io::Error::other(format!("it holds over {MAX_FILE_VALUES} values")));
        }
        let Some(line) = line else { return Ok(documents) };
        body.clear();
        is_wanted = false;
        open = Document::start(&line[4..], number);
        if open.is_none() {
            report(format!("line {number} is not an object's header"));
        }
    }
}
