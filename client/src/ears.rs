//! Whose ears this client hears through: its own, those of a player that it follows, or a replay's.

use cuecast_shared::cueing::Listeners;
use cuecast_shared::hearing::{Hearer, nearest_part_m};
use cuecast_shared::motion::{Gait, Motion};
use cuecast_shared::stage::{MAX_LISTENERS, Stage};
use cuecast_shared::wire::down;
use cuecast_shared::{PlayerId, Pose, Shape};
use glam::{DVec3, Quat};

use crate::clock::Clock;
use crate::track::{Glide, Track};

/// Ears that move this far between two samples have teleported.
const JUMP_M: f64 = 10.0;
/// Another listener takes a sound over only when it is nearer by this factor, so that a sound
/// between two does not flit from one to the other.
const HANDOVER: f64 = 0.9;

impl Glide for Option<Pose> {
    fn towards(self, next: Self, share: f64) -> Self {
        let (Some(from), Some(to)) = (self, next) else { return self };
        if position(&from).distance(position(&to)) > JUMP_M {
            return self;
        }
        let turned = rotation(&from).slerp(rotation(&to), share as f32);
        Some(Pose::at(position(&from).lerp(position(&to), share)).with_rotation(turned))
    }
}

/// A position as the mixer should have it.
#[derive(Clone, Copy, Debug)]
pub struct Apparent {
    pub position: DVec3,
    /// Its velocity is relative to the listener.
    pub motion: Motion,
    pub distance_m: f64,
    /// The place in [`Listeners`] of the one that hears it.
    pub ear: usize,
}

/// The listeners of the moment.
#[derive(Default)]
pub struct Ears {
    /// What the server has sent, and whether it is for a replay.
    borrowed: Option<(Track<Option<Pose>>, bool)>,
    sequence: Option<i64>,
    live: Vec<Pose>,
    replayed: Option<Pose>,
    /// Where each live listener last was and how it was moving, then the same for the replay's.
    gaits: [Option<(DVec3, Gait)>; MAX_LISTENERS + 1],
    updated_at_s: f64,
}

impl Ears {
    pub fn handle(&mut self, sequence: i64, stamp_s: f64, ears: Option<down::Ears>) {
        let is_newest = self.sequence < Some(sequence);
        match (&mut self.borrowed, ears) {
            (Some((track, replay)), Some(ears)) if *replay == ears.replay => {
                track.insert(stamp_s + ears.at_s, ears.pose);
            }
            _ if is_newest => {
                self.borrowed =
                    ears.map(|ears| (Track::new(stamp_s + ears.at_s, ears.pose), ears.replay));
            }
            _ => {}
        }
        self.sequence = self.sequence.max(Some(sequence));
    }

    pub fn update(&mut self, now_s: f64, stage: &Stage, me: PlayerId, clock: &Clock) {
        self.place(now_s, stage, me, clock);
        let elapsed_s = now_s - std::mem::replace(&mut self.updated_at_s, now_s);
        let poses =
            (0..MAX_LISTENERS).map(|ear| self.live.get(ear)).chain([self.replayed.as_ref()]);
        for (pose, known) in poses.zip(&mut self.gaits) {
            *known = pose.map(position).map(|to| {
                let (from, mut gait) = known
                    .filter(|(from, _)| from.distance(to) <= JUMP_M)
                    .unwrap_or((to, Gait::default()));
                gait.step(from, to, elapsed_s);
                (to, gait)
            });
        }
    }

    fn place(&mut self, now_s: f64, stage: &Stage, me: PlayerId, clock: &Clock) {
        let hearer = Hearer::new(stage, me);
        hearer.ears().clone_into(&mut self.live);
        self.replayed = None;
        let Some((track, replay)) = &mut self.borrowed else { return };
        let pose = track.advance(clock.playing_s(now_s), clock.glide_s());
        if *replay {
            self.replayed = pose;
        } else if hearer.followed().is_none() || self.live.is_empty() {
            // The game here does not know where the followed player is, so take the server's word.
            self.live.clear();
            self.live.extend(pose);
        }
    }

    pub fn is_replaying(&self) -> bool {
        self.borrowed.as_ref().is_some_and(|&(_, replay)| replay)
    }

    /// The mixer's listener.
    pub fn primary(&self) -> Option<Pose> {
        self.replayed.or(self.live.first().copied())
    }

    /// Where the listener is that [`Self::apparent`] has named.
    pub fn position(&self, ear: usize) -> DVec3 {
        self.live.get(ear).or(self.replayed.as_ref()).map(position).unwrap_or_default()
    }

    /// Every listener, unless there is only the mixer's and it is live.
    pub fn several(&self) -> Option<Listeners> {
        let pose = |ear: usize| {
            if ear == MAX_LISTENERS { self.replayed } else { self.live.get(ear).copied() }
        };
        (self.live.len() > 1 || self.replayed.is_some()).then(|| std::array::from_fn(pose))
    }

    /// A position as heard by the listener that hears it best, which was `ear` until now.
    /// Without a motion it is taken to keep pace with that listener.
    #[inline]
    pub fn apparent(
        &self,
        (source, shape): (DVec3, Option<&Shape>),
        motion: Option<&Motion>,
        replayed: bool,
        ear: Option<usize>,
    ) -> Option<Apparent> {
        let ears = if replayed { self.replayed.as_slice() } else { &self.live };
        let cost = |&(index, distance_m): &(usize, f64)| {
            distance_m * if Some(index) == ear { HANDOVER } else { 1.0 }
        };
        let distances =
            ears.chunks(1).filter_map(|pose| nearest_part_m(pose, source, shape)).enumerate();
        let (index, distance_m) = match (ears, shape) {
            ([only], None) => (0, position(only).distance(source)),
            _ => distances.min_by(|a, b| cost(a).total_cmp(&cost(b)))?,
        };
        let ear = if replayed { MAX_LISTENERS } else { index };
        let motion = motion.map_or_else(Motion::default, |motion| {
            let gait = self.gaits[ear];
            let own = gait.map(|(_, gait)| gait.velocity(0.0)).unwrap_or_default();
            Motion { velocity: motion.velocity - own, ..*motion }
        });
        let (own, primary) = (&ears[index], self.replayed.as_ref().or(self.live.first())?);
        if std::ptr::eq(own, primary) || own == primary {
            return Some(Apparent { position: source, motion, distance_m, ear });
        }
        let turn = rotation(primary) * rotation(own).inverse();
        let motion = Motion {
            forward: motion.forward.map(|forward| turn * forward),
            velocity: turn * motion.velocity,
        };
        let position = position(primary) + turn.as_dquat() * (source - position(own));
        Some(Apparent { position, motion, distance_m, ear })
    }
}

fn position(pose: &Pose) -> DVec3 {
    pose.position().into()
}

fn rotation(pose: &Pose) -> Quat {
    Quat::from_array(pose.rotation())
}
