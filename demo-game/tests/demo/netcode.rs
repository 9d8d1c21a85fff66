//! Prediction, whole matches, and players who come and go over UDP.

use std::collections::BTreeSet;
use std::time::Duration;

use cuecast::{Output, PlayerId};
use cuecast_demo_game::Error;
use cuecast_demo_game::game::{Announcement, Event, Input, Player, arena, ticks};
use cuecast_demo_game::net::{Pilot, Session, TICK};
use glam::{Vec2, vec2};

use crate::rig::{BLUE, POOR, RED, Rig, SOUNDS, plays};

#[test]
fn a_player_moves_before_the_server_knows_and_is_never_pulled_back() {
    let mut rig = Rig::new(POOR, &[vec2(-8.0, 3.0)]);
    let shown = |rig: &mut Rig| rig.session.machine(RED).world.player(RED).unwrap().position;
    let (walk, mut last) = (Input { travel: Vec2::X, ..Input::default() }, shown(&mut rig));
    for tick in 0..120 {
        rig.act(RED, walk, 0.0, 1.0 / 60.0);
        let step_m = shown(&mut rig).x - std::mem::replace(&mut last, shown(&mut rig)).x;
        assert!((0.02..0.12).contains(&step_m), "a step of {step_m} m at tick {tick}");
        assert!(tick > 4 || rig.player(RED).position.x == -8.0);
    }
    rig.idle(1.5);
    assert!(shown(&mut rig).distance(rig.player(RED).position) < 1e-3);
}

#[test]
fn a_shot_at_a_runner_hits_where_the_shooter_saw_them() {
    let mut rig = Rig::new(POOR, &[vec2(27.0, 10.0), vec2(22.0, 18.0)]);
    let run = Input { travel: Vec2::X, ..Input::default() };
    rig.act(BLUE, run, 0.8, 0.8);
    let seen = &rig.session.machine(RED).world;
    let (from, to) = (seen.player(RED).unwrap().position, seen.player(BLUE).unwrap().position);
    let shot = Input { fire: true, aim: to - from, ..Input::default() };
    rig.run(0.5, |tick| vec![(BLUE, run), (RED, Input { fire: tick == 0, ..shot })]);
    assert!(rig.player(BLUE).shield < Player::FULL);
}

#[test]
fn inputs_that_are_not_numbers_move_nobody() {
    let mut rig = Rig::new(POOR, &[vec2(4.0, 0.0)]);
    let wild = Input { travel: Vec2::NAN, aim: Vec2::MAX, throw: true, ..Input::default() };
    rig.act(RED, wild, 1.0, 1.0);
    assert_eq!(rig.player(RED).position, vec2(4.0, 0.0));
    assert_eq!(rig.world().grenades[0].position, vec2(4.0, 0.0));
}

#[test]
fn bots_on_a_poor_link_play_a_whole_round_in_which_every_part_of_the_game_is_heard() {
    let mut session = Session::dedicated(&SOUNDS);
    session.conditions = POOR;
    (0..6).for_each(|seed| _ = session.add_player(Pilot::Bot(seed), Output::Commands));
    let (mut drivers, mut heard) = (BTreeSet::new(), BTreeSet::new());
    let mut scores = None;
    for tick in 0..ticks(125.0) {
        session.tick(TICK * tick, &[]).unwrap();
        for record in session.machines().flat_map(|machine| &machine.records) {
            heard.extend(plays([record], &record.cue).first().map(|_| record.cue.clone()));
        }
        let server = session.server().unwrap();
        drivers.extend(server.world.jeep.driver);
        assert!(server.world.players.iter().all(|it| arena::has_room(it.position, 0.2)));
        if server.events.iter().any(|it| matches!(it, Event::Announced(Announcement::Won(_)))) {
            scores = Some(server.world.round.scores);
        }
    }
    assert!(scores.unwrap().iter().all(|&kills| kills >= 8), "{scores:?}");
    assert!(drivers.len() >= 3, "{drivers:?}");
    let unheard: Vec<&str> = SOUNDS.bank.names().filter(|&name| !heard.contains(name)).collect();
    let depends_on_the_score =
        |name: &&str| name.starts_with("red") || name.starts_with("blue") || *name == "draw";
    assert!(unheard.len() <= 3 && unheard.iter().all(depends_on_the_score), "{unheard:?}");
}

/// A host with some bots, and a guest in another session who dials it over loopback.
struct Pair {
    host: Session,
    guest: Session,
    me: PlayerId,
    tick: u32,
}

impl Pair {
    fn new(bots: u32) -> Self {
        let (mut host, _) = Session::host(&SOUNDS, Output::Commands);
        (0..bots).for_each(|seed| _ = host.add_player(Pilot::Bot(seed), Output::Commands));
        let address = host.listen("127.0.0.1:0".parse().unwrap()).unwrap();
        let (guest, me) = Session::join(&SOUNDS, address, Output::Commands).unwrap();
        Self { host, guest, me, tick: 0 }
    }

    /// Gives how many shots the host and the guest heard.
    fn run(&mut self, seconds: f32, input: Input) -> Result<[usize; 2], Error> {
        let mut shots = [0, 0];
        for _ in 0..ticks(seconds) {
            self.tick += 1;
            self.host.tick(TICK * self.tick, &[])?;
            self.guest.tick(TICK * self.tick, &[(self.me, input)])?;
            shots[0] += plays(&self.host.machine(RED).records, "rifle_fire").len();
            shots[1] += plays(&self.guest.machine(self.me).records, "rifle_fire").len();
            // Not every system delivers on loopback before `send` returns.
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(shots)
    }
}

#[test]
fn a_guest_joins_over_udp_is_heard_and_leaves() {
    let mut pair = Pair::new(0);
    pair.guest.conditions = POOR;
    pair.run(3.0, Input::default()).unwrap();
    pair.host.machine(RED).world.player_mut(pair.me).unwrap().position = vec2(-20.0, 0.0);
    let [early, own] = pair.run(1.0, Input { fire: true, ..Input::default() }).unwrap();
    let [late, echoes] = pair.run(1.0, Input::default()).unwrap();
    assert_eq!((early + late, own, echoes), (9, 9, 0));

    let Pair { mut host, guest, tick, .. } = pair;
    drop(guest);
    std::thread::sleep(Duration::from_millis(50));
    host.tick(TICK * (tick + 1), &[]).unwrap();
    let machine = host.machine(RED);
    assert_eq!(machine.world.players.len(), 1);
    assert_eq!(machine.audio.inspect().players().collect::<Vec<_>>(), [RED]);
}

#[test]
fn a_thirteenth_player_is_told_that_the_match_is_full() {
    let error = Pair::new(11).run(2.0, Input::default()).unwrap_err();
    assert!(error.to_string().contains("full"), "{error}");
}
