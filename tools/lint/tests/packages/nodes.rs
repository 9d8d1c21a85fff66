//! Describes a graph as a tree of nodes. Labels make the wires that a tree cannot.

use super::value::{Fields, Value};

#[derive(Clone)]
pub struct Node {
    pub(super) kind: String,
    pub(super) properties: Fields,
    pub(super) inputs: Vec<(String, Input)>,
    /// Data outputs that exist even without a wire. Others are made as wires need them.
    pub(super) outputs: Vec<String>,
    pub(super) exits: Vec<(String, Vec<Node>)>,
    /// The execution input by which a list of steps enters it.
    pub(super) entrance: String,
    pub(super) label: Option<String>,
    /// The struct or class that its outputs have.
    pub(super) makes: Option<String>,
}

/// What an input pin is given. A node, a `bool`, an `f64` and a `Value` all convert to one.
#[derive(Clone)]
pub enum Input {
    /// Its default. An object pin with none is `Value::Export(0)`.
    Default(Value),
    /// The hidden target of a static function.
    Library,
    /// An output of a pure node.
    Pure(Box<Node>, String),
    /// An output of a labelled node.
    Output(String, String),
    /// A struct pin that is split into its fields.
    Split(String, Vec<(String, Input)>),
}

impl From<Node> for Input {
    fn from(node: Node) -> Self {
        node.pin("ReturnValue")
    }
}

impl From<Value> for Input {
    fn from(value: Value) -> Self {
        Self::Default(value)
    }
}

impl From<bool> for Input {
    fn from(value: bool) -> Self {
        Value::Bool(value).into()
    }
}

impl From<f64> for Input {
    fn from(value: f64) -> Self {
        Value::Float(value as f32).into()
    }
}

impl Node {
    pub fn set(mut self, property: &str, value: Value) -> Self {
        self.properties.push((property.into(), value));
        self
    }

    pub fn with(mut self, pin: &str, input: impl Into<Input>) -> Self {
        self.inputs.retain(|(name, _)| name != pin);
        self.inputs.push((pin.into(), input.into()));
        self
    }

    /// The object that it is called on.
    pub fn of(self, target: impl Into<Input>) -> Self {
        self.with("self", target)
    }

    pub fn gives(mut self, pin: &str) -> Self {
        self.outputs.push(pin.into());
        self
    }

    /// An output that has one of the engine's classes.
    pub fn gives_object(self, pin: &str, class: &str) -> Self {
        Self { makes: Some(class.into()), ..self.gives(pin) }
    }

    /// What follows one of its execution outputs.
    pub fn on(mut self, pin: &str, steps: impl IntoIterator<Item = Node>) -> Self {
        self.exits.push((pin.into(), steps.into_iter().collect()));
        self
    }

    pub fn then(self, steps: impl IntoIterator<Item = Node>) -> Self {
        self.on("then", steps)
    }

    pub fn entered_by(self, pin: &str) -> Self {
        Self { entrance: pin.into(), ..self }
    }

    /// Names it for `goto` and `output`, and in the package.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Uses it as a pure node, by an output other than its return value.
    pub fn pin(self, output: &str) -> Input {
        Input::Pure(Box::new(self), output.into())
    }
}

/// Any node, by its class without `K2Node_`.
pub fn node(kind: &str) -> Node {
    Node {
        kind: kind.into(),
        properties: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        exits: Vec::new(),
        entrance: "execute".into(),
        label: None,
        makes: None,
    }
}

pub fn member(name: &str) -> Value {
    Value::record(
        "MemberReference",
        [("MemberName", Value::name(name)), ("bSelfContext", Value::Bool(true))],
    )
}

/// An event that the parent declares, such as `ReceiveBeginPlay`.
pub fn event(name: &str) -> Node {
    node("Event").set("EventReference", member(name)).set("bOverrideFunction", Value::Bool(true))
}

pub const NOT_REPLICATED: i32 = 0;
pub const MULTICAST: i32 = 0x4040;
pub const ON_SERVER: i32 = 0x20_0040;
pub const ON_OWNER: i32 = 0x100_0040;

pub fn custom_event(name: &str, replication: i32) -> Node {
    node("CustomEvent")
        .set("CustomFunctionName", Value::name(name))
        .set("FunctionFlags", Value::Int(replication))
}

/// A member function. It is pure if it is used as an input.
pub fn call(function: &str) -> Node {
    node("CallFunction").set("FunctionReference", member(function))
}

/// A static function of one of the engine's libraries.
pub fn library(class: &str, function: &str) -> Node {
    let class = Value::class(&format!("/Script/Engine.{class}"));
    let reference = Value::record(
        "MemberReference",
        [("MemberParent", class), ("MemberName", Value::name(function))],
    );
    node("CallFunction").set("FunctionReference", reference).of(Input::Library)
}

pub fn play_2d(sound: &str) -> Node {
    library("GameplayStatics", "PlaySound2D").with("Sound", Value::sound(sound))
}

/// At the origin and with no attenuation, until `with` says otherwise.
pub fn play_at_location(sound: &str) -> Node {
    library("GameplayStatics", "PlaySoundAtLocation")
        .with("Sound", Value::sound(sound))
        .with("Location", Value::Vector([0.0; 3]))
        .with("AttenuationSettings", Value::Export(0))
}

pub fn branch(
    condition: impl Into<Input>,
    then: impl IntoIterator<Item = Node>,
    otherwise: impl IntoIterator<Item = Node>,
) -> Node {
    node("IfThenElse").with("Condition", condition).then(then).on("else", otherwise)
}

pub fn not(operand: impl Into<Input>) -> Node {
    library("KismetMathLibrary", "Not_PreBool").with("A", operand)
}

pub fn and(left: impl Into<Input>, right: impl Into<Input>) -> Node {
    library("KismetMathLibrary", "BooleanAND").with("A", left).with("B", right)
}

pub fn get(variable: &str) -> Node {
    node("VariableGet").set("VariableReference", member(variable))
}

pub fn set(variable: &str, value: impl Into<Input>) -> Node {
    node("VariableSet").set("VariableReference", member(variable)).with(variable, value)
}

pub fn cast(class: &str, object: impl Into<Input>) -> Node {
    node("DynamicCast").set("TargetType", Value::class(class)).with("Object", object)
}

pub fn make(structure: &str) -> Node {
    Node { makes: Some(structure.into()), ..node("MakeStruct") }
}

/// A macro of this Blueprint by its name, or of another as `/Game/Library.Library:Name`.
pub fn use_macro(path: &str) -> Node {
    let graph = if path.starts_with('/') {
        Value::Import("EdGraph".into(), path.into())
    } else {
        Value::Part(path.into())
    };
    node("MacroInstance")
        .set("MacroGraphReference", Value::record("GraphReference", [("MacroGraph", graph)]))
}

pub fn standard_macro(name: &str) -> Node {
    use_macro(&format!("/Engine/EditorBlueprintResources/StandardMacros.StandardMacros:{name}"))
}

/// A step that wires to a labelled node, rather than to a new one.
pub fn goto(label: &str) -> Node {
    node("").label(label)
}

pub fn output(label: &str, pin: &str) -> Input {
    Input::Output(label.into(), pin.into())
}
