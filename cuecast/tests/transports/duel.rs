//! A short match that needs traffic both ways, for any transport to carry.

use std::time::Duration;

use cuecast::{
    Bank, CueSpec, Cuecast, Emitter, EmitterId, Output, PlayerId, Setup, Sound, Trigger,
};

pub const HOST: PlayerId = PlayerId(0);
pub const GUEST: PlayerId = PlayerId(1);
pub const TICKS: u32 = 150;
pub const TICK: Duration = Duration::from_millis(20);

const RATE_HZ: u32 = 48_000;
const SAMPLES_PER_TICK: usize = 2 * 960;
const SHOT_S: f32 = 0.1;
/// The host fires in the second second, and the guest in the third.
const SHOTS: [(u32, PlayerId); 2] = [(60, HOST), (110, GUEST)];

/// Plays the match, and checks that each player heard each shot once and from the right side.
/// `carry` is given the time, the host and the guest before each update.
pub fn play_over(mut carry: impl FnMut(Duration, &mut Cuecast, &mut Cuecast)) {
    let (mut bank, sound) = (Bank::new(), Sound::tone(1000.0, SHOT_S));
    let shot = CueSpec::spatial(sound.clone()).owner_sound(sound).trigger(Trigger::Owner);
    let shot = bank.add("shot", shot).unwrap();
    let setup = Setup::new(&bank).output(Output::Offline { rate_hz: RATE_HZ, channels: 2 });
    let mut seats = [setup.clone().host(HOST), setup.client(GUEST)].map(|mut audio| {
        for (player, position) in [(HOST, [0, 0, 0]), (GUEST, [3, 0, 0])] {
            audio.spawn(EmitterId(player.0), Emitter::at(position).owned_by(player));
            audio.set_listeners(player, &[position.into()]);
        }
        let renderer = audio.take_renderer().unwrap();
        (audio, renderer, vec![0.0; TICKS as usize * SAMPLES_PER_TICK])
    });

    for tick in 0..TICKS {
        let [(host, ..), (guest, ..)] = &mut seats;
        carry(TICK * tick, host, guest);
        for (audio, renderer, samples) in &mut seats {
            audio.update(TICK * tick);
            if let Some(me) = audio.player().filter(|&me| SHOTS.contains(&(tick, me))) {
                audio.play(shot.on(EmitterId(me.0)));
            }
            if let Some(behind) = tick.checked_sub(2) {
                renderer.render(samples.chunks_mut(SAMPLES_PER_TICK).nth(behind as usize).unwrap());
            }
        }
    }

    let [host, guest] = seats.map(|(audio, _, samples)| {
        assert_eq!(audio.counters().junk_datagrams, 0);
        samples.chunks(2 * RATE_HZ as usize).map(shots_heard).collect::<Vec<_>>()
    });
    assert_eq!(host, [[0, 0], [1, 1], [0, 1]], "the host's ears, second by second");
    assert_eq!(guest, [[0, 0], [1, 0], [1, 1]], "the guest's ears, second by second");
}

/// The energy in the left and right ears, to the nearest whole shot.
fn shots_heard(samples: &[f32]) -> [u32; 2] {
    let one_shot = SHOT_S * RATE_HZ as f32 * 0.25 * 0.25 / 2.0;
    [0, 1].map(|ear| {
        let energy: f32 = samples[ear..].iter().step_by(2).map(|sample| sample * sample).sum();
        (energy / one_shot).round() as u32
    })
}
