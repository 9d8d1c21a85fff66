use cuecast::trace::Decision;
use cuecast::{Emitter, EmitterId, Pose, Reason};

use crate::rig::*;

/// Plays two sounds and then a third into a group with room for two, and returns which is silenced.
/// Each has a distance, a priority and a volume.
fn loser(policy: &str, sounds: [(f64, f32, f32); 3]) -> usize {
    let mut bank = format!("group.guns = {{ max_voices = 2, when_full = '{policy}' }}\n");
    for (index, (_, priority, db)) in sounds.into_iter().enumerate() {
        let hz = 1000 * (index + 1);
        bank += &format!(
            "[cue.{index}]\nkind = 'spatial'\nsounds = '{hz}.wav'\ngroup = 'guns'
             priority = {priority}\nvolume_db = {db}\n"
        );
    }
    let mut rig = Rig::new(&bank);
    for (index, (metres, ..)) in sounds.into_iter().enumerate() {
        rig.play_at(&index.to_string(), [0.0, 0.0, -metres]);
        rig.run(0.05);
    }
    let heard = rig.settle();
    let silent: Vec<_> = (0..3).filter(|index| !heard.has(1000.0 * (index + 1) as f64)).collect();
    assert_eq!((silent.len(), rig.audio.counters().of(Reason::VoiceLimit)), (1, 1), "{policy}");
    silent[0]
}

#[test]
fn each_policy_silences_the_sound_that_it_names() {
    let plain = (2.0, 1.0, 0.0);
    let (far, minor, quiet) = ((3.0, 1.0, 0.0), (2.0, 0.5, 0.0), (2.0, 1.0, -6.0));
    // With all three alike, with the second set apart, and with the new one set apart.
    for (policy, apart, losers) in [
        ("farthest_then_oldest", far, [0, 1, 2]),
        ("prevent_new", far, [2, 2, 2]),
        ("stop_oldest", far, [0, 0, 0]),
        ("farthest_then_prevent_new", far, [2, 1, 2]),
        ("lowest_priority", minor, [0, 1, 2]),
        ("quietest", quiet, [0, 1, 2]),
        ("lowest_priority_then_prevent_new", minor, [2, 1, 2]),
    ] {
        let cases = [[plain; 3], [plain, apart, plain], [plain, plain, apart]];
        assert_eq!(cases.map(|sounds| loser(policy, sounds)), losers, "{policy}");
    }
}

#[test]
fn finished_sound_makes_room_and_one_refused_by_its_group_stops_nothing() {
    let mut rig = Rig::new(
        "group.effects = { max_voices = 1, when_full = 'prevent_new' }
         group.doors = {}
         cue.bell = { kind = 'global', sounds = '1000.wav', pitch = 2 }
         cue.door = { kind = 'global', sounds = '500.wav', group = 'doors' }",
    );
    rig.play("bell");
    rig.run(0.1);
    rig.play("door");
    let heard = rig.settle();
    assert!(heard.has(2000.0) && !heard.has(500.0));
    rig.run(0.2);
    rig.play("door");
    assert!(rig.settle().has(500.0));
}

#[test]
fn limited_loops_hand_over_as_the_listener_walks_between_them() {
    let mut rig = Rig::new(
        "cue.torch = { kind = 'spatial', sounds = '500.wav', loop = true, max_voices = 1 }",
    );
    rig.play_at("torch", [-6.0, 0.0, 0.0]);
    rig.play_at("torch", [6.0, 0.0, 0.0]);
    for x in [-3, 3, -3] {
        rig.listen_from(Pose::at([x, 0, 0]));
        rig.run(0.1);
        let [left, right] = rig.settle().ears(500.0);
        assert_near(decibels(right / left), 15.9 * (x as f32).signum(), 0.1);
    }
}

