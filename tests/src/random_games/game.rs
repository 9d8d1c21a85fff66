//! One random game: six seconds of trouble, then a healed link.

use std::collections::HashMap;
use std::sync::LazyLock;

use cuecast::trace::{Decision, PlayId, Ticket};
use cuecast_shared::hash::{combine, unit};

use super::model::{Body, Kind, LOOP_S, Meant, Model, RANGE_M, distance_m, player};
use super::voices::{self, threat};
use crate::kit::*;

const FRAMES: u64 = 360;
const FRAME_S: f64 = 1.0 / 60.0;
const HEALING_S: f64 = 4.0;

static IS_TRACED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("CUECAST_TRACE").is_some());

static BANK: LazyLock<Bank> = LazyLock::new(|| {
    let mut bank = Bank::new();
    let (short, long) = (
        || CueSpec::spatial(beep(1000.0)),
        || CueSpec::spatial(Sound::tone(500.0, LOOP_S as f32)).looped(),
    );
    let spatial = [
        (Kind::Keyed, short()),
        (Kind::Unkeyed, short()),
        (Kind::Taunt, short().trigger(Trigger::Owner)),
        (Kind::Warning, short().audience(Audience::Enemies)),
        (Kind::Hum, long().audience(Audience::Team)),
        (Kind::Horn, long().trigger(Trigger::Owner)),
    ];
    for (kind, spec) in spatial {
        bank.add(&format!("{kind:?}"), spec).unwrap();
    }
    bank.add("Radio", CueSpec::global(beep(1000.0)).audience(Audience::Team)).unwrap();
    bank.add("Marker", CueSpec::local(beep(1000.0))).unwrap();
    bank
});

/// A call that one machine's game will make at a later frame.
struct Due {
    frame: u64,
    /// `None` for the server.
    client: Option<usize>,
    sound: usize,
}

struct Game {
    seed: u64,
    has_fades: bool,
    rolls: u64,
    frame: u64,
    sim: Simulation,
    model: Model,
    host: Option<usize>,
    rtt_ms: f64,
    due: Vec<Due>,
    /// The frame until which each client's game is stalled, and that of its last reconnect.
    stalled_until: Vec<u64>,
    rejoined_at: Vec<Option<u64>>,
    plays: HashMap<(Option<PlayerId>, PlayId), usize>,
    tickets: HashMap<Ticket, usize>,
}

pub fn play(seed: u64, has_fades: bool) {
    let mut game = Game::new(seed, has_fades);
    while game.frame < FRAMES || !game.due.is_empty() {
        for due in game.due.extract_if(.., |due| due.frame <= game.frame).collect::<Vec<_>>() {
            game.call(due.client, due.sound);
        }
        if game.frame < FRAMES && game.chance(0.35) {
            game.act();
        }
        game.step();
    }
    for index in game.clients() {
        game.sim.set_network(player(index), Network::rtt_ms(game.rtt_ms));
    }
    (0..(HEALING_S / FRAME_S) as u64).for_each(|_| game.step());
    (0..game.model.teams.len()).for_each(|index| game.judge(index));
}

impl Game {
    fn new(seed: u64, has_fades: bool) -> Self {
        let roll = |question: u64| unit(combine(!seed, question));
        let rtt_ms = 500.0 * roll(0);
        let network = Network::rtt_ms(rtt_ms)
            .jitter_ms(100.0 * roll(1))
            .loss(0.3 * roll(2))
            .duplicate(0.2 * roll(3));
        let (players, host) = (2 + (3.0 * roll(4)) as usize, (roll(5) < 0.3).then_some(0));
        let setup = Setup::new(&BANK);
        let mut sim = match host {
            Some(host) => Simulation::host(setup, network, seed, player(host)),
            None => Simulation::dedicated(setup, network, seed),
        };
        sim.keep_trace();
        let body = |index: usize| Body {
            position: [20.0 * index as f64, 0.0, 0.0],
            owner: Some(index % players),
            world: 0,
        };
        let teams = (0..players).map(|index| index as u32 % 2).collect();
        let model =
            Model { teams, bodies: (0..players + 2).map(body).collect(), sounds: Vec::new() };
        let (stalled_until, rejoined_at) = (vec![0; players], vec![None; players]);
        let (due, plays, tickets) = Default::default();
        let mut game = Self {
            seed,
            has_fades,
            rolls: 0,
            frame: 0,
            sim,
            model,
            host,
            rtt_ms,
            due,
            stalled_until,
            rejoined_at,
            plays,
            tickets,
        };
        game.clients().for_each(|index| game.sim.join(player(index)));
        (0..players).for_each(|index| game.brief(Some(index)));
        game.brief(None);
        game.sim.run_for(3.0);
        game
    }

