//! Each sound, declared once: who hears it, how far it carries and how loud it is.
//!
//! These are synthesised at start-up, so they are declared in code. A game with recordings would
//! say the same in a bank file, and look its cues up by name.

use std::collections::HashMap;

use cuecast::effect::{Ducker, Effect};
use cuecast::{
    Audience, Bank, ControlSpec, Cue, CueSpec, Error, Global, Group, GroupSpec, Level, Limit,
    Local, Mix, MixSpec, Rolloff, Sound, Spatial, Trigger, WhenFull,
};

use crate::game::{Announcement, Callout, Harm, Team, Weapon};
use crate::level;
use crate::synth::{self, SAMPLE_RATE};

/// The bank, and what the game knows about it.
pub struct Sounds {
    /// Every machine starts from this.
    pub bank: Bank,
    /// The handles to its cues.
    pub cues: Cues,
    /// What is in their way.
    pub level: Level,
    /// How far each spatial cue carries, by name, for the overlay.
    pub ranges_m: HashMap<&'static str, f32>,
}

/// A typed handle for each cue.
#[derive(Clone, Copy)]
pub struct Cues {
    pub(crate) rifle_equip: Cue<Spatial>,
    shotgun_equip: Cue<Spatial>,
    fire: [Cue<Spatial>; 2],
    pub(crate) reload: Cue<Spatial>,
    pub(crate) throw: Cue<Spatial>,
    pub(crate) bounce: Cue<Spatial>,
    pub(crate) explosion: Cue<Spatial>,
    pub(crate) footstep: Cue<Spatial>,
    impact: [Cue<Spatial>; 3],
    pub(crate) death: Cue<Spatial>,
    pub(crate) respawn: Cue<Spatial>,
    pub(crate) engine: Cue<Spatial>,
    pub(crate) door: Cue<Spatial>,
    pub(crate) slide: Cue<Spatial>,
    pub(crate) horn: Cue<Spatial>,
    pub(crate) generator: Cue<Spatial>,
    pub(crate) hit_marker: Cue<Local>,
    pub(crate) shield_alarm: Cue<Local>,
    pub(crate) shield_charge: Cue<Local>,
    radio: [Cue<Global>; 2],
    ready: Cue<Global>,
    fight: Cue<Global>,
    leads: [Cue<Global>; 2],
    wins: [Cue<Global>; 2],
    draw: Cue<Global>,
    pub(crate) fanfare: Cue<Global>,
    pub(crate) music: Cue<Global>,
    /// Muffles the world while the player waits to respawn.
    pub(crate) dead: Mix,
}

fn sound(samples: Vec<f32>) -> Sound {
    Sound::samples(SAMPLE_RATE, 1, &samples)
}

fn placed(samples: Vec<f32>) -> CueSpec<Spatial> {
    CueSpec::spatial(sound(samples))
}

/// Three takes, each at a slightly different pitch every time.
fn varied(take: fn(u32) -> Vec<f32>) -> CueSpec<Spatial> {
    placed(take(0)).sound(sound(take(1))).sound(sound(take(2))).pitch(0.95, 1.05)
}

/// Placed for everybody else, and flat for whoever does it.
fn handled(samples: Vec<f32>) -> CueSpec<Spatial> {
    placed(samples.clone()).owner_sound(sound(samples))
}

