//! One pass over the sounds at each tick, which lays out compactly what every link needs.

use cuecast_shared::PlayerId;
use cuecast_shared::bank::{Cue, Kind};
use cuecast_shared::hearing::RANGE_MARGIN;
use cuecast_shared::stage::Stage;
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::sounds::{News, Sounds};

/// A sound is first sent within its range times this, and withdrawn beyond the full margin. The
/// gap keeps a listener on the boundary from being sent it again and again.
const ENTRY_MARGIN: f64 = 1.05;

/// How near a listener must be to be sent a cue.
pub fn entry_m(cue: &Cue) -> f64 {
    f64::from(cue.attenuation.max_distance_m) * ENTRY_MARGIN
}

/// How far a listener may be and still be told about a cue.
pub fn exit_m(cue: &Cue) -> f64 {
    f64::from(cue.attenuation.max_distance_m) * RANGE_MARGIN
}

/// What the inner loops read about a sound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub position: DVec3,
    pub has_news: bool,
    /// The last link to have dealt with it at this tick.
    pub seen_by: u32,
}

/// The sounds that a client could newly hear at this tick: the fresh ones and the lasting ones.
#[derive(Default)]
pub struct Survey {
    /// By slot.
    pub spots: Vec<Spot>,
    /// Those that are heard within a range.
    pub placed: Index,
    /// Those that are heard anywhere.
    pub global: Vec<u32>,
    /// Those that one player hears wherever they are: local, first-person and replayed.
    pub personal: FxHashMap<PlayerId, Vec<u32>>,
    /// The fresh ones of the live game, whose fate is traced for every player.
    pub fresh: Vec<u32>,
    /// How many of those are spatial.
    pub fresh_spatial: u64,
    with_news: Vec<u32>,
}

impl Survey {
    /// Brings every sound up to date and files it.
    pub fn take(&mut self, now_s: f64, sounds: &mut Sounds, stage: &Stage) {
        self.spots.resize(sounds.slots.capacity(), Spot::default());
        for (slot, sound) in &mut sounds.slots {
            sound.advance(now_s, stage);
            let has_news = sound.news != News::default();
            let position = sound.origin.position;
            self.spots[slot] =
                Spot { position: position.unwrap_or_default(), has_news, seen_by: 0 };
            let slot = slot as u32;
            if has_news {
                self.with_news.push(slot);
            }
            if !(sound.news.fresh || sound.lasting && !sound.news.over) {
                continue;
            }
            let is_flat_for_owner =
                sound.cue.kind != Kind::Global && !sound.cue.is_placed_for(true);
            if let Some(player) =
                sound.replay_for.or(sound.origin.owner.filter(|_| is_flat_for_owner))
            {
                self.personal.entry(player).or_default().push(slot);
            }
            if sound.replay_for.is_some() {
                continue;
            }
            match position {
                Some(position) => self.placed.add(position, entry_m(&sound.cue), slot),
                None if sound.cue.kind == Kind::Global => self.global.push(slot),
                None => {}
            }
            if sound.news.fresh {
                self.fresh.push(slot);
                self.fresh_spatial += u64::from(position.is_some());
            }
        }
        self.placed.build();
    }

    /// Ends the tick, once every link has seen the news.
    pub fn finish(&mut self, sounds: &mut Sounds) {
        self.with_news.drain(..).for_each(|slot| sounds.settle(slot as usize));
        self.global.clear();
        self.personal.clear();
        self.fresh.clear();
        self.fresh_spatial = 0;
    }
}
