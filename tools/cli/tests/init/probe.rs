//! Finds where a JSON Schema and a file's real reader disagree.
//!
//! It changes a sample file in one place at a time, and asks the reader what it makes of that. A
//! value that the schema allows must load in at least one place, since it may depend on other keys.
//! One that the schema forbids must load nowhere.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_assets::document::Value as Toml;
use serde_json::{Value, json};

/// As `{:#}` shows it.
type Error = String;

/// Reads a file's text, and describes the result in full.
pub type Reader<'a> = &'a dyn Fn(&str) -> Result<String, Error>;

const CHOICES: &str = "= choices: ";
const STRANGER: &str = "no such thing";

pub fn disagreements(schema: &Value, sample: &Value, read: Reader<'_>) -> BTreeSet<String> {
    let (tables, slots, found) = Default::default();
    let mut probe = Probe { schema, sample, read, tables, slots, found };
    if let Err(error) = read(&to_toml(sample)) {
        return [format!("the sample does not load: {error}")].into();
    }
    probe.survey(schema, "");
    probe.check_all_tables_are_sampled(schema, "#");
    for table in probe.tables.clone() {
        probe.check_keys(&table);
    }
    for slot in probe.slots.clone().values() {
        probe.check_values(slot);
    }
    probe.found
}

struct Probe<'a> {
    schema: &'a Value,
    sample: &'a Value,
    read: Reader<'a>,
    tables: Vec<Table<'a>>,
    /// By the address of their part of the schema.
    slots: BTreeMap<*const Value, Slot<'a>>,
    found: BTreeSet<String>,
}

/// A table in the sample.
#[derive(Clone)]
struct Table<'a> {
    at: String,
    form: &'a Value,
    /// Every form that a table may take there, such as each type of effect.
    forms: Vec<&'a Value>,
}

/// A key or a list's item in the schema, with each place in the sample where it is or could be.
#[derive(Clone)]
struct Slot<'a> {
    schema: &'a Value,
    places: Vec<String>,
}

