//! A machine can say how long a playing sound is, and how far it has got.

use crate::kit::*;

#[test]
fn the_position_is_what_each_player_hears_and_the_server_knows_it_too() {
    let (bank, song) = bank_of(CueSpec::spatial(scale(6)));
    let mut sim = game(&bank, &[0.0]);
    sim.server().spawn(THING, Emitter::at([0, 0, -2]));
    assert_eq!(sim.server().playing(song.on(THING)), None);
    sim.server().play(song.on(THING));
    sim.until(1.0);
    sim.join(B);
    sim.stand(B, [0.0; 3]);
    sim.until(2.5);
    within(sim.server().playing(song.on(THING)).unwrap().position_s, 2.499..2.501);
    let told = [A, B].map(|player| sim.client(player).playing(song.on(THING)).unwrap());
    for (player, playing) in [A, B].into_iter().zip(told) {
        let heard_s = 3.0 - (sim.tape(player, 3.5).reaches(3) - 2.5);
        within(playing.position_s - heard_s, -0.005..0.005);
        assert_eq!((playing.length_s, playing.is_paused), (6.0, false));
    }

    sim.server().change(song.on(THING), Change::Seek(5.0));
    sim.server().change(song.on(THING), Change::Pause);
    sim.until(4.5);
    sim.everywhere(|audio| {
        let playing = audio.playing(song.on(THING)).unwrap();
        assert_eq!((playing.position_s, playing.is_paused), (5.0, true));
    });
    sim.server().change(song.on(THING), Change::Resume);
    sim.until(5.8);
    sim.everywhere(|audio| assert_eq!(audio.playing(song.on(THING)), None));
}

#[test]
fn the_length_is_the_picked_take_s_and_a_key_names_one_play() {
    let spec = CueSpec::global(Sound::tone(500.0, 1.0)).sound(Sound::tone(1000.0, 3.0));
    let (bank, line) = bank_of(spec.pitch(2.0, 2.0));
    let mut sim = game(&bank, &[0.0]);
    for key in 0..8 {
        sim.server().play(line.everywhere().key(key));
    }
    sim.until(0.3);
    let lengths: Vec<f64> = sim.heard(A).iter().map(|heard| [1.0, 3.0][heard.take]).collect();
    assert!(lengths.contains(&1.0) && lengths.contains(&3.0));
    for (until_s, shortest_s) in [(0.3, 1.0), (1.0, 3.0)] {
        sim.until(until_s);
        sim.everywhere(|audio| {
            for (key, &length_s) in (0..).zip(&lengths) {
                let told = audio.playing(line.everywhere().key(key)).map(|it| it.length_s);
                assert_eq!(told, Some(length_s).filter(|&it| it >= shortest_s));
            }
            within(audio.playing(line).unwrap().position_s / 2.0, until_s - 0.15..until_s + 0.01);
        });
    }
}
