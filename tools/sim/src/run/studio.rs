//! Renders players' commands to WAV files on worker threads, as the simulation produces them.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::thread::{self, Scope, ScopedJoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded};
use cuecast_assets::Error;

use super::output::unwritable;
use crate::SAMPLE_RATE_HZ;
use crate::speakers::{Speakers, Timed, frames};

/// Batches waiting for each worker. It bounds memory when the simulation runs ahead.
const QUEUE: usize = 32;
const FRAME_BYTES: u32 = 2 * size_of::<f32>() as u32;

/// One player's commands since their last batch.
struct Batch {
    /// The player's place among this worker's.
    tape: usize,
    commands: Vec<Timed>,
    until_s: f64,
}

type Worker<'scope> = ScopedJoinHandle<'scope, Result<(), Error>>;

/// The workers. Each renders a fixed share of the players, so the result does not depend on timing.
pub(super) struct Studio<'scope> {
    workers: Vec<(Sender<Batch>, Worker<'scope>)>,
}

impl<'scope> Studio<'scope> {
    /// Starts one file for each path, running from `origin_s` for exactly `duration_s`.
    pub fn open(
        scope: &'scope Scope<'scope, '_>,
        paths: &[PathBuf],
        origin_s: f64,
        duration_s: f64,
    ) -> Self {
        let count = thread::available_parallelism().map_or(1, NonZero::get).min(paths.len());
        let start = |worker: usize| {
            let paths: Vec<PathBuf> = paths.iter().skip(worker).step_by(count).cloned().collect();
            let (sender, batches) = bounded(QUEUE);
            (sender, scope.spawn(move || work(&paths, origin_s, frames(duration_s), &batches)))
        };
        Self { workers: (0..count).map(start).collect() }
    }

    /// Hands over the commands that the player with the `index`th path was given up to a time.
    /// False if that worker has failed, which [`Self::close`] will report.
    pub fn send(&self, index: usize, commands: Vec<Timed>, until_s: f64) -> bool {
        let count = self.workers.len();
        self.workers[index % count].0.send(Batch { tape: index / count, commands, until_s }).is_ok()
    }

    /// Waits until every file is complete.
    pub fn close(self) -> Result<(), Error> {
        let workers: Vec<_> = self.workers.into_iter().map(|(_, worker)| worker).collect();
        workers.into_iter().try_for_each(|worker| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

fn work(
    paths: &[PathBuf],
    origin_s: f64,
    length: u64,
    batches: &Receiver<Batch>,
) -> Result<(), Error> {
    for path in paths {
        fs::write(path, header(length as u32)).map_err(|error| unwritable(path, &error))?;
    }
    let mut tapes: Vec<Speakers> = paths.iter().map(|_| Speakers::new(origin_s)).collect();
    let (mut samples, mut bytes) = (Vec::new(), Vec::new());
    // A file is open only while it is appended to, so a thousand players need no thousand handles.
    let mut append = |path: &PathBuf, samples: &mut Vec<f32>| {
        bytes.clear();
        bytes.extend(samples.drain(..).flat_map(f32::to_le_bytes));
        let written: io::Result<()> =
            OpenOptions::new().append(true).open(path).and_then(|mut file| file.write_all(&bytes));
        written.map_err(|error| unwritable(path, &error))
    };
    for Batch { tape, commands, until_s } in batches {
        tapes[tape].play(commands, &mut samples);
        tapes[tape].catch_up(until_s, &mut samples);
        append(&paths[tape], &mut samples)?;
    }
    // A run that was abandoned leaves its files short, and they are discarded.
    paths.iter().zip(&mut tapes).try_for_each(|(path, speakers)| {
        speakers.render_to(
            length.min(speakers.frames_rendered() + u64::from(SAMPLE_RATE_HZ)),
            &mut samples,
        );
        append(path, &mut samples)
    })
}

/// The start of a stereo 32-bit float WAV file.
fn header(frames: u32) -> Vec<u8> {
    const IEEE_FLOAT: u16 = 3;
    let data_bytes = frames * FRAME_BYTES;
    let chunk = |name: &[u8; 4], length: u32| [*name, length.to_le_bytes()].concat();
    let body = [
        b"WAVE".to_vec(),
        chunk(b"fmt ", 18),
        [IEEE_FLOAT, 2].map(u16::to_le_bytes).concat(),
        [SAMPLE_RATE_HZ, SAMPLE_RATE_HZ * FRAME_BYTES].map(u32::to_le_bytes).concat(),
        [FRAME_BYTES as u16, 32, 0].map(u16::to_le_bytes).concat(),
        chunk(b"fact", 4),
        frames.to_le_bytes().to_vec(),
        chunk(b"data", data_bytes),
    ]
    .concat();
    [chunk(b"RIFF", body.len() as u32 + data_bytes), body].concat()
}
