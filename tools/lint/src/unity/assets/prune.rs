//! Turns a flattened file into a scene of the objects that scripts and sources can reach.

use super::documents::{AUDIO_SOURCE, Class, VALUES_PER_OBJECT};
use super::flatten::{Flat, Object};
use super::yaml::{self, Id, Value};
use super::{Project, extension};
use crate::Name;
use crate::files::FileId;
use crate::scene::{Data, Node, Scene};

/// The id of the scripted object that an `.asset` file is for.
const MAIN_OBJECT: Id = 11_400_000;

/// `None` for a file with nothing of interest, or once it is listed as unread.
pub fn scene(project: &Project, file: FileId, flat: &Flat) -> Option<Scene> {
    let objects = &flat.objects;
    let live = live_objects(project, file, flat);
    let mut is_kept = vec![false; objects.len()];
    let mut values = 0;
    for &index in &live {
        let object = &objects[index];
        if object.class != Class::GameObject || flat.root == Some(index as u32) {
            is_kept[index] = true;
            for (_, value) in object.fields.iter() {
                keep_targets(value, index, &mut is_kept);
                values += value.count();
            }
        }
    }
    for &index in live.iter().rev() {
        if let Some(parent) = objects[index].parent {
            is_kept[parent as usize] |= is_kept[index];
        }
    }
    let kept: Vec<usize> = live.into_iter().filter(|&index| is_kept[index]).collect();
    project.budget.reserve(file, values + kept.len() * VALUES_PER_OBJECT)?;
    let mut numbers = vec![None; objects.len()];
    for (number, &index) in (0..).zip(&kept) {
        numbers[index] = Some(number);
    }
    let converter = Converter { project, objects, numbers };
    let nodes: Vec<Node> = kept.iter().map(|&index| converter.node(index)).collect();
    (!nodes.is_empty()).then_some(Scene { file, nodes })
}

/// The objects that are not removed, depth first, with components before children.
fn live_objects(project: &Project, file: FileId, flat: &Flat) -> Vec<usize> {
    let objects = &flat.objects;
    let first = flat.root.or(flat.ids.get(&MAIN_OBJECT).copied());
    let mut sorted: Vec<usize> = (0..objects.len()).collect();
    sorted.sort_by_key(|&index| {
        let Object { parent, class, order, .. } = objects[index];
        (parent, first != Some(index as u32), class == Class::GameObject, order)
    });
    let children = |parent: Option<u32>| {
        let start = sorted.partition_point(|&index| objects[index].parent < parent);
        let end = sorted.partition_point(|&index| objects[index].parent <= parent);
        sorted[start..end].iter().rev()
    };
    let mut stack: Vec<(usize, bool)> = children(None).map(|&index| (index, false)).collect();
    let (mut live, mut reached) = (Vec::new(), 0);
    while let Some((index, is_in_removed)) = stack.pop() {
        reached += 1;
        let is_removed = is_in_removed || objects[index].is_removed;
        live.extend((!is_removed).then_some(index));
        stack.extend(children(Some(index as u32)).map(|&child| (child, is_removed)));
    }
    if reached < objects.len() {
        project.files.mark_unread(file, "an object is its own ancestor");
    }
    live
}

fn keep_targets(value: &Value, holder: usize, is_kept: &mut [bool]) {
    match value {
        Value::Offset(offset) => is_kept[holder.wrapping_add_signed(*offset as isize)] = true,
        Value::List(items) => items.iter().for_each(|item| keep_targets(item, holder, is_kept)),
        Value::Map(fields) => {
            fields.iter().for_each(|(_, item)| keep_targets(item, holder, is_kept))
        }
        _ => {}
    }
}

struct Converter<'a> {
    project: &'a Project<'a>,
    objects: &'a [Object],
    /// Each kept object's place in the scene.
    numbers: Vec<Option<u32>>,
}

impl Converter<'_> {
    fn node(&self, index: usize) -> Node {
        let object = &self.objects[index];
        // A component goes by its game object's name, as it does in scripts.
        let (class, named) = match (object.class, object.parent) {
            (Class::Component(class), Some(parent)) => (class, &self.objects[parent as usize]),
            (Class::Component(class), None) => (class, object),
            _ => ("GameObject", object),
        };
        let mut properties = self.record(&object.fields, index);
        properties.retain(|(key, _)| key != "m_Name");
        if object.class == AUDIO_SOURCE {
            describe_source(&mut properties);
        }
        properties.shrink_to_fit();
        let is_source_code = |file| extension(self.project.files.path(file)) == "cs";
        let script = properties.iter().find_map(|(key, data)| match data {
            Data::File(file) if key == "m_Script" && is_source_code(*file) => Some(*file),
            _ => None,
        });
        Node {
            name: yaml::field(&named.fields, "m_Name").and_then(Value::text).unwrap_or_default(),
            class: class.into(),
            parent: object.parent.and_then(|parent| self.numbers[parent as usize]),
            script,
            instance_of: object.instance_of,
            properties,
            place: object.place,
        }
    }

    fn record(&self, fields: &[(Name, Value)], holder: usize) -> Vec<(Name, Data)> {
        fields.iter().map(|(key, value)| (*key, self.data(value, holder))).collect()
    }

    fn data(&self, value: &Value, holder: usize) -> Data {
        match value {
            Value::Null | Value::Local(_) => Data::Null,
            Value::Number(number) => Data::Number(*number),
            Value::Text(text) => Data::Text(*text),
            Value::Offset(offset) => {
                let target = holder.wrapping_add_signed(*offset as isize);
                self.numbers[target].map_or(Data::Null, Data::Node)
            }
            Value::External(guid, _) => self.project.guids.data(*guid),
            Value::List(items) => {
                Data::List(items.iter().map(|item| self.data(item, holder)).collect())
            }
            Value::Map(fields) => Data::Record(self.record(fields, holder)),
        }
    }
}

/// Gives a source the `spatialBlend` that scripts see, and its clip under one name.
fn describe_source(properties: &mut Vec<(Name, Data)>) {
    let mut take = |wanted: &str| {
        let index = properties.iter().position(|(key, _)| key == wanted)?;
        Some(properties.remove(index).1)
    };
    let (resource, clip) = (take("m_Resource"), take("m_audioClip"));
    let clip = resource.filter(|resource| *resource != Data::Null).or(clip);
    let blend = take("panLevelCustomCurve").and_then(|curve| match curve.get("m_Curve")? {
        Data::List(keys) => keys.first()?.get("value").cloned(),
        _ => None,
    });
    properties.push(("m_audioClip".into(), clip.unwrap_or(Data::Null)));
    properties.extend(blend.map(|blend| ("spatialBlend".into(), blend)));
}
