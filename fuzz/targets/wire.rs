//! Feeds arbitrary datagrams to the decoders, and to a connected server and client.
//!
//! `scripts/fuzz` runs it.

#![no_main]

use std::time::Duration;

use cuecast::{Bank, CueSpec, Emitter, EmitterId, Output, Peer, PlayerId, Setup, Sound, Trigger};
use cuecast_shared::wire::{Channel, Session, down, up};

const PLAYER: PlayerId = PlayerId(1);
const SESSION: u64 = 5;
/// The session, sequence number and stamp, which the fuzzer would be slow to guess.
const PREFIX_BYTES: usize = 7;

libfuzzer_sys::fuzz_target!(|datagrams: Vec<(u8, &[u8])>| {
    let mut bank = Bank::new();
    let spec = || CueSpec::spatial(Sound::tone(1000.0, 0.002)).trigger(Trigger::Owner);
    let shot = bank.add("shot", spec()).expect("the cue is valid");
    let hum = bank.add("hum", spec().looped()).expect("the cue is valid");
    let setup = Setup::new(&bank).output(Output::Commands).session_seed(SESSION);
    let setup = setup.trust_clients(datagrams.len().is_multiple_of(2)).replays(true).trace(true);
    let (mut server, mut client) = (setup.clone().dedicated(), setup.client(PLAYER));
    for audio in [&mut server, &mut client] {
        audio.set_listeners(PLAYER, &[[0, 0, 0].into()]);
        audio.spawn(EmitterId(1), Emitter::at([1, 0, 0]).owned_by(PLAYER));
        audio.play(shot.on(EmitterId(1)));
        audio.play(hum.on(EmitterId(1)).key(1));
    }
    let (_, hello) = client.poll_datagram().expect("a new client says hello");
    server.handle_datagram(Duration::ZERO, Peer::Player(PLAYER), &hello);

    let (mut now, mut channel) = (Duration::ZERO, Channel::default());
    channel.send(0.0);
    for (wait, body) in datagrams {
        // On their own, the decoders need only not panic.
        let _ = (up::read(body), down::read(body));
        now += Duration::from_millis(4 * u64::from(wait));
        let mut datagram =
            up::Body::default().write(Session::new(SESSION), &channel.send(now.as_secs_f64()));
        datagram.truncate(if wait == u8::MAX { 0 } else { PREFIX_BYTES });
        datagram.extend(body);
        server.handle_datagram(now, Peer::Player(PLAYER), &datagram);
        client.handle_datagram(now, Peer::Server, &datagram);
        server.update(now);
        client.update(now);
        while let Some((_, reply)) = server.poll_datagram() {
            assert!(down::read(&reply).is_ok(), "the server wrote what no client can read");
        }
        while let Some((_, reply)) = client.poll_datagram() {
            assert!(up::read(&reply).is_ok(), "the client wrote what no server can read");
        }
    }
});
