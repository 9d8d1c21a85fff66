//! Settings, keys, messages, logs and metrics: what an operator sees.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant, SystemTime};

use cuecast::udp::{self, Key};
use cuecast::{Bank, Output, PlayerId, Setup, Status};
use serde_json::Value;

use crate::game::{game_folder, server_folder};
use crate::process::{PATIENCE, Process, cuecast, run};
use crate::relay::player;

fn get(server: SocketAddr, path: &str) -> String {
    let (mut tcp, mut answer) = (TcpStream::connect(server).unwrap(), String::new());
    tcp.set_read_timeout(Some(PATIENCE)).unwrap();
    tcp.write_all(format!("GET {path} HTTP/1.1\r\nHost: cuecast\r\n\r\n").as_bytes()).unwrap();
    tcp.read_to_string(&mut answer).unwrap();
    answer
}

/// The metrics, once they have this line.
#[track_caller]
fn metrics_with(server: SocketAddr, line: &str) -> String {
    let clock = Instant::now();
    loop {
        let metrics = get(server, "/metrics");
        if metrics.lines().any(|it| it.starts_with(line)) {
            return metrics;
        }
        assert!(clock.elapsed() < PATIENCE, "no `{line}` in:\n{metrics}");
    }
}

#[test]
fn both_ends_say_why_a_player_is_not_let_in() {
    let (folder, game) = (server_folder(), game_folder());
    let line = "serve bank.pack --listen 127.0.0.1:0 --key-file cuecast.key --max-clients 1";
    let mut server = Process::start(cuecast(folder.path(), line));
    let address = server.port("players");
    let key: Key = fs::read_to_string(folder.path().join("cuecast.key")).unwrap().parse().unwrap();
    let token = |options| run(folder.path(), &format!("token --key-file cuecast.key {options}"));
    let mut first = player(1, address, game.path(), &token("--player 1"));
    first.wait_for("connected:");

    for (token, message) in [
        (String::new(), "the token is missing"),
        (key.player_token(PlayerId(2), SystemTime::now()).reveal(), "the token has expired"),
        (token("--player 2 --match-id other"), "was not issued with the server's key"),
    ] {
        player(2, address, game.path(), &token).wait_for(message);
        server.wait_for(message);
    }
    let mut second = player(2, address, game.path(), &token("--player 2"));
    second.wait_for("the server is full");
    server.wait_for("a client was refused: the server is full");
    first.tell("quit");
    second.wait_for("connected:");
    server.signal("INT");
    assert!(server.finish(0).contains("joins: 2\n"));
}

