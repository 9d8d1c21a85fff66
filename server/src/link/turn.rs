//! A link's turn at a tick: the steps from the survey to its client's datagram.

use cuecast_shared::bank::Bank;
use cuecast_shared::hearing::Hearer;
use cuecast_shared::signal::{Board, Setting};
use cuecast_shared::stage::Changes;
use cuecast_shared::wire::down::{Ears, Preface, Record, Writer};
use cuecast_shared::wire::{self, KEEPALIVE_S};
use cuecast_shared::{Context, PlayerId};
use rustc_hash::FxHashMap;

use super::Link;
use super::audit::Audit;
use super::interest::{Outlook, Shortlist};
use super::outbox::{Draft, Item, Urgency};
use super::telling::Tellings;
use crate::Settings;
use crate::cache::prefetch;
use crate::calls::Calls;
use crate::levels::Levels;
use crate::outgoing::Outgoing;
use crate::survey::Survey;

/// A client that has been silent this long is sent no events, which would be stale by the time
/// that it read them.
const UNANSWERED_S: f64 = 3.0;
/// A link may save up this many seconds of its byte budget.
const BURST_S: f64 = 0.1;
/// Headers alone take about a third of this.
const MIN_BYTES_PER_SECOND: u32 = 1000;
/// Rules for a client whose bank differs are queued only while the outbox is shorter than this.
const RULES_IN_FLIGHT: usize = 48;
/// A shortlist is in use for three steps, and so by as many links at once.
const SHORTLISTS: usize = 3;

/// What every link is given at a tick.
pub struct Tick<'a> {
    pub settings: &'a Settings,
    /// The players whose byte budget is not the settings'.
    pub budgets: &'a FxHashMap<PlayerId, u32>,
    pub calls: &'a Calls,
    pub survey: &'a mut Survey,
    pub levels: &'a mut Levels,
    pub scratch: &'a mut Scratch,
    /// The time between ticks as it really is, which a slow game loop stretches.
    pub interval_s: f64,
    pub changes: &'a Changes,
    pub outgoing: &'a mut Outgoing,
}

/// Working room that every link's turn shares, and so finds in the cache.
#[derive(Default)]
pub struct Scratch {
    pub tellings: Tellings,
    shortlists: [Shortlist; SHORTLISTS],
    draft: Draft,
    datagram: Vec<u8>,
}