    fn roll(&mut self) -> f64 {
        self.rolls += 1;
        unit(combine(self.seed, self.rolls))
    }

    fn chance(&mut self, share: f64) -> bool {
        self.roll() < share
    }

    fn below(&mut self, count: usize) -> usize {
        (self.roll() * count as f64) as usize
    }

    /// Half the calls of a game with fades have one, of up to 2 s.
    fn fade_s(&self, question: u64) -> f32 {
        let roll = unit(combine(self.seed ^ 0xfade, question)) as f32;
        if self.has_fades { (4.0 * roll - 2.0).max(0.0) } else { 0.0 }
    }

    /// What tells a sound apart, and its fade.
    fn mark<K: CueKind>(&self, call: Call<K>, sound: usize) -> Call<K> {
        call.threat(threat(sound)).fade_s(self.fade_s(sound as u64))
    }

    fn clients(&self) -> impl Iterator<Item = usize> + use<> {
        let host = self.host;
        (0..self.model.teams.len()).filter(move |&index| Some(index) != host)
    }

    fn machine(&mut self, client: Option<usize>) -> &mut Cuecast {
        match client {
            Some(index) => self.sim.client(player(index)),
            None => self.sim.server(),
        }
    }

    /// The server knows every body. A client knows only its own.
    fn brief(&mut self, client: Option<usize>) {
        for index in (0..self.model.bodies.len())
            .filter(|&index| client.is_none_or(|client| client == index))
        {
            let Body { position, owner, .. } = self.model.bodies[index];
            self.machine(client)
                .spawn(EmitterId(index as u64), Emitter::at(position).owned_by(owner.map(player)));
            self.sync(client, index, false);
        }
    }

    /// Tells a machine where a body is, and whose.
    fn sync(&mut self, client: Option<usize>, index: usize, teleport: bool) {
        let (Body { position, owner, world, .. }, team) =
            (self.model.bodies[index], self.model.teams.get(index).copied());
        let (audio, id) = (self.machine(client), EmitterId(index as u64));
        if teleport {
            audio.teleport_emitter(id, position)
        } else {
            audio.move_emitter(id, position)
        };
        audio.set_owner(id, owner.map(player));
        audio.set_emitter_world(id, WorldId(world));
        if let Some(team) = team {
            audio.set_team(player(index), TeamId(team));
            audio.set_player_world(player(index), WorldId(world));
            audio.set_listeners(player(index), &[position.into()]);
        }
    }

    fn act(&mut self) {
        let (players, bodies) = (self.model.teams.len(), self.model.bodies.len());
        let (someone, something) = (self.below(players), self.below(bodies));
        let (is_remote, is_running) =
            (Some(someone) != self.host, self.frame >= self.stalled_until[someone]);
        match self.below(20) {
            0..=2 if is_running => self.predict(Kind::Keyed, someone),
            3..=4 if is_running => self.predict(Kind::Unkeyed, someone),
            5..=6 if is_running => self.start(Kind::Taunt, someone, Some(someone)),
            7..=8 => {
                let kind = [Kind::Warning, Kind::Radio, Kind::Marker][self.below(3)];
                self.start(kind, something, None);
            }
            9..=10 => self.toggle(Kind::Hum, something, None),
            11 if is_running => self.toggle(Kind::Horn, someone, Some(someone)),
            12..=13 => self.change(something),
            14..=17 => self.upheave(something),
            18 if is_remote && self.chance(0.3) => {
                let frames = 1 + self.below(120) as u64;
                self.stalled_until[someone] = self.stalled_until[someone].max(self.frame + frames);
                self.sim.stall(player(someone), frames as f64 * FRAME_S);
                self.due.retain(|due| due.client != Some(someone));
            }
            19 if is_remote && is_running && self.chance(0.3) => self.rejoin(someone),
            _ => {}
        }
    }

    fn start(&mut self, kind: Kind, emitter: usize, client: Option<usize>) {
        let (body, playhead) = (self.model.bodies[emitter], (self.sim.now_s(), 0.0, 1.0));
        self.model.sounds.push(Meant {
            kind,
            emitter,
            body,
            orphaned_at: None,
            is_playing: kind.is_loop(),
            volume_db: 0.0,
            playhead,
        });
        self.call(client, self.model.sounds.len() - 1);
    }

