//! The jeep.

use super::filter::Pass;
use super::signal::Signal;
use super::sources::{burst, clank, noise, thump, tone};
use crate::random::Random;

const PERIOD_S: f32 = 1.0;

/// Two turns of four uneven cylinders at idle.
fn idling() -> Signal {
    const FIRINGS: u8 = 32;
    let random = &mut Random::new("engine", 0);
    let mut engine = Signal::silence(0.0);
    for (firing, level) in (0..FIRINGS).zip([1.0, 0.7, 0.85, 0.6].into_iter().cycle()) {
        let at_s = f32::from(firing) * PERIOD_S / f32::from(FIRINGS);
        let exhaust = noise(random, 0.07).filtered(Pass::Band, 420.0).struck(0.004);
        engine = engine
            .layer(at_s, level, thump(0.09, 150.0, 75.0))
            .layer(at_s, random.around(0.5, 0.3), exhaust)
            .layer(at_s + 0.012, 0.08, burst(random, 0.015, 2600.0));
    }
    engine.wrapped(PERIOD_S).twice().saturated(2.5)
}

/// The engine from the roadside, as a loop.
pub fn engine() -> Vec<f32> {
    idling().filtered(Pass::Low, 4000.0).looped(PERIOD_S)
}

/// The engine from the driver's seat, as a loop: boomier, with the gearbox whining.
pub fn engine_from_inside() -> Vec<f32> {
    let whine = tone(PERIOD_S, &[1.0, 0.3], |_| 375.0).twice();
    idling().filtered(Pass::Low, 600.0).layer(0.0, 0.05, whine).looped(PERIOD_S)
}

/// A latch, and a thin door slammed.
pub fn door() -> Vec<f32> {
    let random = &mut Random::new("door", 0);
    Signal::silence(0.0)
        .layer(0.0, 0.4, clank(random, 0.05, 1500.0))
        .layer(0.14, 1.0, thump(0.2, 150.0, 60.0))
        .layer(0.14, 0.7, clank(random, 0.2, 310.0))
        .saturated(2.0)
        .one_shot()
}

/// Two reeds a third apart.
pub fn horn() -> Vec<f32> {
    let reed = |hz: f32| tone(0.34, &[0.6, 1.0, 0.7, 0.6, 0.4, 0.3, 0.2], move |_| hz);
    reed(370.0).layer(0.0, 2.0, reed(466.0)).faded(0.01, 0.04).reverberant(0.3, 0.1).one_shot()
}
