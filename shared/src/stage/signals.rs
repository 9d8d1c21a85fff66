//! The signals of emitters and of the world.

use super::{EmitterKey, Stage};
use crate::EmitterId;
use crate::signal::{Board, Declared, Input, Sense, Setting, Signal};
use crate::trace::Reason;

/// What a signal is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// The world.
    World,
    /// An emitter.
    Emitter(EmitterId),
}

impl Stage {
    /// Sets a signal to a number within its range, as of a time.
    pub fn set_signal(
        &mut self,
        holder: Holder,
        declared: &Declared,
        value: f32,
        at_s: f64,
    ) -> Result<&mut Setting, Reason> {
        let signal = Signal::named(&declared.name);
        // A game may set every signal at every frame, and that must not wake what is asleep.
        let is_same = |it: &Setting| {
            it.value == value && (declared.spec.decay == 0.0 || value == declared.spec.default)
        };
        if self.setting_mut(holder, signal).is_some_and(|it| is_same(it)) {
            let setting = self.setting_mut(holder, signal).ok_or(Reason::UnknownEmitter)?;
            setting.at_s = at_s;
            return Ok(setting);
        }
        match holder {
            Holder::World => self.changes.world_signals = true,
            Holder::Emitter(id) => {
                self.emitter_mut(id)?.extras.get_or_insert_default();
                self.for_points(id, |stage, point, _| stage.emitter_mut(point).map(drop));
            }
        }
        self.stirred.extend((!declared.thresholds.is_empty()).then_some((holder, signal)));
        Ok(self.board_mut(holder).ok_or(Reason::UnknownEmitter)?.set(signal, value, at_s))
    }

    /// Adds to a signal of the world.
    pub fn raise(&mut self, declared: &Declared, by: f32, now_s: f64) {
        let (spec, signal) = (&declared.spec, Signal::named(&declared.name));
        let value = self.world_signals.get(signal).map_or(spec.default, |it| it.at(spec, now_s));
        let value = (value + by).clamp(spec.range[0], spec.range[1]);
        self.set_signal(Holder::World, declared, value, now_s).ok();
    }

    /// The signals of the world.
    pub fn world_signals(&self) -> &Board {
        &self.world_signals
    }

    /// A signal as it was set on an emitter, or else on the one that it is a point of.
    pub fn signal_on(&self, emitter: EmitterKey, signal: Signal) -> Option<&Setting> {
        let extras = self.emitter(emitter)?.extras.as_ref()?;
        extras.signals.get(signal).or_else(|| self.signal_on(extras.parent?, signal))
    }

    /// What a play reads for an input, from its own signals or its emitter's.
    pub fn read(
        &self,
        input: &Input,
        own: &Board,
        emitter: Option<EmitterKey>,
        now_s: f64,
    ) -> Option<f32> {
        if input.sense == Some(Sense::Speed) {
            return Some(self.emitter(emitter?)?.motion(now_s).velocity.length());
        }
        let setting = own.get(input.signal).or_else(|| self.signal_on(emitter?, input.signal));
        setting.map(|setting| setting.at(&input.spec, now_s))
    }

    /// What it reads from the world.
    pub fn read_world(&self, input: &Input, now_s: f64) -> Option<f32> {
        self.world_signals.get(input.signal).map(|setting| setting.at(&input.spec, now_s))
    }

    /// A signal as it was set on this very holder.
    pub fn setting_mut(&mut self, holder: Holder, signal: Signal) -> Option<&mut Setting> {
        self.board_mut(holder)?.get_mut(signal)
    }

    /// The signals with triggers that have been set since this was last called.
    pub fn take_stirred(&mut self) -> Vec<(Holder, Signal)> {
        std::mem::take(&mut self.stirred)
    }

    fn board_mut(&mut self, holder: Holder) -> Option<&mut Board> {
        let Holder::Emitter(id) = holder else { return Some(&mut self.world_signals) };
        Some(&mut self.emitters[*self.ids.get(&id)?].extras.as_mut()?.signals)
    }
}
