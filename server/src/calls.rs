//! Turns calls, the game's own and those that clients request, into changes to the sounds.

use std::hash::BuildHasher;
use std::sync::Arc;

use cuecast_shared::bank::{Cue, Kind, Trigger};
use cuecast_shared::call::{Action, Call, Origin, Recipients};
use cuecast_shared::cueing::Standing;
use cuecast_shared::hearing::Query;
use cuecast_shared::ledger::{
    Claim, Key, Ledger, PAIRING_SLACK_S, SAME_POINT_M, Seed, Subject, Verdict,
};
use cuecast_shared::playhead::{Change, Progress};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::wire::EVENT_LIFE_S;
use cuecast_shared::{Context, CueId, PlayId, PlayerId, hash};
use rustc_hash::FxBuildHasher;

use crate::gauges::{Gauges, Site};
use crate::sounds::{Filing, News, Sound, Sounds, motion_of};
use crate::stopped::{Stop, Stopped};

/// The game's last word on a client's request: `false` refuses it.
pub type Veto = Box<dyn FnMut(&Query<'_>) -> bool + Send + Sync>;

/// A call that has been checked, and is about to take effect.
pub struct Order<'a> {
    pub play: PlayId,
    pub action: Action,
    pub call: &'a Call,
    pub cue: &'a Arc<Cue>,
    pub origin: Origin,
    /// When it takes effect.
    pub at_s: f64,
    /// The client that asked for it, and the seed that it used, unless the server's game did.
    pub requester: Option<(PlayerId, Seed)>,
    /// The round trip to its owner.
    pub rtt_s: f64,
}

/// The sounds, and what is needed to recognise a call that has been made before.
pub struct Calls {
    pub sounds: Sounds,
    pub veto: Option<Veto>,
    pub time_scale: f32,
    pub stopped: Stopped,
    ledger: Ledger,
    /// The sounds that are fading out. Clients end them on time by themselves.
    leaving: Vec<PlayId>,
}

impl Calls {
    pub fn new() -> Self {
        Self {
            sounds: Sounds::default(),
            veto: None,
            time_scale: 1.0,
            stopped: Stopped::default(),
            ledger: Ledger::default(),
            leaving: Vec::new(),
        }
    }

    /// Carries out an order, unless it is one that has been carried out already.
    pub fn execute(&mut self, context: &mut Context, order: Order<'_>) -> Result<(), Reason> {
        // A stop beats a request that was already on its way.
        if order.requester.is_some() && order.action == Action::Play {
            let called_at_s = order.at_s - order.rtt_s / 2.0;
            if self.ledger.was_stopped_since(
                order.call.cue,
                Subject::of(&order.origin),
                called_at_s,
            ) {
                return Err(Reason::Stale);
            }
        }
        let verdict = self.claim(context.now_s, &order);
        if let Verdict::Repeat(into) | Verdict::Pair(into) = verdict {
            if let Some(sound) = self.sounds.get_mut(into).filter(|_| order.requester.is_none()) {
                sound.requested_by = None;
            }
            context.record(
                order.play,
                &order.cue.name,
                Decision::Merged { by: Side::Server, into },
            );
            return Ok(());
        }
        let (at_s, pace) = (order.at_s, order.cue.pace(self.time_scale));
        match order.action {
            Action::Play => self.start(context, order),
            Action::Stop => self.stop(&order),
            Action::Change(Change::Signal(signal, value)) => self.apply(&order, |sound| {
                let Some(gauges) = &mut sound.gauges else { return };
                gauges.own.give(&sound.cue.inputs, signal, value, at_s);
            }),
            Action::Change(change) => self.apply(&order, |sound| {
                sound.alter(|progress| progress.change(at_s, change, order.call.fade_s, pace));
            }),
        }
    }

