//! Carries the machine's datagrams on one channel of the game's renet connection.

use bevy_ecs::prelude::*;
use bevy_renet::renet::ServerEvent;
use bevy_renet::{RenetClient, RenetServer, RenetServerEvent};
use bevy_time::{Real, Time};
use cuecast::{Peer, PlayerId};

use crate::Audio;

#[derive(Resource)]
pub(crate) struct Channel(pub u8);

pub(crate) fn receive(
    mut audio: ResMut<Audio>,
    channel: Res<Channel>,
    time: Res<Time<Real>>,
    server: Option<ResMut<RenetServer>>,
    client: Option<ResMut<RenetClient>>,
) {
    let is_connected = client.as_ref().is_some_and(|client| client.is_connected());
    if std::mem::replace(&mut audio.was_connected, is_connected) && !is_connected {
        audio.machine().disconnect();
    }
    if let Some(mut server) = server {
        for id in server.clients_id() {
            while let Some(bytes) = server.receive_message(id, channel.0) {
                audio.machine().handle_datagram(time.elapsed(), Peer::Player(PlayerId(id)), &bytes);
            }
        }
    }
    if let Some(mut client) = client {
        while let Some(bytes) = client.receive_message(channel.0) {
            audio.machine().handle_datagram(time.elapsed(), Peer::Server, &bytes);
        }
    }
}

pub(crate) fn send(
    mut audio: ResMut<Audio>,
    channel: Res<Channel>,
    mut server: Option<ResMut<RenetServer>>,
    mut client: Option<ResMut<RenetClient>>,
) {
    while let Some((to, bytes)) = audio.machine().poll_datagram() {
        match (to, &mut server, &mut client) {
            (Peer::Player(PlayerId(id)), Some(server), _) if server.is_connected(id) => {
                server.send_message(id, channel.0, bytes)
            }
            (Peer::Server, _, Some(client)) if client.is_connected() => {
                client.send_message(channel.0, bytes)
            }
            _ => {}
        }
    }
}

pub(crate) fn part(event: On<RenetServerEvent>, audio: Option<ResMut<Audio>>) {
    if let (&ServerEvent::ClientDisconnected { client_id, .. }, Some(mut audio)) = (&event.0, audio)
    {
        audio.machine().remove_player(PlayerId(client_id));
    }
}
