//! The bank, and a typed handle for each thing in it. The cues are declared in `bank.toml`.

use std::path::{Path, PathBuf};

use cuecast::{Bank, Cue, Global, Level, Local, Mix, Signal, Sound, Spatial, Watcher};

use crate::synth::{self, SAMPLE_RATE};
use crate::{Error, level};

/// The bank, and what the game knows about it.
pub struct Sounds {
    /// Every machine starts from this.
    pub bank: Bank,
    /// The handles to its cues.
    pub cues: Cues,
    /// What is in their way.
    pub level: Level,
}

/// A name that is wrong, or a cue of another kind, is found as the game starts.
#[derive(Clone, Copy)]
pub struct Cues {
    /// By weapon.
    pub(crate) equip: [Cue<Spatial>; 2],
    pub(crate) fire: [Cue<Spatial>; 2],
    pub(crate) whiz: Cue<Spatial>,
    pub(crate) reload: Cue<Spatial>,
    pub(crate) throw: Cue<Spatial>,
    pub(crate) bounce: Cue<Spatial>,
    pub(crate) explosion: Cue<Spatial>,
    pub(crate) footstep: Cue<Spatial>,
    /// By harm.
    pub(crate) impact: [Cue<Spatial>; 3],
    pub(crate) death: Cue<Spatial>,
    pub(crate) respawn: Cue<Spatial>,
    pub(crate) engine: Cue<Spatial>,
    pub(crate) tyre: Cue<Spatial>,
    pub(crate) door: Cue<Spatial>,
    pub(crate) slide: Cue<Spatial>,
    pub(crate) horn: Cue<Spatial>,
    pub(crate) generator: Cue<Spatial>,
    pub(crate) hit_marker: Cue<Local>,
    pub(crate) shield_alarm: Cue<Local>,
    pub(crate) shield_charge: Cue<Local>,
    /// By callout.
    pub(crate) radio: [Cue<Global>; 2],
    pub(crate) ready: Cue<Global>,
    pub(crate) fight: Cue<Global>,
    pub(crate) leads: Cue<Global>,
    pub(crate) wins: Cue<Global>,
    pub(crate) draw: Cue<Global>,
    pub(crate) fanfare: Cue<Global>,
    pub(crate) music: Cue<Global>,
    pub(crate) surface: Signal,
    pub(crate) rpm: Signal,
    pub(crate) load: Signal,
    pub(crate) phase: Signal,
    pub(crate) team: Signal,
    /// Muffles the world while the player waits to respawn.
    pub(crate) dead: Mix,
}

/// A game with recordings would call `Bank::load`.
fn parse(name: impl AsRef<Path>, text: &[u8]) -> Result<Bank, cuecast::Error> {
    Bank::parse(name, text, |name| Some(Sound::samples(SAMPLE_RATE, 1, &synth::named(name)?)))
}

impl Sounds {
    /// With the bank that is built in.
    pub fn declare() -> Result<Self, Error> {
        Self::of(parse("bank.toml", include_bytes!("bank.toml"))?)
    }

    /// With a bank that somebody is editing.
    pub fn watch(path: &Path) -> Result<(Self, Watcher), Error> {
        std::fs::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
        let load = |path: PathBuf| parse(&path, &std::fs::read(&path).unwrap_or_default());
        let (bank, watcher) = Watcher::start(path, load)?;
        Ok((Self::of(bank)?, watcher))
    }

    fn of(bank: Bank) -> Result<Self, Error> {
        let cues = Cues {
            equip: [bank.spatial("rifle_equip")?, bank.spatial("shotgun_equip")?],
            fire: [bank.spatial("rifle_fire")?, bank.spatial("shotgun_fire")?],
            whiz: bank.spatial("whiz")?,
            reload: bank.spatial("reload")?,
            throw: bank.spatial("throw")?,
            bounce: bank.spatial("bounce")?,
            explosion: bank.spatial("explosion")?,
            footstep: bank.spatial("footstep")?,
            impact: [
                bank.spatial("shield_hit")?,
                bank.spatial("shield_break")?,
                bank.spatial("body_hit")?,
            ],
            death: bank.spatial("death")?,
            respawn: bank.spatial("respawn")?,
            engine: bank.spatial("engine")?,
            tyre: bank.spatial("tyre")?,
            door: bank.spatial("jeep_door")?,
            slide: bank.spatial("slide")?,
            horn: bank.spatial("horn")?,
            generator: bank.spatial("generator")?,
            hit_marker: bank.local("hit_marker")?,
            shield_alarm: bank.local("shield_alarm")?,
            shield_charge: bank.local("shield_charge")?,
            radio: [bank.global("radio_enemy")?, bank.global("radio_help")?],
            ready: bank.global("ready")?,
            fight: bank.global("fight")?,
            leads: bank.global("leads")?,
            wins: bank.global("wins")?,
            draw: bank.global("draw")?,
            fanfare: bank.global("fanfare")?,
            music: bank.global("music")?,
            surface: bank.signal("surface")?,
            rpm: bank.signal("rpm")?,
            load: bank.signal("load")?,
            phase: bank.signal("phase")?,
            team: bank.signal("team")?,
            dead: bank.mix("dead")?,
        };
        let level = level::build().expect("the arena is a valid level");
        // So that a bank which lacks the level's sounds is an error here, and not in a match.
        cuecast::Cuecast::dedicated(&bank).set_level(&level)?;
        Ok(Self { bank, cues, level })
    }
}
