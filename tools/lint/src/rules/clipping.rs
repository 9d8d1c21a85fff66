//! A sound that is louder than full scale allows.

use cuecast_shared::Clip;
use cuecast_shared::bank::Mixing;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::sounds::Mention;

pub const RULE: &Rule = &Rule {
    name: "clipping",
    severity: Severity::Warning,
    summary: "A sound's peaks are cut flat, or its cue raises it past full scale",
    explanation: "\
A file that was recorded or exported too loud has its peaks cut flat, and crackles at any volume. \
The lint reports three or more flat tops at full scale, each of at least four samples. A file that \
was merely normalised passes. Export it again at a lower level, or suppress this if the distortion \
is meant.

A clean file can also be raised past full scale by the `volume_db` of its cue and groups. One play \
then drives the master limiter, which turns every other sound down with it. Lower the volume.",
};

/// A flat top is at least this high and this long, and a file is reported for this many.
const FULL_SCALE: f32 = 0.98;
const FLAT_SAMPLES: usize = 4;
const FLAT_TOPS: usize = 3;
/// How far a wave climbs in the two samples before it is cut. A slow wave that only touches full
/// scale rounds to equal samples too, but it levels off first.
const CLIMB: f32 = 0.002;

pub fn check(clip: &Clip, mentions: &[Mention<'_>], mixing: &Mixing, findings: &mut Findings) {
    let channels = || (0..clip.channels()).map(|channel| &clip.channel(channel)[..clip.frames()]);
    let played = || mentions.iter().filter_map(|mention| Some((mention, mention.cue?)));
    let tops = channels().map(flat_tops).max().unwrap_or(0);
    if let Some((mention, _)) = played().next().filter(|_| tops >= FLAT_TOPS) {
        let message = format!(
            "whoever hears `{}` hears it crackle: {tops} of its peaks are cut flat at full scale",
            mention.written
        );
        let fix = "export it again at a lower level: turning the cue down does not undo it";
        findings.findings.push(Finding::new(RULE, mention.place, message, fix));
    }

    let peak = channels().flatten().fold(0.0, |peak, it| it.abs().max(peak));
    let peak_db = 20.0 * peak.log10();
    for (mention, declared) in played() {
        let cue = &declared.cue;
        let groups = || mixing.lineage(cue.group).filter_map(|group| mixing.groups.get(&group));
        let gain_db = cue.volume.0 + groups().map(|group| group.spec.volume_db).sum::<f32>();
        // An effect, such as a compressor, may be there to tame it.
        let is_untouched = groups().all(|group| group.spec.effects.is_empty());
        if gain_db > 0.0 && peak_db + gain_db >= 1.0 && is_untouched {
            let over_db = peak_db + gain_db;
            let message = format!(
                "`{}` peaks {over_db:.1} dB over full scale, so whoever hears it up close hears the \
                 limiter turn everything else down",
                cue.name
            );
            let fix = format!("lower `volume_db` by {} or more", over_db.ceil());
            let finding = Finding::new(RULE, declared.key("volume_db"), message, fix);
            let role = format!("`{}` peaks at {:.0}% of full scale", mention.written, peak * 100.0);
            findings.findings.push(finding.with(mention.place, role));
        }
    }
}

fn flat_tops(samples: &[f32]) -> usize {
    let (mut start, mut tops, mut between) = (0usize, 0, 0);
    for run in samples.chunk_by(|a, b| a == b) {
        let is_full = run[0].abs() >= FULL_SCALE;
        let climb = (run[0] - samples[start.saturating_sub(2)]).abs();
        tops += usize::from(is_full && run.len() >= FLAT_SAMPLES && climb > CLIMB);
        between += usize::from(!is_full && run[0] != 0.0);
        start += run.len();
    }
    // A square wave is flat on purpose, and has nothing between its tops.
    if between == 0 { 0 } else { tops }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second of a sine, amplified and saved in 16 bits.
    fn tops(hz: f32, gain: f32) -> usize {
        let wave = |n: u32| gain * (std::f32::consts::TAU * hz * n as f32 / 48_000.0).sin();
        let saved = |n| f32::from((wave(n) * 32767.0).round() as i16) / 32768.0;
        flat_tops(&(0..48_000).map(saved).collect::<Vec<_>>())
    }

    #[test]
    fn an_overdriven_tone_has_two_flat_tops_a_period() {
        assert_eq!([tops(60.0, 1.5), tops(440.0, 1.1)], [120, 880]);
    }

    #[test]
    fn a_normalised_tone_and_a_square_wave_have_none() {
        assert_eq!([10.0, 20.0, 60.0, 440.0, 5000.0].map(|hz| tops(hz, 1.0)), [0; 5]);
        assert_eq!(flat_tops(&[[1.0; 50], [-1.0; 50]].concat().repeat(20)), 0);
    }
}
