//! The values of tagged properties.

use std::cell::Cell;

use super::bytes::Bytes;
use super::summary::version;
use super::tags::{Tag, Type};
use super::{Error, Result, Tables};
use crate::Name;
use crate::scene::Data;

/// Values within values. A burst notify needs five.
const MAX_NESTING: usize = 48;
/// Values in one package, which then take about 100 MB. A table of 10,000 rows fits.
const MAX_VALUES: usize = 2_000_000;
/// Longer lists of plain numbers are samples, vertices or code, and read as `Null`.
const MAX_NUMBERS: usize = 256;
/// Longer strings are documents or scripts rather than names, and read as `Null`.
const MAX_STRING_BYTES: usize = 1024;

/// Large, and of no use in telling who hears what.
const SKIPPED: [&str; 2] = ["RootMetasoundDocument", "RootMetaSoundDocument"];

pub type Properties = Vec<(Name, Data)>;

pub struct Values<'a> {
    pub tables: &'a Tables,
    /// How many the package has given so far.
    pub count: &'a Cell<usize>,
}

impl Values<'_> {
    /// An object's own properties, as against a struct's.
    pub fn object(&self, bytes: &mut Bytes) -> Result<Properties> {
        if self.tables.version >= version::TAG_EXTENSIONS && bytes.u8()? & 2 != 0 {
            bytes.skip(1)?;
        }
        self.properties(bytes, 0)
    }

    /// The rows that follow a data table's properties.
    pub fn rows(&self, bytes: &mut Bytes) -> Result<Properties> {
        (0..bytes.count()?)
            .map(|_| Ok((self.tables.name(bytes)?, Data::Record(self.properties(bytes, 1)?))))
            .collect()
    }

    fn properties(&self, bytes: &mut Bytes, depth: usize) -> Result<Properties> {
        let mut properties = Vec::new();
        while let Some(mut tag) = Tag::read(self.tables, bytes)? {
            if SKIPPED.contains(&tag.name.as_str()) {
                continue;
            }
            let size = tag.value.0.len();
            let value = match tag.kind.name.as_str() {
                "BoolProperty" => self.spend(depth).map(|()| Data::Bool(tag.is_true)),
                _ => self.value(&tag.kind, &mut tag.value, Some(size), depth),
            };
            // Any struct may have a format of its own. Its tag's size lets us step over it.
            let value = match value {
                Err(error @ Error::Limit(..)) => return Err(error),
                Ok(value) if tag.value.0.is_empty() => value,
                _ => Data::Null,
            };
            let name = match tag.index {
                0 => tag.name,
                index => format!("{}[{index}]", tag.name).into(),
            };
            properties.push((name, value));
        }
        properties.shrink_to_fit();
        Ok(properties)
    }

    fn spend(&self, depth: usize) -> Result<()> {
        self.count.set(self.count.get() + 1);
        if self.count.get() > MAX_VALUES {
            return Err(Error::Limit("values", MAX_VALUES));
        }
        if depth > MAX_NESTING {
            return Err(Error::Limit("levels of nested values", MAX_NESTING));
        }
        Ok(())
    }

    /// `size` is known for a whole property, and for a list's items if they are all alike.
    fn value(
        &self,
        kind: &Type,
        bytes: &mut Bytes,
        size: Option<usize>,
        depth: usize,
    ) -> Result<Data> {
        self.spend(depth)?;
        let parameter = |index: usize| kind.parameters.get(index).ok_or(Error::Damaged("type"));
        Ok(match kind.name.as_str() {
            "BoolProperty" => Data::Bool(bytes.u8()? != 0),
            "ByteProperty" if !self.is_enum(kind, *bytes, size) => Data::Number(bytes.u8()?.into()),
            "ByteProperty" | "EnumProperty" => {
                let name = self.tables.name(bytes)?;
                Data::Text(name.rsplit_once("::").map_or(name, |(_, bare)| bare.into()))
            }
            "Int8Property" => Data::Number(i8::from_le_bytes(bytes.array()?).into()),
            "Int16Property" => Data::Number(i16::from_le_bytes(bytes.array()?).into()),
            "UInt16Property" => Data::Number(u16::from_le_bytes(bytes.array()?).into()),
            "IntProperty" => Data::Number(bytes.i32()?.into()),
            "UInt32Property" => Data::Number(bytes.u32()?.into()),
            "Int64Property" => Data::Number(i64::from_le_bytes(bytes.array()?) as f64),
            "UInt64Property" => Data::Number(bytes.u64()? as f64),
            "FloatProperty" => real(bytes, false)?,
            "DoubleProperty" => real(bytes, true)?,
            "NameProperty" => Data::Text(self.tables.name(bytes)?),
            "StrProperty" => match bytes.string()? {
                text if text.len() > MAX_STRING_BYTES => Data::Null,
                text => Data::Text(Name::from(&text)),
            },
            "ObjectProperty" | "ClassProperty" | "WeakObjectProperty" | "InterfaceProperty"
            | "ObjectPtrProperty" => self.tables.object(bytes)?,
            "SoftObjectProperty" | "SoftClassProperty" | "AssetObjectProperty" => {
                self.tables.soft_path(bytes)?
            }
            "StructProperty" => {
                let name = parameter(0).map(|name| name.name).unwrap_or_default();
                self.structure(&name, bytes, depth + 1)?
            }
            "OptionalProperty" if !bytes.flag()? => Data::Null,
            "OptionalProperty" => self.value(parameter(0)?, bytes, None, depth + 1)?,
            "ArrayProperty" => self.array(parameter(0)?, bytes, depth + 1)?,
            "SetProperty" => self.entries(parameter(0)?, None, bytes, depth + 1)?,
            "MapProperty" => self.entries(parameter(0)?, Some(parameter(1)?), bytes, depth + 1)?,
            _ => return Err(Error::Damaged("type")),
        })
    }

    /// A byte is saved as a name if it has an enum, which old tags do not say of a map's bytes.
    fn is_enum(&self, kind: &Type, mut bytes: Bytes, size: Option<usize>) -> bool {
        match size {
            Some(size) => size == 8,
            None if self.tables.version >= version::WHOLE_TYPE_NAMES => !kind.parameters.is_empty(),
            None => bytes.0.get(4..8) == Some(&[0; 4]) && self.tables.name(&mut bytes).is_ok(),
        }
    }

    fn array(&self, item: &Type, bytes: &mut Bytes, depth: usize) -> Result<Data> {
        let count = bytes.count()?;
        let size = bytes.0.len().checked_div(count);
        let is_number = matches!(item.name.as_str(), "IntProperty" | "FloatProperty");
        if count > MAX_NUMBERS && (is_number || size == Some(1)) {
            return Ok(Data::Null);
        }
        let items = |item: &Type, bytes: &mut Bytes| {
            let items = (0..count).map(|_| self.value(item, bytes, size, depth));
            items.collect::<Result<_>>().map(Data::List)
        };
        let has_inner_tag = item.name == "StructProperty"
            && (version::INNER_TAG..version::WHOLE_TYPE_NAMES).contains(&self.tables.version);
        if has_inner_tag {
            let mut tag = Tag::read(self.tables, bytes)?.ok_or(Error::Damaged("array"))?;
            return items(&tag.kind, &mut tag.value);
        }
        items(item, bytes)
    }

    /// A set is a list of its items, and a map is a list of records with a `Key` and a `Value`.
    fn entries(
        &self,
        key: &Type,
        value: Option<&Type>,
        bytes: &mut Bytes,
        depth: usize,
    ) -> Result<Data> {
        // First come the keys that were removed from the parent's, or -1 if all were.
        for _ in 0..bytes.i32()? {
            self.value(key, bytes, None, depth)?;
        }
        let entries = (0..bytes.count()?).map(|_| {
            let key = self.value(key, bytes, None, depth)?;
            let Some(value) = value else { return Ok(key) };
            let value = self.value(value, bytes, None, depth)?;
            Ok(Data::Record(vec![("Key".into(), key), ("Value".into(), value)]))
        });
        entries.collect::<Result<_>>().map(Data::List)
    }

    fn structure(&self, name: &str, bytes: &mut Bytes, depth: usize) -> Result<Data> {
        let wide = self.tables.version >= version::DOUBLE_VECTORS;
        let mut reals = |count, wide| {
            (0..count).map(|_| real(bytes, wide)).collect::<Result<_>>().map(Data::List)
        };
        match name {
            "Vector2D" => reals(2, wide),
            "Vector" | "Rotator" => reals(3, wide),
            "Vector4" | "Quat" => reals(4, wide),
            "LinearColor" => reals(4, false),
            name if name.starts_with("Vector_NetQuantize")
                && bytes.0.len() == 12 << u8::from(wide) =>
            {
                self.structure("Vector", bytes, depth)
            }
            "Guid" => bytes.skip(16).map(|()| Data::Null),
            "SoftObjectPath"
            | "SoftClassPath"
            | "StringAssetReference"
            | "StringClassReference" => self.tables.soft_path(bytes),
            "GameplayTagContainer" => {
                let kind = Type { name: "NameProperty".into(), parameters: Vec::new() };
                self.array(&kind, bytes, depth)
            }
            "EdGraphPinType" => {
                let (category, _) = (self.tables.name(bytes)?, self.tables.name(bytes)?);
                let object = self.tables.object(bytes)?;
                let is_container = bytes.u8()? != 0;
                bytes.0 = &[];
                Ok(Data::Record(vec![
                    ("PinCategory".into(), Data::Text(category)),
                    ("PinSubCategoryObject".into(), object),
                    ("IsContainer".into(), Data::Bool(is_container)),
                ]))
            }
            // Old tags do not name the structs in a map, so a gameplay tag is known by its field.
            _ => Ok(match self.properties(bytes, depth)? {
                fields if fields.len() == 1 && fields[0].0 == "TagName" => fields[0].1.clone(),
                fields if fields.is_empty() && name == "GameplayTag" => Data::Text("None".into()),
                fields => Data::Record(fields),
            }),
        }
    }
}

fn real(bytes: &mut Bytes, wide: bool) -> Result<Data> {
    Ok(Data::Number(if wide {
        f64::from_le_bytes(bytes.array()?)
    } else {
        f32::from_le_bytes(bytes.array()?).into()
    }))
}
