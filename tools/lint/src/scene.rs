//! A game's scenes, prefabs and assets in one form, whichever engine saved them.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Name;
use crate::files::{FileId, Files, Place};

/// The values kept for a whole project, at about 40 bytes each. Instancing multiplies nodes, so
/// small files could otherwise fill the memory. Files past the limit are unread.
const MAX_PROJECT_VALUES: usize = 10_000_000;

/// The objects of one file, with whatever it instantiates or inherits already merged in.
#[derive(Debug)]
pub struct Scene {
    pub file: FileId,
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
}

/// A Godot node or resource, a Unity game object or component, or an Unreal export.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: Name,
    /// The engine's name for its type, such as `AudioSource` or `AudioStreamPlayer3D`.
    pub class: Name,
    /// A Unity component's parent is its game object.
    pub parent: Option<u32>,
    /// The script or Blueprint that gives it its behaviour.
    pub script: Option<FileId>,
    /// The scene or prefab of which it is the root, if that is another file.
    pub instance_of: Option<FileId>,
    /// Under the engine's own names, with overrides applied.
    pub properties: Vec<(Name, Data)>,
    /// Where it is first defined, which for an instance is in another file.
    pub place: Place,
}

/// A saved value.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Null,
    Bool(bool),
    Number(f64),
    Text(Name),
    /// Another node of this scene.
    Node(u32),
    /// Another file, or something in it.
    File(FileId),
    /// Something that is not among the files, by its path or id.
    Missing(Name),
    List(Vec<Data>),
    Record(Vec<(Name, Data)>),
}

impl Node {
    pub fn get(&self, property: &str) -> Option<&Data> {
        find(&self.properties, property)
    }
}

impl Data {
    /// A record's field.
    pub fn get(&self, field: &str) -> Option<&Data> {
        if let Self::Record(fields) = self { find(fields, field) } else { None }
    }
}

fn find<'a>(fields: &'a [(Name, Data)], wanted: &str) -> Option<&'a Data> {
    fields.iter().find(|(name, _)| name == wanted).map(|(_, data)| data)
}

/// The room that is left for a project's scenes.
pub struct Budget<'a> {
    files: &'a Files,
    values_left: AtomicUsize,
}

impl<'a> Budget<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, values_left: MAX_PROJECT_VALUES.into() }
    }

    /// Takes room for some of a file's values, or lists it as unread.
    pub fn reserve(&self, file: FileId, values: usize) -> Option<()> {
        let take = |left: usize| left.checked_sub(values);
        let taken = self.values_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take);
        let full = |_| format!("the project's assets hold over {MAX_PROJECT_VALUES} values");
        self.files.or_unread(file, taken.map(drop).map_err(full))
    }
}
