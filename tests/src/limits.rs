//! Limits that count each owner's sounds apart, on clients that know nothing of the emitters.

use crate::kit::*;

const GUN: EmitterId = EmitterId(101);

#[test]
fn each_player_and_each_ownerless_emitter_speaks_one_line_at_a_time() {
    let limit = Limit::default().per_owner(1).when_full(WhenFull::StopOldest);
    for is_on_the_group in [false, true] {
        let mut bank = Bank::new();
        let spec = GroupSpec { limit: is_on_the_group.then_some(limit), ..GroupSpec::default() };
        let speech = bank.add_group("speech", spec).unwrap();
        let line = CueSpec::spatial(Sound::tone(500.0, 8.0)).group(speech);
        let line =
            bank.add("line", if is_on_the_group { line } else { line.limit(limit) }).unwrap();
        let mut sim = game(&bank, &[0.0, 1.0, 2.0]);
        sim.server().spawn(GUN, Emitter::at([0, 0, 0]).owned_by(A));
        sim.server().spawn(THING, Emitter::at([0, 0, 0]));
        let calls_and_survival = [
            (line.on(body(A)), false),
            (line.on(THING), false),
            (line.on(body(B)), true),
            (line.on(GUN), false),
            (line.at([0, 0, 0]).by(A), true),
            (line.on(THING), true),
            (line.at([0, 0, 0]), true),
            (line.at([0, 0, 0]), true),
        ];
        for (index, (call, _)) in calls_and_survival.iter().enumerate() {
            sim.server().play(call.clone().pitch(1.0 + index as f32 / 2.0).volume_db(-12.0));
            sim.run_for(0.1);
        }
        for player in [A, B, C] {
            let tape = sim.tape(player, 1.5);
            for (index, &(_, survives)) in calls_and_survival.iter().enumerate() {
                let level = tape.level(500.0 + 250.0 * index as f64, 1.1, 1.4);
                assert_eq!(level > 0.001, survives, "line {index} for player {player}");
            }
        }
    }
}
