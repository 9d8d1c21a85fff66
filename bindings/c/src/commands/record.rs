//! A command as one flat struct.

use cuecast::command::{Command, Parameter, Path, Placement, Source, Start};

use crate::pointers::Growable;
use crate::pose::CuecastPose;

/// Starts `voice` at `at_s`, rising over `over_s`, with every field that is not said to be another's.
pub const CUECAST_COMMAND_START: u32 = 1;
/// Moves a `parameter` of `voice` in a straight line `to` a value, over `over_s`.
pub const CUECAST_COMMAND_RAMP: u32 = 2;
/// Moves `voice` to the position in `pose`.
pub const CUECAST_COMMAND_MOVE: u32 = 3;
/// Gives `voice` a path, or without CUECAST_COMMAND_HAS_PATH a straight line.
pub const CUECAST_COMMAND_PATH: u32 = 4;
/// Fades `voice` out from `at_s`, over `over_s`.
pub const CUECAST_COMMAND_STOP: u32 = 5;
/// Puts the listener at `pose`, or without CUECAST_COMMAND_IS_PLACED removes it.
pub const CUECAST_COMMAND_LISTENER: u32 = 6;
/// Makes `bus` feed `other_bus`.
pub const CUECAST_COMMAND_ROUTE: u32 = 7;
/// Moves the gain of `bus` in a straight line `to` a value, over `over_s`.
pub const CUECAST_COMMAND_BUS_GAIN: u32 = 8;
/// The same for the gain at which it also feeds `other_bus`.
pub const CUECAST_COMMAND_BUS_SEND: u32 = 9;
/// `clip` will not be started again, so free your copy once it has finished playing.
pub const CUECAST_COMMAND_FORGET: u32 = 10;

/// It has a `pose`. A voice that has is mixed to mono.
pub const CUECAST_COMMAND_IS_PLACED: u32 = 1;
/// It repeats until it is stopped.
pub const CUECAST_COMMAND_IS_LOOPED: u32 = 1 << 1;
/// This is the first start of its `clip`: take it with cuecast_start_samples.
pub const CUECAST_COMMAND_IS_NEW: u32 = 1 << 2;
/// It moves with a jump, and not a glide.
pub const CUECAST_COMMAND_IS_JUMP: u32 = 1 << 3;
/// It is heard by `direction`, `length_m` and `band_gains`, in place of a straight line.
pub const CUECAST_COMMAND_HAS_PATH: u32 = 1 << 4;

/// The factor on its samples.
pub const CUECAST_PARAMETER_GAIN: u32 = 1;
/// The factor on its speed.
pub const CUECAST_PARAMETER_PITCH: u32 = 2;
/// A cutoff, which moves in octaves. Above what can be heard, it has none.
pub const CUECAST_PARAMETER_LOWPASS_HZ: u32 = 3;
/// Likewise. Under 10 Hz it has none.
pub const CUECAST_PARAMETER_HIGHPASS_HZ: u32 = 4;
/// Where a flat voice lies, from -1 on the left to 1 on the right.
pub const CUECAST_PARAMETER_PAN: u32 = 5;
/// The gain at which it also feeds `other_bus`.
pub const CUECAST_PARAMETER_SEND: u32 = 6;

/// One instruction to a mixer.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CuecastCommand {
    /// Its sizeof.
    pub size: u32,
    /// A CUECAST_COMMAND from START to FORGET. Ignore any that you do not know.
    pub kind: u32,
    /// The voice.
    pub voice: u64,
    /// Its samples, or 0 if it streams: see cuecast_start_file.
    pub clip: u64,
    /// Their length.
    pub frames: u64,
    /// The first frame of what repeats.
    pub loop_start: u64,
    /// The frame after its last.
    pub loop_end: u64,
    /// Frames a second.
    pub rate_hz: f64,
    /// On the clock that updates are given. It may be ahead.
    pub at_s: f64,
    /// How far into its samples it begins. Loops wrap.
    pub offset_s: f64,
    /// Where it is.
    pub pose: CuecastPose,
    /// CUECAST_COMMAND_IS and CUECAST_COMMAND_HAS flags.
    pub flags: u32,
    /// How many channels it has, in WAV order.
    pub channels: u32,
    /// The bus. 0 is the master.
    pub bus: u32,
    /// Another's: the bus that is fed.
    pub other_bus: u32,
    /// Another's: a CUECAST_PARAMETER. Ignore any that you do not know.
    pub parameter: u32,
    /// Another's: the final value.
    pub to: f32,
    /// How long it takes.
    pub over_s: f32,
    /// As its CUECAST_PARAMETER says, and so are the next four.
    pub gain: f32,
    /// Its speed.
    pub pitch: f32,
    /// Its low-pass filter.
    pub lowpass_hz: f32,
    /// Its high-pass filter.
    pub highpass_hz: f32,
    /// Where it lies, if it is flat.
    pub pan: f32,
    /// Multiplies its loudness when voices run short.
    pub priority: f32,
    /// Its radius.
    pub spread_m: f32,
    /// It is at its loudest within this.
    pub min_distance_m: f32,
    /// It is silent from this. cuecast_start_falloff gives what lies between.
    pub max_distance_m: f32,
    /// Where it seems to lie from the listener. The shorter this is, the more it surrounds them.
    pub direction: [f32; 3],
    /// The distance that its falloff uses.
    pub length_m: f32,
    /// Further gains for under 300 Hz, the middle, and over 3.2 kHz.
    pub band_gains: [f32; 3],
    /// It is 0.
    pub spare: u32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for CuecastCommand {}

