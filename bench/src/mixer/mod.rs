//! Moving voices through our mixer and through its peers.

mod game;
mod kira;
mod miniaudio;
mod oddio;
mod openal;
mod ours;
mod quality;
mod scene;

use anyhow::{Context, Result, ensure};
use cuecast_engine::Instructions;
use cuecast_shared::Clip;

use crate::measure::{fastest_rounds, thread_time_ns};
use crate::report::Row;
use openal::{Build, OpenAl};
use ours::Ours;
use scene::{BLOCK_FRAMES, VOICES, Voice, Workload};

/// Each mixer gets as many blocks to a round as take it this long, so that all are equally exposed
/// to whatever else the machine is doing, and work that comes only every few blocks is counted.
const ROUND_NS: f64 = 2e6;
/// As many as an ordinary scene has, and as many as any mixer can be trusted not to thin out.
const FEW_VOICES: usize = 32;

/// A mixer that is playing some voices.
trait Mixer {
    /// Moves every voice, and renders one block of stereo.
    fn block(&mut self, out: &mut [f32]);
    /// How many voices it says that it is mixing.
    fn playing(&self) -> usize;
}

type Started = Result<Box<dyn Mixer>>;
type Contender = (&'static str, fn(Workload, &[Clip], &[Voice]) -> Started);

/// Each with what it adds to a row's name.
const OURS: [Contender; 4] = [
    ("", |w, c, v| Ours::start(w, c, v, Instructions::Avx512)),
    (" avx2", |w, c, v| Ours::start(w, c, v, Instructions::Avx2)),
    (" portable", |w, c, v| Ours::start(w, c, v, Instructions::Portable)),
    (" game", game::start),
];

/// Ours, followed by the peers that can do a workload.
fn contenders(workload: Workload) -> Vec<Contender> {
    let has_newer = Build::Newer.is_installed();
    let (is_panned, is_ambisonic) = (!workload.is_binaural(), workload == Workload::Ambisonic);
    let peers: [(bool, Contender); 7] = [
        (!is_ambisonic, ("OpenAL Soft", |w, c, v| OpenAl::start(Build::System, w, c, v))),
        (has_newer && !is_ambisonic, (NEWER, |w, c, v| OpenAl::start(Build::Newer, w, c, v))),
        (has_newer && is_ambisonic, (NEWER, |w, c, v| OpenAl::start(Build::Ambisonic, w, c, v))),
        (is_panned, ("miniaudio", miniaudio::start)),
        (is_panned, ("miniaudio 0.11.16", miniaudio::start_older)),
        (is_panned, ("oddio", oddio::start)),
        (is_panned, ("kira", kira::start)),
    ];
    OURS.into_iter()
        .chain(peers.into_iter().filter_map(|(can, peer)| can.then_some(peer)))
        .collect()
}

const NEWER: &str = "OpenAL Soft 1.25";

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let clips = scene::clips()?;
    let widest = Instructions::ALL.into_iter().rfind(|set| set.is_available());
    let widest = widest.unwrap_or(Instructions::Portable);
    println!("{VOICES} moving voices, {BLOCK_FRAMES}-frame blocks, {widest:?} kernels");
    let rounds = if quick { 8 } else { 40 };
    let (mut rows, mut further) = (Vec::new(), Vec::new());
    for workload in chosen_workloads()? {
        let (name, voices, all) = (workload.name(), scene::voices(workload), contenders(workload));
        let start_all = |voices: &[Voice]| -> Result<Vec<_>> {
            all.iter().map(|(_, start)| start(workload, &clips, voices)).collect()
        };
        for (contender, start) in &all {
            quality::prove_complete(&voices, |voices| start(workload, &clips, voices))
                .with_context(|| format!("{name}, {contender}"))?;
        }
        let mut mixers = start_all(&voices)?;
        let figures = costs(&mut mixers, VOICES, rounds)?;
        let unit = "ns per voice-frame";
        rows.push(row(name.to_owned(), unit, &all, &figures));
        for ((variant, _), &ours) in OURS.iter().zip(&figures).skip(1) {
            if *variant != " avx2" || Instructions::Avx2.is_available() {
                further.push(Row { ours, ..row(format!("{name}{variant}"), unit, &all, &figures) });
            }
        }
        let worst = worst_blocks(&mut mixers, rounds);
        further.push(row(format!("{name} worst block"), "ms", &all, &worst));
        drop(mixers);
        for count in [FEW_VOICES, 100] {
            let figures = costs(&mut start_all(&voices[..count])?, count, rounds)?;
            further.push(row(format!("{name} {count} voices"), unit, &all, &figures));
        }
        let bytes = all.iter().map(|(_, start)| {
            quality::bytes_per_voice(&voices, |voices| start(workload, &clips, voices))
        });
        let bytes = bytes.collect::<Result<Vec<_>>>()?;
        further.push(row(format!("{name} memory"), "KB per voice", &all, &bytes));
    }
    let all = contenders(Workload::Full);
    let noise = all.iter().map(|&(_, start)| quality::resampling_noise(start));
    let noise = noise.collect::<Result<Vec<_>>>()?;
    further.push(row("resampling noise".to_owned(), "% of a 5 kHz tone", &all, &noise));
    println!("Every voice was found in the output of every mixer.");
    rows.append(&mut further);
    Ok(rows)
}

