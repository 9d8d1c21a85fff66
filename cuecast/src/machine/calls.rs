//! Playing, stopping and changing cues.

use cuecast_shared::bank::Kind;
use cuecast_shared::call::{Action, Call};
use cuecast_shared::trace::{Decision, Reason, Side, Verb};
use cuecast_shared::wire::down::MAX_TIME_SCALE;
use cuecast_shared::{PlayId, ScopeId};

use super::Cuecast;
use crate::{Change, Outcome, Playable, Playing};

impl Cuecast {
    /// Plays a cue. Make the same call on every machine that runs the gameplay code: each player
    /// who should hear the sound hears it once.
    ///
    /// | Caller | local cue | trigger `server` | trigger `owner` | trigger `each` |
    /// | --- | --- | --- | --- | --- |
    /// | the server | sent to the owner | replicated | replicated | nothing |
    /// | the owner | plays at once | plays at once, as a prediction | plays at once, and is checked and relayed | plays here |
    /// | another client | nothing | plays here | plays here | plays here |
    pub fn play(&mut self, call: impl Playable) -> Outcome {
        self.submit(Action::Play, call)
    }

    /// Fades out every play of a cue on the call's emitter, or at its point, over 40 ms or the
    /// call's [`fade_s`](crate::Call::fade_s).
    ///
    /// The owner's stop is a prediction, and the sound resumes if the server does not agree. Any
    /// other client stops only the sounds that it alone is playing.
    pub fn stop(&mut self, call: impl Playable) -> Outcome {
        self.submit(Action::Stop, call)
    }

    /// Pauses, resumes, seeks or sets the volume, pitch or low-pass of every play of a cue on the
    /// call's emitter, or at its point.
    ///
    /// The server's change reaches everybody, late joiners included, and so does the owner's for
    /// an owner-triggered cue. Any other alters only the sounds that its client alone is playing.
    pub fn change(&mut self, call: impl Playable, change: Change) -> Outcome {
        self.submit(Action::Change(change), call)
    }

    /// The length and position of the newest play of a cue on the call's emitter or at its point,
    /// or with a key of that very play. `None` if there is none.
    ///
    /// A player's machine answers with what it plays, as of the latest update. A server also knows
    /// the sounds that nobody can hear.
    ///
    /// ```
    /// # use cuecast::*;
    /// # let mut bank = Bank::new();
    /// # let song = bank.add("song", CueSpec::global(Sound::tone(440.0, 3.0)))?;
    /// # let mut audio = Setup::new(&bank).output(Output::Commands).solo();
    /// audio.play(song);
    /// let playing = audio.playing(song).unwrap();
    /// assert_eq!((playing.position_s, playing.length_s), (0.0, 3.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn playing(&self, call: impl Playable) -> Option<Playing> {
        let call = call.into_call();
        let (only, call) = (call.side, self.with_instigator(call.inner, call.side));
        let seat = self.seat.as_ref().filter(|_| only != Some(Side::Server));
        let heard = seat.and_then(|seat| {
            let plays = seat.client.standing(&self.context, &call);
            newest(plays.map(|it| (it.play, seat.playback.playing(it))))
        });
        heard.or_else(|| {
            let server = self.server.as_ref().filter(|_| only != Some(Side::Client))?;
            let plays = server.standing(&self.context, &call).into_iter();
            newest(plays.map(|it| (it.play, Playing::of(it, None))))
        })
    }

    /// Stops every sound that was played in a scope. The scope can then be used again.
    pub fn end_scope(&mut self, scope: ScopeId) -> Outcome {
        let now_s = self.context.now_s;
        self.server.iter_mut().for_each(|server| server.end_scope(now_s, scope));
        self.seat.iter_mut().for_each(|seat| seat.client.end_scope(scope));
        Outcome::Accepted
    }

    /// Sets how fast the game runs, from 0 (paused) to 16. Sounds slow down with it and keep their
    /// place in game time, except for menus and music. The server's value reaches every client.
    pub fn set_time_scale(&mut self, scale: f32) -> Outcome {
        if !(0.0..=MAX_TIME_SCALE).contains(&scale) {
            return self.conclude(Err(Reason::BadNumber));
        }
        let now_s = self.context.now_s;
        self.server.iter_mut().for_each(|server| server.set_time_scale(now_s, scale));
        self.seat.iter_mut().for_each(|seat| seat.client.set_time_scale(now_s, scale));
        Outcome::Accepted
    }

    fn submit(&mut self, action: Action, call: impl Playable) -> Outcome {
        let call = call.into_call();
        self.dispatch(action, call.inner, call.side).into()
    }

    /// Gives a call to this machine's server and client. It is accepted if either takes it.
    pub(super) fn dispatch(
        &mut self,
        action: Action,
        call: Call,
        only: Option<Side>,
    ) -> Result<(), Reason> {
        let call = self.with_instigator(call, only);
        let play = self.context.trace.next_play();
        self.trace_call(play, action, &call);
        let server = self.server.as_mut().filter(|_| only != Some(Side::Client));
        let by_server = server.map(|server| server.call(&mut self.context, play, action, &call));
        // A host's client may still know a cue that its server has lost.
        let is_lost = by_server == Some(Err(Reason::UnknownCue));
        let seat = self.seat.as_mut().filter(|_| only != Some(Side::Server) && !is_lost);
        let is_vouched_for = by_server == Some(Ok(()));
        let by_client = seat
            .map(|seat| seat.client.call(&mut self.context, play, action, &call, is_vouched_for));
        self.flush();

        let (by, reason) = match (by_server, by_client) {
            (Some(Ok(())), _) | (_, Some(Ok(()))) => return Ok(()),
            (None | Some(Err(Reason::WrongTrigger)), Some(Err(reason))) => (Side::Client, reason),
            (Some(Err(reason)), _) => (Side::Server, reason),
            (None, None) => (only.unwrap_or(Side::Server), Reason::WrongRole),
        };
        self.record(play, &call, Decision::Dropped { by, reason });
        Err(reason)
    }

    /// A local cue is for the player at this machine, unless the call names another.
    pub(super) fn with_instigator(&self, mut call: Call, only: Option<Side>) -> Call {
        if call.kind == Kind::Local && only != Some(Side::Server) {
            call.instigator = call.instigator.or(self.player());
        }
        call
    }

    fn trace_call(&mut self, play: PlayId, action: Action, call: &Call) {
        if !self.context.trace.enabled {
            return;
        }
        let (emitter, position, owner) = call.whereabouts(&self.context.stage);
        self.record(
            play,
            call,
            Decision::Called {
                verb: Verb::of(action),
                emitter,
                position,
                owner,
                more: Default::default(),
            },
        );
    }

    fn record(&mut self, play: PlayId, call: &Call, decision: Decision) {
        let name = self.context.bank.cue(call.cue).map_or("", |cue| &cue.name);
        self.context.trace.record(self.context.now_s, play, name, decision);
    }
}

fn newest(plays: impl Iterator<Item = (PlayId, Option<Playing>)>) -> Option<Playing> {
    plays.filter(|(_, playing)| playing.is_some()).max_by_key(|&(play, _)| play)?.1
}
