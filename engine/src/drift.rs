//! Keeps lasting voices in step with the caller's clock, which the sound card's drifts from.
//!
//! A voice that is out of step gains or loses one whole frame in each period. So one that plays at
//! the output's rate ends on a whole frame again, and goes back to needing no resampling.

use crate::time::Now;

/// The period. One frame in this many is 1.7 cents, which nobody hears, and 977 parts in a million,
/// which is beyond the drift of any working clock.
const PERIOD_FRAMES: i64 = 1024;
/// Less drift than this is left alone, so that most of the time nothing is trimmed.
const SLACK_S: f64 = 0.0005;
/// A gap in the output this long would take a quarter of an hour to trim away, and is let stand.
const HOPELESS_S: f64 = 1.0;

/// The frames between the two clocks, moved on only in steps. Every voice follows the same steps,
/// so layers of one piece of music stay together.
pub(crate) fn follow(drift_frames: i64, now: &Now) -> i64 {
    let actual = now.frames(now.offset_s);
    if (actual - drift_frames).abs() > now.frames(SLACK_S) { actual } else { drift_frames }
}

/// Whether a period begins with this chunk.
pub(crate) fn is_due(now: &Now) -> bool {
    now.frame % PERIOD_FRAMES == 0
}

/// The factor on a voice's speed for this period. `followed` is the drift that it has made up for.
pub(crate) fn trim(followed: &mut i64, now: &Now) -> f32 {
    if (now.drift_frames - *followed).abs() > now.frames(HOPELESS_S) {
        *followed = now.drift_frames;
    }
    let slip = (now.drift_frames - *followed).signum();
    *followed += slip;
    1.0 - slip as f32 / PERIOD_FRAMES as f32
}
