//! What the tracer finds: each way in which a sound comes to be played.

use super::machines::{Counts, Machines};
use super::value::Value;
use crate::files::Place;
use crate::program::{NodeId, TypeId};
use crate::{Name, words};

/// Why the engine runs a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Nothing that could be read calls it.
    Unknown,
    /// A frame, a timer, a collision or the like, which may come on some machines and not others.
    Simulation,
    Spawn,
    Despawn,
    /// Something has entered a volume.
    Overlap,
    Animation,
    /// The local player has pressed something.
    Input,
    /// A remote call or a replicated value has arrived.
    Message,
    /// An ability that runs on its owner and again on the server.
    Prediction,
}

/// What a class is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A player's own body, or a part of it.
    Player,
    /// Anything else with a place in the world.
    Thing,
    /// What stands for a player on their own machine and on the server.
    Controller,
    Interface,
    /// It runs the match, or what it does is not known.
    Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    Unknown,
    Spatial,
    /// It has a place, but is as loud at any distance.
    Unattenuated,
    /// It was given no place, and the engine may find it one.
    Unplaced,
    /// It plays at the world's origin.
    Origin,
    /// It is given the origin and has no attenuation, which makes it flat.
    Nowhere,
    /// It plays at the location of a cue that was given none.
    CueOrigin,
    Flat,
}

/// A reason why fewer machines may run something than were counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    pub place: Place,
    pub reason: &'static str,
}

const UNCALLED: &str = "nothing that could be read calls this";
const UNSYNCHRONISED: &str = "each machine decides for itself when this runs";

impl Doubt {
    /// Set if a game works out for each listener how loud a flat sound is.
    pub fn of_volume(volume: Option<&Value<'_>>, place: Place) -> Option<Self> {
        let reason = "its volume may differ between machines";
        volume.filter(|volume| volume.is_suspect).map(|_| Self { place, reason })
    }

    /// Whether it is only about who enters the code, and no test on the way has added to it.
    pub fn is_about_entry(self) -> bool {
        [UNCALLED, UNSYNCHRONISED].contains(&self.reason)
    }
}

impl Cause {
    pub(super) fn doubt(self, place: Place) -> Option<Doubt> {
        match self {
            Self::Unknown => Some(Doubt { place, reason: UNCALLED }),
            Self::Simulation => Some(Doubt { place, reason: UNSYNCHRONISED }),
            _ => None,
        }
    }
}

/// A function on the way to a play.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Where it calls the next, or plays.
    pub place: Place,
    pub class: Option<TypeId>,
    pub role: Role,
    pub function: Name,
    /// Set if the engine or the network began it, and not the step before.
    pub cause: Option<Cause>,
    /// As it begins.
    pub counts: Counts,
}

/// One way taken at a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Tells one visit to a branch from any other.
    pub branch: u32,
    pub arm: u16,
    pub kind: TurnKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnKind {
    /// A test of the machine, and where it lets the code run.
    Gate(Name, Machines),
    Check,
    Latch,
    /// It depends on a field that code changes, which machines need not agree on.
    Flag,
    /// It depends on the game in some other way.
    Open,
}

/// What an engine's call plays.
#[derive(Clone, Debug)]
pub struct Sound {
    pub label: Option<Name>,
    /// The clips or sound assets that it may be.
    pub assets: Vec<NodeId>,
    pub placement: Placement,
    /// Places in assets that take part, and what each says.
    pub evidence: Vec<(Place, String)>,
    /// Whether it is those assets that are at fault and not the code, which plays others rightly.
    pub blames_evidence: bool,
    /// Other names that say what it is, such as its source's and its bus's.
    pub hints: Vec<Name>,
    /// See [`super::Value::depth`].
    pub depth: u16,
}

impl Sound {
    pub fn new(placement: Placement) -> Self {
        Self {
            label: None,
            assets: vec![],
            placement,
            evidence: vec![],
            blames_evidence: false,
            hints: vec![],
            depth: u16::MAX,
        }
    }
}

