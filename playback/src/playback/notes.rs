//! Gives the notes of each graph their voices, ahead of time, and keeps them in tune with it.

use std::ops::Bound;

use cuecast_shared::command::{Command, Parameter, Source, Start};
use cuecast_shared::cueing::{Entrance, Levels};
use cuecast_shared::graph::{Cut, Form, Note, Tone};
use cuecast_shared::{Context, Decibels, PlayId};
use glam::DVec3;

use super::Playback;
use super::entering::{JOIN_FADE_S, source_of};
use crate::RAMP_S;
use crate::air::Body;
use crate::fade::Fade;
use crate::performance::{Performance, Sounding};
use crate::voice::{Colour, Pick, Role};

/// Notes are started up to this far ahead, and again when half of it is left. A game that stalls
/// for less than that half leaves no gap.
const AHEAD_S: f64 = 0.6;
/// A cut that a signal could still take back is given to the mixer only this far ahead.
const SURE_S: f64 = 0.1;
/// A note this near its start may have begun in the mixer, and is left where it is.
const IMMINENT_S: f64 = 0.03;
/// A note that has yet to start is moved if it would be out by more than about a sample.
const OUT_S: f64 = 2e-5;
/// A fade waits this long into its note, since a stop at its very start would call it off.
const BEGUN_S: f64 = 2e-4;
/// The most notes that one play has started or sounding. Any more are skipped.
const MAX_NOTES: usize = 256;
/// Notes are numbered from here, where no play is.
const FIRST_KEY: u64 = 1 << 63;

impl Playback {
    /// Moves every graph on.
    pub(super) fn perform(&mut self, context: &Context, elapsed_s: f64) {
        self.senses.follow(self.listener, elapsed_s);
        self.senses.surroundings = self.acoustics.surroundings().0;
        let mut after = Bound::Unbounded;
        while let Some((&play, _)) = self.performances.range((after, Bound::Unbounded)).next() {
            self.perform_one(play, context.now_s, elapsed_s);
            after = Bound::Excluded(play);
        }
    }

    pub(super) fn perform_one(&mut self, play: PlayId, now_s: f64, elapsed_s: f64) {
        let is_held = self.voices.get(&play).is_some_and(|it| it.is_held && !it.is_sealed);
        self.with_performance(play, |playback, performance| {
            let position_s = performance.playhead.position_s(now_s);
            if elapsed_s > 0.0 {
                performance.read(&playback.senses, (position_s, false), elapsed_s);
            }
            let ahead_s = AHEAD_S * f64::from(performance.playhead.speed.min(8.0));
            let from_s = position_s.max(performance.entrance.offset_s);
            if !performance.is_detached && performance.walked_to_s < from_s + ahead_s / 2.0 {
                playback.walk(play, performance, (from_s, from_s + ahead_s), now_s);
            }
            let mut notes = std::mem::take(&mut performance.notes);
            notes.retain_mut(|note| playback.tend(performance, note, is_held, now_s));
            performance.notes = notes;
        });
        if self
            .performances
            .get(&play)
            .and_then(Option::as_ref)
            .is_some_and(|it| it.is_detached && it.notes.is_empty())
        {
            self.performances.remove(&play);
        }
    }

    /// Lends out a play's performance, if it has one.
    fn with_performance(&mut self, play: PlayId, act: impl FnOnce(&mut Self, &mut Performance)) {
        let Some(mut performance) = self.performances.get_mut(&play).and_then(Option::take) else {
            return;
        };
        act(self, &mut performance);
        self.performances.insert(play, Some(performance));
    }

