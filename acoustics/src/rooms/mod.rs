//! Rooms and portals: where sound can go, on the server and on the client.

mod aperture;
mod earshot;
mod layout;
mod reverb;
mod search;
mod site;
#[cfg(test)]
mod tests;
mod ways;

pub use aperture::Aperture;
pub use earshot::{Earshot, Gaps, Whereabouts};
pub use layout::{Layout, Portal, Room, RoomId};
pub use reverb::Ring;
pub use search::Router;
pub use site::Site;
pub use ways::{Origin, Way, Ways};

/// Gains for bass, middle and treble.
pub type Bands = [f32; 3];

/// The gains of open air.
pub const CLEAR: Bands = [1.0; 3];

/// One thing after another.
pub fn product(a: Bands, b: Bands) -> Bands {
    std::array::from_fn(|band| a[band] * b[band])
}

/// The gain of the band that passes best.
pub fn loudest(gains: Bands) -> f32 {
    gains.into_iter().fold(0.0, f32::max)
}
