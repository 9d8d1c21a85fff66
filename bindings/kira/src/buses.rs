//! A track for each bus, made when a voice first needs it.

use std::collections::HashMap;

use cuecast::command::BusId;
use kira::track::{TrackBuilder, TrackHandle};

use crate::{decibels, tween};

const VOICES_ON_A_BUS: usize = 256;

pub struct Buses {
    root: TrackHandle,
    tracks: HashMap<BusId, TrackHandle>,
    parents: HashMap<BusId, BusId>,
    gains: HashMap<BusId, f32>,
}

impl Buses {
    pub fn new(root: TrackHandle) -> Self {
        let (tracks, parents, gains) = Default::default();
        Self { root, tracks, parents, gains }
    }

    /// A track cannot change its parent, so this holds for those that are yet to be made.
    pub fn route(&mut self, bus: BusId, parent: BusId) {
        let is_circular = std::iter::successors(Some(parent), |it| self.parents.get(it).copied())
            .any(|it| it == bus);
        self.parents.extend((!is_circular && bus != BusId::MASTER).then_some((bus, parent)));
    }

    pub fn set_gain(&mut self, bus: BusId, gain: f32, over_s: f32) {
        self.gains.insert(bus, gain);
        if let Some(track) = self.tracks.get_mut(&bus) {
            track.set_volume(decibels(gain), tween(over_s));
        }
    }

    pub fn track(&mut self, bus: BusId) -> Option<&mut TrackHandle> {
        if !self.tracks.contains_key(&bus) {
            let volume = decibels(self.gains.get(&bus).copied().unwrap_or(1.0));
            let parent = match bus {
                BusId::MASTER => &mut self.root,
                _ => self.track(self.parents.get(&bus).copied().unwrap_or(BusId::MASTER))?,
            };
            let track = parent.add_sub_track(
                TrackBuilder::new().volume(volume).sub_track_capacity(VOICES_ON_A_BUS),
            );
            self.tracks.insert(bus, track.ok()?);
        }
        self.tracks.get_mut(&bus)
    }
}
