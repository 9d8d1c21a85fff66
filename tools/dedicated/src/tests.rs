//! An authority's commands, from the public API to what each player hears, on virtual time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant, SystemTime};

use cuecast::authority::{Authority, Event};
use cuecast::level::Shape;
use cuecast::trace::Decision;
use cuecast::udp::{self, Key};
use cuecast::{
    Audience, Bank, Bleed, Change, Cue, CueSpec, Cuecast, Emitter, EmitterId, Output, PlayerId,
    ScopeId, Setup, Sound, Spatial, Status, TeamId, Trigger, WorldId,
};
use cuecast_net::authority::messages;

use crate::authority::AuthorityPort;
use crate::levels::Levels;
use crate::obey::obey;
use crate::world::World;
use crate::{Options, Settings};

const TICK: Duration = Duration::from_millis(20);
const A: PlayerId = PlayerId(1);
const B: PlayerId = PlayerId(2);
/// It is A's, and stands beside both players.
const GUN: EmitterId = EmitterId(1);
const FAR: [f64; 3] = [500.0, 0.0, 0.0];
/// A soundproof hall, well away from where the players start.
const ARENA: &str = "format = 1
room.hall = { min = [100, 0, -5], max = [110, 5, 5], transmission = 0 }
portal.door = { between = ['hall', 'outdoors'], position = [100, 1, 0], size = [1, 2], open = 0 }
sound.generator = { cue = 'engine', position = [103, 1, 0] }";
const AT_THE_DOOR: [f64; 3] = [97.0, 1.0, 0.0];
const MANUAL: &str = include_str!("../../../docs/authority-protocol.md");

fn bank() -> Bank {
    let mut bank =
        Bank::parse("bank", "format = 1\nsignal.rpm.range = [0, 8000]", |_| None).unwrap();
    let sound = || Sound::tone(440.0, 0.1);
    bank.add("shot", CueSpec::spatial(sound()).trigger(Trigger::Owner)).unwrap();
    bank.add("engine", CueSpec::spatial(Sound::tone(440.0, 8.0)).looped()).unwrap();
    bank.add("radio", CueSpec::global(sound()).audience(Audience::Team)).unwrap();
    bank.add("horn", CueSpec::global(sound())).unwrap();
    bank.add("click", CueSpec::local(sound())).unwrap();
    bank
}

struct Match {
    world: World,
    port: AuthorityPort,
    authority: Option<Authority>,
    players: [(Cuecast, udp::Client); 2],
    key: Key,
    now: Duration,
    events: Vec<Event>,
    shot: Cue<Spatial>,
    engine: Cue<Spatial>,
}

impl Match {
    fn start() -> Self {
        let (bank, key, any) = (bank(), Key::generate(), "127.0.0.1:0".parse().unwrap());
        let options =
            Options { authority_listen: Some(any), replays: Some(true), ..Options::default() };
        let settings = Settings::new(options).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let arena = folder.path().join("arena.toml");
        std::fs::write(&arena, ARENA).unwrap();
        let levels = Levels::load(&[arena], &bank).unwrap();
        let socket = udp::Server::bind_with_key(any, &key).unwrap();
        let players = [A, B].map(|me| {
            let mut audio = Setup::new(&bank).output(Output::Commands).trace(true).client(me);
            audio.set_listener([0, 0, 0]);
            let token = key.player_token(me, tomorrow());
            let socket = udp::Client::connect_with_token(socket.local_addr(), &audio, &token);
            (audio, socket.unwrap())
        });
        let mut game = Self {
            shot: bank.spatial("shot").unwrap(),
            engine: bank.spatial("engine").unwrap(),
            world: World::new(bank, levels, socket, &settings),
            port: AuthorityPort::bind(any, &key, &settings).unwrap(),
            authority: None,
            players,
            key,
            now: TICK,
            events: Vec::new(),
        };
        game.attach();
        game
    }

    fn attach(&mut self) {
        let (address, token) =
            (self.port.listener.local_addr(), self.key.authority_token(tomorrow()));
        self.authority = Some(Authority::connect(address, &token, &self.world.bank).unwrap());
        let clock = Instant::now();
        while !self.authority().is_attached() {
            assert!(clock.elapsed().as_secs() < 60, "{:?}", self.events);
            self.tick();
        }
        let authority = self.authority();
        authority.spawn(GUN, Emitter::at([1, 0, 0]).owned_by(A));
        [A, B].into_iter().for_each(|it| authority.set_listeners(it, &[[0, 0, 0].into()]));
        self.run(2.0);
    }

