//! The values that each parameter may take. Checking never allocates.

use super::{Compression, Convolution, Delay, Effect, Filter, Reverb, Settings, Tap};

/// Why an [`Effect`] makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}")]
pub struct EffectError {
    /// The bank key at fault.
    pub key: &'static str,
    /// What it should have been.
    pub problem: &'static str,
}

fn require(holds: bool, key: &'static str, problem: &'static str) -> Result<(), EffectError> {
    if holds { Ok(()) } else { Err(EffectError { key, problem }) }
}

/// Checks a range, and words the message from the same numbers.
macro_rules! within {
    ($value:expr, $key:literal, $low:literal, $high:literal) => {
        require(
            ($low as f32..=$high as f32).contains(&$value),
            $key,
            concat!("must be from ", $low, " to ", $high),
        )
    };
}

impl Effect {
    /// Checks that every parameter is within its limits.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), EffectError> {
        match self {
            Self::Delay(delay) => {
                let counted = (1..=Delay::MAX_TAPS).contains(&delay.taps.len());
                require(counted, "taps", "must list 1 to 8 taps")?;
            }
            Self::Convolution(Convolution { response, .. }) => {
                let clip_s = response.clip.as_ref().map_or(0.0, |clip| clip.duration_s());
                let timed = response.duration_s > 0.0
                    && response.duration_s.max(clip_s) <= Convolution::MAX_RESPONSE_S;
                require(timed, "response", "must last between one frame and 10 s")?;
            }
            Self::Compressor(compressor) => {
                within!(compressor.lookahead_s, "lookahead_s", 0, 0.02)?;
                require(self.side_chain() != Some(""), "side_chain", "must name a group")?;
            }
            Self::Ducker(ducker) => require(!ducker.by.is_empty(), "by", "must name a group")?,
            Self::Filter(_) | Self::Reverb(_) | Self::Multiband(_) | Self::Limiter(_) => {}
        }
        self.settings().validate()
    }
}

impl Settings {
    /// Checks that every parameter is within its limits.
    pub fn validate(&self) -> Result<(), EffectError> {
        match *self {
            Self::Filter(Filter { cutoff_hz, q, .. }) => {
                within!(cutoff_hz, "cutoff_hz", 10, 96_000)?;
                within!(q, "q", 0.1, 40)
            }
            Self::Delay { taps, feedback, mix } => {
                taps.iter().try_for_each(Tap::validate)?;
                within!(feedback, "feedback", 0, 0.99)?;
                within!(mix, "mix", 0, 1)
            }
            Self::Reverb(Reverb { decay_s, size, damping, pre_delay_s, mix, .. }) => {
                within!(decay_s, "decay_s", 0.1, 30)?;
                within!(size, "size", 0, 1)?;
                within!(damping, "damping", 0, 1)?;
                within!(pre_delay_s, "pre_delay_s", 0, 0.25)?;
                within!(mix, "mix", 0, 1)
            }
            Self::Convolution { gain_db, mix } => {
                within!(gain_db, "gain_db", -120, 40)?;
                within!(mix, "mix", 0, 1)
            }
            Self::Compressor(compression) => compression.validate(),
            Self::Multiband(multiband) => {
                let [low, middle, high] = multiband.crossovers_hz;
                require(
                    low < middle && middle < high,
                    "crossovers_hz",
                    "must go from low to high",
                )?;
                within!(low, "crossovers_hz", 20, 20_000)?;
                within!(high, "crossovers_hz", 20, 20_000)?;
                multiband.bands.iter().try_for_each(Compression::validate)
            }
            Self::Limiter(limiter) => {
                within!(limiter.gain_db, "gain_db", -120, 40)?;
                within!(limiter.ceiling_db, "ceiling_db", -60, 0)?;
                within!(limiter.release_s, "release_s", 0.005, 5)
            }
            Self::Ducker(ducking) => {
                within!(ducking.db, "db", -120, 0)?;
                within!(ducking.threshold_db, "threshold_db", -100, 0)?;
                within!(ducking.attack_s, "attack_s", 0.01, 5)?;
                within!(ducking.hold_s, "hold_s", 0, 5)?;
                within!(ducking.release_s, "release_s", 0.01, 5)
            }
        }
    }
}

impl Tap {
    /// Checks that every parameter is within its limits.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), EffectError> {
        within!(self.time_s, "time_s", 0, 2)?;
        within!(self.gain_db, "gain_db", -120, 12)?;
        within!(self.pan, "pan", -1, 1)
    }
}

impl Compression {
    /// Checks that every parameter is within its limits.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), EffectError> {
        within!(self.threshold_db, "threshold_db", -100, 20)?;
        within!(self.ratio, "ratio", 1, 100)?;
        within!(self.knee_db, "knee_db", 0, 40)?;
        within!(self.attack_s, "attack_s", 0, 1)?;
        within!(self.release_s, "release_s", 0.005, 5)?;
        within!(self.makeup_db, "makeup_db", -40, 40)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bank::Take;
    use crate::effect::{Compressor, Ducker, Limiter, Multiband};

    fn delay(count: usize, time_s: f32) -> Effect {
        let taps = vec![Tap { time_s, ..Tap::default() }; count];
        Effect::Delay(Delay { taps, ..Delay::default() })
    }

    fn reverb(pre_delay_s: f32) -> Effect {
        Effect::Reverb(Reverb { pre_delay_s, ..Reverb::default() })
    }

    fn convolution(duration_s: f64) -> Effect {
        let response = Take::unloaded("hall.wav", duration_s);
        Effect::Convolution(Convolution::new(response))
    }

    #[test]
    fn defaults_and_limits_are_valid_and_survive_packing() {
        let effects = [
            Effect::Filter(Filter::default()),
            delay(Delay::MAX_TAPS, Delay::MAX_TIME_S),
            reverb(Reverb::MAX_PRE_DELAY_S),
            convolution(Convolution::MAX_RESPONSE_S),
            Effect::Compressor(Compressor::default()),
            Effect::Multiband(Multiband::default()),
            Effect::Limiter(Limiter::default()),
            Effect::Ducker(Ducker::default()),
        ];
        let config = bincode::config::standard();
        for effect in effects {
            assert_eq!(effect.validate(), Ok(()));
            let bytes = bincode::serde::encode_to_vec(&effect, config).unwrap();
            let (back, _): (Effect, _) = bincode::serde::decode_from_slice(&bytes, config).unwrap();
            assert_eq!(format!("{back:?}"), format!("{effect:?}"));
        }
    }

    #[test]
    fn a_step_past_a_limit_names_the_key_and_the_limit() {
        let fault = |effect: Effect| effect.validate().unwrap_err().to_string();
        assert_eq!(fault(delay(Delay::MAX_TAPS + 1, 0.1)), "`taps` must list 1 to 8 taps");
        assert_eq!(fault(delay(1, Delay::MAX_TIME_S.next_up())), "`time_s` must be from 0 to 2");
        assert_eq!(
            fault(reverb(Reverb::MAX_PRE_DELAY_S.next_up())),
            "`pre_delay_s` must be from 0 to 0.25"
        );
        assert!(fault(convolution(10.001)).starts_with("`response`"));
        let filter = Filter { cutoff_hz: f32::NAN, ..Filter::default() };
        assert_eq!(fault(Effect::Filter(filter)), "`cutoff_hz` must be from 10 to 96000");
    }
}
