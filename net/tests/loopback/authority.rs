//! The authority's connection, over real TCP and on virtual time.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant, SystemTime};

use cuecast_net::authority::limits::*;
use cuecast_net::authority::messages::{Command, Event};
use cuecast_net::authority::{Dialed, Dialer, Fault, Heard, Listener};
use cuecast_net::limits::RETRY;
use cuecast_net::{Key, Token};
use cuecast_shared::{PlayerId, ScopeId};

use crate::rig::{KEY, PLAYER, token, tomorrow};

struct Pair {
    listener: Listener,
    dialer: Dialer,
    now: Duration,
    heard: Vec<Heard>,
    dialed: Vec<Dialed>,
}

/// Gives TCP real time to deliver, while the virtual clock stands still.
#[track_caller]
fn eventually(mut is_done: impl FnMut() -> bool) {
    let clock = Instant::now();
    while !is_done() {
        assert!(clock.elapsed().as_secs() < 60, "gave up");
        std::thread::sleep(Duration::from_micros(200));
    }
}

impl Pair {
    fn new(token: &Token) -> Self {
        let listener = Listener::bind("127.0.0.1:0".parse().unwrap(), &KEY).unwrap();
        let dialer = Dialer::new(listener.local_addr(), token).unwrap();
        Self { listener, dialer, now: Duration::ZERO, heard: Vec::new(), dialed: Vec::new() }
    }

    fn attached() -> Self {
        let mut pair = Self::new(&KEY.authority_token(tomorrow()));
        pair.attach();
        pair
    }

    fn attach(&mut self) {
        self.run_until(|pair| pair.dialer.is_attached());
        (self.heard, self.dialed) = (Vec::new(), Vec::new());
    }

    fn serve(&mut self) {
        for heard in self.listener.receive(self.now) {
            if let Heard::Attached(_) = heard {
                self.listener.send(&Event::Attached { players: Vec::new() });
            }
            self.heard.push(heard);
        }
        self.listener.flush();
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        eventually(|| {
            self.dialed.extend(self.dialer.update(self.now));
            self.serve();
            is_done(self)
        });
    }
}

#[test]
fn more_than_a_frame_of_commands_arrives_whole_and_in_order() {
    let (mut pair, count) = (Pair::attached(), 100_000);
    let command = |number| Command::EndScope { scope: ScopeId(number) };
    (0..count).for_each(|number| pair.dialer.send(&command(number)));
    assert!(pair.dialer.unsent_bytes() > 2 * MAX_FRAME_BYTES);
    pair.run_until(|pair| pair.heard.len() >= count as usize);
    for (heard, number) in pair.heard.iter().zip(0..) {
        assert_eq!(*heard, Heard::Line(serde_json::to_vec(&command(number)).unwrap()));
    }
}

#[test]
fn both_ends_learn_why_a_token_is_refused() {
    assert!(Dialer::new("127.0.0.1:0".parse().unwrap(), &token(PLAYER)).is_err());
    let promoted = token(PLAYER).reveal().replace("player.7", "authority").parse().unwrap();
    for (token, fault) in [
        (promoted, Fault::TokenInvalid),
        (Key::generate().authority_token(tomorrow()), Fault::TokenInvalid),
        (KEY.authority_token(SystemTime::now()), Fault::TokenExpired),
    ] {
        let mut pair = Pair::new(&token);
        pair.run_until(|pair| !pair.dialed.is_empty());
        assert!(matches!(&pair.heard[..], [Heard::Refused(_, why)] if *why == fault));
        assert_eq!(pair.dialed, [Dialed::Failed(fault)]);
    }
}

