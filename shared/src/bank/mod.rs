//! The compiled bank: every cue, checked and ready to look up.

mod control;
mod cue;
mod group;
mod mixing;
mod radiation;
mod rules;
mod timing;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use control::{Control, ControlSpec, Mix, MixSpec};
pub use cue::{Audience, Cue, CueError, Kind, Take, Trigger};
pub use group::{Group, GroupSpec, Limit, WhenFull};
pub use mixing::{Mixing, MixingError, Named};
pub use radiation::{Cone, Radiation};
pub use rules::Rules;
use rustc_hash::FxHashMap;
pub use timing::{Queue, Sync, Tempo};

use crate::signal::{Declared, Signal};
use crate::{CueId, hash};

/// A set of valid cues.
#[derive(Clone, Debug, Default)]
pub struct Bank {
    cues: FxHashMap<CueId, Arc<Cue>>,
    /// Sorted, so that machines with the same names number them alike on the wire.
    ids: Vec<CueId>,
    mixing: Mixing,
    signals: BTreeMap<Signal, Declared>,
}

impl Bank {
    /// The most cues in a bank.
    pub const MAX_CUES: usize = 65_536;
    /// The most signals in a bank.
    pub const MAX_SIGNALS: usize = 4096;

    /// Checks a cue and adds it. The takes that a spatial cue places are mixed to mono.
    pub fn add(&mut self, mut cue: Cue) -> Result<CueId, CueError> {
        cue.validate()?;
        cue.compile()?;
        let sends = cue.sends.iter().map(|&(to, _)| ("sends", to));
        let mut groups = sends.chain([("group", cue.group)]);
        if let Some((key, _)) = groups.find(|&(_, group)| !self.mixing.has_group(group)) {
            return Err(cue.fault(key, mixing::UNKNOWN_GROUP));
        }
        if !cue.group.is_built_in() {
            cue.game_time
                .get_or_insert(self.mixing.lineage(cue.group).all(Group::follows_game_time));
        }
        let id = CueId::of(&cue.name);
        let Err(index) = self.ids.binary_search(&id) else {
            return Err(cue.fault("name", "is already taken by another cue"));
        };
        if self.ids.len() == Self::MAX_CUES {
            return Err(cue.fault("name", "is one too many: a bank holds at most 65,536 cues"));
        }
        if cue.kind == Kind::Spatial {
            for clip in cue.sounds.iter_mut().filter_map(|take| take.clip.as_mut()) {
                *clip = clip.to_mono();
            }
        }
        self.ids.insert(index, id);
        self.cues.insert(id, Arc::new(cue));
        Ok(id)
    }

    /// Checks a signal and adds it, in place of any of its name.
    pub fn add_signal(&mut self, declared: Declared) -> Result<Signal, MixingError> {
        let is_full = self.signals.len() == Self::MAX_SIGNALS;
        let full =
            is_full.then_some(("name", "is one too many: a bank holds at most 4,096 signals"));
        if let Some((key, problem)) = declared.spec.fault().or(full) {
            return Err(MixingError { table: "signal", name: declared.name, key, problem });
        }
        let signal = Signal::named(&declared.name);
        self.signals.insert(signal, declared);
        Ok(signal)
    }

    /// Its signals, with their triggers.
    pub fn signals(&self) -> &BTreeMap<Signal, Declared> {
        &self.signals
    }

    /// Its groups, controls and mixes.
    pub fn mixing(&self) -> &Mixing {
        &self.mixing
    }

    /// Checks groups, controls and mixes, and takes them in place of its own.
    pub fn set_mixing(&mut self, mixing: Mixing) -> Result<(), MixingError> {
        mixing.validate()?;
        self.mixing = mixing;
        Ok(())
    }

    /// Lays another bank over this one. Where both have a name, the other's wins.
    pub fn overlay(&mut self, other: &Self) {
        self.cues.extend(other.cues.iter().map(|(&id, cue)| (id, Arc::clone(cue))));
        self.ids = self.cues.keys().copied().collect();
        self.ids.sort_unstable();
        self.mixing.overlay(&other.mixing);
        self.signals.extend(other.signals.clone());
    }

    /// Looks a cue up.
    pub fn cue(&self, id: CueId) -> Option<&Arc<Cue>> {
        self.cues.get(&id)
    }

    /// Whether a limit on a cue, or on a group above it, counts each owner's sounds apart.
    pub fn counts_owners(&self, cue: &Cue) -> bool {
        let groups = self.mixing.lineage(cue.group);
        let above = groups.filter_map(|group| self.mixing.groups.get(&group)?.spec.limit);
        cue.limit.into_iter().chain(above).any(|limit| limit.max_voices_per_owner.is_some())
    }

    /// Every cue, in an order that depends only on their names.
    pub fn cues(&self) -> impl ExactSizeIterator<Item = &Cue> {
        self.ids.iter().map(|id| &*self.cues[id])
    }

    /// Every cue's id, sorted. A cue's place in this list is its number on the wire.
    pub fn ids(&self) -> &[CueId] {
        &self.ids
    }

    /// A hash of the names and of who hears what. Mix edits and other takes leave it alone.
    pub fn rules_hash(&self) -> u64 {
        let each =
            self.ids.iter().zip(self.cues()).flat_map(|(id, cue)| [id.0, Rules::of(cue).hash()]);
        each.fold(0, hash::combine)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Decibels;

    fn cue(name: &str) -> Cue {
        let take = Take::unloaded("a.wav", 1.0);
        Cue::new(name, Kind::Spatial, vec![take])
    }

    fn hash_of(cues: impl IntoIterator<Item = Cue>) -> u64 {
        let mut bank = Bank::default();
        for cue in cues {
            bank.add(cue).unwrap();
        }
        bank.rules_hash()
    }

    #[test]
    fn only_names_and_rules_change_the_hash() {
        let plain = hash_of([cue("a"), cue("b")]);
        assert_eq!(plain, hash_of([Cue { volume: Decibels(-6.0), ..cue("b") }, cue("a")]));
        assert_ne!(plain, hash_of([cue("a"), cue("c")]));
        assert_ne!(plain, hash_of([cue("a"), Cue { trigger: Trigger::Owner, ..cue("b") }]));
    }

    #[test]
    fn a_bad_cue_is_refused_with_its_name_and_key() {
        let mut bank = Bank::default();
        let error = bank.add(Cue { pitch: [0.0, 1.0], ..cue("door") }).unwrap_err();
        assert_eq!((error.cue.as_str(), error.key), ("door", "pitch"));
        bank.add(cue("door")).unwrap();
        assert_eq!(bank.add(cue("door")).unwrap_err().key, "name");
    }

    #[test]
    fn the_slowest_pitch_sets_the_longest_play() {
        assert_eq!(Cue { pitch: [0.5, 2.0], ..cue("a") }.longest_s(), 2.0);
    }
}
