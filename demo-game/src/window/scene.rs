//! Draws the arena and what is in it, in metres.

use cuecast::PlayerId;
use macroquad::prelude::*;

use super::paint::{self, FIRE, SHIELD, TEXT, block, disc, line, ring, shade};
use crate::game::arena::{BUILDINGS, DOORS, GENERATOR, HALF_SIZE, SPAWNS, WALLS, Wall};
use crate::game::{Grenade, Jeep, Player, Team, Weapon, World};

const FLOOR: Color = Color::from_hex(0x1b222e);
const INDOORS: Color = Color::from_hex(0x2b2c33);
const CONCRETE: Color = Color::from_hex(0x66738a);
const CARGO: Color = Color::from_hex(0x9a6f45);
const SHADOW: Color = Color::new(0.0, 0.0, 0.0, 0.33);
/// Where the shadow of something a metre tall falls.
const SUN: Vec2 = vec2(0.13, 0.18);

pub fn draw_floor() {
    block(-HALF_SIZE, 2.0 * HALF_SIZE, FLOOR);
    let seam = WHITE.with_alpha(0.035);
    for x in (-16..=16).map(|step| 2.0 * step as f32) {
        line(vec2(x, -HALF_SIZE.y), vec2(x, HALF_SIZE.y), 0.05, seam);
    }
    for y in (-10..=10).map(|step| 2.0 * step as f32) {
        line(vec2(-HALF_SIZE.x, y), vec2(HALF_SIZE.x, y), 0.05, seam);
    }
    ring(Vec2::ZERO, 3.6, 0.16, FIRE.with_alpha(0.16));
    for (team, side) in [(Team::Red, 1.0), (Team::Blue, -1.0)] {
        let colour = paint::team(team);
        block(
            vec2(-30.5 * side - 3.5, -HALF_SIZE.y),
            vec2(7.0, 2.0 * HALF_SIZE.y),
            colour.with_alpha(0.07),
        );
        SPAWNS.into_iter().for_each(|at| ring(at * side, 1.1, 0.1, colour.with_alpha(0.35)));
    }
    for building in BUILDINGS {
        block(building.min, building.max - building.min, INDOORS);
    }
    DOORS.iter().for_each(|it| block(it.gap.min, it.gap.max - it.gap.min, FIRE.with_alpha(0.22)));
    disc(GENERATOR, 1.5, paint::GOOD.with_alpha(0.05 + 0.02 * (get_time() as f32 * 9.0).sin()));
    block(GENERATOR - 0.9, Vec2::splat(1.8), shade(CONCRETE, 0.6));
    disc(GENERATOR, 0.75, paint::NIGHT);
    for blade in [0.0, 1.05, 2.1] {
        let tip = Vec2::from_angle(get_time() as f32 * 7.0 + blade) * 0.68;
        line(GENERATOR - tip, GENERATOR + tip, 0.2, CONCRETE);
    }
}

pub fn draw_things(world: &World, me: PlayerId) {
    for wall in WALLS {
        block(wall.min + SUN * wall.height_m, wall.max - wall.min, SHADOW);
    }
    draw_jeep(world);
    for player in &world.players {
        draw_player(player, player.id == me);
    }
    WALLS.iter().for_each(draw_wall);
    for (door, open) in DOORS.iter().zip(world.doors) {
        let size = door.gap.max - door.gap.min;
        let slid = if size.x > size.y { Vec2::X } else { Vec2::Y } * size * open;
        block(door.gap.min, size - slid, shade(FIRE, 0.7));
    }
    world.grenades.iter().for_each(draw_grenade);
}

fn draw_wall(wall: &Wall) {
    let size = wall.max - wall.min;
    if !wall.is_cargo() {
        return block(wall.min, size, CONCRETE);
    }
    block(wall.min, size, shade(CARGO, 0.62));
    block(wall.min + 0.14, size - 0.28, CARGO);
    let (along, across) = if size.x > size.y { (Vec2::X, Vec2::Y) } else { (Vec2::Y, Vec2::X) };
    for rib in 1..(size.dot(along) * 2.0) as u32 {
        let start = wall.min + along * 0.5 * rib as f32;
        line(start + across * 0.3, start + across * (size - 0.3), 0.08, shade(CARGO, 0.78));
    }
}