/// One step of a link's turn, given that turn's number in the tick.
type Step = fn(&mut Link, usize, &mut Context, &mut Tick<'_>);

impl Link {
    /// A whole turn. A link may be at each step at once.
    pub const STEPS: [Step; 6] =
        [Self::locate, Self::prepare, Self::sift, Self::narrow, Self::gather_news, Self::send];

    /// Touches every block of memory that the link owns, so that their pages are found together.
    fn locate(&mut self, _: usize, context: &mut Context, _: &mut Tick<'_>) {
        self.interest.prefetch_pages();
        self.outbox.prefetch_pages();
        self.fastest_s.take().into_iter().for_each(|transit_s| self.playout.sample(transit_s));
        prefetch(context.stage.player(self.player));
    }

    /// Asks for the tables that are read whole.
    fn prepare(&mut self, _: usize, _: &mut Context, _: &mut Tick<'_>) {
        self.interest.prefetch();
        self.outbox.prefetch();
    }

    /// Lists the sounds that may need attention.
    fn sift(&mut self, turn: usize, context: &mut Context, tick: &mut Tick<'_>) {
        let live = Hearer::new(&context.stage, self.player);
        let has_changed = |player: PlayerId| tick.changes.players.contains(&player);
        let is_elsewhere = tick.levels.are_used()
            && self.surroundings.get_or_insert_default().update(
                tick.levels,
                live,
                &mut self.outbox,
            );
        let outlook = Outlook {
            player: self.player,
            live,
            has_changed: is_elsewhere
                || has_changed(self.player)
                || live.followed().is_some_and(has_changed),
            audiences_changed: tick.changes.everybody,
            is_traced: context.trace.enabled,
            test_every_pair: tick.settings.test_every_pair,
        };
        self.interest.sift(&outlook, tick.survey, &mut tick.scratch.shortlists[turn % SHORTLISTS]);
    }

    /// Strikes off those that do not.
    fn narrow(&mut self, turn: usize, _: &mut Context, tick: &mut Tick<'_>) {
        let Scratch { tellings, shortlists, .. } = &mut *tick.scratch;
        let shortlist = &mut shortlists[turn % SHORTLISTS];
        self.interest.narrow(tick.survey, shortlist);
        self.interest.prefetch_listed(shortlist, &tick.calls.sounds, tellings);
        self.outbox.prefetch_tellings();
    }

    /// Fills the outbox.
    fn gather_news(&mut self, turn: usize, context: &mut Context, tick: &mut Tick<'_>) {
        let Context { now_s, ref bank, ref stage, ref mut trace, .. } = *context;
        let live = Hearer::new(stage, self.player);
        let replay_ears = self.replay.as_ref().and_then(|replay| replay.ears(now_s));
        let subject = self
            .replay
            .as_ref()
            .map(|replay| Hearer::following(stage, self.player, Some(replay.subject)));
        let mut audit = Audit {
            now_s,
            player: self.player,
            session: self.session,
            live,
            earshot: self.surroundings.as_ref().map(|it| &it.earshot),
            site: trace.enabled.then(|| tick.levels.of(live.world())).flatten().map(|it| &it.site),
            replay: subject.map(|subject| (subject, replay_ears.as_slice())),
            first_event: (now_s - self.heard_at_s < UNANSWERED_S).then_some(self.first_play),
            sounds: &tick.calls.sounds,
            tellings: &mut tick.scratch.tellings,
            outbox: &mut self.outbox,
            trace,
        };
        self.interest.update(
            &mut audit,
            tick.survey,
            &mut tick.scratch.shortlists[turn % SHORTLISTS],
        );

        let pose = if subject.is_some() { replay_ears } else { live.ears().first().copied() };
        let is_borrowed = subject.is_some() || live.followed().is_some();
        let ears = is_borrowed.then_some(Ears { at_s: 0.0, pose, replay: subject.is_some() });
        if std::mem::replace(&mut self.ears_told, ears) != ears {
            let record = Record::Ears(ears.map(|ears| Ears { at_s: now_s, ..ears }));
            self.outbox.replace(Item::plain(record), Urgency::VITAL);
        }
        let scale = tick.calls.time_scale;
        if std::mem::replace(&mut self.time_scale_told, scale) != scale {
            self.outbox.replace(Item::plain(Record::TimeScale(scale)), Urgency::VITAL);
        }
        if stage.world_signals().revision() != self.signals_told {
            self.tell_signals(bank, stage.world_signals());
        }
        while let Some(&cue) =
            bank.ids().get(self.rules_told).filter(|_| self.outbox.len() < RULES_IN_FLIGHT)
        {
            self.outbox.add(Item::Rule(cue), Urgency::steady(0.0));
            self.rules_told += 1;
        }
        self.origin = pose.map(|pose| pose.position().into()).unwrap_or_default();
        self.outbox.prefetch_names();
    }

    /// Queues the signals of the world that have been set since it was last told.
    fn tell_signals(&mut self, bank: &Bank, board: &Board) {
        let told = std::mem::replace(&mut self.signals_told, board.revision());
        let is_shared =
            |it: &&Setting| bank.signals().get(&it.signal).is_some_and(|it| !it.spec.local);
        for setting in board.settings().iter().filter(|it| it.revision > told).filter(is_shared) {
            let Setting { signal, at_s, value, .. } = *setting;
            self.outbox
                .replace(Item::plain(Record::Signal { signal, at_s, value }), Urgency::steady(1.0));
        }
    }

    /// Writes the client's datagram, if one is due.
    fn send(&mut self, _: usize, context: &mut Context, tick: &mut Tick<'_>) {
        let now_s = context.now_s;
        let draft = &mut tick.scratch.draft;
        let has_news = self.outbox.review(context, self.player, &self.channel, draft);
        if !has_news && now_s - self.sent_at_s < KEEPALIVE_S - tick.interval_s / 2.0 {
            return;
        }
        let budget = tick.budgets.get(&self.player).unwrap_or(&tick.settings.bytes_per_second);
        let rate = f64::from(MIN_BYTES_PER_SECOND.max(*budget));
        let allowance = self.budget.available(now_s, rate, rate * BURST_S.max(tick.interval_s));
        if allowance <= 0.0 {
            return;
        }
        let header = self.channel.send(now_s);
        let interval_ms = (1000.0 * tick.interval_s).round() as u8;
        let preface = Preface { interval_ms, wants_reports: tick.settings.trust_clients };
        let mut writer = Writer::new(
            std::mem::take(&mut tick.scratch.datagram),
            (self.session, &header),
            preface,
            now_s,
            self.origin,
            self.outbox.glossary.cue_count(),
        );
        // An acknowledgement waits for the client's next send and then for our next tick.
        let retry_s = self.channel.rtt_s() + tick.interval_s.max(1.0 / 30.0);
        self.outbox.write(
            context,
            draft,
            &mut writer,
            &self.channel,
            (allowance as usize).min(wire::MAX_DATAGRAM_BYTES),
            retry_s,
        );
        let datagram = writer.finish();
        self.budget.spend(datagram.len() as f64);
        self.outbox.traffic.bytes += datagram.len() as u64;
        self.sent_at_s = now_s;
        tick.outgoing.push(self.player, &datagram);
        tick.scratch.datagram = datagram;
    }
}
