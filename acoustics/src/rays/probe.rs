//! What the space round a listener is like.

use cuecast_shared::is_in_world;
use glam::DVec3;

use super::Obstacles;
use super::caster::{Caster, LIFT, easing, upward_direction};

/// All are above the horizon, since the ground is there indoors and out.
const DIRECTIONS: usize = 63;
/// A surface encloses fully up to the first distance, and not at all from the second.
const ENCLOSING_M: [f64; 2] = [25.0, 75.0];
/// A roof higher than this is sky.
const SKY_M: f64 = 200.0;
/// The sky is the directions within 45 degrees of straight up.
const SKY_HEIGHT: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// Slow enough that walking under a beam does not pump the ambience.
const EASING_S: f64 = 0.25;
/// A listener who has moved more than this in one update is somewhere else.
const JUMP_M: f64 = 4.0;

/// What a [`Probe`] has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surroundings {
    /// 0 on open ground, about a half beside a tall wall, and 1 in a shut room.
    pub enclosure: f32,
    /// 0 under a roof, and 1 under open sky.
    pub open_sky: f32,
}

/// Open ground.
impl Default for Surroundings {
    fn default() -> Self {
        Self { enclosure: 0.0, open_sky: 1.0 }
    }
}

/// Looks round one listener, a few directions at a time.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// What each direction last showed, from the oldest.
    samples: std::collections::VecDeque<Sample>,
    next: u32,
    /// The listener and the obstacles' revision when either last changed, and the rays since.
    view: (DVec3, Option<u64>),
    rays_since_change: usize,
    now_s: f64,
    eased: Option<Surroundings>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    enclosure: f32,
    open_sky: Option<f32>,
}

impl Probe {
    /// Rays for each update that look all round in an eighth of a second, at 60 updates a second.
    pub const DEFAULT_BUDGET: usize = 8;

    /// Casts at most `budget` rays, and returns how many: none once nothing has moved for a while.
    pub fn update(
        &mut self,
        now_s: f64,
        obstacles: &dyn Obstacles,
        budget: usize,
        listener: DVec3,
    ) -> usize {
        if !is_in_world(listener) {
            return 0;
        }
        let (moved_m, revision) = (listener.distance(self.view.0), obstacles.revision());
        if moved_m > JUMP_M {
            self.samples.clear();
        }
        if moved_m > 0.05 || revision.is_none() || revision != self.view.1 {
            (self.view, self.rays_since_change) = ((listener, revision), 0);
        }
        let rays = budget.min(DIRECTIONS - self.rays_since_change);
        self.rays_since_change += rays;
        let mut caster = Caster::new(obstacles, rays);
        for _ in 0..rays {
            if self.samples.len() == DIRECTIONS {
                self.samples.pop_front();
            }
            self.samples.push_back(look(&mut caster, listener, upward_direction(self.next)));
            self.next = (self.next + 1) % DIRECTIONS as u32;
        }
        self.ease(easing(now_s - self.now_s, EASING_S));
        self.now_s = now_s;
        rays
    }

    /// The listener's surroundings, smoothed.
    pub fn surroundings(&self) -> Surroundings {
        self.eased.unwrap_or_default()
    }

    fn ease(&mut self, share: f32) {
        let enclosure = mean(self.samples.iter().map(|sample| sample.enclosure));
        let open_sky = mean(self.samples.iter().filter_map(|sample| sample.open_sky));
        let (Some(enclosure), Some(open_sky)) = (enclosure, open_sky) else { return };
        let eased = self.eased.get_or_insert(Surroundings { enclosure, open_sky });
        for (value, target) in [(&mut eased.enclosure, enclosure), (&mut eased.open_sky, open_sky)]
        {
            let is_near = (target - *value).abs() < 1e-3;
            *value = if is_near { target } else { *value + (target - *value) * share };
        }
    }
}

fn look(caster: &mut Caster, listener: DVec3, direction: DVec3) -> Sample {
    let ([near_m, far_m], is_sky) = (ENCLOSING_M, direction.y > SKY_HEIGHT);
    let face = caster.cast(listener + LIFT, direction, if is_sky { SKY_M } else { far_m });
    let (cover, nearness) = face.map_or((0.0, 0.0), |face| {
        // Leaves and fences cover only in part, and anything like a wall covers fully.
        let cover = (2.0 * (1.0 - face.material.transmission[1])).min(1.0);
        (cover, ((far_m - face.distance_m) / (far_m - near_m)).clamp(0.0, 1.0) as f32)
    });
    Sample { enclosure: cover * nearness, open_sky: is_sky.then_some(1.0 - cover) }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (count, sum) = values.fold((0u16, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / f32::from(count))
}
