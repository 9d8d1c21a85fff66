//! The TOML keys of effects. Their ranges are checked by `cuecast_shared`.

use cuecast_shared::bank::Take;
use cuecast_shared::effect::{
    Compression, Compressor, Convolution, Delay, Ducker, Ducking, Effect, EffectError, Filter,
    FilterShape, Limiter, Multiband, Reverb, Tap,
};

use crate::Error;
use crate::document::{Table, Value};

type Keys = &'static [&'static str];

const FILTER_KEYS: Keys = &["type", "cutoff_hz", "q"];
const TAP_KEYS: Keys = &["time_s", "gain_db", "pan"];
const BAND_KEYS: Keys = &["threshold_db", "ratio", "knee_db", "attack_s", "release_s", "makeup_db"];
const COMPRESSOR_KEYS: Keys = &[
    "type",
    "threshold_db",
    "ratio",
    "knee_db",
    "attack_s",
    "release_s",
    "makeup_db",
    "lookahead_s",
    "side_chain",
];
const DUCKER_KEYS: Keys = &["type", "by", "db", "threshold_db", "attack_s", "hold_s", "release_s"];

#[derive(Clone, Copy)]
enum Type {
    Filter(FilterShape),
    Delay,
    Reverb,
    Convolution,
    Compressor,
    Multiband,
    Limiter,
    Ducker,
}

const TYPES: &[(&str, (Type, Keys))] = &[
    ("lowpass", (Type::Filter(FilterShape::LowPass), FILTER_KEYS)),
    ("highpass", (Type::Filter(FilterShape::HighPass), FILTER_KEYS)),
    ("bandpass", (Type::Filter(FilterShape::BandPass), FILTER_KEYS)),
    ("bandstop", (Type::Filter(FilterShape::BandStop), FILTER_KEYS)),
    ("delay", (Type::Delay, &["type", "taps", "feedback", "mix"])),
    ("reverb", (Type::Reverb, &["type", "decay_s", "size", "damping", "pre_delay_s", "mix"])),
    ("convolution", (Type::Convolution, &["type", "response", "normalize", "gain_db", "mix"])),
    ("compressor", (Type::Compressor, COMPRESSOR_KEYS)),
    ("multiband", (Type::Multiband, &["type", "crossovers_hz", "bands"])),
    ("limiter", (Type::Limiter, &["type", "gain_db", "ceiling_db", "release_s"])),
    ("ducker", (Type::Ducker, DUCKER_KEYS)),
];

