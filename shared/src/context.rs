//! What a machine's server and client both work on.

use crate::PlayId;
use crate::bank::Bank;
use crate::stage::Stage;
use crate::trace::{Decision, Trace};

/// One machine's time, bank, stage and trace. A host's server and client share one.
#[derive(Default)]
pub struct Context {
    /// The caller's monotonic time at its latest update.
    pub now_s: f64,
    /// Every loaded cue.
    pub bank: Bank,
    /// Emitters and players.
    pub stage: Stage,
    /// Decisions.
    pub trace: Trace,
    /// A number that no client can guess.
    pub secret: u64,
    /// The language of the player at this machine.
    pub language: String,
}

impl Context {
    /// Traces a decision made now.
    pub fn record(&mut self, play: PlayId, cue: &str, decision: Decision) {
        self.trace.record(self.now_s, play, cue, decision);
    }
}