#[test]
fn policy_without_a_limit_is_an_error() {
    let error = load("[group.guns]\nwhen_full = 'quietest'").unwrap_err();
    assert!(error.to_string().contains("without `max_voices`"), "{error}");
}

#[test]
fn an_owner_gives_way_to_itself_before_a_full_group_takes_from_others() {
    let mut rig = Rig::new(
        "group.effects = { max_voices = 2, max_voices_per_owner = 1, when_full = 'stop_oldest' }
         cue.bark = { kind = 'spatial', sounds = '500.wav', pitch = 0.5 }",
    );
    let bark = rig.bank.spatial("bark").unwrap();
    (1..=3).for_each(|dog| _ = rig.audio.spawn(EmitterId(dog), Emitter::at([0, 0, -2])));
    let mut barks = |dog: u64, pitch: f32| {
        rig.audio.play(bark.on(EmitterId(dog)).pitch(pitch));
        rig.run(0.05);
        let heard = rig.run(0.1);
        [250.0, 375.0, 500.0, 625.0].map(|hz| heard.has(hz))
    };
    barks(1, 1.0);
    assert_eq!(barks(2, 1.5), [true, true, false, false]);
    assert_eq!(barks(2, 2.0), [true, false, true, false]);
    assert_eq!(barks(3, 2.5), [false, false, true, true]);
    let error = load("[group.guns]\nmax_voices_per_owner = 0").unwrap_err().to_string();
    assert!(error.contains("`max_voices_per_owner` must be from 1"), "{error}");
}

#[test]
fn a_limit_of_one_allows_a_crossfade() {
    let mut rig = Rig::new(
        "group.music = { max_voices = 1, when_full = 'prevent_new' }
         cue.calm = { kind = 'global', sounds = '500.wav', loop = true, group = 'music' }
         cue.fight = { kind = 'global', sounds = '1000.wav', loop = true, group = 'music' }",
    );
    rig.play("calm");
    rig.run(0.5);
    let [calm, fight] = ["calm", "fight"].map(|name| rig.bank.global(name).unwrap().everywhere());
    rig.audio.stop(calm.fade_s(2.0));
    rig.audio.play(fight.fade_s(2.0));
    rig.run(1.0);
    let heard = rig.run(0.1);
    assert_near(heard.db(500.0), -6.0, 0.6);
    assert_near(heard.db(1000.0), -6.0, 0.6);
}

#[test]
fn the_mixer_s_own_decisions_are_traced_with_their_plays() {
    let bank = "cue.hum = { kind = 'global', sounds = '500.wav', loop = true, volume_db = -20 }
                cue.tick = { kind = 'global', sounds = '1000.wav', volume_db = -10 }
                cue.boom = { kind = 'global', sounds = '2000.wav' }";
    let mut rig = Rig::open_with(project(bank), "bank.toml", |it| it.max_voices(1).trace(true));
    for (name, hz) in [("hum", 500.0), ("tick", 1000.0), ("boom", 2000.0)] {
        rig.play(name);
        let heard = rig.settle();
        assert!([500.0, 1000.0, 2000.0].iter().all(|&other| heard.has(other) == (other == hz)));
    }
    rig.run(1.0);
    assert!(rig.settle().has(500.0));
    let records: Vec<_> = std::iter::from_fn(|| rig.audio.poll_trace()).collect();
    let story = |cue: &str| -> Vec<Option<Reason>> {
        let play = records.iter().find(|record| record.cue == cue).unwrap().play;
        let decisions = records.iter().filter(|it| it.play == play).map(|it| &it.decision);
        decisions
            .filter_map(|decision| match *decision {
                Decision::Played { .. } => Some(None),
                Decision::Dropped { reason, .. } => Some(Some(reason)),
                _ => None,
            })
            .collect()
    };
    assert_eq!(story("hum"), [None, Some(Reason::Virtual), None]);
    assert_eq!(story("tick"), [None, Some(Reason::Stolen)]);
    assert_eq!(story("boom"), [None]);
}
