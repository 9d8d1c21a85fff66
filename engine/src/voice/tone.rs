//! A voice's filters: its low-pass, its high-pass, and the three band gains of its path.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use crate::CHUNK;
use crate::kernels::{BandLanes, Block, LowpassLanes, Strip};
use crate::speakers::MAX_SPEAKERS;
use crate::time::{Now, Ramp};

/// A cutoff stays below this share of the sample rate. One that is set higher switches off.
const MAX_CUTOFF: f32 = 0.49;
const MIN_CUTOFF_HZ: f32 = 10.0;
/// The fastest sweep. The filter changes once a chunk, and larger steps would be heard as ticks.
const SECONDS_PER_OCTAVE: f32 = 0.006;
/// One heavily damped filter splits all three bands, with corners near 300 Hz and 3.2 kHz. Its
/// outputs sum to its input, so equal gains colour nothing.
const BANDS_CENTRE_HZ: f32 = 1000.0;
const BANDS_DAMPING: f32 = 3.5;
/// The time constant with which band gains follow a path, so that a closing door does not step.
const BANDS_EASING_S: f32 = 0.02;
/// A filter whose state is under -100 dB has finished ringing.
const QUIET: f32 = 1e-5;

/// A 12 dB an octave Butterworth filter on each of a voice's rows.
#[repr(C)]
pub(crate) struct Lowpass {
    coefficients: [f32; 3],
    /// Whether it is joining a signal that is already sounding.
    joins: bool,
    pub state: [[f32; 2]; MAX_SPEAKERS],
    /// The cutoff in octaves above 1 Hz, so that a sweep sounds even.
    cutoff: Ramp,
    /// The cutoff that the coefficients are for.
    designed: f32,
}

impl Lowpass {
    pub fn new(cutoff_hz: f32) -> Self {
        Self {
            cutoff: Ramp::steady(octaves(cutoff_hz)),
            designed: f32::NAN,
            coefficients: [0.0; 3],
            joins: false,
            state: [[0.0; 2]; _],
        }
    }

    /// One that is wide open, to sweep down from.
    pub fn open(now: &Now) -> Self {
        Self { joins: true, ..Self::new(MAX_CUTOFF * now.rate_hz as f32) }
    }

    pub fn aim(&mut self, cutoff_hz: f32, over_s: f32, now: &Now) {
        sweep(&mut self.cutoff, cutoff_hz, over_s, now);
    }

    /// Follows the cutoff, and returns whether the filter is still needed.
    #[inline]
    pub fn advance(&mut self, now: &Now) -> bool {
        let cutoff = self.cutoff.at(now.end());
        if cutoff == self.designed {
            return true;
        }
        let rate_hz = now.rate_hz as f32;
        self.coefficients = butterworth(cutoff, now);
        self.designed = cutoff;
        cutoff.min(self.cutoff.target()) <= octaves(MAX_CUTOFF * rate_hz)
    }

    pub fn is_calm(&self, now: &Now) -> bool {
        self.cutoff.has_arrived(now)
    }

    pub fn to_strip(&self) -> Strip {
        Strip::new(self.coefficients, self.state[0])
    }

    /// Takes a lane for each of its rows, from `first_row`.
    #[inline]
    pub fn enter(&mut self, first_row: usize, rows: &[Block], lanes: &mut LowpassLanes) {
        if self.joins {
            self.state.iter_mut().zip(rows).for_each(|(state, row)| *state = [0.0, row[0]]);
            self.joins = false;
        }
        lanes.set(first_row, self.coefficients, self.state[0]);
        for row in 1..rows.len() {
            lanes.set(first_row + row, self.coefficients, self.state[row]);
        }
    }

    /// Takes back its state from those lanes.
    #[inline]
    pub fn leave(&mut self, first_row: usize, rows: usize, lanes: &LowpassLanes) {
        self.state[0] = lanes.state(first_row);
        for row in 1..rows {
            self.state[row] = lanes.state(first_row + row);
        }
    }

    pub fn rings(&self) -> bool {
        rings(self.state.as_flattened())
    }
}

/// A 12 dB an octave Butterworth high-pass on each of a voice's rows.
pub(crate) struct Highpass {
    coefficients: [f32; 3],
    pub state: [[f32; 2]; MAX_SPEAKERS],
    /// In octaves above 1 Hz, as for the low-pass.
    cutoff: Ramp,
    designed: f32,
    /// Even at its lowest cutoff it shifts the phase of bass, so it leaves by a crossfade. This is
    /// its share of the output at the chunk's two ends.
    shares: [f32; 2],
    leaves: bool,
}

impl Highpass {
    /// The share of the output that it gives up in each chunk as it leaves.
    const SHARE_STEP: f32 = 0.125;

    /// `None` for a cutoff so low that it means no filter.
    pub fn new(cutoff_hz: f32) -> Option<Self> {
        (cutoff_hz >= MIN_CUTOFF_HZ).then(|| Self::at(cutoff_hz))
    }

    /// One that is wide open, to sweep up from.
    pub fn open() -> Self {
        Self::at(MIN_CUTOFF_HZ)
    }

