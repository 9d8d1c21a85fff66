//! Setting signals and points, and acting on the bank's triggers.

use cuecast_shared::CueId;
use cuecast_shared::bank::{Kind, Trigger};
use cuecast_shared::call::{Action, Call, Target};
use cuecast_shared::level::NameId;
use cuecast_shared::stage::Holder;

use super::Cuecast;
use crate::{EmitterId, Outcome, Pose, Reason, Signal, SignalValue};

/// A signal that was set longer ago than this is no news to a client that has only now been told.
const NEWS_S: f64 = 1.0;

impl Cuecast {
    /// Sets a signal on an emitter or on one of its [points](EmitterId::point). A number is clamped
    /// to the signal's range. It can be called at every frame, and only changes are sent.
    ///
    /// The server's value reaches those who hear a sound that reads it. A client's is for the sounds
    /// that it alone plays, and for those that it owns. Set it before playing a cue that it decides.
    pub fn set_signal(
        &mut self,
        emitter: EmitterId,
        signal: Signal,
        value: impl Into<SignalValue>,
    ) -> Outcome {
        self.hold(Holder::Emitter(emitter), signal, value.into())
    }

    /// Sets a signal for every sound whose emitter has no value of its own. The server's reaches
    /// every client, late joiners included, unless the signal is `local`.
    pub fn set_global_signal(&mut self, signal: Signal, value: impl Into<SignalValue>) -> Outcome {
        self.hold(Holder::World, signal, value.into())
    }

    /// A signal as this machine has it: on an emitter, or else, or with `None`, the global one. One
    /// that has `values` gives its place among them. `None` if the bank lacks it.
    pub fn signal(&self, emitter: impl Into<Option<EmitterId>>, signal: Signal) -> Option<f32> {
        let (spec, stage) = (&self.context.bank.signals().get(&signal)?.spec, &self.context.stage);
        let own = emitter.into().and_then(|id| stage.signal_on(stage.find(id)?.0, signal));
        let setting = own.or_else(|| stage.world_signals().get(signal));
        Some(setting.map_or(spec.default, |setting| setting.at(spec, self.context.now_s)))
    }

    /// Gives an emitter a named point, such as a muzzle or a wheel, or moves one that it has. The
    /// offset is on the emitter's own axes. An emitter has up to 256.
    ///
    /// [`emitter.point(name)`](EmitterId::point) is then an emitter that moves, changes hands and
    /// despawns with it. A point has its own signals, and takes any others from its emitter.
    pub fn set_point(
        &mut self,
        emitter: EmitterId,
        name: &str,
        offset: impl Into<Pose>,
    ) -> Outcome {
        let context = &mut self.context;
        let result =
            context.stage.set_point(context.now_s, emitter, NameId::of(name), offset.into());
        self.conclude(result)
    }

    fn hold(&mut self, holder: Holder, signal: Signal, value: SignalValue) -> Outcome {
        let context = &mut self.context;
        let result =
            context.bank.signals().get(&signal).ok_or(Reason::UnknownName).and_then(|declared| {
                let value = declared.spec.resolve(value)?;
                context.stage.set_signal(holder, declared, value, context.now_s).map(drop)
            });
        self.run_triggers(false);
        self.conclude(result)
    }

    /// Looks at the signals that have been set, and once an update at those that are decaying.
    pub(super) fn run_triggers(&mut self, is_update: bool) {
        let mut stirred = self.context.stage.take_stirred();
        if is_update {
            stirred.extend(std::mem::take(&mut self.decaying));
        }
        for (holder, signal) in stirred {
            for (action, cue) in self.trip(holder, signal).unwrap_or_default() {
                let Some(kind) = self.context.bank.cue(cue).map(|cue| cue.kind) else { continue };
                let target = if let Holder::Emitter(id) = holder {
                    Target::Emitter(id)
                } else {
                    Target::Nowhere
                };
                // A refusal is counted and traced, as any call's is.
                self.dispatch(action, Call::new(cue, kind, target), None).ok();
            }
        }
    }

    /// Brings a signal's triggers up to date, and gives the calls that they make here.
    fn trip(&mut self, holder: Holder, signal: Signal) -> Option<Vec<(Action, CueId)>> {
        let (bank, now_s) = (&self.context.bank, self.context.now_s);
        let (declared, setting) =
            (bank.signals().get(&signal)?, self.context.stage.setting_mut(holder, signal)?);
        let (spec, mut calls) = (&declared.spec, Vec::new());
        let value = setting.at(spec, now_s);
        let is_decaying = spec.decay > 0.0 && value != spec.default;
        let was_decaying = value != setting.value;
        self.decaying.extend(is_decaying.then_some((holder, signal)));
        for threshold in &declared.thresholds {
            let was_tripped = setting.tripped.contains(&threshold.id);
            if threshold.holds(spec, value, was_tripped) == was_tripped {
                continue;
            }
            let loops = threshold.play.and_then(|id| bank.cue(id)).is_some_and(|cue| cue.looped);
            if was_tripped {
                setting.tripped.retain(|id| *id != threshold.id);
                calls.extend(threshold.play.filter(|_| loops).map(|cue| (Action::Stop, cue)));
            } else {
                setting.tripped.push(threshold.id);
                let is_news =
                    now_s - setting.at_s <= NEWS_S || was_decaying && !threshold.is_rising;
                calls.extend(threshold.stop.map(|cue| (Action::Stop, cue)));
                calls.extend(
                    threshold.play.filter(|_| loops || is_news).map(|cue| (Action::Play, cue)),
                );
            }
        }
        // The server makes any other call itself.
        let is_ours = |id: CueId| {
            bank.cue(id).is_some_and(|it| it.trigger == Trigger::Each || it.kind == Kind::Local)
        };
        calls.retain(|&(_, cue)| !setting.is_told || is_ours(cue));
        Some(calls)
    }
}
