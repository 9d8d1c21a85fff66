//! Every decision has a reason, and traces from several machines join up.

use cuecast::trace::{Decision, Saved, Writer};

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
    let [Decision::Sent { ticket: echo }, Decision::Sent { ticket: relayed }, ref withheld] =
        story(None, ticket)[..]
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

#[test]
fn a_saved_trace_reads_back_even_if_a_crash_cut_it_short() {
    let mut bank = Bank::new();
    let shot = bank.add("tür \"<shot>\"", CueSpec::spatial(beep(1000.0)).pitch(0.9, 1.1)).unwrap();
    let mut sim = hosted_game(&bank, &[0.0, 100.0]);
    sim.keep_trace();
    sim.server().spawn(EmitterId(u64::MAX), Emitter::at([0.1, 0.2, 0.3]));
    sim.server().play(shot.on(EmitterId(u64::MAX)));
    sim.server().stop(shot.at([f64::NAN; 3]));
    sim.until(1.0);
    let records: Vec<_> = sim.take_trace().into_iter().map(|(_, record)| record).collect();
    assert!(records.len() > 6);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("host.trace.jsonl");
    let mut writer = Writer::create(&path, "host").unwrap();
    records.iter().for_each(|record| writer.write(record).unwrap());
    writer.flush().unwrap();
    let saved = Saved::read(&path).unwrap();
    assert_eq!((saved.machine.as_str(), &saved.records), ("host", &records));

    let text = std::fs::read_to_string(&path).unwrap();
    let read = |text: &str| std::fs::write(&path, text).map(|()| Saved::read(&path)).unwrap();
    assert_eq!(read(&text[..text.len() - 9]).unwrap().records, records[..records.len() - 1]);
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap().records, records);
    assert!(
        read(&text.replacen("\"play\"", "\"pley\"", 1)).unwrap_err().to_string().contains("line 2")
    );
    assert!(read(&text.replacen(":1,", ":2,", 1)).unwrap_err().to_string().contains("format 2"));
}
