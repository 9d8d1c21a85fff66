//! The `udp` module, on loopback and virtual time.

use std::time::{Duration, SystemTime};

use cuecast::udp::{self, ClientEvent, Key, ServerEvent};
use cuecast::{Bank, CueSpec, Cuecast, Outcome, Output, PlayerId, Reason, Setup, Sound, Status};

use crate::duel::{GUEST, HOST, TICK};

struct Game {
    key: Key,
    host: Cuecast,
    socket: udp::Server,
    guests: Vec<(Cuecast, udp::Client)>,
    now: Duration,
}

fn setup(bank: &Bank) -> Setup {
    Setup::new(bank).output(Output::Commands)
}

impl Game {
    fn new() -> Self {
        let (key, host) = (Key::generate(), setup(&Bank::new()).max_clients(2).host(HOST));
        let socket = udp::Server::bind_with_key("127.0.0.1:0".parse().unwrap(), &key).unwrap();
        Self { key, host, socket, guests: Vec::new(), now: Duration::ZERO }
    }

    fn join(&mut self, player: PlayerId, bank: &Bank) -> Vec<ServerEvent> {
        let token = self.key.player_token(player, SystemTime::now() + Duration::from_secs(3600));
        let audio = setup(bank).client(player);
        let socket = udp::Client::connect_with_token(self.socket.local_addr(), &audio, &token);
        self.guests.push((audio, socket.unwrap()));
        self.run().0
    }

    /// Gives the server's events, and the guests'.
    fn run(&mut self) -> (Vec<ServerEvent>, Vec<ClientEvent>) {
        let (mut events, mut messages) = (Vec::new(), Vec::new());
        for _ in 0..75 {
            self.now += TICK;
            events.extend(self.socket.update(&mut self.host, self.now));
            for (audio, socket) in &mut self.guests {
                messages.extend(socket.update(audio, self.now));
            }
            std::thread::sleep(Duration::from_micros(300));
        }
        (events, messages)
    }

    fn statuses(&self) -> Vec<Status> {
        self.guests.iter().map(|(audio, _)| audio.status()).collect()
    }
}

#[test]
fn the_games_messages_cross_both_ways_beside_the_audio() {
    let mut game = Game::new();
    assert_eq!(game.socket.send(GUEST, b"too soon"), Outcome::Refused(Reason::NotConnected));
    assert_eq!(game.join(GUEST, &Bank::new()), [ServerEvent::Joined(GUEST)]);
    assert!(game.socket.send(GUEST, b"snapshot").is_accepted());
    assert!(game.guests[0].1.send(b"input").is_accepted());
    let too_long = [0; cuecast::MAX_DATAGRAM_BYTES + 1];
    assert_eq!(game.socket.send(GUEST, &too_long), Outcome::Refused(Reason::Limit));
    assert_eq!(
        game.run(),
        (
            vec![ServerEvent::Message(GUEST, b"input".into())],
            vec![ClientEvent::Message(b"snapshot".into())]
        )
    );
    assert_eq!(game.host.counters().junk_datagrams, 0);
}

#[test]
fn a_full_host_lets_the_next_player_in_once_another_is_kicked() {
    let (mut game, bank, next) = (Game::new(), Bank::new(), PlayerId(2));
    game.join(GUEST, &bank);
    game.join(next, &bank);
    assert_eq!(game.statuses(), [Status::Connected, Status::ServerFull]);
    game.socket.kick(GUEST);
    let (server, guests) = game.run();
    assert_eq!(server, [ServerEvent::Left(GUEST), ServerEvent::Joined(next)]);
    assert_eq!(guests, [ClientEvent::Disconnected, ClientEvent::Connected]);
    assert_eq!(game.statuses(), [Status::Kicked, Status::Connected]);
}

#[test]
fn a_machine_that_is_not_the_tokens_client_cannot_connect() {
    let game = Game::new();
    let (address, token) =
        (game.socket.local_addr(), game.key.player_token(GUEST, SystemTime::now()));
    let fault =
        |audio| udp::Client::connect_with_token(address, audio, &token).unwrap_err().to_string();
    let stranger = setup(&Bank::new()).client(PlayerId(99));
    assert!(fault(&stranger).contains("the client is player 99"));
    assert!(fault(&game.host).contains("only a client"));
}

#[test]
fn sockets_carry_on_when_the_games_clock_starts_again() {
    let mut game = Game::new();
    game.now = Duration::from_secs(5000);
    game.run();
    game.now = Duration::ZERO;
    game.join(GUEST, &Bank::new());
    game.now = Duration::ZERO;
    let _silent = game.guests.pop();
    let events: Vec<_> = (0..12).flat_map(|_| game.run().0).collect();
    assert_eq!(events, [ServerEvent::Left(GUEST)], "it times out");
}

#[test]
fn nobody_joins_as_the_hosts_own_player() {
    let mut game = Game::new();
    assert_eq!(game.join(HOST, &Bank::new()), []);
    assert_eq!(game.statuses(), [Status::Replaced]);
    assert_eq!(Vec::from_iter(game.host.players()), [HOST]);
}

#[test]
fn a_bank_that_differs_is_reported_once_and_its_player_stays() {
    let (mut game, mut modded) = (Game::new(), Bank::new());
    modded.add("horn", CueSpec::global(Sound::tone(440.0, 0.1))).unwrap();
    assert_eq!(
        game.join(GUEST, &modded),
        [ServerEvent::Joined(GUEST), ServerEvent::BankDiffers(GUEST)]
    );
    assert_eq!(game.statuses(), [Status::Connected]);
}
