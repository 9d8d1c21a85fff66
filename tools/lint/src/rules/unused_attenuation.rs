//! Attenuation that no play uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::Placement;

pub const RULE: &Rule = &Rule {
    name: "unused-attenuation",
    severity: Severity::Note,
    summary: "A sound has attenuation, but is only ever played flat",
    explanation: "\
A flat play ignores the sound's attenuation. Whoever set it up expected the sound to have a place, \
so either the call or the asset is wrong, and tuning the attenuation will change nothing.

Play the sound at a location, or take its attenuation off. Where other players hear it flat, \
`flat-sound-for-everyone` warns instead.",
};

pub fn check(audit: &Audit<'_, '_>) {
    let (program, scenes) = (audit.program, &audit.program.scenes);
    let placed = audit.plays.iter().filter(|play| play.sound.placement != Placement::Flat);
    let placed: FxHashSet<_> = placed.flat_map(|play| &play.sound.assets).collect();
    // A sound that several assets use may be played in ways that were not traced.
    let mut users: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for node in scenes.nodes() {
        for (_, data) in &scenes.node(node).properties {
            data.visit(&mut |data| {
                if let crate::scene::Data::File(file) = *data {
                    users.entry(file).or_default().insert(scenes.file(node));
                }
            });
        }
    }
    for play in audit.plays.iter().filter(|play| play.sound.placement == Placement::Flat) {
        let is_wasted = |asset: &&_| {
            audit.engine.has_attenuation(**asset)
                && !placed.contains(asset)
                && users.get(&scenes.file(**asset)).is_none_or(|users| users.len() < 2)
        };
        let Some(&asset) = play.sound.assets.iter().find(is_wasted) else { continue };
        if !audit.faults().contains(&play.site().place) {
            let message = format!(
                "`{}` has attenuation, which never applies: it is only played flat",
                program.stem(scenes.file(asset))
            );
            let finding = Finding::new(
                RULE,
                play.site().place,
                message,
                "play it at a location, or take the attenuation off",
            );
            audit.report(
                &[play],
                finding.with(scenes.node(asset).place, "this sound has attenuation"),
            );
        }
    }
}
