//! One file for each rule.

pub mod bad_suppression;
pub mod unused_suppression;

use std::fmt;

use cuecast_assets::suggest;

use crate::findings::Severity;

/// A kind of mistake.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// As findings, configs and suppressions spell it.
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

/// The rules for Cuecast's banks, call sites and traces, and for suppressions.
const OWN_RULES: &[&Rule] = &[bad_suppression::RULE, unused_suppression::RULE];

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    ENGINE_RULES.iter().chain(OWN_RULES).copied()
}

/// The rule of that name.
pub fn find(name: &str) -> Result<&'static Rule, UnknownRule> {
    let found = all().find(|rule| rule.name.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| UnknownRule(name.to_owned()))
}

/// Whether this build can check a rule.
pub(crate) fn runs(_rule: &Rule) -> bool {
    true
}

/// A name that is no rule's.
#[derive(Debug)]
pub struct UnknownRule(String);

impl UnknownRule {
    pub(crate) fn message(&self) -> String {
        format!("there is no rule `{}`", self.0.escape_debug())
    }

    pub(crate) fn help(&self) -> String {
        let nearest = suggest(&self.0, all().map(|rule| rule.name));
        nearest.unwrap_or_else(|| "`cuecast lint --rules` lists them".to_owned())
    }
}

impl fmt::Display for UnknownRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.message(), self.help())
    }
}

impl std::error::Error for UnknownRule {}
