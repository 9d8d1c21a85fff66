//! How a room or a zone rings.

use std::f64::consts::PI;

use cuecast_shared::effect::Reverb;
use cuecast_shared::level::Zone;
use glam::DVec3;

use super::{RoomId, Site};

/// Sabine's constant, in seconds a metre.
const SABINE: f64 = 0.161;
/// The square metres of absorption that each cubic metre of air adds in the treble.
const AIR_PER_M: f64 = 0.03;
const SPEED_OF_SOUND_M_S: f64 = 343.0;
/// A small hard room really does drown its sounds, and nobody wants to play in it.
const MAX_LEVEL: f64 = 0.5;
/// The longest way between two walls that still gives the mixer's widest spacing of echoes.
const CATHEDRAL_M: f64 = 20.0;
/// The share of the treble's decay that the mixer's full damping takes away.
const MAX_DAMPING: f64 = 0.8;
/// The decay of a zone of size 0 and of size 1.
const ZONE_DECAY_S: [f32; 2] = [0.3, 8.0];

/// One space's reverb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// The effect, which gives only the tail.
    pub reverb: Reverb,
    /// Its level against a near sound.
    pub level: f32,
}

impl Ring {
    /// By Sabine's formula, with each portal as it now is. `None` for a room with no reverb.
    pub fn of_room(site: &Site, id: RoomId) -> Option<Self> {
        let place = site.layout.room(id);
        let (room, hull) = place.inside.as_ref()?;
        let walls = room.absorption.filter(|_| room.reverb > 0.0)?;
        let area_m2: f64 = hull.faces.iter().map(|face| face.area_m2).sum();
        let opening_m2 =
            |&it: &usize| site.layout.portals[it].aperture.area_m2() * f64::from(site.open(it));
        let open_m2 = place.portals.iter().map(opening_m2).sum::<f64>().min(area_m2);
        let absorbed_m2 = |band: usize| {
            let faces = hull.faces.iter().map(|face| {
                let own = match face.normal.y {
                    ..-0.7 => room.floor_absorption,
                    0.7.. => room.ceiling_absorption,
                    _ => None,
                };
                face.area_m2 * f64::from(own.unwrap_or(walls)[band])
            });
            (faces.sum::<f64>() + open_m2 * f64::from(1.0 - walls[band])).max(1e-3)
        };
        let (middle_m2, treble_m2) = (absorbed_m2(1), absorbed_m2(2) + AIR_PER_M * hull.volume_m3);
        let free_path_m = 4.0 * hull.volume_m3 / area_m2;
        let reverb = Reverb {
            decay_s: (SABINE * hull.volume_m3 / middle_m2).clamp(0.1, 30.0) as f32,
            size: (free_path_m / CATHEDRAL_M).min(1.0) as f32,
            damping: ((1.0 - middle_m2 / treble_m2) / MAX_DAMPING).clamp(0.0, 1.0) as f32,
            pre_delay_s: ((free_path_m / SPEED_OF_SOUND_M_S) as f32).min(Reverb::MAX_PRE_DELAY_S),
            mix: 1.0,
            ..Default::default()
        };
        // The diffuse field against the direct sound at one metre.
        let level = (16.0 * PI * (1.0 - middle_m2 / area_m2).max(0.0) / middle_m2).sqrt();
        Some(Self { reverb, level: level.min(MAX_LEVEL) as f32 * room.reverb })
    }

    /// A zone's, at full strength.
    pub fn of_zone(zone: &Zone) -> Self {
        let ([shortest_s, longest_s], &Zone { size, damping, .. }) = (ZONE_DECAY_S, zone);
        let decay_s = shortest_s * (longest_s / shortest_s).powf(size);
        Self {
            reverb: Reverb {
                decay_s,
                size,
                damping,
                pre_delay_s: 0.04 * size,
                mix: 1.0,
                ..Default::default()
            },
            level: zone.amount,
        }
    }

    /// How much of a zone a listener hears, from 0 to 1.
    pub fn share_of_zone(zone: &Zone, ear: DVec3) -> f32 {
        let beyond_m = ear.distance(zone.position.into()) - zone.radius_m;
        (1.0 - beyond_m / zone.fade_m.max(1e-3)).clamp(0.0, 1.0) as f32
    }
}
