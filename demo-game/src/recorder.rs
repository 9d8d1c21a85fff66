//! Saves what each player in this process heard, each machine's trace, and a report on them all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cuecast::{Output, PlayerId, Renderer, trace};
use cuecast_report::Match;
use hound::{SampleFormat, WavSpec, WavWriter};

use crate::audio::{GENERATOR, JEEP, body};
use crate::game::Player;
use crate::net::{Machine, Session};
use crate::synth::SAMPLE_RATE;
use crate::{Error, say};

const CHANNELS: usize = 2;
/// The mixer is kept this far behind the game, so that every sound starts on its exact frame.
const BEHIND_FRAMES: u64 = 256;
/// A WAV ends here, well short of the 4 GiB that it can hold.
const LONGEST: Duration = Duration::from_secs(3600);

/// The output for a player who is to be recorded.
pub const OUTPUT: Output = Output::Offline { rate_hz: SAMPLE_RATE, channels: CHANNELS };

/// One player's sound, on its way to a file.
struct Tape {
    renderer: Renderer,
    path: PathBuf,
    file: WavWriter<BufWriter<File>>,
}

/// One machine's files.
struct Track {
    trace: trace::Writer,
    named: HashSet<PlayerId>,
    tape: Option<Tape>,
}

/// Writes `NAME.trace.jsonl` for each machine of a session, and `NAME.wav` for each that was given
/// [`OUTPUT`].
pub struct Recorder {
    folder: PathBuf,
    tracks: Vec<Track>,
    began: Option<Duration>,
}

impl Recorder {
    /// Starts the files, in place of an earlier match's. Every player must be there already.
    pub fn start(folder: &Path, session: &mut Session) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(|cause| unwritable(folder, cause))?;
        if session.server().is_some() {
            forget_earlier_match(folder)?;
        }
        let tracks = session.machines().map(|machine| Track::start(folder, machine));
        Ok(Self {
            folder: folder.to_owned(),
            tracks: tracks.collect::<Result<_, _>>()?,
            began: None,
        })
    }

    /// After each tick.
    pub fn record(&mut self, now: Duration, session: &mut Session) -> Result<(), Error> {
        let length = (now - *self.began.get_or_insert(now)).min(LONGEST);
        let frames = (length.as_secs_f64() * f64::from(SAMPLE_RATE)) as u64;
        for (track, machine) in self.tracks.iter_mut().zip(session.machines()) {
            track.trace(machine)?;
            if let Some(tape) = &mut track.tape {
                let written = tape.run_to(frames.saturating_sub(BEHIND_FRAMES));
                written.map_err(|cause| unwritable(&tape.path, io::Error::other(cause)))?;
            }
        }
        Ok(())
    }

    /// Closes the files and writes the report, and says where they are.
    pub fn finish(self) -> Result<(), Error> {
        for Track { trace, tape, .. } in self.tracks {
            trace.finish()?;
            if let Some(Tape { path, file, .. }) = tape {
                file.finalize().map_err(|cause| unwritable(&path, io::Error::other(cause)))?;
                say!("wrote {}", path.display());
            }
        }
        let report = self.folder.join("report.html");
        Match::read(&[&self.folder])?.write_report(&report)?;
        say!("wrote {}", report.display());
        Ok(())
    }
}

impl Track {
    fn start(folder: &Path, machine: &mut Machine) -> Result<Self, Error> {
        let (trace, sound) = paths(folder, &machine.name);
        let mut trace = trace::Writer::create(trace, &machine.name)?;
        trace.name_emitter(JEEP, "jeep")?;
        trace.name_emitter(GENERATOR, "generator")?;
        let tape = machine.audio.inspect().take_renderer().map(|it| Tape::start(sound, it));
        Ok(Self { trace, named: HashSet::new(), tape: tape.transpose()? })
    }

    fn trace(&mut self, machine: &mut Machine) -> Result<(), cuecast::Error> {
        for player in machine.world.players.iter().filter(|it| self.named.insert(it.id)) {
            self.trace.name_player(player.id, player.name())?;
            self.trace.name_emitter(body(player.id), player.name())?;
        }
        // The overlay wants the records too, so the machine has taken them already.
        machine.records.iter().try_for_each(|record| self.trace.write(record))?;
        self.trace.save(machine.audio.inspect())
    }
}

impl Tape {
    fn start(path: PathBuf, renderer: Renderer) -> Result<Self, Error> {
        let spec = WavSpec {
            channels: CHANNELS as u16,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        match WavWriter::create(&path, spec) {
            Ok(file) => Ok(Self { renderer, path, file }),
            Err(cause) => Err(unwritable(&path, io::Error::other(cause))),
        }
    }

    fn run_to(&mut self, frame: u64) -> hound::Result<()> {
        let before = u64::from(self.file.duration());
        let mut samples = vec![0.0; frame.saturating_sub(before) as usize * CHANNELS];
        self.renderer.render(&mut samples);
        for sample in samples {
            self.file.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
        }
        // Once a second, so that the file of a process that is killed still opens.
        let is_new_second = before / u64::from(SAMPLE_RATE) < frame / u64::from(SAMPLE_RATE);
        if is_new_second { self.file.flush() } else { Ok(()) }
    }
}

/// Removes the recordings of a match with other players, which the report would mix into this one.
fn forget_earlier_match(folder: &Path) -> Result<(), Error> {
    for name in Player::NAMES.into_iter().chain([Session::SERVER, Session::GUEST]) {
        let (trace, sound) = paths(folder, name);
        if trace.is_file() {
            for path in [trace, sound].iter().filter(|path| path.is_file()) {
                fs::remove_file(path).map_err(|cause| unwritable(path, cause))?;
            }
        }
    }
    Ok(())
}

/// Where a machine's trace and sound go.
fn paths(folder: &Path, name: &str) -> (PathBuf, PathBuf) {
    (folder.join(format!("{name}.trace.jsonl")), folder.join(format!("{name}.wav")))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::Unwritable { path: path.to_owned(), cause }
}
