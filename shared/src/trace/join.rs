//! Follows each play from the call behind it, across machines.

use rustc_hash::FxHashMap;

use super::{Decision, Record, Side, Ticket};
use crate::PlayId;

/// A call, wherever it was made, numbered from 0 in the order that they were met. A play whose call
/// is in no trace, such as a replayed one, stands for its own.
pub type CallNumber = usize;

/// Joins several machines' records. A message must be seen sent before it is seen received.
#[derive(Debug, Default)]
pub struct Join {
    /// By machine, since each numbers its own plays.
    plays: FxHashMap<(usize, PlayId), CallNumber>,
    tickets: FxHashMap<Ticket, CallNumber>,
    /// For a client, the calls that turned out to be the same sound as one of its own.
    twins: FxHashMap<(usize, CallNumber), CallNumber>,
    /// For each call, an earlier one that is the same sound, or else itself.
    earlier: Vec<CallNumber>,
}

impl Join {
    /// Takes in a machine's next record, and gives the call that it follows from.
    pub fn observe(&mut self, machine: usize, record: &Record) -> CallNumber {
        let play = (machine, record.play);
        let known = match &record.decision {
            Decision::Called { .. } => None,
            Decision::Received { ticket } => {
                let sent = self.tickets.get(ticket);
                sent.map(|&call| self.twins.get(&(machine, call)).copied().unwrap_or(call))
            }
            _ => self.plays.get(&play).copied(),
        };
        let call = known.unwrap_or_else(|| {
            self.earlier.push(self.earlier.len());
            self.earlier.len() - 1
        });
        self.plays.insert(play, call);
        match record.decision {
            Decision::Sent { ticket } => drop(self.tickets.insert(ticket, call)),
            Decision::Merged { by, into } => {
                if let Some(&twin) = self.plays.get(&(machine, into)) {
                    self.twins.extend((by == Side::Client).then_some(((machine, call), twin)));
                    let (one, other) = (self.sound(call), self.sound(twin));
                    self.earlier[one.max(other)] = one.min(other);
                }
            }
            _ => {}
        }
        call
    }

    /// The first of the calls that are, as far as is yet known, the same sound as this one.
    pub fn sound(&mut self, mut call: CallNumber) -> CallNumber {
        while self.earlier[call] != call {
            // Shortens the way for next time, since a rollback can repeat a call without end.
            self.earlier[call] = self.earlier[self.earlier[call]];
            call = self.earlier[call];
        }
        call
    }
}
