//! The JSON Schema of each format, for editors.

/// A bank's.
pub const BANK: &str = include_str!("../schemas/bank.schema.json");
/// A level's.
pub const LEVEL: &str = include_str!("../schemas/level.schema.json");
/// The lint's config's.
pub const LINT: &str = include_str!("../schemas/lint.schema.json");
/// A scenario's.
pub const SCENARIO: &str = include_str!("../schemas/scenario.schema.json");
/// The dedicated server's config's.
pub const SERVE: &str = include_str!("../schemas/serve.schema.json");
