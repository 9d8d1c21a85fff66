//! The listener, and where each voice is. Voices are named by their slot.

use cuecast_shared::command::Path;
use cuecast_shared::{Falloff, Pose};
use glam::{DVec3, Mat3, Quat};

use crate::CHUNK;
use crate::kernels::{Glide, Hearing, Kernels, PLACE_LANES, Places, ROLLOFFS, prefetch};
use crate::speakers::Panning;
use crate::voice::Entrance;

/// The time constant of each of the two smoothing stages. With less, the steps between a game's
/// updates are heard as a flutter. With more, sound trails behind the picture.
const EASING_S: f64 = 0.01;
/// A listener that moves this far in one update has been teleported, and nothing glides.
const LISTENER_JUMP_M: f64 = 10.0;

pub(crate) struct Space {
    groups: Vec<Places>,
    /// For each group, a bit for each lane whose voice is playing.
    playing: Vec<u16>,
    /// For each group, whether anything that its aim follows from has changed.
    moved: Vec<bool>,
    listener: Option<Pose>,
    /// The listener's rotation after each smoothing stage.
    rotation: [Quat; 2],
    easing: f32,
}

/// One voice's results for this chunk.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    group: &'a Places,
    lane: usize,
}

impl Space {
    pub fn new(slots: usize, rate_hz: f64) -> Self {
        let groups = slots.div_ceil(PLACE_LANES);
        Self {
            groups: vec![Places::default(); groups],
            playing: vec![0; groups],
            moved: vec![false; groups],
            listener: None,
            rotation: [Quat::IDENTITY; 2],
            easing: 1.0 - (-(CHUNK as f64) / rate_hz / EASING_S).exp() as f32,
        }
    }

    pub fn has_listener(&self) -> bool {
        self.listener.is_some()
    }

    /// The way that the listener is turned, without smoothing.
    pub fn head(&self) -> Quat {
        self.listener.map_or(Quat::IDENTITY, |pose| Quat::from_array(pose.rotation()))
    }

    pub fn set_listener(&mut self, listener: Option<Pose>) {
        let before = std::mem::replace(&mut self.listener, listener);
        let Some(pose) = listener else { return };
        if before.is_none_or(|before| before.position() != pose.position()) {
            self.moved.fill(true);
        }
        let moved_m =
            |before: Pose| DVec3::from(before.position()).distance(pose.position().into());
        if before.is_none_or(|before| moved_m(before) > LISTENER_JUMP_M) {
            self.rotation = [Quat::from_array(pose.rotation()); 2];
            self.groups.iter_mut().for_each(|group| group.jumps.fill(1.0));
        }
    }

    /// Gives a slot to a new voice.
    pub fn insert(&mut self, slot: usize, entrance: &Entrance, falloff: &Falloff) {
        let (group, lane) = self.lane(slot);
        group.spread_m[lane] = entrance.spread_m;
        group.min_distance_m[lane] = falloff.min_distance_m;
        group.per_span[lane] = 1.0 / (falloff.max_distance_m - falloff.min_distance_m).max(1e-9);
        let rolloff = ROLLOFFS.iter().position(|named| *named == falloff.rolloff);
        group.rolloff[lane] = rolloff.unwrap_or(0) as f32;
        self.set_path(slot, entrance.path.as_ref());
        self.set_position(slot, entrance.position, true);
    }

    /// Only playing voices are followed. One that begins does so from its latest position.
    pub fn set_playing(&mut self, slot: usize, playing: bool) {
        let (group, lane) = self.lane(slot);
        group.jumps[lane] = 1.0;
        let bits = &mut self.playing[slot / PLACE_LANES];
        *bits = *bits & !(1 << lane) | u16::from(playing) << lane;
    }

