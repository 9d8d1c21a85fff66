//! The match's music: eight bars in D minor, as a loop.

use super::filter::Pass;
use super::signal::{Signal, glide};
use super::sources::{burst, thump, tone};
use super::tonal::note_hz;
use crate::random::Random;

/// A sixteenth at 125 beats a minute.
const STEP_S: f32 = 0.12;
/// Each bar's root, and how many semitones up its third is.
const CHORDS: [(u8, u8); 8] =
    [(38, 3), (38, 3), (34, 4), (36, 4), (38, 3), (41, 4), (34, 4), (33, 4)];
const LENGTH_S: f32 = STEP_S * 16.0 * CHORDS.len() as f32;

/// A bright note that dulls as it dies.
fn pluck(note: u8, seconds: f32, brightest_hz: f32) -> Signal {
    tone(seconds, &[1.0, 0.5, 0.33, 0.25, 0.2, 0.16], |_| note_hz(note))
        .swept(Pass::Low, 1.5, glide(brightest_hz, note_hz(note) * 1.5, 0.06))
        .struck(0.004)
}

/// One of the layers, which are all of one length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stem {
    Drums,
    Bass,
    /// With an echo.
    Arpeggio,
}

pub fn music(stem: Stem) -> Vec<f32> {
    let random = &mut Random::new("music", 0);
    let kick = thump(0.3, 160.0, 48.0);
    let snare = burst(random, 0.22, 1900.0).layer(0.0, 0.4, thump(0.1, 260.0, 170.0));
    let hat = burst(random, 0.05, 8500.0);
    let mut song = Signal::silence(LENGTH_S);
    for (bar, (root, third)) in CHORDS.into_iter().enumerate() {
        let bass = [0, 12].map(|octave| pluck(root + octave, 0.45, 1400.0));
        let arpeggio = [0, 7, 12, 12 + third].map(|up| pluck(root + 24 + up, 0.4, 3500.0));
        for step in 0..16 {
            let (at_s, note) = ((16 * bar + step) as f32 * STEP_S, &arpeggio[step / 3 % 4]);
            let parts = [
                (step % 4 == 0, 0.0, 0.9, &kick),
                (step % 8 == 4 || bar == 7 && step > 12, 0.0, 0.45, &snare),
                (step % 4 == 2 || bar >= 4, 0.0, if step % 4 == 2 { 0.16 } else { 0.06 }, &hat),
                (step % 2 == 0, 0.0, 0.55, &bass[usize::from(step % 8 == 6)]),
                (step % 3 == 0, 0.0, 0.26, note),
                (step % 3 == 0, 2.0 * STEP_S, 0.09, note),
            ];
            let own = match stem {
                Stem::Drums => &parts[..3],
                Stem::Bass => &parts[3..4],
                Stem::Arpeggio => &parts[4..],
            };
            for &(_, late_s, level, sound) in own.iter().filter(|part| part.0) {
                song = song.layer(at_s + late_s, level, sound.clone());
            }
        }
    }
    song.wrapped(LENGTH_S).twice().looped(LENGTH_S)
}
