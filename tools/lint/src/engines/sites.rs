//! The audit's table: one row for each place that chooses a sound.

use std::collections::{BTreeMap, BTreeSet};

use super::Audit;
use crate::findings::{Site, Verdict};
use crate::rules::flat_sound_for_everyone::{Intent, intent};
use crate::trace::{Machines, Placement, Play, TurnKind};

/// The most sounds or gates that a row names.
const MAX_LISTED: usize = 4;

pub fn list(audit: &Audit<'_, '_>) -> Vec<Site> {
    let mut sites: Vec<Site> = audit.sites().map(|plays| row(audit, plays)).collect();
    let unreached: BTreeMap<_, _> = audit.unreached.iter().copied().collect();
    sites.extend(unreached.into_iter().map(|(place, label)| Site {
        place,
        sound: label.unwrap_or_default().to_string(),
        heard_by: "unknown".into(),
        placement: "unknown",
        gate: String::new(),
        verdict: Verdict::Unverified,
        remark: "no path to it was found".into(),
    }));
    sites
}

fn row(audit: &Audit<'_, '_>, plays: &[&Play]) -> Site {
    let place = plays[0].site().place;
    let union = |plays: &mut dyn Iterator<Item = &&Play>| {
        plays.fold(Machines::NONE, |all, play| all | play.machines())
    };
    let (possible, certain) =
        (union(&mut plays.iter()), union(&mut plays.iter().filter(|play| play.doubt.is_none())));
    let is_exact = certain == possible || !possible.meets(Machines::BYSTANDERS);
    let (verdict, remark) =
        plays.iter().map(|play| judge(audit, play)).max().unwrap_or((Verdict::Fine, ""));
    let guess = audit.guess_at(place).map(|reason| (Verdict::Unverified, reason));
    let (verdict, remark) = guess.unwrap_or((verdict, remark));
    let is_fault = audit.faults().contains(&place);
    let gates = plays.iter().flat_map(|play| &play.turns).filter_map(|turn| match turn.kind {
        TurnKind::Gate(name, machines) if !possible.meets(!machines) => Some(name.as_str()),
        _ => None,
    });
    Site {
        place,
        sound: join(plays.iter().filter_map(|play| Some(play.sound.label?.as_str()))),
        heard_by: format!("{}{}", if is_exact { "" } else { "at most " }, possible.audience()),
        placement: match plays.iter().map(|play| play.sound.placement).max() {
            Some(Placement::Flat) => "flat",
            Some(Placement::Unknown) | None => "unknown",
            Some(_) => "spatial",
        },
        gate: join(gates),
        verdict: if is_fault { Verdict::Fault } else { verdict },
        remark: if is_fault { "" } else { remark }.to_owned(),
    }
}

/// What can be said of a play that no rule objects to.
fn judge(audit: &Audit<'_, '_>, play: &Play) -> (Verdict, &'static str) {
    let doubt = play.doubt.map(|doubt| doubt.reason);
    match play.sound.placement {
        _ if !audit.is_multiplayer => (Verdict::Fine, "the project has no networking"),
        _ if !play.machines().meets(Machines::BYSTANDERS) => (Verdict::Fine, ""),
        Placement::Spatial => (Verdict::Fine, ""),
        Placement::Unattenuated => (Verdict::Unverified, "it has no attenuation"),
        placement => match intent(audit, play) {
            _ if placement == Placement::Unknown && !play.is_interface() => {
                (Verdict::Unverified, "whether it is flat could not be read")
            }
            Intent::Shared(reason) => (Verdict::Fine, reason),
            Intent::Unclear(reason) => (Verdict::Unverified, doubt.unwrap_or(reason)),
            Intent::Personal if doubt.is_none() && placement == Placement::Flat => {
                (Verdict::Fine, "others hear it flat, as a game on one screen may intend")
            }
            Intent::Personal => (Verdict::Unverified, doubt.unwrap_or("others may hear it flat")),
        },
    }
}

fn join<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let names: Vec<&str> =
        names.filter(|name| !name.is_empty()).collect::<BTreeSet<_>>().into_iter().collect();
    let rest = if names.len() > MAX_LISTED { ", ..." } else { "" };
    names[..names.len().min(MAX_LISTED)].join(", ") + rest
}
