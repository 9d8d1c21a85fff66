//! Whom one call is for.

use serde::{Deserialize, Serialize};

use crate::{PlayerId, TeamId};

/// Narrows one call's audience further than its cue does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Recipients {
    /// If set, only this team.
    pub team: Option<TeamId>,
    /// Which players, within that.
    pub players: Players,
}

/// Each list is sorted, so that two calls to the same players are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Players {
    /// Everybody.
    #[default]
    All,
    /// Only these.
    Only(Vec<PlayerId>),
    /// All but these.
    Except(Vec<PlayerId>),
}

impl Recipients {
    /// The cue's whole audience.
    pub const ALL: Self = Self { team: None, players: Players::All };

    /// Whether a player on a team is one of them.
    #[inline]
    pub fn include(&self, player: PlayerId, team: Option<TeamId>) -> bool {
        (self.team.is_none() || self.team == team) && self.players.include(player)
    }

    /// Leaves only those who are also on a team.
    pub fn keep_team(&mut self, team: TeamId) {
        if self.team.replace(team).is_some_and(|earlier| earlier != team) {
            self.keep(Vec::new());
        }
    }

    /// Leaves only those who are also in a list.
    pub fn keep(&mut self, mut players: Vec<PlayerId>) {
        players.retain(|&player| self.players.include(player));
        self.players = Players::Only(sorted(players));
    }

    /// Takes out those in a list.
    pub fn remove(&mut self, players: Vec<PlayerId>) {
        match &mut self.players {
            Players::All => self.players = Players::Except(sorted(players)),
            Players::Only(only) => only.retain(|player| !players.contains(player)),
            Players::Except(others) => *others = sorted([&players[..], others].concat()),
        }
    }
}

impl Players {
    #[inline]
    fn include(&self, player: PlayerId) -> bool {
        match self {
            Self::All => true,
            Self::Only(players) => players.contains(&player),
            Self::Except(players) => !players.contains(&player),
        }
    }
}

fn sorted(mut players: Vec<PlayerId>) -> Vec<PlayerId> {
    players.sort_unstable();
    players.dedup();
    players
}
