//! Random graphs, which two clients and a late joiner must play alike.
//!
//! `CUECAST_GRAPHS=0..5000 cargo test --release -p cuecast-tests agreement` runs more of them.

use cuecast_shared::command::{Command, Placement, Source};
use cuecast_shared::hash;

use super::*;

/// Notes that start in this span are compared. The late joiner has arrived by then.
const COMPARED_S: std::ops::Range<f64> = 5.5..9.0;
/// A global loop is in step. Each client plays a placed sound at its own delay.
const APART_S: [f64; 2] = [0.01, 0.1];

struct Author(u64);

impl Author {
    fn below(&mut self, count: u64) -> u64 {
        self.0 = hash::combine(self.0, 1);
        self.0 % count
    }

    fn list(&mut self, depth: u32) -> String {
        format!(
            "[{}]",
            (0..2 + self.below(3)).map(|_| self.node(depth)).collect::<Vec<_>>().join(", ")
        )
    }

    fn node(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let form = match if depth == 0 { 0 } else { self.below(8) } {
            // Its length tells each sound from the others.
            0 => format!("sound = '500x{}'", 0.05 + 0.01 * self.below(25) as f64),
            1 => format!("random = {}", self.list(inner)),
            2 => format!("random = {}, repeats = true", self.list(inner)),
            3 => format!("cycle = {}", self.list(inner)),
            4 => format!("sequence = {}", self.list(inner)),
            5 => format!("layers = {}", self.list(inner)),
            6 => format!("repeat = {}, times = 2", self.node(inner)),
            _ => format!(
                "switch = 'mood', cases = {{ a = {}, b = {} }}",
                self.node(inner),
                self.node(inner)
            ),
        };
        let shapes = [
            "pitch = [0.7, 1.4]",
            "volume_db = [-20, 0]",
            "pan = [-1, 1]",
            "delay = [0, 0.2]",
            "overlap = 0.02",
            "chance = 0.8",
            "counter = { every = 2 }",
            "chance_by = { signal = 'mood', points = [[0, 0.6], [1, 1]] }",
        ];
        let keys = shapes.into_iter().filter(|_| self.below(6) == 0);
        format!("{{ {} }}", keys.fold(form, |all, key| format!("{all}, {key}")))
    }
}

/// When each note started, and all that was chosen for it.
fn notes(sim: &mut Simulation, player: PlayerId) -> Vec<(f64, bool, String)> {
    let commands = sim.commands(player);
    let started = commands.iter().filter_map(|(_, command)| {
        let Command::Start(voice, start) = command else { return None };
        let Source::Clip { clip, .. } = &start.source else { return None };
        let is_withdrawn = commands.iter().any(|(_, it)| {
            matches!(it, Command::Stop { voice: its, at_s, .. } if its == voice && *at_s <= start.at_s)
        });
        let choices = format!("{} {:.4} {:.4} {:.4}", clip.frames(), start.pitch, start.gain, start.pan);
        (!is_withdrawn).then_some((start.at_s - START_S, !matches!(start.placement, Placement::Flat), choices))
    });
    started.collect()
}

/// Gives how many notes were compared.
fn play(seed: u64) -> usize {
    let mut author = Author(seed);
    let (endless, once) = (author.node(3), author.node(3));
    let text = format!(
        "signal.mood = {{ values = ['a', 'b'] }}
         cue.endless = {{ kind = 'global', loop = true, graph = {{ switch = 'mood', on = 'beat', cases.a.repeat = {endless}, cases.b.repeat = {once} }}, tempo = 60 }}
         cue.once = {{ kind = 'spatial', graph = {once} }}"
    );
    let bank = match read(&text) {
        // It could play too many at once, or come round too fast.
        Err(error) if error.to_string().contains("` could ") => return 0,
        bank => bank.unwrap_or_else(|error| panic!("{error}")),
    };
    let network = Network::rtt_ms(80.0).loss(0.03).duplicate(0.05);
    let mut sim = settle(Simulation::dedicated(Setup::new(&bank), network, seed), &[1.0, 2.0]);
    sim.server().spawn(THING, Emitter::at([0, 0, 0]));
    sim.server().play(bank.global("endless").unwrap());
    for step in 0..18 {
        sim.until(0.3 + f64::from(step) * 0.5);
        sim.server().set_global_signal(bank.signal("mood").unwrap(), author.below(3) == 0);
        sim.server().play(bank.spatial("once").unwrap().on(THING));
        if step == 5 {
            sim.join(C);
            sim.stand(C, [3.0, 0.0, 0.0]);
        }
    }
    sim.until(10.0);
    let all = [A, B, C].map(|player| notes(&mut sim, player));
    for (ours, theirs) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
        for (at_s, is_placed, choices) in all[ours].iter().filter(|it| COMPARED_S.contains(&it.0)) {
            let is_same = |it: &(f64, bool, String)| {
                (it.1, &it.2) == (*is_placed, choices)
                    && (it.0 - at_s).abs() < APART_S[usize::from(*is_placed)]
            };
            assert!(
                all[theirs].iter().any(is_same),
                "seed {seed}: {theirs} lacks {choices} at {at_s}, of {ours}\n{text}"
            );
        }
    }
    all[2].iter().filter(|it| COMPARED_S.contains(&it.0)).count()
}

#[test]
fn two_clients_and_a_late_joiner_make_the_same_choices() {
    let seeds = std::env::var("CUECAST_GRAPHS").unwrap_or_else(|_| "0..100".into());
    let (from, to) = seeds.split_once("..").expect("CUECAST_GRAPHS is a range, such as 0..1000");
    let seeds = from.parse::<u64>().unwrap()..to.parse().unwrap();
    // This one has found a fault.
    play(600);
    assert!(seeds.clone().map(play).sum::<usize>() > 10 * seeds.count());
}
