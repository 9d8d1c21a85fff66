//! The mixing desk: a bus for each group, and the controls, mixes and sliders that act on them.
//!
//! A fade of volume is handed to the mixer whole, so that it runs on while the game is loading.
//! Pitch and cutoff belong to each voice, and move a step at each update.

use std::collections::{BTreeMap, VecDeque};

use cuecast_shared::Decibels;
use cuecast_shared::bank::{Control, ControlSpec, Group, GroupSpec, Limit, Mix, Mixing};
use cuecast_shared::command::{BusId, Command, Insert};
use cuecast_shared::effect::Effect;
use cuecast_shared::trace::Reason;

use crate::fade::Fade;
use crate::voice::Colour;
use crate::{DynamicRange, RAMP_S, Volumes};

/// A group keeps its bus for good, and the cues of any group that finds none left play as effects.
pub(crate) const GROUP_BUSES: usize = 256;
/// The cutoff that controls multiply.
const OPEN_HZ: f32 = 20_000.0;

/// One group, and what the mixer has been told of it.
pub(crate) struct Strip {
    pub bus: BusId,
    /// The game's own volume for it.
    trim: f32,
    /// What controls do to its voices, through it and the groups above.
    colour: Colour,
    gain: f32,
    /// Its gain now times those of the groups above, short of the master.
    level: f32,
    parent: BusId,
    sends: Vec<BusId>,
    has_effects: bool,
    /// The effects that the game has set in place of the bank's.
    effects: Option<Vec<Effect>>,
}

#[derive(Default)]
pub(crate) struct Desk {
    mixing: Mixing,
    strips: BTreeMap<Group, Strip>,
    controls: BTreeMap<Control, Fade>,
    /// How far on each mix is, from 0 to 1.
    mixes: BTreeMap<Mix, Fade>,
    volumes: Volumes,
    dynamic_range: DynamicRange,
    /// Something is fading until then.
    busy_until_s: f64,
    /// The mixer has its volumes until then.
    told_until_s: f64,
}

impl Desk {
    /// Takes up a bank's groups, controls and mixes.
    pub fn load(&mut self, mixing: &Mixing, now_s: f64, out: &mut VecDeque<Command>) {
        self.mixing = mixing.complete();
        self.controls.retain(|control, _| self.mixing.controls.contains_key(control));
        self.mixes.retain(|mix, _| self.mixing.mixes.contains_key(mix));
        for &group in self.mixing.groups.keys() {
            if self.strips.len() < GROUP_BUSES {
                let bus = BusId(self.strips.len() as u16);
                self.strips.entry(group).or_insert_with(|| Strip::new(bus));
            }
        }
        self.wire(out);
        let groups: Vec<Group> = self.strips.keys().copied().collect();
        groups.into_iter().for_each(|group| self.tell_effects(group, out));
        self.retell(now_s, 0.0, out);
    }

    /// Old sends go first, and parents before children, so that the mixer never sees a ring.
    fn wire(&mut self, out: &mut VecDeque<Command>) {
        let mut groups: Vec<Group> = self.strips.keys().copied().collect();
        groups.sort_by_cached_key(|&group| self.mixing.lineage(group).count());
        let (mut routes, mut sends) = (Vec::new(), Vec::new());
        for group in groups {
            let parent = self.mixing.parent(group).map_or(BusId::MASTER, |it| self.bus(it));
            let wanted = self.spec(group).into_iter().flat_map(|spec| &spec.sends);
            let wanted: Vec<_> = wanted.map(|&(to, db)| (self.bus(to), Decibels(db))).collect();
            let Some(strip) = self.strips.get_mut(&group) else { continue };
            let bus = strip.bus;
            let send = |into, to| Command::BusSend { bus, into, to, over_s: 0.0 };
            let gone = strip.sends.iter().filter(|&&old| wanted.iter().all(|new| new.0 != old));
            out.extend(gone.map(|&into| send(into, 0.0)));
            strip.sends = wanted.iter().map(|&(into, _)| into).collect();
            sends.extend(wanted.iter().map(|&(into, level)| send(into, level.gain())));
            if std::mem::replace(&mut strip.parent, parent) != parent {
                routes.push(Command::Route { bus, parent });
            }
        }
        out.extend(routes.into_iter().chain(sends));
    }

    pub fn bus(&self, group: Group) -> BusId {
        self.strip(group).map_or(BusId::MASTER, |strip| strip.bus)
    }

    pub fn colour(&self, group: Group) -> Colour {
        self.strip(group).map_or(Colour::CLEAR, |strip| strip.colour)
    }

