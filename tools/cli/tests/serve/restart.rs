//! A keyed server, an authority and two clients, each a process, and what a crash does to them.

use std::net::SocketAddr;
use std::process::Command;
use std::sync::mpsc::TryRecvError;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cuecast::authority::{Authority, Event};
use cuecast::{Bank, Emitter, PlayerId};

use crate::game::{
    ON_THE_LEFT, ON_THE_RIGHT, Recording, assert_near, game_folder, is_audible, server_folder,
};
use crate::player::{GUN, GUN_AT, place};
use crate::process::{Process, all_say, cuecast, orders, role, run};
use crate::relay::player;

const THIS_TEST: &str = "restart::a_match_outlives_its_server_and_its_authority";
const CONFIG: &str = r#"
format = 1
bank = "bank.pack"
key_file = "cuecast.key"
match_id = "final"
listen = "127.0.0.1:0"
authority_listen = "127.0.0.1:0"
authority_grace = 3600
"#;

/// A game's server. It keeps an engine, a distant river and one global loop going. It is told
/// `bell`, or the name of the loop to have in place of the last.
fn be_the_authority(first_loop: &str, server: SocketAddr) {
    let bank = Bank::load_for_server("bank.pack").unwrap();
    let token = env::var("CUECAST_TOKEN").unwrap().parse().unwrap();
    let mut audio = Authority::connect(server, &token, &bank).unwrap();
    let (orders, clock, mut global) = (orders(), Instant::now(), bank.global(first_loop).unwrap());
    loop {
        for event in audio.update(clock.elapsed()) {
            println!("{event:?}");
            if let Event::Attached { .. } = event {
                for player in [1, 2].map(PlayerId) {
                    audio.set_listeners(player, &[place(player).into()]);
                }
                audio.spawn(GUN, Emitter::at(GUN_AT).owned_by(PlayerId(1)));
                audio.play(bank.spatial("engine").unwrap().on(GUN));
                audio.play(bank.spatial("river").unwrap().at([0, 0, 100]));
                audio.play(global);
            }
        }
        match orders.try_recv().as_deref() {
            Ok("bell") => audio.play(bank.global("bell").unwrap()),
            Ok(name) => {
                audio.stop(global);
                global = bank.global(name).unwrap();
                audio.play(global);
                println!("changed to {name}");
            }
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => thread::sleep(Duration::from_millis(10)),
        }
    }
}

#[test]
fn a_match_outlives_its_server_and_its_authority() {
    if let Some((name, server)) = role() {
        return be_the_authority(&name, server);
    }
    let (folder, game) = (server_folder(), game_folder());
    let folder = folder.path();
    fs::write(folder.join("serve.toml"), CONFIG).unwrap();
    let tokens = ["--authority", "--player 1", "--player 2"].map(|holder| {
        run(folder, &format!("token --key-file cuecast.key --match-id final {holder}"))
    });

    let mut server = Process::start(cuecast(folder, "serve --config serve.toml"));
    let (udp, tcp) = (server.port("players"), server.port("authority"));
    let attach =
        |first_loop| Process::act(THIS_TEST, &format!("{first_loop} {tcp}"), folder, &tokens[0]);
    let mut authority = attach("alarm");
    let mut players =
        [1, 2].map(|number| player(number, udp, game.path(), &tokens[number as usize]));
    // Once this loop is heard, a player's shot and the authority's bell each go round.
    let play_a_round = |players: &mut [Process], authority: &mut Process, global: &str| {
        all_say(players, &format!("connected: [engine {global}]"));
        players[0].tell("shot");
        all_say(players, "shot]");
        authority.tell("bell");
        all_say(players, "bell]");
        all_say(players, &format!("connected: [engine {global}]"));
    };
    play_a_round(&mut players, &mut authority, "alarm");

    // The alarm is stopped while there is no server to tell, so only the restart can end it.
    server.signal("KILL");
    let mut log = server.finish(None);
    authority.wait_for("Detached");
    authority.tell("wind");
    authority.wait_for("changed to wind");
    let again = format!("serve --config serve.toml --listen {udp} --authority-listen {tcp}");
    let mut server = Process::start(cuecast(folder, &again));
    play_a_round(&mut players, &mut authority, "wind");

    // And the wind is stopped by nobody: the authority's successor never knew of it.
    authority.signal("KILL");
    server.wait_for("the authority was lost");
    let mut authority = attach("alarm");
    authority.wait_for("Attached { players: [PlayerId(1), PlayerId(2)] }");
    play_a_round(&mut players, &mut authority, "alarm");

    server.signal("TERM");
    log += &server.finish(0);
    authority.wait_for("Detached(ShutDown)");
    all_say(&mut players, "the server has shut down: []");
    let key = fs::read_to_string(folder.join("cuecast.key")).unwrap();
    for secret in tokens.iter().map(String::as_str).chain([key.trim()]) {
        assert!(!log.contains(&secret[secret.len() - 16..]), "{log}");
    }

    for (mut player, (name, side)) in
        players.into_iter().zip([("1.wav", ON_THE_LEFT), ("2.wav", ON_THE_RIGHT)])
    {
        player.tell("quit");
        player.finish(0);
        let heard = Recording::read(&game.path().join(name));
        assert_near(heard.plays("shot").map(|plays| plays / 3.0), side, name);
        assert_near(heard.plays("bell"), [3.0; 2], name);
        assert_near(heard.peak("river"), [0.0; 2], name);

        // Whenever a one-shot sounds, there is one engine and one global loop, and no more.
        let [bell, engine, alarm, wind] =
            ["bell", "engine", "alarm", "wind"].map(|it| heard.levels(it));
        let rounds =
            (1..bell.len()).filter(|&at| is_audible(bell[at - 1]) && !is_audible(bell[at]));
        let rounds: Vec<_> = rounds.collect();
        assert_eq!(rounds.len(), 3);
        for (at, has_alarm) in rounds.into_iter().zip([1.0, 0.0, 1.0]) {
            assert_near(engine[at], side, name);
            assert_near(alarm[at], [has_alarm; 2], name);
            assert_near(wind[at], [1.0 - has_alarm; 2], name);
        }
    }
}

#[test]
#[ignore = "needs Python with the `cryptography` package"]
fn the_example_in_python_is_an_authority() {
    let (folder, game) = (server_folder(), game_folder());
    let token = |holder| run(folder.path(), &format!("token --key-file cuecast.key {holder}"));
    let line = "serve bank.pack --key-file cuecast.key --listen 127.0.0.1:0 --authority-listen 127.0.0.1:0";
    let mut server = Process::start(cuecast(folder.path(), line));
    let (udp, tcp) = (server.port("players"), server.port("authority"));
    let python = |token: String| {
        let mut command = Command::new("python3");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../dedicated/examples/authority.py"));
        command.args(["127.0.0.1", &tcp.port().to_string(), "river"]).env("CUECAST_TOKEN", token);
        Process::start(command)
    };
    assert!(python(token("--player 2")).finish(1).starts_with("refused token"));

    let mut authority = python(token("--authority"));
    authority.wait_for(r#"{"attached": {"players": []}}"#);
    let mut listener = player(2, udp, game.path(), &token("--player 2"));
    authority.wait_for(r#"{"joined": {"player": 2}}"#);
    listener.wait_for("connected: [river]");
    server.signal("TERM");
    assert!(authority.finish(0).contains("shut_down"));
}
