//! Finds the sounds that reach a point.
//!
//! Sounds are sorted by level, storey, strip and cell. Each level holds ranges within a factor of two, and
//! has cells to suit, so a few long-range sounds do not slow the search for the many short ones.
//! Most worlds are wide and shallow, so storeys are tall and start at the lowest sound.

use glam::DVec3;

/// Cells across the longest reach of a level. Finer cells mean fewer misses and more searches.
const CELLS_PER_REACH: f64 = 2.0;
const CELL_BITS: u32 = 27;
const STOREYS: usize = 16;
/// Up to this many entries are quicker to test than to search among.
const FEW: usize = 48;
/// Shorter reaches share this level, which keeps cell numbers within their bits.
const LOWEST_LEVEL: u32 = 3;

/// A sphere within which a sound is worth sending.
#[derive(Clone, Copy, Debug)]
struct Entry {
    position: DVec3,
    reach_m2: f32,
    slot: u32,
}

impl Entry {
    fn reaches(&self, point: DVec3) -> bool {
        point.distance_squared(self.position) as f32 <= self.reach_m2
    }
}

#[derive(Clone, Copy)]
struct Level {
    reach_m: f64,
    cells_per_m: f64,
    /// Its lowest and highest entries, or those of one storey of it.
    heights_m: [f64; 2],
}

/// The spheres of one tick.
#[derive(Default)]
pub struct Index {
    added: Vec<Entry>,
    /// A key and a place in `added`.
    order: Vec<(u64, u32)>,
    entries: Vec<Entry>,
    keys: Vec<u64>,
    /// Each strip's key, and where it starts in `entries`.
    strips: Vec<(u64, usize)>,
    /// Each storey that has an entry, with its number among those of all levels.
    storeys: Vec<(u32, Level)>,
}

impl Index {
    pub fn add(&mut self, position: DVec3, reach_m: f64, slot: u32) {
        self.added.push(Entry { position, reach_m2: (reach_m * reach_m) as f32, slot });
    }

    /// Replaces the index with what has been added since the last build.
    pub fn build(&mut self) {
        let mut levels = [Level::EMPTY; 32];
        for entry in &self.added {
            let level = &mut levels[level_of(entry) as usize];
            level.reach_m = level.reach_m.max(entry.reach_m2.into());
            level.include(entry.position.y);
        }
        for (number, level) in
            levels.iter_mut().enumerate().filter(|(_, level)| level.reach_m > 0.0)
        {
            // A hair over, so that rounding never hides a sound at the very edge.
            level.reach_m = level.reach_m.sqrt() * 1.0001;
            level.cells_per_m =
                CELLS_PER_REACH / level.reach_m.max(f64::from(1u32 << number) / 2.0);
        }

        self.order.clear();
        self.order.extend(self.added.iter().zip(0..).map(|(entry, place)| {
            let level = levels[level_of(entry) as usize];
            let number = level_of(entry) * STOREYS as u32 + level.storey(entry.position.y);
            (key(number, level.cell(entry.position.x), level.cell(entry.position.z)), place)
        }));
        self.order.sort_unstable_by_key(|&(key, _)| key);

        self.entries.clear();
        self.keys.clear();
        self.strips.clear();
        self.storeys.clear();
        for &(key, place) in &self.order {
            let (entry, number) = (self.added[place as usize], (key >> (2 * CELL_BITS)) as u32);
            let height_m = entry.position.y;
            match self.storeys.last_mut() {
                Some((last, storey)) if *last == number => storey.include(height_m),
                _ => self.storeys.push((
                    number,
                    Level { heights_m: [height_m; 2], ..levels[number as usize / STOREYS] },
                )),
            }
            if self.strips.last().is_none_or(|&(strip, _)| strip != key >> CELL_BITS) {
                self.strips.push((key >> CELL_BITS, self.keys.len()));
            }
            self.keys.push(key);
            self.entries.push(entry);
        }
        self.added.clear();
    }

    /// Adds the slot of every sphere that contains a point.
    pub fn find(&self, point: DVec3, found: &mut Vec<u32>) {
        self.near(point, |entries| {
            // So many of these are hits that a branch on each would often be mispredicted.
            let mut count = found.len();
            found.resize(count + entries.len(), 0);
            for entry in entries {
                found[count] = entry.slot;
                count += usize::from(entry.reaches(point));
            }
            found.truncate(count);
        });
    }

