//! The game's state and rules. They know nothing of sound, sockets or windows: whatever happens
//! comes out as an [`Event`].
//!
//! Positions are metres on the floor, with +X to the right of the screen and +Y down it.

pub mod arena;
mod bot;
mod combat;
mod doors;
mod event;
mod grenade;
mod input;
mod jeep;
mod player;
mod round;
mod route;
mod weapon;
mod world;

pub use bot::Bot;
pub use event::{Action, Announcement, Callout, Event, Harm};
pub use grenade::Grenade;
pub use input::Input;
pub use jeep::Jeep;
pub use player::{Player, Team};
pub use round::{Phase, Round};
pub use weapon::Weapon;
pub use world::World;

/// Steps of the rules in a second.
pub const TICK_HZ: u32 = 60;
/// The length of one step.
pub const TICK_S: f32 = 1.0 / TICK_HZ as f32;

/// The number of steps nearest to a time.
pub const fn ticks(seconds: f32) -> u32 {
    (seconds * TICK_HZ as f32 + 0.5) as u32
}
