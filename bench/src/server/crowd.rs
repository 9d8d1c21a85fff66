//! One server and its world. For each 1,000 players the world is 720 m square, and has 10,000 loops
//! on standing emitters and 5,000 one-shots a second on the players' own. Every range is 44 m.

use std::f64::consts::{PI, TAU};
use std::time::Duration;

use anyhow::{Result, ensure};
use cuecast::level::{Level, Portal, Room};
use cuecast::{Bank, Cue, Cuecast, Emitter, EmitterId, Peer, PlayerId, Pose, Setup, Spatial};
use cuecast_assets::{Text, parse_bank};
use cuecast_shared::bank::Take;
use cuecast_shared::hash::{self, combine, unit};

use super::mail::Mail;
use super::remote::Remote;
use crate::measure::{heap_bytes, thread_time_ns};

const TICK_HZ: u64 = 30;
const SIDE_M: f64 = 720.0;
const RANGE_M: f64 = 44.0;
const LOOPS_A_PLAYER: u64 = 10;
const SHOTS_A_PLAYER_S: u64 = 5;
const ROOM_M: f64 = 12.0;
const SHOT_S: f64 = 0.3;
/// Each player runs round a circle of this radius at 6 m/s.
const LAP_RADIUS_M: f64 = 20.0;
const SPEED_M_S: f64 = 6.0;
const SLEEPERS: u64 = 100_000;
const BANK: &str = "format = 1
signal.heat = {}
trigger.alarm = { signal = 'heat', above = 0.5, play = 'alarm' }
cue.shot = { kind = 'spatial', sounds = 'a' }
cue.hum = { kind = 'spatial', sounds = 'a', loop = true }
cue.alarm = { kind = 'spatial', sounds = 'a', loop = true, pitch_by = { signal = 'heat', points = [[0, 1], [1, 2]] } }";

/// How the server is set up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// With no spatial index.
    EveryPair,
    /// With a filter of the game's own, which lets everything through.
    Filtered,
    /// In a grid of soundproof rooms, where one door opens or shuts at every tick.
    Walled,
    /// With more emitters out of earshot overhead, on each of which a trigger has started a loop.
    Sleeping,
}

pub struct Crowd {
    server: Cuecast,
    shot: Cue<Spatial>,
    side_m: f64,
    doors: Vec<String>,
    remotes: Vec<Remote>,
    tick: u64,
    incoming: Mail,
    outgoing: Mail,
}

impl Crowd {
    pub fn new(players: usize, variant: Variant) -> Result<Self> {
        let take = |_: &str, _| Some(Ok(Take::unloaded("", SHOT_S)));
        let compiled = parse_bank(Text::decode("bank", BANK.as_bytes())?, take)?;
        let remotes = (0..players).map(|_| Remote::new(compiled.rules_hash())).collect();
        let bank = Bank::from(compiled);
        let mut server =
            Setup::new(&bank).test_every_pair(variant == Variant::EveryPair).dedicated();
        if variant == Variant::Filtered {
            server.set_filter(|query| query.player != PlayerId(u64::MAX));
        }
        let side_m = SIDE_M * (players as f64 / 1000.0).sqrt();
        let doors = match variant {
            Variant::Walled => build_rooms(&mut server, side_m)?,
            _ => Vec::new(),
        };
        let mut crowd = Self {
            doors,
            server,
            shot: bank.spatial("shot")?,
            side_m,
            remotes,
            tick: 0,
            incoming: Mail::default(),
            outgoing: Mail::default(),
        };

        let players = players as u64;
        for id in 0..players * (1 + LOOPS_A_PLAYER) {
            let owner = (id < players).then_some(PlayerId(id));
            crowd.server.spawn(EmitterId(id), Emitter::at(crowd.home(id)).owned_by(owner));
            if owner.is_none() {
                crowd.server.play(bank.spatial("hum")?.on(EmitterId(id)));
            }
        }
        for id in (0..SLEEPERS).map(|it| 1 << 32 | it).filter(|_| variant == Variant::Sleeping) {
            let [x, y, z] = crowd.home(id);
            crowd.server.spawn(EmitterId(id), Emitter::at([x, y + 3.0 * RANGE_M, z]));
            crowd.server.set_signal(EmitterId(id), bank.signal("heat")?, 0.75);
            ensure!(crowd.server.playing(bank.spatial("alarm")?.on(EmitterId(id))).is_some());
        }
        Ok(crowd)
    }

    /// Runs some ticks, and gives the thread CPU time spent inside Cuecast, in nanoseconds.
    pub fn run(&mut self, ticks: usize) -> f64 {
        (0..ticks).map(|_| self.tick()).sum::<i64>() as f64
    }

    /// How many sounds each client has been sent.
    pub fn sounds_sent(&self) -> impl Iterator<Item = u64> {
        self.remotes.iter().map(|remote| remote.sounds)
    }

