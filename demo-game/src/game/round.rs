//! The clock and the score.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Announcement, Event, Jeep, Team, World, ticks};

/// A part of a round. Players can move and fire in all of them, but are hurt only in the fight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The countdown.
    Ready,
    /// Two minutes, or until a team has [`Round::GOAL`] kills.
    Fight,
    /// The result is up. A new match begins at the end of this.
    #[default]
    Over,
}

/// How the round stands.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Round {
    /// Counted from 1.
    pub number: u32,
    /// The part that it is in.
    pub phase: Phase,
    /// What is left of that part.
    pub ticks_left: u32,
    /// Each team's kills.
    pub scores: [u32; 2],
    last_leader: Option<Team>,
}

impl Round {
    /// The kills that win.
    pub const GOAL: u32 = 25;

    /// The team that is ahead.
    pub fn leader(&self) -> Option<Team> {
        match self.scores[0].cmp(&self.scores[1]) {
            Ordering::Greater => Some(Team::Red),
            Ordering::Equal => None,
            Ordering::Less => Some(Team::Blue),
        }
    }

    pub(super) fn score(&mut self, team: Team, events: &mut Vec<Event>) {
        self.scores[team as usize] += 1;
        if self.scores[team as usize] >= Self::GOAL {
            self.ticks_left = 0;
        } else if self.leader() == Some(team) && self.last_leader.replace(team) != Some(team) {
            events.push(Event::Announced(Announcement::Leads(team)));
        }
    }
}

impl World {
    pub(super) fn run_round(&mut self, events: &mut Vec<Event>) {
        if let Some(left) = self.round.ticks_left.checked_sub(1) {
            self.round.ticks_left = left;
            return;
        }
        let (phase, seconds, announcement) = match self.round.phase {
            Phase::Ready => (Phase::Fight, 120.0, Announcement::Fight),
            Phase::Fight => (Phase::Over, 6.0, Announcement::Won(self.round.leader())),
            Phase::Over => {
                self.reset(events);
                (Phase::Ready, 3.0, Announcement::Ready)
            }
        };
        (self.round.phase, self.round.ticks_left) = (phase, ticks(seconds));
        events.push(Event::Announced(announcement));
    }

    fn reset(&mut self, events: &mut Vec<Event>) {
        self.round = Round { number: self.round.number + 1, ..Round::default() };
        (self.jeep, self.grenades) = (Jeep::default(), Vec::new());
        events.push(Event::RoundBegan);
        self.players.iter_mut().for_each(|player| (player.health, player.kills) = (0.0, 0));
        (0..self.players.len()).for_each(|index| self.spawn(index, events));
    }
}
