//! Finding a way round the walls, on a grid of square metres.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use glam::{IVec2, Vec2, ivec2};

use super::{Player, arena};

/// The grid's points where a player can stand.
static FLOOR: LazyLock<HashSet<IVec2>> = LazyLock::new(|| {
    let IVec2 { x: right, y: bottom } = arena::HALF_SIZE.as_ivec2();
    let points = (-right..=right).flat_map(|x| (-bottom..=bottom).map(move |y| ivec2(x, y)));
    points.filter(|point| arena::has_room(point.as_vec2(), Player::RADIUS_M)).collect()
});

fn around(point: IVec2) -> impl Iterator<Item = IVec2> {
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]
        .into_iter()
        .map(move |(x, y)| point + ivec2(x, y))
}

/// How many steps each place is from a goal.
#[derive(Default)]
pub struct Route(HashMap<IVec2, u32>);

impl Route {
    pub fn to(goal: Vec2) -> Self {
        let start = goal.round().as_ivec2();
        let (mut steps, mut frontier) = (HashMap::from([(start, 0)]), VecDeque::from([start]));
        while let Some(point) = frontier.pop_front() {
            for next in around(point).take(4).filter(|next| FLOOR.contains(next)) {
                if !steps.contains_key(&next) {
                    steps.insert(next, steps[&point] + 1);
                    frontier.push_back(next);
                }
            }
        }
        Self(steps)
    }

    /// Which way to go from a place.
    pub fn way_from(&self, place: Vec2) -> Vec2 {
        let choices = around(place.round().as_ivec2())
            .filter(|point| arena::is_clear(place, point.as_vec2()))
            .filter_map(|point| Some((self.0.get(&point)?, point)));
        let best = choices.min_by_key(|&(steps, _)| steps);
        best.map_or(Vec2::ZERO, |(_, point)| (point.as_vec2() - place).normalize_or_zero())
    }
}

#[cfg(test)]
mod tests {
    use cuecast::PlayerId;

    use super::*;

    #[test]
    fn a_player_can_walk_from_every_spawn_into_each_building() {
        for goal in [arena::GENERATOR, -arena::GENERATOR] {
            let route = Route::to(goal);
            for spawn in arena::SPAWNS {
                let mut player = Player::new(PlayerId(1), 0);
                player.spawn(spawn);
                (0..1200).for_each(|_| player.walk(route.way_from(player.position)));
                assert!(player.position.distance(goal) < 2.0, "{spawn}: {}", player.position);
            }
        }
    }
}
