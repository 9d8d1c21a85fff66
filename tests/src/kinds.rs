//! The three kinds of cue, and the table of who may call what.

use crate::kit::*;

#[test]
fn an_equip_is_heard_beside_its_player_and_not_at_the_origin() {
    let (bank, equip) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[500.0, 490.0, 0.0]);
    sim.server().play(equip.on(body(A)));
    let near = sim.tape(B, 1.0);
    within(near.once(0.2), 0.05..0.15);
    let [left, right] = near.ears(1000.0, 0.0, 0.5);
    assert!(right > 2.0 * left);
    assert!(sim.tape(C, 1.0).is_silent());
    assert_eq!(sim.missed(C)[&Reason::OutOfRange], 1);
}

#[test]
fn a_listen_host_does_not_hear_the_throw_of_another() {
    let (bank, throw) = bank_of(CueSpec::local(beep(1000.0)));
    let mut sim = hosted_game(&bank, &[0.0, 1.0, 2.0]);
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([1, 0, 0]).owned_by(B)));
    sim.everywhere(|audio| audio.play(throw.on(THING).key(1)));
    within(sim.tape(B, 1.0).once(0.2), 0.0..0.001);
    assert!(sim.tape(A, 1.0).is_silent() && sim.tape(C, 1.0).is_silent());
    assert_eq!(sim.client(C).play(throw.on(THING)), Outcome::Refused(Reason::NotOwner));
}

#[test]
fn menu_clicks_stay_with_whoever_clicked() {
    let (bank, click) = bank_of(CueSpec::local(beep(1000.0)));
    let mut sim = hosted_game(&bank, &[0.0, 3.0]);
    sim.client(A).play(click);
    sim.until(1.0);
    sim.client(B).play(click);
    within(sim.tape(A, 2.0).once(0.2), 0.0..0.001);
    within(sim.tape(B, 2.0).once(0.2), 1.0..1.001);
}

#[test]
fn the_server_sends_a_local_cue_to_the_player_that_it_names() {
    let (bank, marker) = bank_of(CueSpec::local(beep(1000.0)));
    let mut sim = game(&bank, &[0.0, 3.0]);
    assert_eq!(sim.server().play(marker), Outcome::Refused(Reason::NoOwner));
    sim.server().play(marker.to(B));
    sim.tape(B, 1.0).once(0.2);
    assert!(sim.tape(A, 1.0).is_silent());
}

#[test]
fn the_owner_hears_first_person_and_others_third_person() {
    let (bank, fire) = bank_of(CueSpec::spatial(beep(1000.0)).owner_sound(beep(2000.0)));
    let mut sim = game(&bank, &[0.0, 6.0]);
    sim.server().play(fire.on(body(A)));
    let (owner, other) = (sim.tape(A, 1.0), sim.tape(B, 1.0));
    let [left, right] = owner.ears(2000.0, 0.15, 0.25);
    assert!(left > 0.2 && left == right && owner.lacks(1000.0, 0.15, 0.25));
    let [left, right] = other.ears(1000.0, 0.15, 0.25);
    assert!(left > 0.1 && left > 2.0 * right && other.lacks(2000.0, 0.15, 0.25));
}

#[test]
fn a_call_on_the_emitter_of_another_stays_on_that_client() {
    let (bank, horn) = bank_of(CueSpec::spatial(beep(1000.0)).trigger(Trigger::Owner));
    let mut sim = game(&bank, &[0.0, 2.0, 4.0]);
    sim.client(B).spawn(body(A), Emitter::at([0, 0, 0]).owned_by(A));
    sim.client(B).play(horn.on(body(A)));
    within(sim.tape(B, 1.0).once(0.2), 0.0..0.001);
    assert!(sim.tape(A, 1.0).is_silent() && sim.tape(C, 1.0).is_silent());
}

#[test]
fn a_cue_that_each_client_works_out_is_never_sent() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(1000.0)).trigger(Trigger::Each));
    let mut sim = game(&bank, &[0.0, 2.0]);
    assert_eq!(sim.server().play(step.on(body(A))), Outcome::Refused(Reason::WrongTrigger));
    sim.client(A).play(step.on(body(A)));
    sim.tape(A, 1.0).once(0.2);
    assert!(sim.tape(B, 1.0).is_silent());
    assert_eq!(sim.client(A).counters().sent, 0);
}

#[test]
fn a_stereo_file_is_still_placed() {
    let frames =
        (0..9600).flat_map(|frame| [0.25 * (frame as f32 * std::f32::consts::TAU / 48.0).sin(); 2]);
    let (bank, step) =
        bank_of(CueSpec::spatial(Sound::samples(48_000, 2, &frames.collect::<Vec<_>>())));
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(step.at([100, 0, 0]));
    assert!(sim.tape(A, 1.0).is_silent());
    sim.server().play(step.at([5, 0, 0]));
    let [left, right] = sim.tape(A, 2.0).ears(1000.0, 1.15, 1.25);
    assert!(right > 0.1 && right > 2.0 * left);
}

