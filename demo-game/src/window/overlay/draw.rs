//! Draws the overlay: rings on the floor, and a list of who heard what.

use std::collections::HashSet;

use cuecast::Reason;
use cuecast::level::Route;
use macroquad::prelude::*;

use super::marks::{Fate, Mark};
use super::{Overlay, Show};
use crate::game::{Player, World};
use crate::window::camera::Camera;
use crate::window::paint::{self, DIM, FIRE, GOOD, TEXT, centred, ring, screen, text};

/// How long a one-shot's ring takes to fade.
const RING_S: f32 = 1.2;
const ROWS: usize = 10;
const ROW_HEIGHT: f32 = 16.0;
/// Where each column of the list begins.
const COLUMNS: [f32; 4] = [10.0, 110.0, 170.0, 318.0];
const CHIP_WIDTH: f32 = 14.0;

fn colour_of(sent: Result<(), Reason>) -> Color {
    match sent {
        Ok(()) => GOOD,
        Err(Reason::OutOfRange) => DIM,
        Err(_) => FIRE,
    }
}

/// The way that a sound takes, and the fainter the more that it loses on the way.
fn draw_route(route: &Route, camera: &Camera) {
    let on_screen = |[x, _, z]: [f64; 3]| camera.to_screen(vec2(x as f32, z as f32));
    let strength = (0.7 + route.bands_db[1] / 60.0).max(0.0);
    for leg in route.points.windows(2) {
        paint::line(on_screen(leg[0]), on_screen(leg[1]), 1.5, paint::SHIELD.with_alpha(strength));
    }
}

impl Fate {
    fn colour(self) -> Color {
        match self {
            Self::OnItsWay => TEXT,
            Self::Unheard(reason) => colour_of(Err(reason)),
            _ => GOOD,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::OnItsWay => "on its way".into(),
            Self::Predicted => "heard, predicted".into(),
            Self::FirstPerson => "heard, first-person".into(),
            Self::Flat => "heard, flat".into(),
            Self::Placed { distance_m } => format!("heard at {distance_m:.0} m"),
            Self::Unheard(reason) => format!("{reason:.20}"),
        }
    }
}

impl Overlay {
    pub fn draw(&self, world: &World, ears: &Player, camera: &Camera) {
        if self.show == Show::Off {
            return;
        }
        let (steps, rest): (Vec<_>, Vec<_>) =
            self.marks.all.iter().partition(|it| it.is_footstep());
        // A burst of fire is one ring and one row, which waits until there is something to say.
        let mut seen = HashSet::new();
        let is_news =
            |it: &&Mark| ![Fate::OnItsWay, Fate::Unheard(Reason::NotOwner)].contains(&it.fate);
        let newest = rest.into_iter().rev().filter(is_news);
        let newest: Vec<&Mark> = newest.filter(|it| seen.insert((&it.cue, it.owner))).collect();

        for (place, age_s) in steps.iter().filter_map(|it| Some((it.place?, it.age_s))) {
            if age_s < 0.5 {
                let colour = GOOD.with_alpha(0.5 - age_s);
                ring(camera.to_screen(place), 3.0 + 22.0 * age_s, 1.0, colour);
            }
        }
        self.routes.iter().for_each(|route| draw_route(route, camera));
        let mut labels = Vec::new();
        newest.iter().for_each(|mark| _ = self.draw_mark(mark, world, camera, &mut labels));
        ring(
            camera.to_screen(ears.position),
            1.25 * camera.pixels_per_m,
            1.5,
            GOOD.with_alpha(0.6),
        );
        self.draw_list(&newest, world);
    }

    /// Its place, its name and the edge of its range. `labels` are the places of newer sounds'
    /// names, which a crowd of older ones would hide.
    fn draw_mark(
        &self,
        mark: &Mark,
        world: &World,
        camera: &Camera,
        labels: &mut Vec<Vec2>,
    ) -> Option<()> {
        let range_m = self.bank.range_m(&mark.cue)?;
        let place =
            if matches!(&*mark.cue, "engine" | "tyre") { world.jeep.position } else { mark.place? };
        let strength = if mark.lasts { 0.7 } else { 1.0 - mark.age_s / RING_S };
        let (centre, colour) = (camera.to_screen(place), mark.fate.colour());
        if strength <= 0.0 {
            return None;
        }
        ring(centre, range_m * camera.pixels_per_m, 1.5, colour.with_alpha(0.22 * strength));
        paint::disc(centre, 3.0, colour.with_alpha(strength));
        let label = centre + Vec2::Y * (10.0 + 1.3 * camera.pixels_per_m);
        if !labels.iter().any(|other| (*other - label).abs().cmplt(vec2(110.0, 44.0)).all()) {
            labels.push(label);
            centred(&mark.cue, label, 16, colour.with_alpha(strength.sqrt()));
        }
        Some(())
    }

    fn draw_list(&self, marks: &[&Mark], world: &World) {
        let players = if self.marks.has_server { &world.players[..] } else { &[] };
        let width = COLUMNS[3] + 10.0 + (CHIP_WIDTH * players.len() as f32).max(56.0);
        let corner = vec2(screen().x - width - 12.0, 10.0);
        paint::panel(corner, vec2(width, ROW_HEIGHT * (ROWS as f32 + 3.25)));
        let cell =
            |row: f32, column: usize| corner + vec2(COLUMNS[column], ROW_HEIGHT * (row + 1.0));

        let headings =
            ["SOUND", "WHOSE", "FOR YOU", if players.is_empty() { "" } else { "SENT TO" }];
        for (column, heading) in headings.into_iter().enumerate() {
            text(heading, cell(0.0, column), 16, TEXT);
        }
        for (row, mark) in marks.iter().take(ROWS).enumerate() {
            let (row, colour) = (row as f32 + 1.0, mark.fate.colour());
            text(&mark.cue, cell(row, 0), 16, colour);
            if let Some(owner) = mark.owner.and_then(|id| world.player(id)) {
                text(owner.name(), cell(row, 1), 16, paint::team(owner.team()));
            }
            text(&mark.fate.describe(), cell(row, 2), 16, colour);
            for (index, player) in players.iter().enumerate() {
                let Some(&sent) = mark.sent.get(&player.id) else { continue };
                let at = cell(row, 3) + Vec2::X * CHIP_WIDTH * index as f32;
                let fill = colour_of(sent).with_alpha(if sent.is_ok() { 0.3 } else { 0.08 });
                paint::block(at - vec2(2.0, 6.0), vec2(12.0, 13.0), fill);
                text(&player.name()[..1], at, 16, colour_of(sent));
            }
        }
        let legend: &[_] = match players {
            [] => &[("The server's reasons never cross the network.", DIM)],
            _ => &[("sent", GOOD), ("out of range", DIM), ("walls or audience", FIRE)],
        };
        legend.iter().fold(cell(ROWS as f32 + 1.3, 0), |at, &(words, colour)| {
            text(words, at, 16, colour) + Vec2::X * 21.0
        });
    }
}
