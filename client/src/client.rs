//! The client: datagrams in, cueings out.

use std::sync::Arc;

use cuecast_shared::cueing::{Cueing, Listeners};
use cuecast_shared::hearing::Hearer;
use cuecast_shared::level::FixtureId;
use cuecast_shared::trace::{Side, Ticket};
use cuecast_shared::wire::down::{self, Record};
use cuecast_shared::wire::{Datagram, Notice, Receipt, Session};
use cuecast_shared::{Context, PlayId, PlayerId, Pose, ScopeId, Status, WorldId};

use crate::arrivals::Backlog;
use crate::clock::Clock;
use crate::connection::Connection;
use crate::ears::Ears;
use crate::glossary::Glossary;
use crate::scenery::Portals;
use crate::signals::WorldSignals;
use crate::sound::{Called, GENTLE_FADE_S, Scene, Source};
use crate::sounds::Sounds;

/// Every client plays global loops this long after the server does, so that music is in step
/// whatever their round trips. One who is further away than this misses the first moment.
const UNISON_DELAY_S: f64 = 0.2;
/// A gap between updates this long is a stall, after which old events are not played.
const STALL_S: f64 = 0.25;
/// A connection that ends this soon never really began, so its keys are kept.
const FALSE_START_S: f64 = 2.0;
/// Datagrams beyond this many between two updates are left unacknowledged, as if lost.
const MAX_UNREAD: usize = 1024;

/// Decides whether and when each cue plays for one player.
pub struct Client {
    pub(crate) me: PlayerId,
    pub(crate) connection: Connection,
    pub(crate) clock: Clock,
    pub(crate) glossary: Glossary,
    pub(crate) sounds: Sounds,
    pub(crate) ears: Ears,
    pub(crate) portals: Portals,
    pub(crate) world_signals: WorldSignals,
    pub(crate) cueings: Vec<Cueing>,
    pub(crate) time_scale: f32,
    pub(crate) time_scale_sequence: Option<i64>,
    pub(crate) unison_delay_s: f64,
    unread: Vec<(Receipt, Vec<Record>)>,
    listener: Option<Pose>,
    listeners: Option<Listeners>,
    updated_at_s: Option<f64>,
    /// When the present connection first said hello.
    opened_at_s: f64,
}

impl Client {
    /// A client that starts saying hello. `entropy` should differ from one run to the next, so
    /// that the server can tell a restarted client from a late datagram.
    pub fn new(context: &Context, me: PlayerId, entropy: u64) -> Self {
        Self {
            me,
            connection: Connection::new(Session::new(entropy)),
            clock: Clock::default(),
            glossary: Glossary::new(&context.bank),
            sounds: Sounds::default(),
            ears: Ears::default(),
            portals: Portals::default(),
            world_signals: WorldSignals::default(),
            cueings: Vec::new(),
            time_scale: 1.0,
            time_scale_sequence: None,
            unison_delay_s: UNISON_DELAY_S,
            unread: Vec::new(),
            listener: None,
            listeners: None,
            updated_at_s: None,
            opened_at_s: context.now_s,
        }
    }

    /// Plays global loops with no delay, for a player who has nobody to keep in step with.
    pub fn forgo_unison(&mut self) {
        self.unison_delay_s = 0.0;
    }

    /// Says that its server is on this machine, and has the same stage.
    pub fn share_stage(&mut self) {
        self.world_signals.is_shared = true;
    }

    /// The player.
    pub fn player(&self) -> PlayerId {
        self.me
    }

    /// How it stands with the server.
    pub fn status(&self) -> Status {
        self.connection.status
    }

    /// Takes a transport's word for how it stands, while no datagram can cross.
    pub fn set_status(&mut self, status: Status) {
        self.connection.status = status;
    }

    /// The round trip, once connected.
    pub fn rtt_s(&self) -> Option<f64> {
        (self.status() == Status::Connected).then(|| self.connection.rtt_s())
    }