    /// Brings the notes that have voices into line with those of a stretch.
    fn walk(
        &mut self,
        play: PlayId,
        performance: &mut Performance,
        (from_s, to_s): (f64, f64),
        now_s: f64,
    ) {
        let mut notes = std::mem::take(&mut performance.notes);
        notes.iter_mut().for_each(|it| it.is_current = false);
        performance.score().notes(from_s..to_s, &mut |note| {
            let known = notes.iter().position(|it| it.note.id == note.id);
            if let Some(known) = known.map(|index| &mut notes[index]) {
                let is_movable = known.at_s > now_s + IMMINENT_S;
                if !is_movable || (performance.time_s(note.from_s) - known.at_s).abs() < OUT_S {
                    return (known.note, known.is_current) = (*note, true);
                }
            }
            if notes.len() < MAX_NOTES {
                notes.push(self.start_note(play, performance, note, (from_s, now_s)));
            }
        });
        // What has begun and will end by itself is left to, since only its past may be forgotten.
        notes.retain(|it| {
            let stays = it.is_current
                || it.at_s <= now_s + IMMINENT_S && (it.note.end_s.is_finite() || it.cut.is_some());
            if !stays {
                self.stop(it.key, now_s, JOIN_FADE_S);
            }
            stays
        });
        (performance.notes, performance.walked_to_s) = (notes, to_s);
    }

    /// Starts a note at its time, or from `position_s` if that has passed.
    fn start_note(
        &mut self,
        play: PlayId,
        performance: &Performance,
        note: &Note,
        (position_s, now_s): (f64, f64),
    ) -> Sounding {
        let Entrance { ref cue, as_owner, .. } = performance.entrance;
        // Less than a sample in is rounding, and the attack must not be faded for it.
        let is_joined = position_s > note.from_s + 1e-5;
        let from_s = if is_joined { position_s } else { note.from_s };
        let (take, source) = match performance.graph().nodes[usize::from(note.leaf)].form {
            Form::Take { index, looped } => {
                (index.into(), source_of(cue, &cue.takes_for(as_owner)[usize::from(index)], looped))
            }
            Form::Synth(_, ref clip) => {
                (usize::MAX, clip.clone().map(|clip| Source::Clip { clip, looped: true }))
            }
            _ => (usize::MAX, None),
        };
        let [rise_from_s, rise_s] = note.rise_s;
        let speed = f64::from(performance.playhead.speed);
        let (is_rising, fade_in_s) = match is_joined || rise_from_s < note.from_s {
            true => (from_s < rise_from_s + rise_s, if is_joined { JOIN_FADE_S } else { 0.0 }),
            false => (false, (rise_s / speed) as f32),
        };
        let is_mid_wave = from_s > note.start_s + 1e-5;
        let anchor = self.listener.filter(|_| note.offset.is_some()).map(|it| it.position().into());
        let at_s = performance.time_s(from_s);
        let key = PlayId(FIRST_KEY + self.started);
        let mut sounding = Sounding {
            note: *note,
            key,
            at_s,
            anchor,
            told: Tone::PLAIN,
            is_rising,
            cut: None,
            is_current: true,
        };
        let tone = tone_of(performance, &sounding, from_s);

        let pick = Pick {
            first_person: as_owner && cue.has_first_person(),
            take,
            duration_s: (note.end_s - note.start_s) * f64::from(note.tone.pitch),
        };
        let mut voice = self.voice(&performance.entrance, (Role::Note, pick, 1.0), now_s);
        (voice.at_s, voice.playhead.at_s) = (at_s, at_s);
        voice.playhead.offset_s = (from_s - note.start_s) * f64::from(note.tone.pitch);
        (voice.own, voice.body) = (colour_of(performance, &tone), body_of(performance, &sounding));
        (voice.level, voice.level_due_s) = (performance.level, now_s);
        voice.shape.take_if(|_| note.offset.is_some());
        self.acoustics.admit(&mut voice);
        voice.is_held = self.voices.get(&play).is_some_and(|it| it.is_held && !it.is_sealed);
        let start = source.map(|source| Start {
            fade_in_s: fade_in_s.max(if is_mid_wave { 0.002 } else { 0.0 }),
            highpass_hz: Some(tone.highpass_hz).filter(|&hz| hz > 0.0),
            pan: tone.pan,
            ..Start::new(source, at_s)
        });
        self.launch(play, &mut voice, start, now_s);
        self.voices.insert(key, voice);
        sounding.told = Tone { sends_db: Tone::PLAIN.sends_db, ..tone };
        self.tune(performance, &mut sounding, tone, 0.0);
        sounding
    }

