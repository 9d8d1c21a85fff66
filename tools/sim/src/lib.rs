//! Runs a real Cuecast server, clients and mixers on a virtual clock and network, as fast as it
//! can. The same seed gives the same result.
//!
//! A [`Scenario`] comes from a file, as for `cuecast simulate`. A [`Simulation`] is driven from
//! code, so that a game can assert who hears what in its own tests:
//!
//! ```
//! use cuecast::{Bank, CueSpec, PlayerId, Setup, Sound};
//! use cuecast_sim::{Network, Simulation};
//!
//! let mut bank = Bank::new();
//! let shot = bank.add("shot", CueSpec::spatial(Sound::tone(880.0, 0.2)))?;
//! let (near, far) = (PlayerId(1), PlayerId(2));
//!
//! let mut sim = Simulation::dedicated(Setup::new(&bank), Network::rtt_ms(100.0).loss(0.05), 1);
//! for (player, x) in [(near, 5.0), (far, 500.0)] {
//!     sim.join(player);
//!     sim.everywhere(|audio| audio.set_listeners(player, &[[x, 0.0, 0.0].into()]));
//! }
//! sim.run_for(2.0);
//! sim.server().play(shot.at([0.0, 0.0, 0.0]));
//! sim.run_for(1.0);
//!
//! assert_eq!(sim.heard(near).len(), 1);
//! assert!(sim.heard(far).is_empty());
//! # Ok::<(), cuecast::Error>(())
//! ```

mod run;
mod scenario;
mod simulation;
mod speakers;

pub use run::{Failure, Hearing, Run, Scenario, Summary};
pub use simulation::{Heard, Network, Simulation};
pub use speakers::SAMPLE_RATE_HZ;