#[test]
fn a_server_that_cannot_start_says_why_and_shows_no_key() {
    let folder = server_folder();
    let key = fs::read_to_string(folder.path().join("cuecast.key")).unwrap();
    for (name, text) in [
        ("broken.toml", "format = 1\n[cue.shot\n"),
        ("typo.toml", "format = 1\nmax_client = 3\n"),
        ("leaky.toml", &format!("format = 1\nkey = '{}'\n", key.trim())),
        ("empty.toml", "format = 1\n"),
        ("lake.toml", "format = 1\nsound.water = { cue = 'rivr', position = [0, 0, 0] }\n"),
        ("short.key", &key[..key.len() - 2]),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let holders =
        (UdpSocket::bind("127.0.0.1:0").unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (udp, tcp) = (holders.0.local_addr().unwrap(), holders.1.local_addr().unwrap());
    for (arguments, culprit) in [
        ("", "no bank is named"),
        ("missing.pack", "missing.pack"),
        ("broken.toml", "broken.toml:2"),
        ("cuecast.key", "cuecast.key:1"),
        ("bank.pack --level broken.toml", "broken.toml:2"),
        ("bank.pack --level lake.toml", "lake.toml: sound `water`: `cue` names `rivr`"),
        ("bank.pack --level empty.toml --level lake.toml", "only an authority can pick"),
        (
            "bank.pack --key-file cuecast.key --authority-listen 127.0.0.1:0 --level empty.toml \
             --level ./empty.toml",
            "two are `empty`",
        ),
        ("--config typo.toml", "max_clients"),
        ("--config leaky.toml", "leaky.toml:2: a key does not belong here"),
        (&format!("bank.pack --key-file {key}"), "a key does not belong here"),
        ("bank.pack --key-file short.key", "short.key: this is not a Cuecast key"),
        ("bank.pack --authority-listen 127.0.0.1:0", "needs the server to have a key"),
        ("bank.pack --match-id final", "needs the server to have a key"),
        (&format!("bank.pack --listen {udp}"), "already in use"),
        (&format!("bank.pack --http-listen {tcp}"), "already in use"),
        (&format!("bank.pack --key-file cuecast.key --authority-listen {tcp}"), "already in use"),
        ("bank.pack --listen 7447", "--listen"),
        ("bank.pack --max-clients 1025", "1..=1024"),
        ("missing.pack --log-format json", r#""level":"ERROR","message":"missing.pack"#),
    ] {
        let mut command = cuecast(folder.path(), &format!("serve {arguments}"));
        command.env("CUECAST_LISTEN", "127.0.0.1:0");
        let message = Process::start(command).finish(2);
        assert!(message.contains(culprit) && !message.contains("listening"), "{message}");
        assert!(!message.contains(&key[20..40]), "{message}");
    }
}

#[test]
fn a_key_is_private_and_never_overwritten() {
    let folder = server_folder();
    let path = folder.path().join("cuecast.key");
    let key = fs::read(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0);
    assert!(Process::start(cuecast(folder.path(), "keygen")).finish(2).contains("already exists"));
    assert_eq!(fs::read(&path).unwrap(), key);
}

#[test]
fn a_server_set_up_as_in_a_container_logs_only_json_and_answers_its_probes() {
    let folder = server_folder();
    let config = "format = 1\nbank = '../bank.pack'\nkey_file = 'missing.key'\nlog_format = 'text'\n\
                  listen = '127.0.0.1:0'\nhttp_listen = '127.0.0.1:0'\nlog_level = 'error'\n\
                  trace = 'server.trace'\n";
    fs::create_dir(folder.path().join("etc")).unwrap();
    fs::write(folder.path().join("etc/serve.toml"), config).unwrap();
    let key = run(folder.path(), "keygen --print");
    let mut command = cuecast(folder.path(), "serve --log-level info");
    command.env("CUECAST_CONFIG", "etc/serve.toml").env("CUECAST_KEY", &key);
    command.env("CUECAST_LOG_FORMAT", "json").env("CUECAST_LOG_LEVEL", "warn");
    let mut server = Process::start(command);
    let [udp, http]: [SocketAddr; 2] = ["players", "http"].map(|purpose| {
        let rest = server.wait_for(&format!(r#"{{"listening":"{purpose}","address":""#));
        rest.trim_end_matches(['"', '}']).parse().unwrap()
    });

    let token = key.parse::<Key>().unwrap().player_token(PlayerId(5), SystemTime::now() + PATIENCE);
    let mut audio = Setup::new(&Bank::new()).output(Output::Commands).client(PlayerId(5));
    let mut socket = udp::Client::connect_with_token(udp, &audio, &token).unwrap();
    let clock = Instant::now();
    while audio.status() != Status::Connected {
        assert!(clock.elapsed() < PATIENCE, "{}", audio.status());
        socket.update(&mut audio, clock.elapsed());
        std::thread::sleep(Duration::from_millis(5));
    }
    server.wait_for("player 5's bank differs");
    let metrics = metrics_with(http, "cuecast_joins_with_other_bank_total 1");
    assert!(metrics.contains("\ncuecast_clients 1\n"), "{metrics}");
    for name in metrics.lines().filter_map(|line| line.strip_prefix("# TYPE cuecast_")) {
        let name = format!("`{}`", name.split(' ').next().unwrap());
        assert!(include_str!("../../../../docs/operating.md").contains(&name), "{name}");
    }
    for (path, status) in [("/healthz", "200"), ("/readyz", "200"), ("/", "404")] {
        assert!(get(http, path).starts_with(&format!("HTTP/1.1 {status}")), "{path}");
    }

    // Each of these is refused at its first knock, and far fewer are logged.
    let stranger = Setup::new(&Bank::new()).output(Output::Commands).client(PlayerId(6));
    let knock = |_| udp::Client::connect(udp, &stranger).unwrap();
    let _strangers: Vec<_> = (0..200).map(knock).collect();
    metrics_with(http, "cuecast_joins_refused_total 200");
    server.signal("TERM");
    let log = server.finish(0);
    let lines: Vec<Value> = log.lines().map(|line| line.parse().expect(line)).collect();
    let with = |text| lines.iter().filter(move |it| it["message"].to_string().contains(text));
    let left_out: u64 = with("left out").map(|it| it["lines"].as_u64().unwrap()).sum();
    assert!(left_out > 0 && left_out + with("was refused").count() as u64 == 200, "{log}");
    assert_eq!(with("player 5 joined").count(), 1);
    let trace = cuecast_report::Match::read(&[folder.path().join("etc/server.trace")]).unwrap();
    assert_eq!(trace.warnings().count(), 0);
}
