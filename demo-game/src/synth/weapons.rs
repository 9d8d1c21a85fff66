//! Gunfire and explosions.

use super::filter::Pass;
use super::signal::{Signal, glide};
use super::sources::{burst, clank, crackle, noise, thump};
use crate::random::Random;

/// Expanding gas: noise that darkens as it dies.
fn blast(random: &mut Random, seconds: f32, from_hz: f32, to_hz: f32) -> Signal {
    noise(random, seconds).swept(Pass::Low, 0.9, glide(from_hz, to_hz, seconds / 9.0)).struck(0.001)
}

/// Somebody else's rifle: a crack and a bark, with the echo of the arena's walls.
pub fn rifle(take: u32) -> Vec<f32> {
    let random = &mut Random::new("rifle", take);
    let pitch = random.around(1.0, 0.07);
    let shot = Signal::silence(0.0)
        .layer(0.0, 0.9, burst(random, 0.03, 3200.0 * pitch))
        .layer(0.0, 1.0, blast(random, 0.3, 6000.0 * pitch, 700.0))
        .layer(0.001, 0.8, burst(random, 0.2, 520.0 * pitch))
        .layer(0.0, 0.5, thump(0.16, 260.0 * pitch, 85.0))
        .saturated(3.0)
        .filtered(Pass::Low, 9000.0);
    let echo = shot.clone().filtered(Pass::Low, 1600.0);
    shot.layer(random.around(0.11, 0.15), 0.14, echo).reverberant(0.7, 0.16).one_shot()
}

/// The player's own rifle: drier and heavier, with the bolt cycling beside the ear.
pub fn rifle_first_person(take: u32) -> Vec<f32> {
    let random = &mut Random::new("rifle_first_person", take);
    let pitch = random.around(1.0, 0.05);
    Signal::silence(0.0)
        .layer(0.0, 1.0, burst(random, 0.025, 5000.0 * pitch))
        .layer(0.0, 1.0, blast(random, 0.24, 11_000.0, 900.0 * pitch))
        .layer(0.001, 0.6, burst(random, 0.14, 380.0 * pitch))
        .layer(0.0, 1.0, thump(0.26, 210.0 * pitch, 52.0))
        .saturated(3.5)
        .layer(random.around(0.05, 0.1), 0.25, clank(random, 0.07, 1500.0 * pitch))
        .layer(random.around(0.09, 0.05), 0.3, clank(random, 0.1, 950.0 * pitch))
        .reverberant(0.45, 0.07)
        .one_shot()
}

/// A shotgun's boom and its pump. Up close, for the player who holds it, it is drier and deeper.
fn shotgun_from(random: &mut Random, is_close: bool) -> Vec<f32> {
    let (low_hz, pump, echo) = if is_close { (42.0, 0.4, 0.07) } else { (65.0, 0.15, 0.2) };
    let pitch = random.around(1.0, 0.08);
    Signal::silence(0.0)
        .layer(0.0, 0.8, burst(random, 0.05, 2400.0 * pitch))
        .layer(0.0, 1.0, blast(random, 0.6, 7000.0 * pitch, 380.0))
        .layer(0.002, 0.9, burst(random, 0.3, 260.0 * pitch))
        .layer(0.0, 0.8, thump(0.35, 170.0 * pitch, low_hz))
        .saturated(4.0)
        .layer(0.34, pump, clank(random, 0.1, 620.0 * pitch))
        .layer(0.47, pump, clank(random, 0.14, 880.0 * pitch))
        .reverberant(0.7, echo)
        .one_shot()
}

/// Somebody else's shotgun.
pub fn shotgun(take: u32) -> Vec<f32> {
    shotgun_from(&mut Random::new("shotgun", take), false)
}

/// The player's own shotgun.
pub fn shotgun_first_person(take: u32) -> Vec<f32> {
    shotgun_from(&mut Random::new("shotgun_first_person", take), true)
}

/// A grenade going off: a crack, a deep shock, a rolling rumble and falling debris.
pub fn explosion() -> Vec<f32> {
    let random = &mut Random::new("explosion", 0);
    let rumble = noise(random, 3.4).filtered(Pass::Low, 170.0).struck(0.08);
    let debris = crackle(random, 2.0, 260.0)
        .swept(Pass::Band, 1.5, glide(3500.0, 1400.0, 0.6))
        .filtered(Pass::Low, 6000.0)
        .struck(0.25);
    Signal::silence(0.0)
        .layer(0.0, 0.8, burst(random, 0.07, 2200.0))
        .layer(0.0, 1.0, blast(random, 2.1, 5500.0, 320.0))
        .layer(0.004, 1.0, thump(1.0, 130.0, 36.0))
        .layer(0.07, 0.5, blast(random, 0.9, 1800.0, 200.0))
        .layer(0.03, 0.6, rumble)
        .saturated(4.0)
        .layer(0.25, 0.25, debris)
        .reverberant(1.0, 0.2)
        .one_shot()
}