    /// Checks that the clients were sent about as many sounds as the density implies.
    pub fn verify(&self) -> Result<()> {
        let players = self.remotes.len() as f64;
        let seconds = self.tick as f64 / TICK_HZ as f64;
        let in_range = players * PI * (RANGE_M / self.side_m).powi(2);
        let expected = in_range * (LOOPS_A_PLAYER as f64 + SHOTS_A_PLAYER_S as f64 * seconds);
        let told = self.sounds_sent().sum::<u64>() as f64 / players;
        ensure!(
            told > 0.9 * expected,
            "each client was sent {told:.0} sounds, not about {expected:.0}"
        );
        Ok(())
    }

    /// Drops the server, and gives the heap that it held.
    pub fn into_server_bytes(self) -> usize {
        let before = heap_bytes();
        drop(self.server);
        before - heap_bytes()
    }

    /// All that a game does for audio in a tick: datagrams in, poses, calls, update, datagrams out.
    fn tick(&mut self) -> i64 {
        self.tick += 1;
        let now_s = self.tick as f64 / TICK_HZ as f64;
        let now = Duration::from_secs_f64(now_s);
        let players = self.remotes.len() as u64;
        self.incoming.clear();
        self.outgoing.clear();
        for (player, remote) in (0..).zip(&mut self.remotes) {
            if let Some(datagram) = remote.send(now_s) {
                self.incoming.push(PlayerId(player), &datagram);
            }
        }
        let poses: Vec<Pose> = (0..players).map(|player| self.pose(player, now_s)).collect();
        let shots_by = |tick: u64| tick * players * SHOTS_A_PLAYER_S / TICK_HZ;
        let shots = shots_by(self.tick - 1)..shots_by(self.tick);

        let start_ns = thread_time_ns();
        for (player, datagram) in self.incoming.iter() {
            self.server.handle_datagram(now, Peer::Player(player), datagram);
        }
        for (player, &pose) in (0..).zip(&poses) {
            self.server.set_listeners(PlayerId(player), &[pose]);
            self.server.move_emitter(EmitterId(player), pose);
        }
        for shot in shots {
            self.server.play(self.shot.on(EmitterId(hash::mix(shot) % players)));
        }
        if !self.doors.is_empty() {
            let door = &self.doors[hash::mix(self.tick) as usize % self.doors.len()][..];
            self.server.open_portal(door, 1.0 - self.server.opening(door).unwrap_or(0.0));
        }
        self.server.update(now);
        while let Some((Peer::Player(player), datagram)) = self.server.poll_datagram() {
            self.outgoing.push(player, &datagram);
        }
        let spent_ns = thread_time_ns() - start_ns;

        for (PlayerId(player), datagram) in self.outgoing.iter() {
            self.remotes[player as usize].receive(now_s, datagram);
        }
        spent_ns
    }

    fn home(&self, id: u64) -> [f64; 3] {
        [
            self.side_m * unit(combine(id, 0)),
            3.0 * unit(combine(id, 1)),
            self.side_m * unit(combine(id, 2)),
        ]
    }

    fn pose(&self, player: u64, now_s: f64) -> Pose {
        let [x, y, z] = self.home(player);
        let (sin, cos) =
            (TAU * unit(combine(player, 3)) + now_s * SPEED_M_S / LAP_RADIUS_M).sin_cos();
        Pose::at([x + LAP_RADIUS_M * cos, y, z + LAP_RADIUS_M * sin])
    }
}

/// Fills the world with rooms, with a door in every wall and half of them open. Gives their names.
fn build_rooms(server: &mut Cuecast, side_m: f64) -> Result<Vec<String>> {
    let (mut level, mut doors, count) = (Level::new(), Vec::new(), (side_m / ROOM_M) as u32);
    let name = |x: u32, z: u32| format!("{x} {z}");
    for (i, k) in (0..count).flat_map(|i| (0..count).map(move |k| (i, k))) {
        let [x, z] = [i, k].map(|it| f64::from(it) * ROOM_M);
        let mut room = Room::cuboid([x, 0.0, z], [x + ROOM_M, 4.0, z + ROOM_M]);
        room.transmission = [0.0; 3];
        level.add_room(&name(i, k), room)?;
        let west = i.checked_sub(1).map(|i| (name(i, k), [x, 1.0, z + ROOM_M / 2.0]));
        let north = k.checked_sub(1).map(|k| (name(i, k), [x + ROOM_M / 2.0, 1.0, z]));
        for (other, position) in west.into_iter().chain(north) {
            let mut portal = Portal::new([&name(i, k), &other], position, [1.0, 2.0]);
            portal.open = (hash::mix(doors.len() as u64) % 2) as f32;
            doors.push(doors.len().to_string());
            level.add_portal(&doors[doors.len() - 1], portal)?;
        }
    }
    server.set_level(&level)?;
    Ok(doors)
}
