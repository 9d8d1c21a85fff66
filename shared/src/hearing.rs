//! Whether a player may hear a sound, distance aside. The server asks this of every player, and a
//! client asks it of itself before it plays a call of its own.

use glam::DVec3;

use crate::More;
use crate::bank::{Audience, Cue, Kind};
use crate::call::Origin;
use crate::stage::{Player, Stage};
use crate::trace::Reason;
use crate::{Decibels, EmitterId, PlayerId, Pose, Shape, WorldId};

/// Nothing about a sound is sent to a listener who is farther away than its range times this.
pub const RANGE_MARGIN: f64 = 1.1;

/// The game's own test of whether a player may hear a sound.
pub type Filter = Box<dyn Fn(&Query<'_>) -> bool + Send + Sync>;

/// A sound and a player, put to the game for a yes or a no.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// The player who would hear the sound, or who asks to play it.
    pub player: PlayerId,
    /// The cue's name.
    pub cue: &'a str,
    /// The sound's owner.
    pub owner: Option<PlayerId>,
    /// Its emitter.
    pub emitter: Option<EmitterId>,
    /// Its position, if it is spatial.
    pub position: Option<[f64; 3]>,
}

impl<'a> Query<'a> {
    #[doc(hidden)]
    pub fn new(player: PlayerId, cue: &'a Cue, origin: &Origin) -> Self {
        let emitter = origin.emitter.map(|emitter| emitter.id);
        let position = origin.position.map(Into::into);
        Self { player, cue: &cue.name, owner: origin.owner, emitter, position }
    }
}

/// How the sounds of one world are heard in another. The default leaves them as they are.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bleed {
    /// The change of level, from -120 to 0 dB.
    pub volume_db: f32,
    /// The cutoff of a low-pass filter, from 10 to 24,000 Hz.
    pub lowpass_hz: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Bleed {
    fn default() -> Self {
        Self { volume_db: 0.0, lowpass_hz: 24_000.0, more: More }
    }
}

/// What crossing from one world to another does to a sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Muffle {
    /// The change of level.
    pub volume: Decibels,
    /// The cutoff of a low-pass filter.
    pub lowpass_hz: u16,
}

/// How one player hears a sound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// Whether they hear it as its owner does.
    pub as_owner: bool,
    /// Set if it reaches them from another world.
    pub muffle: Option<Muffle>,
}

/// One player's place in every audience.
#[derive(Clone, Copy)]
pub struct Hearer<'a> {
    stage: &'a Stage,
    own: (PlayerId, &'a Player),
    followed: Option<(PlayerId, &'a Player)>,
}

impl<'a> Hearer<'a> {
    /// A player as the stage has them.
    #[inline]
    pub fn new(stage: &'a Stage, id: PlayerId) -> Self {
        let player = stage.player(id);
        let followed = player.follows.map(|id| (id, stage.player(id)));
        Self { stage, own: (id, player), followed }
    }

    /// A player who spectates `followed`, whatever the stage says.
    pub fn following(stage: &'a Stage, id: PlayerId, followed: Option<PlayerId>) -> Self {
        let with_player = |id: PlayerId| (id, stage.player(id));
        Self { stage, own: with_player(id), followed: followed.map(with_player) }
    }

    /// The player whom they spectate.
    pub fn followed(&self) -> Option<PlayerId> {
        self.followed.map(|(id, _)| id)
    }

    /// The listeners that they hear through.
    #[inline]
    pub fn ears(&self) -> &'a [Pose] {
        &self.followed.unwrap_or(self.own).1.ears
    }

    /// The world that those listeners are in.
    pub fn world(&self) -> WorldId {
        self.followed.unwrap_or(self.own).1.world
    }

    /// How they hear a sound, or why they do not. A spectator hears what the followed player
    /// hears, and keeps the flat sounds that are meant for them.
    #[inline]
    pub fn view(&self, cue: &Cue, origin: &Origin) -> Result<View, Reason> {
        if self.followed.is_none() {
            return self.view_of(self.own, cue, origin);
        }
        self.borrowed_view(cue, origin).or_else(|reason| match cue.kind {
            Kind::Spatial => Err(reason),
            Kind::Local | Kind::Global => self.view_of(self.own, cue, origin),
        })
    }

    /// How they hear a sound through the followed player alone.
    pub fn borrowed_view(&self, cue: &Cue, origin: &Origin) -> Result<View, Reason> {
        let followed = self.followed.filter(|_| cue.spectators).ok_or(Reason::NotInAudience)?;
        // Following somebody is no way to hear a player who is hidden from the spectator.
        if self.is_hidden_from(self.own.0, origin) {
            return Err(Reason::Hidden);
        }
        self.view_of(followed, cue, origin)
    }

    #[inline]
    fn view_of(
        &self,
        hearer: (PlayerId, &Player),
        cue: &Cue,
        origin: &Origin,
    ) -> Result<View, Reason> {
        let (id, player) = hearer;
        let as_owner = origin.owner == Some(id);
        if cue.kind == Kind::Local {
            return if as_owner {
                Ok(View { as_owner, muffle: None })
            } else {
                Err(Reason::NotOwner)
            };
        }
        let is_ally = || {
            let team = origin.owner.and_then(|owner| self.stage.player(owner).team);
            as_owner || team.is_some() && team == player.team
        };
        let by_cue = match cue.audience {
            Audience::Everyone => true,
            Audience::Team => is_ally(),
            Audience::Enemies => !is_ally(),
        };
        let by_call = origin.recipients.include(id, player.team);
        if !(by_cue && by_call) || as_owner && cue.flyby.is_some() {
            return Err(Reason::NotInAudience);
        }
        if self.is_hidden_from(id, origin) {
            return Err(Reason::Hidden);
        }
        let mut muffle = None;
        if cue.is_placed_for(as_owner) && origin.world != player.world {
            let bleed = self.stage.bleeds.get(&(origin.world, player.world));
            muffle = Some(*bleed.ok_or(Reason::OtherWorld)?);
        }
        match &self.stage.filter {
            Some(filter) if !filter(&Query::new(id, cue, origin)) => Err(Reason::Filtered),
            _ => Ok(View { as_owner, muffle }),
        }
    }

    #[inline]
    fn is_hidden_from(&self, id: PlayerId, origin: &Origin) -> bool {
        origin.owner.is_some_and(|owner| self.stage.hides(owner, id))
    }
}

/// The distance from a position to the nearest of some listeners.
#[inline]
pub fn nearest_m(ears: &[Pose], position: DVec3) -> Option<f64> {
    let squares = ears.iter().map(|ear| position.distance_squared(ear.position().into()));
    squares.reduce(f64::min).map(f64::sqrt)
}

/// The same for a sound that may have a shape round its position.
#[inline]
pub fn nearest_part_m(ears: &[Pose], position: DVec3, shape: Option<&Shape>) -> Option<f64> {
    let Some(shape) = shape else { return nearest_m(ears, position) };
    let ears = ears.iter().map(|ear| DVec3::from(ear.position()));
    ears.map(|ear| shape.nearest(position, ear).distance(ear)).reduce(f64::min)
}
