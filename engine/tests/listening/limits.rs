use cuecast_engine::{Config, Instructions};
use cuecast_shared::Pose;
use cuecast_shared::command::{BusId, Command, FeedId, Parameter, Path, Source, Start, VoiceId};

use crate::rig::*;

fn with_voices(max_voices: usize) -> Rig {
    Rig::with(Config { max_voices, ..Config::default() })
}

/// A bit of everything, rendered in slices of a given length.
fn busy_scene(config: Config, headphones: bool, slice: usize) -> Vec<f32> {
    let mut rig = Rig::with(config);
    rig.send(Command::Headphones(headphones));
    for index in 0..45_u16 {
        let number = f32::from(index);
        let source = [looped, once][usize::from(index % 2)](&noise(900 + 71 * usize::from(index)));
        let start = Start {
            gain: 0.1,
            pitch: if index % 3 == 0 { 1.0 } else { 0.5 + number / 20.0 },
            lowpass_hz: (index % 4 == 1).then_some(300.0 * number),
            bus: BusId(index / 30),
            ..Start::new(source, f64::from(number) / 997.0)
        };
        let (x, z) = f64::from(number).sin_cos();
        let voice = rig.start(at([x * 9.0, z, z * f64::from(number)], start));
        if index % 5 == 0 {
            let path =
                Path { direction: [1.0, 2.0, number], length_m: 6.0, band_gains: [1.0, 0.5, 0.1] };
            rig.send(Command::Path(voice, Some(path)));
        }
    }
    rig.send(Command::Listener(Some(Pose::at([1, 0, 2]).with_yaw_deg(70.0))));
    let mut out = vec![0.0; 24_000];
    out.chunks_mut(slice).for_each(|slice| rig.renderer.render(slice));
    assert!(peak(&out) > 0.01);
    out
}

#[test]
fn output_does_not_depend_on_how_it_is_sliced() {
    let whole = busy_scene(Config::default(), true, 24_000);
    for slice in [1, 7, 256, 1602] {
        assert!(busy_scene(Config::default(), true, slice) == whole, "slices of {slice}");
    }
}

#[test]
fn wider_kernels_sound_the_same_as_the_portable_ones() {
    for (channels, headphones) in [(2, false), (2, true), (6, false)] {
        let [portable, wider @ ..] = Instructions::ALL.map(|instructions| {
            busy_scene(Config { channels, instructions, ..Config::default() }, headphones, 512)
        });
        wider.iter().for_each(|wider| assert_below(worst_difference(wider, &portable), 1e-5));
    }
}

#[test]
fn with_every_voice_busy_the_quietest_at_the_listener_fades_out() {
    let mut rig = with_voices(2);
    rig.start(Start { gain: 0.1, ..tone(1000.0) });
    let shot = |hz, at_s, gain| {
        let full_scale: Vec<f32> = sine(hz, RATE, 48_000).iter().map(|it| 4.0 * it).collect();
        Start { gain, ..Start::new(once(&full_scale), at_s) }
    };
    let distant = rig.start(at([0.0, 0.0, -20.0], shot(2000.0, 0.0, 0.5)));
    rig.start(Start { at_s: 0.1, gain: 0.2, ..tone(3000.0) });
    let faint = rig.start(shot(4000.0, 0.15, 0.01));
    let out = rig.left(0.3);
    assert!(amplitude(&out[..4800], 2000.0) > 0.04);
    for (hz, expected) in [(1000.0, 0.1), (2000.0, 0.0), (3000.0, 0.2), (4000.0, 0.0)] {
        assert_near(amplitude(&out[7200..], hz), expected, 1e-4);
    }
    assert_eq!((rig.engine.counters().stolen, rig.engine.counters().playing), (2, 2));
    assert!(!rig.engine.is_active(distant) && !rig.engine.is_active(faint));
}

#[test]
fn stolen_voice_does_not_click() {
    let mut rig = with_voices(1);
    rig.start(level(0.5));
    rig.start(Start { at_s: 0.05, ..level(0.0) });
    let out = rig.left(0.1);
    assert!(out[0] == 0.5 && out[4000] == 0.0 && largest_step(&out) < 0.003);
}

#[test]
fn loudest_of_a_flood_of_starts_is_the_one_heard() {
    let mut rig = with_voices(1);
    for index in 0..900 {
        rig.start(Start { gain: if index == 600 { 1.0 } else { 0.1 }, ..level(0.5) });
    }
    assert_eq!(rig.left(0.01), [0.5; 480]);
    assert_eq!(rig.engine.counters().stolen, 899);
}

#[test]
fn suspended_renderer_loses_no_stop_or_loop_and_holds_few_sounds() {
    let mut rig = with_voices(4);
    let stopped = rig.start(level(0.5));
    rig.left(0.1);
    let shot = once(&[0.0; 100]);
    for index in 0..50_000 {
        rig.start(Start { gain: 0.1, ..Start::new(shot.clone(), 0.0) });
        rig.ramp(stopped, Parameter::Gain, 1.0, 0.0);
        if index == 10_000 {
            rig.send(Command::Stop { voice: stopped, at_s: 0.0, fade_s: 0.0 });
            rig.start(level(0.25));
        }
    }
    assert!((0..50_003).filter(|&id| rig.engine.is_active(VoiceId(id))).count() < 4000);
    let [left, _] = rig.play(0.2, 60.0, |_| {});
    assert_eq!(left.last(), Some(&0.25));
    assert!(rig.engine.counters().overflowed > 0 && rig.engine.counters().deferred > 0);
}

