//! A sound as clients are told it. Most of those who hear a sound are told the same, so they share
//! one copy, and a link's own tables stay small enough to walk at every tick.

use std::sync::Arc;

use cuecast_acoustics::rooms::Whereabouts;
use cuecast_shared::hearing::View;
use cuecast_shared::motion::Motion;
use cuecast_shared::wire::down::{self, Fix};
use cuecast_shared::{CueId, PlayId, PlayerId, Shape, wire};

use crate::cache::prefetch_shared;
use crate::gauges::Taken;
use crate::sounds::{Sound, Sounds};
use cuecast_shared::wire::down::Name;

/// A sound's whole state at one moment.
#[derive(Clone)]
pub struct Telling {
    /// Without the numbers by which one client knows the sound, its cue and its emitter.
    pub record: down::Sound,
    pub play: PlayId,
    pub cue: CueId,
    pub emitter: Option<Name>,
    pub shape: Option<Shape>,
    pub readings: Option<Taken>,
    /// The rooms that it was in.
    pub whereabouts: Whereabouts,
}

impl Telling {
    /// A sound as it now is, for a player who hears it in this way.
    pub fn new(sound: &Sound, player: PlayerId, view: View) -> Self {
        let Sound { play, lasting, progress, ref cue, ref origin, .. } = *sound;
        // A first-person sound needs its point only so that the owner can match it to a prediction.
        let needs_fix = cue.is_placed_for(view.as_owner) || origin.emitter.is_none();
        let is_mine = origin.owner == Some(player);
        let emitter = origin.emitter.filter(|_| cue.concealed.is_none() || view.as_owner);
        let emitter = emitter.map(|emitter| Name {
            id: emitter.id,
            adopts: Some(emitter.first_id).filter(|&first| is_mine && first != emitter.id),
        });
        let record = down::Sound {
            id: 0,
            cue: 0,
            seed: sound.seed_for(view.as_owner),
            playhead: progress.playhead,
            volume: progress.controls.volume,
            lowpass_hz: progress.controls.lowpass_hz,
            fade: progress.fade,
            owner: origin.owner.filter(|_| sound.names_owner && !view.as_owner),
            threat: progress.controls.threat,
            emitter: None,
            fix: fix_for(sound, view).filter(|_| needs_fix),
            view,
            lasting,
            replayed: sound.replay_for.is_some(),
            requested: sound.requested_by == Some(player) && sound.replay_for.is_none(),
        };
        let shape = sound.shape.clone().filter(|_| record.fix.is_some());
        let readings = sound.gauges.as_ref().map(|gauges| Arc::clone(&gauges.taken));
        Self {
            record,
            play,
            cue: sound.cue_id,
            emitter,
            shape,
            readings,
            whereabouts: sound.whereabouts,
        }
    }

    /// The same, with its fix stamped later than an earlier telling's. The client orders fixes by
    /// time, and a relayed sound's first may lie a little in the future.
    pub fn after(mut self, earlier: &Self) -> Self {
        if let (Some(fix), Some(last)) = (&mut self.record.fix, earlier.record.fix) {
            fix.at_s = fix.at_s.max(last.at_s + wire::seconds(1));
        }
        self
    }
}

/// By slot, what a bystander is told: one who has no part in a sound, and hears it unmuffled.
#[derive(Default)]
pub struct Tellings(Vec<Option<Arc<Telling>>>);

impl Tellings {
    /// Forgets those that may be out of date.
    pub fn begin_tick(&mut self, sounds: &Sounds) {
        self.0.resize(sounds.slots.extent(), None);
        sounds.awake.iter().for_each(|&slot| self.0[slot as usize] = None);
    }

    pub fn prefetch(&self, slot: u32) {
        self.0[slot as usize].iter().for_each(prefetch_shared);
    }

    /// As [`Telling::new`], but shared where it can be.
    pub fn get(&mut self, slot: u32, sound: &Sound, player: PlayerId, view: View) -> Arc<Telling> {
        let tell = || Arc::new(Telling::new(sound, player, view));
        let has_part = [sound.origin.owner, sound.requested_by].contains(&Some(player));
        if has_part || view != View::default() {
            return tell();
        }
        Arc::clone(self.0[slot as usize].get_or_insert_with(tell))
    }
}

/// A sound's position, as exactly as this view may know it.
pub fn fix_for(sound: &Sound, view: View) -> Option<Fix> {
    let fix = Fix {
        at_s: sound.placed_at_s,
        position: sound.origin.position?,
        jumps: sound.jumps % 4,
        motion: sound.motion,
    };
    Some(match sound.cue.concealed.filter(|_| !view.as_owner).map(f64::from) {
        Some(grid_m) => Fix {
            position: sound.rough_position.unwrap_or((fix.position / grid_m).round() * grid_m),
            motion: Motion::default(),
            ..fix
        },
        None => fix,
    })
}
