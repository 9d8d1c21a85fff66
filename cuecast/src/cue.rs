//! Typed handles to cues. The type says who can hear it, and so what a call must supply.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use cuecast_shared::bank::Kind;
use cuecast_shared::call::Target;
use cuecast_shared::{CueId, EmitterId, PlayerId, to_position};

use crate::Call;

/// The kind of cue that only its owner hears, flat: a menu click, a hit marker.
#[derive(Clone, Copy, Debug)]
pub enum Local {}

/// The kind of cue that its audience hears within range, from a place: a shot, a footstep.
#[derive(Clone, Copy, Debug)]
pub enum Spatial {}

/// The kind of cue that its audience hears anywhere, flat: an announcer, music, a radio.
#[derive(Clone, Copy, Debug)]
pub enum Global {}

/// [`Local`], [`Spatial`] or [`Global`], for code that is generic over them. No other type can
/// implement it.
pub trait CueKind: Copy + Sealed {
    #[doc(hidden)]
    const KIND: Kind;
}

/// The kinds that more than one player can hear: [`Spatial`] and [`Global`].
pub trait SharedKind: CueKind {}

/// No other crate can name it, so none can implement a trait that needs it.
pub trait Sealed {}

impl Sealed for Local {}
impl Sealed for Spatial {}
impl Sealed for Global {}

impl CueKind for Local {
    const KIND: Kind = Kind::Local;
}

impl CueKind for Spatial {
    const KIND: Kind = Kind::Spatial;
}

impl CueKind for Global {
    const KIND: Kind = Kind::Global;
}

impl SharedKind for Spatial {}
impl SharedKind for Global {}

/// A handle to a [`Local`], [`Spatial`] or [`Global`] cue.
///
/// It stands for the cue's name, so it is valid on every machine, and stays valid when banks are
/// added and removed.
#[derive(Clone, Copy)]
pub struct Cue<K> {
    pub(crate) id: CueId,
    kind: PhantomData<K>,
}

impl<K: CueKind> Cue<K> {
    pub(crate) fn new(id: CueId) -> Self {
        Self { id, kind: PhantomData }
    }

    /// On an emitter, whose owner and world it takes. A spatial cue follows it as it moves.
    pub fn on(self, emitter: EmitterId) -> Call<K> {
        Call::new(self.id, Target::Emitter(emitter))
    }
}

impl Cue<Spatial> {
    /// At a fixed point, given as anything that converts into `[f32; 3]` or `[f64; 3]`.
    pub fn at<S: Into<f64>>(self, position: impl Into<[S; 3]>) -> Call<Spatial> {
        Call::new(self.id, Target::Point(to_position(position).into()))
    }
}

impl Cue<Local> {
    /// For the player at this machine. Playing the bare handle means the same.
    pub fn here(self) -> Call<Local> {
        Call::new(self.id, Target::Nowhere)
    }

    /// For one player, whichever machine makes the call.
    pub fn to(self, player: PlayerId) -> Call<Local> {
        self.here().by(player)
    }
}

impl Cue<Global> {
    /// On no emitter. Playing the bare handle means the same.
    pub fn everywhere(self) -> Call<Global> {
        Call::new(self.id, Target::Nowhere)
    }
}

impl<K> PartialEq for Cue<K> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<K> Eq for Cue<K> {}

impl<K> Hash for Cue<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<K: CueKind> fmt::Debug for Cue<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Cue({} {:016x})", K::KIND, self.id.0)
    }
}
