//! The device's thread, which keeps the renderer playing through whichever device is best.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait};

use super::stream::Stream;
use super::{DeviceInfo, DeviceState, Status};
use crate::{Config, Renderer};

/// How often to look for a lost device. The callback that finds out can only set a flag.
const WATCH_PERIOD: Duration = Duration::from_millis(50);
/// How often to ask whether a better device has appeared.
const SURVEY_PERIOD: Duration = Duration::from_secs(1);
/// With no device, the mix is run and thrown away this often, so that loops keep their place.
const SILENT_PERIOD: Duration = Duration::from_millis(10);
/// How many times to try again after a loss while the list of devices stays the same. Some drivers
/// print to the terminal at every failure, so this does not go on for ever.
const RETRIES: u32 = 10;

/// The game has dropped the engine.
struct Closed;

struct Keeper<'a> {
    config: Config,
    /// The device that the player chose, or `None` for the default.
    choice: Option<String>,
    choices: &'a Receiver<Option<String>>,
}

pub(super) fn list() -> Vec<DeviceInfo> {
    let describe = |device: cpal::Device| {
        let name = device.description().ok()?.name().to_owned();
        Some(DeviceInfo { id: device.id().ok()?.to_string(), name })
    };
    cpal::default_host().output_devices().into_iter().flatten().filter_map(describe).collect()
}

/// Plays until `choices` hangs up.
pub(super) fn play(
    config: Config,
    mut renderer: Renderer,
    choice: Option<String>,
    choices: &Receiver<Option<String>>,
    status: &Status,
) {
    let (mut keeper, mut retries) = (Keeper { config, choice, choices }, 0);
    loop {
        let host = cpal::default_host();
        let device = keeper.best(&host);
        let opened = keeper.open(&host, device.as_ref());
        let carry_on = match opened {
            Ok(mut stream) => {
                stream.lend(renderer);
                status.set(DeviceState::Playing);
                retries = RETRIES;
                let carry_on = keeper.watch(&host, device.as_ref(), &stream);
                let Some(returned) = stream.close() else {
                    let reason = "the sound device's driver did not let go of the mixer";
                    return status.set(DeviceState::Unavailable(reason.into()));
                };
                renderer = returned;
                carry_on
            }
            Err(reason) => {
                status.set(DeviceState::Unavailable(reason));
                retries = retries.saturating_sub(1);
                keeper.wait(&mut renderer, retries > 0)
            }
        };
        if carry_on.is_err() {
            return;
        }
    }
}

impl Keeper<'_> {
    /// The chosen device if it is there, and otherwise the default.
    fn best(&self, host: &cpal::Host) -> Option<cpal::Device> {
        let id = self.choice.as_ref().and_then(|id| id.parse().ok());
        id.and_then(|id| host.device_by_id(&id)).or_else(|| host.default_output_device())
    }

    /// Opens the best device, or failing that the default.
    fn open(&self, host: &cpal::Host, best: Option<&cpal::Device>) -> Result<Stream, String> {
        let open = |device| Stream::open(host, device, &self.config);
        open(best.ok_or("there is no sound device")?).or_else(|reason| {
            let default = self.choice.as_ref().and_then(|_| host.default_output_device());
            default.map_or(Err(reason), |default| Stream::open(host, &default, &self.config))
        })
    }

    /// Returns once the stream is lost, or another device has become the best.
    fn watch(
        &mut self,
        host: &cpal::Host,
        best: Option<&cpal::Device>,
        stream: &Stream,
    ) -> Result<(), Closed> {
        let id_of = |device: Option<&cpal::Device>| device?.id().ok();
        let (id, mut surveyed) = (id_of(best), Instant::now());
        while !stream.is_lost() {
            if self.sleep(WATCH_PERIOD)? || surveyed.elapsed() > SURVEY_PERIOD {
                surveyed = Instant::now();
                if id_of(self.best(host).as_ref()) != id {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Runs the mix in silence, until it is worth trying a device again.
    fn wait(&mut self, renderer: &mut Renderer, retries_anyway: bool) -> Result<(), Closed> {
        let Config { sample_rate_hz, channels, .. } = self.config;
        let (began, known) = (Instant::now(), list());
        let (first, mut surveyed) = (renderer.frames_rendered(), began);
        let mut discarded = vec![0.0; crate::CHUNK * channels];
        while !self.sleep(SILENT_PERIOD)? {
            let due = first + (began.elapsed().as_secs_f64() * f64::from(sample_rate_hz)) as u64;
            // After the machine has slept, catching up could take minutes.
            let due = due.min(renderer.frames_rendered() + u64::from(sample_rate_hz));
            while renderer.frames_rendered() < due {
                renderer.render(&mut discarded);
            }
            if surveyed.elapsed() > SURVEY_PERIOD {
                surveyed = Instant::now();
                if retries_anyway || list() != known {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Returns whether the player chose a device meanwhile.
    fn sleep(&mut self, period: Duration) -> Result<bool, Closed> {
        match self.choices.recv_timeout(period) {
            Ok(choice) => self.choice = choice,
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => return Err(Closed),
        }
        Ok(true)
    }
}
