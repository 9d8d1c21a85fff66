//! Tracers, sparks and blasts. They are for the eye alone.

use cuecast::PlayerId;
use macroquad::prelude::*;
use macroquad::rand::gen_range;

use super::paint::{self, FIRE, SHIELD, disc, line, ring};
use crate::game::{Action, Event, Grenade, Harm, World};

enum Shape {
    Tracer { to: Vec2 },
    Spark { travel: Vec2 },
    Flash { radius_m: f32 },
    Wave { radius_m: f32 },
    Scorch,
}

struct Effect {
    shape: Shape,
    at: Vec2,
    colour: Color,
    born_s: f64,
    life_s: f32,
}

impl Effect {
    /// From 0 at its birth to 1 at its end.
    fn age(&self) -> f32 {
        ((get_time() - self.born_s) as f32 / self.life_s).min(1.0)
    }
}

#[derive(Default)]
pub struct Effects {
    all: Vec<Effect>,
    shake_m: f32,
    hit_until_s: f64,
}

impl Effects {
    pub fn add(&mut self, event: &Event, world: &World, me: PlayerId) {
        let colour_of = |id| world.player(id).map_or(FIRE, |it| paint::team(it.team()));
        match *event {
            Event::Acted { player, tick, action: Action::Fire(weapon) } => {
                let Some(shooter) = world.player(player) else { return };
                let muzzle = shooter.position + shooter.facing * 1.25;
                self.push(Shape::Flash { radius_m: 0.5 }, muzzle, FIRE, 0.08);
                for (to, _) in world.pellets(shooter, weapon, tick) {
                    if to.distance(shooter.position) > 1.25 {
                        self.push(Shape::Tracer { to }, muzzle, FIRE, 0.16);
                    }
                    self.spray(to, 2, 0.9, FIRE);
                }
                self.shake_m += if player == me { 0.05 } else { 0.0 };
            }
            Event::Hit { victim, by, harm, at } => {
                self.spray(at, 5, 1.6, if harm == Harm::Body { colour_of(victim) } else { SHIELD });
                if harm == Harm::ShieldBroken {
                    self.push(Shape::Wave { radius_m: 2.0 }, at, SHIELD, 0.35);
                }
                self.shake_m += if victim == me { 0.14 } else { 0.0 };
                if by == me {
                    self.hit_until_s = get_time() + 0.12;
                }
            }
            Event::Killed { victim, at, .. } => self.spray(at, 26, 3.2, colour_of(victim)),
            Event::Spawned { player } => {
                let Some(at) = world.player(player).map(|it| it.position) else { return };
                self.push(Shape::Wave { radius_m: 2.5 }, at, colour_of(player), 0.6);
            }
            Event::Exploded { at } => {
                self.push(Shape::Scorch, at, BLACK, 20.0);
                self.push(Shape::Flash { radius_m: 3.4 }, at, ORANGE, 0.4);
                self.push(Shape::Wave { radius_m: Grenade::BLAST_M }, at, FIRE, 0.45);
                self.spray(at, 40, 6.0, FIRE);
                let distance_m = world.player(me).map_or(f32::MAX, |it| it.position.distance(at));
                self.shake_m += 3.0 / (4.0 + distance_m);
            }
            _ => {}
        }
    }

    fn push(&mut self, shape: Shape, at: Vec2, colour: Color, life_s: f32) {
        self.all.push(Effect { shape, at, colour, born_s: get_time(), life_s });
    }

    fn spray(&mut self, at: Vec2, sparks: u32, reach_m: f32, colour: Color) {
        for _ in 0..sparks {
            let travel = Vec2::from_angle(gen_range(0.0, 6.3)) * reach_m * gen_range(0.3, 1.0);
            self.push(Shape::Spark { travel }, at, colour, 0.2 + 0.08 * reach_m);
        }
    }

    pub fn has_just_hit(&self) -> bool {
        get_time() < self.hit_until_s
    }

    /// How far to throw the camera this frame.
    pub fn shake(&mut self) -> Vec2 {
        self.shake_m = self.shake_m.min(0.6) * (-11.0 * get_frame_time()).exp();
        Vec2::from_angle(gen_range(0.0, 6.3)) * self.shake_m
    }

    /// What lies under everything that moves.
    pub fn draw_scorches(&self) {
        for scorch in self.all.iter().filter(|it| matches!(it.shape, Shape::Scorch)) {
            let colour = scorch.colour.with_alpha(0.16 * (1.0 - scorch.age()));
            [0.9, 1.5, 2.1].into_iter().for_each(|radius_m| disc(scorch.at, radius_m, colour));
        }
    }

    pub fn draw(&mut self) {
        self.all.retain(|effect| effect.age() < 1.0);
        for effect in &self.all {
            let (at, left) = (effect.at, 1.0 - effect.age());
            let (colour, gone) = (effect.colour.with_alpha(left), 1.0 - left * left);
            match effect.shape {
                Shape::Tracer { to } => line(at.lerp(to, 0.7 * (1.0 - left)), to, 0.08, colour),
                Shape::Spark { travel } => {
                    line(at + travel * gone * 0.8, at + travel * gone, 0.1, colour);
                }
                Shape::Flash { radius_m } => {
                    disc(at, radius_m * (0.6 + 0.4 * gone), colour.with_alpha(0.6 * left));
                    disc(at, radius_m * 0.55 * left, Color::new(1.0, 0.97, 0.85, left));
                }
                Shape::Wave { radius_m } => ring(at, radius_m * gone, 0.3 * left, colour),
                Shape::Scorch => {}
            }
        }
    }
}
