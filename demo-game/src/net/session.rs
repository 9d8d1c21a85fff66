//! The machines in this process, and the links between them and to others.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::ops::Range;
use std::time::Duration;

use cuecast::{Level, Output, PlayerId, Setup, Watcher};

use super::line::Line;
use super::udp::{Dialer, Listener, Word};
use super::{Client, Conditions, Machine, Server};
use crate::audio::JEEP;
use crate::cues::{Cues, Sounds};
use crate::game::{Bot, Input, Player};
use crate::{Error, say};

/// The ids that players in other processes pick from. Those in the server's own count up from 1.
const REMOTE_IDS: Range<u64> = 1 << 16..JEEP.0;

/// Who works a player's controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pilot {
    /// Whoever calls [`Session::tick`].
    Human,
    /// A bot, with this seed.
    Bot(u32),
}

/// A match, or one client's end of it. A bot is a whole client, with its own Cuecast.
pub struct Session {
    /// The lag and loss that are added.
    pub conditions: Conditions,
    /// Gives the bank anew whenever it is saved.
    pub watcher: Option<Watcher>,
    setup: Setup,
    sounds: (Cues, Level),
    server: Option<Server>,
    clients: Vec<Client>,
    bots: BTreeMap<PlayerId, Bot>,
    up: Line,
    down: Line,
    listener: Option<Listener>,
    /// The players who came in through the listener.
    remote: BTreeSet<PlayerId>,
    dialer: Option<Dialer>,
}

impl Session {
    /// The name of a dedicated server's machine.
    pub const SERVER: &str = "server";
    /// The name of a machine that joins, which does not yet know its player's.
    pub const GUEST: &str = "guest";

    fn new(sounds: &Sounds) -> Self {
        Self {
            conditions: Conditions::default(),
            watcher: None,
            setup: Setup::new(&sounds.bank).trace(true),
            sounds: (sounds.cues, sounds.level.clone()),
            server: None,
            clients: Vec::new(),
            bots: BTreeMap::new(),
            up: Line::new("up"),
            down: Line::new("down"),
            listener: None,
            remote: BTreeSet::new(),
            dialer: None,
        }
    }

    /// A server with no player of its own.
    pub fn dedicated(sounds: &Sounds) -> Self {
        let mut session = Self::new(sounds);
        let machine =
            Machine::new(Self::SERVER, session.setup.clone().dedicated(), &session.sounds);
        session.server = Some(Server::new(machine));
        session
    }

    /// A listen server, and the id of its own player.
    pub fn host(sounds: &Sounds, output: Output) -> (Self, PlayerId) {
        let (mut session, me) = (Self::new(sounds), PlayerId(1));
        let cuecast = session.setup.clone().output(output).host(me);
        session.server =
            Some(Server::new(Machine::new(Player::NAMES[0], cuecast, &session.sounds)));
        (session, me)
    }

    /// A client of a server in another process, and its player's id.
    pub fn join(
        sounds: &Sounds,
        server: SocketAddr,
        output: Output,
    ) -> Result<(Self, PlayerId), Error> {
        let choices = REMOTE_IDS.end - REMOTE_IDS.start;
        let me = PlayerId(REMOTE_IDS.start + RandomState::new().hash_one(0) % choices);
        let mut session = Self::new(sounds);
        session.dialer = Some(Dialer::dial(server, me)?);
        session.add_client(Self::GUEST, me, output);
        Ok((session, me))
    }

    /// Lets other processes join this server, and gives the address that was bound.
    pub fn listen(&mut self, address: SocketAddr) -> Result<SocketAddr, Error> {
        Ok(self.listener.insert(Listener::bind(address)?).address)
    }

    /// Adds a client in this process. `None` if the server is elsewhere, or full.
    pub fn add_player(&mut self, pilot: Pilot, output: Output) -> Option<PlayerId> {
        let id = PlayerId(1 + self.machines().filter_map(|it| it.player).count() as u64);
        let name = self.server.as_mut()?.connect(id)?.name();
        self.add_client(name, id, output);
        if let Pilot::Bot(seed) = pilot {
            self.bots.insert(id, Bot::new(seed));
        }
        Some(id)
    }

