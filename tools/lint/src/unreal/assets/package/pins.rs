//! The pins of a graph's node, which follow its properties.

use super::bytes::Bytes;
use super::summary::version;
use super::{Error, Result, Tables};
use crate::Name;
use crate::scene::Data;

/// Pins on one node. A switch on a large enum, the widest in real use, has a few hundred.
const MAX_PINS: usize = 1024;
/// Texts formatted from other texts.
const MAX_TEXT_NESTING: usize = 16;
/// A longer default is prose, and reads as empty.
const MAX_DEFAULT_BYTES: usize = 4096;

/// A pin's node, as an export counted from 1, and its id on that node.
pub type PinId = (i32, [u8; 16]);

pub struct SavedPin {
    pub id: PinId,
    pub name: Name,
    pub is_output: bool,
    pub is_hidden: bool,
    /// Such as `exec`, `bool`, `object` or `struct`.
    pub category: Name,
    /// Its class, struct or enum.
    pub class: Option<Name>,
    pub is_container: bool,
    pub default: Name,
    pub default_object: Data,
    pub links: Vec<PinId>,
    /// The struct pin that this was split from.
    pub parent: Option<PinId>,
}

/// Which optional fields a pin has. The engine decides by the versions of four of its development
/// branches, which studios' own builds mix freely, so we find the layout by trying each.
#[derive(Clone, Copy)]
pub struct PinLayout {
    /// The changes that it has, of those below.
    changes: u8,
}

/// From Unreal 4.17, one byte stands for the flags of a map, a set and an array.
const CONTAINER_BYTE: u8 = 1;
/// From Unreal 4.19, names are not strings.
const NAMES: u8 = 2;
const INVARIANT_TEXT: u8 = 3;
const WRAPPER_FLAG: u8 = 4;
const SOURCE_INDEX: u8 = 5;
const PRECISION_FLAG: u8 = 6;

impl PinLayout {
    /// The likeliest comes first.
    pub fn candidates(tables: &Tables) -> impl Iterator<Item = Self> + use<> {
        let newest = if tables.version >= version::UE5 { PRECISION_FLAG } else { WRAPPER_FLAG };
        (0..=newest).rev().chain(newest + 1..=PRECISION_FLAG).map(|changes| Self { changes })
    }

    pub fn pins(self, tables: &Tables, bytes: &[u8]) -> Result<Vec<SavedPin>> {
        let bytes = &mut Bytes(bytes);
        let count = bytes.count()?;
        if count > MAX_PINS {
            return Err(Error::Limit("pins on a node", MAX_PINS));
        }
        let mut pins = Vec::with_capacity(count);
        for _ in 0..count {
            if let Some(id) = link(bytes)? {
                pins.push(self.pin(id, tables, bytes)?);
            }
        }
        Ok(pins)
    }

    fn pin(self, id: PinId, tables: &Tables, bytes: &mut Bytes) -> Result<SavedPin> {
        if (bytes.i32()?, bytes.array()?) != id {
            return Err(Error::Damaged("pin"));
        }
        let name = self.name(tables, bytes)?;
        self.skip_text(bytes, 0)?;
        self.skip_since(SOURCE_INDEX, bytes)?;
        let _tooltip = bytes.string()?;
        let is_output = bytes.u8()? != 0;

        let (category, class) = self.kind(tables, bytes)?;
        let has_byte = self.changes >= CONTAINER_BYTE;
        let container = if has_byte { bytes.u8()? } else { 3 * u8::from(bytes.flag()?) };
        let is_map = container == 3;
        if is_map {
            self.kind(tables, bytes)?;
            bytes.skip(8)?;
            self.skip_since(WRAPPER_FLAG, bytes)?;
        }
        let is_set_or_array = !has_byte && (bytes.flag()? | bytes.flag()?);
        let (_is_reference, _is_weak) = (bytes.flag()?, bytes.flag()?);
        let _signature = bytes.take(28)?;
        let _is_const = bytes.flag()?;
        self.skip_since(WRAPPER_FLAG, bytes)?;
        self.skip_since(PRECISION_FLAG, bytes)?;

        let (default, _generated_default) = (bytes.string()?, bytes.string()?);
        let default_object = tables.object(bytes)?;
        self.skip_text(bytes, 0)?;
        let (links, _parts) = (links(bytes)?, links(bytes)?);
        let (parent, _passes_through) = (link(bytes)?, link(bytes)?);
        let _persistent_id = bytes.take(16)?;
        Ok(SavedPin {
            id,
            name,
            is_output,
            is_hidden: bytes.u32()? & 1 != 0,
            category,
            class,
            is_container: container != 0 || is_set_or_array,
            default: Name::from(if default.len() > MAX_DEFAULT_BYTES { "" } else { &default }),
            default_object,
            links,
            parent,
        })
    }

    fn skip_since(self, change: u8, bytes: &mut Bytes) -> Result<()> {
        bytes.skip(if self.changes >= change { 4 } else { 0 })
    }

    fn name(self, tables: &Tables, bytes: &mut Bytes) -> Result<Name> {
        if self.changes >= NAMES { tables.name(bytes) } else { Ok(Name::from(&bytes.string()?)) }
    }

    fn kind(self, tables: &Tables, bytes: &mut Bytes) -> Result<(Name, Option<Name>)> {
        let (category, _) = (self.name(tables, bytes)?, self.name(tables, bytes)?);
        Ok((category, tables.name_in(&tables.object(bytes)?)))
    }

    /// A localised text, which is saved as the way it was made.
    fn skip_text(self, bytes: &mut Bytes, depth: usize) -> Result<()> {
        if depth > MAX_TEXT_NESTING {
            return Err(Error::Damaged("text"));
        }
        let strings =
            |bytes: &mut Bytes, count| (0..count).try_for_each(|_| bytes.string().map(drop));
        bytes.skip(4)?;
        match bytes.u8()? {
            // Not localised.
            255 if self.changes >= INVARIANT_TEXT && bytes.flag()? => strings(bytes, 1),
            255 => Ok(()),
            // A namespace, a key and the source.
            0 => strings(bytes, 3),
            // A format, with arguments that have names unless they are in order.
            history @ 1..=3 => {
                self.skip_text(bytes, depth + 1)?;
                (0..bytes.count()?).try_for_each(|_| {
                    strings(bytes, u8::from(history != 2))?;
                    self.skip_argument(bytes, depth)
                })
            }
            // A number or a percentage, with options and a culture.
            4 | 5 => {
                self.skip_argument(bytes, depth)?;
                let has_options = bytes.flag()?;
                bytes.skip(if has_options { 25 } else { 0 })?;
                strings(bytes, 1)
            }
            // Another text in upper or lower case.
            10 => self.skip_text(bytes, depth + 1).and_then(|()| bytes.skip(1)),
            // A string table's entry.
            11 => bytes.skip(8).and_then(|()| strings(bytes, 1)),
            _ => Err(Error::Damaged("text")),
        }
    }

    fn skip_argument(self, bytes: &mut Bytes, depth: usize) -> Result<()> {
        match bytes.u8()? {
            0 | 1 | 3 => bytes.skip(8),
            2 => bytes.skip(4),
            4 => self.skip_text(bytes, depth + 1),
            _ => bytes.skip(1),
        }
    }
}

fn link(bytes: &mut Bytes) -> Result<Option<PinId>> {
    let is_null = bytes.flag()?;
    Ok(if is_null { None } else { Some((bytes.i32()?, bytes.array()?)) })
}

fn links(bytes: &mut Bytes) -> Result<Vec<PinId>> {
    (0..bytes.count()?).filter_map(|_| link(bytes).transpose()).collect()
}
