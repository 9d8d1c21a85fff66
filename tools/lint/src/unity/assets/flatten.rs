//! Merges a file's own objects with those of the prefabs that it instantiates.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::documents::{self, ANIMATOR, Class, Document, MAX_FILE_VALUES, VALUES_PER_OBJECT};
use super::yaml::{self, Fields, Id, Value};
use super::{Project, extension, overrides, stem};
use crate::Name;
use crate::files::{FileId, Place};

/// Real prefabs nest a few levels. One that is deeper is left opaque, and its user is unread.
pub const MAX_NESTING: usize = 64;
/// The ids of the root game object and its transform in any model imported since Unity 2019.
const MODEL_ROOT: [Id; 2] = [919_132_149_155_446_097, 543_450_653_699_958_763];

const SOURCE: &[&str] = &["m_SourcePrefab", "m_ParentPrefab"];
const INSTANCE: &[&str] = &["m_PrefabInstance", "m_PrefabInternal"];
const ORIGINAL: &[&str] = &["m_CorrespondingSourceObject", "m_PrefabParentObject"];

/// A game object, or a component of interest.
#[derive(Clone)]
pub struct Object {
    pub class: Class,
    pub parent: Option<u32>,
    /// Its rank among its siblings, which decides what `GetComponent` finds.
    pub order: u32,
    /// A removed object keeps its place, so that offsets stay true.
    pub is_removed: bool,
    pub instance_of: Option<FileId>,
    pub place: Place,
    /// Shared among instances until one overrides it.
    pub fields: Arc<Fields>,
}

/// A file's objects, with its prefabs merged in.
#[derive(Default)]
pub struct Flat {
    pub objects: Vec<Object>,
    pub root: Option<u32>,
    /// A transform's id leads to its game object, as does that of a component of no interest.
    pub ids: FxHashMap<Id, u32>,
    /// Whether it holds a model or an absent prefab, whose objects are unknown.
    has_opaque_part: bool,
    values: usize,
    /// How many of its values overrides made or copied, which it shares with no other file.
    overridden_values: usize,
}

/// Every prefab in a project, flattened.
#[derive(Default)]
pub struct Prefabs {
    flats: FxHashMap<FileId, Flat>,
    /// The chain of prefabs that are waiting for the next to be flattened.
    waiting: Vec<FileId>,
}

impl Prefabs {
    pub fn read(project: &Project, members: &[FileId]) -> Self {
        let mut pending: FxHashMap<FileId, Vec<Document>> = members
            .par_iter()
            .filter(|&&file| extension(project.files.path(file)) == "prefab")
            .filter_map(|&file| Some((file, documents::read(project, file)?)))
            .collect();
        let mut prefabs = Self::default();
        for &file in members {
            prefabs.add(project, file, &mut pending);
        }
        prefabs
    }

    pub fn get(&self, file: FileId) -> Option<&Flat> {
        self.flats.get(&file)
    }

    /// Flattens a pending prefab, after those that it instantiates.
    fn add(
        &mut self,
        project: &Project,
        file: FileId,
        pending: &mut FxHashMap<FileId, Vec<Document>>,
    ) {
        let Some(documents) = pending.remove(&file) else { return };
        self.waiting.push(file);
        let guids = documents.iter().filter_map(source_guid);
        for source in guids.filter_map(|guid| project.guids.get(guid)?.file) {
            if self.waiting.contains(&source) {
                project.files.mark_unread(file, "it is nested inside itself");
            } else if self.waiting.len() < MAX_NESTING {
                self.add(project, source, pending);
            } else if pending.contains_key(&source) {
                project
                    .files
                    .mark_unread(file, format!("prefabs are nested over {MAX_NESTING} deep"));
            }
        }
        self.waiting.pop();
        let flat = self.flatten(project, file, documents);
        let values = flat.objects.len() + flat.ids.len() + flat.overridden_values;
        if project.budget.reserve(file, values).is_some() {
            self.flats.insert(file, flat);
        }
    }

    pub fn flatten(&self, project: &Project, file: FileId, documents: Vec<Document>) -> Flat {
        let is_prefab = extension(project.files.path(file)) == "prefab";
        let mut builder =
            Builder { project, prefabs: self, file, is_prefab, flat: Flat::default() };
        builder.build(documents);
        builder.flat
    }
}

/// The prefab that a document instantiates. Old prefab files describe themselves with no source.
fn source_guid(document: &Document) -> Option<Name> {
    match (document.class == Class::PrefabInstance).then(|| document.get(SOURCE))?? {
        Value::External(guid, _) => Some(*guid),
        _ => None,
    }
}

