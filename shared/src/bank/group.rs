//! Groups: families of cues that are mixed together, and the limits on how many of them sound.

use serde::{Deserialize, Serialize};

use crate::More;
use crate::effect::Effect;
use crate::hash;

/// A family of cues that are mixed together and share a volume control.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Group {
    /// Everything: the root of the tree.
    Master,
    /// Weapons, footsteps and the like.
    #[default]
    Effects,
    /// Music.
    Music,
    /// Speech that is part of the game.
    Voice,
    /// Wind, rooms and other backgrounds.
    Ambience,
    /// Menus and the heads-up display.
    Interface,
    /// Anything else.
    Other,
    /// Other players' speech.
    Chat,
    /// One that a bank declares, by the hash of its name.
    #[doc(hidden)]
    Declared(u64),
}

impl Group {
    /// The groups that every bank has, and their names.
    pub(crate) const BUILT_IN: [(&str, Self); 8] = [
        ("master", Self::Master),
        ("effects", Self::Effects),
        ("music", Self::Music),
        ("voice", Self::Voice),
        ("ambience", Self::Ambience),
        ("interface", Self::Interface),
        ("other", Self::Other),
        ("chat", Self::Chat),
    ];

    /// The group with this name, in any bank. The built-in names may be in any letter case.
    #[doc(hidden)]
    pub fn named(name: &str) -> Self {
        let built_in = Self::BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        built_in.map_or(Self::Declared(hash::bytes(name.as_bytes())), |&(_, group)| group)
    }

    pub(super) fn follows_game_time(self) -> bool {
        !matches!(self, Self::Interface | Self::Music | Self::Chat)
    }

    pub(super) fn is_built_in(self) -> bool {
        !matches!(self, Self::Declared(_))
    }
}

/// What gives way when one more sound would pass a [`Limit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WhenFull {
    /// The farthest from the listener, and among equals the oldest.
    #[default]
    FarthestThenOldest,
    /// The new sound.
    PreventNew,
    /// The oldest.
    StopOldest,
    /// The farthest, and among equals the new sound.
    FarthestThenPreventNew,
    /// The one with the lowest priority times threat, and among equals the oldest.
    LowestPriority,
    /// The quietest at the listener, and among equals the oldest.
    Quietest,
    /// The one with the lowest priority times threat, and among equals the new sound.
    LowestPriorityThenPreventNew,
}

/// How many sounds of a cue or a group play at once on one client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limit {
    /// From 1 to 16,384.
    pub max_voices: Option<usize>,
    /// The same, for the sounds of each player, and of each emitter that no player owns.
    pub max_voices_per_owner: Option<usize>,
    /// What gives way to one more.
    pub when_full: WhenFull,
}

impl Limit {
    pub(super) const RULE: &str = "must be from 1 to 16,384";

    /// At most this many, of which the farthest and then the oldest gives way.
    pub fn new(max_voices: usize) -> Self {
        Self { max_voices: Some(max_voices), ..Self::default() }
    }

    /// Also allows each owner at most this many. On [`Limit::default`] it is the only limit.
    #[must_use]
    pub fn per_owner(self, max_voices: usize) -> Self {
        Self { max_voices_per_owner: Some(max_voices), ..self }
    }

    /// Chooses what gives way.
    #[must_use]
    pub fn when_full(self, when_full: WhenFull) -> Self {
        Self { when_full, ..self }
    }

    /// The bank key whose number breaks [`Self::RULE`], if one does.
    pub(super) fn fault(self) -> Option<&'static str> {
        [("max_voices", self.max_voices), ("max_voices_per_owner", self.max_voices_per_owner)]
            .into_iter()
            .find(|(_, most)| most.is_some_and(|most| !(1..=16_384).contains(&most)))
            .map(|(key, _)| key)
    }
}

/// How a group is mixed. Each field is the bank key of the same name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GroupSpec {
    /// The group that it feeds: by default effects. The built-in groups all feed the master.
    pub parent: Option<Group>,
    /// Its level, from -120 to 40 dB.
    pub volume_db: f32,
    /// How many of its sounds play at once, counting those of the groups under it.
    pub limit: Option<Limit>,
    /// Up to four other groups that it also feeds, each at a level in decibels.
    pub sends: Vec<(Group, f32)>,
    /// Up to eight effects, which run in order before its volume. The bank's `duck` is the last.
    pub effects: Vec<Effect>,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl GroupSpec {
    /// The most sends from a group, and from a cue.
    pub const MAX_SENDS: usize = 4;
    /// The most effects on a group.
    pub const MAX_EFFECTS: usize = 8;
    pub(super) const SENDS_RULE: &str = "must name up to 4 different groups, at -120 to 40 dB";

    pub(super) fn are_valid_sends(sends: &[(Group, f32)]) -> bool {
        let is_valid = |(index, &(to, db)): (usize, &(Group, f32))| {
            (-120.0..=40.0).contains(&db) && sends[..index].iter().all(|&(other, _)| other != to)
        };
        sends.len() <= Self::MAX_SENDS && sends.iter().enumerate().all(is_valid)
    }

    /// Whether it only names the group, and leaves the rest to an earlier bank.
    pub(super) fn is_empty(&self) -> bool {
        let Self { parent, volume_db, limit, sends, effects, .. } = self;
        parent.is_none()
            && *volume_db == 0.0
            && limit.is_none()
            && sends.is_empty()
            && effects.is_empty()
    }
}
