//! Measurements of a head, from a SOFA (AES69) file.

use std::panic;
use std::path::Path;

use sofa_reader::{AttrValue, SofaReader};

use crate::{Error, file};

const MAX_MIB: u64 = 256;
const MAX_DIRECTIONS: usize = 20_000;
const MAX_FRAMES: usize = 16_384;

/// What reached two ears from each of some directions. Every number is finite.
pub struct Sofa {
    /// From 8 to 384 kHz.
    pub rate_hz: f32,
    /// The length of each response.
    pub frames: usize,
    /// On the listener's axes.
    pub directions: Vec<[f32; 3]>,
    /// For each direction, the left ear's response and then the right's.
    pub responses: Vec<f32>,
    /// For each direction, how much later than its response says the left ear is than the right.
    pub lags_s: Vec<f32>,
}

/// Reads a file of up to 256 MiB, with up to 20,000 pairs of responses of up to 16,384 frames.
pub fn read_sofa(path: impl AsRef<Path>) -> Result<Sofa, Error> {
    let path = path.as_ref();
    let bytes = file::read(path, MAX_MIB)?;
    // The format is intricate, and a player's own file must not be able to end the game.
    let parsed = panic::catch_unwind(|| parse(bytes)).unwrap_or(Err("it is damaged".into()));
    parsed.map_err(|problem| Error::new(path, format!("cannot be used as a head: {problem}")))
}

fn parse(bytes: Vec<u8>) -> Result<Sofa, Box<dyn std::error::Error + Send + Sync>> {
    let require = |holds: bool, problem: &'static str| if holds { Ok(()) } else { Err(problem) };
    let file = SofaReader::from_bytes(bytes)?;
    require(file.attribute_string("DataType")? == "FIR", "it must hold impulse responses")?;
    let (count, frames) = (file.dimension("M")?, file.dimension("N")?);
    require(file.dimension("R")? == 2, "it must be for two ears")?;
    require((1..=MAX_DIRECTIONS).contains(&count), "it must have 1 to 20,000 directions")?;
    require((1..=MAX_FRAMES).contains(&frames), "its responses must have 1 to 16,384 frames")?;
    let rate_hz = file.read_f32("Data.SamplingRate")?.first().copied().unwrap_or_default();
    require((8000.0..=384_000.0).contains(&rate_hz), "its rate must be 8 to 384 kHz")?;

    let (positions, responses) = (file.read_f32("SourcePosition")?, file.read_f32("Data.IR")?);
    // There is one pair of delays for the whole file, or one for each direction.
    let delays = file.read_f32("Data.Delay").unwrap_or(vec![0.0; 2]);
    let fits = positions.len() == 3 * count
        && responses.len() == 2 * count * frames
        && [2, 2 * count].contains(&delays.len());
    require(fits, "its sizes do not agree")?;
    let numbers = [&positions, &responses, &delays].into_iter().flatten();
    require(numbers.into_iter().all(|number| number.abs() < 1e9), "it holds a wild number")?;
    require(responses.iter().any(|&sample| sample != 0.0), "it is silent")?;

    let is_cartesian = matches!(
        file.attribute("SourcePosition:Type"),
        Some(AttrValue::String(system)) if system.contains("cartesian")
    );
    let direction = |&position: &[f32; 3]| {
        let [azimuth, elevation, _] = position.map(f32::to_radians);
        let level = elevation.cos();
        let spherical = [level * azimuth.cos(), level * azimuth.sin(), elevation.sin()];
        let [ahead, left, up] = if is_cartesian { position } else { spherical };
        [-left, up, -ahead]
    };
    let directions = positions.as_chunks().0.iter().map(direction).collect();
    let lags_s = delays.as_chunks().0.iter().map(|[left, right]| (left - right) / rate_hz);
    Ok(Sofa {
        rate_hz,
        frames,
        directions,
        responses,
        lags_s: lags_s.cycle().take(count).collect(),
    })
}
