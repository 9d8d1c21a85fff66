//! Reads a cue's sounds, and its graphs if it has any.

mod forms;
mod patches;
mod shaping;
mod sounds;

use cuecast_shared::bank::{Cue, Take};
use cuecast_shared::graph::{Form, Graph, InputId, MAX_DEPTH, Node, NodeId};
use cuecast_shared::signal::{Input, Mode, Sense, Signal, SignalSpec};
pub(super) use patches::Patches;
pub(super) use shaping::{interval, localised};

use super::mixing::Names;
use super::signals::Signals;
use super::takes::Takes;
use crate::Error;
use crate::document::{Table, Value};

/// The keys that a cue shares with a node. With any of them, its `sounds` become a graph.
pub(super) const SHARED_KEYS: [&str; 9] = [
    "volume_by",
    "pitch_by",
    "pan_by",
    "lowpass_by",
    "highpass_by",
    "sends_by",
    "envelope",
    "outro",
    "text",
];

const NODE_KEYS: &[&str] = &[
    "sound",
    "random",
    "weights",
    "repeats",
    "cycle",
    "sequence",
    "layers",
    "switch",
    "blend",
    "cases",
    "default",
    "live",
    "on",
    "fade",
    "restart",
    "follow_pitch",
    "repeat",
    "times",
    "every",
    "oscillator",
    "hz",
    "noise",
    "patch",
    "with",
    "loop",
    "volume_db",
    "pitch",
    "pan",
    "lowpass_hz",
    "highpass_hz",
    "volume_by",
    "pitch_by",
    "pan_by",
    "lowpass_by",
    "highpass_by",
    "sends_by",
    "glide",
    "envelope",
    "delay",
    "length",
    "overlap",
    "chance",
    "chance_by",
    "counter",
    "around",
    "ahead",
    "ring_out",
    "outro",
    "text",
];

/// What the rest of a bank offers its cues.
pub(super) struct Shelf<'a> {
    pub names: &'a Names,
    pub signals: &'a Signals<'a>,
    pub patches: &'a Patches<'a>,
    pub languages: &'a [String],
}

/// What a node takes from those above it.
#[derive(Clone, Copy, Default)]
struct Within {
    /// Whether a sound that nothing follows loops.
    loops: bool,
    repeats: bool,
    depth: usize,
}

/// One graph on its way into a cue.
struct Builder<'a> {
    shelf: &'a Shelf<'a>,
    library: &'a mut dyn Takes,
    cue: &'a mut Cue,
    graph: Graph,
    takes: Vec<Take>,
    /// The name of each take, and whether it loops.
    loaded: Vec<(String, bool)>,
    /// The patches that are being put in, outermost first, each with where it was named.
    open_patches: Vec<(String, usize)>,
}

/// Fills in a cue whose other keys have been read.
pub(super) fn read(
    table: Table<'_>,
    cue: &mut Cue,
    shelf: &Shelf<'_>,
    library: &mut dyn Takes,
) -> Result<(), Error> {
    for keys @ [list, graph] in [["sounds", "graph"], ["owner_sounds", "owner_graph"]] {
        if let [Some(_), Some(second)] = keys.map(|key| table.get(key)) {
            return Err(second.key_error(format!("`{graph}` cannot go with `{list}`")));
        }
        let (takes, loaded, open_patches) = Default::default();
        let mut builder =
            Builder { shelf, library, cue, graph: Graph::default(), takes, loaded, open_patches };
        builder.root(table, table.get(list), table.get(graph))?;
        let Builder { takes, graph, .. } = builder;
        let read = (takes, (!graph.nodes.is_empty()).then_some(graph));
        match list {
            "sounds" => (cue.sounds, cue.graph) = read,
            _ => (cue.owner_sounds, cue.owner_graph) = read,
        }
    }
    Ok(())
}