    /// What the volumes do to a group's voices, for a send that goes straight to the master.
    pub fn level(&self, group: Group) -> f32 {
        self.strip(group).map_or(1.0, |strip| strip.level)
    }

    /// The gain that a group and those above it are at or on their way to.
    pub fn gain(&self, group: Group) -> f32 {
        self.mixing.lineage(group).filter_map(|above| Some(self.strip(above)?.gain)).product()
    }

    /// The limits that a sound in a group comes under, with the groups that set them.
    pub fn limits(&self, group: Group) -> impl Iterator<Item = (Group, Limit)> {
        self.mixing.lineage(group).filter_map(|above| Some((above, self.spec(above)?.limit?)))
    }

    pub fn is_within(&self, group: Group, above: Group) -> bool {
        self.mixing.lineage(group).any(|other| other == above)
    }

    pub fn set_trim(&mut self, group: Group, gain: f32) -> Result<(), Reason> {
        self.strips.get_mut(&group).ok_or(Reason::UnknownName)?.trim = gain;
        Ok(())
    }

    pub fn set_volumes(&mut self, volumes: Volumes) {
        self.volumes = volumes;
    }

    pub fn set_dynamic_range(&mut self, range: DynamicRange, out: &mut VecDeque<Command>) {
        self.dynamic_range = range;
        self.tell_effects(Group::Master, out);
    }

    /// A group's effects, without those of the dynamic range.
    pub fn effects(&self, group: Group) -> &[Effect] {
        let own = self.strips.get(&group).and_then(|strip| strip.effects.as_ref());
        own.or(self.spec(group).map(|spec| &spec.effects)).map_or(&[], Vec::as_slice)
    }

    pub fn set_effects(
        &mut self,
        group: Group,
        effects: Vec<Effect>,
        out: &mut VecDeque<Command>,
    ) -> Result<(), Reason> {
        let mut side_chains = effects.iter().filter_map(Effect::side_chain);
        if side_chains.any(|name| !self.mixing.has_group(Group::named(name))) {
            return Err(Reason::UnknownName);
        } else if self.mixing.effects_fault(&effects).is_some() {
            return Err(Reason::BadNumber);
        }
        self.strips.get_mut(&group).ok_or(Reason::UnknownName)?.effects = Some(effects);
        self.tell_effects(group, out);
        Ok(())
    }

    fn tell_effects(&mut self, group: Group, out: &mut VecDeque<Command>) {
        let mut effects = self.effects(group).to_vec();
        if group == Group::Master {
            effects.extend(self.dynamic_range.effects());
        }
        let insert = |effect: Effect| {
            let side_chain = effect.side_chain().map(|name| self.bus(Group::named(name)));
            Insert { effect, side_chain, more: Default::default() }
        };
        let inserts: Vec<Insert> = effects.into_iter().map(insert).collect();
        let Some(strip) = self.strips.get_mut(&group) else { return };
        if std::mem::replace(&mut strip.has_effects, !inserts.is_empty()) || strip.has_effects {
            out.push_back(Command::Effects(strip.bus, inserts));
        }
    }

    pub fn set_control(
        &mut self,
        control: Control,
        value: f32,
        now_s: f64,
        over_s: f32,
    ) -> Result<(), Reason> {
        self.mixing.controls.get(&control).ok_or(Reason::UnknownName)?;
        self.controls.entry(control).or_insert(Fade::steady(1.0)).aim(value, now_s, over_s);
        Ok(())
    }

    pub fn set_mix(&mut self, mix: Mix, on: bool, now_s: f64) -> Result<(), Reason> {
        let spec = &self.mixing.mixes.get(&mix).ok_or(Reason::UnknownName)?.spec;
        let over_s = if on { spec.fade_in_s } else { spec.fade_out_s };
        self.mixes.entry(mix).or_insert(Fade::steady(0.0)).aim(f32::from(on), now_s, over_s);
        Ok(())
    }

    /// Acts on a change. Where it alters a group's volume outright, that takes `over_s`.
    pub fn retell(&mut self, now_s: f64, over_s: f32, out: &mut VecDeque<Command>) {
        self.busy_until_s = self.fade_ends_s().fold(now_s, f64::max) + f64::from(RAMP_S);
        self.tell_volumes(now_s, over_s, out);
        self.recolour(now_s);
    }

    /// The same for a change that only begins a fade.
    pub fn begin_fade(&mut self, now_s: f64, out: &mut VecDeque<Command>) {
        let is_instant = self.fade_ends_s().any(|end_s| end_s == now_s);
        self.retell(now_s, if is_instant { 0.0 } else { self.next_end_s(now_s) }, out);
    }

