//! What kira holds for a voice that is being mixed: a sound on a track of its own, with its effects.

use std::f64::consts::FRAC_1_SQRT_2;
use std::time::Duration;

use cuecast::command::{Placement, Start};
use kira::command::CommandWriter;
use kira::effect::eq_filter::{EqFilterBuilder, EqFilterHandle, EqFilterKind};
use kira::effect::filter::{FilterBuilder, FilterHandle, FilterMode};
use kira::effect::panning_control::{PanningControlBuilder, PanningControlHandle};
use kira::sound::PlaybackState;
use kira::track::{TrackBuilder, TrackHandle};
use kira::{Decibels, Mix, Tween};

use crate::clips::Clips;
use crate::clock::Rendered;
use crate::fader::{DECLICK_S, FaderBuilder, Level};
use crate::sound::{Sound, either};
use crate::space::{BASS_HZ, Heard, LOWEST_HZ, OPEN_HZ};

/// kira's resonance for a filter that is flat up to its cutoff.
const FLAT: f64 = 0.308;
/// The fade of a sound that joins or leaves midway. Most of a fade in decibels is all but silent.
const SPLICE_S: f32 = 0.01;

/// Dropping it fades the sound out, and kira then frees the track.
pub struct Track {
    sound: Sound,
    _handle: TrackHandle,
    lowpass: FilterHandle,
    highpass: FilterHandle,
    bass: Option<EqFilterHandle>,
    panning: PanningControlHandle,
    fader: CommandWriter<Level>,
    /// What distance and walls do. As the track's volume, it would be silence from -60 dB.
    nearness: (Level, CommandWriter<Level>),
    told: Heard,
    at_s: f64,
    rendered: Rendered,
}

pub enum Fault {
    NoRoom,
    Unreadable,
}

impl Track {
    pub fn new(
        start: &Start,
        heard: Heard,
        level: Level,
        is_midway: bool,
        bus: &mut TrackHandle,
        clips: &mut Clips,
        rendered: &Rendered,
    ) -> Result<Self, Fault> {
        let mut builder = TrackBuilder::new()
            .sound_capacity(1)
            .sub_track_capacity(1)
            .persist_until_sounds_finish(true);
        let mut filter = |mode, hz: f32, idle_hz| {
            let filter = FilterBuilder::new().mode(mode).cutoff(f64::from(hz));
            builder.add_effect(filter.resonance(FLAT).mix(wetness(hz, idle_hz)))
        };
        let lowpass = filter(FilterMode::LowPass, heard.lowpass_hz, OPEN_HZ);
        let highpass = filter(FilterMode::HighPass, heard.highpass_hz, LOWEST_HZ);
        let bass = matches!(start.placement, Placement::Placed { .. }).then(|| {
            let (kind, gain) = (EqFilterKind::LowShelf, decibels(heard.bass));
            builder.add_effect(EqFilterBuilder::new(kind, BASS_HZ, gain, FRAC_1_SQRT_2))
        });
        let panning = builder.add_effect(PanningControlBuilder(heard.pan.into()));
        let fader = builder.add_effect(FaderBuilder(level, rendered.clone()));
        let mut near = Level::default();
        near.set(heard.gain);
        let nearness = (near, builder.add_effect(FaderBuilder(near, rendered.clone())));
        let mut handle = bus.add_sub_track(builder).map_err(|_| Fault::NoRoom)?;
        let fade_in = is_midway.then(|| tween(SPLICE_S));
        let sound =
            Sound::play(start, fade_in, &mut handle, clips, rendered).ok_or(Fault::Unreadable)?;
        let (told, at_s, rendered) = (heard, start.at_s, rendered.clone());
        Ok(Self {
            sound,
            _handle: handle,
            nearness,
            lowpass,
            highpass,
            bass,
            panning,
            fader,
            told,
            at_s,
            rendered,
        })
    }

    pub fn set_level(&mut self, level: Level) {
        self.fader.write(level);
    }

    /// Moves whatever has changed, and leaves the rest on their way.
    pub fn tune(&mut self, heard: Heard, over_s: f32) {
        let (told, over) = (std::mem::replace(&mut self.told, heard), tween(over_s));
        if heard.gain != told.gain {
            let (near, fader) = &mut self.nearness;
            near.ramp(heard.gain, self.rendered.seconds(), over_s);
            fader.write(*near);
        }
        if heard.pan != told.pan {
            self.panning.set_panning(heard.pan, over);
        }
        if heard.pitch != told.pitch {
            let over = self.once_begun(over);
            either!(&mut self.sound, |it| it.set_playback_rate(f64::from(heard.pitch), over));
        }
        if let Some(bass) = self.bass.as_mut().filter(|_| heard.bass != told.bass) {
            bass.set_gain(decibels(heard.bass), over);
        }
        let filters = [
            (&mut self.lowpass, heard.lowpass_hz, told.lowpass_hz, OPEN_HZ),
            (&mut self.highpass, heard.highpass_hz, told.highpass_hz, LOWEST_HZ),
        ];
        for (filter, hz, told_hz, idle_hz) in filters {
            if hz != told_hz {
                filter.set_cutoff(f64::from(hz), over);
                filter.set_mix(wetness(hz, idle_hz), over);
            }
        }
    }

    pub fn has_ended(&self) -> bool {
        either!(&self.sound, |it| it.state()) == PlaybackState::Stopped
    }

    pub fn has_failed(&mut self) -> bool {
        self.sound.has_failed()
    }

    /// No time passes for a sound that is held back, so a change to it must take none.
    fn once_begun(&self, over: Tween) -> Tween {
        let has_begun = self.rendered.seconds() > self.at_s;
        if has_begun { over } else { Tween { duration: Duration::ZERO, ..over } }
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        let over = self.once_begun(tween(SPLICE_S));
        either!(&mut self.sound, |it| it.stop(over));
    }
}

/// A filter that is not wanted is mixed out, so that it leaves the sound exactly as it is.
fn wetness(cutoff_hz: f32, idle_hz: f32) -> Mix {
    if cutoff_hz == idle_hz { Mix::DRY } else { Mix::WET }
}

fn tween(over_s: f32) -> Tween {
    let duration = Duration::try_from_secs_f32(over_s.max(DECLICK_S)).unwrap_or(Duration::MAX);
    Tween { duration, ..Default::default() }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}
