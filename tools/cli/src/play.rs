//! `cuecast play`.

use std::error::Error;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use cuecast::{Bank, Cuecast, DeviceState, Emitter, EmitterId, Output, Setup};

use crate::{Outcome, print};

const RATE_HZ: u32 = 48_000;
const TICK: Duration = Duration::from_millis(10);
const TICK_FRAMES: usize = 480;
const SOURCE: EmitterId = EmitterId(1);
const LAP_S: f64 = 4.0;
const LOOP_S: f64 = 8.0;
/// Room after a one-shot for the tails of its effects.
const TAIL_S: f64 = 1.0;
/// An hour, which is well inside what a WAV can hold.
const LONGEST_S: f64 = 3600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The bank, as TOML or packed
    bank: PathBuf,
    /// The cue's name
    cue: String,
    /// Move a spatial cue round the listener at this distance, once in 4 s
    #[arg(long, value_name = "METRES", value_parser = positive)]
    circle: Option<f64>,
    /// Use headphone 3D in place of panning
    #[arg(long)]
    headphones: bool,
    /// How long to listen, up to 3600 [default: the cue's length and 1 s, or 8 s for a loop]
    #[arg(long, value_parser = positive)]
    seconds: Option<f64>,
    /// Write a WAV file, and leave the sound device alone
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number| number > 0.0 && number <= LONGEST_S);
    number.ok_or("must be above 0 and at most 3600")
}

pub fn run(arguments: Arguments) -> Outcome {
    let bank = Bank::load(&arguments.bank)?;
    let output = match arguments.out {
        Some(_) => Output::Offline { rate_hz: RATE_HZ, channels: 2 },
        None => Output::Device,
    };
    let mut audition = Audition::start(&bank, output, &arguments)?;
    let length_s = bank.length_s(&arguments.cue).filter(|length_s| length_s.is_finite());
    let own_s = length_s.map_or(LOOP_S, |length_s| (length_s + TAIL_S).min(LONGEST_S));
    let length = Duration::from_secs_f64(arguments.seconds.unwrap_or(own_s));
    match &arguments.out {
        Some(path) => {
            audition
                .record(length, path)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            print(&format!("Wrote {:.2} s to {}\n", length.as_secs_f64(), path.display()));
        }
        None => audition.listen(length)?,
    }
    Ok(ExitCode::SUCCESS)
}

struct Audition {
    audio: Cuecast,
    circle_m: Option<f64>,
}

impl Audition {
    fn start(bank: &Bank, output: Output, arguments: &Arguments) -> Result<Self, Box<dyn Error>> {
        let name = &arguments.cue;
        let mut audio = Setup::new(bank).output(output).solo();
        let mut settings = audio.settings();
        settings.headphones = arguments.headphones;
        audio.set_settings(settings);
        audio.set_listener([0.0; 3]);
        audio.spawn(SOURCE, Emitter::at([0.0, 0.0, -arguments.circle.unwrap_or(1.0)]));
        audio.update(Duration::ZERO);
        match (bank.local(name), bank.global(name), arguments.circle) {
            (Ok(cue), _, None) => audio.play(cue),
            (_, Ok(cue), None) => audio.play(cue),
            _ => audio.play(bank.spatial(name)?.on(SOURCE)),
        };
        Ok(Self { audio, circle_m: arguments.circle })
    }

    fn update(&mut self, now: Duration) {
        if let Some(radius_m) = self.circle_m {
            let (right, ahead) = (TAU * now.as_secs_f64() / LAP_S).sin_cos();
            self.audio.move_emitter(SOURCE, [radius_m * right, 0.0, -radius_m * ahead]);
        }
        self.audio.update(now);
    }

    fn listen(&mut self, length: Duration) -> Result<(), String> {
        let began = Instant::now();
        let mut opened = began;
        while opened.elapsed() < length {
            match self.audio.device_state() {
                DeviceState::Opening => opened = Instant::now(),
                DeviceState::Unavailable(reason) => {
                    return Err(format!("{reason}\nhelp: `--out FILE` writes a WAV instead"));
                }
                _ => {}
            }
            self.update(began.elapsed());
            std::thread::sleep(TICK);
        }
        self.explain_silence()
    }