#[test]
fn nonsense_is_refused_and_changes_nothing() {
    let mut rig = Rig::new();
    let voice = rig.start(at([0.0, 0.0, -1.0], level(0.5)));
    let before = rig.left(0.05);
    let mut commands = vec![
        Command::Start(voice, level(0.5)),
        Command::Start(VoiceId(9), Start { bus: BusId(64), ..level(0.5) }),
        Command::Start(VoiceId(10), Start::new(Source::Feed(FeedId(3)), 0.0)),
        Command::Route { bus: BusId(1), parent: BusId(1) },
    ];
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let starts = [
            Start { gain: bad, ..level(0.5) },
            Start { pitch: bad, ..level(0.5) },
            Start { at_s: bad.into(), ..level(0.5) },
            Start { offset_s: bad.into(), ..level(0.5) },
            Start { fade_in_s: bad, ..level(0.5) },
            Start { lowpass_hz: Some(bad), ..level(0.5) },
            Start { highpass_hz: Some(bad), ..level(0.5) },
            Start { pan: bad, ..level(0.5) },
            at([bad.into(); 3], level(0.5)),
            tone(bad),
        ];
        commands.extend(starts.map(|start| Command::Start(VoiceId(9), start)));
        let path = Path { direction: [1.0; 3], length_m: 1.0, band_gains: [1.0; 3] };
        commands.extend([
            Command::Ramp { voice, parameter: Parameter::LowpassHz, to: bad, over_s: 0.0 },
            Command::Ramp { voice, parameter: Parameter::Gain, to: 0.0, over_s: bad },
            Command::Move { voice, position: [bad.into(); 3], teleport: false },
            Command::Path(voice, Some(Path { direction: [bad; 3], ..path })),
            Command::Path(voice, Some(Path { length_m: bad, ..path })),
            Command::Path(voice, Some(Path { band_gains: [bad; 3], ..path })),
            Command::Listener(Some(Pose::at([bad; 3]))),
            Command::BusGain { bus: BusId::MASTER, to: bad, over_s: 0.0 },
        ]);
    }
    let count = commands.len() as u64;
    commands.into_iter().for_each(|command| rig.send(command));
    assert!(rig.left(0.05) == before && rig.engine.counters().refused == count);
    rig.send(Command::Stop { voice, at_s: f64::NAN, fade_s: f32::NAN });
    assert_eq!(peak(&rig.left(0.05)[1000..]), 0.0);
}

#[test]
fn one_send_too_many_is_refused() {
    let mut rig = Rig::new();
    let voice = rig.start(Start::new(once(&[0.1]), 0.0));
    (1..=9).for_each(|bus| rig.ramp(voice, Parameter::Send(BusId(bus)), 1.0, 0.0));
    assert_near(rig.left(0.01).iter().sum(), 9.0 * 0.1, 1e-5);
    assert_eq!(rig.engine.counters().refused, 1);
}

#[test]
fn extreme_settings_stay_within_full_scale() {
    for sample_rate_hz in [0, 8000, 768_000] {
        let mut rig = Rig::with(Config { sample_rate_hz, ..Config::default() });
        rig.send(Command::Headphones(true));
        for value in [0.0, -1.0, 1e-40, 1e-6, f32::MAX] {
            let wide = f64::from(value);
            for start in
                [level(0.5), tone(value), at([wide.min(1e9); 3], Start::new(once(&[0.5]), 0.0))]
            {
                rig.start(Start { pitch: value, offset_s: wide, ..start.clone() });
                rig.start(Start { gain: value, lowpass_hz: Some(value), ..start.clone() });
                rig.start(Start { pan: value, highpass_hz: Some(value), ..start.clone() });
                let voice = rig.start(Start { at_s: -wide, fade_in_s: value, ..start });
                rig.send(Command::Stop { voice, at_s: wide * wide, fade_s: value });
            }
        }
        let mut out = vec![0.0; 8000];
        rig.renderer.render(&mut out);
        assert!((0.1..=1.0).contains(&peak(&out)) && rig.engine.counters().faults == 0);
    }
}

#[test]
fn priority_outweighs_loudness_when_voices_run_short() {
    let mut rig = Rig::with(Config { max_voices: 1, ..Config::default() });
    rig.start(Start { gain: 0.05, priority: 10.0, ..tone(1000.0) });
    rig.start(Start { at_s: 0.05, ..tone(2000.0) });
    let left = rig.left(0.3);
    assert_near(amplitude(&left, 1000.0), 0.05, 1e-3);
    assert_below(amplitude(&left, 2000.0), 1e-5);
}

#[test]
fn loop_that_made_room_comes_back_where_it_would_have_been() {
    let (clip, config) = (noise(7001), Config { max_voices: 1, ..Config::default() });
    let [mut rig, mut undisturbed] = [Rig::with(config), Rig::new()];
    for rig in [&mut rig, &mut undisturbed] {
        rig.start(Start { gain: 0.5, ..Start::new(looped(&clip), 0.0) });
    }
    rig.start(Start::new(once(&[0.0; 9600]), 0.1));
    let [heard, whole] = [rig.left(0.5), undisturbed.left(0.5)];
    assert_eq!(peak(&heard[5500..14_400]), 0.0);
    assert_eq!(heard[18_000..], whole[18_000..]);
}

#[test]
fn virtual_loop_takes_over_when_the_listener_walks_up_to_it() {
    let mut rig = Rig::with(Config { max_voices: 1, ..Config::default() });
    rig.start(at([0.0, 0.0, -2.0], tone(1000.0)));
    rig.start(at([0.0, 0.0, -30.0], tone(2000.0)));
    assert_below(amplitude(&rig.left(0.2), 2000.0), 1e-5);
    rig.send(Command::Listener(Some(cuecast_shared::Pose::at([0, 0, -28]))));
    let left = rig.left(0.3).split_off(4800);
    assert_near(amplitude(&left, 2000.0), 0.177, 1e-3);
    assert_below(amplitude(&left, 1000.0), 1e-5);
}
