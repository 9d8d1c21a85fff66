//! 1,024 moving voices through our engine and through OpenAL Soft.

mod openal;
mod ours;
mod scene;

use anyhow::{Context, Result, ensure};

use crate::measure::fastest_rounds;
use crate::report::Row;
use openal::OpenAl;
use ours::Ours;
use scene::{BLOCK_FRAMES, VOICES, Voice, Workload};

const PEER: &str = "OpenAL Soft";
const ROUND_BLOCKS: usize = 4;

/// A mixer that is ready to play the scene's clips.
trait Mixer {
    /// Starts the voices. It is called once.
    fn start(&mut self, voices: &[Voice]) -> Result<()>;
    /// Moves every voice, and renders one block of stereo.
    fn block(&mut self, out: &mut [f32]);
    /// How many voices it says that it is mixing.
    fn playing(&self) -> usize;
}

type Make = fn(Workload, &[Vec<f32>]) -> Result<Box<dyn Mixer>>;

const CONTENDERS: [(&str, Make); 3] = [
    ("Cuecast", |workload, clips| Ok(Box::new(Ours::new(workload, clips, false)?))),
    ("portable Cuecast", |workload, clips| Ok(Box::new(Ours::new(workload, clips, true)?))),
    (PEER, |workload, clips| Ok(Box::new(OpenAl::new(workload, clips)?))),
];

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let clips = scene::clips();
    let [version, resampler] = OpenAl::new(Workload::Pan, &clips)?.describe();
    ensure!(resampler == "Cubic", "{PEER} resamples with {resampler}: start this with bench/run");
    println!("{VOICES} moving voices, {BLOCK_FRAMES}-frame blocks, beside OpenAL {version}");

    let (mut rows, mut portable_rows) = (Vec::new(), Vec::new());
    for workload in Workload::ALL {
        let (name, voices) = (workload.name(), scene::voices(workload));
        let mut mixers = Vec::new();
        for (contender, make) in CONTENDERS {
            let start = |voices: &[Voice]| {
                let mut mixer = make(workload, &clips)?;
                mixer.start(voices).map(|()| mixer)
            };
            prove_complete(&voices, start).with_context(|| format!("{contender}, {name}"))?;
            mixers.push(start(&voices)?);
        }
        let costs = fastest_rounds(&mut mixers, if quick { 15 } else { 100 }, |mixer| {
            let mut out = [0.0; 2 * BLOCK_FRAMES];
            (0..ROUND_BLOCKS).for_each(|_| mixer.block(&mut out));
        });
        ensure!(mixers.iter().all(|mixer| mixer.playing() == VOICES), "a voice stopped in {name}");

        let cost = |index: usize| costs[index] / (VOICES * ROUND_BLOCKS * BLOCK_FRAMES) as f64;
        let row = |workload, ours| Row {
            workload,
            unit: "ns per voice-frame",
            ours,
            peers: [(PEER, cost(2))].into(),
        };
        rows.push(row(name.to_owned(), cost(0)));
        portable_rows.push(row(format!("{name} portable"), cost(1)));
    }
    println!("Every voice was found in the output of every mixer.");
    rows.append(&mut portable_rows);
    Ok(rows)
}

/// Checks that the mix of all the voices is the sum of small mixes, which no mixer would thin out.
///
/// The two may differ by a hundredth of the energy of the quietest voice alone, so leaving out any
/// one voice fails.
fn prove_complete(
    voices: &[Voice],
    start: impl Fn(&[Voice]) -> Result<Box<dyn Mixer>>,
) -> Result<()> {
    let render = |voices: &[Voice]| -> Result<Vec<f32>> {
        let mut mixer = start(voices)?;
        let mut out = vec![0.0; 2 * BLOCK_FRAMES * ROUND_BLOCKS];
        out.chunks_mut(2 * BLOCK_FRAMES).for_each(|block| mixer.block(block));
        Ok(out)
    };
    let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let mut difference = render(voices)?;
    for group in voices.chunks(32) {
        difference.iter_mut().zip(render(group)?).for_each(|(all, part)| *all -= part);
    }
    let farthest = [0.0, 4.0, 30.0];
    let mut quietest = voices[0];
    (quietest.position, quietest.muffle) = (farthest, quietest.muffle.and(Some(0.9)));
    let (missing, least) = (energy(&difference), energy(&render(&[quietest])?));
    ensure!(missing < least / 100.0, "the mix is off by {missing:e}, and one voice is {least:e}");
    Ok(())
}
