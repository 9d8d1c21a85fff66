//! The server's end of one client's connection.

mod audit;
mod glossary;
mod interest;
mod outbox;
mod reports;
mod requests;
mod surroundings;
mod table;
mod telling;
mod turn;

use cuecast_shared::wire::down::{Ears, Record};
use cuecast_shared::wire::{self, Channel, Header, Playout, Session, up};
use cuecast_shared::{Bucket, Context, PlayId, PlayerId};
use glam::DVec3;
pub use glossary::Numbering;
pub use outbox::Traffic;
pub use turn::{Scratch, Tick};

use self::glossary::Glossary;
use self::interest::Interest;
use self::outbox::{Item, Outbox, Urgency};
use self::reports::Reported;
use self::requests::{Requester, Requests};
use self::surroundings::Surroundings;
use crate::Settings;
use crate::cache::prefetch;
use crate::calls::Calls;
use crate::replay::Replay;

/// A client that has been silent this long is forgotten, and must say hello again.
const TIMEOUT_S: f64 = 15.0;
/// A link this young gives way to no other. A client that really has restarted says hello again.
const NEW_S: f64 = 0.5;
/// A request is never scheduled further ahead than this, whatever its stamp claims.
const MAX_LEAD_S: f64 = 0.25;

/// One connected client.
pub struct Link {
    pub session: Session,
    pub replay: Option<Box<Replay>>,
    pub player: PlayerId,
    /// Whether its hello described a bank with other names or rules.
    pub bank_differs: bool,
    channel: Channel,
    opened_at_s: f64,
    heard_at_s: f64,
    sent_at_s: f64,
    budget: Bucket,
    interest: Interest,
    outbox: Outbox,
    requests: Requests,
    playout: Playout,
    /// The least transit since the last tick. Only this is sampled, so that a backlog read after a
    /// stall does not pass for a slow link and make old requests look fresh.
    fastest_s: Option<f64>,
    /// Events from before this play were the business of this player's previous link.
    first_play: PlayId,
    reported: Reported,
    /// Made once the server has a level.
    surroundings: Option<Box<Surroundings>>,
    /// How many of the bank's cues the client has, or has been sent, the rules of.
    rules_told: usize,
    time_scale_told: f32,
    /// The revision of the world's signals that has been queued.
    signals_told: u64,
    ears_told: Option<Ears>,
    /// The position that its datagrams' others are cheapest near.
    origin: DVec3,
}

impl Link {
    /// `shared` is the numbering of the server's bank if the client's rules match it, else empty.
    pub fn new(
        now_s: f64,
        player: PlayerId,
        session: Session,
        shared: Numbering,
        first_play: PlayId,
    ) -> Self {
        let mut outbox = Outbox::default();
        let rules_told = shared.len();
        outbox.glossary = Glossary::new(shared);
        Self {
            session,
            replay: None,
            player,
            bank_differs: false,
            channel: Channel::default(),
            opened_at_s: now_s,
            heard_at_s: now_s,
            sent_at_s: f64::NEG_INFINITY,
            budget: Bucket::default(),
            interest: Interest::default(),
            outbox,
            requests: Requests::default(),
            playout: Playout::default(),
            fastest_s: None,
            first_play,
            reported: Reported::default(),
            surroundings: None,
            rules_told,
            time_scale_told: 1.0,
            signals_told: 0,
            ears_told: None,
            origin: DVec3::ZERO,
        }
    }

    pub fn rtt_s(&self) -> f64 {
        self.channel.rtt_s()
    }

    pub fn traffic(&self) -> Traffic {
        self.outbox.traffic
    }

    /// Where its client last heard from.
    pub fn listener(&self) -> DVec3 {
        self.origin
    }

    /// Asks for what taking in a datagram will read.
    pub fn prefetch_channel(&self) {
        prefetch(&self.session);
        prefetch(&self.channel);
        prefetch(&self.heard_at_s);
        prefetch(&self.fastest_s);
        prefetch(&self.requests);
    }

    /// Whether a hello for another session could be an older one that this link's overtook.
    pub fn is_new(&self, now_s: f64) -> bool {
        now_s - self.opened_at_s < NEW_S
    }

    pub fn has_timed_out(&self, now_s: f64) -> bool {
        now_s - self.heard_at_s > TIMEOUT_S
    }

    /// Takes in a datagram of this session. False if it held something that no client sends.
    pub fn receive(
        &mut self,
        context: &mut Context,
        settings: &Settings,
        arrival_s: f64,
        header: &Header,
        body: up::Body,
    ) -> bool {
        let Some(receipt) = self.channel.receive(arrival_s, header) else { return true };
        self.heard_at_s = self.heard_at_s.max(arrival_s);
        let transit_s = arrival_s - receipt.stamp_s;
        let fastest_s = *self
            .fastest_s
            .insert(self.fastest_s.map_or(transit_s, |fastest_s| fastest_s.min(transit_s)));
        let mut is_sound = true;
        if let Some(report) = body.report.filter(|_| settings.trust_clients && receipt.is_newest) {
            is_sound &= self.reported.apply(context, self.player, &report).is_ok();
        }
        if body.requests.is_empty() {
            return is_sound;
        }
        // A steady lag behind the client's clock keeps the rhythm that the player fired in.
        let sent_s = (receipt.stamp_s + self.playout.lag_s().unwrap_or(fastest_s))
            .min(arrival_s + MAX_LEAD_S);
        for request in body.requests {
            is_sound &= self.requests.receive(
                arrival_s,
                sent_s - wire::seconds(request.age.into()),
                request,
            );
        }
        is_sound
    }

    /// Carries out the requests that are ready.
    pub fn run_requests(&mut self, context: &mut Context, calls: &mut Calls, settings: &Settings) {
        if self.requests.is_idle() {
            return;
        }
        let Self { player, session, outbox, .. } = self;
        let from = Requester {
            player: *player,
            session: *session,
            rtt_s: self.channel.rtt_s(),
            reach_m: settings.reach_m,
        };
        let urgency =
            Urgency { expires_at_s: context.now_s + wire::EVENT_LIFE_S, ..Urgency::steady(1.0) };
        self.requests.run(context, calls, from, |number| {
            if !outbox.is_full() {
                outbox.add(Item::plain(Record::Denied(number)), urgency);
            }
        });
    }

    /// The server's bank has changed, so the client must be told every cue's rules.
    pub fn forget_rules(&mut self) {
        self.outbox.glossary.forget_cues();
        self.rules_told = 0;
    }

    pub fn prune(&mut self, now_s: f64) {
        self.outbox.prune(now_s, &self.channel);
    }

    /// Ends everything that depended on this connection.
    pub fn close(self, context: &mut Context, calls: &mut Calls) {
        self.requests.abandon(context.now_s, calls, self.player);
        self.reported.release(context);
        if let Some(replay) = self.replay {
            replay.end(context.now_s, &mut calls.sounds);
        }
    }
}
