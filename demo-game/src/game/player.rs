//! One player, and the part of the rules that their own machine can predict.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Action, Input, TICK_S, Weapon, arena, ticks};

const SPEED_M_S: f32 = 7.0;
/// The share of the way to the wanted speed that is made up in a tick.
const GRIP: f32 = 0.22;
const STRIDE_M: f32 = 2.2;
const EQUIP_TICKS: u32 = ticks(0.5);
const RELOAD_TICKS: u32 = ticks(1.2);

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// Starts on the left.
    Red,
    /// Starts on the right.
    Blue,
}

/// A player, human or not.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Player {
    /// The id of their connection.
    pub id: PlayerId,
    /// Their place on the roster, which gives their name and team.
    pub slot: u8,
    /// Where they are.
    pub position: Vec2,
    /// How fast they are going.
    pub velocity: Vec2,
    /// Which way they aim.
    pub facing: Vec2,
    /// How many steps they have taken, with the part of the next.
    pub strides: f32,
    /// At 0 they are dead.
    pub health: f32,
    /// It takes damage first, and comes back.
    pub shield: f32,
    /// Ticks since they were last hurt, which for the dead is since they died.
    pub unhurt_ticks: u32,
    /// How often they have spawned.
    pub life: u32,
    /// What they hold.
    pub weapon: Weapon,
    /// The rounds left in each weapon.
    pub rounds: [u8; 2],
    /// Ticks until they can fire.
    pub busy_ticks: u32,
    /// Ticks until they have another grenade.
    pub grenade_ticks: u32,
    /// Ticks until the radio is free.
    radio_ticks: u32,
    /// Ticks until they can work the jeep's door or horn.
    jeep_ticks: u32,
    /// Enemies killed this round.
    pub kills: u32,
    /// Whose ears they listen through, if not their own.
    pub ears: Option<PlayerId>,
}

impl Player {
    /// A call sign for each slot. There are as many as a match has room for.
    pub const NAMES: [&str; 12] = [
        "Alpha", "Bravo", "Delta", "Echo", "Foxtrot", "Golf", "Hotel", "Kilo", "Lima", "Sierra",
        "Tango", "Zulu",
    ];
    /// The size of a body.
    pub const RADIUS_M: f32 = 0.55;
    /// Full health, and also a full shield.
    pub const FULL: f32 = 60.0;
    /// The wait for another grenade.
    pub const GRENADE_TICKS: u32 = ticks(5.0);

    /// A player who has yet to spawn.
    pub(super) fn new(id: PlayerId, slot: u8) -> Self {
        Self {
            id,
            slot,
            position: Vec2::ZERO,
            velocity: Vec2::ZERO,
            facing: Vec2::X,
            strides: 0.0,
            health: 0.0,
            shield: 0.0,
            unhurt_ticks: u32::MAX,
            life: 0,
            weapon: Weapon::Rifle,
            rounds: [Weapon::Rifle.magazine(), Weapon::Shotgun.magazine()],
            busy_ticks: EQUIP_TICKS,
            grenade_ticks: 0,
            radio_ticks: 0,
            jeep_ticks: 0,
            kills: 0,
            ears: None,
        }
    }

    /// Their call sign.
    pub fn name(&self) -> &'static str {
        Self::NAMES[usize::from(self.slot) % Self::NAMES.len()]
    }

    /// Their side.
    pub fn team(&self) -> Team {
        if self.slot.is_multiple_of(2) { Team::Red } else { Team::Blue }
    }

    /// Whether they are in play.
    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    pub(super) fn spawn(&mut self, position: Vec2) {
        *self = Self {
            position,
            facing: -position.normalize(),
            health: Self::FULL,
            shield: Self::FULL,
            life: self.life + 1,
            kills: self.kills,
            ears: self.ears,
            ..Self::new(self.id, self.slot)
        };
    }

    pub(super) fn walk(&mut self, travel: Vec2) {
        self.velocity = self.velocity.lerp(travel * SPEED_M_S, GRIP);
        let next = arena::push_out(self.position + self.velocity * TICK_S, Self::RADIUS_M);
        self.strides += next.distance(self.position) / STRIDE_M;
        self.position = next;
    }

    /// Aims, and does whatever the input asks for that is ready.
    pub(super) fn handle(&mut self, input: &Input, is_driving: bool, mut act: impl FnMut(Action)) {
        self.facing = input.aim.try_normalize().unwrap_or(self.facing);
        if let Some(action) = self.handle_weapon(input) {
            act(action);
        }
        if when_ready(&mut self.grenade_ticks, input.throw && !is_driving, Self::GRENADE_TICKS) {
            act(Action::Throw);
        }
        if when_ready(&mut self.jeep_ticks, input.board || input.throw && is_driving, ticks(0.4)) {
            act(if input.board { Action::Board } else { Action::Honk });
        }
        let speaks = when_ready(&mut self.radio_ticks, input.radio.is_some(), ticks(2.0));
        if let Some(callout) = input.radio.filter(|_| speaks) {
            act(Action::Radio(callout));
        }
    }

    fn handle_weapon(&mut self, input: &Input) -> Option<Action> {
        self.busy_ticks = self.busy_ticks.saturating_sub(1);
        if let Some(weapon) = input.weapon.filter(|&weapon| weapon != self.weapon) {
            (self.weapon, self.busy_ticks) = (weapon, self.busy_ticks.max(EQUIP_TICKS));
            return Some(Action::Equip(weapon));
        }
        let (rounds, weapon) = (&mut self.rounds[self.weapon as usize], self.weapon);
        if self.busy_ticks > 0 {
            None
        } else if *rounds == 0 || input.reload && *rounds < weapon.magazine() {
            (*rounds, self.busy_ticks) = (weapon.magazine(), RELOAD_TICKS);
            Some(Action::Reload)
        } else if input.fire {
            (*rounds, self.busy_ticks) = (*rounds - 1, weapon.specification().period_ticks);
            Some(Action::Fire(weapon))
        } else {
            None
        }
    }
}

/// Counts a wait down. If it is over and the thing is wanted, starts another and says so.
fn when_ready(wait: &mut u32, is_wanted: bool, period: u32) -> bool {
    *wait = wait.saturating_sub(1);
    let happens = is_wanted && *wait == 0;
    if happens {
        *wait = period;
    }
    happens
}
