//! The part of a cue on which the server has the last word.

use super::{Audience, Cue, Kind, Trigger};
use crate::hash;

/// Who hears a cue and for how long, apart from what it sounds like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// The cue's kind.
    pub kind: Kind,
    /// Who may hear it.
    pub audience: Audience,
    /// Whose call makes others hear it.
    pub trigger: Trigger,
    /// Whether it repeats until stopped.
    pub looped: bool,
    /// Where it falls silent.
    pub range_m: f32,
    /// The grid to which its position is rounded for others, if any.
    pub concealed: Option<f32>,
}

impl Rules {
    /// The rules that a cue declares.
    pub fn of(cue: &Cue) -> Self {
        let Cue { kind, audience, trigger, looped, concealed, .. } = *cue;
        Self { kind, audience, trigger, looped, range_m: cue.attenuation.max_distance_m, concealed }
    }

    /// A cue that sounds like this one and follows these rules.
    pub fn imposed_on(self, mut cue: Cue) -> Cue {
        let Self { kind, audience, trigger, looped, range_m, concealed } = self;
        cue.attenuation = cue.attenuation.with_range(range_m);
        Cue { kind, audience, trigger, looped, concealed, ..cue }
    }

    pub(super) fn hash(self) -> u64 {
        let fields = [
            self.kind as u32,
            self.audience as u32,
            self.trigger as u32,
            u32::from(self.looped),
            self.range_m.to_bits(),
            self.concealed.map_or(0, f32::to_bits),
        ];
        fields.map(u64::from).into_iter().fold(0, hash::combine)
    }
}