    /// Moves fades on, and returns whether voices may need to follow.
    pub fn update(&mut self, now_s: f64, last_s: f64, out: &mut VecDeque<Command>) -> bool {
        if last_s > self.busy_until_s {
            return false;
        }
        if now_s >= self.told_until_s {
            self.tell_volumes(now_s, self.next_end_s(now_s), out);
        }
        self.recolour(now_s);
        true
    }

    fn fade_ends_s(&self) -> impl Iterator<Item = f64> {
        self.controls.values().chain(self.mixes.values()).map(|fade| fade.end_s)
    }

    /// How long it is until the next fade ends.
    fn next_end_s(&self, now_s: f64) -> f32 {
        let ends_s = self.fade_ends_s().filter(|&end_s| end_s > now_s);
        ends_s.reduce(f64::min).map_or(0.0, |end_s| ((end_s - now_s) as f32).next_up())
    }

    /// Sends each bus to the gain that it should have `over_s` from now.
    fn tell_volumes(&mut self, now_s: f64, over_s: f32, out: &mut VecDeque<Command>) {
        self.told_until_s = now_s + f64::from(over_s);
        let gains = self.gains(self.told_until_s);
        for (strip, to) in self.strips.values_mut().zip(gains.into_values()) {
            if std::mem::replace(&mut strip.gain, to) != to {
                out.push_back(Command::BusGain { bus: strip.bus, to, over_s });
            }
        }
    }

    /// Each group's own gain at a time.
    fn gains(&self, time_s: f64) -> BTreeMap<Group, f32> {
        let factors = self.factors(time_s, |control| &control.volume);
        let gain = |(&group, strip): (&Group, &Strip)| {
            let own = Decibels(self.spec(group).map_or(0.0, |spec| spec.volume_db)).gain();
            (
                group,
                own * strip.trim * self.volumes.gain(group) * factors.get(&group).unwrap_or(&1.0),
            )
        };
        self.strips.iter().map(gain).collect()
    }

    fn recolour(&mut self, now_s: f64) {
        let time_s = now_s + f64::from(RAMP_S);
        let pitches = self.factors(time_s, |control| &control.pitch);
        let cutoffs = self.factors(time_s, |control| &control.cutoff);
        let mut gains = self.gains(time_s);
        gains.remove(&Group::Master);
        for (&group, strip) in &mut self.strips {
            let [speed, cutoff, level] = [&pitches, &cutoffs, &gains].map(|factors| {
                self.mixing.lineage(group).filter_map(|above| factors.get(&above)).product::<f32>()
            });
            strip.level = level;
            let cutoff_hz = if cutoff < 1.0 { OPEN_HZ * cutoff } else { f32::INFINITY };
            strip.colour = Colour { gain: 1.0, speed: speed.clamp(0.0625, 16.0), cutoff_hz };
        }
    }

    /// For each group, the product of the controls that list it.
    fn factors(
        &self,
        time_s: f64,
        listed: impl Fn(&ControlSpec) -> &Vec<Group>,
    ) -> BTreeMap<Group, f32> {
        let own = self.controls.iter().map(|(&control, fade)| (control, fade.at(time_s)));
        let mixed = self.mixes.iter().flat_map(|(mix, fade)| {
            let share = fade.at(time_s);
            let set = self.mixing.mixes[mix].spec.set.iter();
            set.map(move |&(control, factor)| (control, 1.0 - share + factor * share))
        });
        let mut factors = BTreeMap::new();
        for (control, factor) in own.chain(mixed) {
            for &group in self.mixing.controls.get(&control).iter().flat_map(|it| listed(&it.spec))
            {
                *factors.entry(group).or_insert(1.0) *= factor;
            }
        }
        factors
    }

    pub fn strip(&self, group: Group) -> Option<&Strip> {
        self.strips.get(&group).or_else(|| self.strips.get(&Group::Effects))
    }

    fn spec(&self, group: Group) -> Option<&GroupSpec> {
        self.mixing.groups.get(&group).map(|group| &group.spec)
    }
}

impl Strip {
    fn new(bus: BusId) -> Self {
        let parent = BusId::MASTER;
        Self {
            bus,
            trim: 1.0,
            colour: Colour::CLEAR,
            gain: 1.0,
            level: 1.0,
            parent,
            sends: Vec::new(),
            has_effects: false,
            effects: None,
        }
    }
}
