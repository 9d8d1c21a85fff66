//! Maps the game's time to the output's. Every time that is kept in this crate is the output's.
//!
//! kira's own delays count from the next callback, and its clocks tick once a block, so neither can
//! make a sequence gapless.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kira::Frame;
use kira::effect::Effect;
use kira::info::Info;

/// A one-shot that is later than this is dropped.
pub const STALE_S: f64 = 0.5;
/// Less than this is rounding.
const EPSILON_S: f64 = 1e-5;
/// Spare time for a callback that comes early.
const MARGIN_S: f64 = 0.003;
/// Spare time beyond this, for a whole window, is given up. Less would break rhythms more often.
const SLACK_S: f64 = 0.013;
const WINDOW_S: f64 = 2.0;
/// Longer than any callback, so spare time beyond this means that one of the clocks has jumped.
const JUMP_S: f64 = 0.25;

/// How much kira has rendered. It counts as an effect on the topmost track, which runs last, so
/// every sound and effect beneath reads the time at which its block begins.
#[derive(Clone, Default)]
pub struct Rendered(Arc<AtomicU64>);

impl Rendered {
    pub fn seconds(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }
}

impl Effect for Rendered {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        self.0.store((self.seconds() + dt * frames.len() as f64).to_bits(), Ordering::Relaxed);
    }
}

/// The output moves a callback at a time, so its lead on the game is a sawtooth. A sound is in time
/// if it is placed on the top of that, and a rhythm is steady while that offset is left alone.
#[derive(Default)]
pub struct Clock {
    rendered: Rendered,
    /// The first time that a command can still meet, as of this update.
    pub now_s: f64,
    /// Whether the output has stood still for so long that what waits for it is stale.
    pub is_stalled: bool,
    offset_s: Option<f64>,
    /// The greatest lead in this window.
    top_s: f64,
    window_end_s: f64,
    /// The game's time when the output last moved.
    moved_at_s: f64,
}

impl Clock {
    pub fn rendered(&self) -> &Rendered {
        &self.rendered
    }

    pub fn to_output_s(&self, game_s: f64) -> f64 {
        game_s + self.offset_s.unwrap_or_default()
    }

    pub fn update(&mut self, game_s: f64) {
        let last_s = std::mem::replace(&mut self.now_s, self.rendered.seconds());
        if last_s != self.now_s || self.offset_s.is_none() {
            self.moved_at_s = game_s;
        }
        self.is_stalled = game_s - self.moved_at_s > STALE_S;

        let lead_s = self.now_s - game_s;
        let offset_s = self.offset_s.get_or_insert(lead_s);
        self.top_s = self.top_s.max(lead_s);
        if lead_s > *offset_s + EPSILON_S || lead_s < *offset_s - JUMP_S {
            *offset_s = lead_s + MARGIN_S;
        }
        if self.now_s >= self.window_end_s {
            if self.top_s < *offset_s - SLACK_S {
                *offset_s = self.top_s + MARGIN_S;
            }
            (self.top_s, self.window_end_s) = (lead_s, self.now_s + WINDOW_S);
        }
    }
}
