//! Sound files as tools really write them.
#![cfg(feature = "decode")]

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuecast_assets::{Error, read_take};
use cuecast_shared::{Clip, hash};
use tracing::{Event, Level, Metadata, span};

const FIXTURES: [&str; 8] = [
    "rf64.wav",
    "tone.aiff",
    "ima-adpcm.wav",
    "ms-adpcm.wav",
    "u-law.wav",
    "tagged.mp3",
    "tagged.ogg",
    "tagged.flac",
];

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

struct Warnings(Arc<AtomicUsize>);

impl tracing::Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() == Level::WARN
    }
    fn event(&self, _: &Event<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

/// Loads bytes under a `.wav` name whatever they are, and counts the warnings.
fn load(bytes: &[u8]) -> Result<(Clip, usize), Error> {
    let folder = tempfile::tempdir().unwrap();
    let (path, warnings) = (folder.path().join("sound.wav"), Arc::new(AtomicUsize::new(0)));
    fs::write(&path, bytes).unwrap();
    let subscriber = Warnings(warnings.clone());
    let clip =
        tracing::subscriber::with_default(subscriber, || read_take(&path, false))?.clip.unwrap();
    Ok((clip, warnings.load(Ordering::Relaxed)))
}

fn tone(frame: usize, rate_hz: u32) -> f64 {
    0.5 * (TAU * 440.0 * frame as f64 / f64::from(rate_hz)).sin()
}

fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// The fixtures' tone as a WAV, with an extensible header if it has over two channels.
fn wav(rate_hz: u32, channels: u16, bits: u16, float: bool, before_data: &[u8]) -> Vec<u8> {
    let encode = |sample: f64| match (bits, float) {
        (32, true) => (sample as f32).to_le_bytes().to_vec(),
        (64, true) => sample.to_le_bytes().to_vec(),
        (8, _) => vec![(sample * 128.0 + 128.5) as u8],
        _ => ((sample * 2f64.powi(31)) as i32).to_le_bytes()[4 - usize::from(bits / 8)..].to_vec(),
    };
    let frames = (0..rate_hz as usize / 4).map(|frame| encode(tone(frame, rate_hz)));
    let data: Vec<u8> = frames.flat_map(|frame| frame.repeat(channels.into())).collect();
    let (codec, block) = (if float { 3 } else { 1 }, channels * bits / 8);
    let halves = |number: u32| [number as u16, (number >> 16) as u16];
    let mut format = vec![if channels > 2 { 0xfffe } else { codec }, channels];
    format.extend([halves(rate_hz), halves(rate_hz * u32::from(block)), [block, bits]].concat());
    if channels > 2 {
        format.extend([22, bits, 0, 0, codec, 0, 0, 0x10, 0x80, 0xaa00, 0x3800, 0x719b]);
    }
    let format: Vec<u8> = format.into_iter().flat_map(u16::to_le_bytes).collect();
    let chunks = [&b"WAVE"[..], &chunk(b"fmt ", &format), before_data, &chunk(b"data", &data)];
    chunk(b"RIFF", &chunks.concat())
}

#[track_caller]
fn assert_is_the_tone(bytes: &[u8], channels: usize, name: &str) {
    let (clip, warnings) = load(bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
    let shape = (clip.rate_hz(), clip.frames(), clip.channels(), warnings);
    assert_eq!(shape, (48_000.0, 12_000, channels, 0), "{name}");
    let samples = clip.channel(channels - 1).iter().enumerate();
    let squares = samples.map(|(frame, &got)| (f64::from(got) - tone(frame, 48_000)).powi(2));
    let error = (squares.sum::<f64>() / 12_000.0).sqrt();
    assert!(error < 0.03, "{name} is off by {error}");
}

#[test]
fn every_format_keeps_its_length_pitch_level_and_onset_under_a_wrong_extension() {
    for name in FIXTURES {
        assert_is_the_tone(&fixture(name), 1, name);
    }
}

#[test]
fn a_wav_plays_whichever_way_its_header_names_the_codec() {
    // These encoders round the length up to whole blocks.
    for name in ["extensible-a-law.wav", "extensible-adpcm.wav", "mp3.wav"] {
        let (clip, warnings) = load(&fixture(name)).unwrap();
        let middle = &clip.channel(0)[4800..9600];
        let rises = middle.windows(2).filter(|it| it[0] < 0.01 && it[1] >= 0.01).count();
        assert!((12_000..15_000).contains(&clip.frames()) && (43..=45).contains(&rises), "{name}");
        assert_eq!(warnings, 0, "{name}");
    }
}

#[test]
fn an_mp3_of_variable_rate_with_no_length_header_plays_to_its_end() {
    let (clip, warnings) = load(&fixture("variable.mp3")).unwrap();
    assert!((2.7..2.8).contains(&clip.duration_s()) && warnings == 0, "{clip:?}");
}

#[test]
fn surround_vorbis_keeps_each_channel_in_its_own_speaker() {
    let files: [(_, &[f64]); 2] = [
        ("surround.ogg", &[300.0, 400.0, 500.0, 100.0, 700.0, 800.0]),
        ("quad.ogg", &[300.0, 400.0, 500.0, 700.0]),
    ];
    for (name, tones) in files {
        let (clip, _) = load(&fixture(name)).unwrap();
        for (channel, &hz) in tones.iter().enumerate() {
            let ideal = |frame: usize| 0.25 * (TAU * hz * frame as f64 / 48_000.0).sin();
            let error = |at: usize| (f64::from(clip.channel(channel)[at]) - ideal(at)).abs();
            let worst = (2400..9600).map(error).fold(0.0, f64::max);
            // The encoder keeps the low-frequency channel only roughly.
            assert!(
                worst < if hz == 100.0 { 0.1 } else { 0.01 },
                "{name}, {hz} Hz: off by {worst}"
            );
        }
    }
}

#[test]
fn wav_of_any_depth_rate_and_width_plays() {
    let depths = [(8, false), (16, false), (24, false), (32, false), (32, true), (64, true)];
    let shapes = [(8000, 1), (44_100, 2), (192_000, 1), (48_000, 8), (32_000, 6), (96_000, 2)];
    for ((bits, float), (rate_hz, channels)) in depths.into_iter().zip(shapes) {
        let name = format!("{bits} bits at {rate_hz} Hz");
        assert_is_the_tone(&wav(rate_hz, channels, bits, float, &[]), channels.into(), &name);
    }
}

#[test]
fn a_wav_written_to_a_pipe_plays_whole() {
    for (riff, data) in [(0, 0), (36, 0), (u32::MAX, u32::MAX), (0x7fff_f024, 0x7fff_f000)] {
        let mut bytes = wav(48_000, 1, 16, false, &[]);
        bytes[4..8].copy_from_slice(&u32::to_le_bytes(riff));
        bytes[40..44].copy_from_slice(&u32::to_le_bytes(data));
        assert_is_the_tone(&bytes, 1, &format!("sizes {riff} and {data}"));
    }
}

#[test]
fn broken_tags_and_trailing_junk_are_ignored() {
    let tags = chunk(b"LIST", b"INFOINAM\xff\xff\0\0x");
    let bytes = [wav(48_000, 1, 16, false, &tags), b"TAG and more".to_vec()].concat();
    assert_is_the_tone(&bytes, 1, "tags");
}

#[test]
fn a_truncated_file_plays_what_it_has_with_a_warning() {
    let (clip, warnings) = load(&wav(48_000, 1, 16, false, &[])[..44 + 2 * 100 + 1]).unwrap();
    assert_eq!((clip.frames(), warnings), (100, 1));
    for name in ["tone.aiff", "ima-adpcm.wav", "tagged.mp3", "tagged.flac"] {
        let bytes = fixture(name);
        let (clip, warnings) = load(&bytes[..bytes.len() * 3 / 4]).unwrap();
        assert!((4000..11_000).contains(&clip.frames()), "{name}: {clip:?}");
        assert_eq!(warnings, 1, "{name}");
    }
}

#[test]
fn what_cannot_play_is_refused_by_name() {
    let mut endless = fixture("tagged.flac");
    endless[22..26].fill(0xff);
    let opus = [&b"OggS"[..], &[0; 24], b"OpusHead"].concat();
    let cases: [(&[u8], &str); 7] = [
        (b"", "is empty"),
        (b"not a sound at all", "cannot be decoded"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (&opus, "Ogg Opus"),
        (&wav(8000, 9, 16, false, &[]), "9 channels"),
        (&wav(48_000, 1, 16, false, &[])[..44], "no samples"),
        (&endless, "holds over"),
    ];
    for (bytes, cause) in cases {
        let shown = load(bytes).unwrap_err().to_string();
        assert!(shown.contains("sound.wav") && shown.contains(cause), "{shown}");
    }
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(read_take(file.path(), false).unwrap_err().message().contains("1024 MiB"));
}

#[test]
fn damaged_headers_never_panic() {
    for name in FIXTURES {
        let refused = (0..48).filter(|&seed| {
            let (mut bytes, random) = (fixture(name), hash::mix(seed));
            bytes[seed as usize] = random as u8;
            bytes.truncate(bytes.len() - (random >> 8) as usize % 64);
            load(&bytes).is_err()
        });
        assert!(refused.count() > 0, "no damage to {name} was noticed");
    }
}

#[test]
fn every_format_streams_the_same_samples_from_any_frame() {
    let streamed = |stream: &std::sync::Arc<cuecast_shared::Stream>, first: usize| {
        let offset_s = first as f64 / f64::from(stream.rate_hz);
        let mut reader = cuecast_assets::StreamReader::new(stream.clone(), false, offset_s);
        std::iter::from_fn(|| reader.next_frames().unwrap().map(<[f32]>::to_vec))
            .flatten()
            .collect()
    };
    let mut piped = wav(96_000, 2, 16, false, &chunk(b"LIST", b"INFOINAM\xff\xff\0\0x"));
    let sizes = [4, 4 + piped.windows(4).position(|id| id == b"data").unwrap()];
    sizes.into_iter().for_each(|at| piped[at..at + 4].fill(0));
    let damaged = [("piped", piped), ("cut short", fixture("tone.aiff")[..3001].to_vec())];
    let names = FIXTURES.into_iter().chain(["long.ogg", "long.mp3", "variable.mp3", "mp3.wav"]);
    for (name, bytes) in names.map(|name| (name, fixture(name))).chain(damaged) {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let stream = cuecast_assets::read_stream(&file).unwrap();
        let whole: Vec<f32> = streamed(&stream, 0);
        assert_eq!(whole.len(), stream.frames * stream.channels, "{name}");
        for first in [1, stream.frames / 2, stream.frames - 100] {
            let (rest, expected): (Vec<f32>, _) =
                (streamed(&stream, first), &whole[first * stream.channels..]);
            assert_eq!(rest.len(), expected.len(), "{name} from {first}");
            assert!(
                rest.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
                "{name} from {first}"
            );
        }
    }
}
