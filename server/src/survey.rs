//! Lays out compactly, once a tick, what every link needs to know about the sounds.

use cuecast_shared::PlayerId;
use cuecast_shared::bank::{Cue, Kind};
use cuecast_shared::hearing::RANGE_MARGIN;
use cuecast_shared::stage::{Changes, Stage};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::levels::Levels;
use crate::odometer::Odometer;
use crate::sounds::{News, Sound, Sounds};

/// A sound is first sent within its range times this, and withdrawn beyond the full margin. The
/// gap keeps a listener on the boundary from being sent it again and again.
const ENTRY_MARGIN: f64 = 1.05;
/// A link watches the lasting sounds up to this far outside earshot, and so need not search for
/// more until its listener has gone that far.
pub const LOOKOUT_M: f64 = 4.0;
/// A move is sent once the client's idea of a position is off by this share of the distance:
/// under 2 degrees for a lasting sound, and about 6 for a short or a quiet one.
pub const KEEN_ERROR: f64 = 0.03;
pub const LOOSE_ERROR: f64 = 0.1;
/// The settled catalogue is rebuilt when this many entries, plus a sixteenth, are out of date.
const TOLERATED_CHANGES: usize = 32;
/// A sound is fetched from memory this many sounds before its turn.
const LOOK_AHEAD: usize = 8;

/// How near a listener must be to be sent a cue.
pub fn entry_m(cue: &Cue) -> f64 {
    f64::from(cue.attenuation.max_distance_m) * ENTRY_MARGIN
}

/// How far a listener may be and still be told about a cue.
pub fn exit_m(cue: &Cue) -> f64 {
    f64::from(cue.attenuation.max_distance_m) * RANGE_MARGIN
}

/// Where a sound is. None straddles two cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Spot {
    pub position: DVec3,
    /// Runs fast enough to measure the error of a client's position against its distance.
    pub odometer: Odometer,
    /// Whether it started at this tick, so that no link can be watching it.
    pub is_fresh: bool,
}

/// Sounds, by who might hear them.
#[derive(Default)]
pub struct Catalogue {
    /// Those that are heard within a range.
    pub placed: Index,
    /// Those that are heard anywhere.
    pub global: Vec<u32>,
    /// Those that one player hears wherever they are: local, first-person and replayed.
    pub personal: FxHashMap<PlayerId, Vec<u32>>,
}

/// The sounds that a client could newly hear: the fresh ones and the lasting ones.
#[derive(Default)]
pub struct Survey {
    /// By slot, all that the innermost loop reads about a sound: its odometer, and for this tick
    /// the alarm if it has news other than a move.
    pub readings: Vec<Odometer>,
    /// By slot, the last link's turn to have dealt with it.
    pub seen_by: Vec<u32>,
    pub spots: Vec<Spot>,
    /// Lasting sounds as they were when it was last built. It may list some that have since
    /// changed or gone. A link searches it only when its listener has moved.
    pub settled: Catalogue,
    /// Everything newer, which every link searches at every tick.
    pub recent: Catalogue,
    /// The fresh sounds of the live game, whose fate is traced for every player.
    pub fresh: Vec<u32>,
    /// How many of those are spatial.
    pub fresh_spatial: u64,
    unsettled: Vec<u32>,
    /// How many lasting sounds have ended since the settled catalogue was built.
    ended: usize,
    turns: u32,
}

impl Survey {
    /// Brings the sounds that are awake up to date, and files them.
    pub fn take(
        &mut self,
        now_s: f64,
        sounds: &mut Sounds,
        (stage, changes): (&Stage, &Changes),
        levels: &mut Levels,
    ) {
        self.readings.resize(sounds.slots.extent(), Odometer::default());
        self.seen_by.resize(sounds.slots.extent(), 0);
        self.spots.resize(sounds.slots.extent(), Spot::default());
        for (index, &slot) in sounds.awake.iter().enumerate() {
            sounds
                .awake
                .get(index + LOOK_AHEAD)
                .into_iter()
                .for_each(|&next| sounds.slots.prefetch(next));
            let sound = &mut sounds.slots[slot];
            sound.advance(now_s, stage, changes);
            if levels.are_used() && (sound.news.fresh || sound.news.moved || sound.news.reassigned)
            {
                levels.place(sound);
            }
            self.note(slot, sound);
        }

        let mut at_rest = 0;
        self.unsettled.retain(|&slot| {
            let sound = &sounds.slots[slot];
            at_rest += usize::from(sound.news == News::default() && sound.replay_for.is_none());
            if !sound.news.over || sound.news.fresh {
                self.recent.file(slot, sound);
            }
            !sound.news.over
        });
        self.recent.placed.build();
        if at_rest + self.ended > TOLERATED_CHANGES + sounds.slots.len() / 16 {
            self.settle(sounds);
        }
    }