    fn authority(&mut self) -> &mut Authority {
        self.authority.as_mut().unwrap()
    }

    fn tick(&mut self) {
        self.now += TICK;
        self.events.extend(self.authority.iter_mut().flat_map(|it| it.update(self.now)));
        self.world.socket.update(&mut self.world.audio, self.now);
        self.port.update(&mut self.world, self.now);
        for (audio, socket) in &mut self.players {
            socket.update(audio, self.now);
            while audio.poll_command().is_some() {}
        }
        // Linux delivers on loopback within the send call. Other systems need a moment.
        if !cfg!(target_os = "linux") {
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    /// Gives the players who began to hear something, once for each sound.
    fn run(&mut self, seconds: f64) -> Vec<PlayerId> {
        (0..(seconds / TICK.as_secs_f64()) as u32).for_each(|_| self.tick());
        let mut hearers = Vec::new();
        for (audio, _) in &mut self.players {
            while let Some(record) = audio.poll_trace() {
                let is_played = matches!(record.decision, Decision::Played { .. });
                hearers.extend(audio.player().filter(|_| is_played));
            }
        }
        hearers
    }

    /// Where the engine has got to, for B.
    fn engine_at_s(&self) -> Option<f64> {
        self.players[1].0.playing(self.engine.on(GUN)).map(|it| it.position_s)
    }
}

fn tomorrow() -> SystemTime {
    SystemTime::now() + Duration::from_secs(86_400)
}

#[test]
fn what_the_authority_says_of_the_world_decides_who_hears_a_shot() {
    const CAVE: WorldId = WorldId(1);
    type Order = fn(&mut Authority);
    let steps: [(Order, &[PlayerId]); _] = [
        (|_| {}, &[A, B]),
        (|it| it.set_listeners(B, &[FAR.into()]), &[A]),
        (|it| it.follow(B, A), &[A, B]),
        (|it| it.follow(B, None), &[A]),
        (|it| it.set_listeners(B, &[FAR.into(), [0, 0, 0].into()]), &[A, B]),
        (|it| it.hide(A, []), &[A]),
        (|it| it.set_owner(GUN, B), &[A, B]),
        (|it| it.set_owner(GUN, A), &[A]),
        (|it| it.reveal(A), &[A, B]),
        (|it| it.set_player_world(B, CAVE), &[A]),
        (
            |it| {
                it.set_bleed(
                    WorldId(0),
                    CAVE,
                    Some(Bleed { volume_db: -6.0, lowpass_hz: 900.0, ..Default::default() }),
                )
            },
            &[A, B],
        ),
        (|it| it.set_emitter_world(GUN, CAVE), &[B]),
        (|it| it.teleport_emitter(GUN, [0, 0, 500]), &[]),
        (|it| it.move_emitter(GUN, [0, 0, 1]), &[B]),
        (|it| it.despawn(GUN), &[]),
    ];
    let mut game = Match::start();
    for (number, (order, hearers)) in steps.into_iter().enumerate() {
        let shot = game.shot.on(GUN);
        order(game.authority());
        game.run(0.5);
        game.authority().play(shot);
        assert_eq!(game.run(0.5), hearers, "step {number}");
    }
    let [Event::Attached { .. }, Event::Refused { cue, reason, .. }] = &game.events[..] else {
        panic!("{:?}", game.events)
    };
    assert_eq!((cue.as_deref(), *reason), (Some("shot"), Some(cuecast::Reason::UnknownEmitter)));
}

/// The players have no level, so whatever they miss is what the server kept from them.
#[test]
fn a_shut_door_keeps_a_standing_sound_in_until_the_authority_opens_it() {
    const COPY: WorldId = WorldId(3);
    type Order = fn(&mut Authority);
    let steps: [(Order, &[PlayerId]); _] = [
        (|it| it.set_listeners(B, &[AT_THE_DOOR.into()]), &[]),
        (|it| it.set_listeners(A, &[[105, 1, 0].into()]), &[A]),
        (|it| it.set_level(COPY, "arena"), &[]),
        (|it| it.open_portal((COPY, "door"), 1.0), &[]),
        (|it| it.open_portal("door", 1.0), &[B]),
        (|it| it.set_player_world(B, COPY), &[B]),
        (|it| it.clear_level(COPY), &[]),
    ];
    let mut game = Match::start();
    for (audio, _) in &mut game.players {
        audio.set_listener(AT_THE_DOOR);
    }
    for (number, (order, hearers)) in steps.into_iter().enumerate() {
        order(game.authority());
        assert_eq!(game.run(1.0), hearers, "step {number}");
    }
    assert!(matches!(game.events[..], [Event::Attached { .. }]), "{:?}", game.events);
    assert_eq!(game.world.audio.opening((COPY, "door")), None);

    // The next authority finds the level as its file has it.
    game.authority = None;
    game.attach();
    game.authority().set_listeners(A, &[[105, 1, 0].into()]);
    game.authority().set_listeners(B, &[AT_THE_DOOR.into()]);
    assert_eq!(game.run(1.0), [A]);
}

#[test]
fn an_emitter_with_a_shape_is_heard_from_its_nearest_part() {
    let mut game = Match::start();
    let engine = game.engine.on(GUN);
    game.authority().set_listeners(B, &[[0, 0, 500].into()]);
    let wire = Shape::line([[0, 0, 0], [0, 0, 500]]).unwrap();
    for (shape, hearers) in [(Some(wire), &[A, B][..]), (None, &[A])] {
        game.authority().stop(engine.clone());
        game.authority().set_shape(GUN, shape);
        game.authority().play(engine.clone());
        assert_eq!(game.run(1.0), hearers);
    }
}

#[test]
fn a_call_keeps_its_audience() {
    let (mut game, bank) = (Match::start(), bank());
    let [horn, radio] = ["horn", "radio"].map(|name| bank.global(name).unwrap());
    game.authority().set_team(B, TeamId(3));
    for (call, hearers) in [
        (horn.everywhere(), &[A, B][..]),
        (horn.everywhere().to_team(TeamId(3)), &[B]),
        (horn.everywhere().to_players([A]), &[A]),
        (horn.everywhere().to_players([]), &[]),
        (horn.everywhere().except([A]), &[B]),
        (radio.everywhere().by(B), &[B]),
    ] {
        game.authority().play(call);
        assert_eq!(game.run(0.5), hearers);
    }
    game.authority().play(bank.local("click").unwrap().to(B));
    assert_eq!(game.run(0.5), [B]);
}

#[test]
fn a_loop_is_changed_asked_about_and_ended() {
    let mut game = Match::start();
    let engine = game.engine.on(GUN);
    game.authority().play(engine.clone().scope(ScopeId(4)));
    game.authority().change(engine.clone(), Change::Pause);
    game.authority().change(engine.clone(), Change::Seek(3.0));
    game.run(1.0);
    game.authority().ask_playing(engine.clone(), 9);
    game.run(0.1);
    let Some(&Event::Playing { question, playing: Some(playing), .. }) = game.events.last() else {
        panic!()
    };
    assert_eq!((question, playing.position_s, game.engine_at_s()), (9, 3.0, Some(3.0)));
    assert!(playing.is_paused);

    game.authority().end_scope(ScopeId(4));
    game.run(1.0);
    assert_eq!(game.engine_at_s(), None);
    game.authority().play(engine.clone());
    assert_eq!(game.run(1.0), [A, B]);
    game.authority().stop(engine);
    game.run(1.0);
    assert_eq!(game.engine_at_s(), None);
}

#[test]
fn a_players_word_counts_for_nothing_beside_the_authoritys() {
    let mut game = Match::start();
    let shot = game.shot.on(GUN);
    game.players[1].0.spawn(GUN, Emitter::at([1, 0, 0]).owned_by(B));
    game.players[1].0.play(shot.clone());
    assert_eq!(game.run(2.0), [B], "a shot from somebody else's gun goes no further");

    game.players[0].0.spawn(GUN, Emitter::at([1, 0, 0]).owned_by(A));
    game.players[0].0.play(shot.clone());
    assert_eq!(game.run(2.0), [A, B]);

    game.authority().set_listeners(B, &[FAR.into()]);
    game.run(0.5);
    game.players[0].0.play(shot);
    assert_eq!(game.run(2.0), [A], "B's own listener is still beside the gun");

    game.authority().kick(B);
    game.run(2.0);
    assert_eq!(game.players[1].0.status(), Status::Kicked);
}

#[test]
fn a_lost_authoritys_loop_outlasts_it_only_by_the_grace_and_a_new_one_starts_afresh() {
    let mut game = Match::start();
    let engine = game.engine.on(GUN);
    for silence_s in [9.0, 12.0] {
        game.authority().play(engine.clone());
        assert_eq!(game.run(1.0), [A, B]);
        game.authority = None;
        game.run(silence_s);
        assert_eq!(game.engine_at_s().is_some(), silence_s < 10.0);
        game.attach();
        assert_eq!(game.engine_at_s(), None);
    }
    assert_eq!((game.port.totals.attachments, game.port.totals.losses), (3, 2));
}

#[test]
fn a_bad_command_is_refused_with_its_cause() {
    let mut game = Match::start();
    for (line, expected, cause) in [
        ("play shot", "malformed", "expected value"),
        (r#"{"paly": {}}"#, "malformed", "unknown variant `paly`"),
        (r#"{"play": {"cue": "horn", "to_taem": 1}}"#, "malformed", "to_taem"),
        (r#"{"move_emitter": {"emitter": 1, "pose": [1, 2]}}"#, "malformed", "a pose is"),
        (r#"{"play": {"cue": "shto", "on": 1}}"#, "unknown_cue", "`shot`"),
        (r#"{"play": {"cue": "horn", "with": [["rmp", 1]]}}"#, "unknown_name", "no such signal"),
        (r#"{"play": {"cue": "shot"}}"#, "no_place", "cue `shot`"),
        (r#"{"play": {"cue": "horn", "at": [0, 0, 0]}}"#, "wrong_kind", "spatial"),
        (r#"{"play": {"cue": "click", "to_team": 1}}"#, "wrong_kind", "owner"),
        (r#"{"play": {"cue": "click"}}"#, "no_owner", "cue `click`"),
        (r#"{"play": {"cue": "shot", "on": 1, "pitch": 0}}"#, "bad_number", "cue `shot`"),
        (r#"{"spawn": {"emitter": 2, "pose": [1e300, 0, 0]}}"#, "bad_number", "emitter 2"),
        (r#"{"set_level": {"level": "arnea"}}"#, "unknown_level", "did you mean `arena`"),
        (r#"{"open_portal": {"portal": "gate", "open": 1}}"#, "not_in_level", "gate"),
        (r#"{"open_portal": {"portal": "door", "open": 2}}"#, "bad_number", "door"),
        (
            r#"{"set_shape": {"emitter": 1, "shape": {"form": "line", "points": []}}}"#,
            "bad_number",
            "2 to 64 points",
        ),
        (r#"{"play": {"cue": "a\nb"}}"#, "unknown_cue", "`a b`"),
    ] {
        let event = obey(&mut game.world, line.as_bytes());
        let Some(messages::Event::Refused { reason, message, .. }) = event else {
            panic!("{line}")
        };
        assert!(reason == expected && message.contains(cause), "{line}: {reason}: {message}");
    }
    assert_eq!(game.run(1.0), []);
}

/// The examples in the tables of one section of the manual, and the names that they show.
fn examples(heading: &str) -> (Vec<&'static str>, BTreeSet<&'static str>) {
    let section = MANUAL.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `{"));
    let lines: Vec<_> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    let names = lines.iter().map(|line| line.split('"').nth(1).unwrap()).collect();
    (lines, names)
}

/// serde lists an enum's names when it meets another.
fn names_in(error: &str) -> BTreeSet<&str> {
    error.split('`').skip(3).step_by(2).collect()
}

#[test]
fn the_manual_shows_every_command_and_event_and_its_examples_work() {
    let mut game = Match::start();
    let (commands, names) = examples("Commands");
    let unknown = serde_json::from_str::<messages::Command>(r#"{"x": {}}"#).unwrap_err();
    assert_eq!(names, names_in(&unknown.to_string()));
    for line in commands {
        let event = obey(&mut game.world, line.as_bytes());
        assert!(!matches!(event, Some(messages::Event::Refused { .. })), "{event:?}");
    }

    let (events, names) = examples("Events");
    let unknown = serde_json::from_str::<messages::Event>(r#"{"x": {}}"#).unwrap_err();
    assert_eq!(names, names_in(&unknown.to_string()));
    for line in events {
        let event: messages::Event = serde_json::from_str(line).unwrap();
        let written: serde_json::Value = line.parse().unwrap();
        assert_eq!(serde_json::to_value(event).unwrap(), written);
    }
}
