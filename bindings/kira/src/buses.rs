//! A track for each bus, made when a voice first needs it.
//!
//! kira cannot move or alter a track. So one that must change is dropped with those beneath it, and
//! its voices take up their places on the next.

use std::collections::HashMap;

use cuecast::command::{BusId, MAX_BUSES};
use kira::command::CommandWriter;
use kira::track::{TrackBuilder, TrackHandle};

use crate::clock::Clock;
use crate::fader::{FaderBuilder, Level};

type Builder = Box<dyn FnMut() -> TrackBuilder + Send + Sync>;

pub struct Buses {
    root: TrackHandle,
    max_voices: usize,
    builders: HashMap<BusId, Builder>,
    parents: HashMap<BusId, BusId>,
    levels: HashMap<BusId, Level>,
    tracks: HashMap<BusId, (TrackHandle, CommandWriter<Level>)>,
}

impl Buses {
    pub fn new(root: TrackHandle, max_voices: usize) -> Self {
        let (builders, parents, levels, tracks) = Default::default();
        Self { root, max_voices, builders, parents, levels, tracks }
    }

    pub fn clear(&mut self) {
        (self.parents, self.levels, self.tracks) = Default::default();
    }

    pub fn make_room(&mut self, max_voices: usize) {
        if max_voices > self.max_voices {
            self.max_voices = max_voices;
            self.drop_tracks(BusId::MASTER);
        }
    }

    pub fn set_builder(&mut self, bus: BusId, builder: Builder) {
        self.builders.insert(bus, builder);
        self.drop_tracks(bus);
    }

    pub fn route(&mut self, bus: BusId, parent: BusId) {
        if self.lineage(parent).all(|above| above != bus) {
            self.parents.insert(bus, parent);
            self.drop_tracks(bus);
        }
    }

    pub fn set_gain(&mut self, bus: BusId, to: f32, over_s: f32, clock: &Clock) {
        let (level, track) = (self.levels.entry(bus).or_default(), self.tracks.get_mut(&bus));
        match track {
            None if over_s == 0.0 => level.set(to),
            _ => level.ramp(to, clock.now_s, over_s),
        }
        if let Some((_, fader)) = track {
            fader.write(*level);
        }
    }

    /// The most that a bus and those above it will let through.
    pub fn loudness(&self, bus: BusId, clock: &Clock) -> f32 {
        self.lineage(bus).filter_map(|it| Some(self.levels.get(&it)?.peak(clock.now_s))).product()
    }

    pub fn has_track(&self, bus: BusId) -> bool {
        self.tracks.contains_key(&bus)
    }

    pub fn track(&mut self, bus: BusId, clock: &Clock) -> Option<&mut TrackHandle> {
        if !self.has_track(bus) {
            // As many voices again may be fading out to make room.
            let capacity = 2 * self.max_voices + MAX_BUSES;
            let builder = self.builders.get_mut(&bus).map(|build| build()).unwrap_or_default();
            let mut builder = builder.sub_track_capacity(capacity);
            let level = self.levels.get(&bus).copied().unwrap_or_default();
            let fader = builder.add_effect(FaderBuilder(level, clock.rendered().clone()));
            let parent = match self.parent(bus) {
                Some(parent) => self.track(parent, clock)?,
                None => &mut self.root,
            };
            let track = parent.add_sub_track(builder).ok()?;
            self.tracks.insert(bus, (track, fader));
        }
        self.tracks.get_mut(&bus).map(|(track, _)| track)
    }

    fn drop_tracks(&mut self, top: BusId) {
        let mut tracks = std::mem::take(&mut self.tracks);
        tracks.retain(|&bus, _| self.lineage(bus).all(|above| above != top));
        self.tracks = tracks;
    }

    fn parent(&self, bus: BusId) -> Option<BusId> {
        (bus != BusId::MASTER).then(|| self.parents.get(&bus).copied().unwrap_or(BusId::MASTER))
    }

    /// A bus, and each above it.
    fn lineage(&self, bus: BusId) -> impl Iterator<Item = BusId> {
        std::iter::successors(Some(bus), |&it| self.parent(it))
    }
}
