//! Sounds that do not start at once: those that must travel, catch a beat, or wait their turn.

use cuecast_shared::graph::Score;
use cuecast_shared::signal::Readings;
use cuecast_shared::trace::Reason;
use cuecast_shared::{Context, PlayId, SPEED_OF_SOUND_M_S};
use rustc_hash::FxHashMap;

use crate::Client;
use crate::sound::{Sound, Source};
use crate::sounds::Sounds;

/// A start this soon after a beat is on it. Every client has the same two times from the server,
/// and this only keeps their rounding from mattering.
const ON_THE_BEAT_S: f64 = 1e-5;

/// Where a sound stands in its cue's queue.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Turn {
    /// It has no queue, or nobody here could hear it yet.
    #[default]
    Unasked,
    /// It has been ready since this time.
    Waiting(f64),
    /// It has the floor until it has got this far.
    Speaking(f64),
}

impl Client {
    /// Delays a new sound by its way here, and to its beat. It is an error if it never comes by.
    pub(crate) fn set_out(&self, sound: &mut Sound, now_s: f64) -> Result<(), Reason> {
        let is_replayed = matches!(&sound.source, Source::Sent(sent) if sent.replayed);
        let (cue, is_placed) = (&sound.cue, sound.cue.is_placed_for(sound.view.as_owner));
        if let Some(place) = sound.place.as_mut().filter(|_| is_placed) {
            place.is_fixed = cue.is_in_flight();
            let heard =
                self.ears.apparent((place.position, place.shape.as_ref()), None, is_replayed, None);
            if let Some((speed_m_s, heard)) = cue.flyby.zip(heard) {
                let along_m =
                    place.pass(self.ears.position(heard.ear)).ok_or(Reason::OutOfRange)?;
                sound.delay_s += along_m / f64::from(speed_m_s);
            }
            if let Some(heard) = heard.filter(|_| cue.radiation.travel) {
                sound.delay_s += heard.distance_m / f64::from(SPEED_OF_SOUND_M_S);
            }
        }
        let Some(sync) = cue.sync else { return Ok(()) };
        let is_music =
            |it: &&Sound| it.cue_id == sync.to && it.standing(now_s, &self.clock).is_some();
        let music = self.sounds.table.values().rfind(is_music);
        if let Some((music, tempo)) = music.and_then(|music| Some((music, music.cue.tempo?))) {
            let start_s = sound.progress.playhead.start_s() + sound.lag_s(&self.clock);
            let (position_s, unit_s) =
                (music.position_s(start_s, &self.clock), tempo.unit_s(sync.is_bar));
            let wait_s = ((position_s - ON_THE_BEAT_S) / unit_s).ceil() * unit_s - position_s;
            let speed = f64::from(music.progress.playhead.speed);
            sound.delay_s += if speed > 0.0 { wait_s / speed } else { 0.0 };
        }
        Ok(())
    }
}

impl Sound {
    /// Whether it must keep silent for now, though it could be heard.
    pub fn awaits_turn(&mut self, now_s: f64, offset_s: f64) -> bool {
        if self.cue.queue.is_some() && self.turn == Turn::Unasked {
            self.turn = Turn::Waiting(now_s);
            self.joined_at_s = offset_s.max(0.0);
        }
        matches!(self.turn, Turn::Waiting(_))
    }

    /// How long it lasts in this player's language.
    fn length_s(&self, context: &Context) -> f64 {
        let (none, play) = (Readings::default(), (self.seed, self.view.as_owner));
        let readings = self.gauges.as_ref().map_or(&none, |gauges| &gauges.readings);
        let score = Score::new(&self.cue, play, readings, &context.language);
        score.map_or(self.longest_s, |score| score.length_s())
    }
}

impl Sounds {
    /// Gives each free queue to its most important sound, or of equals the oldest. Gives those.
    pub fn call_next(
        &mut self,
        context: &Context,
        position_s: impl Fn(&Sound) -> f64,
    ) -> Vec<PlayId> {
        let mut floors = FxHashMap::<u64, Option<&mut Sound>>::default();
        for sound in self.table.values_mut().filter(|sound| sound.turn != Turn::Unasked) {
            let Some(queue) = sound.cue.queue else { continue };
            match sound.turn {
                Turn::Speaking(until_s) if position_s(sound) < until_s && !sound.is_leaving() => {
                    floors.insert(queue.id, None);
                }
                Turn::Waiting(_) => {
                    let weight = |it: &Sound| it.cue.priority * it.progress.controls.threat;
                    let best = floors.get(&queue.id);
                    if best.is_none_or(|best| {
                        best.as_ref().is_some_and(|it| weight(it) < weight(sound))
                    }) {
                        floors.insert(queue.id, Some(sound));
                    }
                }
                _ => {}
            }
        }
        let next = floors.into_values().flatten().map(|sound| {
            sound.turn = Turn::Speaking(sound.length_s(context));
            sound.play
        });
        let mut next: Vec<_> = next.collect();
        next.sort_unstable();
        next
    }
}
