//! The server: connections, calls and the tick.

use std::sync::Arc;

use cuecast_acoustics::rooms::Layout;
use cuecast_shared::bank::{Bank, Kind, Trigger};
use cuecast_shared::call::{Action, Call};
use cuecast_shared::cueing::Standing;
use cuecast_shared::level::FixtureId;
use cuecast_shared::trace::Reason;
use cuecast_shared::wire::down::Opening;
use cuecast_shared::wire::{Datagram, Notice, Session, up};
use cuecast_shared::{Bucket, Context, PlayId, PlayerId, ScopeId, WorldId};
use rustc_hash::FxHashMap;

use crate::calls::{Calls, Order, Veto};
use crate::levels::Levels;
use crate::link::{Link, Numbering, Scratch, Tick, Traffic};
use crate::outgoing::Outgoing;
use crate::replay::{History, REPLAY_S};
use crate::roster::Roster;
use crate::settings::Settings;
use crate::survey::Survey;

const PRUNE_INTERVAL_S: f64 = 0.5;
/// Datagrams a second that are read from one player, and the burst. A client sends at most 120.
const DATAGRAM_RATE: f64 = 250.0;
const DATAGRAM_BURST: f64 = 1000.0;
/// New connections and notices a second for one player, and the burst.
const GREETING_RATE: f64 = 10.0;
/// With this many datagrams for each client uncollected, the oldest is dropped.
const BACKLOG_PER_CLIENT: usize = 64;

/// What one player has recently cost, whether or not they have a link.
#[derive(Default)]
struct Allowance {
    datagrams: Bucket,
    greetings: Bucket,
}

/// Decides who hears what.
pub struct Server {
    settings: Settings,
    calls: Calls,
    survey: Survey,
    levels: Levels,
    history: History,
    links: Roster,
    scratch: Scratch,
    allowances: FxHashMap<PlayerId, Allowance>,
    budgets: FxHashMap<PlayerId, u32>,
    outgoing: Outgoing,
    rules_hash: u64,
    numbering: Numbering,
    ticked_at_s: Option<f64>,
    next_tick_s: f64,
    interval_s: f64,
    pruned_at_s: f64,
}

impl Server {
    /// A server with no clients and nothing playing.
    pub fn new(context: &Context, settings: Settings) -> Self {
        Self {
            calls: Calls::new(),
            survey: Survey::default(),
            levels: Levels::default(),
            history: History::default(),
            links: Roster::default(),
            scratch: Scratch::default(),
            allowances: FxHashMap::default(),
            budgets: FxHashMap::default(),
            outgoing: Outgoing::default(),
            rules_hash: context.bank.rules_hash(),
            numbering: number(&context.bank),
            ticked_at_s: None,
            next_tick_s: f64::NEG_INFINITY,
            interval_s: settings.interval_s(),
            pruned_at_s: f64::NEG_INFINITY,
            settings,
        }
    }

    /// Plays, stops or changes a cue on behalf of the server's own game.
    pub fn call(
        &mut self,
        context: &mut Context,
        play: PlayId,
        action: Action,
        call: &Call,
    ) -> Result<(), Reason> {
        let cue = &Arc::clone(context.bank.cue(call.cue).ok_or(Reason::UnknownCue)?);
        let origin = call.resolve(action, cue, &context.stage)?;
        if cue.trigger == Trigger::Each && cue.kind != Kind::Local {
            return Err(Reason::WrongTrigger);
        }
        let owner = origin.owner.filter(|_| cue.trigger == Trigger::Owner);
        let rtt_s = owner.and_then(|owner| self.rtt_s(owner)).unwrap_or_default();
        let order =
            Order { play, action, call, cue, origin, at_s: context.now_s, requester: None, rtt_s };
        self.calls.execute(context, order)
    }