impl Builder<'_> {
    fn root(
        &mut self,
        table: Table<'_>,
        list: Option<Value<'_>>,
        graph: Option<Value<'_>>,
    ) -> Result<(), Error> {
        let within = Within { loops: self.cue.looped, ..Within::default() };
        let files: Vec<Value> = list.into_iter().flat_map(Value::items).collect();
        if let Some(list) = list {
            list.require(files.len() <= Cue::MAX_TAKES, "must name at most 1,024 files")?;
        }
        let is_shaped = SHARED_KEYS.iter().any(|key| table.get(key).is_some());
        let form = match graph {
            Some(graph) => Form::Layers(vec![self.node(graph, within)?]),
            None if files.is_empty() => return Ok(()),
            None if is_shaped || files.iter().any(|&file| sounds::is_translated(file)) => {
                let choice = |&file: &Value| {
                    let form = self.sound(file, within)?;
                    Ok((self.push(Node::new(form), file)?, 1.0))
                };
                Form::Random {
                    choices: files.iter().map(choice).collect::<Result<_, Error>>()?,
                    repeats: true,
                }
            }
            None => {
                let take = |&file: &Value| self.load(file, &file.relative_path()?, within.loops);
                return files
                    .iter()
                    .map(take)
                    .collect::<Result<_, _>>()
                    .map(|takes| self.takes = takes);
            }
        };
        let mut root = Node::new(form);
        self.read_shared_keys(table, &mut root, within)?;
        let pushed = self.graph.push(root, &self.takes, &self.cue.inputs);
        pushed.map(drop).map_err(|(key, problem)| fault(table, key, problem))
    }

    /// Reads a file's name, a list to pick from, or a table.
    fn node(&mut self, value: Value<'_>, mut within: Within) -> Result<NodeId, Error> {
        within.depth += 1;
        if within.depth > MAX_DEPTH {
            return Err(
                value.error(format!("the graph is too deep: the limit is {MAX_DEPTH} nodes"))
            );
        }
        if value.is_text() || value.is_list() {
            let form = self.shorthand(value, within)?;
            return self.push(Node::new(form), value);
        }
        let table = value.table(NODE_KEYS)?;
        within.loops = table.optional("loop")?.unwrap_or(within.loops);
        let mut node = Node::new(self.form(table, within)?);
        self.read_shared_keys(table, &mut node, within)?;
        self.read_node_keys(table, &mut node, within)?;
        let pushed = self.graph.push(node, &self.takes, &self.cue.inputs);
        pushed.map_err(|(key, problem)| fault(table, key, problem))
    }

    fn push(&mut self, node: Node, at: Value<'_>) -> Result<NodeId, Error> {
        let pushed = self.graph.push(node, &self.takes, &self.cue.inputs);
        pushed.map_err(|(key, problem)| at.error(format!("`{key}` {problem}")))
    }

    /// The input by which the cue reads the signal that a value names.
    fn input(&mut self, name: Value<'_>, mode: Mode) -> Result<InputId, Error> {
        let (signal, sense, spec) = self.shelf.signals.find(name)?;
        if sense == Some(Sense::Time) && mode != Mode::Live {
            return Err(name.error("only curves and blends can read `time`"));
        }
        self.add_input(name, (signal, sense, spec), mode)
    }

    /// Has the cue told which of its plays each is, unless a repeat's turns count in their place.
    fn count_plays(&mut self, at: Value<'_>, sense: Sense, within: Within) -> Result<(), Error> {
        let signal = Signal::named(if sense == Sense::Count { "count" } else { "" });
        if !within.repeats {
            self.add_input(at, (signal, Some(sense), sense.spec()), Mode::Held)?;
        }
        Ok(())
    }

    fn add_input(
        &mut self,
        at: Value<'_>,
        (signal, sense, spec): (Signal, Option<Sense>, SignalSpec),
        mode: Mode,
    ) -> Result<InputId, Error> {
        let mut input = Input { signal, sense, spec, mode, tag: 0 };
        let is_frozen = self.cue.is_in_flight() && input.mode == Mode::Live && !input.is_heard();
        if is_frozen || sense == Some(Sense::Count) && !matches!(input.mode, Mode::Timed { .. }) {
            input.mode = Mode::Held;
        }
        let inputs = &mut self.cue.inputs;
        if let Some(known) =
            inputs.iter().position(|it| (it.signal, &it.mode) == (signal, &input.mode))
        {
            return Ok(known as InputId);
        }
        if inputs.len() == Input::MAX {
            return Err(
                at.error(format!("the cue reads too many signals: the limit is {}", Input::MAX))
            );
        }
        let way = match input.mode {
            Mode::Live => 0,
            Mode::Held => 1,
            Mode::Timed { .. } => 2,
        };
        input.tag = signal.tag(way);
        while inputs.iter().any(|it| it.tag == input.tag) {
            input.tag = input.tag.wrapping_add(1);
        }
        inputs.push(input);
        Ok((inputs.len() - 1) as InputId)
    }
}

/// A quantity's fault may lie in its curve.
fn fault(table: Table<'_>, key: &str, problem: &str) -> Error {
    let by = format!("{}_by", key.split('_').next().unwrap_or_default());
    let written =
        [key, &by, "glide"].into_iter().find(|&key| table.values().any(|it| it.key() == key));
    let key = written.filter(|&it| it != "glide" || key != "graph").unwrap_or(key);
    table.error(key, format!("`{key}` {problem}"))
}
