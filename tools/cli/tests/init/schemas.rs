//! Holds each schema to the reader of its format. `assets/schemas/README.md` says how to add to them.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use cuecast_assets::document::Document;
use cuecast_assets::{Meshes, read_bank_rules, read_level};
use cuecast_sim::Scenario;
use serde_json::{Value, json};

use crate::{contents, probe, put, repository, run};

/// Reads a file, and describes the result in full, so that a wrong default shows.
type Read = fn(&Path) -> Result<String, Box<dyn Error>>;

const FORMATS: &[(&str, Read)] = &[
    ("bank", |path| Ok(format!("{:?}", read_bank_rules(&Document::read(path)?)?))),
    ("level", |path| Ok(format!("{:?}", read_level(path, Meshes::Read)?.0))),
    ("scenario", |path| Ok(format!("{:?}", Scenario::load(path)?))),
    ("lint", |path| {
        let options = cuecast_lint::Options { config: Some(path.into()), baseline: None };
        let empty = tempfile::tempdir().unwrap();
        Ok(cuecast_lint::lint(empty.path(), &options).map(|_| String::new())?)
    }),
    ("serve", |path| {
        let options =
            cuecast_dedicated::Options { config: Some(path.into()), ..Default::default() };
        Ok(format!("{:?}", cuecast_dedicated::Settings::new(options)?))
    }),
];

/// As the command prints it.
fn schema(name: &str) -> Value {
    serde_json::from_str(&run(&repository(), &["schema", name], 0)).unwrap()
}

fn disagreements(name: &str, schema: &Value) -> String {
    let copy = tempfile::tempdir().unwrap();
    for (path, bytes) in contents(&repository().join("assets/schemas/samples")) {
        put(copy.path().join(path.file_name().unwrap()), bytes.unwrap());
    }
    let path = copy.path().join(format!("{name}.toml"));
    let sample = probe::from_toml(Document::read(&path).unwrap().top());
    let (_, read) = FORMATS.iter().find(|format| format.0 == name).unwrap();
    let read = |text: &str| {
        fs::write(&path, text).unwrap();
        read(&path).map_err(|error| format!("{error:#}"))
    };
    Vec::from_iter(probe::disagreements(schema, &sample, &read)).join("\n")
}

#[test]
fn every_schema_agrees_with_its_reader() {
    let files = fs::read_dir(repository().join("assets/schemas")).unwrap();
    let files: Vec<_> =
        files.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let names = BTreeSet::from_iter(files.iter().filter_map(|it| it.strip_suffix(".schema.json")));
    assert_eq!(
        names,
        FORMATS.iter().map(|format| format.0).collect(),
        "each needs a row in FORMATS"
    );
    let mut all = String::new();
    for name in names {
        let found = disagreements(name, &schema(name));
        if !found.is_empty() {
            all +=
                &format!("\nschemas/{name}.schema.json, tried on samples/{name}.toml:\n{found}\n");
        }
    }
    assert!(all.is_empty(), "{all}");
}

#[test]
fn each_kind_of_drift_is_noticed() {
    let mut schema = schema("bank");
    let definitions = &mut schema["definitions"];
    definitions["cone"]["required"] = json!(["inner", "outer"]);
    definitions["attenuation"]["properties"]["shape"] = json!({"type": "object", "properties": {}});
    let limiter = &mut definitions["effect"]["anyOf"][6]["properties"];
    limiter.as_object_mut().unwrap().remove("gain_db");
    let cue = &mut definitions["cue"]["properties"];
    cue.as_object_mut().unwrap().remove("spectators");
    cue["colour"] = json!({"type": "boolean"});
    cue["audience"]["enum"] = json!(["everyone", "team"]);
    cue["priority"]["default"] = json!(2);
    cue["priority"]["maximum"] = json!(10);
    cue["lowpass_hz"]["minimum"] = json!(1);
    let found = disagreements("bank", &schema);
    for expected in [
        "the reader has the key `spectators`, and the schema does not",
        "the schema has the key `colour`, and the reader does not",
        "colour: it has no description",
        "audience: the reader has the word `enemies`, and the schema does not",
        "priority: leaving it out does not mean 2",
        "priority: the reader allows 10.0",
        "lowpass_hz: the schema allows 1, and the reader does not",
        "outer_db: only the reader requires it",
        "gain_db: the reader takes it in this kind of table too",
        "shape of the schema: add such a table to the sample",
    ] {
        assert!(found.contains(expected), "{expected}, in:\n{found}");
    }
}

/// The lint looks a rule's name up for itself, so the probe is offered no choices.
#[test]
fn the_lints_schema_names_every_rule() {
    let properties = &schema("lint")["properties"];
    let keys = properties["rules"]["properties"].as_object().unwrap();
    let words = properties["suppress"]["items"]["properties"]["rule"]["enum"].as_array().unwrap();
    for name in cuecast_lint::rules().map(|rule| rule.name) {
        let is_listed = keys.contains_key(name) && words.contains(&json!(name));
        assert!(is_listed, "add `{name}` to both lists of rules in schemas/lint.schema.json");
    }
}
