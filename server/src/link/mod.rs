//! The server's end of one client's connection.

mod audit;
mod glossary;
mod interest;
mod outbox;
mod reports;
mod requests;

use cuecast_shared::hearing::Hearer;
use cuecast_shared::stage::Changes;
use cuecast_shared::wire::down::{Ears, Preface, Record, Writer};
use cuecast_shared::wire::{self, Channel, Header, KEEPALIVE_S, Playout, Session, up};
use cuecast_shared::{Bucket, Context, PlayId, PlayerId};
use glam::DVec3;
pub use glossary::Numbering;
pub use interest::Scratch;
pub use outbox::Traffic;

use self::audit::Audit;
use self::glossary::Glossary;
use self::interest::Interest;
use self::outbox::{Item, Outbox, Topic, Urgency};
use self::reports::Reported;
use self::requests::{Requester, Requests};
use crate::Settings;
use crate::calls::Calls;
use crate::replay::Replay;
use crate::survey::Survey;

/// A client that has been silent this long is sent no events, which would be stale by the time
/// that it read them.
const UNANSWERED_S: f64 = 3.0;
/// A client that has been silent this long is forgotten, and must say hello again.
const TIMEOUT_S: f64 = 15.0;
/// A link this young gives way to no other. A client that really has restarted says hello again.
const NEW_S: f64 = 0.5;
/// A request is never scheduled further ahead than this, whatever its stamp claims.
const MAX_LEAD_S: f64 = 0.25;
/// A link may save up this many seconds of its byte budget.
const BURST_S: f64 = 0.1;
/// Headers alone take about a third of this.
const MIN_BYTES_PER_SECOND: u32 = 1000;
/// Rules for a client whose bank differs are queued only while the outbox is shorter than this.
const RULES_IN_FLIGHT: usize = 48;

/// What every link is given at a tick.
pub struct Tick<'a> {
    pub settings: &'a Settings,
    pub calls: &'a Calls,
    pub survey: &'a mut Survey,
    pub scratch: Scratch,
    /// The time between ticks as it really is, which a slow game loop stretches.
    pub interval_s: f64,
    pub changes: &'a Changes,
}

/// One connected client.
pub struct Link {
    pub session: Session,
    pub replay: Option<Replay>,
    player: PlayerId,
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
    /// How many of the bank's cues the client has, or has been sent, the rules of.
    rules_told: usize,
    time_scale_told: f32,
    ears_told: Option<Ears>,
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
            rules_told,
            time_scale_told: 1.0,
            ears_told: None,
        }
    }

    pub fn rtt_s(&self) -> f64 {
        self.channel.rtt_s()
    }

    pub fn traffic(&self) -> Traffic {
        self.outbox.traffic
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
                outbox.add(Topic::Other, Item::Plain(Record::Denied(number)), urgency);
            }
        });
    }

    /// The server's bank has changed, so the client must be told every cue's rules.
    pub fn forget_rules(&mut self) {
        self.outbox.glossary.forget_cues();
        self.rules_told = 0;
    }

    /// Works out the client's news, and writes its datagram if one is due.
    pub fn tick(
        &mut self,
        context: &mut Context,
        tick: &mut Tick<'_>,
        bytes_per_second: u32,
    ) -> Option<Vec<u8>> {
        self.fastest_s.take().into_iter().for_each(|transit_s| self.playout.sample(transit_s));
        let listener = self.gather_news(context, tick);
        let now_s = context.now_s;
        let has_news = self.outbox.review(context, self.player, &self.channel);
        if !has_news && now_s - self.sent_at_s < KEEPALIVE_S - tick.interval_s / 2.0 {
            return None;
        }
        let rate = f64::from(bytes_per_second.max(MIN_BYTES_PER_SECOND));
        let allowance = self.budget.available(now_s, rate, rate * BURST_S.max(tick.interval_s));
        if allowance <= 0.0 {
            return None;
        }
        let header = self.channel.send(now_s);
        let interval_ms = (1000.0 * tick.interval_s).round() as u8;
        let preface = Preface { interval_ms, wants_reports: tick.settings.trust_clients };
        let mut writer = Writer::new(
            (self.session, &header),
            preface,
            now_s,
            listener,
            self.outbox.glossary.cue_count(),
        );
        // An acknowledgement waits for the client's next send and then for our next tick.
        let retry_s = self.channel.rtt_s() + tick.interval_s.max(1.0 / 30.0);
        self.outbox.write(
            context,
            &mut writer,
            &self.channel,
            (allowance as usize).min(wire::MAX_DATAGRAM_BYTES),
            retry_s,
        );
        let datagram = writer.finish();
        self.budget.spend(datagram.len() as f64);
        self.outbox.traffic.bytes += datagram.len() as u64;
        self.sent_at_s = now_s;
        Some(datagram)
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

    /// Fills the outbox, and gives the position that the datagram's others are cheapest near.
    fn gather_news(&mut self, context: &mut Context, tick: &mut Tick<'_>) -> DVec3 {
        let Context { now_s, ref bank, ref stage, ref mut trace } = *context;
        let live = Hearer::new(stage, self.player);
        let replay_ears = self.replay.as_ref().and_then(|replay| replay.ears(now_s));
        let subject = self
            .replay
            .as_ref()
            .map(|replay| Hearer::following(stage, self.player, Some(replay.subject)));
        let has_changed = |player: PlayerId| tick.changes.players.contains(&player);
        let mut audit = Audit {
            now_s,
            player: self.player,
            session: self.session,
            live,
            replay: subject.map(|subject| (subject, replay_ears.as_slice())),
            reconsider: tick.changes.everybody
                || has_changed(self.player)
                || live.followed().is_some_and(has_changed),
            first_event: (now_s - self.heard_at_s < UNANSWERED_S).then_some(self.first_play),
            test_every_pair: tick.settings.test_every_pair,
            sounds: &tick.calls.sounds,
            outbox: &mut self.outbox,
            trace,
        };
        self.interest.update(&mut audit, tick.survey, &mut tick.scratch);

        let pose = if subject.is_some() { replay_ears } else { live.ears().first().copied() };
        let is_borrowed = subject.is_some() || live.followed().is_some();
        let ears = is_borrowed.then_some(Ears { at_s: 0.0, pose, replay: subject.is_some() });
        if std::mem::replace(&mut self.ears_told, ears) != ears {
            let record = Record::Ears(ears.map(|ears| Ears { at_s: now_s, ..ears }));
            self.outbox.replace(Topic::Ears, Item::Plain(record), Urgency::VITAL);
        }
        let scale = tick.calls.time_scale;
        if std::mem::replace(&mut self.time_scale_told, scale) != scale {
            self.outbox.replace(
                Topic::TimeScale,
                Item::Plain(Record::TimeScale(scale)),
                Urgency::VITAL,
            );
        }
        while let Some(&cue) =
            bank.ids().get(self.rules_told).filter(|_| self.outbox.len() < RULES_IN_FLIGHT)
        {
            self.outbox.add(Topic::Other, Item::Rule(cue), Urgency::steady(0.0));
            self.rules_told += 1;
        }
        pose.map_or(DVec3::ZERO, |pose| pose.position().into())
    }
}
