//! Reads banks and decodes sounds. Internal to Cuecast.
//!
//! Every file that a user writes goes through [`Text`], every TOML file through [`document`], and
//! every failure is an [`Error`] that points at its line.
//!
//! Without the `decode` feature no audio crate is built, and only packed banks load.

mod bank;
pub mod document;
mod error;
mod file;
mod level;
mod mesh;
pub mod schema;
#[cfg(feature = "sofa")]
mod sofa;
#[cfg(feature = "decode")]
mod sound;
mod subtitles;
mod suggest;
mod text;

pub use bank::{Load, pack, pack_file, parse_bank, read_bank, read_bank_from, read_bank_rules};
pub use error::Error;
pub use file::{Files, Supplier, read as read_bytes, write_atomically};
pub use level::{Meshes, read_level, read_level_document, read_level_from};
pub use mesh::{decode_mesh, looks_too_large};
#[cfg(feature = "sofa")]
pub use sofa::{Sofa, read_sofa};
#[cfg(feature = "decode")]
pub use sound::{StreamReader, read_recording, read_stream, read_take};
pub use subtitles::{read_subtitles, subtitle_paths};
pub use suggest::suggest;
pub use text::Text;