impl Sounds {
    /// Synthesises and declares everything.
    pub fn declare() -> Result<Self, Error> {
        let (mut bank, mut ranges_m) = (Bank::new(), HashMap::new());
        let (announcer, dead) = declare_mixing(&mut bank)?;

        let mut say = |name, words| {
            bank.add(name, CueSpec::global(sound(synth::announce(words))).group(announcer))
        };
        let (ready, fight) = (say("ready", "R EH D IY")?, say("fight", "F AY T")?);
        let leads = [say("red_leads", "R EH D _ L IY D Z")?, say("blue_leads", "B L UW L IY D Z")?];
        let wins = [say("red_wins", "R EH D _ W IH N Z")?, say("blue_wins", "B L UW W IH N Z")?];
        let draw = say("draw", "D R AO")?;
        let mut on_air = |name, words| {
            let spec = CueSpec::global(sound(synth::radio(words))).audience(Audience::Team);
            bank.add(name, spec.group(Group::Voice).volume_db(-10.0))
        };
        let radio = [
            on_air("radio_enemy", "EH N AH M IY _ HH IY R")?,
            on_air("radio_help", "N IY D _ HH EH L P")?,
        ];
        let score = |samples, db| CueSpec::global(sound(samples)).group(Group::Music).volume_db(db);
        let fanfare = bank.add("fanfare", score(synth::round_start(), -6.0))?;
        let music = bank.add("music", score(synth::music(), -13.0).looped())?;

        let own =
            |samples, db| CueSpec::local(sound(samples)).group(Group::Interface).volume_db(db);
        let hit_marker = bank.add("hit_marker", own(synth::hit_marker(), -13.0))?;
        let shield_alarm = bank.add("shield_alarm", own(synth::shield_alarm(), -22.0).looped())?;
        let shield_charge = bank.add("shield_charge", own(synth::shield_charge(), -19.0))?;

        let mut add = |name, range_m, db, spec: CueSpec<Spatial>| {
            ranges_m.insert(name, range_m);
            // The spread keeps what is at arm's length from being all in one ear.
            let spec = spec.attenuation(Rolloff::Natural, range_m / 6.0, range_m).spread(1.5);
            bank.add(name, spec.volume_db(db))
        };
        let rifle = varied(synth::rifle)
            .owner_sound(sound(synth::rifle_first_person(0)))
            .owner_sound(sound(synth::rifle_first_person(1)));
        let shotgun = varied(synth::shotgun).owner_sound(sound(synth::shotgun_first_person(0)));
        let engine = placed(synth::engine()).owner_sound(sound(synth::engine_from_inside()));
        let cues = Cues {
            rifle_equip: add("rifle_equip", 20.0, -8.0, handled(synth::equip(0)))?,
            shotgun_equip: add("shotgun_equip", 20.0, -8.0, handled(synth::rack(0)))?,
            fire: [
                add("rifle_fire", 55.0, -9.0, rifle.air_absorption())?,
                add("shotgun_fire", 55.0, -5.0, shotgun.air_absorption())?,
            ],
            reload: add("reload", 16.0, -10.0, handled(synth::reload()))?,
            throw: add("throw", 20.0, -8.0, handled(synth::throw()))?,
            bounce: add("bounce", 26.0, -5.0, varied(synth::bounce))?,
            explosion: add("explosion", 80.0, -1.0, placed(synth::explosion()).air_absorption())?,
            // Every machine animates every player, so footsteps need not cross the network.
            footstep: add("footstep", 18.0, -15.0, varied(synth::footstep).trigger(Trigger::Each))?,
            impact: [
                add("shield_hit", 24.0, -12.0, varied(synth::shield_hit))?,
                add("shield_break", 30.0, -8.0, placed(synth::shield_break()))?,
                add("body_hit", 24.0, -6.0, varied(synth::body_hit))?,
            ],
            death: add("death", 36.0, -4.0, placed(synth::death()))?,
            respawn: add("respawn", 22.0, -12.0, placed(synth::respawn()))?,
            engine: add("engine", 32.0, -12.0, engine.looped().doppler(1.0))?,
            door: add("jeep_door", 24.0, -5.0, placed(synth::door()))?,
            slide: add("slide", 16.0, -12.0, placed(synth::throw()).pitch(0.45, 0.5))?,
            horn: add("horn", 50.0, -7.0, handled(synth::horn()))?,
            generator: add(
                "generator",
                16.0,
                -13.0,
                placed(synth::generator()).looped().group(Group::Ambience),
            )?,
            hit_marker,
            shield_alarm,
            shield_charge,
            radio,
            ready,
            fight,
            leads,
            wins,
            draw,
            fanfare,
            music,
            dead,
        };
        let level = level::build().expect("the arena is a valid level");
        Ok(Self { bank, cues, level, ranges_m })
    }
}

/// Gives the announcer's group, and the mix for being dead.
fn declare_mixing(bank: &mut Bank) -> Result<(Group, Mix), Error> {
    let under_speech = vec![Effect::Ducker(Ducker::default())];
    bank.add_group("music", GroupSpec { effects: under_speech, ..GroupSpec::default() })?;
    let announcer = GroupSpec {
        parent: Some(Group::Voice),
        volume_db: -4.0,
        limit: Some(Limit::new(1).when_full(WhenFull::StopOldest)),
        ..GroupSpec::default()
    };
    let cutoff = vec![Group::Effects, Group::Ambience, Group::Music];
    let muffle = bank.add_control("muffle", ControlSpec { cutoff, ..ControlSpec::default() })?;
    let dead = MixSpec { set: vec![(muffle, 0.03)], fade_in_s: 0.6, fade_out_s: 0.1 };
    Ok((bank.add_group("announcer", announcer)?, bank.add_mix("dead", dead)?))
}

impl Cues {
    pub(crate) fn equip(&self, weapon: Weapon) -> Cue<Spatial> {
        match weapon {
            Weapon::Rifle => self.rifle_equip,
            Weapon::Shotgun => self.shotgun_equip,
        }
    }

    pub(crate) fn fire(&self, weapon: Weapon) -> Cue<Spatial> {
        self.fire[weapon as usize]
    }

    pub(crate) fn impact(&self, harm: Harm) -> Cue<Spatial> {
        self.impact[harm as usize]
    }

    pub(crate) fn radio(&self, callout: Callout) -> Cue<Global> {
        self.radio[callout as usize]
    }

    pub(crate) fn announcer(&self, announcement: Announcement) -> Cue<Global> {
        match announcement {
            Announcement::Ready => self.ready,
            Announcement::Fight => self.fight,
            Announcement::Leads(team) => self.leads[team as usize],
            Announcement::Won(team) => team.map_or(self.draw, |it: Team| self.wins[it as usize]),
        }
    }
}
