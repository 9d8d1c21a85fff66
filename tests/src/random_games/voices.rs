//! Reads a mixer's commands back into voices. Each sound of a game has a threat of its own, so the
//! commands alone say which is which.

use std::collections::BTreeMap;

use cuecast::command::{Command, Parameter, Placement, VoiceId};

/// A client may not rate its sounds above 1.
pub fn threat(sound: usize) -> f32 {
    1.0 - sound as f32 / 4096.0
}

#[derive(Debug)]
pub struct Voice {
    pub sound: usize,
    pub position: Option<[f64; 3]>,
    pub began_at_start: bool,
    pub is_stopped: bool,
    /// The gain that it was last sent to.
    pub gain: f32,
    /// A time, how far it had got by then, and its speed since.
    playhead: (f64, f64, f64),
}

impl Voice {
    pub fn position_s(&self, now_s: f64) -> f64 {
        self.playhead.1 + (now_s - self.playhead.0) * self.playhead.2
    }
}

pub fn read(commands: &[(f64, Command)]) -> Vec<Voice> {
    let mut voices: BTreeMap<(usize, VoiceId), Voice> = BTreeMap::new();
    // A restarted client numbers its voices from the beginning again.
    let (mut process, mut newest) = (0, None);
    for (time_s, command) in commands {
        match *command {
            Command::Start(id, ref start) => {
                process += usize::from(newest.replace(id) >= Some(id));
                let sound = ((1.0 - start.priority) * 4096.0).round() as usize;
                let position = match start.placement {
                    Placement::Placed { position, .. } => Some(position),
                    _ => None,
                };
                let playhead = (start.at_s, start.offset_s, start.pitch.into());
                voices.insert(
                    (process, id),
                    Voice {
                        sound,
                        position,
                        began_at_start: start.offset_s == 0.0,
                        is_stopped: false,
                        gain: start.gain,
                        playhead,
                    },
                );
            }
            Command::Move { voice, position, .. } => {
                voices.get_mut(&(process, voice)).unwrap().position = Some(position)
            }
            Command::Stop { voice, at_s, .. } => {
                let voice = voices.get_mut(&(process, voice)).unwrap();
                voice.is_stopped = true;
                // One that is stopped before its time never sounds.
                voice.began_at_start &= at_s > voice.playhead.0;
            }
            Command::Ramp { voice, parameter: Parameter::Pitch, to, .. } => {
                let voice = voices.get_mut(&(process, voice)).unwrap();
                let at_s = time_s.max(voice.playhead.0);
                voice.playhead = (at_s, voice.position_s(at_s), to.into());
            }
            Command::Ramp { voice, parameter: Parameter::Gain, to, .. } => {
                voices.get_mut(&(process, voice)).unwrap().gain = to
            }
            _ => {}
        }
    }
    voices.into_values().collect()
}
