//! Sound that knows the level.

mod ambience;
mod culling;
mod echoes;
mod files;
mod portals;
mod reverb;
mod rooms;
mod walls;

use crate::kit::*;

/// Two soundproof rooms that share the wall at z = 0, with a door in it at x = 8.
const TWO_ROOMS: &str = "
    room.north = { min = [0, 0, -6], max = [10, 3, 0], transmission = 0 }
    room.south = { min = [0, 0, 0], max = [10, 3, 6], transmission = 0 }
    portal.door = { between = ['north', 'south'], position = [8, 1, 0], size = [1, 2] }
";
const NORTH: [f64; 3] = [2.0, 1.0, -2.0];
const SOUTH: [f64; 3] = [4.0, 1.0, 2.0];

fn read(text: &str, files: &[(&str, &str)]) -> Result<Level, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("level.toml", &format!("format = 1\n{text}")[..])].iter().chain(files) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Level::load(folder.path().join("level.toml"))
}

fn level(text: &str) -> Level {
    read(text, &[]).unwrap()
}

/// A dedicated server at 100 ms, with a player at each of these points.
fn game_in(level: &Level, bank: &Bank, places: &[[f64; 3]]) -> Simulation {
    enter(Simulation::dedicated(Setup::new(bank), Network::rtt_ms(100.0), 1), level, places)
}

fn enter(mut sim: Simulation, level: &Level, places: &[[f64; 3]]) -> Simulation {
    sim.server().set_level(level).unwrap();
    for (player, &place) in (1..).map(PlayerId).zip(places) {
        if sim.server().player() != Some(player) {
            join(&mut sim, level, player, place);
        }
        sim.stand(player, place);
    }
    sim.until(0.0);
    sim
}

fn join(sim: &mut Simulation, level: &Level, player: PlayerId, place: [f64; 3]) {
    sim.join(player);
    sim.client(player).set_level(level).unwrap();
    sim.stand(player, place);
}

/// A loop that is equally loud everywhere within 40 m, so that any change is the level's.
fn drone(hz: f32) -> CueSpec<Spatial> {
    CueSpec::spatial(Sound::tone(hz, 1.0)).looped().attenuation(Rolloff::Linear, 40.0, 44.0)
}

/// The level of a full tone in the open.
const FULL: f64 = 0.25;

fn db(share: f64) -> f64 {
    20.0 * share.log10()
}

/// A millisecond of 3 kHz, by which arrivals can be timed.
fn click() -> Sound {
    let sample = |frame: usize| (std::f32::consts::TAU * frame as f32 / 16.0).sin() * 0.5;
    Sound::samples(48_000, 1, &(0..48).map(sample).collect::<Vec<_>>())
}