impl<'a> Probe<'a> {
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        let target = |to: &str| self.schema.pointer(&to[1..]).unwrap_or_else(|| panic!("no {to}"));
        schema["$ref"].as_str().map_or(schema, |to| self.resolve(target(to)))
    }

    fn forms(&self, schema: &'a Value) -> Vec<&'a Value> {
        let schema = self.resolve(schema);
        match schema["anyOf"].as_array() {
            Some(forms) => forms.iter().flat_map(|form| self.forms(form)).collect(),
            None => vec![schema],
        }
    }

    fn survey(&mut self, schema: &'a Value, at: &str) {
        let slot = self.slots.entry(schema).or_insert(Slot { schema, places: Vec::new() });
        slot.places.push(at.to_owned());
        let (Some(value), forms) = (self.sample.pointer(at), self.forms(schema)) else { return };
        let Some(&form) = forms.iter().find(|form| fits(form, value)) else {
            return self.require(false, at, &format!("the schema refuses the sample's {value}"));
        };
        if let Some(properties) = form["properties"].as_object() {
            self.tables.push(Table { at: at.to_owned(), form, forms });
            properties.iter().for_each(|(key, it)| self.survey(it, &format!("{at}/{key}")));
        } else if let Some(entries) = value.as_object() {
            for name in entries.keys() {
                self.survey(&form["additionalProperties"], &format!("{at}/{name}"));
            }
        }
        for index in 0..list(value).len() {
            self.survey(
                form["items"].get(index).unwrap_or(&form["items"]),
                &format!("{at}/{index}"),
            );
        }
    }

    fn check_all_tables_are_sampled(&mut self, schema: &Value, at: &str) {
        let is_sampled = self.tables.iter().any(|table| std::ptr::eq(table.form, schema));
        if schema["properties"].is_object() && !is_sampled {
            self.found.insert(format!("{at} of the schema: add such a table to the sample"));
        }
        for (key, inner) in schema.as_object().into_iter().flatten() {
            self.check_all_tables_are_sampled(inner, &format!("{at}/{key}"));
        }
        for (index, inner) in list(schema).iter().enumerate() {
            self.check_all_tables_are_sampled(inner, &format!("{at}/{index}"));
        }
    }

    fn check_keys(&mut self, Table { at, form, forms }: &Table<'a>) {
        let properties = |form: &'a Value| form["properties"].as_object().into_iter().flatten();
        let all: Vec<_> = forms.iter().flat_map(|form| properties(form)).collect();
        let refusal = self.read_with(&format!("{at}/{STRANGER}"), Some(&json!(1))).err();
        self.require(refusal.is_some(), at, "the reader takes any key, and the schema does not");
        let lists_keys = refusal.as_ref().is_some_and(|it| it.contains(CHOICES));
        self.require(lists_keys || !at.is_empty(), at, "the reader's error does not list its keys");
        self.require(form["additionalProperties"] == false, at, "the schema takes any key");
        self.compare(at, "key", refusal, all.iter().map(|(key, _)| key.as_str()).collect());

        for &(key, schema) in &all {
            let place = format!("{at}/{key}");
            if form["properties"].get(key).is_none() {
                let places = self.slots.get(&(schema as _)).map_or(&[][..], |slot| &slot.places);
                let sampled = places.iter().filter_map(|it| self.sample.pointer(it).cloned());
                let mut values = sampled.chain(self.allowed(schema));
                let loads = values.any(|value| self.read_with(&place, Some(&value)).is_ok());
                self.require(!loads, &place, "the reader takes it in this kind of table too");
            }
        }
        for (key, schema) in properties(form) {
            let place = format!("{at}/{key}");
            let is_described =
                [schema, self.resolve(schema)].map(|it| it["description"].is_string());
            self.require(is_described.contains(&true), &place, "it has no description");
            if list(&form["required"]).contains(&json!(key)) {
                let loads = self.read_with(&place, None).is_ok();
                self.require(!loads, &place, "only the schema requires it");
            }
            let same_key = all.iter().filter(|(other, _)| *other == key);
            let words =
                same_key.flat_map(|(_, it)| self.forms(it)).flat_map(|it| list(&it["enum"]));
            let words = words.filter_map(Value::as_str).collect();
            self.compare(
                &place,
                "word",
                self.read_with(&place, Some(&json!(STRANGER))).err(),
                words,
            );
        }
    }

    /// Compares the choices that the reader offered, if it did, with the schema's.
    fn compare(&mut self, at: &str, what: &str, refusal: Option<Error>, listed: BTreeSet<&str>) {
        let mut lines = refusal.iter().flat_map(|refusal| refusal.lines());
        let Some((_, known)) = lines.find_map(|line| line.split_once(CHOICES)) else { return };
        let known: BTreeSet<&str> = known.split(", ").collect();
        for odd in known.symmetric_difference(&listed) {
            let [has, lacks] =
                if known.contains(odd) { ["reader", "schema"] } else { ["schema", "reader"] };
            self.found.insert(format!(
                "{at}: the {has} has the {what} `{odd}`, and the {lacks} does not"
            ));
        }
    }

    fn check_values(&mut self, Slot { schema, places }: &Slot<'a>) {
        let at = &places[0];
        if at.is_empty() {
            return;
        }
        let sampled = places.iter().find_map(|place| self.sample.pointer(place));
        let allowed = self.allowed(schema);
        let is_tried = sampled.is_some() || !allowed.is_empty();
        self.require(is_tried, at, "give it a value in the sample, or `examples` in the schema");
        for value in allowed {
            let loads = places.iter().any(|place| self.read_with(place, Some(&value)).is_ok());
            self.require(loads, at, &format!("the schema allows {value}, and the reader does not"));
        }
        for value in self.forbidden(schema, sampled) {
            let loads = places.iter().any(|place| self.read_with(place, Some(&value)).is_ok());
            self.require(
                !loads,
                at,
                &format!("the reader allows {value}, and the schema does not"),
            );
        }
        if let Some(default) = self.resolve(schema).get("default") {
            let is_default = places.iter().any(|place| {
                let given = self.read_with(place, Some(default)).ok();
                given.is_some() && given == self.read_with(place, None).ok()
            });
            self.require(is_default, at, &format!("leaving it out does not mean {default}"));
        }
        let (table, key) = at.rsplit_once('/').unwrap();
        let table = self.tables.iter().find(|it| it.at == table);
        if table.is_some_and(|table| !list(&table.form["required"]).contains(&json!(key))) {
            let is_missed = |error: Error| error.contains(&format!("`{key}` is missing"));
            let is_needed = places.iter().all(|it| self.read_with(it, None).is_err_and(is_missed));
            self.require(!is_needed, at, "only the reader requires it");
        }
    }

    fn allowed(&self, schema: &'a Value) -> Vec<Value> {
        let of_form = |form: &'a Value| {
            let single =
                ["default", "minimum", "maximum"].into_iter().filter_map(|it| form.get(it));
            let boolean = (form["type"] == "boolean").then_some(&Value::Bool(false));
            single.chain(list(&form["enum"])).chain(list(&form["examples"])).chain(boolean)
        };
        self.forms(schema).into_iter().flat_map(of_form).cloned().collect()
    }

    fn forbidden(&self, schema: &'a Value, sampled: Option<&Value>) -> Vec<Value> {
        let forms = self.forms(schema);
        let mut values = vec![json!(true), json!(1), json!(1.5), json!("1")];
        // The reader takes a lone table for a list of one, which editors need not offer.
        values.extend((!forms.iter().any(|form| has_type(form, &json!([])))).then(|| json!({})));
        values.retain(|value| !forms.iter().any(|form| has_type(form, value)));
        for form in forms {
            for (bound, way) in [("minimum", -1.0), ("maximum", 1.0), ("exclusiveMinimum", 0.0)] {
                let Some(bound) = form[bound].as_f64() else { continue };
                let step =
                    if form["type"] == "integer" { 1.0 } else { 1e-4 * bound.abs().max(1.0) };
                values.push(json!(bound + way * step));
            }
            for (bound, step) in [("minItems", -1), ("maxItems", 1)] {
                let items = sampled.map_or(&[][..], list).iter().cycle().cloned();
                let count = form[bound].as_i64().filter(|_| sampled.is_some_and(Value::is_array));
                values.extend(count.map(|count| items.take((count + step) as usize).collect()));
            }
        }
        values
    }

    /// Reads the sample with one value put in, or taken out.
    fn read_with(&self, at: &str, value: Option<&Value>) -> Result<String, Error> {
        let (mut changed, (parent, key)) = (self.sample.clone(), at.rsplit_once('/').unwrap());
        match (changed.pointer_mut(parent).unwrap(), value.cloned()) {
            (Value::Object(table), Some(value)) => _ = table.insert(key.to_owned(), value),
            (Value::Object(table), None) => _ = table.remove(key),
            (items, value) => items[key.parse::<usize>().unwrap()] = value.unwrap(),
        }
        (self.read)(&to_toml(&changed))
    }

    fn require(&mut self, holds: bool, at: &str, problem: &str) {
        if !holds {
            self.found.insert(format!("{at}: {problem}"));
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn has_type(form: &Value, value: &Value) -> bool {
    let names: &[&str] = match value {
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["number", "integer"],
        Value::String(_) => &["string"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
        _ => &["boolean"],
    };
    names.iter().any(|name| form["type"] == *name || list(&form["type"]).contains(&json!(name)))
}

/// Whether a value takes this form, as far as is needed to tell one form from another.
fn fits(form: &Value, value: &Value) -> bool {
    let has = |key: &str| {
        let words = form["properties"][key]["enum"].as_array();
        value.get(key).is_some_and(|value| words.is_none_or(|words| words.contains(value)))
    };
    has_type(form, value) && list(&form["required"]).iter().filter_map(Value::as_str).all(has)
}

pub fn from_toml(value: Toml<'_>) -> Value {
    if let Ok(entries) = value.entries() {
        return entries.map(|entry| (entry.key(), from_toml(entry))).collect();
    }
    if value.is_list() {
        return value.items().map(from_toml).collect();
    }
    (value.to::<u64>().map(Value::from))
        .or_else(|_| value.to::<f64>().map(Value::from))
        .or_else(|_| value.to::<bool>().map(Value::from))
        .unwrap_or_else(|_| value.to::<&str>().unwrap().into())
}

/// Single values go last, so that adding one moves no table to another line.
fn to_toml(document: &Value) -> String {
    fn pair((key, value): (&String, &Value)) -> String {
        format!("{} = {}", json!(key), inline(value))
    }
    fn inline(value: &Value) -> String {
        match value {
            Value::Object(table) => {
                format!("{{{}}}", Vec::from_iter(table.iter().map(pair)).join(","))
            }
            Value::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(","))
            }
            _ => value.to_string(),
        }
    }
    let mut entries = Vec::from_iter(document.as_object().unwrap());
    entries.sort_by_key(|(_, value)| !value.is_object() && !value.is_array());
    entries.into_iter().map(|entry| pair(entry) + "\n").collect()
}
