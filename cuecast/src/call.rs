//! A cue together with where, whose and for whom it is.

use std::marker::PhantomData;

use cuecast_shared::call::{self, Target};
use cuecast_shared::trace::{Reason, Side};
use cuecast_shared::{CueId, Decibels, PlayerId, ScopeId, TeamId, WorldId, to_position};

use crate::cue::{Cue, CueKind, Global, Local, Sealed, SharedKind, Spatial};
use crate::{Signal, SignalValue};

/// A cue that is ready to play, stop or change. A [`Cue`]'s methods make one.
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until it is given to `play`, `stop` or `change`"]
pub struct Call<K> {
    pub(crate) inner: call::Call,
    pub(crate) side: Option<Side>,
    kind: PhantomData<K>,
}

impl<K: CueKind> Call<K> {
    pub(crate) fn new(cue: CueId, target: Target) -> Self {
        Self { inner: call::Call::new(cue, K::KIND, target), side: None, kind: PhantomData }
    }

    /// Gives it a key, such as the input tick. Calls with the same cue, target and key are one
    /// sound, however many machines make them and however often a rollback repeats them.
    ///
    /// The key also picks the take and the pitch. It is remembered for 2 s after the sound ends.
    /// A stop's key names that stop, and need not match the key of the play.
    pub fn key(mut self, key: u64) -> Self {
        self.inner.key = Some(key);
        self
    }

    /// Names the player who counts as its owner. An emitter's own owner comes before this.
    pub fn by(mut self, instigator: PlayerId) -> Self {
        self.inner.instigator = Some(instigator);
        self
    }

    /// Makes it end when [`Cuecast::end_scope`](crate::Cuecast::end_scope) ends this scope.
    pub fn scope(mut self, scope: ScopeId) -> Self {
        self.inner.scope = Some(scope);
        self
    }

    /// Makes a one-shot end when its emitter despawns, as a loop always does.
    pub fn tied(mut self) -> Self {
        self.inner.tied = true;
        self
    }

    /// Sets its volume on top of the cue's own, from -120 to 40 dB.
    pub fn volume_db(mut self, db: f32) -> Self {
        self.inner.controls.volume = Decibels(db);
        self
    }

    /// Sets its speed on top of the cue's own, from 0.0625 to 16.
    pub fn pitch(mut self, pitch: f32) -> Self {
        self.inner.controls.pitch = pitch;
        self
    }

    /// Dulls it above a cutoff, from 10 to 96,000 Hz. Of this and the cue's own, the lower applies.
    pub fn lowpass_hz(mut self, cutoff_hz: f32) -> Self {
        self.inner.controls.lowpass_hz = Some(cutoff_hz);
        self
    }

    /// Fades over up to an hour: in for a play, out for a stop, and to the new level for a change
    /// of volume. Other changes ignore it.
    ///
    /// A fade is a straight line in amplitude, and keeps real time through pauses and slow motion.
    /// It reaches everybody whom the call does, and a late joiner hears it from where it stands.
    pub fn fade_s(mut self, seconds: f32) -> Self {
        self.inner.fade_s = seconds;
        self
    }

    /// Rates how much it matters, from 0.001 to 1,000. The default is 1. It multiplies the cue's
    /// priority and loudness when bytes or voices run short.
    pub fn threat(mut self, threat: f32) -> Self {
        self.inner.controls.threat = threat;
        self
    }

    /// Sets a signal for this play alone, in place of its emitter's or the global one: up to 16. One
    /// that the cue does not read is ignored.
    pub fn with(mut self, signal: Signal, value: impl Into<SignalValue>) -> Self {
        self.inner.signals.push((signal, value.into()));
        self
    }

    /// Says that the calling code runs in just one role.
    ///
    /// A host's call normally goes to both its server and its client. Use this where your netcode
    /// runs separate server and client code on a host, and each makes its own call.
    pub fn only_on(mut self, side: Side) -> Self {
        self.side = Some(side);
        self
    }
}

/// These add up: a player must pass every one, and be in the cue's audience.
impl<K: SharedKind> Call<K> {
    /// Limits it to one team.
    pub fn to_team(mut self, team: TeamId) -> Self {
        self.inner.recipients.keep_team(team);
        self
    }

    /// Limits it to these players.
    pub fn to_players(mut self, players: impl IntoIterator<Item = PlayerId>) -> Self {
        self.inner.recipients.keep(players.into_iter().collect());
        self
    }

    /// Keeps it from these players.
    pub fn except(mut self, players: impl IntoIterator<Item = PlayerId>) -> Self {
        self.inner.recipients.remove(players.into_iter().collect());
        self
    }
}

impl Call<Spatial> {
    /// Gives it a straight path from where it starts, of up to 20 km. A cue with `flyby` is heard
    /// where a bullet on that path passes each listener, and any other from its nearest part.
    pub fn towards<S: Into<f64>>(mut self, end: impl Into<[S; 3]>) -> Self {
        self.inner.towards = Some(to_position(end).into());
        self
    }

    /// Says which world a point is in. The default is its instigator's, or else world 0.
    pub fn in_world(mut self, world: WorldId) -> Self {
        self.inner.world = Some(world);
        self
    }
}

/// A [`Call`], a reference to one, or the bare handle of a flat cue. The bare handle of a spatial cue is not one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be played as it is",
    label = "a spatial cue needs a place",
    note = "use `cue.at(position)` or `cue.on(emitter)`"
)]
pub trait Playable: Sealed {
    #[doc(hidden)]
    type Kind: CueKind;

    #[doc(hidden)]
    fn into_call(self) -> Call<Self::Kind>;
}

impl<K> Sealed for Call<K> {}
impl<K> Sealed for &Call<K> {}
impl<K> Sealed for Cue<K> {}

impl<K: CueKind> Playable for &Call<K> {
    type Kind = K;

    fn into_call(self) -> Call<K> {
        self.clone()
    }
}

impl<K: CueKind> Playable for Call<K> {
    type Kind = K;

    fn into_call(self) -> Self {
        self
    }
}

impl Playable for Cue<Local> {
    type Kind = Local;

    fn into_call(self) -> Call<Local> {
        self.here()
    }
}

impl Playable for Cue<Global> {
    type Kind = Global;

    fn into_call(self) -> Call<Global> {
        self.everywhere()
    }
}

/// What became of a call on this machine.
///
/// A refusal is normal in code that runs everywhere, so it is safe to ignore. It is also counted,
/// and for a cue, traced.
///
/// A fact or a setting that only another role has a use for, such as a volume on a dedicated server,
/// is accepted and ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It took effect, or had already. Whether a player is near enough to hear it is settled later.
    Accepted,
    /// It did nothing here.
    Refused(Reason),
}

impl Outcome {
    /// Whether it took effect.
    pub fn is_accepted(self) -> bool {
        self == Self::Accepted
    }

    /// For code that treats a refusal as an error.
    pub fn into_result(self) -> Result<(), Reason> {
        match self {
            Self::Accepted => Ok(()),
            Self::Refused(reason) => Err(reason),
        }
    }
}

#[doc(hidden)]
impl From<Result<(), Reason>> for Outcome {
    fn from(result: Result<(), Reason>) -> Self {
        result.map_or_else(Self::Refused, |()| Self::Accepted)
    }
}
