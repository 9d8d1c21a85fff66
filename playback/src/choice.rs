//! A play's choices. Each is a pure function of the cue and the seed, so every client makes the
//! same ones whatever it has heard before.

use cuecast_shared::bank::{Cue, Take};
use cuecast_shared::ledger::Seed;
use cuecast_shared::{CueId, hash};

/// Keeps one play's choices independent of each other.
#[derive(Clone, Copy)]
enum Question {
    Take,
    Pitch,
}

/// What was picked for one play.
pub struct Choice<'a> {
    pub index: usize,
    pub take: &'a Take,
    pub pitch: f32,
}

/// Picks a take and a pitch. Lists of the same length give the same index, so a first-person take
/// goes with its third-person twin.
pub fn choose(cue: &Cue, seed: Seed, as_owner: bool) -> Option<Choice<'_>> {
    let takes = cue.takes_for(as_owner);
    let play = hash::combine(CueId::of(&cue.name).0, seed.value().into());
    let roll = |question: Question| hash::unit(hash::combine(play, question as u64));
    let index = (roll(Question::Take) * takes.len() as f64) as usize;
    let [lowest, highest] = cue.pitch;
    Some(Choice {
        index,
        take: takes.get(index)?,
        pitch: lowest + (highest - lowest) * roll(Question::Pitch) as f32,
    })
}

#[cfg(test)]
mod tests {
    use cuecast_shared::bank::Kind;

    use super::*;

    #[test]
    fn consecutive_seeds_spread_evenly_over_takes_and_pitches() {
        let take = Take::unloaded("", 1.0);
        let cue = Cue { pitch: [0.9, 1.1], ..Cue::new("step", Kind::Spatial, vec![take; 4]) };
        let mut counts = [[0; 2]; 4];
        for key in 0..4000 {
            let choice = choose(&cue, Seed::of_key(key), false).unwrap();
            assert!((0.9..=1.1).contains(&choice.pitch));
            counts[choice.index][usize::from(choice.pitch > 1.0)] += 1;
        }
        assert!(counts.as_flattened().iter().all(|count| (430..570).contains(count)), "{counts:?}");
    }
}
