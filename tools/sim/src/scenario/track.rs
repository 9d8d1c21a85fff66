//! A recorded player's way through a match.

use super::Placement;

/// Where a player is at each time: straight lines between keys, except where it teleports.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    keys: Vec<TrackKey>,
}

/// Where a recording saw a player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackKey {
    /// When.
    pub time_s: f64,
    /// Where.
    pub placement: Placement,
}

/// Where a [`Track`] has its player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackSample {
    /// Where.
    pub placement: Placement,
    /// Whether it appeared or teleported on the way, so that its motion is no velocity.
    pub teleported: bool,
}

impl Track {
    /// Across a longer gap the player was dead or out of view. It waits, then teleports.
    pub const MAX_GAP_S: f64 = 1.0;
    /// A longer jump between two keys is a respawn or a teleporter.
    pub const MAX_JUMP_M: f64 = 10.0;

    /// Merges `keys`, which are in order with no two at one time, with the times and positions of
    /// events. An event has no yaw, and takes that of the keys around it.
    pub(super) fn new(keys: Vec<TrackKey>, events: &[(f64, [f64; 3])]) -> Self {
        let posed = Self { keys };
        let of_event = |&(time_s, position): &(f64, [f64; 3])| {
            let around = posed.placement_at(time_s).or(posed.keys.first().map(|key| key.placement));
            let yaw_degrees = around.map_or(0.0, |placement| placement.yaw_degrees);
            TrackKey { time_s, placement: Placement { position, yaw_degrees } }
        };
        // The first key at each time is kept: a position row, or else the last event.
        let mut keys = posed.keys.clone();
        keys.extend(events.iter().rev().map(of_event));
        keys.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        keys.dedup_by_key(|key| key.time_s);
        Self { keys }
    }

    /// Its keys, in order of time, with no two at one time.
    #[cfg(test)]
    pub fn keys(&self) -> &[TrackKey] {
        &self.keys
    }

    /// Where the player is at `time_s`, and whether it teleported after `since_s`, the time at
    /// which the caller last looked. Before its first key it is nowhere; after its last it stays.
    pub fn sample(&self, since_s: f64, time_s: f64) -> Option<TrackSample> {
        let placement = self.placement_at(time_s)?;
        let teleported = (self.passed(since_s)..self.passed(time_s))
            .any(|index| index == 0 || teleports(&self.keys[index - 1], &self.keys[index]));
        Some(TrackSample { placement, teleported })
    }

    /// How many keys are at or before a time.
    fn passed(&self, time_s: f64) -> usize {
        self.keys.partition_point(|key| key.time_s <= time_s)
    }

    fn placement_at(&self, time_s: f64) -> Option<Placement> {
        let next = self.passed(time_s);
        let from = &self.keys[next.checked_sub(1)?];
        let Some(to) = self.keys.get(next).filter(|to| !teleports(from, to)) else {
            return Some(from.placement);
        };
        let along = (time_s - from.time_s) / (to.time_s - from.time_s);
        let (from, to) = (from.placement, to.placement);
        let between =
            |axis: usize| from.position[axis] + along * (to.position[axis] - from.position[axis]);
        let turn = to.yaw_degrees % 360.0 - from.yaw_degrees % 360.0;
        let short_turn = (turn + 180.0).rem_euclid(360.0) - 180.0;
        let yaw_degrees = from.yaw_degrees + along * short_turn;
        Some(Placement { position: std::array::from_fn(between), yaw_degrees })
    }
}

fn teleports(from: &TrackKey, to: &TrackKey) -> bool {
    /// Keeps 2.2 - 1.2 from counting as over a second.
    const ROUNDING: f64 = 1e-9;
    let (a, b) = (from.placement.position, to.placement.position);
    let jump_m = (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2]);
    to.time_s - from.time_s > Track::MAX_GAP_S + ROUNDING || jump_m > Track::MAX_JUMP_M + ROUNDING
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys of time, x and yaw, and events of time and x.
    fn track(keys: &[(f64, f64, f64)], events: &[(f64, f64)]) -> Track {
        let key = |&(time_s, x, yaw_degrees): &(f64, f64, f64)| TrackKey {
            time_s,
            placement: Placement { position: [x, 0.0, 0.0], yaw_degrees },
        };
        let events: Vec<_> = events.iter().map(|&(time_s, x)| (time_s, [x, 0.0, 0.0])).collect();
        Track::new(keys.iter().map(key).collect(), &events)
    }

    fn seen(track: &Track, since_s: f64, time_s: f64) -> Option<(f64, f64, bool)> {
        let TrackSample { placement, teleported } = track.sample(since_s, time_s)?;
        Some((placement.position[0], placement.yaw_degrees.rem_euclid(360.0), teleported))
    }

    #[test]
    fn a_player_appears_walks_turns_the_short_way_and_stays() {
        let track = track(&[(1.0, 0.0, 350.0), (2.0, 8.0, 30.0)], &[]);
        assert_eq!(seen(&track, 0.0, 0.9), None);
        assert_eq!(seen(&track, 0.9, 1.0), Some((0.0, 350.0, true)));
        assert_eq!(seen(&track, 1.0, 1.5), Some((4.0, 10.0, false)));
        assert_eq!(seen(&track, 1.5, 9.0), Some((8.0, 30.0, false)));
    }

    #[test]
    fn a_long_gap_or_jump_is_a_wait_and_one_teleport() {
        for (time_s, x) in [(2.25, 1.0), (1.5, 10.5)] {
            let track = track(&[(1.2, 0.0, 0.0), (time_s, x, 0.0)], &[]);
            assert_eq!(seen(&track, 1.2, 1.4), Some((0.0, 0.0, false)));
            assert_eq!(seen(&track, 1.4, 3.0), Some((x, 0.0, true)));
            assert_eq!(seen(&track, 3.0, 4.0), Some((x, 0.0, false)));
        }
        let at_the_limits = track(&[(1.2, 0.0, 0.0), (2.2, 10.0, 0.0)], &[]);
        assert_eq!(seen(&at_the_limits, 1.2, 3.0), Some((10.0, 0.0, false)));
    }

    #[test]
    fn an_event_places_the_player_without_turning_it() {
        let track = track(&[(1.0, 0.0, 40.0), (2.0, 0.0, 80.0)], &[(1.5, 3.0), (2.0, 7.0)]);
        assert_eq!(seen(&track, 1.0, 1.5), Some((3.0, 60.0, false)));
        assert_eq!(seen(&track, 1.5, 2.0), Some((0.0, 80.0, false)));
    }
}
