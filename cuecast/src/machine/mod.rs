//! One machine. Its methods are spread over this folder by subject.

mod calls;
mod facts;
#[cfg(feature = "mixer")]
mod feeds;
#[cfg(feature = "udp")]
mod hosting;
mod layers;
mod levels;
mod listening;
mod network;
mod pools;
mod signals;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use cuecast_client::Client;
use cuecast_playback::Playback;
use cuecast_server::Server;
use cuecast_shared::Context;
use cuecast_shared::stage::Holder;
use cuecast_shared::trace::{Counters, Reason, Record};
pub use layers::Layer;
pub use network::Peer;

use self::layers::Layers;
use crate::clock::Clock;
use crate::output::Outlet;
use crate::{Bank, EmitterId, Level, Outcome, PlayerId, Setup, Signal, WorldId};

/// The audio of one machine: a solo game, a listen host, a client or a dedicated server.
///
/// Every role has every method, so gameplay code need not ask where it is running. Tell it what
/// the game knows, [`play`](Self::play) cues, and [`update`](Self::update) once a frame. It holds
/// no socket and reads no clock: the game passes in time and datagrams, or lets
/// [`udp`](crate::udp) carry them. It can move between threads.
pub struct Cuecast {
    context: Context,
    server: Option<Server>,
    seat: Option<Seat>,
    layers: Layers,
    levels: BTreeMap<WorldId, Level>,
    /// The emitters of each world's standing sounds.
    standing: Vec<(WorldId, EmitterId)>,
    pools: Vec<pools::Pool>,
    /// The signals that may trip a trigger though nobody sets them.
    decaying: BTreeSet<(Holder, Signal)>,
    /// Inside, time counts from the first update, so that calls made before it happen then.
    clock: Clock,
}

/// What a machine has if a player sits at it.
struct Seat {
    client: Client,
    playback: Playback,
    outlet: Outlet,
    #[cfg(feature = "mixer")]
    feeds: Vec<feeds::Fed>,
}

impl Cuecast {
    /// A single-player game, with the default [`Setup`].
    pub fn solo(bank: &Bank) -> Self {
        Setup::new(bank).solo()
    }

    /// A listen server with `me` as its own player, with the default [`Setup`].
    pub fn host(bank: &Bank, me: PlayerId) -> Self {
        Setup::new(bank).host(me)
    }

    /// The client of player `me`, with the default [`Setup`].
    pub fn client(bank: &Bank, me: PlayerId) -> Self {
        Setup::new(bank).client(me)
    }

    /// A server with no player of its own, with the default [`Setup`].
    pub fn dedicated(bank: &Bank) -> Self {
        Setup::new(bank).dedicated()
    }

    pub(crate) fn new(setup: Setup, serves: bool, me: Option<PlayerId>) -> Self {
        let mut context =
            Context { bank: setup.bank.0.clone(), secret: setup.entropy(), ..Context::default() };
        context.trace.enabled = setup.trace;
        let mut seat = me.map(|me| Seat {
            client: Client::new(&context, me, setup.entropy()),
            playback: Playback::new(&context),
            outlet: Outlet::new(setup.output, setup.max_voices),
            #[cfg(feature = "mixer")]
            feeds: Vec::new(),
        });
        if let Some((seat, rays)) = seat.as_mut().zip(setup.rays_per_update) {
            seat.playback.set_rays_per_update(rays);
        }
        let mut server = serves.then(|| Server::new(&context, setup.server));
        if let Some((server, seat)) = server.as_mut().zip(seat.as_mut()) {
            // Bytes on the link inside a host cost nothing.
            server.set_budget(seat.client.player(), u32::MAX);
            seat.client.share_stage();
        }
        Self {
            context,
            server,
            seat,
            layers: Layers::new(setup.bank),
            levels: BTreeMap::new(),
            standing: Vec::new(),
            pools: Vec::new(),
            decaying: BTreeSet::new(),
            clock: Clock::default(),
        }
    }

    pub(crate) fn forgo_unison(&mut self) {
        self.seat.iter_mut().for_each(|seat| seat.client.forgo_unison());
    }

    /// Moves time on, acts on what has arrived, and brings every sound up to date. Call it once a
    /// frame, after moving emitters and listeners.
    ///
    /// `now` is any monotonic clock, such as `start.elapsed()`. It must keep running while the
    /// game is paused or slowed: see [`set_time_scale`](Self::set_time_scale). Calls are stamped
    /// with the time of the latest update. If it goes back by over a second, as when a map restarts
    /// it, sounds carry on from where they were.
    pub fn update(&mut self, now: Duration) {
        self.context.now_s = self.clock.advance(now).as_secs_f64();
        let (now_s, context) = (self.context.now_s, &mut self.context);
        context.stage.advance(now_s);
        match (&mut self.server, &mut self.seat) {
            (Some(server), Some(Seat { client, .. })) => {
                if let Some(datagram) = client.poll_datagram(context) {
                    server.handle_datagram(context, now_s, client.player(), &datagram);
                }
                server.update(context);
                while let Some(datagram) = server.poll_datagram_for(client.player()) {
                    client.handle_datagram(context, now_s, &datagram);
                }
            }
            (Some(server), None) => server.update(context),
            // Only a server has a use for the list of what has changed.
            (None, _) => drop(context.stage.take_changes()),
        }
        if let Some(seat) = &mut self.seat {
            seat.outlet.update(now_s);
            while let Some((voice, fate)) = seat.outlet.poll_fate() {
                seat.playback.handle_fate(context, voice, fate);
            }
            seat.client.update(context);
        }
        #[cfg(feature = "mixer")]
        self.close_feeds();
        self.flush();
        self.tend_pools();
        self.run_triggers(true);
    }

    /// The player at this machine. A dedicated server has none, and a solo game has player 0.
    pub fn player(&self) -> Option<PlayerId> {
        self.seat.as_ref().map(|seat| seat.client.player())
    }

    /// Totals of what has been played, sent and refused, and why. They are always kept.
    pub fn counters(&self) -> &Counters {
        &self.context.trace.counters
    }

    /// Starts or stops keeping a [`Record`] of every decision. Off, it costs nothing.
    pub fn set_trace(&mut self, on: bool) {
        self.context.trace.enabled = on;
    }

    /// Takes the oldest record. Beyond about a million uncollected, the oldest are dropped.
    pub fn poll_trace(&mut self) -> Option<Record> {
        let mut record = self.context.trace.poll()?;
        record.retime(|time_s| time_s + self.clock.first_s().unwrap_or_default());
        Some(record)
    }

    /// Passes what the client has decided on to the mixer.
    fn flush(&mut self) {
        let Some(Seat { client, playback, outlet, .. }) = &mut self.seat else { return };
        playback.update(&mut self.context, client.drain_cueings(), |command| outlet.send(command));
    }

    /// Counts a refusal that concerns no cue.
    fn conclude(&mut self, result: Result<(), Reason>) -> Outcome {
        if let Err(reason) = result {
            self.context.trace.count(reason, 1);
        }
        result.into()
    }
}

impl fmt::Debug for Cuecast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Cuecast");
        fields
            .field("serves", &self.server.is_some())
            .field("player", &self.player())
            .finish_non_exhaustive()
    }
}