#[test]
fn an_announcer_is_equally_loud_wherever_a_player_runs() {
    let (bank, line) = bank_of(CueSpec::global(Sound::tone(1000.0, 3.0)));
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(line);
    for step in 1..=120 {
        sim.until(f64::from(step) / 60.0);
        sim.stand(A, [f64::from(step) * 2.0, 0.0, 0.0]);
    }
    let tape = sim.tape(A, 3.0);
    within(tape.level(1000.0, 2.5, 2.9) / tape.level(1000.0, 0.2, 0.6), 0.999..1.001);
}

#[test]
fn a_lobby_hears_global_cues_and_nothing_spatial() {
    let mut bank = Bank::new();
    let line = bank.add("line", CueSpec::global(beep(1000.0))).unwrap();
    let bang = bank.add("bang", CueSpec::spatial(beep(2000.0))).unwrap();
    let mut sim = game(&bank, &[]);
    sim.join(A);
    sim.until(1.0);
    sim.server().play(line);
    sim.everywhere(|audio| audio.play(bang.at([0, 0, 0])));
    let tape = sim.tape(A, 2.0);
    within(tape.once(0.2), 1.0..1.2);
    assert!(tape.lacks(2000.0, 1.15, 1.25));
}

#[test]
fn a_sound_on_a_body_that_has_gone_is_refused_and_never_at_the_origin() {
    let (bank, death) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0, 497.0]);
    sim.server().spawn(THING, Emitter::at([500, 0, 0]));
    sim.server().play(death.on(THING));
    sim.server().despawn(THING);
    sim.until(0.1);
    assert_eq!(sim.server().play(death.on(THING)), Outcome::Refused(Reason::UnknownEmitter));
    assert_eq!(sim.server().play(death.at([f64::NAN; 3])), Outcome::Refused(Reason::BadNumber));
    sim.tape(B, 1.0).once(0.2);
    assert!(sim.tape(A, 1.0).is_silent());
}

#[test]
fn dedicated_and_listen_servers_give_the_same_result() {
    let mut bank = Bank::new();
    let takes = |spec: CueSpec<Spatial>| spec.sound(beep(700.0)).sound(beep(900.0)).pitch(0.9, 1.1);
    let fire =
        bank.add("fire", takes(CueSpec::spatial(beep(500.0))).owner_sound(beep(1500.0))).unwrap();
    let taunt =
        bank.add("taunt", takes(CueSpec::spatial(beep(600.0))).trigger(Trigger::Owner)).unwrap();
    let reload = bank.add("reload", CueSpec::local(beep(800.0))).unwrap();
    let radio = bank.add("radio", CueSpec::global(beep(1100.0)).audience(Audience::Team)).unwrap();

    let accounts =
        [game(&bank, &[0.0, 5.0, 60.0]), hosted_game(&bank, &[0.0, 5.0, 60.0])].map(|mut sim| {
            for (turn, player) in [A, B, C, A, B].into_iter().enumerate() {
                // The same gameplay code runs on the player's machine and, if that is another, the server.
                let act = |audio: &mut Cuecast| {
                    audio.play(fire.on(body(player)).key(turn as u64));
                    audio.play(taunt.on(body(player)));
                    audio.play(reload.on(body(player)));
                    audio.play(radio.on(body(player)));
                };
                act(sim.client(player));
                if sim.server().player() != Some(player) {
                    sim.run_for(0.05);
                    act(sim.server());
                }
                sim.until(1.0 + turn as f64);
            }
            [A, B, C].map(|player| {
                let describe = |heard: &cuecast_sim::Heard| {
                    let (turn, metres) =
                        (heard.called_at_s.floor(), heard.distance_m.map(f32::round));
                    format!(
                        "{turn} {} {} {} {} {metres:?}",
                        heard.cue, heard.first_person, heard.take, heard.pitch
                    )
                };
                let mut heard: Vec<String> = sim.heard(player).iter().map(describe).collect();
                heard.sort();
                heard
            })
        });
    assert_eq!(accounts[0].each_ref().map(Vec::len), [12, 12, 4]);
    assert_eq!(accounts[0], accounts[1]);
}

#[test]
fn a_solo_game_plays_at_once_even_before_its_first_update() {
    let (bank, ping) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut audio =
        Setup::new(&bank).output(Output::Offline { rate_hz: 48_000, channels: 2 }).solo();
    audio.set_listener([0, 0, 0]);
    audio.play(ping.at([3, 0, 0]));
    for frame in 0..60 {
        audio.update(std::time::Duration::from_secs_f64(86_400.0 + f64::from(frame) / 60.0));
    }
    let mut samples = vec![0.0; 2 * 48_000];
    audio.take_renderer().unwrap().render(&mut samples);
    within(Tape(samples.as_chunks().0.to_vec()).once(0.2), 0.0..0.001);
}

#[test]
fn looking_a_cue_up_as_the_wrong_kind_or_name_says_so() {
    let (bank, cue) = bank_of(CueSpec::spatial(beep(1000.0)));
    assert_eq!(bank.spatial("cue").unwrap(), cue);
    assert_eq!(
        bank.global("cue").unwrap_err().to_string(),
        "cue `cue` is spatial, and was looked up as global"
    );
    assert!(bank.spatial("cues").unwrap_err().to_string().contains("did you mean `cue`"));
}
