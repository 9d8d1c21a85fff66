//! The length that 1 stands for in a level or a mesh.

use crate::Error;
use crate::document::Table;

const WORDS: &[(&str, f64)] =
    &[("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];

/// In metres.
#[derive(Clone, Copy)]
pub(super) struct Unit(pub f64);

impl Default for Unit {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Unit {
    /// A table's `unit`, which is a word or a number of metres.
    pub fn read(table: Table<'_>) -> Result<Option<Self>, Error> {
        let read = |value: crate::document::Value<'_>| match value.to::<&str>() {
            Ok(_) => value.word(WORDS),
            Err(_) => value.in_range(1e-6..=1e3),
        };
        Ok(table.get("unit").map(read).transpose()?.map(Self))
    }

    pub fn suggest(error: Error) -> Error {
        error.with_help(
            "add `unit = \"cm\"` if it is in centimetres, or `unit = \"m\"` if it is right"
                .to_owned(),
        )
    }

    pub fn metres<const N: usize>(self, lengths: [f64; N]) -> [f64; N] {
        lengths.map(|length| length * self.0)
    }
}
