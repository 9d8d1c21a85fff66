use cuecast_shared::Pose;
use cuecast_shared::command::{BusId, Command, Parameter, Start};

use crate::rig::*;

fn bus_gain(bus: u16, to: f32, over_s: f32) -> Command {
    Command::BusGain { bus: BusId(bus), to, over_s }
}

#[test]
fn gains_multiply_along_a_route_and_rerouting_does_not_click() {
    let mut rig = Rig::new();
    rig.send(Command::Route { bus: BusId(5), parent: BusId(2) });
    [(5, 0.5), (2, 0.25), (0, 0.5)]
        .into_iter()
        .for_each(|(bus, to)| rig.send(bus_gain(bus, to, 0.0)));
    rig.start(Start { bus: BusId(5), ..level(0.5) });
    rig.start(Start { bus: BusId(3), ..level(0.25) });
    let mut out = rig.left(0.01);
    assert_eq!(out, [0.03125 + 0.125; 480]);
    rig.send(Command::Route { bus: BusId(5), parent: BusId::MASTER });
    out.extend(rig.left(0.02));
    assert!(out.last() == Some(&0.25) && largest_step(&out) < 0.001);
}

#[test]
fn bus_gain_ramps_in_a_straight_line() {
    let mut rig = Rig::new();
    rig.start(Start { bus: BusId(1), ..level(0.5) });
    rig.send(bus_gain(1, 0.0, 0.1));
    let out = rig.left(0.2);
    assert_near(out[1200], 0.375, 1e-5);
    assert_eq!(peak(&out[5000..]), 0.0);
}

#[test]
fn send_feeds_another_bus_after_the_voices_gain() {
    let mut rig = Rig::new();
    rig.send(bus_gain(1, 0.0, 0.0));
    let voice = rig.start(Start { bus: BusId(1), gain: 0.5, ..level(0.5) });
    assert_eq!(peak(&rig.left(0.05)), 0.0);
    rig.ramp(voice, Parameter::Send(BusId(2)), 0.25, 0.0);
    assert_eq!(rig.render(0.05).map(|ear| ear[2000]), [0.0625; 2]);
}

#[test]
fn limiter_leaves_minus_one_dbfs_untouched() {
    let clip: Vec<f32> = noise(4800).iter().map(|sample| sample * 4.0 * 0.891).collect();
    let mut rig = Rig::new();
    rig.start(Start::new(once(&clip), 0.0));
    assert_eq!(rig.left(0.1), clip);
}

#[test]
fn overload_is_limited_without_distortion_and_then_recovers() {
    for hz in [1000.0, 431.0] {
        let mut rig = Rig::new();
        rig.start(level(0.01));
        let blast = rig.start(Start { gain: 10.0, ..tone(hz) });
        rig.send(Command::Stop { voice: blast, at_s: 0.5, fade_s: 0.0 });
        let out = rig.left(2.5);
        assert!((0.9..=1.0).contains(&peak(&out)));
        assert_below(impurity(&[&out[4800..20_000]], hz.into()), -55.0);
        assert_eq!(out.last(), Some(&0.01));
    }
}

#[test]
fn lone_spike_never_passes_full_scale() {
    for frame in [0, 127, 128, 1000] {
        let mut rig = Rig::new();
        rig.start(Start { gain: 1000.0, ..Start::new(once(&[1000.0]), f64::from(frame) / RATE) });
        assert!((0.9..=1.0).contains(&peak(&rig.left(0.1))));
    }
}

#[test]
fn gains_that_multiply_to_infinity_give_silence() {
    let mut rig = Rig::new();
    for bus in 1..20 {
        rig.send(Command::Route { bus: BusId(bus), parent: BusId(bus - 1) });
        rig.send(bus_gain(bus, 1000.0, 0.0));
    }
    let voice = rig.start(Start { bus: BusId(19), ..level(0.5) });
    assert!(peak(&rig.left(0.1)) == 0.0 && rig.engine.counters().faults > 0);
    rig.send(Command::Stop { voice, at_s: 0.0, fade_s: 0.0 });
    rig.start(level(0.25));
    assert_eq!(rig.left(0.1).last(), Some(&0.25));
}

#[test]
fn buses_feed_any_other_in_the_same_chunk_but_never_themselves() {
    let mut rig = Rig::new();
    rig.send(Command::Route { bus: BusId(1), parent: BusId(9) });
    rig.send(Command::BusSend { bus: BusId(9), into: BusId(4), to: 0.5, over_s: 0.0 });
    rig.send(Command::Route { bus: BusId(4), parent: BusId(1) });
    rig.send(Command::BusSend { bus: BusId::MASTER, into: BusId(4), to: 0.5, over_s: 0.0 });
    rig.start(Start { bus: BusId(1), ..level(0.5) });
    assert_eq!(rig.left(0.01), [0.75; 480]);
    assert_eq!(rig.engine.counters().refused, 2);
}

#[test]
fn an_aimed_bus_leans_at_constant_power_and_follows_the_head_without_a_click() {
    let aim = |direction| Command::BusAim { bus: BusId(1), direction };
    let mut rig = Rig::new();
    rig.send(Command::Listener(Some(Pose::at([0, 0, 0]))));
    rig.send(aim([1.0, 0.0, 0.0]));
    rig.start(Start { bus: BusId(1), ..level(0.5) });
    let [mut left, right] = rig.render(0.05);
    assert!(right[0] > 6.0 * left[0], "a bus that was silent has nothing to glide from");
    assert_near(left[0].hypot(right[0]), 0.5f32.hypot(0.5), 1e-4);

    rig.send(Command::Listener(Some(Pose::at([0, 0, 0]).with_yaw_deg(180.0))));
    left.extend(rig.left(0.6));
    assert_near(left[left.len() - 1], right[0], 1e-4);
    rig.send(aim([f32::NAN; 3]));
    left.extend(rig.left(0.1));
    assert_near(left[left.len() - 1], right[0], 1e-4);
    rig.send(aim([0.0; 3]));
    left.extend(rig.left(0.6));
    assert!(left.last() == Some(&0.5) && largest_step(&left) < 0.001);
}
