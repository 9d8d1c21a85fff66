//! What the player at this machine hears it all through.

use cuecast_playback::Playback;
use cuecast_shared::Decibels;
use cuecast_shared::command::{BusId, Command};
use cuecast_shared::effect::Effect;

use super::Cuecast;
use crate::{Control, Group, Mix, MixSpec, Outcome, Reason, Settings, Subtitle};
#[cfg(feature = "mixer")]
use crate::{DeviceState, Renderer};

impl Cuecast {
    /// The player's settings, as last given. A dedicated server has the defaults.
    pub fn settings(&self) -> Settings {
        self.seat.as_ref().map(|seat| seat.playback.settings().clone()).unwrap_or_default()
    }

    /// Takes up the player's settings, while sounds play and without a click. Numbers are brought
    /// within their ranges.
    ///
    /// ```
    /// # use cuecast::*;
    /// # let mut audio = Cuecast::solo(&Bank::new());
    /// let mut settings = audio.settings();
    /// settings.volumes.music = 0.5;
    /// audio.set_settings(settings);
    /// ```
    pub fn set_settings(&mut self, settings: Settings) {
        let settings = settings.clamped();
        if let Some(seat) = &mut self.seat {
            if settings.device != seat.playback.settings().device {
                seat.outlet.choose_device(settings.device.clone());
            }
            self.context.language.clone_from(&settings.language);
            seat.playback.set_settings(settings);
        }
        self.flush();
    }

    /// The subtitles and captions to show now, oldest first, in the [`Settings`]' language. Ask at
    /// every frame. They are those of the sounds that this player can hear, whatever their sliders.
    pub fn subtitles(&self) -> Vec<Subtitle> {
        self.seat
            .as_ref()
            .map_or(Vec::new(), |seat| seat.playback.subtitles(&self.context.language))
    }

    /// Uses another head for headphone 3D, or with `None` goes back to the built-in one.
    #[cfg(feature = "sofa")]
    pub fn set_hrtf(&mut self, hrtf: Option<&crate::Hrtf>) {
        if let Some(seat) = &mut self.seat {
            seat.playback.set_hrtf(hrtf.map(|hrtf| hrtf.0.clone()));
        }
        self.flush();
    }

    /// Sets the volume of a group, or with `None` of everything, on this machine alone. It goes up
    /// to 40 dB, and minus infinity is silence. It adds to the bank's level and the player's sliders.
    pub fn set_volume_db(&mut self, group: impl Into<Option<Group>>, db: f32) -> Outcome {
        let group = group.into().unwrap_or(Group::Master);
        self.adjust_mix(db <= 40.0, |playback| playback.set_volume(group, Decibels(db)))
    }

    /// Moves a control to a factor from 0 to 100 over up to an hour, on this machine alone.
    pub fn set_control(&mut self, control: Control, value: f32, over_s: f32) -> Outcome {
        let is_sane =
            (0.0..=Control::MAX).contains(&value) && (0.0..=MixSpec::MAX_FADE_S).contains(&over_s);
        self.adjust_mix(is_sane, |playback| playback.set_control(control, value, over_s))
    }

    /// Fades a mix on or off, on this machine alone. Mixes that are on together multiply. A fade of
    /// volume runs on without updates, so [`Mix::loading_screen`] works while the game is loading.
    pub fn set_mix(&mut self, mix: Mix, on: bool) -> Outcome {
        self.adjust_mix(true, |playback| playback.set_mix(mix, on))
    }

    /// A group's effects, as the bank or [`set_effects`](Self::set_effects) last set them.
    pub fn effects(&self, group: Group) -> Vec<Effect> {
        self.seat.as_ref().map_or(Vec::new(), |seat| seat.playback.effects(group).to_vec())
    }

    /// Sets a group's effects in place of the bank's, on this machine alone. If only their numbers
    /// differ from those it has, they glide there and keep their tails, so this can be called at
    /// every frame. Otherwise they are built, which allocates, and crossfaded in.
    pub fn set_effects(&mut self, group: Group, effects: impl Into<Vec<Effect>>) -> Outcome {
        self.adjust_mix(true, |playback| playback.set_effects(group, effects.into()))
    }

    fn adjust_mix(
        &mut self,
        is_sane: bool,
        adjust: impl FnOnce(&mut Playback) -> Result<(), Reason>,
    ) -> Outcome {
        let result = match &mut self.seat {
            _ if !is_sane => Err(Reason::BadNumber),
            Some(seat) => adjust(&mut seat.playback),
            None => Ok(()),
        };
        self.flush();
        self.conclude(result)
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

    /// What the built-in mixer has done: how many voices play and are mixed, and what it has had to
    /// drop. All are 0 on a machine without one.
    #[cfg(feature = "mixer")]
    pub fn mixer_counters(&self) -> crate::MixerCounters {
        let engine = self.seat.as_ref().and_then(|seat| seat.outlet.engine.as_ref());
        engine.map(|engine| engine.counters()).unwrap_or_default()
    }

    /// The bus that commands give for a group, on a machine that has a player and such a group.
    pub fn bus(&self, group: Group) -> Option<BusId> {
        self.seat.as_ref()?.playback.bus(group)
    }

    /// With [`Output::Commands`](crate::Output::Commands), takes the next thing for your mixer to
    /// do. Times are seconds on the clock that [`update`](Self::update) is given, so there is
    /// nothing to take before the first update.
    pub fn poll_command(&mut self) -> Option<Command> {
        let offset_s = self.clock.offset_s()?;
        let mut command = self.seat.as_mut()?.outlet.waiting.pop_front()?;
        command.delay(offset_s);
        Some(command)
    }
}