    /// Which connection this is, and what its server would stamp on a datagram now.
    pub fn server_clock(&self, now_s: f64) -> (u16, f64) {
        (self.connection.session.number(), now_s - self.clock.offset_s)
    }

    /// The names of the server's cues that this bank lacks.
    pub fn missing_cues(&self) -> impl Iterator<Item = &str> {
        self.glossary.missing()
    }

    /// Fixes how far behind the server its sounds play, or with `None` lets the link decide.
    pub fn set_delay(&mut self, delay_s: Option<f64>) {
        self.clock.fixed_delay_s = delay_s;
    }

    /// Sets how fast the game runs, for the sounds that the server knows nothing of.
    pub fn set_time_scale(&mut self, now_s: f64, scale: f32) {
        self.time_scale = scale;
        for sound in
            self.sounds.table.values_mut().filter(|sound| matches!(sound.source, Source::Called(_)))
        {
            sound.progress.set_pace(now_s, sound.cue.pace(scale));
        }
    }

    /// Opens a portal ahead of the server, whose word stands a round trip or so later.
    pub fn open_portal(&mut self, now_s: f64, portal: FixtureId, open: f32) {
        self.portals.predict(portal, open, self.confirm_by_s(now_s), &mut self.cueings);
    }

    /// Tells playback again of the portals of a world, whose level has been replaced.
    pub fn handle_level_change(&mut self, world: WorldId) {
        self.portals.handle_level_change(world, &mut self.cueings);
    }

    /// Stops the sounds of a scope that the server knows nothing of.
    pub fn end_scope(&mut self, scope: ScopeId) {
        for sound in self.sounds.table.values_mut() {
            if matches!(sound.source, Source::Called(Called { scope: Some(its), .. }) if its == scope)
            {
                sound.stop_at_s = f64::NEG_INFINITY;
            }
        }
    }

    /// Takes up the context's bank, which has changed. A loop whose cue changed starts afresh at
    /// the same place, and one whose cue is gone falls silent. One-shots finish as they began.
    pub fn handle_bank_change(&mut self, context: &Context) {
        self.glossary.handle_bank_change(&context.bank);
        for sound in self.sounds.table.values_mut().filter(|sound| sound.cue.looped) {
            let cue = self
                .glossary
                .cue(sound.cue_id, &context.bank)
                .filter(|cue| cue.looped && cue.kind == sound.cue.kind);
            match cue {
                Some(cue) if Arc::ptr_eq(cue, &sound.cue) => continue,
                Some(cue) => sound.cue = Arc::clone(cue),
                None => {
                    let cue = Arc::make_mut(&mut sound.cue);
                    (cue.sounds, cue.graph) = Default::default();
                }
            }
            if !sound.cue.inputs.is_empty() {
                sound.gauges.get_or_insert_default().restart();
            }
            sound.cut(context.now_s, GENTLE_FADE_S, &mut self.cueings);
        }
    }

    /// Ends this connection: the server's sounds fade, its keys and clock are forgotten, and the
    /// client starts saying hello again.
    pub fn disconnect(&mut self, context: &mut Context) {
        let old = std::mem::take(&mut self.sounds);
        // A false start is not a new match, and a rollback may yet repeat the calls made during it.
        if context.now_s - std::mem::replace(&mut self.opened_at_s, context.now_s) < FALSE_START_S {
            self.sounds.ledger = old.ledger;
        }
        for (play, mut sound) in old.table {
            if matches!(sound.source, Source::Called(Called { deadline: None, .. })) {
                self.sounds.table.insert(play, sound);
            } else {
                sound.cut(context.now_s, GENTLE_FADE_S, &mut self.cueings);
            }
        }
        if self.time_scale_sequence.take().is_some() {
            self.set_time_scale(context.now_s, 1.0);
        }
        self.connection =
            Connection::new(Session::new(u64::from(self.connection.session.number()) + 1));
        self.glossary = Glossary::new(&context.bank);
        self.ears = Ears::default();
        self.portals.disconnect(&mut self.cueings);
        self.world_signals.disconnect(context);
        self.clock.reset();
        self.unread.clear();
    }

