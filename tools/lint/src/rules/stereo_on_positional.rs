//! A stereo clip on a source that has a position.

use rustc_hash::FxHashSet;

use super::Rule;
use crate::clip;
use crate::engines::Audit;
use crate::files::Place;
use crate::findings::{Finding, Severity};
use crate::trace::Placement;

pub const RULE: &Rule = &Rule {
    name: "stereo-on-positional",
    severity: Severity::Note,
    summary: "A stereo clip is played from a position",
    explanation: "\
A point in the world has one channel. An engine either mixes a stereo clip down, which takes twice \
the memory for nothing and can cancel parts of it, or spreads it, which blurs where it comes from.

Export the clip as mono, or have the importer force it to mono.",
};

pub fn check(audit: &Audit<'_, '_>) {
    let (program, scenes) = (audit.program, &audit.program.scenes);
    let mut seen = FxHashSet::default();
    for play in audit.plays.iter().filter(|play| play.sound.placement == Placement::Spatial) {
        let is_stereo = |&asset: &_| {
            let in_file = || {
                (scenes.node(asset).class == "AudioClip")
                    .then(|| clip::channels(program.files, scenes.file(asset)))?
            };
            !scenes.is_on(asset, "force_mono")
                && scenes.number(asset, "NumChannels").or_else(|| in_file().map(f64::from))
                    > Some(1.0)
        };
        let stereo: Vec<_> = play
            .sound
            .assets
            .iter()
            .copied()
            .filter(|&asset| seen.insert(asset))
            .filter(is_stereo)
            .collect();
        let Some(&first) = stereo.first() else { continue };
        let message = format!(
            "`{}` is stereo, and is played from a position",
            program.stem(scenes.file(first))
        );
        let mut finding = Finding::new(
            RULE,
            play.site().place,
            message,
            "make the clip mono, or force it to mono on import",
        );
        finding.related.extend(
            stereo.iter().map(|&asset| {
                (Place::line(scenes.file(asset), 0), "this clip is stereo".to_owned())
            }),
        );
        audit.report(&[], finding);
    }
}
