//! The level that one client is in: what its walls keep from it, and what it has been told.

use cuecast_acoustics::rooms::Earshot;
use cuecast_shared::WorldId;
use cuecast_shared::hearing::Hearer;
use cuecast_shared::wire::down::{Record, Scenery};

use super::outbox::{Item, Outbox, Urgency};
use crate::levels::Levels;

/// Portals are queued only while the outbox is shorter than this, so that a joiner's list of them
/// cannot crowd out sounds.
const PORTALS_IN_FLIGHT: usize = 512;

#[derive(Default)]
pub struct Surroundings {
    pub earshot: Earshot,
    /// The world, and the change that loaded its level, if it has one.
    told: Option<(WorldId, Option<u64>)>,
    /// Rises when that does. A client forgets the portals of earlier epochs.
    epoch: u32,
    /// The last change to a portal that has been queued.
    told_until: u64,
}

impl Surroundings {
    /// Follows the listeners and the portals. True if the client may now hear other sounds.
    pub fn update(&mut self, levels: &mut Levels, hearer: Hearer<'_>, outbox: &mut Outbox) -> bool {
        let world = hearer.world();
        let level = levels.of(world);
        let scene = Some((world, level.as_ref().map(|level| level.since)));
        if std::mem::replace(&mut self.told, scene) != scene {
            (self.epoch, self.told_until) = (self.epoch + 1, 0);
            let what = if level.is_some() { Scenery::Level } else { Scenery::NoLevel };
            outbox.replace(
                Item::plain(Record::Scenery { epoch: self.epoch, world, what }),
                Urgency::VITAL,
            );
        }
        let first = self.told_until + 1;
        for (&change, &(name, opening)) in level.iter().flat_map(|it| it.log.range(first..)) {
            if outbox.len() >= PORTALS_IN_FLIGHT {
                break;
            }
            let record =
                Record::Scenery { epoch: self.epoch, world, what: Scenery::Portal(name, opening) };
            outbox.replace(Item::plain(record), Urgency { copies: 2, ..Urgency::steady(1.0) });
            self.told_until = change;
        }
        let ears = hearer.ears().iter().map(|ear| ear.position().into());
        self.earshot.update(level.map(|level| (&level.site, &mut level.gaps)), ears)
    }
}
