//! The start of a package: its versions, and where its tables are.

use super::bytes::Bytes;
use super::{Error, Result};

const MAGIC: [u8; 4] = [0xC1, 0x83, 0x2A, 0x9E];
const UNVERSIONED_PROPERTIES: u32 = 0x2000;
const WITHOUT_EDITOR_DATA: u32 = 0x8000_0000;

/// Unreal 4's object version or, from 1000, Unreal 5's. The constants are those at which something
/// that we read changed.
pub mod version {
    /// Unreal 4.0. Starter content that was never saved again is still about in new projects.
    pub const OLDEST: i32 = 342;
    pub const EDITOR_GAME_FLAG: i32 = 365;
    pub const STRUCT_GUID: i32 = 441;
    pub const GATHERED_TEXT: i32 = 459;
    pub const ASSET_FLAG: i32 = 485;
    pub const INNER_TAG: i32 = 500;
    pub const PROPERTY_GUID: i32 = 503;
    pub const NAME_HASHES: i32 = 504;
    pub const PRELOAD_LISTS: i32 = 507;
    pub const TEMPLATE_INDEX: i32 = 508;
    pub const SET_AND_MAP_TYPES: i32 = 509;
    pub const WIDE_EXPORT_SIZES: i32 = 511;
    pub const SOFT_PATH_NAME: i32 = 514;
    pub const LOCALIZATION_ID: i32 = 516;
    pub const IMPORT_PACKAGE_NAME: i32 = 520;
    pub const NEWEST_UE4: i32 = 522;
    pub const UE5: i32 = 1000;
    pub const OPTIONAL_RESOURCES: i32 = 1003;
    pub const DOUBLE_VECTORS: i32 = 1004;
    pub const NO_EXPORT_GUID: i32 = 1005;
    pub const INHERITED_FLAG: i32 = 1006;
    pub const SOFT_PATH_PAIR: i32 = 1007;
    pub const SOFT_PATH_LIST: i32 = 1008;
    pub const SCRIPT_OFFSETS: i32 = 1010;
    pub const TAG_EXTENSIONS: i32 = 1011;
    pub const WHOLE_TYPE_NAMES: i32 = 1012;
    pub const SAVED_HASH: i32 = 1016;
    /// Unreal 5.6.
    pub const NEWEST: i32 = 1017;
}

#[derive(Clone, Copy, Default)]
pub struct Table {
    pub count: usize,
    pub offset: usize,
}

pub struct Summary {
    pub version: i32,
    /// The size of the summary and all the tables.
    pub header_size: usize,
    pub names: Table,
    pub soft_paths: Table,
    pub exports: Table,
    pub imports: Table,
}

impl Summary {
    pub fn parse(start: &[u8]) -> Result<Self> {
        if start.starts_with(b"version https://") {
            return Err(Error::LargeFilePointer);
        }
        let bytes = &mut Bytes(start.strip_prefix(&MAGIC).ok_or(Error::NotAPackage)?);
        let (layout, version) = versions(bytes)?;

        let mut header_size = 0;
        if version >= version::SAVED_HASH {
            bytes.skip(20)?;
            header_size = bytes.size()?;
        }
        skip_custom_versions(bytes, layout)?;
        if version < version::SAVED_HASH {
            header_size = bytes.size()?;
        }
        bytes.string()?;
        if bytes.u32()? & (WITHOUT_EDITOR_DATA | UNVERSIONED_PROPERTIES) != 0 {
            return Err(Error::Cooked);
        }

        let names = table(bytes)?;
        let soft_paths =
            if version >= version::SOFT_PATH_LIST { table(bytes)? } else { Table::default() };
        if version >= version::LOCALIZATION_ID {
            bytes.string()?;
        }
        if version >= version::GATHERED_TEXT {
            table(bytes)?;
        }
        let (exports, imports) = (table(bytes)?, table(bytes)?);
        Ok(Self { version, header_size, names, soft_paths, exports, imports })
    }
}

/// The summary's own version, which counts down, and the objects'.
fn versions(bytes: &mut Bytes) -> Result<(i32, i32)> {
    let layout = bytes.i32()?;
    if layout != -4 {
        bytes.skip(4)?;
    }
    let ue4 = bytes.i32()?;
    let ue5 = if layout <= -8 { bytes.i32()? } else { 0 };
    let _licensee = bytes.i32()?;
    match (layout, ue4, ue5) {
        (-9..=-2, 0, 0) => Err(Error::Unversioned),
        (-9..=-2, version::OLDEST..=version::NEWEST_UE4, 0) => Ok((layout, ue4)),
        (-9..=-8, version::NEWEST_UE4, version::UE5..=version::NEWEST) => Ok((layout, ue5)),
        _ => Err(Error::Version([layout, ue4, ue5])),
    }
}

fn skip_custom_versions(bytes: &mut Bytes, layout: i32) -> Result<()> {
    for _ in 0..bytes.count()? {
        bytes.skip(if layout == -2 { 8 } else { 20 })?;
        if (-5..=-3).contains(&layout) {
            bytes.string()?;
        }
    }
    Ok(())
}

fn table(bytes: &mut Bytes) -> Result<Table> {
    Ok(Table { count: bytes.size()?, offset: bytes.size()? })
}
