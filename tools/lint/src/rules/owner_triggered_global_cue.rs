//! A cue with which any client can reach every player's ears.

use cuecast_shared::bank::{Audience, Kind, Trigger};

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::bank::Bank;

pub const RULE: &Rule = &Rule {
    name: "owner-triggered-global-cue",
    severity: Severity::Warning,
    summary: "Any client can play a cue flat to everyone",
    explanation: "\
A global cue is heard flat and at any distance, and with `trigger = \"owner\"` the server plays it \
whenever a client asks. Usually it was meant to be spatial or local. Where it was not, one modified \
client can fill every player's ears, as often as `max_rate` allows.

Let the server trigger it, or give it the kind that was meant. If only the owner's team hears it, \
as with radio calls, this is a note: keep `max_rate` low.",
};

pub fn check(bank: &Bank, findings: &mut Findings) {
    for declared in &bank.cues {
        let cue = &declared.cue;
        if cue.kind != Kind::Global || cue.trigger != Trigger::Owner {
            continue;
        }
        let (hearers, severity) = match cue.audience {
            Audience::Team => ("their whole team", Severity::Note),
            Audience::Enemies => ("all their enemies", RULE.severity),
            _ => ("everyone", RULE.severity),
        };
        let message = format!(
            "any client can make {hearers} hear `{}` flat, wherever they are, at a rate of {} a second",
            cue.name, cue.max_rate
        );
        let fix = "use `trigger = \"server\"`, or make the cue spatial or local";
        let finding = Finding::new(RULE, declared.key("trigger"), message, fix);
        findings.findings.push(Finding { severity, ..finding });
    }
}
