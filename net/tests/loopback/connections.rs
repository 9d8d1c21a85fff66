//! Joining, leaving and timing out.

use std::time::Duration;

use cuecast_net::limits::{ANSWER_TIMEOUT, DOUBT, IDLE_TIMEOUT, RETRY};
use cuecast_net::{Event, Farewell, UdpClient, UdpServer};
use cuecast_shared::{PlayerId, Status};

use crate::rig::{KEY, PLAYER, Rig, TICK, join, server, settle, token};

#[test]
fn a_loopback_server_is_joined_from_loopback_in_both_families() {
    for address in ["127.0.0.1:0", "[::1]:0"] {
        if std::net::UdpSocket::bind(address).is_err() {
            eprintln!("skipped: this machine cannot bind {address}");
            continue;
        }
        let mut server = UdpServer::bind(address.parse().unwrap(), Some(&KEY)).unwrap();
        let client = join(&mut server, PLAYER, Duration::ZERO);
        assert_eq!(client.status(), Status::Connected);
        assert_eq!(client.local_addr().ip(), server.local_addr().ip());
    }
}

#[test]
fn a_new_client_joins_a_server_that_has_been_up_for_a_year() {
    let mut server = server();
    let client = join(&mut server, PLAYER, Duration::from_secs(365 * 86_400));
    assert_eq!(client.status(), Status::Connected);
}

#[test]
fn a_busy_port_says_so() {
    let first = server();
    let error = UdpServer::bind(first.local_addr(), None).err().unwrap();
    assert!(error.to_string().contains("already in use"), "{error}");
}

#[test]
fn a_client_of_a_full_server_is_told_so_and_gets_in_when_somebody_leaves() {
    let mut rig = Rig::connecting();
    rig.server.set_max_clients(1);
    let first = join(&mut rig.server, PlayerId(1), rig.now);
    rig.run(ANSWER_TIMEOUT * 3 / 2);
    assert_eq!(rig.client.status(), Status::ServerFull);
    drop(first);
    rig.run(RETRY + TICK * 10);
    assert_eq!(rig.client.status(), Status::Connected);
}

#[test]
fn a_client_says_that_there_is_no_answer_and_keeps_trying() {
    let mut rig = Rig::connecting();
    rig.copies = Box::new(|_| 0);
    rig.run(ANSWER_TIMEOUT);
    assert_eq!(rig.client.status(), Status::Connecting);
    rig.step(TICK);
    assert_eq!(rig.client.status(), Status::NoAnswer);
    rig.copies = Box::new(|_| 1);
    rig.run(RETRY + TICK * 10);
    assert_eq!(rig.client.status(), Status::Connected);
}

#[test]
fn a_join_survives_the_loss_of_any_one_datagram_while_the_server_streams() {
    for lost in 1..=5 {
        let mut rig = Rig::connecting();
        let mut seen = 0;
        rig.copies = Box::new(move |_| {
            seen += 1;
            usize::from(seen != lost)
        });
        for _ in 0..100 {
            rig.server.send(PLAYER, b"state");
            rig.step(TICK);
        }
        assert_eq!(rig.events, [Event::Joined(PLAYER)], "lost datagram {lost}");
        assert!(!rig.received.is_empty(), "lost datagram {lost}");
    }
}

#[test]
fn an_abandoned_handshake_does_not_block_its_address() {
    let mut rig = Rig::connecting();
    rig.step(TICK);
    let (relay, token) = (rig.relay.local_addr().unwrap(), token(PlayerId(8)));
    // The old client's farewell is lost.
    rig.copies = Box::new(|_| 0);
    rig.client = UdpClient::connect_with_token(relay, &token, rig.now).unwrap();
    rig.step(TICK);
    rig.copies = Box::new(|_| 1);
    rig.run(TICK * 100);
    assert_eq!(rig.events, [Event::Joined(PlayerId(8))]);
}

#[test]
fn both_ends_time_out_when_the_link_is_cut() {
    let mut rig = Rig::connected();
    rig.copies = Box::new(|_| 0);
    rig.run(IDLE_TIMEOUT - TICK * 20);
    assert_eq!((rig.client.status(), rig.events.len()), (Status::Connected, 0));
    rig.run(TICK * 40);
    assert_eq!(rig.client.status(), Status::NoAnswer);
    assert_eq!(rig.events, [Event::Left(PLAYER)]);
}

#[test]
fn a_player_who_joins_again_takes_their_own_place_even_on_a_full_server() {
    let mut rig = Rig::connected();
    rig.server.set_max_clients(1);
    let second = join(&mut rig.server, PLAYER, rig.now);
    assert_eq!(second.status(), Status::Connected);
    rig.run(RETRY * 3);
    assert_eq!(rig.events, [Event::Left(PLAYER), Event::Joined(PLAYER)]);
    assert_eq!(rig.client.status(), Status::Replaced);
}

#[test]
fn a_client_is_back_soon_after_its_server_is_killed_and_restarted() {
    let mut rig = Rig::connected();
    // A server that is killed says no farewell.
    std::mem::forget(std::mem::replace(&mut rig.server, server()));
    rig.run(DOUBT + TICK * 10);
    assert_eq!(std::mem::take(&mut rig.events), [Event::Joined(PLAYER)]);
    rig.assert_carries(b"again");
}

#[test]
fn an_outage_shorter_than_the_timeout_keeps_the_connection() {
    let mut rig = Rig::connected();
    rig.copies = Box::new(|_| 0);
    rig.run(DOUBT * 3);
    rig.copies = Box::new(|_| 1);
    rig.run(DOUBT);
    rig.assert_carries(b"the same one");
}

#[test]
fn last_words_arrive_before_a_disconnect_from_either_end() {
    let mut rig = Rig::connected();
    rig.server.send(PLAYER, b"kicked");
    rig.server.disconnect(PLAYER, Farewell::Kicked);
    rig.run(RETRY * 3);
    assert_eq!(rig.received, [b"kicked"]);
    assert_eq!(rig.client.status(), Status::Kicked);
    assert_eq!(rig.events, [Event::Left(PLAYER)]);

    let mut rig = Rig::connected();
    rig.client.send(b"bye");
    let nowhere = crate::rig::socket();
    rig.client = UdpClient::connect(nowhere.local_addr().unwrap(), PLAYER, rig.now).unwrap();
    rig.run(TICK * 2);
    assert_eq!(rig.events, [Event::Datagram(PLAYER, b"bye".into()), Event::Left(PLAYER)]);
    assert_eq!(rig.server.counters().junk_dropped, 0);
}

#[test]
fn a_shutdown_tells_every_client() {
    let mut server = server();
    let clients = [1, 2, 3].map(|id| join(&mut server, PlayerId(id), Duration::ZERO));
    drop(server);
    settle();
    for mut client in clients {
        client.receive(TICK * 100);
        assert_eq!(client.status(), Status::ShutDown);
    }
}
