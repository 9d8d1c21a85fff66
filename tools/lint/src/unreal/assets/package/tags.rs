//! The tag that comes before each saved property, in the layouts before and after Unreal 5.4.

use super::bytes::Bytes;
use super::summary::version;
use super::{Error, Result, Tables};
use crate::Name;

/// The names in one type. A map from an enum to a struct, about the longest, has eight.
const MAX_TYPE_NAMES: usize = 32;

/// A property's kind, such as `ArrayProperty`, with its parameters: what it holds, or a struct's name.
#[derive(Default)]
pub struct Type {
    pub name: Name,
    pub parameters: Vec<Type>,
}

pub struct Tag<'a> {
    pub name: Name,
    pub kind: Type,
    /// Its position in an array of fixed size.
    pub index: u32,
    /// A boolean has its value in its tag.
    pub is_true: bool,
    pub value: Bytes<'a>,
}

impl<'a> Tag<'a> {
    /// `None` at the end of a list of properties.
    pub fn read(tables: &Tables, bytes: &mut Bytes<'a>) -> Result<Option<Self>> {
        let name = tables.name(bytes)?;
        if name == "None" {
            return Ok(None);
        }
        let read = if tables.version >= version::WHOLE_TYPE_NAMES { Self::new } else { Self::old };
        read(name, tables, bytes).map(Some)
    }

    fn new(name: Name, tables: &Tables, bytes: &mut Bytes<'a>) -> Result<Self> {
        let kind = whole_type(tables, bytes, &mut 0)?;
        let (size, flags) = (bytes.size()?, bytes.u8()?);
        let index = if flags & 1 != 0 { bytes.u32()? } else { 0 };
        if flags & 2 != 0 {
            bytes.skip(16)?;
        }
        if flags & 4 != 0 {
            skip_extension(bytes)?;
        }
        Ok(Self { name, kind, index, is_true: flags & 0x10 != 0, value: Bytes(bytes.take(size)?) })
    }

    fn old(name: Name, tables: &Tables, bytes: &mut Bytes<'a>) -> Result<Self> {
        let bare = |bytes: &mut Bytes| Ok(Type { name: tables.name(bytes)?, parameters: vec![] });
        let mut kind = bare(bytes)?;
        let (size, index) = (bytes.size()?, bytes.u32()?);
        let parameters = match kind.name.as_str() {
            "StructProperty" | "ByteProperty" | "EnumProperty" => 1,
            "ArrayProperty" | "OptionalProperty" => 1,
            "SetProperty" => tables.since(version::SET_AND_MAP_TYPES, 1),
            "MapProperty" => tables.since(version::SET_AND_MAP_TYPES, 2),
            _ => 0,
        };
        kind.parameters = (0..parameters).map(|_| bare(bytes)).collect::<Result<_>>()?;
        if kind.name == "StructProperty" {
            bytes.skip(tables.since(version::STRUCT_GUID, 16))?;
        }
        let is_true = kind.name == "BoolProperty" && bytes.u8()? != 0;
        if tables.version >= version::PROPERTY_GUID && bytes.u8()? != 0 {
            bytes.skip(16)?;
        }
        if tables.version >= version::TAG_EXTENSIONS {
            skip_extension(bytes)?;
        }
        Ok(Self { name, kind, index, is_true, value: Bytes(bytes.take(size)?) })
    }
}

fn whole_type(tables: &Tables, bytes: &mut Bytes, names: &mut usize) -> Result<Type> {
    *names += 1;
    if *names > MAX_TYPE_NAMES {
        return Err(Error::Damaged("type"));
    }
    let name = tables.name(bytes)?;
    let parameters = (0..bytes.count()?).map(|_| whole_type(tables, bytes, names));
    Ok(Type { name, parameters: parameters.collect::<Result<_>>()? })
}

fn skip_extension(bytes: &mut Bytes) -> Result<()> {
    let overridable = bytes.u8()? & 2 != 0;
    bytes.skip(if overridable { 5 } else { 0 })
}
