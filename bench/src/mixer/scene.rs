//! The sounds and movements that every mixer is given.

use std::f32::consts::TAU;

use cuecast_shared::command::Head;
use cuecast_shared::{Clip, ClipError};

pub const RATE_HZ: u32 = 48_000;
pub const BLOCK_FRAMES: usize = 512;
pub const VOICES: usize = 1024;
pub const CLIPS: usize = 32;
/// Inverse rolloff between these. Every voice stays well inside the range, so none is virtual.
pub const MIN_DISTANCE_M: f32 = 2.0;
pub const MAX_DISTANCE_M: f32 = 100.0;
/// Low enough that the sum stays clear of any limiter, and so is linear.
pub const GAIN: f32 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// Panning and distance, at pitch 1.
    Pan,
    /// That, plus pitch and a low-pass filter.
    Full,
    /// That, with a pair of 32-tap ear filters in place of panning.
    Hrtf,
    /// The same through third-order ambisonics, with one binaural decode.
    Ambisonic,
}

impl Workload {
    pub const ALL: [Self; 4] = [Self::Pan, Self::Full, Self::Hrtf, Self::Ambisonic];

    pub fn is_binaural(self) -> bool {
        matches!(self, Self::Hrtf | Self::Ambisonic)
    }

    /// Every voice with its own ear filters, or none.
    pub fn head(self) -> Head {
        Head { own_filters: if self == Self::Ambisonic { 0 } else { u32::MAX }, ..Head::default() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pan => "pan",
            Self::Full => "full",
            Self::Hrtf => "hrtf",
            Self::Ambisonic => "ambisonic",
        }
    }
}

/// A looping voice that circles the listener.
#[derive(Clone, Copy)]
pub struct Voice {
    pub clip: usize,
    pub offset_frames: usize,
    pub pitch: f32,
    /// From 0 to 1, how far its filter is closed, if it has one.
    pub muffle: Option<f32>,
    pub position: [f32; 3],
    /// The sine and cosine of the angle that it covers in a block.
    turn: (f32, f32),
}

impl Voice {
    /// One that stays just ahead, with no filter.
    pub fn still(pitch: f32) -> Self {
        let position = [0.0, 0.0, -MIN_DISTANCE_M];
        Self { clip: 0, offset_frames: 0, pitch, muffle: None, position, turn: (0.0, 1.0) }
    }

    pub fn offset_s(&self) -> f64 {
        self.offset_frames as f64 / f64::from(RATE_HZ)
    }

    pub fn cutoff_hz(&self) -> Option<f32> {
        self.muffle.map(|muffle| 10_000.0 * (1.0 - muffle))
    }

    /// Moves on by a block.
    pub fn advance(&mut self) {
        let ([x, y, z], (sin, cos)) = (self.position, self.turn);
        self.position = [x * cos - z * sin, y, x * sin + z * cos];
    }
}

/// About a second of noise each, with lengths that put the loops' seams anywhere in a block.
pub fn clips() -> Result<Vec<Clip>, ClipError> {
    let mut random = Random(1);
    let clip = |index| {
        let noise: Vec<f32> = (0..47_000 + 61 * index).map(|_| random.between(-0.5, 0.5)).collect();
        Clip::new(RATE_HZ.into(), 1, &noise)
    };
    (0..CLIPS).map(clip).collect()
}

pub fn voices(workload: Workload) -> Vec<Voice> {
    let mut random = Random(2);
    let plain = workload == Workload::Pan;
    let voice = |index| {
        let (radius_m, angle) = (random.between(3.0, 30.0), random.between(0.0, TAU));
        let speed_m_s = random.between(2.0, 8.0) * if index % 2 == 0 { 1.0 } else { -1.0 };
        Voice {
            clip: index % CLIPS,
            offset_frames: random.between(0.0, 40_000.0) as usize,
            pitch: if plain { 1.0 } else { random.between(0.7, 1.4) },
            muffle: (!plain).then(|| 0.1 + 0.8 * (index % CLIPS) as f32 / CLIPS as f32),
            position: [radius_m * angle.cos(), random.between(-2.0, 4.0), radius_m * angle.sin()],
            turn: (speed_m_s / radius_m * BLOCK_FRAMES as f32 / RATE_HZ as f32).sin_cos(),
        }
    };
    (0..VOICES).map(voice).collect()
}

struct Random(u64);

impl Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }
}
