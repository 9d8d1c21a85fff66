//! What a client asks for, and the checks that it must pass. Nothing in a request is trusted.

use cuecast_shared::bank::{Cue, Kind, Trigger};
use cuecast_shared::call::{Action, Origin, Target};
use cuecast_shared::hearing::{Hearer, Query, RANGE_MARGIN, nearest_m};
use cuecast_shared::ledger::{PAIRING_SLACK_S, Seed};
use cuecast_shared::playhead::Change;
use cuecast_shared::trace::{Decision, Reason, Side, Ticket, Verb};
use cuecast_shared::wire::up::Request;
use cuecast_shared::wire::{EVENT_LIFE_S, Session};
use cuecast_shared::{Bucket, Context, CueId, PlayId, PlayerId};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::calls::{Calls, Order};
use crate::sounds::Sound;

/// Requests a second from one client, and the burst. Stops have as many again, so that a flood of
/// changes cannot leave a loop playing.
const MAX_RATE: f64 = 1000.0;
const MAX_WAITING: usize = 256;
/// The most loops and paused sounds that one client's requests keep going.
const MAX_ENDLESS: usize = 64;
/// The most of any length, which seeks and slow pitches could otherwise pile up.
const MAX_PLAYING: usize = 256;
/// A request may outrun the game's own message that spawns its emitter, so it waits this long.
const SPAWN_GRACE_S: f64 = 0.25;
/// A client that is this close about where an emitter is knows it already.
const SAME_PLACE_M: f64 = 8.0;
const WRONG_GUESSES_PER_S: f64 = 2.0;
/// An owner's game may spawn an emitter ahead of the server's: by the first of these whatever
/// its predecessor's age, and never by more than the second.
const SPAWN_LEAD_S: [f64; 2] = [0.1, 1.0];

/// Who is asking.
#[derive(Clone, Copy)]
pub struct Requester {
    pub player: PlayerId,
    pub session: Session,
    pub rtt_s: f64,
    pub reach_m: f64,
}

struct Waiting {
    request: Request,
    /// When it takes effect, on the server's clock.
    at_s: f64,
    arrival_s: f64,
}

/// One client's requests.
#[derive(Default)]
pub struct Requests {
    next_number: u64,
    waiting: Vec<Waiting>,
    stops: Bucket,
    others: Bucket,
    by_cue: FxHashMap<CueId, Bucket>,
    /// Its plays that may still be sounding.
    plays: Vec<PlayId>,
    guesses: Bucket,
}