    /// The same as [`Self::find`], with no use of the index.
    pub fn test_all(&self, point: DVec3, found: &mut Vec<u32>) {
        let hits = self.entries.iter().filter(|entry| entry.reaches(point));
        hits.for_each(|entry| found.push(entry.slot));
    }

    /// Visits runs of entries, which between them hold every sphere that contains the point.
    fn near(&self, point: DVec3, mut visit: impl FnMut(&[Entry])) {
        for &(number, level) in &self.storeys {
            let [lowest_m, highest_m] = level.heights_m;
            if (lowest_m - point.y).max(point.y - highest_m) > level.reach_m {
                continue;
            }
            let [west, east] =
                [point.x - level.reach_m, point.x + level.reach_m].map(|x| level.cell(x));
            let [north, south] =
                [point.z - level.reach_m, point.z + level.reach_m].map(|z| level.cell(z));
            let [first, last] = [west, east].map(|x| key(number, x, 0) >> CELL_BITS);
            let from = self.strips.partition_point(|&(strip, _)| strip < first);
            let strips = &self.strips[from..];
            let strips = &strips[..strips.iter().take_while(|&&(strip, _)| strip <= last).count()];
            let start_of = |place: usize| {
                self.strips.get(from + place).map_or(self.keys.len(), |&(_, start)| start)
            };
            if start_of(strips.len()) - start_of(0) <= FEW {
                visit(&self.entries[start_of(0)..start_of(strips.len())]);
                continue;
            }
            for (place, &(strip, start)) in strips.iter().enumerate() {
                let end = start_of(place + 1);
                let keys = &self.keys[start..end];
                let low = keys.partition_point(|&key| key < strip << CELL_BITS | north);
                let high = keys.partition_point(|&key| key <= strip << CELL_BITS | south);
                visit(&self.entries[start + low..start + high]);
            }
        }
    }
}

impl Level {
    const EMPTY: Self = Self { reach_m: 0.0, cells_per_m: 0.0, heights_m: [f64::MAX, f64::MIN] };

    fn include(&mut self, height_m: f64) {
        self.heights_m = [self.heights_m[0].min(height_m), self.heights_m[1].max(height_m)];
    }

    fn storey(self, height_m: f64) -> u32 {
        let [lowest_m, highest_m] = self.heights_m;
        let tall_m = (2.0 * self.reach_m).max((highest_m - lowest_m) / STOREYS as f64);
        (((height_m - lowest_m) / tall_m) as u32).min(STOREYS as u32 - 1)
    }

    /// Cell numbers are offset to be positive, so that a cast rounds down.
    fn cell(self, metres: f64) -> u64 {
        let middle = f64::from(1u32 << (CELL_BITS - 1));
        ((metres * self.cells_per_m + middle) as u64).min((1 << CELL_BITS) - 1)
    }
}

/// Reaches from `2^(level - 1)` up to `2^level` metres.
fn level_of(entry: &Entry) -> u32 {
    ((entry.reach_m2 as u64).max(1).ilog2() / 2 + 1).max(LOWEST_LEVEL)
}

fn key(storey: u32, x: u64, z: u64) -> u64 {
    (u64::from(storey) << CELL_BITS | x) << CELL_BITS | z
}

#[cfg(test)]
mod tests {
    use cuecast_shared::hash::{combine, unit};

    use super::*;

    #[test]
    fn it_finds_exactly_what_testing_every_sphere_finds() {
        for (seed, centre) in [0.0, -1.5e7, 9.99e8].into_iter().enumerate() {
            let random = |a: u64, b: u64| unit(combine(combine(seed as u64, a), b));
            let point = |n: u64| {
                DVec3::from_array([0, 1, 2].map(|axis| centre + 300.0 * (random(n, axis) - 0.5)))
            };
            let mut index = Index::default();
            for slot in 0..3000 {
                index.add(point(slot), 0.01 * 1e5f64.powf(random(slot, 3)), slot as u32);
            }
            index.build();
            for listener in (5000..5200).chain(0..50).map(point) {
                let (mut found, mut expected) = (Vec::new(), Vec::new());
                index.find(listener, &mut found);
                index.test_all(listener, &mut expected);
                assert!(!expected.is_empty());
                assert_eq!(found, expected);
            }
        }
    }
}
