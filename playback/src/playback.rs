//! Keeps a voice for each cue that is sounding.

use std::collections::VecDeque;

use cuecast_shared::bank::Group;
use cuecast_shared::command::{BusId, Command, Parameter, Placement, Source, Start, VoiceId};
use cuecast_shared::cueing::{Cueing, Entrance, Levels};
use cuecast_shared::trace::Decision;
use cuecast_shared::{Context, Decibels, PlayId, Pose};
use rustc_hash::FxHashMap;

use crate::choice::choose;

/// A sound joined part-way rises over this long, since its waveform is not at rest there.
const JOIN_FADE_S: f32 = 0.02;
/// Changes of gain and speed take this long: about a tick, so that a stream of them is smooth.
const RAMP_S: f32 = 0.03;

struct Voice {
    id: VoiceId,
    /// What the cue itself sets.
    own: Levels,
    /// What the play sets on top.
    levels: Levels,
}

/// One client's voices.
#[derive(Default)]
pub struct Playback {
    voices: FxHashMap<PlayId, Voice>,
    started: u64,
    listener: Option<Pose>,
    commands: VecDeque<Command>,
}

impl Playback {
    /// Acts on one instruction from the client.
    pub fn handle(&mut self, context: &mut Context, cueing: Cueing) {
        match cueing {
            Cueing::Enter(play, entrance) => self.enter(context, play, entrance),
            Cueing::Adjust(play, levels) => self.adjust(play, levels),
            Cueing::Move { play, position, teleport, .. } => {
                let voice = self.voices.get(&play).map(|voice| voice.id);
                self.commands.extend(voice.map(|voice| Command::Move {
                    voice,
                    position: position.into(),
                    teleport,
                }));
            }
            Cueing::Cut { play, at_s, fade_s } => {
                let voice = self.voices.remove(&play).map(|voice| voice.id);
                self.commands.extend(voice.map(|voice| Command::Stop { voice, at_s, fade_s }));
            }
            Cueing::Done(play) => drop(self.voices.remove(&play)),
            Cueing::Listener(pose) => {
                self.listener = pose;
                self.commands.push_back(Command::Listener(pose));
            }
        }
    }

    /// Sets the volume of a group, or with `None` of everything.
    pub fn set_volume(&mut self, group: Option<Group>, volume: Decibels) {
        let bus = group.map_or(BusId::MASTER, bus_of);
        self.commands.push_back(Command::BusGain { bus, to: volume.gain(), over_s: RAMP_S });
    }

    /// Chooses between headphone 3D and plain panning.
    pub fn set_headphones(&mut self, on: bool) {
        self.commands.push_back(Command::Headphones(on));
    }

    /// Takes the next command for the mixer.
    pub fn poll_command(&mut self) -> Option<Command> {
        self.commands.pop_front()
    }

    fn enter(&mut self, context: &mut Context, play: PlayId, entrance: Entrance) {
        let Entrance { cue, seed, as_owner, at_s, offset_s, levels, position, .. } = entrance;
        let first_person = as_owner && !cue.owner_sounds.is_empty();
        let takes = if first_person { &cue.owner_sounds } else { &cue.sounds };
        let Some(choice) = choose(&cue, takes, seed) else { return };
        let source_offset_s = offset_s * f64::from(choice.pitch);
        if !cue.looped && source_offset_s >= choice.take.duration_s {
            return;
        }
        let distance_m = position
            .zip(self.listener)
            .map(|(position, pose)| position.distance(pose.position().into()) as f32);
        let played = Decision::Played {
            at_s,
            offset_s,
            distance_m,
            first_person,
            take: choice.index,
            pitch: choice.pitch,
        };
        context.record(play, &cue.name, played);

        // A bank loaded for a server has no samples.
        let Some(clip) = choice.take.clip.clone() else { return };
        self.started += 1;
        let own = Levels { gain: cue.volume.gain(), speed: choice.pitch };
        let voice = Voice { id: VoiceId(self.started), own, levels };
        let placed =
            |position: [f64; 3]| Placement::Placed { position, falloff: cue.attenuation.clone() };
        let start = Start {
            offset_s: source_offset_s,
            fade_in_s: if offset_s > 0.0 { JOIN_FADE_S } else { 0.0 },
            gain: own.gain * levels.gain,
            pitch: own.speed * levels.speed,
            lowpass_hz: cue.lowpass_hz.into_iter().chain(entrance.lowpass_hz).reduce(f32::min),
            placement: position.map(Into::into).map_or(Placement::Flat, placed),
            bus: bus_of(cue.group),
            priority: cue.priority * entrance.threat,
            spread_m: cue.radiation.spread_m,
            ..Start::new(Source::Clip { clip, looped: cue.looped }, at_s)
        };
        self.commands.push_back(Command::Start(voice.id, start));
        self.voices.insert(play, voice);
    }

    fn adjust(&mut self, play: PlayId, levels: Levels) {
        let Some(Voice { id, own, levels: current }) = self.voices.get_mut(&play) else { return };
        let old = std::mem::replace(current, levels);
        let ramp = |parameter: Parameter, to: f32| Command::Ramp {
            voice: *id,
            parameter,
            to,
            over_s: RAMP_S,
        };
        if levels.gain != old.gain {
            self.commands.push_back(ramp(Parameter::Gain, own.gain * levels.gain));
        }
        if levels.speed != old.speed {
            self.commands.push_back(ramp(Parameter::Pitch, own.speed * levels.speed));
        }
    }
}

fn bus_of(group: Group) -> BusId {
    BusId(1 + group as u16)
}
