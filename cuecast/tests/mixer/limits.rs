use cuecast::{Pose, Reason};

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