/// All of them, or the one that `BENCH_WORKLOAD` names.
fn chosen_workloads() -> Result<Vec<Workload>> {
    let Some(name) = std::env::var_os("BENCH_WORKLOAD") else { return Ok(Workload::ALL.into()) };
    let names = Workload::ALL.map(Workload::name).join(", ");
    let chosen = Workload::ALL.into_iter().find(|workload| name == workload.name());
    Ok(vec![chosen.with_context(|| format!("BENCH_WORKLOAD is {name:?}, and not one of {names}"))?])
}

/// A row from a figure for each contender.
fn row(workload: String, unit: &'static str, all: &[Contender], figures: &[f64]) -> Row {
    let named = all.iter().zip(figures).map(|(&(name, _), &figure)| (name, figure));
    Row { workload, unit, ours: figures[0], peers: named.skip(OURS.len()).collect() }
}

/// Each mixer's nanoseconds for a frame of one voice.
fn costs(mixers: &mut [Box<dyn Mixer>], voices: usize, rounds: usize) -> Result<Vec<f64>> {
    let render = |mixer: &mut Box<dyn Mixer>, blocks: usize| {
        let mut out = [0.0; 2 * BLOCK_FRAMES];
        (0..blocks).for_each(|_| mixer.block(&mut out));
    };
    let one_block_ns = fastest_rounds(mixers, 1, |mixer| render(mixer, 1));
    let blocks = one_block_ns.iter().map(|ns| (ROUND_NS / ns).ceil() as usize);
    let mut turns: Vec<_> = mixers.iter_mut().zip(blocks).collect();
    let fastest = fastest_rounds(&mut turns, rounds, |(mixer, blocks)| render(mixer, *blocks));
    ensure!(turns.iter().all(|(mixer, _)| mixer.playing() == voices), "a voice has stopped");
    let frames = turns.iter().map(|(_, blocks)| (voices * blocks * BLOCK_FRAMES) as f64);
    Ok(fastest.iter().zip(frames).map(|(ns, frames)| ns / frames).collect())
}

/// Each mixer's slowest block in milliseconds. They take turns, so each finds its caches cold, as
/// an audio callback does.
fn worst_blocks(mixers: &mut [Box<dyn Mixer>], blocks: usize) -> Vec<f64> {
    let (mut worst, mut out) = (vec![0.0_f64; mixers.len()], [0.0; 2 * BLOCK_FRAMES]);
    for _ in 0..blocks {
        for (mixer, worst) in mixers.iter_mut().zip(&mut worst) {
            let start = thread_time_ns();
            mixer.block(&mut out);
            *worst = worst.max((thread_time_ns() - start) as f64 / 1e6);
        }
    }
    worst
}