    /// The owner calls now, and the server when the input reaches it.
    fn predict(&mut self, kind: Kind, owner: usize) {
        let sound = self.model.sounds.len();
        self.start(kind, owner, Some(owner));
        if Some(owner) == self.host {
            return;
        }
        let frames = (self.rtt_ms / 2000.0 / FRAME_S) as u64 + 1 + self.below(4) as u64;
        self.due.push(Due { frame: self.frame + frames, client: None, sound });
        if kind == Kind::Keyed {
            let frame = self.frame + 1 + self.below(40) as u64;
            self.due.push(Due { frame, client: Some(owner), sound });
        }
    }

    fn call(&mut self, client: Option<usize>, sound: usize) {
        let Meant { kind, emitter, .. } = self.model.sounds[sound];
        if client.is_none() {
            self.model.sounds[sound].body = self.model.bodies[emitter];
        }
        let (id, name) = (EmitterId(emitter as u64), format!("{kind:?}"));
        match kind {
            Kind::Radio => {
                let call = self.mark(BANK.global(&name).unwrap().on(id), sound);
                self.machine(client).play(call)
            }
            Kind::Marker => {
                let call = self.mark(BANK.local(&name).unwrap().on(id), sound);
                self.machine(client).play(call)
            }
            _ => {
                let call = self.mark(BANK.spatial(&name).unwrap().on(id), sound);
                let call = if kind == Kind::Keyed { call.key(sound as u64) } else { call };
                self.machine(client).play(call)
            }
        };
        self.audit(Some(sound));
    }

    fn playing(&mut self, kind: Kind, emitter: usize) -> Option<&mut Meant> {
        self.model
            .sounds
            .iter_mut()
            .find(|sound| sound.is_playing && (sound.kind, sound.emitter) == (kind, emitter))
    }

    fn toggle(&mut self, kind: Kind, emitter: usize, client: Option<usize>) {
        let Some(sound) = self.playing(kind, emitter) else {
            return self.start(kind, emitter, client);
        };
        sound.is_playing = false;
        let call = BANK.spatial(&format!("{kind:?}")).unwrap().on(EmitterId(emitter as u64));
        let fade_s = self.fade_s(!self.frame);
        self.machine(client).stop(call.fade_s(fade_s));
    }

    fn change(&mut self, emitter: usize) {
        let (choice, to_s, now_s) = (self.below(3), self.roll() * LOOP_S, self.sim.now_s());
        let (has_fades, fade_s) = (self.has_fades, self.fade_s(!self.frame));
        let Some(sound) = self.playing(Kind::Hum, emitter) else { return };
        let (position_s, speed) = (sound.position_s(now_s), sound.playhead.2);
        let (change, position_s, speed) = match choice {
            0 => (Change::Seek(to_s), to_s, speed),
            1 => (Change::Pause, position_s, 0.0),
            _ => (Change::Resume, position_s, 1.0),
        };
        sound.playhead = (now_s, position_s, speed);
        let call = BANK.spatial("Hum").unwrap().on(EmitterId(emitter as u64));
        if has_fades {
            sound.volume_db = -(4.0 * to_s).round() as f32;
            let volume = Change::VolumeDb(sound.volume_db);
            self.sim.server().change(call.clone().fade_s(fade_s), volume);
        }
        self.sim.server().change(call, change);
    }

    /// Moves a body, or changes its world, team, owner or life.
    fn upheave(&mut self, index: usize) {
        let (players, choice) = (self.model.teams.len(), self.below(10));
        let (position, owner) =
            ([90.0 * self.roll(), 0.0, 30.0 * self.roll()], self.below(players + 1));
        let body = &mut self.model.bodies[index];
        match choice {
            0 => body.world = u32::from(owner == 0),
            1 if index < players => self.model.teams[index] ^= 1,
            1 => body.owner = Some(owner).filter(|&owner| owner < players),
            2 if index >= players => {
                for sound in self.model.sounds.iter_mut().filter(|sound| sound.emitter == index) {
                    sound.orphaned_at.get_or_insert(*body);
                }
                self.playing(Kind::Hum, index)
                    .into_iter()
                    .for_each(|sound| sound.is_playing = false);
                self.sim.server().spawn(EmitterId(index as u64), Emitter::at(position));
            }
            _ => body.position = position,
        }
        self.sync(None, index, choice == 3);
        if index < players {
            self.sync(Some(index), index, choice == 3);
        }
    }

