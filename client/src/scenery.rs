//! Which world's level this client hears, and how far open its portals are.

use std::collections::{BTreeMap, VecDeque};

use cuecast_shared::WorldId;
use cuecast_shared::cueing::Cueing;
use cuecast_shared::level::{FixtureId, Level};
use cuecast_shared::wire::down::Scenery;

/// The most portals that are remembered, and the most news that waits for its time.
const MAX_PORTALS: usize = 2 * Level::MAX_PORTALS;

/// One of the server's records, with the datagram that brought it.
pub struct News {
    pub sequence: i64,
    pub stamp_s: f64,
    pub epoch: u32,
    pub world: WorldId,
    pub what: Scenery,
}

#[derive(Default)]
pub struct Portals {
    /// News waits as long as sounds do, so that a door shuts after the shot that came before it.
    coming: VecDeque<News>,
    epoch: u32,
    /// The world that the server has us in, and whether it has a level there.
    placed: Option<(WorldId, bool)>,
    /// The server's word on each portal, and the datagram that it came in.
    told: BTreeMap<FixtureId, (f32, i64)>,
    /// When the game's own word on each gives way to the server's.
    predicted: BTreeMap<FixtureId, f64>,
    /// The world that playback has.
    world: WorldId,
}

impl Portals {
    pub fn handle(&mut self, news: News, cueings: &mut Vec<Cueing>) {
        // Sounds are put to the level ahead of their time, so a door that opens cannot wait for its.
        if self.unseals(&news) {
            return self.apply(news, cueings);
        }
        if let Some(oldest) =
            (self.coming.len() == MAX_PORTALS).then(|| self.coming.pop_front()).flatten()
        {
            self.apply(oldest, cueings);
        }
        self.coming.push_back(news);
    }

    /// Takes the game's word until a time, or for good if the server has no level there.
    pub fn predict(
        &mut self,
        portal: FixtureId,
        open: f32,
        until_s: f64,
        cueings: &mut Vec<Cueing>,
    ) {
        self.predicted.insert(portal, until_s);
        cueings.push(Cueing::Portal(portal, Some(open)));
    }

    /// Forgets the game's word on a world whose level it has replaced.
    pub fn handle_level_change(&mut self, world: WorldId, cueings: &mut Vec<Cueing>) {
        self.predicted.retain(|portal, _| portal.world != world);
        let told = self.told.iter().filter(|(portal, _)| portal.world == world);
        cueings.extend(told.map(|(&portal, &(open, _))| Cueing::Portal(portal, Some(open))));
    }

    /// Forgets the server's word.
    pub fn disconnect(&mut self, cueings: &mut Vec<Cueing>) {
        self.coming.clear();
        self.begin_epoch(0, cueings);
        self.placed = None;
    }

    /// `playing_s` is the server's time that is sounding, and `own` the world that the game gave.
    pub fn update(&mut self, now_s: f64, playing_s: f64, own: WorldId, cueings: &mut Vec<Cueing>) {
        while let Some(news) = self.coming.pop_front_if(|news| news.stamp_s <= playing_s) {
            self.apply(news, cueings);
        }
        let world = self.placed.map_or(own, |(world, _)| world);
        if std::mem::replace(&mut self.world, world) != world {
            cueings.push(Cueing::World(world));
        }
        if self.placed == Some((world, true)) {
            let is_over =
                |portal: &FixtureId, until_s: &mut f64| portal.world == world && *until_s <= now_s;
            for (portal, _) in self.predicted.extract_if(.., is_over) {
                cueings.push(Cueing::Portal(portal, self.told.get(&portal).map(|&(open, _)| open)));
            }
        }
    }

    fn unseals(&self, news: &News) -> bool {
        let Scenery::Portal(name, opening) = news.what else { return false };
        let told = self.told.get(&FixtureId { world: news.world, name });
        news.epoch == self.epoch && opening.share() > 0.0 && told.is_none_or(|it| it.0 == 0.0)
    }

    fn apply(
        &mut self,
        News { sequence, epoch, world, what, .. }: News,
        cueings: &mut Vec<Cueing>,
    ) {
        if epoch < self.epoch {
            return;
        } else if epoch > self.epoch {
            self.begin_epoch(epoch, cueings);
        }
        self.placed = Some((world, what != Scenery::NoLevel));
        let Scenery::Portal(name, opening) = what else { return };
        let portal = FixtureId { world, name };
        let is_newer =
            self.told.get(&portal).map_or(self.told.len() < MAX_PORTALS, |it| it.1 < sequence);
        if is_newer {
            self.told.insert(portal, (opening.share(), sequence));
            if !self.predicted.contains_key(&portal) {
                cueings.push(Cueing::Portal(portal, Some(opening.share())));
            }
        }
    }

    fn begin_epoch(&mut self, epoch: u32, cueings: &mut Vec<Cueing>) {
        self.epoch = epoch;
        let forgotten = std::mem::take(&mut self.told).into_keys();
        let unpredicted = forgotten.filter(|portal| !self.predicted.contains_key(portal));
        cueings.extend(unpredicted.map(|portal| Cueing::Portal(portal, None)));
    }
}