impl CuecastCommand {
    /// `None` for one that C is not given.
    pub(super) fn of(command: &Command) -> Option<Self> {
        let of_voice = |kind, voice: u64| Self { kind, voice, ..Self::default() };
        let of_bus = |kind, bus: u16| Self { kind, bus: bus.into(), ..Self::default() };
        Some(match *command {
            Command::Start(voice, ref start) => {
                of_voice(CUECAST_COMMAND_START, voice.0).starting(start)?
            }
            Command::Ramp { voice, parameter, to, over_s } => {
                let (parameter, other_bus) = match parameter {
                    Parameter::Gain => (CUECAST_PARAMETER_GAIN, 0),
                    Parameter::Pitch => (CUECAST_PARAMETER_PITCH, 0),
                    Parameter::LowpassHz => (CUECAST_PARAMETER_LOWPASS_HZ, 0),
                    Parameter::HighpassHz => (CUECAST_PARAMETER_HIGHPASS_HZ, 0),
                    Parameter::Pan => (CUECAST_PARAMETER_PAN, 0),
                    Parameter::Send(bus) => (CUECAST_PARAMETER_SEND, bus.0.into()),
                    _ => return None,
                };
                Self { parameter, other_bus, to, over_s, ..of_voice(CUECAST_COMMAND_RAMP, voice.0) }
            }
            Command::Move { voice, position, teleport } => {
                let flags = if teleport { CUECAST_COMMAND_IS_JUMP } else { 0 };
                Self { flags, ..of_voice(CUECAST_COMMAND_MOVE, voice.0) }
                    .placed(Some(position.into()))
            }
            Command::Path(voice, path) => of_voice(CUECAST_COMMAND_PATH, voice.0).along(path),
            Command::Stop { voice, at_s, fade_s } => {
                Self { at_s, over_s: fade_s, ..of_voice(CUECAST_COMMAND_STOP, voice.0) }
            }
            Command::Listener(pose) => of_voice(CUECAST_COMMAND_LISTENER, 0).placed(pose),
            Command::Route { bus, parent } => {
                Self { other_bus: parent.0.into(), ..of_bus(CUECAST_COMMAND_ROUTE, bus.0) }
            }
            Command::BusGain { bus, to, over_s } => {
                Self { to, over_s, ..of_bus(CUECAST_COMMAND_BUS_GAIN, bus.0) }
            }
            Command::BusSend { bus, into, to, over_s } => Self {
                other_bus: into.0.into(),
                to,
                over_s,
                ..of_bus(CUECAST_COMMAND_BUS_SEND, bus.0)
            },
            _ => return None,
        })
    }

    fn starting(self, start: &Start) -> Option<Self> {
        let (rate_hz, channels, frames, repeats, looped) = match &start.source {
            Source::Clip { clip, looped } => {
                (clip.rate_hz(), clip.channels(), clip.frames(), clip.repeats(), looped)
            }
            Source::Stream { stream: it, looped } => {
                (it.rate_hz.into(), it.channels, it.frames, it.repeats.clone(), looped)
            }
            _ => return None,
        };
        let (pose, [min_distance_m, max_distance_m]) = match &start.placement {
            Placement::Placed { position, falloff } => {
                (Some((*position).into()), [falloff.min_distance_m, falloff.max_distance_m])
            }
            _ => (None, [0.0; 2]),
        };
        let record = Self {
            frames: frames as u64,
            loop_start: repeats.start as u64,
            loop_end: repeats.end as u64,
            rate_hz,
            at_s: start.at_s,
            offset_s: start.offset_s,
            flags: if *looped { CUECAST_COMMAND_IS_LOOPED } else { 0 },
            channels: channels as u32,
            bus: start.bus.0.into(),
            over_s: start.fade_in_s,
            gain: start.gain,
            pitch: start.pitch,
            lowpass_hz: start.lowpass_hz.unwrap_or(f32::MAX),
            highpass_hz: start.highpass_hz.unwrap_or(0.0),
            pan: start.pan,
            priority: start.priority,
            spread_m: start.spread_m,
            min_distance_m,
            max_distance_m,
            ..self
        };
        Some(record.placed(pose).along(start.path))
    }

    fn placed(self, pose: Option<cuecast::Pose>) -> Self {
        pose.map_or(self, |pose| Self {
            pose: pose.into(),
            flags: self.flags | CUECAST_COMMAND_IS_PLACED,
            ..self
        })
    }

    fn along(self, path: Option<Path>) -> Self {
        let Some(Path { direction, length_m, band_gains }) = path else { return self };
        Self {
            direction,
            length_m,
            band_gains,
            flags: self.flags | CUECAST_COMMAND_HAS_PATH,
            ..self
        }
    }
}
