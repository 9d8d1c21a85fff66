//! The owner-triggered calls that the server has yet to acknowledge.

use std::mem::discriminant;

use cuecast_shared::bank::Cue;
use cuecast_shared::call::{Action, Call, Origin};
use cuecast_shared::stage::{EmitterKey, Stage};
use cuecast_shared::trace::Reason;
use cuecast_shared::wire::up::{Body, MAX_REPORTED_EMITTERS, MAX_REQUEST_BYTES, Report, Request};
use cuecast_shared::wire::{self, Channel, Delivery, EVENT_LIFE_S, MAX_DATAGRAM_BYTES};
use cuecast_shared::{Context, CueId, EmitterId, PlayerId};

/// Past this many, a play or a change is refused. Stops have as much room again.
const MAX_PENDING: usize = 256;
/// Questions wait until fewer than this are pending, so that they never crowd out a call.
const MAX_PENDING_TO_ASK: usize = 16;
/// Room for the session, the header and the count of requests.
const OVERHEAD_BYTES: usize = 24;

struct Pending {
    request: Request,
    size_bytes: usize,
    at_s: f64,
    expires_at_s: f64,
    delivery: Delivery,
}

/// An emitter that one of our requested cues is playing on.
struct InUse {
    key: EmitterKey,
    cue: CueId,
    until_s: f64,
    /// As last seen, so that one which despawns as it sounds can still be reported.
    entry: (EmitterId, [f64; 3], u8),
}

/// The requests of one connection.
#[derive(Default)]
pub struct Requests {
    pending: Vec<Pending>,
    in_use: Vec<InUse>,
    next_number: u64,
    /// Whether one has never been sent.
    pub has_new: bool,
}

impl Requests {
    /// Queues a call, and gives its number.
    pub fn push(
        &mut self,
        now_s: f64,
        request: Request,
        (cue, origin): (&Cue, &Origin),
    ) -> Result<u64, Reason> {
        let (action, call) = (request.action, &request.call);
        if let Action::Change(change) = action {
            // A game may set an engine's pitch every frame, and only the newest value matters.
            let is_outdated = |pending: &mut Pending| {
                let Request { action, call: earlier, .. } = &pending.request;
                matches!(action, Action::Change(old) if discriminant(old) == discriminant(&change))
                    && earlier == call
            };
            self.pending.retain_mut(|pending| !is_outdated(pending));
        }
        let room = if action == Action::Stop { 2 } else { 1 };
        let request = Request { number: self.next_number, ..request };
        if self.pending.len() >= room * MAX_PENDING || request.size_bytes() > MAX_REQUEST_BYTES {
            return Err(Reason::Limit);
        }
        let is_event = action == Action::Play && !cue.looped;
        let expires_at_s = if is_event { now_s + EVENT_LIFE_S } else { f64::INFINITY };
        self.note_use(now_s, (action, &request.call), (cue, origin));
        Ok(self.queue(request, now_s, expires_at_s))
    }

    /// Queues a question about a call that was made some time ago, if there is room.
    pub fn ask(&mut self, now_s: f64, called_at_s: f64, question: Request) -> Option<u64> {
        let question = Request { number: self.next_number, ..question };
        (self.pending.len() < MAX_PENDING_TO_ASK)
            .then(|| self.queue(question, called_at_s, now_s + EVENT_LIFE_S))
    }

    fn queue(&mut self, request: Request, at_s: f64, expires_at_s: f64) -> u64 {
        let (number, size_bytes, delivery) =
            (request.number, request.size_bytes(), Delivery::default());
        self.pending.push(Pending { request, size_bytes, at_s, expires_at_s, delivery });
        (self.next_number, self.has_new) = (number + 1, true);
        number
    }

    /// Drops what has arrived or expired, and says whether anything is left.
    pub fn review(&mut self, now_s: f64, channel: &Channel, stage: &Stage) -> bool {
        self.pending.retain(|pending| {
            now_s <= pending.expires_at_s && !channel.has_delivered(pending.delivery)
        });
        let is_waiting = !self.pending.is_empty();
        self.in_use.retain_mut(|used| {
            let emitter = stage.emitter(used.key);
            if let Some(emitter) = emitter {
                used.entry = (used.entry.0, emitter.pose.position(), emitter.jumps);
            }
            let is_asked_about =
                || self.pending.iter().any(|pending| pending.request.call.cue == used.cue);
            emitter.is_some() && now_s < used.until_s || is_waiting && is_asked_about()
        });
        is_waiting
    }

    pub fn has_emitters(&self) -> bool {
        !self.in_use.is_empty()
    }

    /// Where we are, for a server that asks.
    pub fn report(&self, context: &Context, me: PlayerId) -> Report {
        let player = context.stage.player(me);
        let mut emitters: Vec<(EmitterId, [f64; 3], u8)> = Vec::new();
        for used in &self.in_use {
            if emitters.len() < MAX_REPORTED_EMITTERS
                && emitters.iter().all(|entry| entry.0 != used.entry.0)
            {
                emitters.push(used.entry);
            }
        }
        let ears = player.ears.iter().map(|pose| pose.position()).collect();
        Report { ears, team: player.team, world: player.world, emitters }
    }

    /// Adds the oldest requests that fit to the datagram being sent. The server takes them in
    /// order, so none may be skipped.
    pub fn write(&mut self, now_s: f64, channel: &Channel, body: &mut Body) {
        self.has_new = false;
        if self.pending.is_empty() {
            return;
        }
        let mut used_bytes = OVERHEAD_BYTES + body.size_bytes();
        for pending in &mut self.pending {
            used_bytes += pending.size_bytes;
            if used_bytes > MAX_DATAGRAM_BYTES {
                break;
            }
            let age =
                (wire::ticks(now_s) - wire::ticks(pending.at_s)).clamp(0, u32::MAX.into()) as u32;
            body.requests.push(Request { age, ..pending.request.clone() });
            channel.carry(&mut pending.delivery);
        }
    }

    fn note_use(
        &mut self,
        now_s: f64,
        (action, call): (Action, &Call),
        (cue, origin): (&Cue, &Origin),
    ) {
        let Some(emitter) = origin.emitter else { return };
        let until_s = match action {
            Action::Play => now_s + EVENT_LIFE_S + cue.longest_s() / f64::from(call.controls.pitch),
            Action::Stop => now_s,
            Action::Change(_) => return,
        };
        match self.in_use.iter_mut().find(|used| (used.key, used.cue) == (emitter.key, call.cue)) {
            Some(used) => used.until_s = until_s,
            None => {
                let entry = (emitter.id, origin.position.unwrap_or_default().into(), 0);
                self.in_use.push(InUse { key: emitter.key, cue: call.cue, until_s, entry });
            }
        }
    }
}
