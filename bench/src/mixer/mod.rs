//! 1,024 moving voices through our engine and through OpenAL Soft.

mod openal;
mod ours;
mod scene;

use anyhow::{Context, Result, ensure};
use cuecast_shared::Clip;

use crate::measure::fastest_rounds;
use crate::report::Row;
use openal::OpenAl;
use ours::Ours;
use scene::{BLOCK_FRAMES, VOICES, Voice, Workload};

const PEER: &str = "OpenAL Soft";
const ROUND_BLOCKS: usize = 4;
/// As many as an ordinary scene has, and as many as any mixer can be trusted not to thin out.
const FEW_VOICES: usize = 32;

/// A mixer that is ready to play the scene's clips.
trait Mixer {
    /// Starts the voices. It is called once.
    fn start(&mut self, voices: &[Voice]) -> Result<()>;
    /// Moves every voice, and renders one block of stereo.
    fn block(&mut self, out: &mut [f32]);
    /// How many voices it says that it is mixing.
    fn playing(&self) -> usize;
}

type Make = fn(Workload, &[Clip]) -> Result<Box<dyn Mixer>>;

const CONTENDERS: [(&str, Make); 3] = [
    ("Cuecast", |workload, clips| Ok(Box::new(Ours::new(workload, clips, false)))),
    ("portable Cuecast", |workload, clips| Ok(Box::new(Ours::new(workload, clips, true)))),
    (PEER, |workload, clips| Ok(Box::new(OpenAl::new(workload, clips)?))),
];

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let clips = scene::clips()?;
    let [version, resampler] = OpenAl::new(Workload::Pan, &clips)?.describe();
    ensure!(resampler == "Cubic", "{PEER} resamples with {resampler}: start this with bench/run");
    println!("{VOICES} moving voices, {BLOCK_FRAMES}-frame blocks, beside OpenAL {version}");

    let rounds = if quick { 15 } else { 100 };
    let (mut rows, mut further_rows) = (Vec::new(), Vec::new());
    for workload in Workload::ALL {
        let (name, voices) = (workload.name(), scene::voices(workload));
        for (contender, make) in CONTENDERS {
            prove_complete(&voices, |voices| start(make, workload, &clips, voices))
                .with_context(|| format!("{contender}, {name}"))?;
        }
        let [ours, portable, peer] = costs(workload, &clips, &voices, rounds)?;
        rows.push(row(name.to_owned(), ours, peer));
        further_rows.push(row(format!("{name} portable"), portable, peer));
        let [ours, _, peer] = costs(workload, &clips, &voices[..FEW_VOICES], rounds)?;
        further_rows.push(row(format!("{name} {FEW_VOICES} voices"), ours, peer));
    }
    let [ours, _, peer] = costs(Workload::Pan, &clips, &[], rounds)?;
    further_rows.push(Row { unit: "ns per frame", ..row("idle".to_owned(), ours, peer) });
    println!("Every voice was found in the output of every mixer.");
    rows.append(&mut further_rows);
    Ok(rows)
}

fn row(workload: String, ours: f64, peer: f64) -> Row {
    Row { workload, unit: "ns per voice-frame", ours, peers: [(PEER, peer)].into() }
}

fn start(
    make: Make,
    workload: Workload,
    clips: &[Clip],
    voices: &[Voice],
) -> Result<Box<dyn Mixer>> {
    let mut mixer = make(workload, clips)?;
    mixer.start(voices)?;
    Ok(mixer)
}

/// Each contender's nanoseconds for a frame of one voice, or for a frame of silence.
fn costs(workload: Workload, clips: &[Clip], voices: &[Voice], rounds: usize) -> Result<[f64; 3]> {
    let mixers = CONTENDERS.iter().map(|&(_, make)| start(make, workload, clips, voices));
    let mut mixers = mixers.collect::<Result<Vec<_>>>()?;
    // A small mix gets more blocks, so that a round is long enough to time.
    let blocks = ROUND_BLOCKS * VOICES / voices.len().max(FEW_VOICES);
    let fastest = fastest_rounds(&mut mixers, rounds, |mixer| {
        let mut out = [0.0; 2 * BLOCK_FRAMES];
        (0..blocks).for_each(|_| mixer.block(&mut out));
    });
    ensure!(mixers.iter().all(|mixer| mixer.playing() == voices.len()), "a voice has stopped");
    let voice_frames = voices.len().max(1) * blocks * BLOCK_FRAMES;
    Ok(std::array::from_fn(|index| fastest[index] / voice_frames as f64))
}

/// Checks that the mix of all the voices is the sum of small mixes, which no mixer would thin out.
///
/// The two may differ by a hundredth of the energy of one voice at its farthest and dullest, so
/// leaving out any one voice fails.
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
    for group in voices.chunks(FEW_VOICES) {
        difference.iter_mut().zip(render(group)?).for_each(|(all, part)| *all -= part);
    }
    let farthest = [0.0, 4.0, 30.0];
    let mut quietest = voices[0];
    (quietest.position, quietest.muffle) = (farthest, quietest.muffle.and(Some(0.9)));
    let (missing, least) = (energy(&difference), energy(&render(&[quietest])?));
    ensure!(missing < least / 100.0, "the mix is off by {missing:e}, and one voice is {least:e}");
    Ok(())
}
