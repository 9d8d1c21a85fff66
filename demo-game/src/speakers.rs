//! Finds out whether there is anything to play through, before the scene starts.

use std::thread;
use std::time::{Duration, Instant};

use cuecast::{Bank, CueSpec, Cuecast, DeviceState, Sound};

use crate::synth::SAMPLE_RATE;

/// A Bluetooth headset can take a few seconds to wake.
const PATIENCE: Duration = Duration::from_secs(5);

/// Succeeds if the default sound device opens, and otherwise says why it did not.
///
/// Only a sound opens the device, so this plays a moment of silence on a machine of its own.
pub fn check() -> Result<(), String> {
    let mut bank = Bank::new();
    let silence = CueSpec::local(Sound::samples(SAMPLE_RATE, 1, &[0.0; 4800]));
    let silence = bank.add("silence", silence).map_err(|error| error.to_string())?;
    let (mut audio, clock) = (Cuecast::solo(&bank), Instant::now());
    audio.play(silence);
    while clock.elapsed() < PATIENCE {
        audio.update(clock.elapsed());
        match audio.device_state() {
            DeviceState::Playing => return Ok(()),
            DeviceState::Unavailable(reason) => return Err(reason),
            DeviceState::Closed | DeviceState::Opening => thread::sleep(Duration::from_millis(5)),
        }
    }
    Err("the sound device did not answer".into())
}