/// One prefab instance in the file being flattened.
struct Instance<'a> {
    document: &'a Document,
    /// `None` for a model, or a prefab that could not be read.
    source: Option<&'a Flat>,
    /// Where the source's objects start.
    base: u32,
    root: u32,
    /// Objects made up for the parts of an opaque source that this file refers to.
    stand_ins: FxHashMap<Id, u32>,
}

impl Instance<'_> {
    /// The object that has this id in the source.
    fn find(&self, id: Id) -> Option<u32> {
        let copied = self.source.and_then(|source| source.ids.get(&id));
        copied.map(|index| self.base + index).or_else(|| self.stand_ins.get(&id).copied())
    }

    fn is_partly_opaque(&self) -> bool {
        self.source.is_none_or(|source| source.has_opaque_part)
    }
}

fn changes<'a>(instance: &'a Document, list: &str) -> &'a [Value] {
    instance.get(&["m_Modification"]).and_then(|all| all.get(list)).map_or(&[], Value::items)
}

/// Each override's target, path and record.
fn modifications(instance: &Document) -> impl Iterator<Item = (Id, &'static str, &Value)> {
    changes(instance, "m_Modifications").iter().filter_map(|change| {
        Some((change.get("target")?.id()?, change.get("propertyPath")?.text()?.as_str(), change))
    })
}

struct Builder<'a> {
    project: &'a Project<'a>,
    prefabs: &'a Prefabs,
    file: FileId,
    is_prefab: bool,
    flat: Flat,
}

impl<'a> Builder<'a> {
    fn build(&mut self, documents: Vec<Document>) {
        let (stripped, whole): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|d| d.is_stripped);
        let (own, links): (Vec<_>, Vec<_>) = whole.into_iter().partition(|document| {
            matches!(document.class, Class::GameObject | Class::Component(_))
        });
        // The oldest scenes save every object of an instance in full.
        let saved_in_full: FxHashSet<Id> =
            own.iter().filter_map(|d| d.get(INSTANCE)?.id()).collect();

        // Every id must be known before any reference is followed. Own objects come first, so an
        // object's index is its document's.
        for document in &own {
            let index = self.push(document.class, None, document.line, Vec::new());
            self.flat.ids.insert(document.id, index);
        }
        let mut instances: Vec<Instance> = links
            .iter()
            .filter(|document| !saved_in_full.contains(&document.id))
            .filter_map(|document| Some(self.instantiate(document, source_guid(document)?)))
            .collect();
        self.bind_stripped(&stripped, &mut instances);
        for document in &links {
            if let Some(holder) = self.local(document.get(&["m_GameObject"])) {
                self.flat.ids.insert(document.id, holder);
            }
        }

