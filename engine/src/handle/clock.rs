//! Maps the caller's time to the output's, from nothing but how far the renderer has got.
//!
//! The renderer moves in steps of one callback, so the gap between the two clocks is a sawtooth.
//! A command is in time for the next callback if it is placed on the top of that sawtooth, so the
//! top is what gets tracked. The estimate creeps, which keeps rhythms steady, and jumps only when
//! the device has.

/// Spare time for a callback that comes early, or a command that follows the update.
const MARGIN_S: f64 = 0.003;
/// The top is taken over windows of this length, and the highest of the last few is the goal.
const WINDOW_S: f64 = 1.0;
const WINDOWS: usize = 4;
/// The time constant of the creep. Shorter would let callback jitter into the rhythm.
const CREEP_S: f64 = 8.0;
/// The fastest creep, which is well beyond the drift of any working clock.
const MAX_CREEP: f64 = 0.001;
/// An error this large is a gap in the output, and would take too long to creep away.
const JUMP_S: f64 = 0.025;
/// A renderer that has not moved for this long is suspended.
const STALL_S: f64 = 0.4;

#[derive(Default)]
pub(super) struct Clock {
    estimate_s: f64,
    /// The top in the window under way, and in those before it.
    tops_s: [f64; WINDOWS + 1],
    window_end_s: f64,
    /// Until then the top is still being found, and the estimate follows it at once.
    settled_at_s: f64,
    running: bool,
    last_now_s: f64,
    last_earliest_s: f64,
    last_progress_s: f64,
}

impl Clock {
    /// Takes the caller's time and the first output time that a command can still meet, and returns
    /// what to add to the one to get the other.
    pub fn observe(&mut self, now_s: f64, earliest_s: f64) -> f64 {
        let gap_s = earliest_s - now_s;
        let elapsed_s = now_s - std::mem::replace(&mut self.last_now_s, now_s);
        let was_running = self.running;
        if std::mem::replace(&mut self.last_earliest_s, earliest_s) != earliest_s {
            (self.running, self.last_progress_s) = (true, now_s);
        } else if now_s - self.last_progress_s > STALL_S {
            self.running = false;
        }

        let tolerance_s = if now_s < self.settled_at_s { 0.0 } else { JUMP_S };
        if !(was_running && self.running) || elapsed_s < 0.0 {
            self.settled_at_s = now_s + WINDOW_S;
            self.jump(gap_s, now_s);
        } else if gap_s > self.estimate_s + tolerance_s {
            self.jump(gap_s, now_s);
        } else {
            self.creep(gap_s, now_s, elapsed_s);
        }
        self.estimate_s + MARGIN_S
    }

    fn jump(&mut self, to_s: f64, now_s: f64) {
        self.estimate_s = to_s;
        self.tops_s = [to_s; _];
        self.window_end_s = now_s + WINDOW_S;
    }

    fn creep(&mut self, gap_s: f64, now_s: f64, elapsed_s: f64) {
        self.tops_s[0] = self.tops_s[0].max(gap_s);
        if now_s >= self.window_end_s {
            if self.tops_s[0] < self.estimate_s - JUMP_S {
                return self.jump(self.tops_s[0], now_s);
            }
            self.tops_s.rotate_right(1);
            self.tops_s[0] = gap_s;
            self.window_end_s = now_s + WINDOW_S;
        }
        let goal_s = self.tops_s.into_iter().fold(f64::MIN, f64::max);
        let speed = ((goal_s - self.estimate_s) / CREEP_S).clamp(-MAX_CREEP, MAX_CREEP);
        self.estimate_s += speed * elapsed_s.min(CREEP_S);
    }
}
