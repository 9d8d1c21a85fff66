//! A package's names, the objects that it holds (exports), and those that it refers to (imports).

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::bytes::Bytes;
use super::summary::{Summary, Table, version};
use super::{Error, Result};
use crate::Name;
use crate::scene::Data;

/// The engine's own limit is 1,024 characters, of up to three bytes each.
const MAX_NAME_BYTES: usize = 3072;
/// Numbered names and paths, which are built from shorter parts and then never freed.
const MAX_BUILT_BYTES: usize = 64 << 20;
/// Objects within objects. Nested state machines, the deepest, add three for each level.
const MAX_OUTERS: usize = 64;

/// An export counted from 1, an import counted from -1, or 0 for nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reference(pub i32);

impl Reference {
    pub fn export(self) -> Option<usize> {
        (self.0 > 0).then(|| self.0 as usize - 1)
    }

    fn import(self) -> Option<usize> {
        (self.0 < 0).then_some(!self.0 as usize)
    }
}

pub struct Import {
    pub class: Name,
    pub name: Name,
    outer: Reference,
    path: OnceCell<Name>,
}

pub struct Export {
    pub name: Name,
    pub class: Reference,
    /// The class that a class extends, or the function that a function overrides.
    pub parent: Reference,
    pub outer: Reference,
    pub is_asset: bool,
    pub(super) range: Range<u64>,
}

impl Export {
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }
}

#[derive(Default)]
pub struct Tables {
    pub version: i32,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// Interned only on use, since an interned string is never freed and most are never used.
    names: Vec<Box<str>>,
    soft_paths: Vec<Data>,
    built_bytes: Cell<usize>,
}

impl Tables {
    pub fn parse(summary: &Summary, header: &[u8]) -> Result<Self> {
        let mut tables = Self { version: summary.version, ..Self::default() };
        tables.names = rows(header, summary.names, |bytes| tables.name_entry(bytes))?;
        tables.imports = rows(header, summary.imports, |bytes| tables.import_entry(bytes))?;
        tables.exports = rows(header, summary.exports, |bytes| tables.export_entry(bytes))?;
        tables.soft_paths = rows(header, summary.soft_paths, |bytes| tables.soft_path(bytes))?;
        Ok(tables)
    }

    /// Whether the package uses a name anywhere.
    pub fn mentions(&self, name: &str) -> bool {
        self.names.iter().any(|known| **known == *name)
    }

    /// The bare name of an object, which is empty if there is none.
    pub fn name_of(&self, object: Reference) -> Name {
        self.entry(object).map(|(name, _)| name).unwrap_or_default()
    }

    pub fn class_of(&self, export: usize) -> Name {
        self.name_of(self.exports[export].class)
    }

    /// An export as a `Node` with its index, and an import as `Missing` with its path.
    pub fn data(&self, object: Reference) -> Data {
        match (object.export(), object.import().and_then(|index| self.imports.get(index))) {
            (Some(index), _) if index < self.exports.len() => Data::Node(index as u32),
            (_, Some(import)) => Data::Missing(*import.path.get_or_init(|| self.path(object))),
            _ => Data::Null,
        }
    }

    /// The bare name of what `data` gave.
    pub fn name_in(&self, data: &Data) -> Option<Name> {
        match data {
            Data::Node(export) => Some(self.exports[*export as usize].name),
            Data::Missing(path) => Some(leaf(path).into()),
            _ => None,
        }
    }

    /// The exports that an export is inside, innermost first.
    pub fn outers(&self, export: usize) -> impl Iterator<Item = usize> {
        let outer = |&inner: &usize| {
            self.exports[inner].outer.export().filter(|&outer| outer < self.exports.len())
        };
        std::iter::successors(outer(&export), outer).take(MAX_OUTERS)
    }

    /// As `/Game/Folder/Package.Object:Inner`.
    fn path(&self, object: Reference) -> Name {
        let chain = std::iter::successors(self.entry(object), |&(_, outer)| self.entry(outer));
        let chain: Vec<_> = chain.take(MAX_OUTERS).collect();
        let mut path = String::new();
        for (depth, (name, _)) in chain.iter().rev().enumerate() {
            path += ["", ".", ":"].get(depth).unwrap_or(&".");
            path += name;
            if path.len() > MAX_NAME_BYTES {
                break;
            }
        }
        // Past the limit, the next numbered name or soft path reports it.
        self.build(&path).unwrap_or_default()
    }

    fn build(&self, name: &str) -> Result<Name> {
        self.built_bytes.set(self.built_bytes.get().saturating_add(name.len()));
        if self.built_bytes.get() > MAX_BUILT_BYTES {
            return Err(Error::Limit("bytes of names", MAX_BUILT_BYTES));
        }
        Ok(name.into())
    }

