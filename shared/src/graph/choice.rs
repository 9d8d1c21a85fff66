//! Random choices that follow from a seed, so that every machine makes the same ones.

use super::NodeId;
use crate::hash;

/// Every so many plays, a shuffle makes a choice that depends on no other.
const BLOCK: u64 = 8;

/// The source of one node's choices in one play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Dice(pub u64);

/// Keeps a node's choices independent of each other.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Choice,
    Delay,
    Length,
    Bearing,
    Distance,
    Phase,
    Gate(usize),
    Shaper(usize),
    Glide,
}

impl Dice {
    /// Those of a part or a turn.
    pub fn fork(self, branch: u64) -> Self {
        Self(hash::combine(self.0, branch))
    }

    /// From 0 up to 1.
    pub fn roll(self, question: Question) -> f64 {
        let number = match question {
            Question::Choice => 0,
            Question::Delay => 1,
            Question::Length => 2,
            Question::Bearing => 3,
            Question::Distance => 4,
            Question::Phase => 5,
            Question::Glide => 6,
            Question::Gate(index) => 8 + 2 * index as u64,
            Question::Shaper(index) => 9 + 2 * index as u64,
        };
        hash::unit(hash::combine(!self.0, number))
    }

    pub fn between<T: Into<f64> + Copy>(self, question: Question, interval: [T; 2]) -> f64 {
        let [low, high] = interval.map(Into::into);
        if low == high { low } else { low + (high - low) * self.roll(question) }
    }

    /// The place of one of some weighted choices, but for those that are barred.
    pub fn pick(self, choices: &[(NodeId, f32)], barred: [Option<usize>; 2]) -> usize {
        let open = || (0..choices.len()).filter(|&index| !barred.contains(&Some(index)));
        let weight = |index: usize| f64::from(choices[index].1);
        let mut left = self.roll(Question::Choice) * open().map(weight).sum::<f64>();
        let found = open().find(|&index| {
            left -= weight(index);
            left < 0.0
        });
        found.or(open().next_back()).unwrap_or(0)
    }

    /// The same for one of a run of `period` plays, which never picks what the one before it did.
    /// It looks back no further than the start of a block, and the last of a block looks ahead.
    pub fn shuffle(self, choices: &[(NodeId, f32)], index: u64, period: u64) -> usize {
        if choices.len() < 3 {
            return (index.wrapping_add(self.0) % choices.len() as u64) as usize;
        }
        let (first, free) =
            (index - index % BLOCK, |at: u64| self.fork(at).pick(choices, [None; 2]));
        (first + 1..=index).fold(free(first), |last, at| {
            let next = (at % BLOCK == BLOCK - 1).then(|| free((at + 1) % period));
            self.fork(at).pick(choices, [Some(last), next])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_never_repeats_even_as_it_comes_round_and_favours_weight() {
        for count in 2..7 {
            let choices: Vec<_> =
                (0..count).map(|it| (it, if it == 0 { 3.0 } else { 1.0 })).collect();
            let picks: Vec<_> =
                (0..=1024).map(|at| Dice(7).shuffle(&choices, at % 1024, 1024)).collect();
            assert!(picks.windows(2).all(|pair| pair[0] != pair[1]), "{count}");
            let times = |choice| picks.iter().filter(|&&pick| pick == choice).count();
            assert!(
                count == 2 || (1..count.into()).all(|it| times(0) > times(it) * 5 / 4),
                "{count}"
            );
            assert!((0..count.into()).all(|it| times(it) > 100), "{count}");
        }
    }
}
