//! Every decision has a reason, and traces from several machines join up.

use cuecast::trace::{Decision, Verb};

use crate::kit::*;

#[test]
fn a_play_can_be_followed_from_its_owner_through_the_server_to_each_player() {
    let (bank, taunt) = bank_of(CueSpec::spatial(beep(1000.0)).trigger(Trigger::Owner));
    let mut sim = game(&bank, &[0.0, 3.0, 100.0]);
    sim.keep_trace();
    sim.client(A).play(taunt.on(body(A)));
    sim.until(1.0);
    let records = sim.take_trace();
    let story = |machine: Option<PlayerId>, ticket| {
        let on_machine =
            || records.iter().filter(move |(at, _)| *at == machine).map(|(_, record)| record);
        let play = on_machine()
            .find(|record| record.decision == Decision::Received { ticket })
            .unwrap()
            .play;
        on_machine()
            .filter(|record| record.play == play)
            .skip(1)
            .map(|record| record.decision.clone())
            .collect::<Vec<_>>()
    };
    let [(_, called), (_, sent), ..] = &records[..] else { panic!() };
    let Decision::Sent { ticket } = sent.decision else { panic!("{sent:?}") };
    let [
        Decision::Requested { verb: Verb::Play, position: Some(_), .. },
        Decision::Sent { ticket: echo },
        Decision::Sent { ticket: relayed },
        ref withheld,
    ] = story(None, ticket)[..]
    else {
        panic!()
    };
    assert_eq!(
        *withheld,
        Decision::Withheld { player: C, reason: Reason::OutOfRange, distance_m: Some(100.0) }
    );
    assert_eq!(story(Some(A), echo), [Decision::Merged { by: Side::Client, into: called.play }]);
    assert!(matches!(
        story(Some(B), relayed)[..],
        [Decision::Played { distance_m: Some(3.0), .. }]
    ));
    assert!(records.iter().all(|(machine, _)| *machine != Some(C)));
}

#[test]
fn counters_agree_whether_or_not_records_are_kept() {
    let (bank, shot) = bank_of(CueSpec::spatial(beep(1000.0)).audience(Audience::Enemies));
    let counters = [true, false].map(|traced| {
        let mut sim = game(&bank, &[0.0, 3.0, 100.0]);
        sim.server().set_trace(traced);
        sim.server().play(shot.on(body(A)));
        assert_eq!(sim.server().poll_trace().is_some(), traced);
        sim.until(1.0);
        sim.server().counters().clone()
    });
    assert_eq!(counters[0], counters[1]);
    assert_eq!(
        [Reason::OutOfRange, Reason::NotInAudience].map(|reason| counters[0].of(reason)),
        [1, 1]
    );
}
