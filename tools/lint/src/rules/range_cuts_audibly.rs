//! A falloff that is still loud where its range ends.

use std::collections::BTreeMap;

use cuecast_shared::bank::Kind;
use cuecast_shared::{Falloff, Rolloff};

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::bank::{Bank, Declared};

pub const RULE: &Rule = &Rule {
    name: "range-cuts-audibly",
    severity: Severity::Warning,
    summary: "A falloff is still loud where its range ends",
    explanation: "\
Every sound is silent beyond `max_distance`. The inverse and exponential rolloffs never reach \
zero by themselves, and a curve need not, so they are faded out over the last twentieth of the \
way. If the sound is still above -20 dB there, counting the cue's `volume_db`, a player who walks \
across the range hears it switch on and off.

Lengthen the range, shorten `min_distance`, end the curve at 0, or use the natural rolloff, which \
reaches silence at any range.",
};

/// A sound that ends below this is masked by an ordinary mix. Any higher and its ending stands out.
const QUIET_DB: f32 = -20.0;

pub fn check(bank: &Bank, findings: &mut Findings) {
    let mut loud = BTreeMap::<_, Vec<&Declared>>::new();
    for declared in bank.cues.iter().filter(|declared| declared.cue.kind == Kind::Spatial) {
        // The margin keeps a range of exactly ten times the minimum from failing by rounding.
        if level_db(declared) > QUIET_DB + 0.01 {
            loud.entry(declared.range.unwrap_or(declared.place)).or_default().push(declared);
        }
    }
    for (place, mut cues) in loud {
        cues.sort_by(|a, b| level_db(b).total_cmp(&level_db(a)));
        let (cue, level_db) = (&cues[0].cue, level_db(cues[0]));
        let range_m = cue.attenuation.max_distance_m;
        let message = format!(
            "`{}` is still at {level_db:.0} dB where its range ends at {range_m} m, so players who \
             cross that line hear it switch on and off",
            cue.name
        );
        let fix = match cue.attenuation.rolloff {
            Rolloff::Curve(_) => "make the curve reach a gain of 0 at the range".to_owned(),
            ref rolloff => {
                let db_per_decade = if *rolloff == Rolloff::Inverse { 20.0 } else { 40.0 };
                let needed_m = range_m * 10f32.powf((level_db - QUIET_DB) / db_per_decade);
                let needed_m = (needed_m - 0.001).ceil();
                format!("set `max_distance` to {needed_m} or more, or use `rolloff = \"natural\"`")
            }
        };
        let users = cues.iter().filter(|declared| declared.place != place);
        findings.findings.push(users.fold(
            Finding::new(RULE, place, message, fix),
            |found, user| {
                found.with(user.key("attenuation"), format!("`{}` uses it", user.cue.name))
            },
        ));
    }
}

/// How loud a cue would be at its range, were it not cut there.
fn level_db(declared: &Declared) -> f32 {
    let falloff = &declared.cue.attenuation;
    if matches!(falloff.rolloff, Rolloff::Natural | Rolloff::Linear) {
        return f32::NEG_INFINITY;
    }
    let uncut = Falloff { max_distance_m: 2.0 * falloff.max_distance_m, ..falloff.clone() };
    20.0 * uncut.gain(falloff.max_distance_m).log10() + declared.cue.volume.0
}
