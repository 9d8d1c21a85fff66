//! What a call made on this machine does.

use std::sync::Arc;

use cuecast_shared::bank::{Cue, Kind, Trigger};
use cuecast_shared::call::{Action, Call, Origin};
use cuecast_shared::hearing::{Hearer, View};
use cuecast_shared::ledger::{Claim, Key, PAIRING_SLACK_S, Seed, Subject, Verdict};
use cuecast_shared::playhead::{Change, Progress};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, PlayId};

use crate::Client;
use crate::place::Place;
use crate::sound::{Called, STOP_FADE_S, Sound, Source};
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
        match origin.emitter {
            Some(emitter) if emitter.first_id != emitter.id => {
                self.sounds.first_ids.insert(emitter.id, (emitter.first_id, context.now_s));
            }
            Some(emitter) => drop(self.sounds.first_ids.remove(&emitter.id)),
            None => {}
        }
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
        // The server tells a client only whether a sound is its own, so no other owner counts.
        let owner = (is_owner || view.is_ok_and(|view| view.as_owner)).then_some(self.me);
        let subject = Subject::of(&Origin { owner, recipients: Default::default(), ..origin });
        let order = Order { play, action, call, cue, origin, view, subject, role };
        match action {
            Action::Play => self.play(context, order),
            Action::Stop => self.stop(context, &order),
            Action::Change(change) => self.change(context, &order, change),
        }
    }

    fn play(&mut self, context: &mut Context, order: Order<'_>) -> Result<(), Reason> {
        let Order { play, call, subject, role, .. } = order;
        let seed =
            call.key.map_or_else(|| self.sounds.ledger.next_seed(call.cue, subject), Seed::of_key);
        let is_wanted = order.view.is_ok() || role == Role::Requester;
        if is_wanted && (self.is_known(context, &order) || self.is_already_looping(context, &order))
        {
            return Ok(());
        }
        // Counted even if it is not heard here, so that the count keeps up with the server's.
        self.sounds.ledger.count(call.cue, subject, seed);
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
        let place = origin.position.map(|position| Place::local(position, emitter));
        let deadline =
            (role != Role::Alone).then(|| (self.confirm_by_s(now_s), Reason::Unconfirmed));
        let called =
            Called { origin, scope: call.scope, tied: call.tied || cue.looped, deadline, request };
        let sound = Sound {
            play,
            cue_id: call.cue,
            longest_s: cue.longest_s(),
            seed,
            subject,
            view,
            source: Source::Called(called),
            progress: Progress::new(call.controls, now_s, cue.pace(self.time_scale)),
            delay_s: if is_in_unison(&cue) { self.unison_delay_s } else { 0.0 },
            place,
            stop_at_s: f64::INFINITY,
            voice: None,
            was_heard: false,
            is_explained: false,
            cue,
        };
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
        let mut ended = Vec::new();
        for sound in self.sounds.about(cue, subject) {
            match &mut sound.source {
                Source::Called(_) => ended.push(sound.play),
                Source::Sent(sent) if is_owner => sent.hushed_until_s = until_s,
                Source::Sent(_) => {
                    result = result.or(Err(Reason::NotOwner));
                    continue;
                }
            }
            sound.cut(now_s, STOP_FADE_S, &mut self.cueings);
            result = Ok(());
        }
        for play in &ended {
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
            sound.progress.change(context.now_s, change, sound.cue.pace(self.time_scale));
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
        // The server's copy of a concealed cue will have no emitter, only a rough position.
        let is_concealed = cue.concealed.is_some()
            && cue.trigger != Trigger::Each
            && !order.view.is_ok_and(|view| view.as_owner);
        let loose = Subject::Loose { point: order.origin.position, owner: None };
        let claim = Claim {
            play: order.play,
            cue: call.cue,
            is_stop: order.action == Action::Stop,
            subject: if is_concealed { loose } else { order.subject },
            key: call.key.map(Key::Whole),
            side: Side::Client,
            at_s: context.now_s,
        };
        let window_s = self.connection.rtt_s() + PAIRING_SLACK_S;
        let (Verdict::Repeat(into) | Verdict::Pair(into)) =
            self.sounds.ledger.claim(context.now_s, claim, window_s, tolerance_m(cue))
        else {
            return false;
        };
        context.record(order.play, &cue.name, Decision::Merged { by: Side::Client, into });
        true
    }

    /// Whether a bystander is starting a loop that the server started long ago, as the code that
    /// runs when an object comes into view does.
    fn is_already_looping(&mut self, context: &mut Context, order: &Order<'_>) -> bool {
        let Order { play, call, cue, subject, role, .. } = order;
        if *role != Role::Alone || !cue.looped || cue.kind == Kind::Local {
            return false;
        }
        let is_sent = |sound: &&mut Sound| matches!(sound.source, Source::Sent(_));
        let Some(into) =
            self.sounds.about(call.cue, *subject).find(is_sent).map(|sound| sound.play)
        else {
            return false;
        };
        self.sounds.ledger.close(call.cue, *subject, *play);
        context.record(*play, &cue.name, Decision::Merged { by: Side::Client, into });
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
        let number =
            self.connection.requests.push(context.now_s, (*action, call), (cue, origin), seed)?;
        context.record(
            order.play,
            &cue.name,
            Decision::Sent { ticket: self.ticket(Side::Client, number) },
        );
        Ok(Some(number))
    }

    fn confirm_by_s(&self, now_s: f64) -> f64 {
        now_s + self.connection.rtt_s() + CONFIRMATION_SLACK_S
    }
}