    /// The file is made aside, so a failure leaves an earlier one as it was.
    fn record(&mut self, length: Duration, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut renderer = self.audio.take_renderer().ok_or("there is no renderer")?;
        let draft = PathBuf::from(format!("{}.part", path.display()));
        let mut write = || -> Result<(), Box<dyn Error>> {
            let sample_format = hound::SampleFormat::Float;
            let spec = hound::WavSpec {
                channels: 2,
                sample_rate: RATE_HZ,
                bits_per_sample: 32,
                sample_format,
            };
            let mut writer = hound::WavWriter::create(&draft, spec)?;
            let frames = (length.as_secs_f64() * f64::from(RATE_HZ)).round() as usize;
            for (tick, first) in (2..).zip((0..frames).step_by(TICK_FRAMES)) {
                self.update(TICK * tick);
                let block = &mut [0.0; 2 * TICK_FRAMES][..2 * TICK_FRAMES.min(frames - first)];
                renderer.render(block);
                block.iter().try_for_each(|&sample| writer.write_sample(sample))?;
            }
            writer.finalize()?;
            self.explain_silence()?;
            Ok(std::fs::rename(&draft, path)?)
        };
        write().inspect_err(|_| drop(std::fs::remove_file(&draft)))
    }

    fn explain_silence(&self) -> Result<(), String> {
        let counters = self.audio.counters();
        match counters.reasons().next() {
            Some((reason, _)) if counters.played == 0 => Err(format!("it did not play: {reason}")),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::Command;

    /// Auditions a steady level that loops, and returns the frames.
    fn play(cue: &str, options: &[&str]) -> Result<Vec<[f32; 2]>, String> {
        let folder = tempfile::tempdir().unwrap();
        let [bank, sound, out] = ["bank.toml", "hum.wav", "out.wav"]
            .map(|name| folder.path().join(name).display().to_string());
        let sample_format = hound::SampleFormat::Float;
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: RATE_HZ,
            bits_per_sample: 32,
            sample_format,
        };
        let mut writer = hound::WavWriter::create(sound, spec).unwrap();
        (0..4800).for_each(|_| writer.write_sample(0.5).unwrap());
        writer.finalize().unwrap();
        let cues = "cue.hum = { kind = 'spatial', sounds = 'hum.wav', loop = true }
                    cue.click = { kind = 'local', sounds = 'hum.wav' }";
        std::fs::write(&bank, format!("format = 1\n{cues}")).unwrap();
        let line = [&["cuecast", "play", &bank, cue, "--out", &out], options].concat();
        let Command::Play(arguments) = Command::parse_from(line) else { unreachable!() };
        run(arguments).map_err(|error| error.to_string())?;
        let samples = hound::WavReader::open(out).unwrap().into_samples().map(Result::unwrap);
        Ok(samples.collect::<Vec<f32>>().as_chunks().0.to_vec())
    }

    #[test]
    fn a_circling_cue_passes_the_right_ear_and_then_the_left() {
        let frames = play("hum", &["--circle", "3", "--seconds", "4"]).unwrap();
        let ([left, right], later) = (frames[48_000], frames[144_000]);
        assert!(frames.len() == 192_000 && right > 5.0 * left && later[0] > 5.0 * later[1]);
    }

    #[test]
    fn a_one_shot_plays_whole_and_mistakes_are_explained() {
        let frames = play("click", &[]).unwrap();
        assert_eq!(
            (frames.len(), frames.iter().filter(|&&it| it == [0.5; 2]).count()),
            (52_800, 4800)
        );
        assert!(play("clock", &[]).unwrap_err().contains("`click`"));
        assert!(play("click", &["--circle", "3"]).unwrap_err().contains("is local"));
        assert!(play("hum", &["--circle", "300"]).unwrap_err().contains("out of range"));
    }
}
