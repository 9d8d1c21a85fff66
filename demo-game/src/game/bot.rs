//! A computer player. It sees what its own machine shows and works the same controls as a human.

use glam::Vec2;

use super::route::Route;
use super::{Callout, Input, Phase, Player, Weapon, World, arena, ticks};
use crate::random::Random;

/// About as far as a human can see on screen.
const SIGHT_M: f32 = 16.0;
const REACTION_TICKS: u32 = ticks(0.45);
/// The share of the way to its target that its aim moves in a tick, so strafing throws it off.
const TRACKING: f32 = 0.11;
const RETHINK_TICKS: u32 = ticks(0.6);
const LONGEST_DRIVE_TICKS: u32 = ticks(9.0);

/// A bot's mind.
pub struct Bot {
    random: Random,
    route: Route,
    /// Somewhere to pass through on the way to the enemy, so that bots do not all take one road.
    detour: Option<Vec2>,
    life: u32,
    likes_driving: bool,
    rethink_ticks: u32,
    sighted_ticks: u32,
    driven_ticks: u32,
    strafe: f32,
    aim: Vec2,
    aim_error: Vec2,
}

impl Bot {
    /// A bot whose every choice follows from the seed and what it sees.
    pub fn new(seed: u32) -> Self {
        Self {
            random: Random::new("bot", seed),
            route: Route::default(),
            detour: None,
            life: 0,
            likes_driving: false,
            rethink_ticks: 0,
            sighted_ticks: 0,
            driven_ticks: 0,
            strafe: 1.0,
            aim: Vec2::ZERO,
            aim_error: Vec2::ZERO,
        }
    }

    /// Decides on one tick's input.
    pub fn think(&mut self, world: &World, me: &Player) -> Input {
        if !me.is_alive() || world.round.phase == Phase::Over {
            return Input::default();
        }
        if self.life != me.life {
            let flank = Vec2::new(self.random.between(-3.0, 3.0), self.random.between(-19.0, 19.0));
            (self.life, self.driven_ticks) = (me.life, 0);
            self.detour = Some(flank).filter(|&flank| arena::has_room(flank, 1.5));
            self.likes_driving = self.random.chance(0.5);
        }
        let distance_m = |other: &Player| other.position.distance(me.position);
        let is_seen =
            |it: &Player| distance_m(it) < SIGHT_M && arena::is_clear(me.position, it.position);
        let enemy = world.enemies_of(me).min_by_key(|it| (!is_seen(it), distance_m(it) as u32));
        let target = enemy.filter(|it| is_seen(it) && world.round.phase == Phase::Fight);
        let wants_jeep = self.likes_driving && world.jeep.driver.is_none();

        self.detour.take_if(|it| target.is_some() || it.distance(me.position) < 3.0);
        let goal = wants_jeep.then_some(world.jeep.position).or(self.detour);
        self.rethink(goal.or(enemy.map(|it| it.position)).unwrap_or_default());

        let mut input = Input { travel: self.route.way_from(me.position), ..Input::default() };
        match target {
            Some(target) => self.fight(me, target, &mut input),
            None => {
                self.sighted_ticks = 0;
                self.aim = self.aim.lerp(input.travel * 6.0, TRACKING);
                input.reload = me.rounds[me.weapon as usize] < me.weapon.magazine() / 2;
            }
        }
        input.aim = self.aim;
        if world.jeep.driver == Some(me.id) {
            self.drive(world, target, &mut input);
        } else {
            input.board = wants_jeep && world.jeep.admits(me);
        }
        input
    }

    fn rethink(&mut self, goal: Vec2) {
        if let Some(left) = self.rethink_ticks.checked_sub(1) {
            self.rethink_ticks = left;
            return;
        }
        let random = &mut self.random;
        self.rethink_ticks = random.around(RETHINK_TICKS as f32, 0.4) as u32;
        self.route = Route::to(goal);
        self.strafe = if random.chance(0.4) { -self.strafe } else { self.strafe };
        self.aim_error = Vec2::new(random.between(-0.9, 0.9), random.between(-0.9, 0.9));
    }

    fn fight(&mut self, me: &Player, target: &Player, input: &mut Input) {
        let offset = target.position - me.position;
        let (way, distance_m) = (offset.normalize_or_zero(), offset.length());
        self.sighted_ticks += 1;
        self.aim = self.aim.lerp(offset + self.aim_error, TRACKING);

        let best_m = if me.weapon == Weapon::Shotgun { 3.0 } else { 9.0 };
        let closing = if me.shield == 0.0 { -0.8 } else { (distance_m - best_m).clamp(-1.0, 1.0) };
        input.travel = way * closing + way.perp() * self.strafe * 0.6;
        input.fire = self.sighted_ticks > REACTION_TICKS;
        input.throw = distance_m > 7.0 && self.random.chance(0.004);
        input.weapon = match distance_m {
            ..6.0 => Some(Weapon::Shotgun),
            11.0.. => Some(Weapon::Rifle),
            _ => None,
        };
        if self.sighted_ticks == REACTION_TICKS && self.random.chance(0.15) {
            input.radio = Some(Callout::Enemy);
        } else if me.shield == 0.0 && self.random.chance(0.003) {
            input.radio = Some(Callout::Help);
        }
    }

    /// Rams whoever is in sight, and gets out when bored or stuck.
    fn drive(&mut self, world: &World, target: Option<&Player>, input: &mut Input) {
        self.likes_driving = false;
        self.driven_ticks += if world.jeep.speed_m_s < 2.0 { 4 } else { 1 };
        input.travel = target.map_or(input.travel, |it| it.position - world.jeep.position);
        input.throw = target.is_some() && self.random.chance(0.01);
        input.board = self.driven_ticks > LONGEST_DRIVE_TICKS;
    }
}