    /// Keeps a note's voice up to date. False once there is no more to do for it.
    fn tend(
        &mut self,
        performance: &Performance,
        sounding: &mut Sounding,
        is_held: bool,
        now_s: f64,
    ) -> bool {
        let position_s = performance.playhead.position_s(now_s);
        let Some(voice) = self.voices.get_mut(&sounding.key) else {
            return position_s < sounding.note.until_s();
        };
        let is_due = |cut: &Cut| {
            performance.time_s(cut.at_s) <= now_s + if cut.is_firm { AHEAD_S } else { SURE_S }
        };
        if let Some(cut) = sounding
            .note
            .cut
            .filter(is_due)
            .filter(|&cut| sounding.cut.is_none_or(|it| cut.end_s() < it.end_s()))
        {
            let at_s = performance.time_s(cut.at_s).max(now_s).max(sounding.at_s + BEGUN_S);
            voice.stop(
                at_s,
                (performance.time_s(cut.end_s()) - at_s).max(0.0) as f32,
                &mut self.commands,
            );
            sounding.cut = Some(cut);
        }
        let has_run_out = voice.playhead.position_s(now_s) >= voice.pick.duration_s;
        if has_run_out || sounding.cut.is_some_and(|cut| cut.end_s() <= position_s) {
            self.voices.remove(&sounding.key);
            // Or a walk would find it again, if a curve has hurried it.
            return sounding.cut.is_none() && position_s < sounding.note.until_s();
        }
        let was_held = std::mem::replace(&mut voice.is_held, is_held);
        if sounding.note.moves() || sounding.is_rising || was_held != is_held {
            // A ramp takes a moment, so it is aimed at where the tone will then be.
            let soon_s = position_s + f64::from(RAMP_S * performance.playhead.speed);
            let tone = tone_of(performance, sounding, soon_s.max(sounding.note.from_s));
            sounding.is_rising &= sounding.note.risen(soon_s) < 1.0;
            self.change(sounding.key, now_s, |voice| voice.own = colour_of(performance, &tone));
            self.tune(performance, sounding, tone, RAMP_S);
        }
        true
    }

    /// Tells the mixer of the parts of a tone that a voice's colour lacks.
    fn tune(
        &mut self,
        performance: &Performance,
        sounding: &mut Sounding,
        tone: Tone,
        over_s: f32,
    ) {
        let (told, Some(voice)) =
            (std::mem::replace(&mut sounding.told, tone), self.voices.get(&sounding.key))
        else {
            return;
        };
        let own = [
            (Parameter::Pan, told.pan, tone.pan),
            (Parameter::HighpassHz, told.highpass_hz, tone.highpass_hz),
        ];
        let sends =
            performance.entrance.cue.sends.iter().enumerate().map(|(index, &(group, db))| {
                let [from, to] = [told, tone].map(|it| Decibels(db + it.sends_db[index]).gain());
                (Parameter::Send(self.desk.bus(group)), from, to)
            });
        for (parameter, _, to) in own.into_iter().chain(sends).filter(|(_, from, to)| from != to) {
            voice.ramp(parameter, to, over_s, &mut self.commands);
        }
    }

    pub(super) fn move_notes(&mut self, play: PlayId, teleport: bool) {
        let Some(Body { position, motion, ear }) = self.voices.get(&play).and_then(|it| it.body)
        else {
            return;
        };
        self.with_performance(play, |playback, performance| {
            let entrance = &mut performance.entrance;
            (entrance.position, entrance.motion, entrance.ear) = (Some(position), motion, ear);
            for sounding in &performance.notes {
                let Some(voice) = playback.voices.get_mut(&sounding.key) else { continue };
                voice.body = body_of(performance, sounding);
                let moved = |body: Body| Command::Move {
                    voice: voice.id,
                    position: body.position.into(),
                    teleport,
                };
                playback.commands.extend(voice.body.map(moved));
            }
        });
    }

