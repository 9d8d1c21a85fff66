//! The kinds of package that a test can make.

use std::path::Path;

use super::graph;
use super::nodes::{Node, node};
use super::value::{Fields, Value, fields, leaf};
use super::writer::{Buffer, Layout, Writer};

#[derive(Clone, Copy)]
pub enum Placement {
    /// At the cue's location, which is the engine's default and so is not saved.
    Unattached,
    Attached,
}

#[derive(Clone, Default)]
pub struct Asset {
    path: String,
    /// Its class or, for a Blueprint, its parent.
    class: String,
    is_blueprint: bool,
    properties: Fields,
    /// Each has a name, a class and properties.
    parts: Vec<(String, String, Fields)>,
    rows: Vec<(String, Fields)>,
    destination: Option<Value>,
    variables: Vec<Value>,
    interfaces: Vec<Value>,
    events: Vec<Node>,
    /// Each has the Blueprint's property that lists it, a name and nodes.
    graphs: Vec<(&'static str, String, Vec<Node>)>,
}

impl Asset {
    /// An instance of a class, such as a data asset.
    pub fn new(path: &str, class: &str) -> Self {
        Self { path: path.into(), class: class.into(), ..Self::default() }
    }

    pub fn blueprint(path: &str, parent: &str) -> Self {
        Self { is_blueprint: true, ..Self::new(path, parent) }
    }

    /// A mono sound wave, with the path of its attenuation if it has any.
    pub fn sound(path: &str, attenuation: Option<&str>) -> Self {
        let sound = Self::new(path, "/Script/Engine.SoundWave").set("NumChannels", Value::Int(1));
        match attenuation {
            Some(path) => sound.set("AttenuationSettings", Value::asset("SoundAttenuation", path)),
            None => sound,
        }
    }

    pub fn attenuation(path: &str) -> Self {
        let settings =
            Value::record("SoundAttenuationSettings", [("FalloffDistance", Value::Float(2000.0))]);
        Self::new(path, "/Script/Engine.SoundAttenuation").set("Attenuation", settings)
    }

    /// A stock burst notify that plays one sound for a gameplay cue's tag.
    pub fn burst_notify(path: &str, tag: &str, sound: &str, placement: Placement) -> Self {
        let entry = Value::record("GameplayCueNotify_SoundInfo", [("Sound", Value::sound(sound))]);
        let effects = Value::record(
            "GameplayCueNotify_BurstEffects",
            [("BurstSounds", Value::Array(vec![entry]))],
        );
        let notify = Self::blueprint(path, "/Script/GameplayAbilities.GameplayCueNotify_Burst")
            .set("BurstEffects", effects)
            .set("GameplayCueTag", Value::tag(tag))
            .set("GameplayCueName", Value::name(tag));
        let policy =
            ("AttachPolicy", Value::enumerator("EGameplayCueNotify_AttachPolicy::AttachToTarget"));
        match placement {
            Placement::Unattached => notify,
            Placement::Attached => notify.set(
                "DefaultPlacementInfo",
                Value::record("GameplayCueNotify_PlacementInfo", [policy]),
            ),
        }
    }

    pub fn data_table(path: &str) -> Self {
        Self::new(path, "/Script/Engine.DataTable")
            .set("RowStruct", Value::class("/Script/Engine.TableRowBase"))
    }

    /// What the editor leaves behind when an asset is moved.
    pub fn redirector(path: &str, destination: Value) -> Self {
        Self {
            destination: Some(destination),
            ..Self::new(path, "/Script/CoreUObject.ObjectRedirector")
        }
    }

    /// A property, or a Blueprint's default for one.
    pub fn set(mut self, property: &str, value: Value) -> Self {
        self.properties.push((property.into(), value));
        self
    }

    /// An object inside it, to which `Value::Part` refers.
    pub fn part<'a>(
        mut self,
        name: &str,
        class: &str,
        properties: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        self.parts.push((name.into(), class.into(), fields(properties)));
        self
    }

