//! Two rooms that share space, with nothing to say which wins.

use cuecast_shared::level::Hull;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::level::Level;

pub const RULE: &Rule = &Rule {
    name: "rooms-overlap",
    severity: Severity::Warning,
    summary: "Two rooms of equal priority overlap",
    explanation: "\
What lies in both is in the smaller, so resizing either can move players and sounds into the \
other, behind its walls and into its reverb.

If one is meant to be inside the other, give it a higher `priority`. If not, make them only touch. \
An overlap of up to 5 cm is not reported.",
};

const TOLERATED_M: f64 = 0.05;

pub fn check(level: &Level, findings: &mut Findings) {
    let rooms = level.contents.rooms.iter().map(|(name, (room, hull))| (name, room.priority, hull));
    let mut rooms: Vec<_> = rooms.collect();
    rooms.sort_by(|a, b| a.2.bounds[0].x.total_cmp(&b.2.bounds[0].x));
    for (index, &(name, priority, hull)) in rooms.iter().enumerate() {
        // Each room is reported with one other at most, so that a heap of them is not a flood.
        let near = rooms[index + 1..].iter().take_while(|it| it.2.bounds[0].x < hull.bounds[1].x);
        let mut rivals = near.filter(|it| it.1 == priority && overlap(hull, it.2));
        let Some(&(other, _, its_hull)) = rivals.next() else { continue };
        let [small, large] =
            if its_hull.volume_m3 <= hull.volume_m3 { [other, name] } else { [name, other] };
        let message = format!("`{small}` overlaps `{large}`, and both have priority {priority}");
        let fix = format!("give one `priority = {}`, or make them only touch", priority + 1);
        let finding = Finding::new(RULE, level.rooms[small], message, fix);
        findings.findings.push(finding.with(level.rooms[large], "the other is declared here"));
    }
}

fn overlap(a: &Hull, b: &Hull) -> bool {
    let boxes_m = (a.bounds[1] - b.bounds[0]).min(b.bounds[1] - a.bounds[0]).min_element();
    boxes_m > TOLERATED_M && a.overlap_m(b) > TOLERATED_M
}
