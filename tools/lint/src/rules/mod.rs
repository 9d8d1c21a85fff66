//! One file for each rule.

use crate::findings::Severity;

/// A kind of mistake.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// Its usual severity. A finding may have another.
    pub severity: Severity,
    /// One line.
    pub summary: &'static str,
    /// What goes wrong, why, and how to put it right, in Markdown.
    pub explanation: &'static str,
}

/// The rules for Unreal, Unity and Godot projects.
pub const ENGINE_RULES: &[&Rule] = &[];