    /// A number for one link's turn, which no sound has yet been marked with.
    pub fn next_turn(&mut self) -> u32 {
        if self.turns == u32::MAX {
            self.seen_by.fill(0);
            self.turns = 0;
        }
        self.turns += 1;
        self.turns
    }

    /// Ends the tick, once every link has seen the news.
    pub fn finish(&mut self, sounds: &mut Sounds) {
        for &slot in &sounds.awake {
            let spot = &mut self.spots[slot as usize];
            (self.readings[slot as usize], spot.is_fresh) = (spot.odometer, false);
        }
        sounds.end_tick();
        self.recent.clear();
        self.fresh.clear();
        self.fresh_spatial = 0;
    }

    fn note(&mut self, slot: u32, sound: &mut Sound) {
        let news = sound.news;
        if news == News::default() {
            return;
        }
        let spot = &mut self.spots[slot as usize];
        let position = sound.origin.position.unwrap_or_default();
        let error = if sound.lasting { KEEN_ERROR } else { LOOSE_ERROR };
        spot.odometer =
            spot.odometer + Odometer::travelled(spot.position.distance(position) / error);
        (spot.position, spot.is_fresh) = (position, news.fresh);
        let is_mere_move =
            news == News { moved: true, ..News::default() } && sound.cue.concealed.is_none();
        self.readings[slot as usize] =
            if is_mere_move { spot.odometer } else { spot.odometer + Odometer::ALARM };

        if news.fresh && sound.replay_for.is_none() {
            self.fresh.push(slot);
            self.fresh_spatial += u64::from(sound.origin.position.is_some());
        }
        self.ended += usize::from(sound.lasting && news.over && !sound.is_unsettled);
        if !sound.lasting && news.fresh {
            self.recent.file(slot, sound);
        } else if sound.lasting && !std::mem::replace(&mut sound.is_unsettled, true) {
            self.unsettled.push(slot);
        }
    }

    fn settle(&mut self, sounds: &mut Sounds) {
        self.settled.clear();
        for (slot, sound) in sounds.slots.iter_mut() {
            // A replay's sounds are heard through ears that no odometer follows.
            if sound.lasting && sound.news == News::default() && sound.replay_for.is_none() {
                sound.is_unsettled = false;
                self.settled.file(slot, sound);
            }
        }
        self.settled.placed.build();
        self.unsettled.retain(|&slot| sounds.slots[slot].is_unsettled);
        self.ended = 0;
    }
}

impl Catalogue {
    fn file(&mut self, slot: u32, sound: &Sound) {
        let is_flat_for_owner = sound.cue.kind != Kind::Global && !sound.cue.is_placed_for(true);
        if let Some(player) = sound.replay_for.or(sound.origin.owner.filter(|_| is_flat_for_owner))
        {
            self.personal.entry(player).or_default().push(slot);
        }
        match sound.origin.position {
            _ if sound.replay_for.is_some() => {}
            Some(position) => {
                self.placed.add(
                    position,
                    entry_m(&sound.cue)
                        + sound.radius_m()
                        + if sound.lasting { LOOKOUT_M } else { 0.0 },
                    slot,
                );
            }
            None if sound.cue.kind == Kind::Global => self.global.push(slot),
            None => {}
        }
    }

    /// The index is replaced whole by its next build.
    fn clear(&mut self) {
        self.global.clear();
        self.personal.clear();
    }
}