        for transform in links.iter().filter(|document| document.class == Class::Transform) {
            if let Some(&index) = self.flat.ids.get(&transform.id) {
                self.flat.objects[index as usize].parent = self.local(transform.get(&["m_Father"]));
                self.rank(transform.get(&["m_Children"]), Class::GameObject);
            }
        }
        for (index, document) in (0..).zip(own) {
            self.fill(index, document);
        }
        for instance in &instances {
            self.modify(instance);
        }
        let is_root =
            |object: &Object| object.class == Class::GameObject && object.parent.is_none();
        let root = self.flat.objects.iter().position(is_root).filter(|_| self.is_prefab);
        self.flat.root = root.map(|index| index as u32);
    }

    fn push(&mut self, class: Class, parent: Option<u32>, line: u32, fields: Fields) -> u32 {
        self.flat.values += VALUES_PER_OBJECT;
        self.flat.objects.push(Object {
            class,
            parent,
            order: u32::MAX,
            is_removed: false,
            instance_of: None,
            place: Place::line(self.file, line),
            fields: Arc::new(fields),
        });
        self.flat.objects.len() as u32 - 1
    }

    fn local(&self, reference: Option<&Value>) -> Option<u32> {
        let Value::Local(id) = reference? else { return None };
        self.flat.ids.get(id).copied()
    }

    /// Whether the file has room for more values. If not, it is listed as unread.
    fn has_room(&self, values: usize) -> bool {
        let has_room = self.flat.values + values <= MAX_FILE_VALUES;
        if !has_room {
            let reason = format!("with its prefabs it holds over {MAX_FILE_VALUES} values");
            self.project.files.mark_unread(self.file, reason);
        }
        has_room
    }

    fn instantiate<'d>(&mut self, document: &'d Document, guid: Name) -> Instance<'d>
    where
        'a: 'd,
    {
        let file = self.project.guids.get(guid).and_then(|asset| asset.file);
        let source = file.and_then(|file| self.prefabs.get(file));
        let source = source.filter(|source| source.root.is_some() && self.has_room(source.values));
        let base = self.flat.objects.len() as u32;
        let root = base + source.and_then(|source| source.root).unwrap_or(0);
        let mut instance =
            Instance { document, source, base, root, stand_ins: FxHashMap::default() };
        if let Some(source) = source {
            self.flat.values += source.values;
            self.flat.objects.extend(source.objects.iter().map(|object| Object {
                parent: object.parent.map(|parent| base + parent),
                ..object.clone()
            }));
            // Only a prefab's objects are looked up from other files.
            if self.is_prefab {
                self.flat.values += source.ids.len();
                let ids = source.ids.iter().map(|(id, index)| (id ^ document.id, base + index));
                self.flat.ids.extend(ids);
            }
        } else {
            self.stand_in_for_root(&mut instance, guid);
        }
        if instance.is_partly_opaque() {
            self.flat.has_opaque_part = true;
            // A model's animator shows only by being given a controller.
            for (target, path, _) in modifications(document) {
                if path == "m_Controller" && instance.find(target).is_none() {
                    let animator = self.push(ANIMATOR, Some(root), document.line, Vec::new());
                    self.bind(&mut instance, target, animator);
                }
            }
        }
        let root = &mut self.flat.objects[root as usize];
        (root.instance_of, root.order) = (file, u32::MAX);
        instance
    }

    fn stand_in_for_root(&mut self, instance: &mut Instance, guid: Name) {
        let (files, document) = (self.project.files, instance.document);
        let asset = self.project.guids.get(guid);
        let path = asset.and_then(|asset| files.path(asset.meta).strip_suffix(".meta"));
        // Older models number their objects from 100000 times the class id.
        let is_in_model = |id| MODEL_ROOT.contains(&id) || (400_000..402_000).contains(&id);
        let is_model = match path {
            Some(path) => extension(path) != "prefab",
            None => modifications(document).any(|(target, ..)| is_in_model(target)),
        };
        if !is_model && asset.is_none_or(|asset| asset.file.is_none()) {
            let prefab = path.unwrap_or(guid.as_str());
            let line = document.line;
            files.mark_unread(
                self.file,
                format!("the prefab {prefab}, used at line {line}, is not in the project"),
            );
        }
        let name = Value::Text(path.map_or(guid, |path| stem(path).into()));
        let fields = vec![("m_Name".into(), name), ("m_IsActive".into(), Value::Number(1.0))];
        let root = self.push(Class::GameObject, None, document.line, fields);
        // An instance always overrides its root's name, and seldom any other.
        let mut targets = modifications(document);
        let named = targets.find(|&(_, path, _)| path == "m_Name").map(|(target, ..)| target);
        let is_modern = modifications(document).any(|(target, ..)| MODEL_ROOT.contains(&target));
        for id in MODEL_ROOT.into_iter().chain(named.filter(|_| !is_modern)) {
            self.bind(instance, id, root);
        }
    }

    /// Makes an object answer for an id in an instance's source.
    fn bind(&mut self, instance: &mut Instance, original: Id, index: u32) {
        instance.stand_ins.insert(original, index);
        self.flat.ids.insert(original ^ instance.document.id, index);
    }

    /// Points each stripped document's id at the object that it stands for.
    fn bind_stripped(&mut self, stripped: &[Document], instances: &mut [Instance]) {
        let by_id: FxHashMap<Id, usize> =
            instances.iter().enumerate().map(|(at, instance)| (instance.document.id, at)).collect();
        for document in stripped {
            let instance = document.get(INSTANCE).and_then(|id| by_id.get(&id.id()?));
            let Some(instance) = instance.map(|&at| &mut instances[at]) else { continue };
            let original = document.get(ORIGINAL).and_then(Value::id);
            let original = original.unwrap_or(document.id ^ instance.document.id);
            let index = instance.find(original).or_else(|| {
                let fields = match document.class {
                    Class::GameObject => vec![("m_IsActive".into(), Value::Number(1.0))],
                    Class::Component(_) if instance.is_partly_opaque() => {
                        let script = document.fields.iter().filter(|(key, _)| key == "m_Script");
                        script.cloned().collect()
                    }
                    Class::Component(_) => return None,
                    _ => return Some(instance.root),
                };
                let index = self.push(document.class, Some(instance.root), document.line, fields);
                self.bind(instance, original, index);
                Some(index)
            });
            self.flat.ids.extend(index.map(|index| (document.id, index)));
        }
    }

    /// Ranks a transform's children, or a game object's components, as they are listed.
    fn rank(&mut self, list: Option<&Value>, of: Class) {
        for (order, item) in (0..).zip(list.map_or(&[][..], Value::items)) {
            let reference = match item {
                Value::Map(fields) => fields.first().map(|(_, reference)| reference),
                reference => Some(reference),
            };
            let Some(index) = self.local(reference) else { continue };
            let object = &mut self.flat.objects[index as usize];
            if (object.class == Class::GameObject) == (of == Class::GameObject) {
                object.order = order;
            }
        }
    }

    /// Gives one of the file's own objects its fields.
    fn fill(&mut self, index: u32, document: Document) {
        if document.class == Class::GameObject {
            self.rank(document.get(&["m_Component"]), Class::Other);
        } else {
            self.flat.objects[index as usize].parent = self.local(document.get(&["m_GameObject"]));
        }
        let mut fields = document.fields;
        fields.retain(|(key, _)| {
            !["m_Component", "m_GameObject", "m_PrefabInternal"].contains(&key.as_str())
        });
        for (_, value) in &mut fields {
            self.link(value, index);
            self.flat.values += value.count();
        }
        self.flat.objects[index as usize].fields = Arc::new(fields);
    }

    /// Turns the ids in a value into offsets from the object that holds it.
    fn link(&self, value: &mut Value, holder: u32) {
        match value {
            Value::Local(id) => {
                let offset = |&index: &u32| Value::Offset(index.wrapping_sub(holder) as i32);
                *value = self.flat.ids.get(id).map_or(Value::Null, offset);
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.link(item, holder)),
            Value::Map(fields) => fields.iter_mut().for_each(|(_, item)| self.link(item, holder)),
            _ => {}
        }
    }

    /// Hangs an instance on its parent, and applies its removals and overrides.
    fn modify(&mut self, instance: &Instance) {
        let document = instance.document;
        let parent = document.get(&["m_Modification"]).and_then(|all| all.get("m_TransformParent"));
        self.flat.objects[instance.root as usize].parent = self.local(parent);
        for (list, of_game_objects) in
            [("m_RemovedComponents", false), ("m_RemovedGameObjects", true)]
        {
            for index in changes(document, list).iter().filter_map(|id| instance.find(id.id()?)) {
                let object = &mut self.flat.objects[index as usize];
                // A removed collider leads to its game object, which stays.
                object.is_removed |= (object.class == Class::GameObject) == of_game_objects;
            }
        }
        let mut changes: Vec<_> = modifications(document).collect();
        changes.sort_by_key(
            |(_, path, _)| if overrides::is_resize(path) { path.len() } else { usize::MAX },
        );
        for (target, path, change) in changes {
            if let Some(index) = instance.find(target) {
                self.set(index, path, change);
            }
        }
    }

    fn set(&mut self, index: u32, path: &str, change: &Value) {
        let fields = &self.flat.objects[index as usize].fields;
        let is_wanted = match self.flat.objects[index as usize].class {
            Class::GameObject => matches!(path, "m_Name" | "m_IsActive" | "m_TagString"),
            _ => !overrides::is_bulk(path),
        };
        if !is_wanted || !self.has_room(0) {
            return;
        }
        let mut value = match (change.get("objectReference"), change.get("value")) {
            (Some(reference @ (Value::Local(_) | Value::External(..))), _) => reference.clone(),
            (_, Some(Value::Text(text))) if text.is_empty() => Value::Null,
            (_, Some(value @ (Value::Text(_) | Value::Number(_)))) => value.clone(),
            _ => return,
        };
        self.link(&mut value, index);
        // A source has one clip, whichever of its two names the prefab and the override use.
        let has_resource =
            yaml::field(fields, "m_Resource").is_some_and(|clip| *clip != Value::Null);
        let is_clip = path == "m_audioClip" && has_resource && value != Value::Null;
        let path = if is_clip { "m_Resource" } else { path };
        if Arc::strong_count(fields) > 1 {
            self.flat.overridden_values +=
                fields.iter().map(|(_, value)| value.count()).sum::<usize>();
        }
        let fields = Arc::make_mut(&mut self.flat.objects[index as usize].fields);
        let added = overrides::apply(fields, path, value);
        let added = self.project.files.or_unread(self.file, added).unwrap_or(0);
        self.flat.values += added;
        self.flat.overridden_values += added;
    }
}
