//! From positions to direction, distance gain and speaker gains, with voices in the lanes.

use cuecast_shared::{Falloff, Rolloff};

use super::lanes::Lanes;
use crate::speakers::{MAX_SPEAKERS, Panning};

/// How many voices share one [`Places`].
pub(crate) const PLACE_LANES: usize = 16;

/// Inside this distance a sound drifts to the centre, so that one at the listener's own position
/// does not flit from ear to ear.
const HEAD_RADIUS_M: f32 = 0.25;
/// At 1 the far speaker of a pair would fall silent, which on headphones feels like a blocked ear.
/// This leaves it 16 dB down.
pub(crate) const STEREO_WIDTH: f32 = 0.95;

/// The rolloffs whose gains are worked out here.
pub(crate) const ROLLOFFS: [Rolloff; 4] =
    [Rolloff::Natural, Rolloff::Linear, Rolloff::Inverse, Rolloff::Exponential];

type Lane<T = f32> = [T; PLACE_LANES];

/// The geometry of sixteen voices. A flag is 1 where it holds and 0 elsewhere.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Places {
    pub position: [Lane<f64>; 3],
    /// A flag: skip the smoothing, once.
    pub jumps: Lane,
    /// A flag: use `path` and not `position`.
    pub has_path: Lane,
    /// A direction on the world's axes, then a length.
    pub path: [Lane; 4],
    pub spread_m: Lane,
    /// The direction and distance that follow from the fields above and the listener's position.
    aim: [Lane; 4],
    /// The same after each of two smoothing stages.
    eased: [[Lane; 4]; 2],
    pub min_distance_m: Lane,
    /// One over the distance between full volume and silence.
    pub per_span: Lane,
    /// An index into [`ROLLOFFS`].
    pub rolloff: Lane,
    /// Result: the gain for the distance.
    pub reach: Lane,
    /// Result: each speaker's gain a chunk ago, and now.
    pub pan: [[Lane; 2]; MAX_SPEAKERS],
    /// Result: the direction on the listener's axes, shorter than 1 inside the head.
    pub direction: [Lane; 3],
}

impl Places {
    /// The smoothed distance that a voice's falloff uses.
    pub fn distance_m(&self, lane: usize) -> f32 {
        self.eased[1][3][lane]
    }
}

/// The listener during one chunk.
pub(crate) struct Hearing<'a> {
    /// Its right, up and back, on the world's axes.
    pub axes: [[f32; 3]; 3],
    /// The share of the remaining way that each smoothing stage covers in a chunk.
    pub easing: f32,
    pub panning: &'a Panning,
}

/// Advances sixteen voices by one chunk.
#[inline(always)]
pub(super) fn locate<const W: usize, V: Lanes<W>>(places: &mut Places, hearing: &Hearing<'_>) {
    for vector in 0..PLACE_LANES / W {
        let at = vector * W;
        let [x, y, z, distance] = ease::<W, V>(places, hearing, at);
        let mut direction = [x; 3];
        for (axis, [to_x, to_y, to_z]) in hearing.axes.into_iter().enumerate() {
            direction[axis] =
                x.mul_add(V::splat(to_x), y.mul_add(V::splat(to_y), z * V::splat(to_z)));
            direction[axis].store(&mut places.direction[axis], at);
        }
        reach(places, distance, at).store(&mut places.reach, at);
        pan(places, hearing.panning, direction, at);
    }
}

/// Takes in new positions. Direction and distance are relative to the listener, so whatever travels
/// with the listener stays still.
#[inline(always)]
pub(super) fn aim<const W: usize, V: Lanes<W>>(places: &mut Places, listener: &[f64; 3]) {
    let (zero, half) = (V::splat(0.0), V::splat(0.5));
    for vector in 0..PLACE_LANES / W {
        let at = vector * W;
        let mut offset = [zero; 3];
        for (axis, offset) in offset.iter_mut().enumerate() {
            let mut relative = [0.0; W];
            for (lane, relative) in relative.iter_mut().enumerate() {
                *relative = (places.position[axis][at + lane] - listener[axis]) as f32;
            }
            *offset = V::from_array(relative);
        }
        let [x, y, z] = offset;
        let square = x.mul_add(x, y.mul_add(y, z * z));
        let (distance, spread) = (square.sqrt(), V::load(&places.spread_m, at));
        // The mean direction to a ring of that radius, which shortens as the listener nears it.
        let radius = spread.mul_add(spread, square).sqrt().max(V::splat(HEAD_RADIUS_M));
        let scale = V::splat(1.0) / radius;

        let (has_path, jumps) = (V::load(&places.has_path, at), V::load(&places.jumps, at));
        zero.store(&mut places.jumps, at);
        for (part, straight) in [x * scale, y * scale, z * scale, distance].into_iter().enumerate()
        {
            let value = has_path.if_below(half, straight, V::load(&places.path[part], at));
            // Rounding leaves traces whose powers, in the harmonics, would be denormal.
            let value = value.abs().if_below(V::splat(1e-6), zero, value);
            value.store(&mut places.aim[part], at);
            for stage in &mut places.eased {
                jumps.if_below(half, V::load(&stage[part], at), value).store(&mut stage[part], at);
            }
        }
    }
}

