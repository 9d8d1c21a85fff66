//! Why each sound was or was not heard.
//!
//! Two lines in a game save all that `cuecast explain` and `cuecast report` need:
//!
//! ```
//! # use cuecast::*;
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("Ana.trace.jsonl");
//! # let mut audio = Setup::new(&Bank::new()).output(Output::Commands).solo();
//! let mut trace = trace::Writer::create(path, "Ana")?;
//! // Once a frame, after the update:
//! trace.save(&mut audio)?;
//! # Ok::<(), Error>(())
//! ```
//!
//! A game can also read each [`Record`] for itself, with
//! [`Cuecast::poll_trace`](crate::Cuecast::poll_trace). Records of one play share a [`PlayId`], and
//! a [`Ticket`] joins a play on one machine to the same play on another. The server's reasons never
//! go to a client.

mod floor_plan;
mod observer;
mod writer;

pub use cuecast_shared::PlayId;
pub use cuecast_shared::trace::{Decision, Record, Ticket, Verb};
pub use writer::Writer;
