//! The part of a bank that says how its cues are mixed: groups, controls and mixes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Control, ControlSpec, Group, GroupSpec, Limit, Mix, MixSpec, Take};
use crate::More;
use crate::effect::Effect;

/// A declaration, and what it is called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named<T> {
    /// The name that the game looks up.
    pub name: String,
    /// What the bank says of it.
    pub spec: T,
}

/// What a bank declares. The built-in groups, control and mix are there unless it replaces them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mixing {
    /// Its groups.
    pub groups: BTreeMap<Group, Named<GroupSpec>>,
    /// Its controls.
    pub controls: BTreeMap<Control, Named<ControlSpec>>,
    /// Its mixes.
    pub mixes: BTreeMap<Mix, Named<MixSpec>>,
}

/// Why a group, a control, a mix or a signal cannot go in a bank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{table} `{name}`: `{key}` {problem}")]
pub struct MixingError {
    /// `group`, `control`, `mix` or `signal`.
    pub table: &'static str,
    /// Its name.
    pub name: String,
    /// The bank key at fault, or `name`.
    pub key: &'static str,
    /// What it should have been.
    pub problem: &'static str,
}

/// Whether a rule holds, its bank key, and what that should have been.
type Rule = (bool, &'static str, &'static str);

pub(super) const UNKNOWN_GROUP: &str = "names a group that the bank does not have";

impl Mixing {
    /// The most groups in a bank, and the most controls, and the most mixes.
    pub const MAX_EACH: usize = 128;

    /// Declares a group, or replaces it.
    pub fn add_group(&mut self, name: &str, spec: GroupSpec) -> Group {
        self.groups.insert(Group::named(name), Named { name: name.into(), spec });
        Group::named(name)
    }

    /// Declares a control, or replaces it.
    pub fn add_control(&mut self, name: &str, spec: ControlSpec) -> Control {
        self.controls.insert(Control::named(name), Named { name: name.into(), spec });
        Control::named(name)
    }

    /// Declares a mix, or replaces it.
    pub fn add_mix(&mut self, name: &str, spec: MixSpec) -> Mix {
        self.mixes.insert(Mix::named(name), Named { name: name.into(), spec });
        Mix::named(name)
    }

    /// What it declares, on top of what is built in.
    #[must_use]
    pub fn complete(&self) -> Self {
        let mut all = Self::default();
        for (name, _) in Group::BUILT_IN {
            all.add_group(name, GroupSpec::default());
        }
        let volume = vec![Group::Effects, Group::Voice, Group::Ambience, Group::Other];
        let world = all.add_control("world", ControlSpec { volume, ..ControlSpec::default() });
        let silence =
            MixSpec { set: vec![(world, 0.0)], fade_in_s: 0.25, fade_out_s: 0.5, more: More };
        all.add_mix("loading_screen", silence);
        all.overlay(self);
        all
    }

    /// The group that this one feeds. Only the master has none.
    pub fn parent(&self, group: Group) -> Option<Group> {
        match group {
            Group::Master => None,
            _ if group.is_built_in() => Some(Group::Master),
            _ => Some(self.groups.get(&group).and_then(|it| it.spec.parent).unwrap_or_default()),
        }
    }

    /// A group and every one above it, nearest first.
    pub fn lineage(&self, group: Group) -> impl Iterator<Item = Group> {
        // Two banks that are each sound can make a ring when one is laid over the other.
        std::iter::successors(Some(group), |&group| self.parent(group)).take(self.groups.len() + 3)
    }

    /// Whether a group is built in or declared.
    pub fn has_group(&self, group: Group) -> bool {
        group.is_built_in() || self.groups.contains_key(&group)
    }

    pub(super) fn overlay(&mut self, other: &Self) {
        for (&group, named) in &other.groups {
            if !named.spec.is_empty() || !self.groups.contains_key(&group) {
                self.groups.insert(group, named.clone());
            }
        }
        self.controls.extend(other.controls.clone());
        self.mixes.extend(other.mixes.clone());
    }

