//! A portal that is not in a wall between its two rooms.

use cuecast_shared::level::{Face, Hull, OUTDOORS, Portal};
use cuecast_shared::to_position;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::level::Level;

pub const RULE: &Rule = &Rule {
    name: "portal-joins-nothing",
    severity: Severity::Warning,
    summary: "A portal is not in a wall between the rooms that it names",
    explanation: "\
Sound passes from one of its rooms to the other by way of the portal's position, wherever that \
is. So players hear the next room from the wrong place, or through a solid wall, and the real \
doorway passes nothing.

A portal is reported if its centre is over 1 m outside one of its rooms, or over 1 m from the \
walls of both, or if it says `outdoors` and another room lies just beyond it. Move it, or correct \
`between`. A portal that names a room that does not exist is a `bad-level`.",
};

/// Half of a castle's wall.
const LEEWAY_M: f64 = 1.0;
/// How far past its wall the room beyond a portal is looked for.
const BEYOND_M: f64 = 0.5;

pub fn check(level: &Level, findings: &mut Findings) {
    for (name, portal) in &level.contents.portals {
        let Some((problem, room)) = fault(level, portal) else { continue };
        let [from, to] = &portal.between;
        let message = format!("`{name}` does not join `{from}` and `{to}`: {problem}");
        let fix = "move it into the wall between them, or correct `between`";
        let finding = Finding::new(RULE, level.portals[name], message, fix);
        findings.findings.push(finding.with(level.rooms[room], "the room is declared here"));
    }
}

/// What is wrong with a portal, and the room that shows it.
fn fault<'a>(level: &'a Level, portal: &'a Portal) -> Option<(String, &'a str)> {
    let (rooms, centre) = (&level.contents.rooms, to_position(portal.position));
    let named = portal.between.iter().filter_map(|name| Some((&name[..], &rooms.get(name)?.1)));
    let outside_m = |hull: &Hull| hull.outside_m(centre);
    let (name, hull) = named.clone().max_by(|a, b| outside_m(a.1).total_cmp(&outside_m(b.1)))?;
    let gap_m = outside_m(hull);
    if gap_m > LEEWAY_M {
        return Some((format!("it is {gap_m:.1} m outside `{name}`"), name));
    }
    // Every door is as near as that to its floor, so a hatch must be nearer.
    let holds_it = |face: &&Face| {
        -face.height_m(centre) <= if face.normal.y.abs() > 0.7 { LEEWAY_M / 2.0 } else { LEEWAY_M }
    };
    let walls = named.flat_map(|(_, hull)| &hull.faces).filter(holds_it);
    if walls.clone().next().is_none() {
        return Some((format!("it is inside `{name}`, and in none of its walls"), name));
    }
    if !portal.between.iter().any(|it| it == OUTDOORS) {
        return None;
    }
    // In a corner it may be in either wall, and it is enough that one leads outdoors.
    let mut beyond = walls.map(|face| {
        let point = centre + face.normal * (BEYOND_M - face.height_m(centre));
        rooms.iter().find(|(_, (_, hull))| hull.outside_m(point) < 0.0).map(|(name, _)| name)
    });
    let other = beyond.next()??;
    beyond.all(|it| it.is_some()).then(|| (format!("it leads into `{other}`"), &other[..]))
}