    /// Takes in a datagram from the server. It is acted on at the next update.
    pub fn handle_datagram(&mut self, context: &mut Context, arrival_s: f64, bytes: &[u8]) {
        let (ours, is_connected) = (self.connection.session, self.status() == Status::Connected);
        match down::read(bytes) {
            Ok(Datagram::Data(session, header, body))
                if session == ours && self.unread.len() < MAX_UNREAD =>
            {
                let Some(receipt) = self.connection.receive(arrival_s, &header) else { return };
                self.clock.observe(
                    arrival_s,
                    &receipt,
                    f64::from(body.preface.interval_ms) / 1000.0,
                );
                self.connection.wants_reports = body.preface.wants_reports;
                self.connection.owes_ack |= !body.records.is_empty();
                self.unread.push((receipt, body.records));
            }
            Ok(Datagram::Notice(session, Notice::Reset)) if session == ours => {
                self.disconnect(context)
            }
            Ok(Datagram::Notice(session, Notice::Full)) if session == ours && !is_connected => {
                self.connection.status = Status::ServerFull;
            }
            Ok(Datagram::OtherVersion(session, version)) if session == ours => {
                self.disconnect(context);
                self.connection.status = Status::WrongVersion(version);
            }
            _ => context.trace.counters.junk_datagrams += 1,
        }
    }

    /// Takes the next datagram to send.
    pub fn poll_datagram(&mut self, context: &Context) -> Option<Vec<u8>> {
        self.connection.poll(context, self.me, self.glossary.rules_hash)
    }

    /// Acts on what has arrived, and brings every sound up to date.
    pub fn update(&mut self, context: &mut Context) {
        let now_s = context.now_s;
        let last_s = self.updated_at_s.replace(now_s).unwrap_or(now_s);
        let elapsed_s = now_s - last_s;
        if elapsed_s > STALL_S {
            self.sounds.allow_for_stall(last_s, now_s);
        }
        if self.connection.wait(elapsed_s) {
            self.disconnect(context);
        }
        self.clock.update(now_s);
        let mut backlog = Backlog { follows_stall: elapsed_s > STALL_S, ..Backlog::default() };
        for (receipt, records) in std::mem::take(&mut self.unread) {
            if receipt.is_newest {
                self.sounds.server_s = receipt.stamp_s;
            }
            for record in records {
                self.handle_record(context, &receipt, record, &mut backlog);
            }
        }
        self.sounds.deny(now_s, &backlog.denied);
        self.conduct(context, None);
        self.sounds.prune(context);
    }

    /// Takes what playback has to be told.
    pub fn drain_cueings(&mut self) -> impl Iterator<Item = Cueing> {
        self.cueings.drain(..)
    }

    pub(crate) fn conduct(&mut self, context: &mut Context, only: Option<PlayId>) {
        self.ears.update(context.now_s, &context.stage, self.me, &self.clock);
        if std::mem::replace(&mut self.listener, self.ears.primary()) != self.listener {
            self.cueings.push(Cueing::Listener(self.listener));
        }
        if self.listeners != self.ears.several() {
            self.listeners = self.ears.several();
            self.cueings.push(Cueing::Listeners(self.listeners.map(Box::new)));
        }
        let (now_s, world) = (context.now_s, Hearer::new(&context.stage, self.me).world());
        self.portals.update(now_s, self.clock.playing_s(now_s), world, &mut self.cueings);
        let mut scene = Scene {
            me: self.me,
            clock: &self.clock,
            ears: &self.ears,
            cueings: &mut self.cueings,
            doubted: Vec::new(),
            is_queueing: false,
        };
        self.sounds.conduct(context, &mut scene, only);
        for play in scene.doubted {
            self.ask_about(context.now_s, play);
        }
    }

    pub(crate) fn ticket(&self, from: Side, number: u64) -> Ticket {
        Ticket { player: self.me, session: self.connection.session.number(), from, number }
    }
}
