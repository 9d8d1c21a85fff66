//! One file for each rule.

pub mod bad_bank;
pub mod bad_level;
pub mod bad_suppression;
pub mod borrowed_cue;
pub mod clipping;
pub mod cue_nobody_heard;
pub mod cue_without_location;
pub mod doubled_sound;
pub mod echoed_sound;
pub mod first_person_sound;
pub mod flat_sound_for_everyone;
pub mod flat_sound_on_host;
pub mod level_too_large;
pub mod loop_clicks;
pub mod missing_sound_file;
pub mod no_attenuation;
pub mod origin_pileup;
pub mod owner_only_world_sound;
pub mod owner_triggered_global_cue;
pub mod portal_joins_nothing;
pub mod range_cuts_audibly;
pub mod rooms_overlap;
pub mod server_only_sound;
pub mod stereo_on_positional;
pub mod unknown_cue;
pub mod unmatched_prediction;
pub mod unused_attenuation;
pub mod unused_cue;
pub mod unused_suppression;
pub mod wrong_cue_kind;
pub mod wrong_letter_case;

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

/// Applies a rule to a traced project.
type Check = fn(&crate::engines::Audit<'_, '_>);

/// The rules for Unreal, Unity and Godot projects. The later ones leave earlier ones' sites alone.
pub(crate) const ENGINE_RULES: &[(&Rule, Check)] = &[
    (cue_without_location::RULE, cue_without_location::check),
    (flat_sound_for_everyone::RULE, flat_sound_for_everyone::check),
    (flat_sound_on_host::RULE, flat_sound_on_host::check),
    (server_only_sound::RULE, server_only_sound::check),
    (doubled_sound::RULE, doubled_sound::check),
    (echoed_sound::RULE, echoed_sound::check),
    (no_attenuation::RULE, no_attenuation::check),
    (first_person_sound::RULE, first_person_sound::check),
    (unused_attenuation::RULE, unused_attenuation::check),
    (owner_only_world_sound::RULE, owner_only_world_sound::check),
    (stereo_on_positional::RULE, stereo_on_positional::check),
    (borrowed_cue::RULE, borrowed_cue::check),
];

/// The rules for Cuecast's banks, levels, call sites and traces, and for suppressions.
const OWN_RULES: &[&Rule] = &[
    bad_bank::RULE,
    missing_sound_file::RULE,
    wrong_letter_case::RULE,
    range_cuts_audibly::RULE,
    loop_clicks::RULE,
    clipping::RULE,
    owner_triggered_global_cue::RULE,
    bad_level::RULE,
    portal_joins_nothing::RULE,
    rooms_overlap::RULE,
    level_too_large::RULE,
    unknown_cue::RULE,
    wrong_cue_kind::RULE,
    unused_cue::RULE,
    origin_pileup::RULE,
    unmatched_prediction::RULE,
    cue_nobody_heard::RULE,
    bad_suppression::RULE,
    unused_suppression::RULE,
];

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    ENGINE_RULES.iter().map(|(rule, _)| rule).chain(OWN_RULES).copied()
}

/// The rule of that name.
pub fn find(name: &str) -> Result<&'static Rule, UnknownRule> {
    let found = all().find(|rule| rule.name.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| UnknownRule(name.to_owned()))
}

/// Whether this build can check a rule.
pub(crate) fn runs(rule: &Rule) -> bool {
    cfg!(feature = "decode") || ![clipping::RULE, loop_clicks::RULE].contains(&rule)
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
