//! Which part of the arena is on screen.

use macroquad::prelude::*;

use super::paint::screen;
use crate::game::arena::HALF_SIZE;

/// How much of the floor is seen from top to bottom, when following a player.
const HEIGHT_M: f32 = 27.0;
/// The pixels that the view of the whole arena leaves to the panels.
const PANELS: Vec2 = vec2(430.0, 170.0);

pub struct Camera {
    centre: Vec2,
    pub pixels_per_m: f32,
    shake: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, pixels_per_m: 12.0, shake: Vec2::ZERO }
    }
}

impl Camera {
    /// Glides towards a place, or with `None` to the whole arena.
    pub fn follow(&mut self, focus: Option<Vec2>, shake: Vec2) {
        let (centre, scale) = match focus {
            Some(focus) => {
                // It stops a little past the fence, so that no panel hides a player in a corner.
                let scale = (screen().y / HEIGHT_M).max(1.0);
                let slack = HALF_SIZE + vec2(12.0, 7.0) - screen() / (2.0 * scale);
                (focus.clamp(-slack.max(Vec2::ZERO), slack.max(Vec2::ZERO)), scale)
            }
            None => {
                let scale =
                    ((screen() - PANELS) / (2.0 * (HALF_SIZE + 2.0))).min_element().max(1.0);
                (PANELS * vec2(0.5, 0.25) / scale, scale)
            }
        };
        let share = 1.0 - (-9.0 * get_frame_time()).exp();
        self.centre = self.centre.lerp(centre, share);
        self.pixels_per_m += (scale - self.pixels_per_m) * share;
        self.shake = shake;
    }

    /// Draws with places and sizes in metres.
    pub fn in_metres(&self, draw: impl FnOnce()) {
        let (target, zoom) = (self.centre + self.shake, 2.0 * self.pixels_per_m / screen());
        set_camera(&Camera2D { target, zoom, ..Camera2D::default() });
        draw();
        set_default_camera();
    }

    pub fn to_screen(&self, place: Vec2) -> Vec2 {
        (place - self.centre) * self.pixels_per_m + screen() / 2.0
    }

    pub fn to_floor(&self, pixel: Vec2) -> Vec2 {
        (pixel - screen() / 2.0) / self.pixels_per_m + self.centre
    }
}
