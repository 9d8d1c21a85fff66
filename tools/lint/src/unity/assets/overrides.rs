//! Applies a prefab instance's override, such as `clips.Array.data[2].volume`, to an object.

use super::yaml::{self, Fields, MAX_DEPTH, Value};

/// Far above any list that is filled by hand. An override that asks for more is refused.
const MAX_LIST_ITEMS: usize = 65_536;
/// Far above any class. Fields are searched in turn, so overrides of a larger record are refused.
const MAX_FIELDS: usize = 4096;

/// Whether an override sets a list's length. Those go first, since items past the end are stale.
pub fn is_resize(path: &str) -> bool {
    path.ends_with(".Array.size")
}

/// Whether an override sets something that the parser drops.
pub fn is_bulk(path: &str) -> bool {
    let parents = std::iter::once("").chain(path.split('.'));
    matches!(path.rsplit_once('.'), Some((_, "x" | "y" | "z" | "w" | "r" | "g" | "b" | "a")))
        || path.starts_with("managedReferences[")
        || parents.zip(path.split('.')).any(|(parent, key)| yaml::is_bulk(parent, key))
}

/// Sets the field at `path`, and returns how many values that may have added.
pub fn apply(fields: &mut Fields, path: &str, value: Value) -> Result<usize, String> {
    let steps: Vec<&str> = path.split('.').collect();
    if steps.len() > MAX_DEPTH {
        return Err(format!("an override is nested over {MAX_DEPTH} deep"));
    }
    let mut object = Value::Map(std::mem::take(fields));
    let added = set(&mut object, &steps, value);
    if let Value::Map(changed) = object {
        *fields = changed;
    }
    added
}

fn set(slot: &mut Value, steps: &[&str], value: Value) -> Result<usize, String> {
    match (steps, &mut *slot) {
        // An empty text and an empty reference are saved alike.
        ([], Value::Text(_)) if value == Value::Null => *slot = Value::Text("".into()),
        ([], _) => *slot = value,
        (["Array", "size"], Value::List(items)) => {
            let Value::Number(length) = value else { return Ok(0) };
            if length > MAX_LIST_ITEMS as f64 {
                return Err(format!("an override makes a list of over {MAX_LIST_ITEMS} items"));
            }
            items.resize(length as usize, Value::Null);
            return Ok(items.len());
        }
        (["Array", "size"], Value::Null) => {
            *slot = Value::List(Vec::new());
            return set(slot, steps, value);
        }
        (["Array", item, rest @ ..], Value::List(items)) => {
            let index = item.strip_prefix("data[").and_then(|item| item.strip_suffix(']'));
            if let Some(item) = index.and_then(|index| items.get_mut(index.parse::<usize>().ok()?))
            {
                return set(item, rest, value);
            }
        }
        (["Array", ..], _) => {}
        (_, Value::Map(fields)) if fields.len() > MAX_FIELDS => {
            return Err(format!("an override is for an object of over {MAX_FIELDS} fields"));
        }
        ([key, rest @ ..], Value::Map(fields)) => {
            let index = fields.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
                fields.push(((*key).into(), Value::Null));
                fields.len() - 1
            });
            return Ok(1 + set(&mut fields[index].1, rest, value)?);
        }
        (_, Value::Null) => {
            *slot = Value::Map(Vec::new());
            return set(slot, steps, value);
        }
        _ => {}
    }
    Ok(0)
}