/// Reads a table such as `{ type = "lowpass", cutoff_hz = 800 }`.
///
/// `load` is given the value that names a convolution's file. Whether a side chain's group exists
/// is left to the caller.
pub(super) fn read_effect(
    value: Value<'_>,
    load: impl FnOnce(Value<'_>) -> Result<Take, Error>,
) -> Result<Effect, Error> {
    let (kind, keys) = read_type(value)?;
    let table = value.table(keys)?;
    let effect = match kind {
        Type::Filter(shape) => Effect::Filter(read_filter(table, shape)?),
        Type::Delay => Effect::Delay(read_delay(table)?),
        Type::Reverb => Effect::Reverb(read_reverb(table)?),
        Type::Convolution => {
            Effect::Convolution(read_convolution(table, load(table.required("response")?)?)?)
        }
        Type::Compressor => Effect::Compressor(read_compressor(table)?),
        Type::Multiband => Effect::Multiband(read_multiband(table)?),
        Type::Limiter => Effect::Limiter(read_limiter(table)?),
        Type::Ducker => Effect::Ducker(read_ducker(table)?),
    };
    locate(table, effect.validate()).map(|()| effect)
}

/// Reads a group's `duck = { by = "voice", db = -12 }`, which is a ducker without its `type`.
pub(super) fn read_duck(value: Value<'_>) -> Result<Effect, Error> {
    let table = value.table(&DUCKER_KEYS[1..])?;
    let effect = Effect::Ducker(read_ducker(table)?);
    locate(table, effect.validate()).map(|()| effect)
}

/// The type decides which keys are allowed, so it is read with those of every type.
fn read_type(value: Value<'_>) -> Result<(Type, Keys), Error> {
    let mut keys: Vec<&str> = TYPES.iter().flat_map(|(_, (_, keys))| *keys).copied().collect();
    keys.sort_unstable();
    keys.dedup();
    let names = || format!("use one of {}", Vec::from_iter(TYPES.iter().map(|t| t.0)).join(", "));
    let kind = value.table(&keys)?.required::<Value>("type");
    kind.map_err(|error| error.with_help(names()))?.word(TYPES)
}

fn locate(table: Table<'_>, verdict: Result<(), EffectError>) -> Result<(), Error> {
    verdict.map_err(|error| table.error(error.key, error.to_string()))
}

fn number(table: Table<'_>, key: &str, default: f32) -> Result<f32, Error> {
    Ok(table.optional(key)?.unwrap_or(default))
}

fn read_filter(table: Table<'_>, shape: FilterShape) -> Result<Filter, Error> {
    let default = Filter::default();
    Ok(Filter {
        shape,
        cutoff_hz: number(table, "cutoff_hz", default.cutoff_hz)?,
        q: number(table, "q", default.q)?,
        ..Default::default()
    })
}

fn read_delay(table: Table<'_>) -> Result<Delay, Error> {
    let default = Delay::default();
    let read_taps = |taps: Value<'_>| taps.items().map(read_tap).collect();
    Ok(Delay {
        taps: table.get("taps").map_or(Ok(default.taps), read_taps)?,
        feedback: number(table, "feedback", default.feedback)?,
        mix: number(table, "mix", default.mix)?,
        ..Default::default()
    })
}

fn read_tap(value: Value<'_>) -> Result<Tap, Error> {
    let (table, default) = (value.table(TAP_KEYS)?, Tap::default());
    let tap = Tap {
        time_s: number(table, "time_s", default.time_s)?,
        gain_db: number(table, "gain_db", default.gain_db)?,
        pan: number(table, "pan", default.pan)?,
        ..Default::default()
    };
    locate(table, tap.validate()).map(|()| tap)
}

fn read_reverb(table: Table<'_>) -> Result<Reverb, Error> {
    let default = Reverb::default();
    Ok(Reverb {
        decay_s: number(table, "decay_s", default.decay_s)?,
        size: number(table, "size", default.size)?,
        damping: number(table, "damping", default.damping)?,
        pre_delay_s: number(table, "pre_delay_s", default.pre_delay_s)?,
        mix: number(table, "mix", default.mix)?,
        ..Default::default()
    })
}

fn read_convolution(table: Table<'_>, response: Take) -> Result<Convolution, Error> {
    let default = Convolution::new(response);
    Ok(Convolution {
        normalize: table.optional("normalize")?.unwrap_or(default.normalize),
        gain_db: number(table, "gain_db", default.gain_db)?,
        mix: number(table, "mix", default.mix)?,
        ..default
    })
}

fn read_compressor(table: Table<'_>) -> Result<Compressor, Error> {
    Ok(Compressor {
        compression: read_compression(table)?,
        lookahead_s: number(table, "lookahead_s", Compressor::default().lookahead_s)?,
        side_chain: table.optional("side_chain")?,
        ..Default::default()
    })
}

fn read_compression(table: Table<'_>) -> Result<Compression, Error> {
    let default = Compression::default();
    let compression = Compression {
        threshold_db: number(table, "threshold_db", default.threshold_db)?,
        ratio: number(table, "ratio", default.ratio)?,
        knee_db: number(table, "knee_db", default.knee_db)?,
        attack_s: number(table, "attack_s", default.attack_s)?,
        release_s: number(table, "release_s", default.release_s)?,
        makeup_db: number(table, "makeup_db", default.makeup_db)?,
        ..Default::default()
    };
    locate(table, compression.validate()).map(|()| compression)
}

fn read_multiband(table: Table<'_>) -> Result<Multiband, Error> {
    let mut multiband = Multiband::default();
    multiband.crossovers_hz = table.optional("crossovers_hz")?.unwrap_or(multiband.crossovers_hz);
    if let Some(values) = table.optional::<[Value; 4]>("bands")? {
        for (band, value) in multiband.bands.iter_mut().zip(values) {
            *band = read_compression(value.table(BAND_KEYS)?)?;
        }
    }
    Ok(multiband)
}

fn read_limiter(table: Table<'_>) -> Result<Limiter, Error> {
    let default = Limiter::default();
    Ok(Limiter {
        gain_db: number(table, "gain_db", default.gain_db)?,
        ceiling_db: number(table, "ceiling_db", default.ceiling_db)?,
        release_s: number(table, "release_s", default.release_s)?,
        ..Default::default()
    })
}

fn read_ducker(table: Table<'_>) -> Result<Ducker, Error> {
    let default = Ducking::default();
    let ducking = Ducking {
        db: number(table, "db", default.db)?,
        threshold_db: number(table, "threshold_db", default.threshold_db)?,
        attack_s: number(table, "attack_s", default.attack_s)?,
        hold_s: number(table, "hold_s", default.hold_s)?,
        release_s: number(table, "release_s", default.release_s)?,
        ..Default::default()
    };
    Ok(Ducker { by: table.required("by")?, ducking, ..Default::default() })
}

#[cfg(test)]
mod tests {
    use cuecast_shared::effect::Settings;

    use super::*;
    use crate::Text;
    use crate::document::Document;

    /// Reads an effect whose keys start on line 3.
    fn read(keys: &str) -> Result<Effect, Error> {
        let source = format!("format = 1\n[effect]\n{keys}");
        let document = Document::parse(Text::decode("bank.toml", source.as_bytes())?)?;
        read_effect(document.root(&["format", "effect"])?.required("effect")?, |file| {
            Ok(Take::unloaded(file.relative_path()?, 1.0))
        })
    }

    #[test]
    fn every_key_of_every_type_changes_the_effect() {
        let written = |key: &str| match key {
            "taps" => "[{ time_s = 0.1 }, { pan = 1 }]",
            "bands" => "[{}, {}, { ratio = 2 }, {}]",
            "crossovers_hz" => "[100, 200, 300]",
            "side_chain" => "'music'",
            "normalize" => "false",
            "cutoff_hz" | "q" | "ratio" | "decay_s" | "knee_db" => "20",
            key if key.ends_with("db") => "-7",
            _ => "0.015",
        };
        for &(name, (kind, keys)) in TYPES {
            let least = match kind {
                Type::Convolution => format!("type = '{name}'\nresponse = 'hall.wav'"),
                Type::Ducker => format!("type = '{name}'\nby = 'voice'"),
                _ => format!("type = '{name}'"),
            };
            let mut seen = vec![format!("{:?}", read(&least).unwrap())];
            for key in keys.iter().filter(|key| !["type", "response", "by"].contains(key)) {
                let effect = read(&format!("{least}\n{key} = {}", written(key))).unwrap();
                assert!(!seen.contains(&format!("{effect:?}")), "`{key}` of {name}");
                seen.push(format!("{effect:?}"));
            }
        }
        let filter =
            Filter { shape: FilterShape::HighPass, cutoff_hz: 800.0, q: 2.0, ..Default::default() };
        let effect = read("type = 'highpass'\ncutoff_hz = 800\nq = 2").unwrap();
        assert_eq!(effect.settings(), Settings::Filter(filter));
    }

    #[test]
    fn mistakes_point_at_their_line() {
        for (keys, line, message) in [
            ("q = 1", 2, "`type` is missing"),
            ("q = 1\ntype = 'lowpas'", 4, "`type` cannot be `lowpas`"),
            ("type = 'lowpass'\nmix = 1", 4, "unknown key `mix`"),
            ("type = 'reverb'\nmix = 1\nsize = 2", 5, "`size` must be from 0 to 1"),
            ("type = 'delay'\ntaps = [\n{},\n{ pan = 2 }]", 6, "`pan` must be from -1 to 1"),
            ("type = 'multiband'\nbands = [{}, {}, {},\n{ ratio = 0 }]", 5, "`ratio` must be"),
            ("type = 'ducker'", 2, "`by` is missing"),
        ] {
            let error = read(keys).unwrap_err();
            assert_eq!(error.line(), Some(line), "{error}");
            assert!(error.message().starts_with(message), "{error}");
        }
    }
}