#[test]
fn heartbeats_hold_a_quiet_connection_and_an_authority_that_stalls_comes_back() {
    let mut pair = Pair::attached();
    for _ in 0..3 * IDLE_TIMEOUT.as_secs() {
        pair.now += HEARTBEAT;
        pair.run_until(|_| true);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(pair.heard.is_empty() && pair.dialed.is_empty());

    eventually(|| {
        pair.now += IDLE_TIMEOUT;
        pair.serve();
        !pair.heard.is_empty()
    });
    assert_eq!(pair.heard, [Heard::Lost(Fault::TimedOut)]);
    pair.run_until(|pair| !pair.dialer.is_attached());
    pair.now += RETRY;
    pair.attach();
}

#[test]
fn the_newest_authority_wins_and_the_other_stays_away() {
    let mut pair = Pair::attached();
    let second = Dialer::new(pair.listener.local_addr(), &KEY.authority_token(tomorrow())).unwrap();
    let mut first = std::mem::replace(&mut pair.dialer, second);
    pair.run_until(|pair| pair.dialer.is_attached());
    assert!(matches!(pair.heard[..], [Heard::Lost(Fault::Replaced), Heard::Attached(_)]));
    eventually(|| first.update(pair.now) == [Dialed::Failed(Fault::Replaced)]);
    for _ in 0..10 {
        assert_eq!(first.update(pair.now + RETRY * 100), []);
        pair.serve();
    }
    assert_eq!(pair.heard.len(), 2);
}

#[test]
fn an_authority_that_outruns_its_server_starts_afresh_and_loses_no_part() {
    let mut pair = Pair::attached();
    let command = Command::Hide { player: PLAYER, except_from: vec![PlayerId(u64::MAX); 1000] };
    for _ in 0..=MAX_UNSENT_BYTES / 21_000 {
        pair.dialer.send(&command);
    }
    assert!(pair.dialer.unsent_bytes() <= MAX_UNSENT_BYTES);
    assert_eq!(pair.dialer.update(pair.now), [Dialed::Failed(Fault::Overflow)]);
    pair.run_until(|pair| !pair.heard.is_empty());
    assert!(matches!(pair.heard[..], [Heard::Lost(_)]));
}

#[test]
fn refusals_give_way_to_an_authority_that_is_slow_to_read() {
    let mut pair = Pair::attached();
    let (command, reason, message) = ("x".repeat(1000), String::new(), String::new());
    let refusal = Event::Refused { command, cue: None, reason, message };
    let sent = (0..20_000).filter(|_| pair.listener.send(&refusal)).count();
    assert!(sent <= MAX_UNSENT_FOR_REFUSALS / 1000, "{sent}");
    assert!(pair.listener.send(&Event::Left { player: PLAYER }));
    pair.run_until(|pair| pair.dialed.len() > sent);
    assert_eq!(pair.dialed[sent], Dialed::Event(Event::Left { player: PLAYER }));
}

#[test]
fn idle_connections_and_junk_do_not_keep_the_authority_out() {
    let mut pair = Pair::new(&KEY.authority_token(tomorrow()));
    let mut strangers = Vec::new();
    for _ in 0..MAX_GREETINGS + 8 {
        strangers.push(TcpStream::connect(pair.listener.local_addr()).unwrap());
        pair.serve();
    }
    let mut last = strangers.pop().unwrap();
    last.write_all(&[b'x'; MAX_GREETING_BYTES]).unwrap();
    pair.run_until(|pair| pair.dialer.is_attached() && pair.heard.len() == 2);
    assert!(pair.heard.iter().any(|heard| matches!(heard, Heard::Refused(_, Fault::Garbled))));

    pair.now += GREETING_TIMEOUT + HEARTBEAT;
    pair.serve();
    for mut stranger in strangers {
        stranger.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stranger.read_to_end(&mut Vec::new()).expect("the server has closed it");
    }
}

#[test]
fn a_command_is_unreadable_on_its_way_and_a_repeated_or_altered_frame_ends_the_connection() {
    for is_repeated in [true, false] {
        let mut pair = Pair::new(&KEY.authority_token(tomorrow()));
        let relay = TcpListener::bind("127.0.0.1:0").unwrap();
        pair.dialer =
            Dialer::new(relay.local_addr().unwrap(), &KEY.authority_token(tomorrow())).unwrap();
        pair.dialer.update(pair.now);
        let (near, far) =
            (relay.accept().unwrap().0, TcpStream::connect(pair.listener.local_addr()).unwrap());
        let read = |mut from: &TcpStream| {
            let mut bytes = Vec::new();
            from.set_nonblocking(true).unwrap();
            from.read_to_end(&mut bytes).ok();
            bytes
        };
        eventually(|| {
            (&far).write_all(&read(&near)).unwrap();
            (&near).write_all(&read(&far)).unwrap();
            pair.run_until(|_| true);
            pair.dialer.is_attached()
        });
        pair.heard.clear();
        pair.dialer.send(&Command::Kick { player: PLAYER });
        pair.dialer.update(pair.now);
        let mut frame = Vec::new();
        eventually(|| {
            frame = read(&near);
            !frame.is_empty()
        });
        assert!(!frame.windows(4).any(|text| text == b"kick"));
        if is_repeated {
            frame = frame.repeat(2);
        } else {
            frame[8] ^= 1;
        }
        (&far).write_all(&frame).unwrap();
        pair.run_until(|pair| !pair.listener.is_attached());
        assert_eq!(pair.heard.len(), 1 + usize::from(is_repeated));
        assert_eq!(pair.heard.last(), Some(&Heard::Lost(Fault::Garbled)));
    }
}