    /// The client loses its connection, and with it its inputs in flight and the loops that it asked for.
    fn rejoin(&mut self, index: usize) {
        if self.rejoined_at[index].is_some_and(|frame| self.frame < frame + 60) {
            return;
        }
        self.rejoined_at[index] = Some(self.frame);
        self.sim.client(player(index)).disconnect();
        if self.chance(0.5) {
            self.sim.join(player(index));
            self.brief(Some(index));
        }
        self.due.retain(|due| self.model.sounds[due.sound].emitter != index);
        self.playing(Kind::Horn, index).into_iter().for_each(|sound| sound.is_playing = false);
    }

    fn step(&mut self) {
        self.frame += 1;
        self.sim.run_for(3.0 + self.frame as f64 * FRAME_S - self.sim.now_s());
        self.audit(None);
    }

    /// Checks everything that the server has sent since the last look. `called` is the sound
    /// whose call has just been made.
    fn audit(&mut self, called: Option<usize>) {
        for (machine, record) in self.sim.take_trace() {
            if *IS_TRACED {
                println!("{machine:?} {record:?}");
            }
            let known = self.plays.get(&(machine, record.play)).copied();
            match (record.decision, known) {
                (Decision::Called { verb: trace::Verb::Play, .. }, _) => {
                    self.plays.extend([((machine, record.play), called.unwrap())])
                }
                (Decision::Sent { ticket }, Some(sound)) if ticket.from == Side::Client => {
                    self.tickets.extend([(ticket, sound)])
                }
                (Decision::Received { ticket }, _) if ticket.from == Side::Client => {
                    let Some(&sound) = self.tickets.get(&ticket) else { continue };
                    self.plays.insert((machine, record.play), sound);
                    if self.host != Some(ticket.player.0 as usize) {
                        self.model.sounds[sound].body =
                            self.model.bodies[self.model.sounds[sound].emitter];
                    }
                }
                (Decision::Sent { ticket }, sound) if ticket.from == Side::Server => {
                    let meant =
                        &self.model.sounds[sound.expect("the server sent what nobody played")];
                    // A new sound is sent as its emitter was at the call, and a loop as it is now.
                    let now = meant.orphaned_at.unwrap_or(self.model.bodies[meant.emitter]);
                    let mut sources =
                        [meant.body].into_iter().chain(meant.kind.is_loop().then_some(now));
                    let is_due = sources.any(|source| {
                        self.model.admits(
                            ticket.player.0 as usize,
                            meant.kind,
                            &source,
                            RANGE_M * 1.1,
                        )
                    });
                    assert!(is_due, "seed {}: {meant:?} was sent to {}", self.seed, ticket.player);
                }
                _ => {}
            }
        }
    }

    fn judge(&mut self, listener: usize) {
        let (seed, now_s) = (self.seed, self.sim.now_s());
        let voices = voices::read(&self.sim.commands(player(listener)));
        for (number, sound) in self.model.sounds.iter().enumerate() {
            let context = || format!("seed {seed}, player {listener}, sound {number}: {sound:?}");
            let mine = voices.iter().filter(|voice| voice.sound == number);
            if !sound.kind.is_loop() {
                // One that is cut by a teleport out of range may resume on a teleport back.
                assert!(
                    mine.clone().filter(|voice| voice.began_at_start).count() <= 1,
                    "heard twice: {}: {:?}",
                    context(),
                    mine.collect::<Vec<_>>()
                );
                continue;
            }
            let source = &self.model.bodies[sound.emitter];
            let is_sounding = sound.is_playing && sound.playhead.2 > 0.0;
            let [must, may] = [0.9, 1.1].map(|margin| {
                is_sounding && self.model.admits(listener, sound.kind, source, RANGE_M * margin)
            });
            let sounding: Vec<_> = mine.filter(|voice| !voice.is_stopped).collect();
            assert!(
                (usize::from(must)..=usize::from(may)).contains(&sounding.len()),
                "{sounding:?} for {}",
                context()
            );
            let Some(voice) = sounding.first() else { continue };
            let off_db = 20.0 * voice.gain.log10() - sound.volume_db;
            assert!(off_db.abs() < 0.01, "{off_db} dB off: {voice:?} for {}", context());
            let allowed_m =
                0.1 + 0.1 * distance_m(source.position, self.model.bodies[listener].position);
            assert!(
                distance_m(voice.position.unwrap(), source.position) <= allowed_m,
                "misplaced {voice:?} for {}",
                context()
            );
            if sound.kind == Kind::Hum {
                let behind_s = sound.position_s(now_s) - voice.position_s(now_s);
                assert!(
                    (-0.05..self.rtt_ms / 2000.0 + 0.45).contains(&behind_s),
                    "{behind_s} s behind: {}",
                    context()
                );
            }
        }
    }
}