    pub(super) fn validate(&self) -> Result<(), MixingError> {
        for (index, (&group, Named { name, spec })) in self.groups.iter().enumerate() {
            require("group", name, index, &self.group_rules(group, spec))?;
        }
        let known = |groups: &[Group]| groups.iter().all(|&group| self.has_group(group));
        for (index, Named { name, spec }) in self.controls.values().enumerate() {
            let keys = [("volume", &spec.volume), ("pitch", &spec.pitch), ("cutoff", &spec.cutoff)];
            let rules = keys.map(|(key, groups)| (known(groups), key, UNKNOWN_GROUP));
            require("control", name, index, &rules)?;
        }
        let controls = self.complete().controls;
        for (index, Named { name, spec }) in self.mixes.values().enumerate() {
            let known = spec.set.iter().all(|(control, _)| controls.contains_key(control));
            let sane = spec.set.iter().all(|(_, value)| (0.0..=Control::MAX).contains(value));
            let fade = |seconds: f32, key| {
                ((0.0..=MixSpec::MAX_FADE_S).contains(&seconds), key, "must be from 0 to 3,600 s")
            };
            let rules = [
                (known, "set", "names a control that the bank does not have"),
                (sane, "set", "takes factors from 0 to 100"),
                fade(spec.fade_in_s, "fade_in"),
                fade(spec.fade_out_s, "fade_out"),
            ];
            require("mix", name, index, &rules)?;
        }
        Ok(())
    }

    fn group_rules(&self, group: Group, spec: &GroupSpec) -> Vec<Rule> {
        const RING: &str = "leads back to this group, so it would feed itself";
        let sends = || spec.sends.iter().map(|&(to, _)| to);
        let movable = spec.parent.is_none() || !group.is_built_in();
        let mut rules = vec![
            (movable, "parent", "is not for built-in groups, which all feed the master"),
            (spec.parent.is_none_or(|parent| self.has_group(parent)), "parent", UNKNOWN_GROUP),
            (!self.lineage(group).skip(1).any(|above| above == group), "parent", RING),
            ((-120.0..=40.0).contains(&spec.volume_db), "volume_db", "must be from -120 to 40"),
            (GroupSpec::are_valid_sends(&spec.sends), "sends", GroupSpec::SENDS_RULE),
            (sends().all(|to| self.has_group(to)), "sends", UNKNOWN_GROUP),
            (!self.reaches(sends().collect(), group), "sends", RING),
        ];
        rules.extend(spec.limit.and_then(Limit::fault).map(|key| (false, key, Limit::RULE)));
        rules.extend(self.effects_fault(&spec.effects).map(|(key, problem)| (false, key, problem)));
        rules
    }

    /// The bank key at fault in a group's effects and what it should have been, if there is one.
    pub fn effects_fault(&self, effects: &[Effect]) -> Option<(&'static str, &'static str)> {
        let mut side_chains = effects.iter().filter_map(Effect::side_chain);
        if effects.len() > GroupSpec::MAX_EFFECTS {
            Some(("effects", "must list at most 8 effects, counting `duck`"))
        } else if side_chains.any(|name| !self.has_group(Group::named(name))) {
            Some(("effects", UNKNOWN_GROUP))
        } else {
            let error = effects.iter().find_map(|effect| effect.validate().err())?;
            Some((error.key, error.problem))
        }
    }

    /// The recordings that its convolutions use.
    pub fn responses_mut(&mut self) -> impl Iterator<Item = &mut Take> {
        let effects = self.groups.values_mut().flat_map(|group| &mut group.spec.effects);
        effects.filter_map(|effect| match effect {
            Effect::Convolution(convolution) => Some(&mut convolution.response),
            _ => None,
        })
    }

    /// Whether the sound of any of these groups finds its way into `target`.
    fn reaches(&self, mut groups: Vec<Group>, target: Group) -> bool {
        let mut seen = Vec::new();
        while let Some(group) = groups.pop() {
            if !seen.contains(&group) {
                seen.push(group);
                let sends = self.groups.get(&group).into_iter().flat_map(|it| &it.spec.sends);
                groups.extend(sends.map(|&(to, _)| to).chain(self.parent(group)));
            }
        }
        seen.contains(&target)
    }
}

fn require(table: &'static str, name: &str, at: usize, rules: &[Rule]) -> Result<(), MixingError> {
    let common = [
        ((1..=256).contains(&name.len()), "name", "must be 1 to 256 bytes long"),
        (at < Mixing::MAX_EACH, "name", "is one too many: a bank holds at most 128 of these"),
    ];
    match common.iter().chain(rules).find(|(holds, ..)| !holds) {
        Some(&(_, key, problem)) => Err(MixingError { table, name: name.into(), key, problem }),
        None => Ok(()),
    }
}
