//! Who gets in, and what somebody who sees the traffic can do with it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use cuecast_net::limits::{DOUBT, IDLE_TIMEOUT};
use cuecast_net::{Event, Key, Refusal, Token, UdpClient, UdpServer};
use cuecast_shared::Status;
use cuecast_shared::wire::VERSION;

use crate::rig::{KEY, PLAYER, Rig, TICK, greet, server, settle, socket, token, tomorrow};

fn try_with(server: &mut UdpServer, token: Option<&Token>) -> Status {
    let (address, now) = (server.local_addr(), Duration::ZERO);
    let client = match token {
        Some(token) => UdpClient::connect_with_token(address, token, now),
        None => UdpClient::connect(address, PLAYER, now),
    };
    greet(server, client.unwrap(), now).status()
}

fn record(rig: &mut Rig) -> Rc<RefCell<Vec<Vec<u8>>>> {
    let tape = Rc::new(RefCell::new(Vec::new()));
    let recording = Rc::clone(&tape);
    rig.copies = Box::new(move |datagram| {
        recording.borrow_mut().push(datagram.to_vec());
        1
    });
    tape
}

#[test]
fn both_ends_learn_why_a_token_is_refused() {
    let edited = |token: Token, from, to| token.reveal().replace(from, to).parse().ok();
    for (token, refusal) in [
        (None, Refusal::TokenInvalid),
        (Some(Key::generate().player_token(PLAYER, tomorrow())), Refusal::TokenInvalid),
        (Some(KEY.for_match("other").player_token(PLAYER, tomorrow())), Refusal::TokenInvalid),
        (edited(token(PLAYER), ".player.7.", ".player.8."), Refusal::TokenInvalid),
        (edited(token(PLAYER), ".player.7.", ".player.7.9"), Refusal::TokenInvalid),
        (edited(KEY.authority_token(tomorrow()), "authority", "player.0"), Refusal::TokenInvalid),
        (Some(KEY.player_token(PLAYER, SystemTime::now())), Refusal::TokenExpired),
    ] {
        let mut server = server();
        assert_eq!(try_with(&mut server, token.as_ref()), refusal.into());
        assert!(matches!(server.poll_event(), Some(Event::Refused(_, why)) if why == refusal));
    }
}

#[test]
fn a_server_with_no_key_takes_only_clients_with_no_token() {
    let mut server = UdpServer::bind("127.0.0.1:0".parse().unwrap(), None).unwrap();
    assert_eq!(try_with(&mut server, None), Status::Connected);
    let state = try_with(&mut server, Some(&token(PLAYER)));
    assert_eq!(state, Status::TokenInvalid);
}

#[test]
fn both_ends_learn_that_their_versions_differ() {
    let mut rig = Rig::connecting();
    let (mut datagram, other) = ([0; 2048], VERSION + 1);
    // The relay stands in for another version, in each direction.
    for to in [rig.server.local_addr(), rig.client.local_addr()] {
        settle();
        let length = rig.relay.recv(&mut datagram).unwrap();
        datagram[5..7].copy_from_slice(&other.to_le_bytes());
        rig.relay.send_to(&datagram[..length], to).unwrap();
        settle();
        rig.server.receive(rig.now);
        rig.client.receive(rig.now);
    }
    let (relay, refusal) = (rig.relay.local_addr().unwrap(), Refusal::WrongVersion(other));
    assert_eq!(rig.server.poll_event(), Some(Event::Refused(relay, refusal)));
    assert_eq!(rig.client.status(), refusal.into());
}

#[test]
fn a_client_whose_address_changes_gets_back_in_with_the_same_token() {
    let mut rig = Rig::connected();
    let (old, new) = (rig.relay.local_addr().unwrap(), socket());
    let mut datagram = [0; 2048];
    for _ in 0..2 * DOUBT.as_millis() / TICK.as_millis() {
        rig.now += TICK;
        rig.client.flush();
        rig.server.flush();
        settle();
        while let Ok((length, from)) = rig.relay.recv_from(&mut datagram) {
            if from == rig.client.local_addr() {
                new.send_to(&datagram[..length], rig.server.local_addr()).unwrap();
            }
        }
        while let Ok(length) = new.recv(&mut datagram) {
            rig.relay.send_to(&datagram[..length], rig.client.local_addr()).unwrap();
        }
        settle();
        rig.server.receive(rig.now);
        rig.client.receive(rig.now);
    }
    assert_ne!(old, new.local_addr().unwrap());
    assert_eq!(rig.client.status(), Status::Connected);
    let events: Vec<_> = std::iter::from_fn(|| rig.server.poll_event()).collect();
    assert_eq!(events, [Event::Left(PLAYER), Event::Joined(PLAYER)]);
}

#[test]
fn neither_a_payload_nor_a_secret_crosses_in_clear() {
    let (mut rig, token) = (Rig::connecting(), token(PLAYER));
    rig.copies = Box::new(|_| 0);
    rig.forward();
    let tape = record(&mut rig);
    rig.client =
        UdpClient::connect_with_token(rig.relay.local_addr().unwrap(), &token, rig.now).unwrap();
    rig.run(TICK * 10);
    assert_eq!(std::mem::take(&mut rig.events), [Event::Joined(PLAYER)]);
    rig.assert_carries(b"behind the door");

    let wire = hex::encode(tape.take().concat());
    let last_word = |text: String| text.rsplit(['.', '-']).next().unwrap().to_owned();
    for secret in
        [hex::encode("behind the door"), last_word(token.reveal()), last_word(KEY.reveal())]
    {
        assert!(!wire.contains(&secret));
    }
}

#[test]
fn a_recorded_connection_is_worthless_to_the_same_server_or_a_restarted_one() {
    let mut rig = Rig::connecting();
    let tape = record(&mut rig);
    rig.run(TICK * 10);
    rig.client.send(b"fire");
    rig.run(TICK * 2);
    assert_eq!(rig.events, [Event::Joined(PLAYER), Event::Datagram(PLAYER, b"fire".into())]);
    let (now, tape) = (rig.now + IDLE_TIMEOUT * 2, tape.take());
    rig.server.receive(now);
    assert_eq!(rig.server.poll_event(), Some(Event::Left(PLAYER)));

    for mut server in [rig.server, server()] {
        for datagram in &tape {
            rig.relay.send_to(datagram, server.local_addr()).unwrap();
            settle();
            server.receive(now);
        }
        assert_eq!(server.poll_event(), None);
    }
}
