//! The options screen. The match goes on behind it, so each change is heard at once.

use cuecast::Settings;
use macroquad::prelude::*;

use super::paint::{self, DIM, GOOD, TEXT, bar, block, centred, panel, screen, text};
use crate::audio::Audio;
use crate::say;

const SIZE: Vec2 = vec2(560.0, 372.0);
const SLIDER: Rect = Rect { x: 250.0, y: 14.0, w: 210.0, h: 12.0 };

#[derive(Clone, Copy)]
enum Row {
    Volume(fn(&mut Settings) -> &mut f32),
    Headphones,
    Quit,
}

const ROWS: [(&str, Row); 6] = [
    ("Overall", Row::Volume(|it| &mut it.volumes.overall)),
    ("Music", Row::Volume(|it| &mut it.volumes.music)),
    ("Effects", Row::Volume(|it| &mut it.volumes.effects)),
    ("Voices", Row::Volume(|it| &mut it.volumes.dialogue)),
    ("Headphone 3D", Row::Headphones),
    ("Quit", Row::Quit),
];

#[derive(Default)]
pub struct Options {
    pub is_open: bool,
    pub wants_to_quit: bool,
    chosen: usize,
    settings: Settings,
}

fn area(row: usize) -> Rect {
    let corner = (screen() - SIZE) / 2.0;
    Rect::new(corner.x + 12.0, corner.y + 70.0 + 44.0 * row as f32, SIZE.x - 24.0, 40.0)
}

impl Options {
    pub fn read_keys(&mut self, audio: &mut Audio) {
        if is_key_pressed(KeyCode::Escape) {
            self.is_open = !self.is_open;
            say!("options {}", if self.is_open { "open" } else { "shut" });
        }
        if !self.is_open {
            return;
        }
        let pressed =
            |more, less| isize::from(is_key_pressed(more)) - isize::from(is_key_pressed(less));
        let down = pressed(KeyCode::Down, KeyCode::Up);
        self.chosen = (self.chosen as isize + down).rem_euclid(ROWS.len() as isize) as usize;
        let (mouse, right) = (Vec2::from(mouse_position()), pressed(KeyCode::Right, KeyCode::Left));
        let under = (0..ROWS.len()).find(|&row| area(row).contains(mouse));
        let clicked = under.filter(|_| is_mouse_button_pressed(MouseButton::Left));
        self.chosen = clicked.unwrap_or(self.chosen);

        let along = (mouse.x - area(0).x - SLIDER.x) / SLIDER.w;
        let is_dragged = under == Some(self.chosen) && is_mouse_button_down(MouseButton::Left);
        let is_used = clicked.is_some() || is_key_pressed(KeyCode::Enter);
        let (before, (name, row)) = (self.settings.clone(), ROWS[self.chosen]);
        self.settings = audio.adjust(|settings| match row {
            Row::Volume(volume) => {
                let level = volume(settings);
                let wanted =
                    if is_dragged && along > -0.1 { along } else { *level + 0.1 * right as f32 };
                *level = (wanted.clamp(0.0, 1.0) * 20.0).round() / 20.0;
            }
            Row::Headphones => settings.headphones ^= is_used || right != 0,
            Row::Quit => self.wants_to_quit = is_used,
        });
        if down != 0 || self.settings != before {
            say!("{name} {}", self.value(row));
        }
    }

    fn value(&mut self, row: Row) -> String {
        match row {
            Row::Volume(volume) => format!("{:.0}%", 100.0 * *volume(&mut self.settings)),
            Row::Headphones => if self.settings.headphones { "on" } else { "off" }.to_owned(),
            Row::Quit => String::new(),
        }
    }

    pub fn draw(&mut self) {
        if !self.is_open {
            return;
        }
        let corner = (screen() - SIZE) / 2.0;
        block(Vec2::ZERO, screen(), BLACK.with_alpha(0.45));
        block(corner, SIZE, paint::NIGHT);
        panel(corner, SIZE);
        centred("OPTIONS", corner + vec2(SIZE.x / 2.0, 36.0), 32, TEXT);
        for (index, (name, row)) in ROWS.into_iter().enumerate() {
            let (area, colour) = (area(index), if index == self.chosen { GOOD } else { DIM });
            if index == self.chosen {
                block(area.point(), area.size(), GOOD.with_alpha(0.1));
            }
            text(name, area.point() + vec2(16.0, 20.0), 32, colour);
            if let Row::Volume(volume) = row {
                bar(
                    area.point() + SLIDER.point(),
                    SLIDER.size(),
                    *volume(&mut self.settings),
                    colour,
                );
            }
            let value = self.value(row);
            let start = vec2(area.w - 10.0 - paint::width(&value, 32), 20.0);
            text(&value, area.point() + start, 32, colour);
        }
        let help = "Arrows and Enter, or the mouse. Esc goes back.";
        centred(help, corner + vec2(SIZE.x / 2.0, SIZE.y - 20.0), 16, DIM);
    }
}