    /// A component that a Blueprint adds, or its settings for one that its parent added.
    pub fn component<'a>(
        self,
        name: &str,
        class: &str,
        properties: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        self.part(&format!("{name}_GEN_VARIABLE"), class, properties)
    }

    pub fn row<'a>(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        self.rows.push((name.into(), fields(values)));
        self
    }

    /// A variable of an object's class. `settings` may have `PropertyFlags` and `RepNotifyFunc`.
    pub fn variable<'a>(
        mut self,
        name: &str,
        class: &str,
        settings: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        let kind = Value::PinType("object".into(), Some(Box::new(Value::class(class))));
        let description =
            [("VarName", Value::name(name)), ("VarType", kind)].into_iter().chain(settings);
        self.variables.push(Value::record("BPVariableDescription", description));
        self
    }

    pub fn implements(mut self, interface: &str) -> Self {
        self.interfaces.push(Value::record(
            "BPInterfaceDescription",
            [("Interface", Value::class(interface))],
        ));
        self
    }

    /// Adds a node, with all that follows it, to the event graph.
    pub fn event(mut self, event: Node) -> Self {
        self.events.push(event);
        self
    }

    /// A function, whose entry node is labelled `entry`.
    pub fn function(mut self, name: &str, steps: impl IntoIterator<Item = Node>) -> Self {
        self.graphs.push((
            "FunctionGraphs",
            name.into(),
            vec![node("FunctionEntry").label("entry").then(steps)],
        ));
        self
    }

    /// A macro, whose tunnels are labelled `entry` and `exit`.
    pub fn define_macro(mut self, name: &str, steps: impl IntoIterator<Item = Node>) -> Self {
        let tunnels =
            vec![node("Tunnel").label("entry").on("execute", steps), node("Tunnel").label("exit")];
        self.graphs.push(("MacroGraphs", name.into(), tunnels));
        self
    }

    /// Where it belongs in a project: under `Content`, or in the plug-in that its path starts with.
    pub fn file(&self) -> String {
        let extension = if self.class == "/Script/Engine.World" { "umap" } else { "uasset" };
        match self.path[1..].split_once('/').expect("a package's path") {
            ("Game", inner) => format!("Content/{inner}.{extension}"),
            (plugin, inner) => format!("Plugins/{plugin}/Content/{inner}.{extension}"),
        }
    }

    pub fn save(&self, project: &Path, layout: Layout) {
        let file = project.join(self.file());
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, self.bytes(layout)).unwrap();
    }

    pub fn bytes(&self, layout: Layout) -> Vec<u8> {
        let mut writer = Writer::new(layout);
        let class = writer.reference(&Value::class(&self.class));
        let (main, generated) = if self.is_blueprint {
            self.write_blueprint(&mut writer, class)
        } else {
            (writer.add(leaf(&self.path), class, 0), 0)
        };

        let mut add_part = |(name, class, _): &(String, String, Fields)| {
            let class = writer.reference(&Value::class(class));
            writer.add(name, class, if name.ends_with("_GEN_VARIABLE") { generated } else { main })
        };
        let parts: Vec<i32> = self.parts.iter().map(&mut add_part).collect();
        for (export, (_, _, properties)) in parts.into_iter().zip(&self.parts) {
            writer.fill(export, properties);
        }

        let mut rest = Buffer::default();
        match &self.destination {
            Some(destination) => rest.int(writer.reference(destination)),
            None => rest.size(self.rows.len()),
        };
        for (name, row) in &self.rows {
            rest.bytes(&writer.name(name));
            writer.properties(row, &mut rest);
        }
        writer.fill(main, &self.properties).bytes(&rest.0);
        writer.finish()
    }

    /// Returns the exports of its default object and its class.
    fn write_blueprint(&self, writer: &mut Writer, parent: i32) -> (i32, i32) {
        let name = leaf(&self.path);
        let blueprint = writer.add_native(name, "Blueprint", 0);
        let class = writer.add_native(&format!("{name}_C"), "BlueprintGeneratedClass", 0);
        writer.export(class).parent = parent;
        writer.fill(class, &[]);

        let events = ("UbergraphPages", "EventGraph".to_owned(), self.events.clone());
        let graphs: Vec<_> = std::iter::once(&events).chain(&self.graphs).collect();
        let exports: Vec<i32> =
            graphs.iter().map(|graph| writer.add_native(&graph.1, "EdGraph", blueprint)).collect();
        graphs
            .iter()
            .zip(&exports)
            .for_each(|(graph, &export)| graph::write(writer, export, &graph.2));

        let mut properties = fields([
            ("ParentClass", Value::Export(parent)),
            ("NewVariables", Value::Array(self.variables.clone())),
            ("ImplementedInterfaces", Value::Array(self.interfaces.clone())),
        ]);
        for list in ["UbergraphPages", "FunctionGraphs", "MacroGraphs"] {
            let members = graphs.iter().zip(&exports).filter(|(graph, _)| graph.0 == list);
            properties.push((
                list.into(),
                Value::Array(members.map(|(_, &export)| Value::Export(export)).collect()),
            ));
        }
        writer.fill(blueprint, &properties);
        (writer.add(&format!("Default__{name}_C"), class, 0), class)
    }
}
