//! The demo's own sounds, synthesised so that it ships no recordings.
//!
//! Each function returns mono samples at [`SAMPLE_RATE`] that peak at -3 dBFS, the same every time.
//! Any number is a valid `take`, and gives another performance of the same sound.

mod filter;
mod foley;
mod jeep;
mod music;
mod signal;
mod sources;
mod speech;
#[cfg(test)]
mod tests;
mod tonal;
mod weapons;

use foley::{body_hit, bounce, death, equip, footstep, rack, reload, throw};
use jeep::{door, engine, engine_from_inside, horn};
use music::{Stem, music};
use speech::{announce, radio};
use tonal::{
    generator, hit_marker, respawn, round_start, shield_alarm, shield_break, shield_charge,
    shield_hit,
};
use weapons::{explosion, rifle, rifle_first_person, shotgun, shotgun_first_person};

/// The sample rate of every sound, in hertz.
pub const SAMPLE_RATE: u32 = 48_000;

/// The sound that the bank calls by a name: `rifle 2` is a take, and `say F AY T` is speech.
pub fn named(name: &str) -> Option<Vec<f32>> {
    let (name, rest) = name.split_once(' ').unwrap_or((name, "0"));
    let take = || rest.parse().ok();
    Some(match name {
        "say" if speech::can_say(rest) => announce(rest),
        "radio" if speech::can_say(rest) => radio(rest),
        "body_hit" => body_hit(take()?),
        "bounce" => bounce(take()?),
        "equip" => equip(take()?),
        "footstep" => footstep(take()?),
        "rack" => rack(take()?),
        "rifle" => rifle(take()?),
        "rifle_first_person" => rifle_first_person(take()?),
        "shield_hit" => shield_hit(take()?),
        "shotgun" => shotgun(take()?),
        "shotgun_first_person" => shotgun_first_person(take()?),
        "death" => death(),
        "door" => door(),
        "engine" => engine(),
        "engine_from_inside" => engine_from_inside(),
        "explosion" => explosion(),
        "generator" => generator(),
        "hit_marker" => hit_marker(),
        "horn" => horn(),
        "reload" => reload(),
        "respawn" => respawn(),
        "round_start" => round_start(),
        "shield_alarm" => shield_alarm(),
        "shield_break" => shield_break(),
        "shield_charge" => shield_charge(),
        "throw" => throw(),
        "arpeggio" => music(Stem::Arpeggio),
        "bass" => music(Stem::Bass),
        "drums" => music(Stem::Drums),
        _ => return None,
    })
}