/// One path to one play.
#[derive(Clone, Debug)]
pub struct Play {
    pub sound: Sound,
    pub steps: Vec<Step>,
    /// The step that chose the sound. Those after it are wrappers.
    pub chooser: usize,
    pub counts: Counts,
    pub doubt: Option<Doubt>,
    pub turns: Vec<Turn>,
    /// Plays with the same number follow from one event in the game.
    pub event: (u32, u32),
}

impl Step {
    /// An object in a scene or an asset, which acts with no code.
    pub fn saved(place: Place, class: Option<TypeId>, role: Role, cause: Cause) -> Self {
        let counts = Counts::once(Machines::ALL);
        Self { place, class, role, function: Name::default(), cause: Some(cause), counts }
    }
}

impl Role {
    /// What a class's name says that it is for, if anything.
    pub fn of_name(name: &str) -> Option<Self> {
        if words::INTERFACE.is_in(name) {
            Some(Self::Interface)
        } else if words::GEAR.is_in(name) {
            Some(if words::is_player(name) { Self::Player } else { Self::Thing })
        } else if words::MATCH.is_in(name) || words::AUDIO.is_in(name) && !words::BODY.is_in(name) {
            Some(Self::Match)
        } else if words::is_player(name) {
            Some(Self::Player)
        } else {
            words::BODY.is_in(name).then_some(Self::Thing)
        }
    }
}

impl Play {
    /// A sound that an object plays of its own accord, on every machine that has the object.
    pub fn standing(sound: Sound, step: Step, doubt: Option<Doubt>) -> Self {
        let counts = step.counts;
        Self { sound, steps: vec![step], chooser: 0, counts, doubt, turns: vec![], event: (0, 0) }
    }

    pub fn site(&self) -> &Step {
        &self.steps[self.chooser]
    }

    /// Where a fault in the sound's placement is to be put right.
    pub fn culprit(&self) -> Place {
        let asset = self.sound.evidence.first().filter(|_| self.sound.blames_evidence);
        asset.map_or(self.site().place, |&(place, _)| place)
    }

    pub fn machines(&self) -> Machines {
        self.counts.machines()
    }

    /// The last step that the engine or the network began, and why.
    pub fn source(&self) -> (&Step, Cause) {
        let begun = self.steps.iter().rev().find_map(|step| Some((step, step.cause?)));
        begun.unwrap_or((&self.steps[0], Cause::Unknown))
    }

    pub fn wrappers(&self) -> impl Iterator<Item = &Step> {
        self.steps[self.chooser + 1..].iter()
    }

    /// Whether the game's state, and not the machine, picks between this and another.
    pub fn excludes(&self, other: &Self) -> bool {
        let is_opposite = |a: &Turn, b: &Turn| a.branch == b.branch && a.arm != b.arm;
        let mut choices = self.turns.iter().filter(|turn| !matches!(turn.kind, TurnKind::Gate(..)));
        self.event == other.event && choices.any(|a| other.turns.iter().any(|b| is_opposite(a, b)))
    }

    /// How many tests of the game's state lie on the way.
    pub fn tests(&self) -> usize {
        self.turns
            .iter()
            .filter(|turn| matches!(turn.kind, TurnKind::Open | TurnKind::Flag))
            .count()
    }

    /// Each step that sends a message.
    pub fn sends(&self) -> impl DoubleEndedIterator<Item = &Step> {
        let pairs = self.steps.windows(2);
        pairs.filter(|pair| pair[1].cause == Some(Cause::Message)).map(|pair| &pair[0])
    }

    pub fn is_interface(&self) -> bool {
        self.steps[..=self.chooser].iter().rev().take(2).any(|step| step.role == Role::Interface)
    }

    /// Whether other players certainly hear it.
    pub fn reaches_others(&self) -> bool {
        self.doubt.is_none() && self.machines().meets(Machines::OTHERS)
    }

    pub fn name(&self) -> String {
        self.sound.label.map_or("this sound".to_owned(), |label| format!("`{label}`"))
    }
}