fn draw_jeep(world: &World) {
    let Jeep { position, heading, driver, .. } = world.jeep;
    let driver = driver.and_then(|id| world.player(id));
    let body = driver.map_or(Color::from_hex(0x8a9a5b), |it| shade(paint::team(it.team()), 0.7));
    let at = |ahead: f32, right: f32| position + heading * ahead + heading.perp() * right;
    line(at(-1.5, 0.0) + SUN * 1.5, at(1.5, 0.0) + SUN * 1.5, 1.9, SHADOW);
    for right in [-0.9, 0.9] {
        line(at(-1.3, right), at(-0.55, right), 0.4, BLACK);
        line(at(0.55, right), at(1.3, right), 0.4, BLACK);
        if driver.is_some() {
            let lamp = at(1.5, right * 0.65);
            draw_triangle(lamp, at(7.0, right - 1.5), at(7.0, right + 1.5), FIRE.with_alpha(0.05));
        }
    }
    line(at(-1.5, 0.0), at(1.5, 0.0), 1.75, body);
    line(at(-1.25, 0.0), at(0.45, 0.0), 1.35, shade(body, 0.45));
    line(at(0.45, 0.0), at(0.68, 0.0), 1.5, SHIELD.with_alpha(0.8));
    line(at(0.8, 0.0), at(1.4, 0.0), 0.3, shade(body, 1.3));
    [-0.6, 0.6].into_iter().for_each(|right| disc(at(1.45, right), 0.15, FIRE));
}

fn draw_player(player: &Player, is_me: bool) {
    let (centre, colour) = (player.position, paint::team(player.team()));
    if !player.is_alive() {
        for arm in [vec2(0.4, 0.4), vec2(0.4, -0.4)] {
            line(centre - arm, centre + arm, 0.2, colour.with_alpha(0.45));
        }
        return;
    }
    let at = |ahead: f32, right: f32| centre + player.facing * ahead + player.facing.perp() * right;
    disc(centre + SUN, Player::RADIUS_M, SHADOW);
    let swing = 0.42 * (player.strides * std::f32::consts::PI).cos();
    let way = player.velocity.clamp_length_max(3.0) / 3.0;
    for side in [-1.0, 1.0] {
        disc(at(0.0, 0.24 * side) + way * swing * side, 0.2, shade(colour, 0.35));
    }
    let (length, girth) = if player.weapon == Weapon::Rifle { (1.25, 0.14) } else { (1.0, 0.26) };
    line(at(0.1, 0.2), at(length, 0.05), girth, Color::from_hex(0xc3ccd9));
    line(at(0.0, -0.4), at(0.0, 0.4), 0.56, shade(colour, 0.72));
    [-0.4, 0.4].into_iter().for_each(|right| disc(at(0.0, right), 0.28, shade(colour, 0.72)));
    disc(at(0.05, 0.0), 0.36, if is_me { TEXT } else { colour });
    line(at(0.28, -0.2), at(0.28, 0.2), 0.14, paint::NIGHT);
    let flare = (1.0 - player.unhurt_ticks as f32 / 14.0).max(0.0);
    let strength = player.shield / Player::FULL;
    if strength > 0.0 {
        ring(centre, 0.82, 0.06 + 0.1 * flare, SHIELD.with_alpha(0.3 * strength + 0.7 * flare));
    }
}

fn draw_grenade(grenade: &Grenade) {
    let (centre, age) = (grenade.position, grenade.age_ticks as f32);
    let lift = (age / 36.0 * std::f32::consts::PI).sin().abs() * (-age / 30.0).exp();
    disc(centre, Grenade::BLAST_M * 0.6, FIRE.with_alpha(0.0008 * age));
    disc(centre + SUN * (0.5 + 6.0 * lift), 0.24, SHADOW);
    disc(centre, 0.26 + 0.25 * lift, Color::from_hex(0x8a9a5b));
    disc(centre, 0.12, if grenade.age_ticks % 12 < 6 { RED } else { FIRE });
}
