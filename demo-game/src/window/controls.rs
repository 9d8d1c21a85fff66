//! Turns the keyboard and the mouse into inputs.

use cuecast::PlayerId;
use macroquad::prelude::*;

use super::camera::Camera;
use crate::game::{Callout, Input, Weapon, World};
use crate::say;

/// A press waits here for the next tick, since a frame may have none, or several.
#[derive(Default)]
pub struct Controls {
    next: Input,
    is_trigger_held: bool,
}

impl Controls {
    /// Once a frame.
    pub fn read(&mut self, world: &World, me: PlayerId, camera: &Camera, is_in_menu: bool) {
        let Some(player) = world.player(me).filter(|_| !is_in_menu) else {
            *self = Self {
                next: Input { ears: self.next.ears, ..Input::default() },
                is_trigger_held: false,
            };
            return;
        };
        let next = &mut self.next;
        let held = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(is_key_down));
        next.travel = vec2(
            held([KeyCode::D, KeyCode::Right]) - held([KeyCode::A, KeyCode::Left]),
            held([KeyCode::S, KeyCode::Down]) - held([KeyCode::W, KeyCode::Up]),
        );
        next.aim = camera.to_floor(mouse_position().into()) - player.position;
        self.is_trigger_held =
            is_mouse_button_down(MouseButton::Left) || is_key_down(KeyCode::Space);
        next.fire |= self.is_trigger_held
            || is_mouse_button_pressed(MouseButton::Left)
            || is_key_pressed(KeyCode::Space);
        next.throw |= is_mouse_button_pressed(MouseButton::Right);
        for key in get_keys_pressed() {
            match key {
                KeyCode::Key1 => next.weapon = Some(Weapon::Rifle),
                KeyCode::Key2 => next.weapon = Some(Weapon::Shotgun),
                KeyCode::G => next.throw = true,
                KeyCode::R => next.reload = true,
                KeyCode::E => next.board = true,
                KeyCode::Z => next.radio = Some(Callout::Enemy),
                KeyCode::X => next.radio = Some(Callout::Help),
                KeyCode::F => {
                    let others = world.players.iter().filter(|it| it.id != me);
                    let later = others.filter(|it| Some(it.id) > next.ears).min_by_key(|it| it.id);
                    next.ears = later.map(|it| it.id);
                    say!("ears {}", later.unwrap_or(player).name());
                }
                _ => {}
            }
        }
        next.ears.take_if(|&mut id| world.player(id).is_none());
    }

    /// Once a tick.
    pub fn take(&mut self) -> Input {
        let Input { travel, aim, ears, .. } = self.next;
        let held = Input { travel, aim, ears, fire: self.is_trigger_held, ..Input::default() };
        std::mem::replace(&mut self.next, held)
    }
}
