//! What playback has been told about one sound, and keeping that in step with the sound.

use cuecast_shared::PlayId;
use cuecast_shared::cueing::{Cueing, Entrance, Levels};
use cuecast_shared::hearing::View;
use cuecast_shared::playhead::Playhead;

use crate::ears::Apparent;
use crate::level::Level;

/// A voice that is out of step runs at most this much fast or slow: 3.5 cents, below what a
/// listener can tell.
const MAX_TRIM: f64 = 0.002;
/// Trims are rounded to this, so that a slow correction takes few commands.
const TRIM_STEP: f64 = 0.0001;
/// An error is worked off over about this long.
const CATCH_UP_S: f64 = 4.0;
/// Trimming starts at the first error and stops at the second.
const NOTICED_S: f64 = 0.002;
const SETTLED_S: f64 = 0.0005;
/// An error this large would take minutes to trim away, so the voice starts afresh.
const HOPELESS_S: f64 = 0.5;

/// A fade whose end moves by less than this is the same fade, on a clock that has been corrected.
const SAME_FADE_S: f64 = 0.02;

/// How a sound should be sounding now.
#[derive(Clone, Copy)]
pub struct Aim {
    /// Its position now, on the caller's clock.
    pub playhead: Playhead,
    pub level: Level,
    pub cutoff_hz: f32,
    pub view: View,
    pub apparent: Option<Apparent>,
    pub teleport: bool,
    /// Whether it is long enough for drift to matter.
    pub keeps_time: bool,
}

/// A sound that playback is playing.
pub struct Voice {
    /// Where playback has got to, on the caller's clock.
    pub playhead: Playhead,
    pub apparent: Option<Apparent>,
    levels: Levels,
    view: View,
    trim: f64,
}

impl Voice {
    pub fn new(entrance: &Entrance, aim: &Aim) -> Self {
        let playhead =
            Playhead { at_s: entrance.at_s, offset_s: entrance.offset_s, ..aim.playhead };
        Self {
            playhead,
            apparent: aim.apparent,
            levels: entrance.levels,
            view: aim.view,
            trim: 0.0,
        }
    }

    /// Whether adjustments can get it to the aim.
    #[inline]
    pub fn can_follow(&self, aim: &Aim) -> bool {
        self.playhead.seeks == aim.playhead.seeks
            && self.apparent.is_some() == aim.apparent.is_some()
            && self.view.muffle == aim.view.muffle
            && self.lag_s(aim).abs() < HOPELESS_S
    }

    #[inline]
    pub fn follow(&mut self, play: PlayId, aim: &Aim, cueings: &mut Vec<Cueing>) {
        let lag_s = self.lag_s(aim);
        let is_out =
            aim.keeps_time && lag_s.abs() > if self.trim == 0.0 { NOTICED_S } else { SETTLED_S };
        let steps = || ((lag_s / CATCH_UP_S).clamp(-MAX_TRIM, MAX_TRIM) / TRIM_STEP).round();
        self.trim = if is_out { steps() * TRIM_STEP } else { 0.0 };
        let speed = aim.playhead.speed * (1.0 + self.trim) as f32;
        let levels = Levels { speed, cutoff_hz: aim.cutoff_hz, ..self.next_levels(aim) };
        if std::mem::replace(&mut self.levels, levels) != levels {
            self.playhead.set_speed(aim.playhead.at_s, speed);
            cueings.push(Cueing::Adjust(play, levels));
        }
        if let Some((old, new)) = self.apparent.as_ref().zip(aim.apparent.as_ref())
            && (old.position, old.motion, old.ear) != (new.position, new.motion, new.ear)
        {
            let teleport = aim.teleport || old.ear != new.ear;
            cueings.push(Cueing::Move {
                play,
                position: new.position,
                motion: new.motion,
                ear: new.ear as u8,
                teleport,
            });
        }
        self.apparent = aim.apparent;
    }

    fn next_levels(&self, aim: &Aim) -> Levels {
        let (level, now_s) = (aim.level, aim.playhead.at_s);
        let settles_at_s = now_s + if level.is_rising { 0.0 } else { level.left_s };
        let is_on_time = (self.levels.settles_at_s.max(now_s) - settles_at_s).abs() < SAME_FADE_S;
        if level.is_waiting || level.to == self.levels.gain && (is_on_time || level.is_rising) {
            return self.levels;
        }
        Levels { gain: level.to, settles_at_s, ..self.levels }
    }

    /// How far behind the aim it is. A voice that has yet to start is not behind.
    fn lag_s(&self, aim: &Aim) -> f64 {
        let now_s = aim.playhead.at_s;
        if now_s < self.playhead.at_s {
            0.0
        } else {
            aim.playhead.offset_s - self.playhead.position_s(now_s)
        }
    }
}
