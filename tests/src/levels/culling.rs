//! Random games in random levels, each played twice: with a server that culls by the level, and with
//! one that has none and so sends everything in range. The client must play the same sounds.

use cuecast::level::{OUTDOORS, Portal, Room, Shape};
use cuecast_shared::hash::{combine, unit};

use super::*;

const CELLS: u64 = 4;
const CELL_M: f64 = 8.0;
const ROUNDS: u64 = 8;
const SOUNDS: u64 = 16;

/// Numbers from 0 to 1.
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> f64 {
        self.0 = combine(self.0, 1);
        unit(self.0)
    }

    /// Walls and doorways, where two machines might disagree, come up as often as anywhere else.
    fn place(&mut self) -> [f64; 3] {
        let [x, z] = [(); 2].map(|()| {
            let along = self.roll() * CELLS as f64 * CELL_M;
            if self.roll() < 0.5 { along } else { (along / 4.0).round() * 4.0 + self.roll() - 0.5 }
        });
        [x, 2.0 * self.roll(), z]
    }
}

/// A grid of rooms, most of them soundproof, with gaps that are outdoors.
fn random_level(dice: &mut Dice) -> Level {
    let (mut level, gap_m) = (Level::new(), if dice.roll() < 0.5 { 0.0 } else { 0.3 });
    let cells = (0..CELLS * CELLS).map(|it| [it % CELLS, it / CELLS].map(|at| at as f64 * CELL_M));
    for [x, z] in cells.clone() {
        let (far_x, far_z) = (x + CELL_M - gap_m, z + CELL_M - gap_m);
        let mut room = Room::cuboid([x + gap_m, 0.0, z + gap_m], [far_x, 3.0, far_z]);
        room.transmission = [if dice.roll() < 0.85 { 0.0 } else { 0.2 }; 3];
        if dice.roll() < 0.9 {
            level.add_room(&format!("{x} {z}"), room).unwrap();
        }
    }
    for ([x, z], [dx, dz]) in cells.flat_map(|cell| [(cell, [4.0, 0.0]), (cell, [0.0, 4.0])]) {
        let at = |steps: f64| [x + 4.0 + steps * dx, 1.0, z + 4.0 + steps * dz];
        let between = [0.0, 2.0].map(|steps| level.room_at(at(steps)).to_owned());
        if between != [OUTDOORS; 2] && dice.roll() < 0.7 {
            let portal =
                Portal::new([&between[0], &between[1]], at(1.0), [0.5 + 3.0 * dice.roll(), 2.0]);
            level.add_portal(&format!("{:?}", at(1.0)), portal).unwrap();
        }
    }
    level
}

/// The emitter of each sound that the client played, and how many sounds the server sent.
fn play(seed: u64, culls: bool) -> (Vec<Option<EmitterId>>, u64) {
    let (dice, mut bank) = (&mut Dice(seed), Bank::new());
    let cues = [12.0, 25.0, 50.0].map(|range_m: f32| {
        let spec = || CueSpec::spatial(beep(500.0)).attenuation(Rolloff::Linear, 1.0, range_m);
        [("shot", spec()), ("hum", spec().looped())]
            .map(|(name, spec)| bank.add(&format!("{name} {range_m}"), spec).unwrap())
    });
    let (level, mut sim) = (random_level(dice), game(&bank, &[0.0]));
    sim.client(A).set_level(&level).unwrap();
    if culls {
        sim.server().set_level(&level).unwrap();
    }
    for round in 0..ROUNDS {
        let ears: Vec<Pose> = (0..=round % 2).map(|_| dice.place().into()).collect();
        sim.everywhere(|audio| audio.set_listeners(A, &ears));
        let ids = (0..SOUNDS).map(|it| EmitterId(THING.0 + round * SOUNDS + it));
        // The doors change again while the loops play.
        for is_first in [true, false] {
            for (name, _) in level.portals() {
                let open = [0.0, 0.0, 0.2, 1.0][(4.0 * dice.roll()) as usize];
                sim.everywhere(|audio| audio.open_portal(name, open));
            }
            sim.run_for(0.4);
            for id in ids.clone().filter(|_| is_first) {
                let place = dice.place();
                sim.server().spawn(id, Emitter::at(place));
                if dice.roll() < 0.2 {
                    let line = Shape::line([[0.0; 3], [0.0, 0.0, 9.0 * dice.roll()]]).unwrap();
                    sim.server().set_shape(id, line.in_room(level.room_at(place)));
                }
                sim.server().play(cues.as_flattened()[(6.0 * dice.roll()) as usize].on(id));
            }
            sim.run_for(0.4);
        }
        for id in ids {
            sim.server().despawn(id);
        }
        sim.run_for(0.4);
    }
    let mut heard: Vec<_> = sim.heard(A).iter().map(|it| it.emitter).collect();
    heard.sort_unstable();
    (heard, sim.server().counters().sent)
}

#[test]
fn culling_never_drops_a_sound_that_the_client_would_have_played() {
    let (mut played, mut saved) = (0, 0);
    for seed in 0..25 {
        let [(culled, fewer), (whole, all)] = [true, false].map(|culls| play(seed, culls));
        let lost: Vec<_> = whole.iter().filter(|it| !culled.contains(it)).collect();
        assert!(lost.is_empty(), "seed {seed}: {lost:?}");
        (played, saved) = (played + whole.len(), saved + all.saturating_sub(fewer));
    }
    println!("{played} sounds were played, and {saved} kept back");
    assert!(played > 500 && saved > 300);
}
