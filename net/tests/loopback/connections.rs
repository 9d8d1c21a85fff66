//! Joining, leaving and timing out.

use std::time::Duration;

use cuecast_net::limits::{CONNECT_TIMEOUT, IDLE_TIMEOUT, MAX_CLIENTS};
use cuecast_net::{ClientState, EndReason, Error, Event, ServerOptions, UdpClient, UdpServer};
use cuecast_shared::PlayerId;

use crate::rig::{PLAYER, Rig, TICK, join, settle};

fn bind(address: &str, max_clients: usize) -> Result<UdpServer, Error> {
    UdpServer::bind(address.parse().unwrap(), ServerOptions { max_clients, ..Default::default() })
}

#[test]
fn a_loopback_server_is_joined_from_loopback_in_both_families() {
    for address in ["127.0.0.1:0", "[::1]:0"] {
        if std::net::UdpSocket::bind(address).is_err() {
            eprintln!("skipped: this machine cannot bind {address}");
            continue;
        }
        let mut server = bind(address, 1).unwrap();
        let client = join(&mut server, PLAYER, Duration::ZERO);
        assert_eq!(client.state(), ClientState::Connected);
        assert_eq!(client.local_addr().ip(), server.local_addr().ip());
    }
}

#[test]
fn a_new_client_joins_a_server_that_has_been_up_for_a_year() {
    let mut server = bind("127.0.0.1:0", 1).unwrap();
    let client = join(&mut server, PLAYER, Duration::from_secs(365 * 86_400));
    assert_eq!(client.state(), ClientState::Connected);
}

#[test]
fn a_busy_port_says_so() {
    let first = bind("127.0.0.1:0", 1).unwrap();
    let error = bind(&first.local_addr().to_string(), 1).err().unwrap();
    assert!(error.to_string().contains("already in use"), "{error}");
}

#[test]
fn a_client_limit_out_of_range_is_an_error() {
    assert!(bind("127.0.0.1:0", MAX_CLIENTS).is_ok());
    for limit in [0, MAX_CLIENTS + 1] {
        assert!(matches!(bind("127.0.0.1:0", limit), Err(Error::MaxClients(_))));
    }
}

#[test]
fn a_full_server_refuses_until_somebody_leaves() {
    let mut server = bind("127.0.0.1:0", 1).unwrap();
    let first = join(&mut server, PlayerId(1), Duration::ZERO);
    let second = join(&mut server, PlayerId(2), Duration::ZERO);
    assert_eq!(second.state(), ClientState::Ended(EndReason::ServerFull));
    drop(first);
    assert_eq!(join(&mut server, PlayerId(2), Duration::ZERO).state(), ClientState::Connected);
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let mut rig = Rig::connecting(ServerOptions::default());
    rig.copies = Box::new(|_| 0);
    rig.run(CONNECT_TIMEOUT);
    assert_eq!(rig.client.state(), ClientState::Connecting);
    rig.step(TICK);
    assert_eq!(rig.client.state(), ClientState::Ended(EndReason::NoAnswer));
}

#[test]
fn a_join_survives_the_loss_of_any_one_datagram_while_the_server_streams() {
    for lost in 1..=5 {
        let mut rig = Rig::connecting(ServerOptions::default());
        let mut seen = 0;
        rig.copies = Box::new(move |_| {
            seen += 1;
            usize::from(seen != lost)
        });
        for _ in 0..100 {
            rig.server.send(PLAYER, b"state");
            rig.step(TICK);
        }
        assert_eq!(rig.events, [Event::Connected(PLAYER)], "lost datagram {lost}");
        assert!(!rig.received.is_empty(), "lost datagram {lost}");
    }
}

#[test]
fn an_abandoned_handshake_does_not_block_its_address() {
    let mut rig = Rig::connecting(ServerOptions::default());
    rig.step(TICK);
    rig.copies = Box::new(|_| 0);
    rig.run(IDLE_TIMEOUT + TICK * 10);
    rig.copies = Box::new(|_| 1);
    rig.client = UdpClient::connect(rig.relay.local_addr().unwrap(), PlayerId(8), rig.now).unwrap();
    rig.run(TICK * 100);
    assert_eq!(rig.events, [Event::Connected(PlayerId(8))]);
}

#[test]
fn both_ends_time_out_when_the_link_is_cut_though_the_token_has_no_timeout() {
    let mut rig = Rig::connected();
    rig.copies = Box::new(|_| 0);
    rig.run(IDLE_TIMEOUT - TICK * 20);
    assert_eq!((rig.client.state(), rig.events.len()), (ClientState::Connected, 0));
    rig.run(TICK * 40);
    assert_eq!(rig.client.state(), ClientState::Ended(EndReason::TimedOut));
    assert_eq!(rig.events, [Event::Disconnected(PLAYER)]);
}

#[test]
fn a_player_who_crashed_gets_back_in() {
    let mut rig = Rig::connected();
    assert_eq!(join(&mut rig.server, PLAYER, rig.now).state(), ClientState::Connected);
    assert_eq!(rig.server.poll_event(), Some(Event::Disconnected(PLAYER)));
    assert_eq!(rig.server.poll_event(), Some(Event::Connected(PLAYER)));
}

#[test]
fn last_words_arrive_before_a_disconnect_from_either_end() {
    let mut rig = Rig::connected();
    rig.server.send(PLAYER, b"kicked");
    rig.server.disconnect(PLAYER);
    rig.run(TICK * 2);
    assert_eq!(rig.received, [b"kicked"]);
    assert_eq!(rig.client.state(), ClientState::Ended(EndReason::ClosedByServer));
    assert_eq!(rig.events, [Event::Disconnected(PLAYER)]);

    let mut rig = Rig::connected();
    rig.client.send(b"bye");
    rig.client.disconnect();
    rig.run(TICK * 2);
    assert_eq!(rig.events, [Event::Datagram(PLAYER, b"bye".into()), Event::Disconnected(PLAYER)]);
    assert_eq!(rig.server.counters().junk_dropped, 0);
}

#[test]
fn a_shutdown_tells_every_client() {
    let mut server = bind("127.0.0.1:0", 3).unwrap();
    let clients = [1, 2, 3].map(|id| join(&mut server, PlayerId(id), Duration::ZERO));
    server.shutdown();
    settle();
    for mut client in clients {
        client.receive(TICK * 100);
        assert_eq!(client.state(), ClientState::Ended(EndReason::ClosedByServer));
    }
}
