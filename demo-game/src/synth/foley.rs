//! Handling, throwing, walking and falling.

use std::f32::consts::TAU;

use super::filter::Pass;
use super::signal::{Signal, glide};
use super::sources::{burst, clank, crackle, noise, swish, thump, tone};
use crate::random::Random;

/// A weapon drawn from its sling and caught, then its bolt pulled back and let slam.
pub fn equip(take: u32) -> Vec<f32> {
    let random = &mut Random::new("equip", take);
    let pitch = random.around(1.0, 0.08);
    let caught_s = random.around(0.17, 0.1);
    let pulled_s = caught_s + random.around(0.19, 0.1);
    let slammed_s = pulled_s + random.around(0.14, 0.1);
    Signal::silence(0.0)
        .layer(0.0, 0.2, swish(random, 0.19, 700.0, 2200.0))
        .layer(0.0, 0.15, clank(random, 0.06, 2300.0 * pitch))
        .layer(caught_s, 0.3, thump(0.08, 240.0, 130.0))
        .layer(caught_s, 0.3, clank(random, 0.07, 700.0 * pitch))
        .layer(pulled_s - 0.08, 0.2, swish(random, 0.09, 2000.0, 4200.0))
        .layer(pulled_s, 0.7, clank(random, 0.12, 1350.0 * pitch))
        .layer(slammed_s - 0.045, 0.2, swish(random, 0.05, 4000.0, 2200.0))
        .layer(slammed_s, 1.0, clank(random, 0.2, 820.0 * pitch))
        .layer(slammed_s, 0.5, thump(0.11, 260.0, 110.0))
        .layer(slammed_s + 0.018, 0.4, clank(random, 0.08, 1900.0 * pitch))
        .saturated(1.6)
        .reverberant(0.2, 0.06)
        .one_shot()
}

/// A grenade's pin pulled, its lever springing off, and the whoosh as it tumbles away.
pub fn throw() -> Vec<f32> {
    let random = &mut Random::new("throw", 0);
    let tumbling = swish(random, 0.36, 1300.0, 380.0)
        .map(|t, x| x * (1.0 + 0.5 * (TAU * 15.0 * t).sin()))
        .struck(0.12);
    Signal::silence(0.0)
        .layer(0.0, 0.5, clank(random, 0.05, 1700.0))
        .layer(0.01, 0.12, swish(random, 0.05, 3000.0, 5500.0))
        .layer(0.055, 0.6, clank(random, 0.4, 2900.0))
        .layer(0.15, 0.9, swish(random, 0.26, 280.0, 1400.0))
        .layer(0.3, 0.25, clank(random, 0.2, 2100.0))
        .layer(0.28, 0.5, tumbling)
        .one_shot()
}

/// A steel grenade striking concrete, and rattling once.
pub fn bounce(take: u32) -> Vec<f32> {
    let random = &mut Random::new("bounce", take);
    let pitch = random.around(1.0, 0.12);
    Signal::silence(0.0)
        .layer(0.0, 1.0, clank(random, 0.26, 640.0 * pitch))
        .layer(0.0, 0.6, thump(0.08, 330.0 * pitch, 150.0))
        .layer(0.002, 0.2, crackle(random, 0.09, 2500.0).filtered(Pass::Band, 3000.0).struck(0.002))
        .layer(random.around(0.04, 0.3), 0.22, clank(random, 0.1, 1750.0 * pitch))
        .saturated(1.6)
        .reverberant(0.25, 0.07)
        .one_shot()
}

/// A boot on gritty concrete: heel, then toe.
pub fn footstep(take: u32) -> Vec<f32> {
    let random = &mut Random::new("footstep", take);
    let pitch = random.around(1.0, 0.14);
    let toe_s = random.around(0.07, 0.2);
    let sole = noise(random, 0.11).swept(Pass::Low, 1.4, |_| 450.0 * pitch).struck(0.003);
    let grit = crackle(random, 0.22, 1800.0).filtered(Pass::Band, 2800.0 * pitch).struck(0.02);
    Signal::silence(0.0)
        .layer(0.0, 0.7, thump(0.1, 150.0 * pitch, 70.0))
        .layer(0.0, 0.8, sole)
        .layer(0.001, 0.45, burst(random, 0.035, 1400.0 * pitch))
        .layer(0.004, 0.22, grit)
        .layer(toe_s, random.around(0.4, 0.25), burst(random, 0.08, 650.0 * pitch))
        .layer(toe_s, 0.06, swish(random, 0.09, 2200.0, 1300.0))
        .saturated(1.3)
        .filtered(Pass::Low, 7000.0)
        .one_shot()
}

/// A shotgun caught and racked.
pub fn rack(take: u32) -> Vec<f32> {
    let random = &mut Random::new("rack", take);
    let pitch = random.around(1.0, 0.08);
    Signal::silence(0.0)
        .layer(0.0, 0.4, thump(0.1, 200.0 * pitch, 100.0))
        .layer(0.08, 0.35, swish(random, 0.1, 900.0, 2400.0))
        .layer(0.17, 0.9, clank(random, 0.12, 560.0 * pitch))
        .layer(0.25, 0.35, swish(random, 0.08, 2400.0, 1000.0))
        .layer(0.32, 1.0, clank(random, 0.2, 760.0 * pitch))
        .layer(0.32, 0.6, thump(0.12, 220.0 * pitch, 90.0))
        .saturated(1.8)
        .reverberant(0.2, 0.06)
        .one_shot()
}

/// A magazine released, another seated, and the bolt let go.
pub fn reload() -> Vec<f32> {
    let random = &mut Random::new("reload", 0);
    Signal::silence(0.0)
        .layer(0.0, 0.5, clank(random, 0.06, 1900.0))
        .layer(0.06, 0.2, swish(random, 0.16, 2600.0, 1100.0))
        .layer(0.5, 0.2, swish(random, 0.1, 1100.0, 2600.0))
        .layer(0.6, 0.8, clank(random, 0.09, 700.0))
        .layer(0.6, 0.5, thump(0.08, 240.0, 120.0))
        .layer(1.0, 1.0, clank(random, 0.16, 1050.0))
        .saturated(1.5)
        .one_shot()
}

/// A bullet meeting a body with no shield.
pub fn body_hit(take: u32) -> Vec<f32> {
    let random = &mut Random::new("body_hit", take);
    let pitch = random.around(1.0, 0.2);
    Signal::silence(0.0)
        .layer(0.0, 0.8, thump(0.14, 210.0 * pitch, 70.0 * pitch))
        .layer(0.0, 1.0, burst(random, 0.1, 750.0 * pitch))
        .saturated(2.0)
        .one_shot()
}

/// A suit powering down, and its wearer and their gear hitting the floor.
pub fn death() -> Vec<f32> {
    let random = &mut Random::new("death", 0);
    let failing = tone(0.9, &[1.0, 0.6, 0.4, 0.2], glide(520.0, 50.0, 0.2)).struck(0.01);
    Signal::silence(0.0)
        .layer(0.0, 0.7, failing)
        .layer(0.28, 1.0, thump(0.25, 140.0, 55.0))
        .layer(0.28, 0.6, burst(random, 0.18, 500.0))
        .layer(0.36, 0.4, clank(random, 0.2, 900.0))
        .layer(0.5, 0.2, clank(random, 0.15, 1400.0))
        .saturated(1.6)
        .one_shot()
}
