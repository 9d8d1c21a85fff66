//! Parses a property's value, unless it is bulk.

use rustc_hash::FxHashMap;

use super::syntax::{self, unquote};
use crate::Name;
use crate::files::FileId;
use crate::scene::Data;

/// Collections that are filled by hand nest a few levels. Anything deeper is dropped.
const MAX_DEPTH: usize = 16;
/// Longer texts are prose or code, never a name or a path, and are dropped.
const MAX_TEXT_BYTES: usize = 512;
/// Longer lists that hold nothing but numbers are tables, and are dropped.
const MAX_NUMERIC_ITEMS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A value that means the same in every scene.
    Plain(Data),
    NodePath(Name),
    Resource(ResourceId),
    List(Vec<Value>),
    Record(Fields),
}

pub type Fields = Vec<(Name, Value)>;

/// A sub-resource, by its file and its place among that file's resources.
pub type ResourceId = (FileId, usize);

pub fn field<'a>(fields: &'a [(Name, Value)], key: &str) -> Option<&'a Value> {
    fields.iter().find(|(name, _)| name == key).map(|(_, value)| value)
}

/// How many values these fields hold in all.
pub fn count(fields: &[(Name, Value)]) -> usize {
    fields.iter().map(|(_, value)| value.count()).sum()
}

impl Value {
    pub fn count(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::count).sum(),
            Self::Record(fields) => count(fields),
            _ => 0,
        }
    }
}

/// The resources that a file has declared so far, by the ids that its values use.
#[derive(Default)]
pub struct Scope {
    pub external: FxHashMap<String, Data>,
    pub internal: FxHashMap<String, ResourceId>,
}

impl Scope {
    /// `None` for bulk: packed arrays, vectors, transforms, colours and long texts.
    pub fn parse(&self, raw: &str) -> Option<Value> {
        self.nested(raw, 0)
    }

    fn nested(&self, raw: &str, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        if syntax::inside_quotes(raw).is_some() {
            return text(raw).map(|text| Value::Plain(Data::Text(text)));
        }
        if let Some(items) = syntax::inside(raw, '[', ']') {
            return self.list(items, depth);
        }
        if raw.starts_with('{') {
            let entry = |(key, raw)| Some((text(key)?, self.nested(raw, depth + 1)?));
            return Some(Value::Record(syntax::entries(raw).filter_map(entry).collect()));
        }
        let data = match (raw, syntax::call(raw)) {
            ("null", _) => Data::Null,
            ("true" | "false", _) => Data::Bool(raw == "true"),
            (_, Some(("ExtResource", id))) => self.external.get(&*unquote(id))?.clone(),
            (_, Some(("SubResource", id))) => {
                return self.internal.get(&*unquote(id)).copied().map(Value::Resource);
            }
            (_, Some(("NodePath", path))) => return text(path).map(Value::NodePath),
            (_, Some(("Array" | "Dictionary", typed))) => return self.nested(typed, depth + 1),
            (_, Some(("PackedStringArray" | "PoolStringArray", items))) => {
                return self.list(items, depth);
            }
            _ => Data::Number(raw.parse().ok()?),
        };
        Some(Value::Plain(data))
    }

    fn list(&self, items: &str, depth: usize) -> Option<Value> {
        let is_numeric = |item: &str| item.parse::<f64>().is_ok();
        if syntax::items(items).nth(MAX_NUMERIC_ITEMS).is_some()
            && syntax::items(items).all(is_numeric)
        {
            return None;
        }
        Some(Value::List(
            syntax::items(items).filter_map(|raw| self.nested(raw, depth + 1)).collect(),
        ))
    }
}

pub fn text(raw: &str) -> Option<Name> {
    (raw.len() <= MAX_TEXT_BYTES).then(|| Name::from(&unquote(raw)))
}
