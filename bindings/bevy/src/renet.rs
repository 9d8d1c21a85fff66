//! Carries the machine's datagrams on one channel of the game's renet connection.

use std::collections::BTreeSet;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_renet::renet::ServerEvent;
use bevy_renet::{RenetClient, RenetSend, RenetServer, RenetServerEvent};
use bevy_time::{Real, Time};
use cuecast::{Peer, PlayerId};

use crate::{Audio, CuecastSystems, SoundEmitter, audio, listeners};

#[derive(Resource)]
struct Channel(u8);

/// What one machine has seen of its connections.
#[derive(Default)]
pub(crate) struct Link {
    was_connected: bool,
    /// The players who have been cut off, and may come back.
    lost: BTreeSet<PlayerId>,
}

pub(crate) fn build(app: &mut App, channel: u8) {
    let systems = (receive.before(listeners::place), (forget, send).chain().after(audio::update));
    app.insert_resource(Channel(channel))
        .configure_sets(PostUpdate, CuecastSystems.before(RenetSend))
        .add_systems(PostUpdate, systems.in_set(CuecastSystems))
        .add_observer(on_server_event);
}

fn receive(
    mut audio: ResMut<Audio>,
    channel: Res<Channel>,
    time: Res<Time<Real>>,
    server: Option<ResMut<RenetServer>>,
    client: Option<ResMut<RenetClient>>,
) {
    let is_connected = client.as_ref().is_some_and(|client| client.is_connected());
    if std::mem::replace(&mut audio.link.was_connected, is_connected) && !is_connected {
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

fn send(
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

fn on_server_event(event: On<RenetServerEvent>, audio: Option<ResMut<Audio>>) {
    let Some(mut audio) = audio else { return };
    match event.0 {
        ServerEvent::ClientConnected { client_id } => {
            audio.link.lost.remove(&PlayerId(client_id));
        }
        ServerEvent::ClientDisconnected { client_id, .. } => {
            audio.machine().disconnect_player(PlayerId(client_id));
            audio.link.lost.insert(PlayerId(client_id));
        }
    }
}

/// Forgets each lost player once no entity names them.
fn forget(mut audio: ResMut<Audio>, emitters: Query<&SoundEmitter>) {
    let is_named = |player: &PlayerId| {
        audio.listening.contains(player) || emitters.iter().any(|it| it.owner == Some(*player))
    };
    let gone: Vec<_> = audio.link.lost.iter().copied().filter(|it| !is_named(it)).collect();
    for player in gone {
        audio.link.lost.remove(&player);
        audio.machine().remove_player(player);
    }
}