    /// The plays that a call is about.
    pub fn standing(&self, context: &Context, call: &Call) -> Vec<Standing<'_>> {
        self.calls.standing(context, call)
    }

    /// Stops every sound of a scope.
    pub fn end_scope(&mut self, now_s: f64, scope: ScopeId) {
        self.calls.sounds.visit_all(|sound| {
            if sound.scope == Some(scope) {
                sound.stop(now_s);
            }
        });
    }

    /// Sets how fast the game runs, for every sound that follows game time.
    pub fn set_time_scale(&mut self, now_s: f64, scale: f32) {
        self.calls.set_time_scale(now_s, scale);
    }

    /// Gives a world its rooms, in place of any that it had.
    pub fn set_level(&mut self, world: WorldId, layout: Option<Arc<Layout>>) {
        self.levels.set(world, layout);
        self.calls.sounds.visit_all(|sound| sound.news.reassigned |= sound.origin.world == world);
    }

    /// Opens a portal by a share from 0 to 1.
    pub fn open_portal(&mut self, portal: FixtureId, open: f32) -> Result<(), Reason> {
        self.levels.open(portal, Opening::new(open))
    }

    /// How far open a portal is.
    pub fn opening(&self, portal: FixtureId) -> Option<f32> {
        self.levels.opening(portal)
    }

    /// Gives the game the last word on clients' requests.
    pub fn set_veto(&mut self, veto: Option<Veto>) {
        self.calls.veto = veto;
    }

    /// Gives one player another byte budget than the settings do.
    pub fn set_budget(&mut self, player: PlayerId, bytes_per_second: u32) {
        self.budgets.insert(player, bytes_per_second);
    }

    /// Takes up the context's bank, which has changed.
    pub fn handle_bank_change(&mut self, context: &Context) {
        self.calls.sounds.rebind(context.now_s, &context.bank, &context.stage);
        let rules_hash = context.bank.rules_hash();
        if std::mem::replace(&mut self.rules_hash, rules_hash) != rules_hash {
            self.numbering = number(&context.bank);
            self.links.iter_mut().for_each(|link| link.forget_rules());
        }
    }

    /// Plays `viewer` what `subject` heard in the last `length_s`, in place of any earlier replay.
    pub fn start_replay(
        &mut self,
        now_s: f64,
        viewer: PlayerId,
        subject: PlayerId,
        length_s: f64,
    ) -> Result<(), Reason> {
        if !self.settings.replays || length_s > REPLAY_S {
            return Err(Reason::Limit);
        }
        let replay = self.history.replay(now_s, subject, length_s).ok_or(Reason::NoListener)?;
        self.stop_replay(now_s, viewer);
        self.links.of_mut(viewer).ok_or(Reason::NotConnected)?.replay = Some(Box::new(replay));
        Ok(())
    }

    /// Ends a player's replay early.
    pub fn stop_replay(&mut self, now_s: f64, viewer: PlayerId) {
        if let Some(replay) = self.links.of_mut(viewer).and_then(|link| link.replay.take()) {
            replay.end(now_s, &mut self.calls.sounds);
        }
    }

    /// Forgets a player who has left.
    pub fn disconnect(&mut self, context: &mut Context, player: PlayerId) {
        self.close(context, player);
        self.budgets.remove(&player);
        self.history.forget(player);
    }

    /// The players who are connected, in order.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        let mut players: Vec<PlayerId> = self.links.iter().map(|link| link.player).collect();
        players.sort_unstable();
        players.into_iter()
    }

    /// The most clients that it takes.
    pub fn max_clients(&self) -> usize {
        self.settings.max_clients
    }

    /// Whether a connected player came with a bank that has other names or rules.
    pub fn bank_differs(&self, player: PlayerId) -> Option<bool> {
        self.links.of(player).map(|link| link.bank_differs)
    }

    /// The round trip to a connected player.
    pub fn rtt_s(&self, player: PlayerId) -> Option<f64> {
        self.links.of(player).map(|link| link.rtt_s())
    }

    /// Which of a player's connections is the present one.
    pub fn session(&self, player: PlayerId) -> Option<u16> {
        self.links.of(player).map(|link| link.session.number())
    }

    /// What a player's present connection has been sent.
    pub fn traffic(&self, player: PlayerId) -> Option<Traffic> {
        self.links.of(player).map(|link| link.traffic())
    }

    /// Takes in a datagram. The transport vouches for who sent it, and for nothing else.
    pub fn handle_datagram(
        &mut self,
        context: &mut Context,
        arrival_s: f64,
        from: PlayerId,
        bytes: &[u8],
    ) {
        if self.receive(context, arrival_s, from, bytes).is_none() {
            context.trace.counters.junk_datagrams += 1;
        }
    }

    /// Takes the next datagram to send.
    pub fn poll_datagram(&mut self) -> Option<(PlayerId, Vec<u8>)> {
        self.outgoing.pop()
    }

    /// Takes the next datagram for one player, such as a host's own client.
    pub fn poll_datagram_for(&mut self, player: PlayerId) -> Option<Vec<u8>> {
        self.outgoing.pop_for(player)
    }

    /// Ticks, if it is time to.
    pub fn update(&mut self, context: &mut Context) {
        let (now_s, interval_s) = (context.now_s, self.settings.interval_s());
        // A frame that comes a little early takes the tick, or it would slip by a whole frame.
        if now_s < self.next_tick_s - interval_s / 8.0 {
            return;
        }
        let next_s = self.next_tick_s + interval_s;
        self.next_tick_s = if next_s > now_s { next_s } else { now_s + interval_s };
        if let Some(last_s) = self.ticked_at_s.replace(now_s) {
            self.interval_s +=
                ((now_s - last_s).min(4.0 * self.interval_s) - self.interval_s) / 16.0;
        }
        if now_s - self.pruned_at_s >= PRUNE_INTERVAL_S {
            self.prune(context);
        }
        self.tick(context);
    }

    fn tick(&mut self, context: &mut Context) {
        let now_s = context.now_s;
        for link in self.links.iter_mut() {
            link.run_requests(context, &mut self.calls, &self.settings);
            if let Some(replay) = link.replay.take_if(|replay| now_s >= replay.ends_at_s) {
                replay.end(now_s, &mut self.calls.sounds);
            }
            if let Some(replay) = &mut link.replay {
                // The past was recorded at ticks, so acting one tick ahead adds no second wait.
                replay.act(
                    now_s + self.interval_s,
                    link.player,
                    &mut self.calls.sounds,
                    &mut context.trace,
                );
            }
        }
        let changes = context.stage.take_changes();
        self.calls.sounds.wake(&changes);
        self.survey.take(
            now_s,
            &mut self.calls.sounds,
            (&context.stage, &changes),
            &mut self.levels,
        );
        if self.settings.replays {
            self.history.record(now_s, &self.calls.sounds, &context.stage);
        }
        self.scratch.tellings.begin_tick(&self.calls.sounds);
        let mut tick = Tick {
            settings: &self.settings,
            calls: &self.calls,
            survey: &mut self.survey,
            levels: &mut self.levels,
            scratch: &mut self.scratch,
            interval_s: self.interval_s,
            changes: &changes,
            budgets: &self.budgets,
            outgoing: &mut self.outgoing,
        };
        self.links.tick(context, &mut tick);
        self.survey.finish(&mut self.calls.sounds);
        self.outgoing.keep_newest(BACKLOG_PER_CLIENT * (self.links.len() + 1));
    }

    fn prune(&mut self, context: &mut Context) {
        let now_s = context.now_s;
        self.pruned_at_s = now_s;
        let silent = self.links.iter().filter(|link| link.has_timed_out(now_s));
        for player in silent.map(|link| link.player).collect::<Vec<_>>() {
            self.close(context, player);
        }
        self.links.prune(now_s);
        self.allowances.retain(|&player, allowance| {
            self.links.of(player).is_some()
                || allowance.greetings.available(now_s, GREETING_RATE, 0.0) < 0.0
        });
        self.calls.prune(context, PRUNE_INTERVAL_S);
        self.history.prune(now_s);
    }

    /// `None` for junk.
    fn receive(
        &mut self,
        context: &mut Context,
        arrival_s: f64,
        from: PlayerId,
        bytes: &[u8],
    ) -> Option<()> {
        self.links.of(from).into_iter().for_each(Link::prefetch_channel);
        let is_crowded = self.allowances.len() >= 2 * self.settings.max_clients.max(1);
        if is_crowded && !self.allowances.contains_key(&from) {
            return None;
        }
        self.allowances
            .entry(from)
            .or_default()
            .datagrams
            .take(arrival_s, DATAGRAM_RATE, DATAGRAM_BURST)
            .then_some(())?;
        let (session, header, body) = match up::read(bytes).ok()? {
            Datagram::Data(session, header, body) => (session, header, body),
            Datagram::Notice(session, Notice::Hello { rules_hash, header }) => {
                let link = self.links.of(from);
                if link.is_none_or(|link| link.session != session) {
                    if link.is_some_and(|link| link.is_new(arrival_s)) {
                        return Some(());
                    }
                    if link.is_none() && self.links.len() >= self.settings.max_clients {
                        return self.notify(arrival_s, from, session, Notice::Full);
                    }
                    let first_play =
                        if link.is_some() { context.trace.next_play() } else { PlayId(0) };
                    self.greet(arrival_s, from)?;
                    self.close(context, from);
                    let shared = if rules_hash == self.rules_hash {
                        Arc::clone(&self.numbering)
                    } else {
                        Numbering::default()
                    };
                    let mut link = Link::new(arrival_s, from, session, shared, first_play);
                    link.bank_differs = rules_hash != self.rules_hash;
                    self.links.add(link);
                }
                (session, header, up::Body::default())
            }
            Datagram::Notice(..) => return None,
            // Any notice of ours tells the client which version we speak.
            Datagram::OtherVersion(session, _) => {
                return self.notify(arrival_s, from, session, Notice::Reset);
            }
        };
        let Some(link) = self.links.of_mut(from).filter(|link| link.session == session) else {
            self.notify(arrival_s, from, session, Notice::Reset);
            return None;
        };
        let is_sound = link.receive(context, &self.settings, arrival_s, &header, body);
        link.run_requests(context, &mut self.calls, &self.settings);
        is_sound.then_some(())
    }

    fn greet(&mut self, now_s: f64, player: PlayerId) -> Option<()> {
        self.allowances
            .get_mut(&player)?
            .greetings
            .take(now_s, GREETING_RATE, GREETING_RATE)
            .then_some(())
    }

    fn notify(
        &mut self,
        now_s: f64,
        player: PlayerId,
        session: Session,
        notice: Notice,
    ) -> Option<()> {
        self.greet(now_s, player)?;
        self.outgoing.push(player, &notice.write(session));
        Some(())
    }

    fn close(&mut self, context: &mut Context, player: PlayerId) {
        if let Some(link) = self.links.remove(player) {
            link.close(context, &mut self.calls);
        }
    }
}

fn number(bank: &Bank) -> Numbering {
    Arc::new(bank.ids().iter().copied().zip(0..).collect())
}
