//! What the player at this machine hears it all through.

use cuecast_shared::Decibels;
use cuecast_shared::command::Command;

use super::Cuecast;
#[cfg(feature = "mixer")]
use crate::{DeviceState, Renderer};
use crate::{Group, Outcome, Reason};

impl Cuecast {
    /// Chooses between headphone 3D and plain panning, which is the default.
    pub fn set_headphones(&mut self, on: bool) {
        self.seat.iter_mut().for_each(|seat| seat.playback.set_headphones(on));
        self.flush();
    }

    /// Sets the volume of a group, or with `None` of everything, on this machine alone. It goes up
    /// to 40 dB, and minus infinity is silence.
    pub fn set_volume_db(&mut self, group: impl Into<Option<Group>>, db: f32) -> Outcome {
        if db.is_nan() || db > 40.0 {
            return self.conclude(Err(Reason::BadNumber));
        }
        let group = group.into();
        self.seat.iter_mut().for_each(|seat| seat.playback.set_volume(group, Decibels(db)));
        self.flush();
        Outcome::Accepted
    }

    /// Takes the renderer of a callback or offline [`Output`](crate::Output). There is only one.
    #[cfg(feature = "mixer")]
    pub fn take_renderer(&mut self) -> Option<Renderer> {
        self.seat.as_mut()?.outlet.renderer.take()
    }

    /// What the sound device is doing. It stays closed until the first sound.
    #[cfg(feature = "mixer")]
    pub fn device_state(&self) -> DeviceState {
        let engine = self.seat.as_ref().and_then(|seat| seat.outlet.engine.as_ref());
        engine.map(|engine| engine.device_state()).unwrap_or_default()
    }

    /// With [`Output::Commands`](crate::Output::Commands), takes the next thing for your mixer to
    /// do. Times are seconds on the clock that [`update`](Self::update) is given, so there is
    /// nothing to take before the first update.
    pub fn poll_command(&mut self) -> Option<Command> {
        let epoch_s = self.epoch?.as_secs_f64();
        let mut command = self.seat.as_mut()?.outlet.waiting.pop_front()?;
        match &mut command {
            Command::Start(_, start) => start.at_s += epoch_s,
            Command::Stop { at_s, .. } => *at_s += epoch_s,
            _ => {}
        }
        Some(command)
    }
}
