//! A server on its own.

use std::fs;
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;

use crate::game::{ON_THE_LEFT, ON_THE_RIGHT, Recording, assert_near, game_folder, server_folder};
use crate::player::be_a_player;
use crate::process::{Process, all_say, cuecast, role};

const THIS_TEST: &str =
    "relay::a_players_sounds_reach_another_once_and_both_come_back_after_a_restart";

/// A player's process, for any test. With no key, its token is empty.
pub fn player(number: u64, server: SocketAddr, game: &Path, token: &str) -> Process {
    Process::act(THIS_TEST, &format!("{number} {server}"), game, token)
}

#[test]
fn a_players_sounds_reach_another_once_and_both_come_back_after_a_restart() {
    if let Some((name, server)) = role() {
        return be_a_player(&name, server);
    }
    let (packed, game) = (server_folder(), game_folder());
    let serve = |at: &str| {
        Process::start(cuecast(packed.path(), &format!("serve bank.pack --listen {at}")))
    };
    let mut server = serve("127.0.0.1:0");
    let address = server.port("players");
    let mut players = [1, 2].map(|number| player(number, address, game.path(), ""));
    all_say(&mut players, "connected: []");
    // A loop is state, so it arrives once the server has placed both players.
    players[0].tell("engine");
    all_say(&mut players, "connected: [engine]");

    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    let junk: [&[u8]; 4] = [b"", b"hello", &[0; 1078], &[0xff; 1400]];
    for datagram in junk {
        stranger.send_to(datagram, address).unwrap();
    }
    players[0].tell("shot");
    for text in ["[engine shot]", "[engine]"] {
        all_say(&mut players, text);
    }

    server.signal("TERM");
    assert_eq!(server.wait_for("junk datagrams dropped: "), junk.len().to_string());
    let log = server.finish(0);
    assert!(log.contains("player 1 joined") && log.contains("player 2 joined"), "{log}");
    assert!(!log.contains("not authenticated"), "{log}");
    all_say(&mut players, "the server has shut down: []");

    let _server = serve(&address.to_string());
    all_say(&mut players, "connected: []");
    players[0].tell("engine");
    all_say(&mut players, "connected: [engine]");

    for (mut player, (name, side)) in
        players.into_iter().zip([("1.wav", ON_THE_LEFT), ("2.wav", ON_THE_RIGHT)])
    {
        player.tell("quit");
        player.finish(0);
        let heard = Recording::read(&game.path().join(name));
        assert_near(heard.plays("shot"), side, name);
        assert_near(heard.peak("engine"), side, name);
    }
}

/// The players have no level, so it is the server that keeps the vault's sound in.
#[test]
fn a_levels_standing_sound_is_heard_only_on_its_side_of_a_wall() {
    let (packed, game) = (server_folder(), game_folder());
    let level = "format = 1
        mesh = [{ file = 'missing.obj', material = 'concrete' }]
        room.vault = { min = [1, -2, -2], max = [9, 2, 2], transmission = 0 }
        sound.inside = { cue = 'river', position = [4, 0, 0] }
        sound.outside = { cue = 'engine', position = [-4, 0, 0] }";
    fs::write(packed.path().join("vault.toml"), level).unwrap();
    let line = "serve bank.pack --level vault.toml --listen 127.0.0.1:0";
    let mut server = Process::start(cuecast(packed.path(), line));
    let address = server.port("players");
    let mut players = [1, 2].map(|number| player(number, address, game.path(), ""));
    players[0].wait_for("connected: [river]");
    players[1].wait_for("connected: [engine]");
    server.signal("TERM");
    all_say(&mut players, "the server has shut down: []");

    let expected = [("1.wav", ON_THE_RIGHT, [0.0; 2]), ("2.wav", [0.0; 2], ON_THE_LEFT)];
    for (mut player, (name, river, engine)) in players.into_iter().zip(expected) {
        player.tell("quit");
        player.finish(0);
        let heard = Recording::read(&game.path().join(name));
        assert_near(heard.peak("river"), river, name);
        assert_near(heard.peak("engine"), engine, name);
    }
}
