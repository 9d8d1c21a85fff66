//! What a call made on this machine does.

use std::sync::Arc;

use cuecast_shared::bank::{Cue, Kind, Trigger};
use cuecast_shared::call::{Action, Call, Origin, Target};
use cuecast_shared::cueing::Standing;
use cuecast_shared::hearing::{Hearer, View};
use cuecast_shared::ledger::{Claim, Key, PAIRING_SLACK_S, SAME_POINT_M, Seed, Subject, Verdict};
use cuecast_shared::playhead::{Change, Progress};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::wire::up::Request;
use cuecast_shared::{Context, PlayId, Status};

use crate::Client;
use crate::doubt::Doubt;
use crate::place::Place;
use crate::sound::{Called, Sound, Source, as_server_tells};
use crate::sounds::{CONFIRMATION_SLACK_S, Hush, MAX_SOUNDS, is_in_unison, tolerance_m};

/// What this machine is to a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Nobody else is concerned: it plays here, and stands whatever the server does.
    Alone,
    /// It plays a sound ahead of the server.
    Predictor,
    /// It owns a sound that it must ask the server to relay.
    Requester,
}

/// A call that has been checked.
struct Order<'a> {
    play: PlayId,
    action: Action,
    call: &'a Call,
    cue: Arc<Cue>,
    origin: Origin,
    view: Result<View, Reason>,
    subject: Subject,
    role: Role,
}

impl Client {
    /// Plays, stops or changes a cue on behalf of this machine's game. `is_vouched_for` says that
    /// the server is known to have taken the same call.
    pub fn call(
        &mut self,
        context: &mut Context,
        play: PlayId,
        action: Action,
        call: &Call,
        is_vouched_for: bool,
    ) -> Result<(), Reason> {
        let cue = Arc::clone(self.glossary.cue(call.cue, &context.bank).ok_or(Reason::UnknownCue)?);
        let origin = call.resolve(action, &cue, &context.stage)?;
        let view = Hearer::new(&context.stage, self.me).view(&cue, &origin);
        let is_owner = origin.owner == Some(self.me);
        let role = match cue.trigger {
            // The server's copy will stand in for this one, and carry any stop or change.
            _ if is_vouched_for && action == Action::Play => Role::Predictor,
            _ if !is_owner || cue.kind == Kind::Local => Role::Alone,
            Trigger::Server => Role::Predictor,
            Trigger::Owner => Role::Requester,
            _ => Role::Alone,
        };
        let subject = self.subject(&origin, view);
        let order = Order { play, action, call, cue, origin, view, subject, role };
        match action {
            Action::Play => self.play(context, order),
            Action::Stop => self.stop(context, &order),
            Action::Change(change) => self.change(context, &order, change),
        }
    }

