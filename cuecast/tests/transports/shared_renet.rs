//! One renet connection that carries both the game's channels and Cuecast's.

use std::iter;

use cuecast::{Peer, PlayerId, renet2};
use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer};

use crate::duel::{self, GUEST, TICK, TICKS};

const AUDIO: u8 = 3;

#[test]
fn shots_and_the_games_own_messages_share_a_renet_connection() {
    let mut config = ConnectionConfig::default();
    renet2::add_channel(&mut config, AUDIO).unwrap();
    let (mut server, mut client) = (RenetServer::new(config.clone()), RenetClient::new(config));
    server.add_connection(GUEST.0);
    client.set_connected();
    let (mut inputs, mut snapshots) = (Vec::new(), Vec::new());

    duel::play_over(|now, host, guest| {
        server.update(TICK);
        client.update(TICK);
        client.send_message(DefaultChannel::ReliableOrdered, format!("input {now:?}"));
        server.send_message(GUEST.0, DefaultChannel::Unreliable, format!("snapshot {now:?}"));
        while let Some((Peer::Server, datagram)) = guest.poll_datagram() {
            client.send_message(AUDIO, datagram);
        }
        while let Some((Peer::Player(player), datagram)) = host.poll_datagram() {
            server.send_message(player.0, AUDIO, datagram);
        }

        for packet in client.get_packets_to_send() {
            server.process_packet_from(&packet, GUEST.0).unwrap();
        }
        for packet in server.get_packets_to_send(GUEST.0).unwrap() {
            client.process_packet(&packet);
        }

        for id in server.clients_id() {
            inputs.extend(iter::from_fn(|| {
                server.receive_message(id, DefaultChannel::ReliableOrdered)
            }));
            while let Some(datagram) = server.receive_message(id, AUDIO) {
                host.handle_datagram(now, Peer::Player(PlayerId(id)), &datagram);
            }
        }
        snapshots.extend(iter::from_fn(|| client.receive_message(DefaultChannel::Unreliable)));
        while let Some(datagram) = client.receive_message(AUDIO) {
            guest.handle_datagram(now, Peer::Server, &datagram);
        }
    });

    let every =
        |kind| (0..TICKS).map(|tick| format!("{kind} {:?}", TICK * tick)).collect::<Vec<_>>();
    assert_eq!(inputs, every("input"));
    assert_eq!(snapshots, every("snapshot"));
}
