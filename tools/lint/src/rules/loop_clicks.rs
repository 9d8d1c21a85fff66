//! A loop whose end does not meet its start.

use cuecast_shared::Clip;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::sounds::Mention;

pub const RULE: &Rule = &Rule {
    name: "loop-clicks",
    severity: Severity::Warning,
    summary: "A loop's waveform jumps where it repeats",
    explanation: "\
The mixer joins a loop's last sample straight to its first, between its loop points if it has \
any. If the waveform jumps there, everyone who hears it hears a click on each turn. The lint \
reports a jump that is over 1% of full scale and three times as sharp as anything within 50 ms of \
it, so noise and square waves pass.

Cut the loop at a whole number of periods, crossfade its end into its start, or set loop points \
in the file.",
};

/// The smallest jump that is reported, as a share of full scale: -40 dB.
const AUDIBLE: f32 = 0.01;
/// How much sharper than its surroundings a jump must be to stand out from them.
const CONTRAST: f32 = 3.0;
/// How far those surroundings reach: one period of the lowest tone, whose own edges mask a jump.
const REACH_S: f64 = 0.05;

pub fn check(clip: &Clip, mentions: &[Mention<'_>], findings: &mut Findings) {
    let channels = (0..clip.channels()).map(|channel| &clip.channel(channel)[clip.repeats()]);
    let reach = (REACH_S * clip.rate_hz()) as usize;
    let Some(jump) = channels.filter_map(|samples| jump(samples, reach)).reduce(f32::max) else {
        return;
    };
    let period_s = clip.repeats().len() as f64 / clip.rate_hz();
    for mention in mentions {
        if let Some(declared) = mention.cue.filter(|declared| declared.loops(mention.written)) {
            let message = format!(
                "whoever hears `{}` hears a click every {period_s:.2} s: `{}` jumps by {:.0}% of \
                 full scale where it repeats",
                declared.cue.name,
                mention.written,
                jump * 100.0
            );
            let fix =
                "crossfade its end into its start, or set loop points where the waveform meets";
            let finding = Finding::new(RULE, mention.place, message, fix);
            findings.findings.push(finding.with(declared.key("loop"), "it loops here"));
        }
    }
}

/// The step from the last sample to the first, if it clicks.
fn jump(samples: &[f32], reach: usize) -> Option<f32> {
    let &[first, second, .., before_last, last] = samples else { return None };
    // A change of slope, since a steep but smooth wave has large steps and no click.
    let bend = |three: &[f32]| (three[0] - 2.0 * three[1] + three[2]).abs();
    let reach = reach.min(samples.len());
    let ends = [&samples[..reach], &samples[samples.len() - reach..]];
    let usual = ends.iter().flat_map(|end| end.windows(3)).map(bend).fold(0.0, f32::max);
    let at_seam = bend(&[before_last, last, first]).max(bend(&[last, first, second]));
    Some((first - last).abs())
        .filter(|&step| step.min(at_seam) > AUDIBLE && at_seam > CONTRAST * usual)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn clicks(wave: impl Fn(f32) -> f32, periods: f32) -> bool {
        let samples: Vec<f32> =
            (0..9600).map(|n| 0.5 * wave(n as f32 / 9600.0 * periods)).collect();
        jump(&samples, 2400).is_some()
    }

    #[test]
    fn a_tone_clicks_only_if_it_is_cut_within_a_period() {
        for periods in [4.0, 88.0, 500.0] {
            let sine = |turns: f32| (TAU * turns).sin();
            assert!(!clicks(sine, periods) && clicks(sine, periods + 0.25), "{periods}");
        }
    }

    #[test]
    fn waves_with_edges_of_their_own_pass() {
        assert!(!clicks(|turns| 2.0 * turns.fract() - 1.0, 8.0));
        assert!(!clicks(|turns| (0.5 - turns.fract()).signum(), 8.0));
        let noise =
            |turns: f32| cuecast_shared::hash::bytes(&turns.to_le_bytes()) as i16 as f32 / 32768.0;
        assert!(!clicks(noise, 1.0));
    }
}
