//! The signals that have been set on one emitter, one play or the world.

use smallvec::SmallVec;

use super::{Input, Signal, SignalSpec, SignalValue};

/// A signal as it was last set.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The signal.
    pub signal: Signal,
    /// Its value then.
    pub value: f32,
    /// When.
    pub at_s: f64,
    /// The board's revision then.
    pub revision: u64,
    /// Whether it is the server's word, on a client.
    pub is_told: bool,
    /// The ids of the thresholds that it has tripped.
    pub tripped: SmallVec<[u64; 1]>,
}

impl Setting {
    /// Its value at a later time.
    pub fn at(&self, spec: &SignalSpec, now_s: f64) -> f32 {
        let fallen = spec.decay * (now_s - self.at_s).max(0.0) as f32;
        let away = self.value - spec.default;
        if fallen >= away.abs() { spec.default } else { self.value - fallen.copysign(away) }
    }
}

/// Settings, in order of signal.
#[derive(Clone, Debug, Default)]
pub struct Board {
    settings: Vec<Setting>,
    revision: u64,
}

impl Board {
    /// Sets a signal.
    pub fn set(&mut self, signal: Signal, value: f32, at_s: f64) -> &mut Setting {
        let index = self.find(signal).unwrap_or_else(|index| {
            let tripped = SmallVec::new();
            let unset =
                Setting { signal, value: f32::NAN, at_s, revision: 0, is_told: false, tripped };
            self.settings.reserve_exact(1);
            self.settings.insert(index, unset);
            index
        });
        self.revision += 1;
        let setting = &mut self.settings[index];
        (setting.value, setting.at_s, setting.revision) = (value, at_s, self.revision);
        setting.is_told = false;
        setting
    }

    /// Sets a signal for one play, if its cue reads it.
    pub fn give(&mut self, inputs: &[Input], signal: Signal, value: SignalValue, at_s: f64) {
        let input = inputs.iter().find(|input| input.signal == signal && input.sense.is_none());
        if let Some(Ok(value)) = input.map(|input| input.spec.resolve(value)) {
            self.set(signal, value, at_s);
        }
    }

    /// A signal, if it has been set.
    pub fn get(&self, signal: Signal) -> Option<&Setting> {
        self.find(signal).ok().map(|index| &self.settings[index])
    }

    /// The same, to change.
    pub fn get_mut(&mut self, signal: Signal) -> Option<&mut Setting> {
        self.find(signal).ok().map(|index| &mut self.settings[index])
    }

    /// Rises each time that a signal is set.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Every setting.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    fn find(&self, signal: Signal) -> Result<usize, usize> {
        self.settings.binary_search_by_key(&signal, |setting| setting.signal)
    }
}
