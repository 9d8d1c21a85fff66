//! The machines of a match, and how often each runs a piece of code.
//!
//! Code is always about one player, its owner. Three matches cover every case, and are followed
//! side by side as eight seats:
//!
//! | Match | Seats |
//! | --- | --- |
//! | With a dedicated server | the server, the owner, another client |
//! | With a listen host | the host, the owner, another client |
//! | Hosted by the owner | the owner, another client |

use std::ops::{BitAnd, BitOr, Not, Range};

const MATCHES: [Range<usize>; 3] = [0..3, 3..6, 6..8];

/// A set of seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Machines(u8);

impl Machines {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0xff);
    pub const DEDICATED: Self = Self(0b0000_0001);
    /// A listen host that is not the owner.
    pub const HOST: Self = Self(0b0000_1000);
    pub const HOSTING_OWNER: Self = Self(0b0100_0000);
    pub const REMOTE_OWNER: Self = Self(0b0001_0010);
    /// Clients that are neither the owner nor the host.
    pub const OTHERS: Self = Self(0b1010_0100);

    pub const OWNER: Self = Self(Self::REMOTE_OWNER.0 | Self::HOSTING_OWNER.0);
    pub const SERVER: Self = Self(Self::DEDICATED.0 | Self::HOST.0 | Self::HOSTING_OWNER.0);
    pub const LISTEN_HOST: Self = Self(Self::HOST.0 | Self::HOSTING_OWNER.0);
    pub const OWNER_AND_SERVER: Self = Self(Self::OWNER.0 | Self::SERVER.0);
    /// Machines that are not the server.
    pub const CLIENTS: Self = Self(!Self::SERVER.0);
    /// Machines with somebody listening.
    pub const PLAYERS: Self = Self(!Self::DEDICATED.0);
    /// Players other than the owner.
    pub const BYSTANDERS: Self = Self(Self::OTHERS.0 | Self::HOST.0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Who hears a sound that these machines play.
    pub fn audience(self) -> &'static str {
        let seats = [Self::REMOTE_OWNER, Self::HOST, Self::OTHERS];
        match seats.map(|seats| self.meets(seats)) {
            [true, true, true] => "everyone",
            [true, false, true] => "every client but the host",
            [true, true, false] => "the owner and a listen host",
            [true, false, false] => "the owner",
            [false, true, true] => "everyone but the owner",
            [false, false, true] => "every other client",
            [false, _, false] if self.meets(Self::PLAYERS) => "a listen host",
            [false, _, false] => "nobody",
        }
    }

    fn has(self, seat: usize) -> bool {
        self.0 >> seat & 1 == 1
    }
}

impl BitAnd for Machines {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Machines {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Machines {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// How many times each seat runs something, for one event in the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts([u8; 8]);

impl Counts {
    pub fn once(machines: Machines) -> Self {
        Self(std::array::from_fn(|seat| machines.has(seat).into()))
    }

    pub fn machines(self) -> Machines {
        self.at_least(1)
    }

    pub fn at_least(self, times: u8) -> Machines {
        Machines((0..8).map(|seat| u8::from(self.0[seat] >= times) << seat).sum())
    }

    pub fn only(self, machines: Machines) -> Self {
        Self(std::array::from_fn(|seat| if machines.has(seat) { self.0[seat] } else { 0 }))
    }

    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|seat| self.0[seat].max(other.0[seat])))
    }
}

/// Where a condition can be true, and where it can be false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth {
    pub holds: Machines,
    pub fails: Machines,
}

impl Truth {
    pub const UNKNOWN: Self = Self { holds: Machines::ALL, fails: Machines::ALL };

    pub fn on(machines: Machines) -> Self {
        Self { holds: machines, fails: !machines }
    }

    pub fn constant(value: bool) -> Self {
        Self::on(if value { Machines::ALL } else { Machines::NONE })
    }

    /// Whether the machine alone decides it.
    pub fn is_settled(self) -> bool {
        !self.holds.meets(self.fails)
    }

    pub fn and(self, other: Self) -> Self {
        Self { holds: self.holds & other.holds, fails: self.fails | other.fails }
    }

    /// A value that may be either of two.
    pub fn either(self, other: Self) -> Self {
        Self { holds: self.holds | other.holds, fails: self.fails | other.fails }
    }

    pub fn only(self, machines: Machines) -> Self {
        Self { holds: self.holds & machines, fails: self.fails & machines }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }
}

/// Where a message goes.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub senders: Machines,
    pub receivers: Machines,
    /// Whether the sender runs it too, if that is not simply whether it is a receiver.
    pub runs_on_sender: Option<bool>,
    /// Only one of the senders has the right, though which is not known.
    pub has_one_sender: bool,
    /// A machine that may not send it runs it itself.
    pub falls_back: bool,
}

impl Route {
    pub fn new(senders: Machines, receivers: Machines) -> Self {
        Self { senders, receivers, runs_on_sender: None, has_one_sender: false, falls_back: false }
    }

    /// Who runs the message's handler. Unless it `is_certain` that all of `counts` send it, one does.
    pub fn carry(self, counts: Counts, is_certain: bool) -> Counts {
        let counts = if is_certain { counts } else { Counts::once(counts.machines()) };
        let mut result = Counts::default();
        for seats in MATCHES {
            let mut senders: Vec<usize> = seats
                .clone()
                .filter(|&seat| counts.0[seat] > 0 && self.senders.has(seat))
                .collect();
            if self.has_one_sender || !is_certain {
                senders.sort_by_key(|&seat| !Machines::OWNER.has(seat));
                senders.truncate(1);
            }
            for seat in seats {
                let reaches = |&&sender: &&usize| match self.runs_on_sender {
                    Some(runs) if sender == seat => runs,
                    _ => self.receivers.has(seat),
                };
                let stays = self.falls_back && is_certain && !self.senders.has(seat);
                let sources = senders.iter().filter(reaches).copied().chain(stays.then_some(seat));
                result.0[seat] =
                    sources.fold(0, |sum, source| sum.saturating_add(counts.0[source]));
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BROADCAST: Route = Route {
        senders: Machines::ALL,
        receivers: Machines::ALL,
        runs_on_sender: None,
        has_one_sender: false,
        falls_back: false,
    };

    #[test]
    fn a_broadcast_from_every_peer_runs_once_for_each() {
        let everywhere = Counts::once(Machines::ALL);
        assert_eq!(BROADCAST.carry(everywhere, true), Counts([3, 3, 3, 3, 3, 3, 2, 2]));
        assert_eq!(BROADCAST.carry(everywhere, false), everywhere);
    }

    #[test]
    fn a_broadcast_can_leave_out_its_sender() {
        let route = Route { runs_on_sender: Some(false), ..BROADCAST };
        assert_eq!(route.carry(Counts::once(Machines::OWNER), true).machines(), !Machines::OWNER);
    }

    #[test]
    fn a_client_that_calls_a_multicast_runs_it_as_well_as_receiving_it() {
        let route = Route { falls_back: true, ..Route::new(Machines::SERVER, Machines::ALL) };
        assert_eq!(route.carry(Counts::once(Machines::ALL), true).at_least(2), Machines::CLIENTS);
    }
}
