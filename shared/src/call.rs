//! What gameplay code asks for. The same call is made on whichever machines run that code.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::bank::{Cue, Kind};
use crate::fade::MAX_FADE_S;
use crate::playhead::{Change, Controls};
pub use crate::recipients::{Players, Recipients};
use crate::signal::{Board, Input, Signal, SignalValue};
use crate::stage::{EmitterKey, Stage};
use crate::trace::Reason;
use crate::{CueId, EmitterId, PlayerId, ScopeId, Shape, WorldId, is_in_world};

/// What a call does to its cue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Starts a new play.
    Play,
    /// Ends every play of the cue at the call's target.
    Stop,
    /// Alters every play of the cue at the call's target.
    Change(Change),
}

/// What a call is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// Nothing, which only flat cues allow.
    Nowhere,
    /// A fixed position.
    Point([f64; 3]),
    /// An emitter, which gives it a position, a world and an owner.
    Emitter(EmitterId),
}

/// A cue and its circumstances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The cue.
    pub cue: CueId,
    /// The kind that the caller takes it for.
    pub kind: Kind,
    /// What it is attached to.
    pub target: Target,
    /// The world of a point. If unset, the instigator's.
    pub world: Option<WorldId>,
    /// Who counts as its owner when it has no emitter.
    pub instigator: Option<PlayerId>,
    /// Who may hear it, within the cue's audience.
    pub recipients: Recipients,
    /// Calls with the same cue, target and key are one.
    pub key: Option<u64>,
    /// The scope that it ends with.
    pub scope: Option<ScopeId>,
    /// Whether a one-shot ends with its emitter, as loops always do.
    pub tied: bool,
    /// How it starts.
    pub controls: Controls,
    /// How long a play takes to rise, a stop to fall, or a change of volume to arrive.
    pub fade_s: f32,
    /// Signals for this play alone.
    pub signals: Vec<(Signal, SignalValue)>,
    /// The far end of its path.
    pub towards: Option<[f64; 3]>,
}

/// Where a sound comes from and whose it is: all that decides who may hear it, short of distance.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Its emitter, which may since have despawned.
    pub emitter: Option<Attachment>,
    /// Its position. Only spatial cues have one.
    pub position: Option<DVec3>,
    /// Its world.
    pub world: WorldId,
    /// Its owner.
    pub owner: Option<PlayerId>,
    /// The call's own limit on its audience.
    pub recipients: Recipients,
}

impl Origin {
    /// Where a play from here ends those of another cue that its own cue `stops`: on its emitter or
    /// at its point, and for a flat cue also on none.
    pub fn stopped_by_start(&self, other: Kind) -> impl Iterator<Item = Self> {
        let position = self.position.filter(|_| other == Kind::Spatial);
        let here = Self { position, recipients: Recipients::ALL, ..*self };
        let loose = |owner| Self { emitter: None, owner, ..here.clone() };
        let owners = [(other != Kind::Spatial, self.owner), (other == Kind::Global, None)];
        let flat = owners.map(|(applies, owner)| applies.then(|| loose(owner)));
        let is_placed = other != Kind::Spatial || self.emitter.is_some() || position.is_some();
        is_placed.then_some(here).into_iter().chain(flat.into_iter().flatten())
    }
}

/// The emitter that a sound was played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// This very emitter, and no later one with its id.
    pub key: EmitterKey,
    /// The game's id for it.
    pub id: EmitterId,
    /// The id that it had first, which differs if it began as a provisional emitter.
    pub first_id: EmitterId,
}

impl Call {
    /// A call with nothing optional set.
    pub fn new(cue: CueId, kind: Kind, target: Target) -> Self {
        Self {
            cue,
            kind,
            target,
            world: None,
            instigator: None,
            recipients: Recipients::ALL,
            key: None,
            scope: None,
            tied: false,
            controls: Controls::default(),
            fade_s: 0.0,
            signals: Vec::new(),
            towards: None,
        }
    }

    /// Its emitter, position and owner for the trace, as far as they are known, even if it is wrong.
    pub fn whereabouts(
        &self,
        stage: &Stage,
    ) -> (Option<EmitterId>, Option<[f64; 3]>, Option<PlayerId>) {
        match self.target {
            Target::Nowhere => (None, None, self.instigator),
            Target::Point(point) => {
                let is_finite = point.iter().all(|metres| metres.is_finite());
                (None, is_finite.then_some(point), self.instigator)
            }
            Target::Emitter(id) => {
                let found = stage.find(id).map(|(_, emitter)| emitter);
                (Some(id), found.map(|it| it.pose.position()), found.and_then(|it| it.owner))
            }
        }
    }

    /// What a play of it covers: its path, or else its emitter's shape.
    pub fn shape(&self, origin: &Origin, stage: &Stage) -> Option<Shape> {
        let position = origin.position?;
        match self.towards {
            Some(end) => Shape::line([DVec3::ZERO, DVec3::from(end) - position]).ok(),
            None => stage.emitter(origin.emitter?.key)?.shape.clone(),
        }
    }

    /// Those of its signals that a cue reads.
    pub fn board(&self, cue: &Cue, now_s: f64) -> Board {
        let mut board = Board::default();
        for &(signal, value) in &self.signals {
            board.give(&cue.inputs, signal, value, now_s);
        }
        board
    }

    /// Checks the call against its cue and the stage. Nothing falls back to the world's origin.
    pub fn resolve(&self, action: Action, cue: &Cue, stage: &Stage) -> Result<Origin, Reason> {
        if cue.kind != self.kind {
            return Err(Reason::WrongKind);
        }
        let changes_validly = match action {
            Action::Change(change) => change.is_valid(),
            Action::Play | Action::Stop => true,
        };
        if !changes_validly
            || !self.controls.is_valid()
            || !(0.0..=MAX_FADE_S).contains(&self.fade_s)
        {
            return Err(Reason::BadNumber);
        }
        if self.signals.len() > Input::MAX {
            return Err(Reason::Limit);
        }
        let changed = match action {
            Action::Change(Change::Signal(signal, value)) => Some((signal, value)),
            _ => None,
        };
        for &(signal, value) in self.signals.iter().chain(&changed) {
            let input = cue.inputs.iter().find(|input| input.signal == signal);
            input.map(|input| input.spec.resolve(value)).transpose()?;
        }
        let home = || self.instigator.map(|player| stage.player(player).world);
        let mut origin = Origin {
            emitter: None,
            position: None,
            world: self.world.or_else(home).unwrap_or_default(),
            owner: self.instigator,
            recipients: self.recipients.clone(),
        };
        match self.target {
            Target::Nowhere if cue.kind == Kind::Spatial => return Err(Reason::NoPlace),
            Target::Nowhere => {}
            Target::Point(point) if !is_in_world(point.into()) => return Err(Reason::BadNumber),
            Target::Point(point) => origin.position = Some(point.into()),
            Target::Emitter(id) => {
                let (key, emitter) = stage.find(id).ok_or(Reason::UnknownEmitter)?;
                origin.emitter =
                    Some(Attachment { key, id: emitter.id, first_id: emitter.first_id });
                origin.position = Some(emitter.position());
                (origin.world, origin.owner) = (emitter.world, emitter.owner);
            }
        }
        origin.position = origin.position.filter(|_| cue.kind == Kind::Spatial);
        if self.towards.is_some() && self.shape(&origin, stage).is_none() {
            return Err(Reason::BadNumber);
        }
        Ok(origin)
    }
}