    /// The plays that a call is about.
    pub fn standing(&self, context: &Context, call: &Call) -> Vec<Standing<'_>> {
        let cue = context.bank.cue(call.cue);
        let Some(Ok(origin)) = cue.map(|cue| call.resolve(Action::Play, cue, &context.stage))
        else {
            return Vec::new();
        };
        let is_meant = |sound: &&Sound| {
            call.key.is_none_or(|key| Seed::of_key(key) == sound.seed)
                && sound.progress.gone_at_s().is_none_or(|at_s| context.now_s < at_s)
        };
        let sounds = self.about(call.cue, &origin).filter(is_meant);
        sounds
            .map(|sound| Standing {
                play: sound.play,
                cue: &sound.cue,
                seed: sound.seed_for(false),
                as_owner: false,
                offset_s: sound.progress.playhead.position_s(context.now_s),
                is_paused: sound.progress.playhead.speed == 0.0,
            })
            .collect()
    }

    pub fn set_time_scale(&mut self, now_s: f64, scale: f32) {
        if std::mem::replace(&mut self.time_scale, scale) == scale {
            return;
        }
        self.sounds.visit_all(|sound| {
            let pace = sound.cue.pace(scale);
            sound.alter(|progress| progress.set_pace(now_s, pace));
        });
    }

    pub fn prune(&mut self, context: &Context, interval_s: f64) {
        self.stopped.prune(&context.stage);
        self.leaving.retain(|&play| {
            let Some(sound) = self.sounds.get_mut(play) else { return false };
            // Not before every client has played the fade, however far behind it is.
            if sound.progress.gone_at_s().is_some_and(|at_s| at_s + EVENT_LIFE_S <= context.now_s) {
                sound.stop(context.now_s);
            }
            true
        });
        let is_alive = |play: PlayId| self.sounds.get(play).is_some();
        self.ledger.prune(context.now_s, interval_s, &context.stage, is_alive);
    }

    fn claim(&mut self, now_s: f64, order: &Order<'_>) -> Verdict {
        let Order { call, cue, .. } = *order;
        let can_match =
            call.key.is_some() || cue.trigger == Trigger::Owner && order.origin.owner.is_some();
        if !can_match || matches!(order.action, Action::Change(_)) {
            return Verdict::New;
        }
        let claim = Claim {
            play: order.play,
            cue: call.cue,
            is_stop: order.action == Action::Stop,
            subject: Subject::of(&order.origin),
            key: call.key.map(|key| Key::Whole(key ^ fingerprint(&order.origin))),
            side: if order.requester.is_some() { Side::Client } else { Side::Server },
            at_s: now_s,
        };
        // With no key, the server's stop may or may not be the twin of the owner's. If there is
        // something to stop it counts as a stop of its own, since the server has the last word.
        let is_in_doubt = claim.is_stop && claim.side == Side::Server && claim.key.is_none();
        let is_playing = |sound: &Sound| sound.progress.gone_at_s().is_none() || call.fade_s == 0.0;
        if is_in_doubt && self.about(call.cue, &order.origin).any(is_playing) {
            self.ledger.claim_alone(now_s, claim, SAME_POINT_M);
            return Verdict::New;
        }
        self.ledger.claim(now_s, claim, (order.rtt_s + PAIRING_SLACK_S, SAME_POINT_M), [])
    }

    fn stop(&mut self, order: &Order<'_>) -> Result<(), Reason> {
        let Order { call, cue, at_s, .. } = *order;
        let (mut leaving, mut lasting) = (Vec::new(), None);
        self.apply(order, |sound| {
            if sound.lasting && cue.kind == Kind::Spatial && cue.concealed.is_none() {
                lasting = Some(Stop { at_s, origin: sound.origin.clone() });
            }
            if call.fade_s == 0.0 {
                return sound.stop(at_s);
            }
            leaving.extend(sound.progress.gone_at_s().is_none().then_some(sound.play));
            // A game may well despawn an emitter as soon as it has stopped its sounds.
            sound.tied = false;
            sound.alter(|progress| progress.fade_out(at_s, call.fade_s));
        })?;
        self.leaving.append(&mut leaving);
        lasting.into_iter().for_each(|stop| self.stopped.insert(call.cue, stop));
        Ok(())
    }

    /// Does what a cue does besides sounding, as it starts.
    fn set_off(&mut self, context: &mut Context, order: &Order<'_>) {
        for (signal, by) in &order.cue.raises {
            if let Some(declared) = context.bank.signals().get(signal).filter(|it| !it.spec.local) {
                context.stage.raise(declared, *by, context.now_s);
            }
        }
        for (&id, cue) in order.cue.stops.iter().filter_map(|id| Some((id, context.bank.cue(*id)?)))
        {
            let call = &Call::new(id, cue.kind, order.call.target);
            for origin in order.origin.stopped_by_start(cue.kind) {
                self.stop(&Order { action: Action::Stop, call, cue, origin, ..*order }).ok();
            }
        }
    }

    fn start(&mut self, context: &mut Context, order: Order<'_>) -> Result<(), Reason> {
        // A loop on an emitter can wait for that emitter to be given an owner.
        let can_wait = order.cue.looped && order.origin.emitter.is_some();
        if order.cue.kind == Kind::Local && order.origin.owner.is_none() && !can_wait {
            return Err(Reason::NoOwner);
        }
        self.set_off(context, &order);
        let Order { play, call, cue, origin, at_s, requester, .. } = order;
        let subject = Subject::of(&origin);
        let seed = (call.key.map(Seed::of_key))
            .or(requester.map(|(_, seed)| seed))
            .unwrap_or_else(|| self.ledger.next_seed(call.cue, subject));
        self.ledger.count(call.cue, subject, seed);
        let veiled_seed = cue.concealed.map(|_| Seed::veiled(context.secret, play));
        let emitter = origin.emitter.and_then(|emitter| context.stage.emitter(emitter.key));
        let progress = Progress::new(call.controls, at_s, call.fade_s, cue.pace(self.time_scale));
        let (longest_s, now_s) = (cue.longest_s(), context.now_s);
        let site = Site { stage: &context.stage, emitter: origin.emitter.map(|it| it.key), now_s };
        let tally = self.ledger.tally(call.cue, cue, &origin);
        self.sounds.insert(Sound {
            play,
            cue_id: call.cue,
            cue: Arc::clone(cue),
            longest_s,
            seed,
            veiled_seed,
            names_owner: cue.concealed.is_none() && context.bank.counts_owners(cue),
            shape: call.shape(&origin, &context.stage),
            gauges: Gauges::new(cue, call.board(cue, now_s), tally, site),
            whereabouts: Default::default(),
            rough_position: None,
            origin,
            placed_at_s: at_s,
            jumps: emitter.map_or(0, |emitter| emitter.jumps),
            motion: emitter
                .map(|emitter| motion_of(emitter, cue, context.now_s))
                .unwrap_or_default(),
            progress,
            lasting: progress.is_lasting(longest_s),
            scope: call.scope,
            tied: call.tied || cue.looped,
            requested_by: requester.map(|(player, _)| player),
            replay_for: None,
            stopped_at_s: None,
            news: News::default(),
            is_unsettled: false,
            filing: Filing::default(),
        })
    }

    /// The sounds that a call is about.
    fn about<'a>(&'a self, cue: CueId, origin: &Origin) -> impl Iterator<Item = &'a Sound> {
        let emitter = origin.emitter.map(|emitter| emitter.key);
        self.sounds.playing(cue, emitter).filter(|sound| is_about(origin, sound))
    }

    /// Does something to each sound that an order is about.
    fn apply(&mut self, order: &Order<'_>, mut act: impl FnMut(&mut Sound)) -> Result<(), Reason> {
        let mut result = Err(Reason::NothingPlaying);
        let emitter = order.origin.emitter.map(|emitter| emitter.key);
        self.sounds.visit(order.call.cue, emitter, |sound| {
            if is_about(&order.origin, sound) {
                act(sound);
                result = Ok(());
            }
        });
        result
    }
}

impl Sound {
    /// The seed that a client is told. An owner needs its key, to match its prediction.
    pub fn seed_for(&self, as_owner: bool) -> Seed {
        let needs_key = as_owner && matches!(self.seed, Seed::Keyed(_));
        self.veiled_seed.filter(|_| !needs_key).unwrap_or(self.seed)
    }
}

fn is_about(origin: &Origin, sound: &Sound) -> bool {
    (origin.recipients == Recipients::ALL || origin.recipients == sound.origin.recipients)
        && Subject::of(origin).matches(Subject::of(&sound.origin), SAME_POINT_M)
}

/// What tells apart two calls that share a key: one tick's key may well go on a call to each team,
/// or on an emitter and then on its successor.
fn fingerprint(origin: &Origin) -> u64 {
    let (life, recipients) = (origin.emitter.map(|emitter| emitter.key), &origin.recipients);
    hash::mix(FxBuildHasher.hash_one((life, recipients)))
}