    fn path_data(&self, path: &str) -> Result<Data> {
        if matches!(path, "" | "None") {
            Ok(Data::Null)
        } else {
            self.build(path).map(Data::Missing)
        }
    }

    fn entry(&self, object: Reference) -> Option<(Name, Reference)> {
        match object.export() {
            Some(index) => self.exports.get(index).map(|export| (export.name, export.outer)),
            None => self.imports.get(object.import()?).map(|import| (import.name, import.outer)),
        }
    }

    /// An index into the names, and a number that is one more than the name's suffix.
    pub(super) fn name(&self, bytes: &mut Bytes) -> Result<Name> {
        let stem = self.names.get(bytes.size()?).ok_or(Error::Damaged("name"))?;
        Ok(match bytes.u32()? {
            0 => Name::from(stem),
            number => self.build(&format!("{stem}_{}", number - 1))?,
        })
    }

    pub(super) fn object(&self, bytes: &mut Bytes) -> Result<Data> {
        Ok(self.data(Reference(bytes.i32()?)))
    }

    pub(super) fn soft_path(&self, bytes: &mut Bytes) -> Result<Data> {
        if !self.soft_paths.is_empty() {
            return self.soft_paths.get(bytes.size()?).cloned().ok_or(Error::Damaged("path"));
        }
        if self.version < version::SOFT_PATH_NAME {
            return self.path_data(&bytes.string()?);
        }
        let mut path = self.name(bytes)?.to_owned();
        if self.version >= version::SOFT_PATH_PAIR {
            let asset = self.name(bytes)?;
            if asset != "None" {
                path = format!("{path}.{asset}");
            }
        }
        let inner = bytes.string()?;
        if !inner.is_empty() {
            path = format!("{path}:{inner}");
        }
        self.path_data(&path)
    }

    /// So many bytes from a version on, and none before it.
    pub(super) fn since(&self, version: i32, bytes: usize) -> usize {
        if self.version >= version { bytes } else { 0 }
    }

    fn name_entry(&self, bytes: &mut Bytes) -> Result<Box<str>> {
        let name = bytes.string()?;
        if name.len() > MAX_NAME_BYTES {
            return Err(Error::Limit("bytes in a name", MAX_NAME_BYTES));
        }
        bytes.skip(self.since(version::NAME_HASHES, 4))?;
        Ok(name.into())
    }

    fn import_entry(&self, bytes: &mut Bytes) -> Result<Import> {
        bytes.skip(8)?;
        let (class, outer, name) = (self.name(bytes)?, Reference(bytes.i32()?), self.name(bytes)?);
        bytes.skip(self.since(version::IMPORT_PACKAGE_NAME, 8))?;
        bytes.skip(self.since(version::OPTIONAL_RESOURCES, 4))?;
        Ok(Import { class, name, outer, path: OnceCell::new() })
    }

    fn export_entry(&self, bytes: &mut Bytes) -> Result<Export> {
        let (class, parent) = (Reference(bytes.i32()?), Reference(bytes.i32()?));
        bytes.skip(self.since(version::TEMPLATE_INDEX, 4))?;
        let (outer, name, _flags) = (Reference(bytes.i32()?), self.name(bytes)?, bytes.u32()?);
        let (size, offset) = if self.version >= version::WIDE_EXPORT_SIZES {
            (bytes.u64()?, bytes.u64()?)
        } else {
            (bytes.u32()?.into(), bytes.u32()?.into())
        };
        // Three flags, a package's id and its flags.
        bytes.skip(32 - self.since(version::NO_EXPORT_GUID, 16))?;
        bytes.skip(self.since(version::INHERITED_FLAG, 4))?;
        bytes.skip(self.since(version::EDITOR_GAME_FLAG, 4))?;
        let is_asset = self.version >= version::ASSET_FLAG && bytes.flag()?;
        bytes.skip(self.since(version::OPTIONAL_RESOURCES, 4))?;
        bytes.skip(self.since(version::PRELOAD_LISTS, 20))?;
        bytes.skip(self.since(version::SCRIPT_OFFSETS, 16))?;
        let range = offset..offset.checked_add(size).ok_or(Error::Truncated)?;
        Ok(Export { name, class, parent, outer, is_asset, range })
    }
}

/// The last name in an object's path.
pub fn leaf(path: &str) -> &str {
    path.rsplit(['/', '.', ':']).next().unwrap_or(path)
}

fn rows<T>(header: &[u8], table: Table, row: impl Fn(&mut Bytes) -> Result<T>) -> Result<Vec<T>> {
    let mut bytes = Bytes(header.get(table.offset..).unwrap_or_default());
    (0..table.count).map(|_| row(&mut bytes)).collect()
}
