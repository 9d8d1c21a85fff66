//! Controls, which the game turns, and mixes, which turn several at once.

use serde::{Deserialize, Serialize};

use super::Group;
use crate::More;
use crate::hash;

/// A named factor on the volume, pitch or cutoff of some groups. It starts at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Control(u64);

impl Control {
    /// The largest value.
    pub const MAX: f32 = 100.0;

    /// The control with this name, in any bank.
    #[doc(hidden)]
    pub fn named(name: &str) -> Self {
        Self(hash::bytes(name.as_bytes()))
    }
}

/// What a control multiplies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ControlSpec {
    /// The amplitude of these groups.
    pub volume: Vec<Group>,
    /// The speed of every sound in and under these groups.
    pub pitch: Vec<Group>,
    /// The low-pass cutoff of every sound in and under these groups, which is 20 kHz at 1.
    pub cutoff: Vec<Group>,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

/// A named set of factors on controls, which is switched on and off as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mix(u64);

impl Mix {
    /// The mix with this name, in any bank.
    #[doc(hidden)]
    pub fn named(name: &str) -> Self {
        Self(hash::bytes(name.as_bytes()))
    }

    /// The built-in mix that silences the world, and leaves music, menus and chat.
    pub fn loading_screen() -> Self {
        Self::named("loading_screen")
    }
}

/// What a mix does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixSpec {
    /// The factor on each control while the mix is on, from 0 to 100.
    pub set: Vec<(Control, f32)>,
    /// How long it takes to come on, up to an hour.
    pub fade_in_s: f32,
    /// How long it takes to go off, up to an hour.
    pub fade_out_s: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl MixSpec {
    /// The longest fade.
    pub const MAX_FADE_S: f32 = 3600.0;
}

impl Default for MixSpec {
    fn default() -> Self {
        Self { set: Vec::new(), fade_in_s: 0.25, fade_out_s: 0.25, more: More }
    }
}
