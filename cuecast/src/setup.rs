//! The choices that are made once, when a machine starts.

use std::hash::{BuildHasher, RandomState};

use cuecast_server::Settings;

use crate::{Bank, Cuecast, Output, PlayerId};

/// Builds a [`Cuecast`] with other than the default settings. Those that do not concern its role
/// are ignored, so one set-up can serve every machine. A number outside its range is clamped.
///
/// ```
/// # use cuecast::*;
/// # let bank = Bank::new();
/// let server = Setup::new(&bank).send_hz(60.0).replays(true).dedicated();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    pub(crate) bank: Bank,
    pub(crate) server: Settings,
    pub(crate) output: Output,
    pub(crate) max_voices: usize,
    pub(crate) rays_per_update: Option<usize>,
    pub(crate) trace: bool,
    session_seed: Option<u64>,
}

impl Setup {
    /// The defaults, which suit most games.
    pub fn new(bank: &Bank) -> Self {
        let (server, output) = (Settings::default(), Output::default());
        Self {
            bank: bank.clone(),
            server,
            output,
            max_voices: 256,
            rays_per_update: None,
            trace: false,
            session_seed: None,
        }
    }

    /// Starts with another bank.
    pub fn bank(self, bank: &Bank) -> Self {
        Self { bank: bank.clone(), ..self }
    }

    /// Says where a player's sound comes out. The default is the sound device.
    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Sets how many voices the mixer plays at once: 1 to 16,384, and 256 by default. With every
    /// one busy, the least important fades out.
    pub fn max_voices(self, max_voices: usize) -> Self {
        Self { max_voices, ..self }
    }

    /// Sets the most rays that are cast from one update to the next: 3,000 by default. With fewer,
    /// the less important sounds wait longer to notice a wall.
    pub fn rays_per_update(self, rays: usize) -> Self {
        Self { rays_per_update: Some(rays), ..self }
    }

    /// Keeps a record of every decision from the start. See [`Cuecast::set_trace`].
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// Sets how often a server sends: 10 to 1,000 times a second, and 30 by default. A remote
    /// sound's delay includes two of these intervals.
    pub fn send_hz(mut self, send_hz: f64) -> Self {
        self.server.send_hz = send_hz;
        self
    }

    /// Sets each client's byte budget: at least 1,000 a second, and 16,000 by default. What does
    /// not fit is left out, least important first.
    pub fn budget(mut self, bytes_per_second: u32) -> Self {
        self.server.bytes_per_second = bytes_per_second;
        self
    }

    /// Sets how many clients a server takes, a host's own included: at least 1, and 16,384 by default. One more
    /// is told that the server is full. The `udp` module holds no more than 1,024 whatever this says.
    pub fn max_clients(mut self, max_clients: usize) -> Self {
        self.server.max_clients = max_clients.max(1);
        self
    }

    /// Sets how far from their listener a player may trigger a cue at a point: 100 m by default.
    pub fn reach_m(mut self, reach_m: f64) -> Self {
        self.server.reach_m = reach_m;
        self
    }

    /// Makes a dedicated server take each client's word for its listeners, team, world and
    /// emitters. It is for a relay with no game inside, and it lets a cheat listen anywhere.
    pub fn trust_clients(mut self, trust: bool) -> Self {
        self.server.trust_clients = trust;
        self
    }

    /// Makes a server keep the last ten seconds of sound, for [`Cuecast::start_replay`].
    pub fn replays(mut self, keep: bool) -> Self {
        self.server.replays = keep;
        self
    }

    /// Turns the spatial index off, as a yardstick for tests and benchmarks.
    #[doc(hidden)]
    pub fn test_every_pair(mut self, every_pair: bool) -> Self {
        self.server.test_every_pair = every_pair;
        self
    }

    /// Fixes the one thing that is otherwise random, so that a simulation repeats to the byte.
    #[doc(hidden)]
    ///
    /// A server also hides the seeds of concealed cues with it, so there it must be a secret.
    pub fn session_seed(self, seed: u64) -> Self {
        Self { session_seed: Some(seed), ..self }
    }

    /// A single-player game: a host for player 0 that nobody joins.
    pub fn solo(self) -> Cuecast {
        // With no link to spare, the server may as well answer at every update.
        let mut machine = self.send_hz(f64::INFINITY).host(PlayerId(0));
        machine.forgo_unison();
        machine
    }

    /// A listen server, with `me` as its own player.
    pub fn host(self, me: PlayerId) -> Cuecast {
        Cuecast::new(self.trust_clients(false), true, Some(me))
    }

    /// The client of player `me`, by the id that the server's transport knows them by.
    pub fn client(self, me: PlayerId) -> Cuecast {
        Cuecast::new(self, false, Some(me))
    }

    /// A server with no player of its own.
    pub fn dedicated(self) -> Cuecast {
        Cuecast::new(self, true, None)
    }

    pub(crate) fn entropy(&self) -> u64 {
        self.session_seed.unwrap_or_else(|| RandomState::new().hash_one(0))
    }
}
