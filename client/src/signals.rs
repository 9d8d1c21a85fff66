//! Where a client gets the signals of a sound, and of the world.

use std::collections::BTreeMap;

use cuecast_shared::Context;
use cuecast_shared::bank::Cue;
use cuecast_shared::ledger::Tally;
use cuecast_shared::signal::{Board, Input, Mode, Readings, Sense, Signal};
use cuecast_shared::stage::{EmitterKey, Holder};

/// An owner's own value comes before the server's, until the game has not set it for this long.
const FRESH_S: f64 = 0.5;

/// What one sound reads. Only one whose cue has inputs, or that has been sent some, has this.
#[derive(Default)]
pub struct Gauges {
    /// What the game here set on the play itself.
    pub own: Board,
    pub tally: Tally,
    /// The server's word, and its time on the server's clock.
    pub told: Option<(f64, Readings)>,
    /// What playback is to go by.
    pub readings: Readings,
    has_started: bool,
}

/// How a sound stands as it is read.
#[derive(Clone, Copy)]
pub struct Gauged {
    pub emitter: Option<EmitterKey>,
    pub position_s: f64,
    pub is_sent: bool,
    pub is_owned: bool,
}

impl Gauges {
    /// Takes the server's word, unless it has had a later one.
    pub fn hear(&mut self, at_s: f64, readings: Readings) {
        if self.told.as_ref().is_none_or(|(told_s, _)| at_s >= *told_s - 1e-6) {
            self.told = Some((at_s, readings));
        }
    }

    /// Which play the server says that this is, if its cue asks.
    pub fn told_count(&self, cue: &Cue) -> Option<u32> {
        let input = cue.inputs.iter().find(|input| input.sense == Some(Sense::Count))?;
        Some(self.told.as_ref()?.1.latest(input).into())
    }

    /// Forgets its readings, because its cue has changed.
    pub fn restart(&mut self) {
        (self.readings, self.has_started) = Default::default();
    }

    /// Reads every input that playback does not. True if any has changed.
    pub fn update(&mut self, cue: &Cue, context: &Context, sound: Gauged) -> bool {
        let position_s = std::mem::replace(&mut self.has_started, true).then_some(sound.position_s);
        let none = Readings::default();
        let mut is_news = false;
        for input in cue.inputs.iter().filter(|input| !input.is_heard()) {
            let told = self.told.as_ref().map_or(&none, |(_, told)| told);
            let is_told = sound.is_sent && !input.spec.local;
            is_news |= match input.mode {
                Mode::Held if position_s.is_some() => false,
                Mode::Held | Mode::Timed { .. } if is_told => self.readings.copy(input, told),
                _ => {
                    let told = told.of(input).next().map(|it| input.spec.value(it.level));
                    let value = self.read(input, context, sound, is_told.then_some(told));
                    let is_gone =
                        sound.emitter.is_some_and(|it| context.stage.emitter(it).is_none());
                    // What a despawned emitter last said stands.
                    !(is_gone && told.is_none() && position_s.is_some())
                        && self.readings.take(input, value, position_s)
                }
            };
        }
        is_news
    }

    /// `told` is set if the server decides, and then holds its word if it has given one.
    fn read(
        &self,
        input: &Input,
        context: &Context,
        sound: Gauged,
        told: Option<Option<f32>>,
    ) -> Option<f32> {
        let Context { ref stage, now_s, .. } = *context;
        let here = || stage.read(input, &self.own, sound.emitter, now_s);
        let is_fresh = || {
            let setting = sound.emitter.and_then(|emitter| stage.signal_on(emitter, input.signal));
            setting.is_some_and(|setting| now_s - setting.at_s <= FRESH_S)
        };
        let value = match told {
            Some(_) if sound.is_owned && is_fresh() => here(),
            Some(told) => told,
            None => self.tally.read(input.sense).or_else(here),
        };
        value.or_else(|| stage.read_world(input, now_s))
    }
}

/// The signals of the world that the server has set.
#[derive(Default)]
pub struct WorldSignals {
    /// The datagram that each last came in.
    told: BTreeMap<Signal, i64>,
    /// Whether the server is on this machine, and has set them on the stage already.
    pub is_shared: bool,
}

impl WorldSignals {
    /// Takes the server's word. `at_s` is on our clock.
    pub fn hear(
        &mut self,
        context: &mut Context,
        sequence: i64,
        signal: Signal,
        (at_s, value): (f64, f32),
    ) {
        let declared =
            context.bank.signals().get(&signal).filter(|it| !it.spec.local && !self.is_shared);
        let Some(declared) = declared else { return };
        let newest = self.told.entry(signal).or_insert(sequence);
        if *newest <= sequence {
            *newest = sequence;
            let value = value.clamp(declared.spec.range[0], declared.spec.range[1]);
            let set =
                context.stage.set_signal(Holder::World, declared, value, at_s.min(context.now_s));
            set.into_iter().for_each(|setting| setting.is_told = true);
        }
    }

    /// Puts each back to its default, since the next server may never mention it.
    pub fn disconnect(&mut self, context: &mut Context) {
        for signal in self.told.keys().copied().collect::<Vec<_>>() {
            let default = context.bank.signals().get(&signal).map(|it| it.spec.default);
            self.hear(context, i64::MAX, signal, (f64::MIN, default.unwrap_or_default()));
        }
        self.told.clear();
    }
}