impl Requests {
    /// Queues a request, unless it has been seen before. False if it was part of a flood.
    pub fn receive(&mut self, arrival_s: f64, at_s: f64, request: Request) -> bool {
        if request.number < self.next_number {
            return true;
        }
        self.next_number = request.number.saturating_add(1);
        let (bucket, room) = match request.action {
            Action::Stop => (&mut self.stops, 2 * MAX_WAITING),
            Action::Play | Action::Change(_) => (&mut self.others, MAX_WAITING),
        };
        let admitted = self.waiting.len() < room && bucket.take(arrival_s, MAX_RATE, MAX_RATE);
        if admitted {
            self.waiting.push(Waiting { request, at_s, arrival_s });
        }
        admitted
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Carries out the queue, in order for each emitter, and reports the number of each refused request.
    pub fn run(
        &mut self,
        context: &mut Context,
        calls: &mut Calls,
        from: Requester,
        mut deny: impl FnMut(u64),
    ) {
        for waiting in
            self.waiting.extract_if(.., |waiting| waiting.is_ready(context)).collect::<Vec<_>>()
        {
            let Request { number, ref call, .. } = waiting.request;
            if let Some(position) = waiting.request.own_copy_at {
                if self.was_stopped(context, calls, from, &waiting, position.into()) == Some(true) {
                    deny(number);
                }
                continue;
            }
            let play = context.trace.next_play();
            let name = context.bank.cue(call.cue).map_or("", |cue| &cue.name);
            let ticket = Ticket {
                player: from.player,
                session: from.session.number(),
                from: Side::Client,
                number,
            };
            context.trace.record(context.now_s, play, name, Decision::Received { ticket });
            if context.trace.enabled {
                let (emitter, position, _) = call.whereabouts(&context.stage);
                let asked = Decision::Requested {
                    verb: Verb::of(waiting.request.action),
                    emitter,
                    position,
                };
                context.trace.record(context.now_s, play, name, asked);
            }
            if let Err(reason) = self.grant(context, calls, from, play, &waiting) {
                let name = context.bank.cue(call.cue).map_or("", |cue| &cue.name);
                context.trace.record(
                    context.now_s,
                    play,
                    name,
                    Decision::Dropped { by: Side::Server, reason },
                );
                deny(number);
            }
        }
    }

    /// Stops what this client's requests alone keep playing, now that it is gone.
    pub fn abandon(&self, now_s: f64, calls: &mut Calls, player: PlayerId) {
        for &play in &self.plays {
            let Some(sound) = calls.sounds.get_mut(play) else { continue };
            let was_handed_on = sound.origin.owner.is_some_and(|owner| owner != player);
            if sound.is_endless() && sound.requested_by == Some(player) && !was_handed_on {
                sound.stop(now_s);
            }
        }
    }

    /// Whether a sound that the client is playing for itself has been stopped here since, as far
    /// as the client may know: it must be in the audience and in earshot.
    fn was_stopped(
        &mut self,
        context: &Context,
        calls: &Calls,
        from: Requester,
        waiting: &Waiting,
        heard_at: DVec3,
    ) -> Option<bool> {
        let call = &waiting.request.call;
        let cue = context.bank.cue(call.cue)?;
        let origin = call.resolve(Action::Play, cue, &context.stage).ok()?;
        let since_s = waiting.at_s - from.rtt_s - PAIRING_SLACK_S;
        let stop = calls.stopped.find(call.cue, &origin).filter(|stop| stop.at_s > since_s)?;
        let recipients = stop.origin.recipients.clone();
        let now = if origin.emitter.is_some() {
            Origin { recipients, ..origin }
        } else {
            stop.origin.clone()
        };
        let hearer = Hearer::new(&context.stage, from.player);
        hearer.view(cue, &now).ok()?;
        let range_m = f64::from(cue.attenuation.max_distance_m) * RANGE_MARGIN;
        nearest_m(hearer.ears(), heard_at).filter(|&metres| metres <= range_m)?;
        let is_at = |origin: &Origin| {
            origin.position.is_some_and(|at| at.distance(heard_at) <= SAME_PLACE_M)
        };
        // Or a cheat could ask its way to an emitter that is silent now.
        let may_guess = self.guesses.available(context.now_s, WRONG_GUESSES_PER_S, 1.0) >= 1.0;
        let is_right = is_at(&stop.origin) || may_guess && is_at(&now);
        self.guesses.spend(f64::from(may_guess && !is_right));
        Some(is_right)
    }

    fn grant(
        &mut self,
        context: &mut Context,
        calls: &mut Calls,
        from: Requester,
        play: PlayId,
        waiting: &Waiting,
    ) -> Result<(), Reason> {
        let Request { action, ref call, ordinal, .. } = waiting.request;
        let cue = &context.bank.cue(call.cue).ok_or(Reason::UnknownCue)?.clone();
        if cue.trigger != Trigger::Owner || cue.kind == Kind::Local {
            return Err(Reason::WrongTrigger);
        }
        let origin = call.resolve(action, cue, &context.stage)?;
        if origin.owner != Some(from.player) {
            return Err(Reason::NotOwner);
        }
        if waiting.names_a_predecessor(context, from.rtt_s) == Some(true) {
            return Err(Reason::UnknownEmitter);
        }
        // A client may make its sounds quieter, but not louder or more important than declared.
        let is_louder = matches!(action, Action::Change(Change::VolumeDb(db)) if db > 0.0);
        if is_louder || call.controls.volume.0 > 0.0 || call.controls.threat > 1.0 {
            return Err(Reason::BadNumber);
        }
        match action {
            Action::Play => self.check_play(context, calls, from, (cue, &origin), waiting)?,
            // Seeking restarts a sound as surely as playing it again does.
            Action::Change(Change::Seek(_)) => self.check_rate(call.cue, cue, waiting.arrival_s)?,
            Action::Stop | Action::Change(_) => {}
        }
        if action != Action::Stop
            && calls.veto.as_mut().is_some_and(|veto| !veto(&Query::new(from.player, cue, &origin)))
        {
            return Err(Reason::Vetoed);
        }
        let at_s = waiting.at_s.max(context.now_s - EVENT_LIFE_S);
        let requester = Some((from.player, Seed::of_ordinal(ordinal)));
        calls.execute(
            context,
            Order { play, action, call, cue, origin, at_s, requester, rtt_s: from.rtt_s },
        )?;
        self.plays.extend(calls.sounds.get(play).map(|sound| sound.play));
        Ok(())
    }

    fn check_play(
        &mut self,
        context: &Context,
        calls: &Calls,
        from: Requester,
        (cue, origin): (&Cue, &Origin),
        waiting: &Waiting,
    ) -> Result<(), Reason> {
        if let (None, Some(position)) = (origin.emitter, origin.position) {
            let player = context.stage.player(from.player);
            if origin.world != player.world
                || nearest_m(&player.ears, position).is_none_or(|metres| metres > from.reach_m)
            {
                return Err(Reason::TooFar);
            }
        }
        // After a stall, datagrams are read before the update that moves time on.
        if !cue.looped && waiting.at_s < context.now_s.max(waiting.arrival_s) - EVENT_LIFE_S {
            return Err(Reason::Stale);
        }
        self.check_rate(waiting.request.call.cue, cue, waiting.arrival_s)?;
        self.plays.retain(|&play| {
            calls.sounds.get(play).is_some_and(|sound| sound.stopped_at_s.is_none())
        });
        let is_endless = |play: &&PlayId| calls.sounds.get(**play).is_some_and(Sound::is_endless);
        if self.plays.len() >= MAX_PLAYING
            || self.plays.iter().filter(is_endless).count() >= MAX_ENDLESS
        {
            return Err(Reason::Limit);
        }
        Ok(())
    }

    fn check_rate(&mut self, id: CueId, cue: &Cue, now_s: f64) -> Result<(), Reason> {
        let rate = f64::from(cue.max_rate);
        let granted = self.by_cue.entry(id).or_default().take(now_s, rate, rate.max(1.0));
        if granted { Ok(()) } else { Err(Reason::RateLimited) }
    }
}

impl Waiting {
    /// Whether it was meant for an earlier emitter with the same id: the call was made before
    /// the client could know of the present one, on an emitter that is too old to be it.
    fn names_a_predecessor(&self, context: &Context, rtt_s: f64) -> Option<bool> {
        let Target::Emitter(id) = self.request.call.target else { return None };
        let (_, emitter) = context.stage.find(id)?;
        let (present_s, [least_s, most_s]) = (emitter.spawned_at_s, SPAWN_LEAD_S);
        let earlier_s = context.stage.predecessor_spawned_at_s(emitter.id)? + rtt_s;
        let theirs_s = self.at_s - f64::from(self.request.emitter_age_s?);
        let lead_s = ((present_s - earlier_s) / 2.0).clamp(least_s, most_s);
        Some(self.at_s < present_s + rtt_s + PAIRING_SLACK_S && theirs_s < present_s - lead_s)
    }

    fn is_ready(&self, context: &Context) -> bool {
        let is_missing = matches!(self.request.call.target, Target::Emitter(id) if context.stage.find(id).is_none());
        !is_missing || context.now_s - self.arrival_s >= SPAWN_GRACE_S
    }
}