/// Smooths direction and distance.
#[inline(always)]
fn ease<const W: usize, V: Lanes<W>>(
    places: &mut Places,
    hearing: &Hearing<'_>,
    at: usize,
) -> [V; 4] {
    // A step smaller than this arrives at once, so that the approach never turns denormal.
    let snap = V::splat(1e-5);
    let mut values = [snap; 4];
    for (part, value) in values.iter_mut().enumerate() {
        *value = V::load(&places.aim[part], at);
        for stage in &mut places.eased {
            let before = V::load(&stage[part], at);
            let way = *value - before;
            *value =
                way.abs().if_below(snap, *value, way.mul_add(V::splat(hearing.easing), before));
            value.store(&mut stage[part], at);
        }
    }
    values
}

/// [`Falloff::gain`] for each of [`ROLLOFFS`].
#[inline(always)]
fn reach<const W: usize, V: Lanes<W>>(places: &Places, distance: V, at: usize) -> V {
    let (zero, one) = (V::splat(0.0), V::splat(1.0));
    let min = V::load(&places.min_distance_m, at);
    let along = ((distance - min) * V::load(&places.per_span, at)).max(zero).min(one);
    let linear = one - along;
    let edge = (linear * V::splat(1.0 / Falloff::EDGE_FADE)).min(one);
    let ratio = min.if_below(distance, min / distance, one);

    // The floor to the power of `along`: a series for its eighth root, squared three times.
    let exponent = along * V::splat(Falloff::NATURAL_FLOOR.ln() / 8.0);
    let square = exponent * exponent;
    let last = square.mul_add(
        V::splat(1.0 / 720.0),
        exponent.mul_add(V::splat(1.0 / 120.0), V::splat(1.0 / 24.0)),
    );
    let first =
        square.mul_add(exponent.mul_add(V::splat(1.0 / 6.0), V::splat(0.5)), exponent + one);
    let mut power = (square * square).mul_add(last, first);
    for _ in 0..3 {
        power = power * power;
    }
    let floor = Falloff::NATURAL_FLOOR;
    let natural = (power - V::splat(floor)) * V::splat(1.0 / (1.0 - floor));

    let rolloff = V::load(&places.rolloff, at);
    let mut gain = natural;
    for (index, shape) in [linear, edge * ratio, edge * ratio * ratio].into_iter().enumerate() {
        gain = rolloff.if_below(V::splat(index as f32 + 0.5), gain, shape);
    }
    linear.if_below(V::splat(1e-6), zero, gain)
}

/// Shares constant power between the speakers.
#[inline(always)]
fn pan<const W: usize, V: Lanes<W>>(
    places: &mut Places,
    panning: &Panning,
    [x, _, z]: [V; 3],
    at: usize,
) {
    let half = V::splat(0.5);
    match panning {
        Panning::Mono => set_pan(places, 0, V::splat(1.0), at),
        Panning::Stereo => {
            let side = x * V::splat(0.5 * STEREO_WIDTH);
            set_pan(places, 0, (half - side).sqrt(), at);
            set_pan(places, 1, (half + side).sqrt(), at);
        }
        Panning::Surround(speakers) => {
            // A narrow lobe for each speaker is smooth everywhere, overhead and in the head too.
            let mut lobes = [half; MAX_SPEAKERS];
            let mut power = V::splat(0.0);
            for (lobe, speaker) in lobes.iter_mut().zip(speakers) {
                let facing = x.mul_add(V::splat(speaker.x), z * V::splat(speaker.z));
                *lobe = facing.mul_add(half, half).max(V::splat(0.2));
                for _ in 0..4 {
                    *lobe = *lobe * *lobe;
                }
                power = lobe.mul_add(*lobe, power);
            }
            let scale = V::splat(1.0) / power.sqrt();
            for (lobe, speaker) in lobes.iter().zip(speakers) {
                set_pan(places, speaker.channel, *lobe * scale, at);
            }
        }
    }
}

#[inline(always)]
fn set_pan<const W: usize, V: Lanes<W>>(places: &mut Places, channel: usize, gain: V, at: usize) {
    let [before, now] = &mut places.pan[channel];
    V::load(now, at).store(before, at);
    gain.store(now, at);
}
