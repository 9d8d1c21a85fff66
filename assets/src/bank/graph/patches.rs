//! Graphs with parameters: the bank's own, and the presets.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use cuecast_shared::graph::NodeId;

use super::{Builder, Within};
use crate::document::{Document, Table, Value};
use crate::{Error, Text, suggest};

const PATCH_KEYS: &[&str] = &["parameters", "defaults", "graph"];
const PRESETS_NAME: &str = "the presets";

static PRESETS: LazyLock<Document> = LazyLock::new(|| {
    let text = Text::decode(PRESETS_NAME, include_bytes!("presets.toml"));
    text.and_then(Document::parse).expect("the presets are valid TOML")
});

struct Patch<'a> {
    /// Each parameter, with any default.
    parameters: BTreeMap<&'a str, Option<Value<'a>>>,
    graph: Value<'a>,
}

/// By name. A bank's own replaces a preset.
pub(in crate::bank) struct Patches<'a>(BTreeMap<&'a str, Patch<'a>>);

impl<'a> Patches<'a> {
    pub fn read(root: Table<'a>) -> Result<Self, Error> {
        let presets = PRESETS.root(&["format", "patch"])?.named("patch")?;
        let each = presets.into_iter().chain(root.named("patch")?).map(|entry| {
            let patch = Patch::read(entry)
                .map_err(|it| it.within(format_args!("patch `{}`", entry.key())))?;
            Ok((entry.key(), patch))
        });
        each.collect::<Result<_, _>>().map(Self)
    }
}

impl<'a> Patch<'a> {
    fn read(entry: Value<'a>) -> Result<Self, Error> {
        let table = entry.table(PATCH_KEYS)?;
        let required: Vec<&str> = table.optional("parameters")?.unwrap_or_default();
        let defaults = table.get("defaults").map(Value::entries).transpose()?.into_iter().flatten();
        let required = required.into_iter().map(|name| (name, None));
        let parameters = required.chain(defaults.map(|it| (it.key(), Some(it)))).collect();
        let patch = Self { parameters, graph: table.required("graph")? };
        for value in patch.graph.descendants() {
            value
                .parameter()
                .map(|name| patch.require(name, |problem| value.error(problem)))
                .transpose()?;
        }
        Ok(patch)
    }

    fn require(&self, name: &str, at: impl FnOnce(String) -> Error) -> Result<(), Error> {
        if self.parameters.contains_key(name) {
            return Ok(());
        }
        Err(at(format!("unknown parameter `{name}`"))
            .with_help(suggest(name, self.parameters.keys().copied())))
    }
}

impl Builder<'_> {
    pub(super) fn patch(
        &mut self,
        at: Value<'_>,
        with: Option<Value<'_>>,
        within: Within,
    ) -> Result<NodeId, Error> {
        let (name, patches): (&str, _) = (at.to()?, &self.shelf.patches.0);
        let unknown = || {
            at.error(format!("unknown patch `{name}`"))
                .with_help(suggest(name, patches.keys().copied()))
        };
        let patch = patches.get(name).ok_or_else(unknown)?;
        let mut arguments = Vec::new();
        for argument in with.map(Value::entries).transpose()?.into_iter().flatten() {
            patch.require(argument.key(), |problem| argument.key_error(problem))?;
            arguments.push((argument.key(), argument));
        }
        for (&parameter, default) in &patch.parameters {
            if arguments.iter().all(|&(given, _)| given != parameter) {
                let missing =
                    || with.unwrap_or(at).error(format!("patch `{name}` needs `{parameter}`"));
                arguments.push((parameter, default.ok_or_else(missing)?));
            }
        }
        // A patch that is given to itself as an argument is used twice, and is no cycle.
        let place = (name.to_owned(), at.offset());
        if let Some(first) = self.open_patches.iter().position(|open| *open == place) {
            let names = self.open_patches[first..].iter().map(|(name, _)| &name[..]);
            let cycle: Vec<_> = names.chain([name]).collect();
            return Err(at.error(format!("patch `{name}` uses itself: {}", cycle.join(", then "))));
        }
        self.open_patches.push(place);
        let node = self.node(patch.graph.given(&arguments), within);
        self.open_patches.pop();
        node.map_err(|error| match error.path() == Path::new(PRESETS_NAME) {
            true => at
                .error(format!("in patch `{name}`: {}", error.message()))
                .with_help(error.help().map(str::to_owned)),
            false => error,
        })
    }
}
