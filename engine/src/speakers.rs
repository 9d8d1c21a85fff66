//! Where the output channels stand, and how a flat voice's channels reach them.

use std::f32::consts::FRAC_1_SQRT_2;

/// 7.1 is the widest layout.
pub(crate) const MAX_SPEAKERS: usize = 8;

/// A full-range speaker, and its direction on the listener's axes.
pub(crate) struct Speaker {
    pub channel: usize,
    pub x: f32,
    pub z: f32,
}

/// How a placed voice is shared between speakers.
pub(crate) enum Panning {
    Mono,
    Stereo,
    Surround(Vec<Speaker>),
}

/// The channels of 7.1 in WAV order. The surrounds of smaller layouts count as the back pair.
const LEFT: usize = 0;
const RIGHT: usize = 1;
const CENTRE: usize = 2;
const BASS: usize = 3;
const BACK_LEFT: usize = 4;
const BACK_RIGHT: usize = 5;
const SIDE_LEFT: usize = 6;
const SIDE_RIGHT: usize = 7;

/// Which channels of 7.1 a layout of two or more has, in order.
pub(crate) fn roles(channels: usize) -> &'static [usize] {
    const ALL: [usize; MAX_SPEAKERS] =
        [LEFT, RIGHT, CENTRE, BASS, BACK_LEFT, BACK_RIGHT, SIDE_LEFT, SIDE_RIGHT];
    match channels {
        4 => &[LEFT, RIGHT, BACK_LEFT, BACK_RIGHT],
        5 => &[LEFT, RIGHT, CENTRE, BACK_LEFT, BACK_RIGHT],
        7 => &ALL[..6],
        _ => &ALL[..channels.min(MAX_SPEAKERS)],
    }
}

/// A gain for each output channel.
pub(crate) type Gains = [f32; MAX_SPEAKERS];

/// An output layout.
pub(crate) struct Speakers {
    /// Channels are mixed two at a time, and an odd one has a silent partner.
    pub pairs: usize,
    pub panning: Panning,
    /// The gains for a flat mono voice, which sounds as its two-channel copy would.
    pub flat_mono: Gains,
    /// The gains for each 7.1 channel of any other flat voice.
    pub flat: [Gains; MAX_SPEAKERS],
    /// For each channel, -1 if it is on the left, 1 if on the right, or else 0.
    pub sides: Gains,
}

impl Speakers {
    /// How many of an output's channels can sound.
    pub fn count(channels: usize) -> usize {
        roles(channels.max(2)).len().min(channels)
    }

    pub fn new(channels: usize) -> Self {
        let layout = roles(channels.max(2));
        let mut flat: [Gains; MAX_SPEAKERS] = std::array::from_fn(|role| fold_down(role, layout));
        if channels == 1 {
            for gains in &mut flat {
                (gains[0], gains[1]) = ((gains[0] + gains[1]) / 2.0, 0.0);
            }
        }
        let panning = match channels {
            1 => Panning::Mono,
            2 => Panning::Stereo,
            _ => Panning::Surround(surround(layout)),
        };
        let flat_mono = std::array::from_fn(|channel| flat[LEFT][channel] + flat[RIGHT][channel]);
        let sides = std::array::from_fn(|channel| match layout.get(channel) {
            Some(&(LEFT | BACK_LEFT | SIDE_LEFT)) if channels > 1 => -1.0,
            Some(&(RIGHT | BACK_RIGHT | SIDE_RIGHT)) => 1.0,
            _ => 0.0,
        });
        Self { pairs: layout.len().div_ceil(2), panning, flat_mono, flat, sides }
    }
}

/// Sends a channel to its own speaker, or else to the nearest that the layout has.
fn fold_down(role: usize, layout: &[usize]) -> Gains {
    let mut gains = [0.0; MAX_SPEAKERS];
    match (layout.iter().position(|&other| other == role), role) {
        (Some(channel), _) => gains[channel] = 1.0,
        (None, CENTRE) => gains[..2].fill(FRAC_1_SQRT_2),
        (None, BACK_LEFT) => gains[LEFT] = FRAC_1_SQRT_2,
        (None, BACK_RIGHT) => gains[RIGHT] = FRAC_1_SQRT_2,
        (None, SIDE_LEFT) => return fold_down(BACK_LEFT, layout),
        (None, SIDE_RIGHT) => return fold_down(BACK_RIGHT, layout),
        (None, _) => {}
    }
    gains
}

fn surround(layout: &[usize]) -> Vec<Speaker> {
    let (front, back) = match layout.len() {
        4 => (45.0, 135.0),
        8 => (30.0, 150.0),
        _ => (30.0, 110.0),
    };
    let speaker = |(channel, &role)| {
        let degrees_right: f32 = match role {
            LEFT => -front,
            RIGHT => front,
            CENTRE => 0.0,
            BACK_LEFT => -back,
            BACK_RIGHT => back,
            SIDE_LEFT => -90.0,
            SIDE_RIGHT => 90.0,
            _ => return None,
        };
        let (x, ahead) = degrees_right.to_radians().sin_cos();
        Some(Speaker { channel, x, z: -ahead })
    };
    layout.iter().enumerate().filter_map(speaker).collect()
}