    /// The plays that a call is about, whether or not they are in earshot.
    pub fn standing(&self, context: &Context, call: &Call) -> impl Iterator<Item = Standing<'_>> {
        let subject = match call.target {
            // The game may know an emitter by its id alone.
            Target::Emitter(id) => Some(Subject::Emitter(context.stage.first_id(id))),
            _ => self.glossary.cue(call.cue, &context.bank).and_then(|cue| {
                let origin = call.resolve(Action::Play, cue, &context.stage).ok()?;
                Some(self.subject(&origin, Hearer::new(&context.stage, self.me).view(cue, &origin)))
            }),
        };
        let (now_s, cue, seed) = (context.now_s, call.cue, call.key.map(Seed::of_key));
        let is_meant = move |sound: &&Sound| {
            sound.cue_id == cue
                && subject.is_some_and(|subject| sound.subject.matches(subject, SAME_POINT_M))
                && seed.is_none_or(|seed| seed == sound.seed)
                && !matches!(&sound.source, Source::Sent(sent) if sent.replayed)
        };
        let sounds = self.sounds.table.values().filter(is_meant);
        sounds.filter_map(move |sound| sound.standing(now_s, &self.clock))
    }

    fn subject(&self, origin: &Origin, view: Result<View, Reason>) -> Subject {
        // The server tells a client only whether a sound is its own, so no other owner counts.
        let is_mine = origin.owner == Some(self.me) || view.is_ok_and(|view| view.as_owner);
        let owner = is_mine.then_some(self.me);
        Subject::of(&Origin { owner, recipients: Default::default(), ..*origin })
    }

    fn play(&mut self, context: &mut Context, order: Order<'_>) -> Result<(), Reason> {
        let Order { play, call, subject, role, .. } = order;
        let seed =
            call.key.map_or_else(|| self.sounds.ledger.next_seed(call.cue, subject), Seed::of_key);
        // Only the server's time picks the same beat for everybody, so such a cue is not predicted.
        let follows_server = order.cue.trigger != Trigger::Each && order.cue.kind != Kind::Local;
        if order.cue.sync.is_some() && (follows_server || role != Role::Alone) {
            let request = self.request(context, &order, seed)?;
            return request.map(drop).or(order.view.is_ok().then_some(())).ok_or(Reason::WrongRole);
        }
        let is_wanted = order.view.is_ok() || role == Role::Requester;
        if is_wanted && self.is_known(context, &order) {
            return Ok(());
        }
        // Counted even if it is not heard here, so that the count keeps up with the server's.
        self.sounds.ledger.count(call.cue, subject, seed);
        let tally = self.sounds.ledger.tally(call.cue, &order.cue, &order.origin);
        let request = self.request(context, &order, seed)?;
        let view = match order.view {
            Err(_) if request.is_some() => return Ok(()),
            view => view?,
        };
        if self.sounds.table.len() >= MAX_SOUNDS {
            return Err(Reason::Limit);
        }
        let Order { cue, origin, .. } = order;
        let now_s = context.now_s;
        let emitter = origin
            .emitter
            .and_then(|emitter| Some((emitter.key, context.stage.emitter(emitter.key)?)));
        let mut place = origin.position.map(|position| Place::local(position, emitter, now_s));
        place.iter_mut().for_each(|place| place.shape = call.shape(&origin, &context.stage));
        let deadline =
            (role != Role::Alone).then(|| (self.confirm_by_s(now_s), Reason::Unconfirmed));
        let progress = Progress::new(call.controls, now_s, call.fade_s, cue.pace(self.time_scale));
        let may_be_stopped_unheard = role == Role::Alone
            && cue.kind == Kind::Spatial
            && cue.trigger != Trigger::Each
            && progress.is_lasting(cue.longest_s());
        let (tied, doubt) =
            (call.tied || cue.looped, may_be_stopped_unheard.then(|| Doubt::new(now_s)));
        let called = Called { origin, scope: call.scope, tied, deadline, request, doubt };
        let delay_s = if is_in_unison(&cue) { self.unison_delay_s } else { 0.0 };
        let (heard, source) = ((seed, subject, view), Source::Called(called));
        let mut sound =
            Sound { place, ..Sound::new((play, call.cue, cue), heard, source, progress, delay_s) };
        if let Some(gauges) = &mut sound.gauges {
            (gauges.own, gauges.tally) = (call.board(&sound.cue, now_s), tally);
        }
        self.ears.update(now_s, &context.stage, self.me, &self.clock);
        self.set_out(&mut sound, now_s)?;
        self.sounds.oust(now_s, &sound, deadline.map(|(at_s, _)| at_s));
        self.sounds.table.insert(play, sound);
        self.conduct(context, Some(play));
        Ok(())
    }

    fn stop(&mut self, context: &mut Context, order: &Order<'_>) -> Result<(), Reason> {
        if self.is_known(context, order) {
            return Ok(());
        }
        let (now_s, cue, subject) = (context.now_s, order.call.cue, order.subject);
        let until_s = self.confirm_by_s(now_s);
        let is_owner = order.origin.owner == Some(self.me);
        let mut result = if is_owner { Ok(()) } else { Err(Reason::NothingPlaying) };
        let (mut ended, fade_s) = (Vec::new(), order.call.fade_s);
        for sound in self.sounds.about(cue, subject) {
            match &mut sound.source {
                Source::Called(called) if fade_s > 0.0 => {
                    // The fade outlives its emitter, and waits for no word from the server.
                    (called.tied, called.doubt) = (false, None);
                    called.deadline = called.deadline.map(|(_, reason)| (f64::INFINITY, reason));
                    sound.progress.fade_out(now_s - sound.delay_s, fade_s);
                    ended.push(sound.play);
                }
                Source::Called(_) => ended.push(sound.play),
                Source::Sent(sent) if is_owner => {
                    sent.hush(now_s, until_s, fade_s, sound.progress.controls.volume.gain());
                }
                Source::Sent(_) => {
                    result = result.or(Err(Reason::NotOwner));
                    continue;
                }
            }
            if fade_s == 0.0 {
                sound.stop(now_s, &mut self.cueings);
            }
            result = Ok(());
        }
        for play in ended.iter().filter(|_| fade_s == 0.0) {
            self.sounds.table.remove(play);
        }
        if is_owner || !ended.is_empty() {
            // Anybody else's stop holds back only the server's copies of the plays that it ended.
            let covers_s =
                if is_owner { now_s + self.connection.rtt_s() / 2.0 } else { f64::NEG_INFINITY };
            self.sounds.hushes.push(Hush { cue, subject, covers_s, until_s });
        }
        self.request(context, order, Seed::Counted(0))?;
        result
    }

    /// A change is not predicted: it alters only the sounds that the server knows nothing of.
    fn change(
        &mut self,
        context: &mut Context,
        order: &Order<'_>,
        change: Change,
    ) -> Result<(), Reason> {
        let mut result = Err(Reason::NothingPlaying);
        for sound in self.sounds.about(order.call.cue, order.subject) {
            if let Source::Sent(_) = sound.source {
                result = result.or(Err(Reason::WrongRole));
                continue;
            }
            if let (Change::Signal(signal, value), Some(gauges)) = (change, &mut sound.gauges) {
                gauges.own.give(&sound.cue.inputs, signal, value, context.now_s);
            }
            let pace = sound.cue.pace(self.time_scale);
            sound.progress.change(context.now_s, change, order.call.fade_s, pace);
            result = Ok(());
        }
        self.request(context, order, Seed::Counted(0))?.map_or(result, |_| Ok(()))
    }

    /// Whether a call repeats an earlier one, or matches a sound that the server has sent.
    fn is_known(&mut self, context: &mut Context, order: &Order<'_>) -> bool {
        let Order { call, cue, .. } = order;
        if call.key.is_none() && cue.trigger == Trigger::Each && cue.kind != Kind::Local {
            return false;
        }
        let as_owner = order.view.is_ok_and(|view| view.as_owner);
        let claim = Claim {
            play: order.play,
            cue: call.cue,
            is_stop: order.action == Action::Stop,
            subject: as_server_tells(order.subject, cue, as_owner, order.origin.position),
            key: call.key.map(Key::Whole),
            side: Side::Client,
            at_s: context.now_s,
        };
        let margins = (self.connection.rtt_s() + PAIRING_SLACK_S, tolerance_m(cue));
        // A bystander may start a loop long after the server did, as its object comes into view.
        let may_join = order.action == Action::Play
            && order.role == Role::Alone
            && cue.looped
            && cue.kind != Kind::Local;
        let (Verdict::Repeat(into) | Verdict::Pair(into)) =
            self.sounds.claim(context.now_s, claim, margins, may_join.then_some(|_: &Sound| true))
        else {
            return false;
        };
        context.record(order.play, &cue.name, Decision::Merged { by: Side::Client, into });
        true
    }

    /// Asks the server to relay a call, if that is this machine's part.
    fn request(
        &mut self,
        context: &mut Context,
        order: &Order<'_>,
        seed: Seed,
    ) -> Result<Option<u64>, Reason> {
        if order.role != Role::Requester {
            return Ok(None);
        }
        let Order { action, call, cue, origin, .. } = order;
        // A server that takes our word for our emitters spawns them anew as it hears of them.
        let emitter = origin.emitter.filter(|_| !self.connection.wants_reports);
        let emitter = emitter.and_then(|emitter| context.stage.emitter(emitter.key));
        let request = Request {
            ordinal: seed.value(),
            emitter_age_s: emitter.map(|emitter| (context.now_s - emitter.spawned_at_s) as f32),
            ..Request::new(*action, Call::clone(call))
        };
        let number = self.connection.requests.push(context.now_s, request, (cue, origin))?;
        context.record(
            order.play,
            &cue.name,
            Decision::Sent { ticket: self.ticket(Side::Client, number) },
        );
        Ok(Some(number))
    }

    /// Asks the server whether it has stopped the sound that one of our own may be a copy of.
    pub(crate) fn ask_about(&mut self, now_s: f64, play: PlayId) {
        let Some(sound) = self.sounds.table.get_mut(&play) else { return };
        let (Source::Called(called), Some(place)) = (&mut sound.source, &sound.place) else {
            return;
        };
        let Some(doubt) =
            called.doubt.as_mut().filter(|_| self.connection.status == Status::Connected)
        else {
            return;
        };
        let at = place.position.into();
        let target = called.origin.emitter.map_or(Target::Point(at), |it| Target::Emitter(it.id));
        let call = Call::new(sound.cue_id, Kind::Spatial, target);
        let question = Request { own_copy_at: Some(at), ..Request::new(Action::Play, call) };
        if let Some(number) = self.connection.requests.ask(now_s, doubt.called_at_s, question) {
            doubt.note_asked(now_s);
            called.request = Some(number);
        }
    }

    pub(crate) fn confirm_by_s(&self, now_s: f64) -> f64 {
        now_s + self.connection.rtt_s() + CONFIRMATION_SLACK_S
    }
}