    #[inline]
    pub fn set_position(&mut self, slot: usize, position: [f64; 3], teleport: bool) {
        // The voices that are moved next are most often those of the next group.
        if slot.is_multiple_of(PLACE_LANES)
            && let Some(next) = self.groups.get(slot / PLACE_LANES + 1)
        {
            prefetch(next.position.as_ptr().addr(), size_of_val(&next.position) / 64);
        }
        let (group, lane) = self.lane(slot);
        for (lanes, coordinate) in group.position.iter_mut().zip(position) {
            lanes[lane] = coordinate;
        }
        if teleport {
            group.jumps[lane] = 1.0;
        }
    }

    pub fn set_path(&mut self, slot: usize, path: Option<&Path>) {
        let (group, lane) = self.lane(slot);
        group.has_path[lane] = f32::from(path.is_some());
        if let Some(&Path { direction: [x, y, z], length_m, .. }) = path {
            for (lanes, value) in group.path.iter_mut().zip([x, y, z, length_m]) {
                lanes[lane] = value;
            }
        }
    }

    /// How far the listener is from a point, if there is a listener.
    pub fn distance_to(&self, position: [f64; 3]) -> Option<f32> {
        Some(DVec3::from(self.listener?.position()).distance(position.into()) as f32)
    }

    /// How far a voice's sound has to travel, without any smoothing.
    pub fn path_length_m(&self, slot: usize) -> Option<f32> {
        let Place { group, lane } = self.place(slot);
        let straight = self.distance_to(group.position.each_ref().map(|lanes| lanes[lane]))?;
        Some(if group.has_path[lane] > 0.0 { group.path[3][lane] } else { straight })
    }

    /// Moves every playing voice on by a chunk.
    pub fn advance(&mut self, kernels: &Kernels, panning: &Panning) {
        let Some(listener) = self.listener else { return };
        let mut rotation = Quat::from_array(listener.rotation());
        for stage in &mut self.rotation {
            if *stage != rotation {
                // Arriving outright keeps the approach from turning denormal.
                let arrived =
                    stage.abs_diff_eq(rotation, 1e-5) || stage.abs_diff_eq(-rotation, 1e-5);
                *stage = if arrived { rotation } else { stage.lerp(rotation, self.easing) };
            }
            rotation = *stage;
        }
        let axes = Mat3::from_quat(rotation).to_cols_array_2d();
        let hearing = Hearing { axes, easing: self.easing, panning };
        for ((group, moved), &playing) in
            self.groups.iter_mut().zip(&mut self.moved).zip(&self.playing)
        {
            if playing != 0 {
                if std::mem::take(moved) {
                    (kernels.aim)(group, &listener.position());
                }
                (kernels.locate)(group, &hearing);
            }
        }
    }

    pub fn groups(&self) -> &[Places] {
        &self.groups
    }

    #[inline]
    pub fn place(&self, slot: usize) -> Place<'_> {
        Place { group: &self.groups[slot / PLACE_LANES], lane: slot % PLACE_LANES }
    }

    #[inline]
    fn lane(&mut self, slot: usize) -> (&mut Places, usize) {
        self.moved[slot / PLACE_LANES] = true;
        (&mut self.groups[slot / PLACE_LANES], slot % PLACE_LANES)
    }
}

impl Place<'_> {
    /// The gain for the distance, with one of [`ROLLOFFS`].
    #[inline]
    pub fn reach(self) -> f32 {
        self.group.reach[self.lane]
    }

    /// The smoothed distance, for any other rolloff.
    pub fn distance_m(self) -> f32 {
        self.group.distance_m(self.lane)
    }

    /// One speaker's gain. A voice in its first chunk has no earlier one to glide from.
    #[inline]
    pub fn pan(self, channel: usize, first_chunk: bool) -> Glide {
        let pan = &self.group.pan[channel];
        Glide { from: pan[usize::from(first_chunk)][self.lane], to: pan[1][self.lane] }
    }

    /// The direction on the listener's axes, shorter than 1 inside the head.
    #[inline]
    pub fn direction(self) -> [f32; 3] {
        self.group.direction.each_ref().map(|lanes| lanes[self.lane])
    }
}
