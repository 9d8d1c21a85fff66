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
    /// Whether it has a cone, so that the way its emitter faces is sent.
    pub has_cone: bool,
    /// Whether it has Doppler, so that its emitter's velocity is sent.
    pub has_doppler: bool,
    /// Whether walls stand in its way, so that it is not sent through them.
    pub occlusion: bool,
}

impl Rules {
    /// The rules that a cue declares.
    pub fn of(cue: &Cue) -> Self {
        let Cue { kind, audience, trigger, looped, concealed, occlusion, .. } = *cue;
        let (range_m, has_cone, has_doppler) =
            (cue.attenuation.max_distance_m, cue.is_directional(), cue.has_doppler());
        Self {
            kind,
            audience,
            trigger,
            looped,
            range_m,
            concealed,
            has_cone,
            has_doppler,
            occlusion,
        }
    }

    /// A cue that sounds like this one and follows these rules.
    pub fn imposed_on(self, mut cue: Cue) -> Cue {
        let Self { kind, audience, trigger, looped, concealed, occlusion, .. } = self;
        // They would work only for the emitters that this client can see.
        cue.radiation.cone.take_if(|_| !self.has_cone);
        cue.radiation.doppler = if self.has_doppler { cue.radiation.doppler } else { 0.0 };
        cue.attenuation = cue.attenuation.with_range(self.range_m);
        // A graph that never ends cannot stand for a sound that does.
        if !looped
            && [&cue.graph, &cue.owner_graph]
                .into_iter()
                .flatten()
                .any(|it| it.longest_s().is_infinite())
        {
            cue = Cue { attenuation: cue.attenuation, ..Cue::new(cue.name, kind, Vec::new()) };
        }
        Cue { kind, audience, trigger, looped, concealed, occlusion, ..cue }
    }

    pub(super) fn hash(self) -> u64 {
        let fields = [
            self.kind as u32,
            self.audience as u32,
            self.trigger as u32,
            u32::from(self.looped),
            self.range_m.to_bits(),
            self.concealed.map_or(0, f32::to_bits),
            u32::from(self.has_cone),
            u32::from(self.has_doppler),
            u32::from(self.occlusion),
        ];
        fields.map(u64::from).into_iter().fold(0, hash::combine)
    }
}