    fn add_client(&mut self, name: &str, id: PlayerId, output: Output) {
        let cuecast = self.setup.clone().output(output).client(id);
        self.clients.push(Client::new(id, Machine::new(name, cuecast, &self.sounds)));
    }

    /// The server, if it is in this process.
    pub fn server(&mut self) -> Option<&mut Machine> {
        self.server.as_mut().map(|server| &mut server.machine)
    }

    /// Every machine in this process, the server first.
    pub fn machines(&mut self) -> impl Iterator<Item = &mut Machine> {
        let clients = self.clients.iter_mut().map(|client| &mut client.machine);
        self.server.iter_mut().map(|server| &mut server.machine).chain(clients)
    }

    /// The machine of a player, who must be in this process.
    pub fn machine(&mut self, player: PlayerId) -> &mut Machine {
        self.machines().find(|it| it.player == Some(player)).expect("the player is in this process")
    }

    /// Runs a tick on every machine. A human with no input stands still.
    pub fn tick(&mut self, now: Duration, inputs: &[(PlayerId, Input)]) -> Result<(), Error> {
        self.reload();
        let given =
            |id| inputs.iter().find(|it| Some(it.0) == id).map(|it| it.1).unwrap_or_default();
        for client in &mut self.clients {
            let world = &client.machine.world;
            let input = match self.bots.get_mut(&client.id).zip(world.player(client.id)) {
                Some((bot, me)) => bot.think(world, me),
                None => given(Some(client.id)),
            };
            for packet in client.tick(now, input) {
                self.up.send(now, self.conditions, client.id, packet);
            }
        }
        self.answer_the_door(now);
        if let Some(server) = &mut self.server {
            self.up.arrivals(now).for_each(|(from, packet)| server.receive(now, from, &packet));
            for (to, packet) in server.tick(now, given(server.machine.player)) {
                self.down.send(now, self.conditions, to, packet);
            }
        }
        if let Some((dialer, client)) = self.dialer.as_mut().zip(self.clients.first()) {
            if client.is_broken() {
                return Err(Error::Disconnected(dialer.server, "the server is not of this game"));
            }
            self.up.arrivals(now).for_each(|(_, packet)| dialer.send(&packet));
            for packet in dialer.poll()? {
                self.down.send(now, self.conditions, client.id, packet);
            }
        }
        for (to, packet) in self.down.arrivals(now) {
            match self.clients.iter_mut().find(|client| client.id == to) {
                Some(client) => client.receive(now, &packet),
                None => self.listener.iter_mut().for_each(|listener| listener.send(to, &packet)),
            }
        }
        Ok(())
    }

    fn reload(&mut self) {
        match self.watcher.as_mut().and_then(Watcher::poll) {
            Some(Ok(bank)) => {
                self.machines().for_each(|it| it.audio.inspect().replace_bank(&bank));
                self.setup = self.setup.clone().bank(&bank);
                say!("reloaded the bank");
            }
            Some(Err(error)) => say!("kept the old bank: {error}"),
            None => {}
        }
    }

    /// Deals with whoever is on the listener's socket.
    fn answer_the_door(&mut self, now: Duration) {
        let Some((listener, server)) = self.listener.as_mut().zip(self.server.as_mut()) else {
            return;
        };
        for (id, word) in listener.poll() {
            match word {
                Word::Joined if REMOTE_IDS.contains(&id.0) && server.connect(id).is_some() => {
                    self.remote.insert(id);
                }
                _ if !self.remote.contains(&id) => listener.kick(id),
                Word::Packet(packet) => self.up.send(now, self.conditions, id, packet),
                Word::Joined | Word::Left => server.disconnect(id),
            }
        }
        for id in self.remote.extract_if(.., |&id| !server.has(id)).collect::<Vec<_>>() {
            server.disconnect(id);
            listener.kick(id);
        }
    }
}
