//! Properties and their tags.

use super::writer::{Buffer, Writer, position};

pub type Fields = Vec<(String, Value)>;

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Flags(u64),
    Float(f32),
    Name(String),
    String(String),
    /// With its type, as in `ENetRole::ROLE_Authority`.
    Enum(String),
    Vector([f64; 3]),
    Tags(Vec<String>),
    /// The class of an object in another package, and its whole path.
    Import(String, String),
    Soft(String),
    /// An object of this package, by its name.
    Part(String),
    Export(i32),
    /// A variable's type: its pin category, and its class.
    PinType(String, Option<Box<Value>>),
    Struct(String, Fields),
    Array(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

impl Value {
    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn enumerator(name: &str) -> Self {
        Self::Enum(name.into())
    }

    pub fn tag(tag: &str) -> Self {
        Self::record("GameplayTag", [("TagName", Self::name(tag))])
    }

    pub fn asset(class: &str, package: &str) -> Self {
        Self::Import(class.into(), format!("{package}.{}", leaf(package)))
    }

    pub fn sound(package: &str) -> Self {
        Self::asset("SoundWave", package)
    }

    pub fn soft(package: &str) -> Self {
        Self::Soft(format!("{package}.{}", leaf(package)))
    }

    /// A native class or a Blueprint's.
    pub fn class(path: &str) -> Self {
        if path.starts_with("/Script/") {
            return Self::Import("Class".into(), path.into());
        }
        Self::Import("BlueprintGeneratedClass".into(), format!("{path}.{}_C", leaf(path)))
    }

    pub fn record<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Struct(name.into(), self::fields(fields))
    }

    /// The property's kind, and then the name of its struct or its enum.
    fn kind(&self) -> (&'static str, Option<&str>) {
        let structure = |name| ("StructProperty", Some(name));
        match self {
            Self::Bool(_) => ("BoolProperty", None),
            Self::Int(_) => ("IntProperty", None),
            Self::Flags(_) => ("UInt64Property", None),
            Self::Float(_) => ("FloatProperty", None),
            Self::Name(_) => ("NameProperty", None),
            Self::String(_) => ("StrProperty", None),
            Self::Enum(name) => ("EnumProperty", name.split("::").next()),
            Self::Import(..) | Self::Part(_) | Self::Export(_) => ("ObjectProperty", None),
            Self::Soft(_) => ("SoftObjectProperty", None),
            Self::Array(_) => ("ArrayProperty", None),
            Self::Map(_) => ("MapProperty", None),
            Self::Vector(_) => structure("Vector"),
            Self::Tags(_) => structure("GameplayTagContainer"),
            Self::PinType(..) => structure("EdGraphPinType"),
            Self::Struct(name, _) => structure(name),
        }
    }

    /// An example of each thing that a container holds.
    fn contents(&self) -> Vec<&Value> {
        match self {
            Self::Array(items) => vec![items.first().unwrap_or(&Self::Export(0))],
            Self::Map(entries) => vec![&entries[0].0, &entries[0].1],
            _ => Vec::new(),
        }
    }
}

pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Fields {
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

pub fn leaf(path: &str) -> &str {
    path.rsplit(['/', '.']).next().unwrap_or(path)
}

impl Writer {
    /// Writes an export's properties. What its class saves after them can be added to the result.
    pub fn fill(&mut self, export: i32, properties: &[(String, Value)]) -> &mut Buffer {
        let mut out = Buffer::default();
        out.zeros(self.is_ue5().into());
        self.properties(properties, &mut out);
        self.export(export).data.bytes(&out.0).int(0)
    }

    pub fn properties(&mut self, properties: &[(String, Value)], out: &mut Buffer) {
        for (name, value) in properties {
            let mut saved = Buffer::default();
            if !matches!(value, Value::Bool(_)) {
                self.value(name, value, &mut saved);
            }
            self.tagged(name, value, &saved, out);
        }
        out.bytes(&self.name("None"));
    }

    pub fn reference(&mut self, value: &Value) -> i32 {
        match value {
            Value::Import(class, path) => self.import(class, path),
            Value::Part(name) => self.find(name),
            Value::Export(export) => *export,
            _ => panic!("{value:?} is not an object"),
        }
    }

    fn tagged(&mut self, name: &str, value: &Value, saved: &Buffer, out: &mut Buffer) {
        let is_true = matches!(value, Value::Bool(true));
        out.bytes(&self.name(name));
        if self.is_ue5() {
            self.whole_type(value, out);
            out.size(saved.0.len()).bytes(&[if is_true { 0x10 } else { 0 }]);
        } else {
            let (kind, subtype) = value.kind();
            out.bytes(&self.name(kind)).size(saved.0.len()).int(0);
            for parameter in
                subtype.into_iter().chain(value.contents().iter().map(|item| item.kind().0))
            {
                out.bytes(&self.name(parameter));
            }
            match kind {
                "StructProperty" => out.zeros(17),
                "BoolProperty" => out.bytes(&[is_true.into(), 0]),
                _ => out.zeros(1),
            };
        }
        out.bytes(&saved.0);
    }

    fn whole_type(&mut self, value: &Value, out: &mut Buffer) {
        let (kind, subtype) = value.kind();
        out.bytes(&self.name(kind));
        if let Some(subtype) = subtype {
            out.int(1).bytes(&self.name(subtype)).int(1).bytes(&self.name("/Script/Engine")).int(0);
        } else {
            out.size(value.contents().len());
            value.contents().into_iter().for_each(|item| self.whole_type(item, out));
        }
    }

    fn value(&mut self, name: &str, value: &Value, out: &mut Buffer) {
        let saved = match value {
            Value::Bool(value) => vec![u8::from(*value)],
            Value::Int(value) => value.to_le_bytes().into(),
            Value::Flags(value) => value.to_le_bytes().into(),
            Value::Float(value) => value.to_le_bytes().into(),
            Value::Name(name) | Value::Enum(name) => self.name(name).into(),
            Value::String(text) => Buffer::default().string(text).0.clone(),
            Value::Vector(axes) if self.is_ue5() => axes.map(f64::to_le_bytes).concat(),
            Value::Vector(axes) => axes.map(|axis| (axis as f32).to_le_bytes()).concat(),
            Value::Import(..) | Value::Part(_) | Value::Export(_) => {
                self.reference(value).to_le_bytes().into()
            }
            Value::Soft(path) if self.is_ue5() => {
                (position(&mut self.soft_paths, path.clone()) as i32).to_le_bytes().into()
            }
            Value::Soft(path) => [&self.name(path)[..], &[0; 4]].concat(),
            Value::Tags(tags) => {
                out.size(tags.len());
                tags.iter().flat_map(|tag| self.name(tag)).collect()
            }
            Value::PinType(category, class) => {
                return self.pin_type(category, class.as_deref(), out);
            }
            Value::Struct(_, fields) => return self.properties(fields, out),
            Value::Array(items) => {
                let mut saved = Buffer::default();
                items.iter().for_each(|item| self.value(name, item, &mut saved));
                out.size(items.len());
                match items.first() {
                    Some(item) if item.kind().0 == "StructProperty" && !self.is_ue5() => {
                        return self.tagged(name, item, &saved, out);
                    }
                    _ => saved.0,
                }
            }
            Value::Map(entries) => {
                out.int(0).size(entries.len());
                return entries
                    .iter()
                    .flat_map(|(key, value)| [key, value])
                    .for_each(|item| self.value(name, item, out));
            }
        };
        out.bytes(&saved);
    }

    pub fn pin_type(&mut self, category: &str, class: Option<&Value>, out: &mut Buffer) {
        let none = self.name("None");
        out.bytes(&self.name(category))
            .bytes(&none)
            .int(class.map_or(0, |class| self.reference(class)));
        // Not a container, a reference or weak; no signature; and two flags or, in Unreal 5, three.
        out.zeros(13).bytes(&none).zeros(if self.is_ue5() { 28 } else { 24 });
    }
}