    pub(super) fn adjust_notes(&mut self, play: PlayId, levels: Levels, now_s: f64) {
        self.with_performance(play, |playback, performance| {
            let old = std::mem::replace(&mut performance.entrance.levels, levels);
            if (old.gain, old.settles_at_s) != (levels.gain, levels.settles_at_s) {
                let gains = [performance.level.at(now_s), levels.gain];
                performance.level = Fade::line(gains, now_s, levels.settles_at_s);
            }
            if old.speed != levels.speed {
                performance.playhead.set_speed(now_s, levels.speed);
                performance.walked_to_s = f64::NEG_INFINITY;
            }
            for sounding in &performance.notes {
                playback.change(sounding.key, now_s, |voice| voice.set_levels(levels, now_s));
            }
        });
    }

    /// Ends a graph as its play is stopped: its notes are released or ring out, and its outros play.
    pub(super) fn release(&mut self, context: &Context, play: PlayId, at_s: f64, fade_s: f32) {
        let now_s = context.now_s;
        self.with_performance(play, |playback, performance| {
            let (stop_s, speed) =
                (performance.playhead.position_s(at_s), f64::from(performance.playhead.speed));
            let mut notes = std::mem::take(&mut performance.notes);
            for Sounding { note, key, cut, .. } in &mut notes {
                if note.from_s >= stop_s {
                    playback.stop(*key, now_s, 0.0);
                } else if !note.rings_out {
                    let fade_s = note.release_s.max(f64::from(fade_s) * speed);
                    let release = Cut { at_s: stop_s, fade_s, is_firm: true };
                    note.cut = cut.filter(|it| it.end_s() < release.end_s()).or(Some(release));
                }
            }
            if performance.entrance.levels.gain > 0.0 {
                performance.score().outro(stop_s, &mut |note| {
                    if notes.len() < MAX_NOTES {
                        notes.push(playback.start_note(play, performance, note, (stop_s, now_s)));
                    }
                });
            }
            performance.notes = notes;
        });
        self.detach(play, now_s);
    }

    /// Leaves a graph's notes to end by themselves, under a number that no play will have.
    pub(super) fn detach(&mut self, play: PlayId, now_s: f64) {
        let Some(mut performance) = self.performances.remove(&play).flatten() else { return };
        performance.is_detached = true;
        self.started += 1;
        let key = PlayId(FIRST_KEY + self.started);
        self.performances.insert(key, Some(performance));
        self.perform_one(key, now_s, 0.0);
    }
}

fn tone_of(performance: &Performance, sounding: &Sounding, position_s: f64) -> Tone {
    let tone = sounding.note.tone_at(performance.graph(), position_s, &performance.values);
    let risen = if sounding.is_rising { sounding.note.risen(position_s) } else { 1.0 };
    Tone { gain: tone.gain * risen, pitch: tone.pitch.clamp(0.0625, 16.0), ..tone }
}

fn colour_of(performance: &Performance, tone: &Tone) -> Colour {
    let cue = &performance.entrance.cue;
    let cutoff_hz = cue.lowpass_hz.map_or(tone.lowpass_hz, |hz| hz.min(tone.lowpass_hz));
    Colour { gain: cue.volume.gain() * tone.gain, speed: tone.pitch, cutoff_hz }
}

fn body_of(performance: &Performance, sounding: &Sounding) -> Option<Body> {
    let (Entrance { position, motion, ear, .. }, note) = (&performance.entrance, &sounding.note);
    let offset =
        note.offset.unwrap_or_default() + motion.forward.unwrap_or_default() * note.ahead_m;
    let position = position.or(sounding.anchor)? + DVec3::from(offset);
    Some(Body { position, motion: *motion, ear: *ear })
}
