use super::*;
use crate::PlayerId;
use crate::fade::{Course, Fade};
use crate::hash::mix;
use crate::hearing::Muffle;
use crate::signal::Reading;
use crate::wire::{Channel, Datagram, MAX_DATAGRAM_BYTES, Malformed, Session};

const PREFACE: Preface = Preface { interval_ms: 34, wants_reports: false };

fn writer(listener: DVec3) -> Writer {
    Writer::new(
        vec![0xff; 40],
        (Session::new(5), &Channel::default().send(0.0)),
        PREFACE,
        0.0,
        listener,
        26,
    )
}

fn records_in(bytes: &[u8]) -> Vec<Record> {
    match read(bytes) {
        Ok(Datagram::Data(_, _, body)) => body.records,
        other => panic!("{other:?}"),
    }
}

fn shot(id: u64, position: DVec3) -> Sound {
    Sound {
        id,
        cue: 3,
        seed: Seed::Counted(77),
        playhead: Playhead { at_s: -0.02, offset_s: 0.0, speed: 1.0, seeks: 0 },
        volume: Decibels(0.0),
        lowpass_hz: None,
        fade: None,
        owner: None,
        threat: 1.0,
        emitter: Some(2),
        fix: Some(Fix { at_s: -0.02, position, jumps: 0, motion: Motion::default() }),
        view: View::default(),
        lasting: false,
        replayed: false,
        requested: false,
    }
}

pub fn one_of_each() -> Vec<Record> {
    let muffle = Some(Muffle { volume: Decibels(-12.0), lowpass_hz: 600 });
    let motion =
        Motion { forward: Some(glam::Vec3::NEG_X), velocity: glam::Vec3::new(0.0, -9.5, 300.0) };
    let rules = Rules {
        kind: Kind::Spatial,
        audience: Audience::Enemies,
        trigger: Trigger::Owner,
        looped: true,
        range_m: 44.0,
        concealed: Some(2.0),
        has_cone: true,
        has_doppler: false,
        occlusion: true,
    };
    let reading = |(tag, level, from_s)| Reading { tag, level, from_s };
    vec![
        Record::Name {
            number: 2,
            name: Name { id: EmitterId(u64::MAX), adopts: Some(EmitterId(9)) },
        },
        Record::Rule { number: 40, name: "tür".into(), rules },
        Record::Sound(shot(900, DVec3::new(20.5, -1.25, 3.0))),
        Record::Sound(Sound {
            cue: 40,
            seed: Seed::Keyed(60_000),
            playhead: Playhead { at_s: -86_400.0, offset_s: 2.5, speed: 0.5, seeks: 3 },
            volume: Decibels(-6.5),
            lowpass_hz: Some(800.0),
            fade: Some(Fade { at_s: -1.0, over_s: 3.0, course: Course::Out(0.5) }),
            owner: Some(PlayerId(7)),
            threat: 4.0,
            view: View { as_owner: true, muffle },
            lasting: true,
            replayed: true,
            requested: true,
            fix: Some(Fix { at_s: -0.5, position: DVec3::new(0.125, 1.0, -7.5), jumps: 1, motion }),
            ..shot(901, DVec3::ZERO)
        }),
        Record::Move(12, Fix { at_s: 0.0, position: DVec3::splat(300.0), jumps: 3, motion }),
        Record::Stop { id: 13, at_s: 0.01, is_withdrawn: true },
        Record::Denied(8),
        Record::TimeScale(0.25),
        Record::Ears(Some(Ears { at_s: 0.0, pose: Some(Pose::at([1, 2, 3])), replay: true })),
        Record::Ears(None),
        Record::Shape(
            Shape::line([[0.0, 0.5, 0.0], [-20_000.0, 0.0, 8.25]]).unwrap().in_room("hall"),
        ),
        Record::Scenery { epoch: 1, world: WorldId(0), what: Scenery::NoLevel },
        Record::Scenery { epoch: 2, world: WorldId(9), what: Scenery::Level },
        Record::Scenery {
            epoch: 2,
            world: WorldId(9),
            what: Scenery::Portal(NameId::of("door"), Opening::new(0.3)),
        },
        Record::Readings {
            id: 901,
            at_s: -0.25,
            readings: Readings(
                [(7, 0, 0.0), (7, u16::MAX, 7200.5)].map(reading).into_iter().collect(),
            ),
        },
        Record::Signal { signal: Signal::named("night"), at_s: -60.0, value: 0.75 },
    ]
}

pub fn written(records: &[Record]) -> Vec<u8> {
    let mut writer = writer(DVec3::ZERO);
    assert!(writer.push(records));
    writer.finish()
}

#[test]
fn every_record_comes_back() {
    assert_eq!(records_in(&written(&one_of_each())), one_of_each());
}

#[test]
fn the_far_side_of_a_huge_world_keeps_its_precision() {
    let listener = DVec3::new(1.5e7, -3.3, -1.5e7);
    for (offset, tolerance_m) in
        [(DVec3::new(0.31, 1.7, -2.03), 0.004), (DVec3::splat(21.1), 0.032)]
    {
        let mut writer = writer(listener);
        writer.push([&Record::Sound(shot(0, listener + offset))]);
        let [Record::Sound(sound)] = records_in(&writer.finish())[..] else { panic!() };
        assert!(sound.fix.unwrap().position.abs_diff_eq(listener + offset, tolerance_m));
    }
}

#[test]
fn a_full_datagram_refuses_a_record_and_stays_whole() {
    let mut writer = writer(DVec3::ZERO);
    let shots = (0..).map(|id| Record::Sound(shot(id, DVec3::splat(20.0))));
    let accepted: Vec<Record> = shots.take_while(|shot| writer.push([shot])).collect();
    let bytes = writer.finish();
    assert!((MAX_DATAGRAM_BYTES - 12..=MAX_DATAGRAM_BYTES).contains(&bytes.len()));
    assert_eq!(records_in(&bytes), accepted);
}

#[test]
fn the_largest_shape_fits_a_datagram_with_its_sound() {
    let shape = Shape::area([[-Shape::MAX_RADIUS_M; 3]; Shape::MAX_POINTS]).unwrap().in_room("a");
    assert!(writer(DVec3::ZERO).push([Record::Shape(shape)].iter().chain(&one_of_each()[..4])));
}

#[test]
fn a_truncated_or_padded_datagram_is_malformed() {
    let mut bytes = written(&one_of_each());
    assert!((0..bytes.len()).all(|length| read(&bytes[..length]) == Err(Malformed)));
    bytes.push(0);
    assert_eq!(read(&bytes), Err(Malformed));
}

#[test]
fn whatever_damage_gets_through_holds_only_numbers() {
    let clean = written(&one_of_each());
    let mut survivors = 0;
    for seed in 0..50_000 {
        let mut bytes = clean.clone();
        for flip in 0..=seed % 4 {
            let bit = mix(4 * seed + flip) as usize % (8 * bytes.len());
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        if let Ok(Datagram::Data(_, _, body)) = read(&bytes) {
            survivors += 1;
            let text = format!("{body:?}");
            assert!(!text.contains("NaN") && !text.contains("inf"), "seed {seed}: {text}");
        }
    }
    assert!(survivors > 1000);
}