    fn at(cutoff_hz: f32) -> Self {
        Self {
            coefficients: [0.0; 3],
            state: [[0.0; 2]; _],
            cutoff: Ramp::steady(octaves(cutoff_hz)),
            designed: f32::NAN,
            shares: [1.0; 2],
            leaves: false,
        }
    }

    pub fn aim(&mut self, cutoff_hz: f32, over_s: f32, now: &Now) {
        self.leaves = cutoff_hz < MIN_CUTOFF_HZ;
        sweep(&mut self.cutoff, cutoff_hz, over_s, now);
    }

    /// Follows the cutoff, and returns whether the filter is still needed.
    pub fn advance(&mut self, now: &Now) -> bool {
        let cutoff = self.cutoff.at(now.end());
        if cutoff != self.designed {
            (self.coefficients, self.designed) = (butterworth(cutoff, now), cutoff);
        }
        let is_leaving = self.leaves && self.cutoff.has_arrived(now);
        let step = if is_leaving { -Self::SHARE_STEP } else { Self::SHARE_STEP };
        self.shares = [self.shares[1], (self.shares[1] + step).clamp(0.0, 1.0)];
        self.shares != [0.0; 2]
    }

    pub fn is_calm(&self, now: &Now) -> bool {
        !self.leaves && self.shares == [1.0; 2] && self.cutoff.has_arrived(now)
    }

    /// Takes a lane for each of its rows. Its output is the input less the two lower bands.
    pub fn enter(&self, rows: Range<usize>, lanes: &mut BandLanes) {
        for (row, state) in rows.zip(self.state) {
            lanes.filters.set(row, self.coefficients, state);
            for (weights, share) in lanes.weights.iter_mut().zip(self.shares) {
                (weights[0][row], weights[1][row], weights[2][row]) =
                    (1.0, -share * SQRT_2, -share);
            }
        }
    }

    /// Takes back its state from those lanes.
    pub fn leave(&mut self, rows: Range<usize>, lanes: &BandLanes) {
        rows.zip(&mut self.state).for_each(|(row, state)| *state = lanes.filters.state(row));
    }

    pub fn rings(&self) -> bool {
        rings(self.state.as_flattened())
    }
}

/// Gains for bass, middle and treble.
pub(crate) struct Bands {
    pub target: [f32; 3],
    /// The gains at this chunk's two ends.
    gains: [[f32; 3]; 2],
    pub state: [f32; 2],
}

impl Bands {
    pub const FLAT: [f32; 3] = [1.0; 3];

    pub fn new(gains: [f32; 3]) -> Self {
        Self { target: gains, gains: [gains; 2], state: [0.0; 2] }
    }

    /// Follows the target, and returns whether the filter is still needed.
    pub fn advance(&mut self, now: &Now) -> bool {
        let easing = (CHUNK as f32 / now.rate_hz as f32 / BANDS_EASING_S).min(1.0);
        self.gains[0] = self.gains[1];
        for (gain, target) in self.gains[1].iter_mut().zip(self.target) {
            let way = target - *gain;
            *gain = if way.abs() < 1e-4 { target } else { *gain + way * easing };
        }
        self.gains != [Self::FLAT; 2]
    }

    pub fn is_calm(&self) -> bool {
        self.gains == [self.target; 2]
    }

    pub fn enter(&self, row: usize, lanes: &mut BandLanes, now: &Now) {
        let centre = (BANDS_CENTRE_HZ / now.rate_hz as f32).min(MAX_CUTOFF);
        lanes.filters.set(row, LowpassLanes::design(centre, BANDS_DAMPING), self.state);
        for (weights, [bass, middle, treble]) in lanes.weights.iter_mut().zip(self.gains) {
            weights[0][row] = treble;
            weights[1][row] = (middle - treble) * BANDS_DAMPING;
            weights[2][row] = bass - treble;
        }
    }

    pub fn loudest(&self) -> f32 {
        self.target.into_iter().fold(0.0, f32::max)
    }

    pub fn rings(&self) -> bool {
        rings(&self.state)
    }
}

/// Sends a cutoff, which is in octaves, on its way to another.
fn sweep(cutoff: &mut Ramp, to_hz: f32, over_s: f32, now: &Now) {
    // The line runs between cutoffs that can be heard, however high the numbers given.
    let nyquist = octaves(now.rate_hz as f32 / 2.0);
    let [from, to] = [cutoff.at(now.frame), octaves(to_hz)].map(|it| it.min(nyquist));
    *cutoff = Ramp::steady(from);
    cutoff.aim(to, over_s.max((to - from).abs() * SECONDS_PER_OCTAVE), now);
}

fn butterworth(octaves: f32, now: &Now) -> [f32; 3] {
    LowpassLanes::design((octaves.exp2() / now.rate_hz as f32).min(MAX_CUTOFF), SQRT_2)
}

fn octaves(cutoff_hz: f32) -> f32 {
    cutoff_hz.max(MIN_CUTOFF_HZ).log2()
}

fn rings(state: &[f32]) -> bool {
    state.iter().any(|value| value.abs() > QUIET)
}
