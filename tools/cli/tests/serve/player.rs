//! A game's client, as a process of its own.

use std::net::SocketAddr;
use std::sync::mpsc::TryRecvError;
use std::time::{Duration, Instant};
use std::{env, thread};

use cuecast::{Bank, Emitter, EmitterId, Output, PlayerId, Setup, udp};

use crate::game::{BLOCK_FRAMES, CUES, RATE_HZ, is_audible, levels, write_wav};
use crate::process::orders;

/// It is player 1's, and stands 2 m to their left and 2 m to the right of player 2.
pub const GUN: EmitterId = EmitterId(7);
pub const GUN_AT: [f64; 3] = [0.0; 3];

pub fn place(player: PlayerId) -> [f64; 3] {
    [if player.0 == 1 { 2.0 } else { -2.0 }, 0.0, 0.0]
}

/// Plays on the gun each cue that it is told to, until it is told `quit`, and then writes
/// `NAME.wav`. Whenever either changes, it prints `STATUS: [THE CUES IN ITS OUTPUT]`.
pub fn be_a_player(name: &str, server: SocketAddr) {
    let (me, bank) = (PlayerId(name.parse().unwrap()), Bank::load("bank.toml").unwrap());
    let output = Output::Offline { rate_hz: RATE_HZ, channels: 2 };
    let mut audio = Setup::new(&bank).output(output).client(me);
    let mut renderer = audio.take_renderer().unwrap();
    audio.set_listener(place(me));
    if me.0 == 1 {
        audio.spawn(GUN, Emitter::at(GUN_AT).owned_by(me));
    }
    let mut socket = match &env::var("CUECAST_TOKEN").unwrap()[..] {
        "" => udp::Client::connect(server, &audio),
        token => udp::Client::connect_with_token(server, &audio, &token.parse().unwrap()),
    }
    .unwrap();
    socket.update(&mut audio, Duration::ZERO);

    let (orders, clock) = (orders(), Instant::now());
    let (mut samples, mut examined, mut said) = (Vec::new(), 0, String::new());
    loop {
        thread::sleep(Duration::from_millis(10));
        let now = clock.elapsed();
        socket.update(&mut audio, now);
        let frames = ((now.as_secs_f64() * f64::from(RATE_HZ)) as usize).saturating_sub(256);
        let recorded = samples.len();
        samples.resize(2 * frames, 0.0);
        renderer.render(&mut samples[recorded..]);

        for block in samples[examined..].chunks_exact(2 * BLOCK_FRAMES) {
            let cues = CUES.map(|it| it.0).into_iter().filter(|cue| is_audible(levels(block, cue)));
            let state = format!("{}: [{}]", audio.status(), Vec::from_iter(cues).join(" "));
            if state != said {
                println!("{state}");
            }
            (said, examined) = (state, examined + block.len());
        }
        match orders.try_recv().as_deref() {
            Ok("quit") | Err(TryRecvError::Disconnected) => break,
            Ok(cue) => drop(audio.play(bank.spatial(cue).unwrap().on(GUN))),
            Err(TryRecvError::Empty) => {}
        }
    }
    write_wav(format!("{name}.wav").as_ref(), 2, samples);
}
