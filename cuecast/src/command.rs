//! What a mixer is told, for games that keep their own. See [`Output::Commands`](crate::Output::Commands).
//!
//! Commands name voices and buses, never cues or owners. Later versions add variants, and never
//! fields to a variant, so ignore those that you do not know.
//!
//! # Time
//!
//! - Times are seconds on the clock that [`update`](crate::Cuecast::update) is given. A `Start` or
//!   a `Stop` can come up to 0.6 s ahead, and a sequence is gapless only if each keeps its sample.
//! - A loop that is over 20 ms late skips ahead, and a one-shot that is over 0.5 s late is dropped.
//!   Any other late voice begins at once.
//! - Every other command acts now, even on a voice that has yet to begin. A fade of a bus that
//!   follows a jump, which is a change of 5 ms or less, begins from where the jump ends.
//!
//! # Voices
//!
//! - A machine never reuses an id, but the next machine starts afresh. A command for a voice that
//!   has ended does nothing.
//! - A voice that is not looped gets no `Stop`: free it when its source runs out.
//! - Its gain, its fade in and its fade out multiply, and each is a straight line in amplitude. Of
//!   two stops, the one that brings silence sooner wins.
//! - A pause is a `Stop`, and resuming or seeking is a `Start` under a new id.
//! - Nothing limits their number, and one may wait at gain 0 for long. When yours run short, give up
//!   the one whose loudness at the listener times [`Start::priority`] is least.
//! - Filters are 12 dB an octave, and a ramp may bring one to a voice that began with none.
//!
//! # Space
//!
//! - Doppler, cones and air are already in the pitch, gain and filters, so turn your own off. Use
//!   [`Falloff::gain`] for distance, since the server culls by it.
//! - There is one listener. A split screen's sounds are moved to where they lie from that one. It has
//!   jumped if it moves over 10 m at once.
//!
//! # Buses
//!
//! - They are numbered below [`MAX_BUSES`], and need no making. Each begins at gain 1, feeding the
//!   master. [`Cuecast::bus`](crate::Cuecast::bus) says which is a group's.
//! - The sum can pass full scale, so end with a limiter.
//!
//! Feeds, and a convolution's response, are for the built-in mixer alone.

pub use cuecast_playback::MAX_BUSES;
pub use cuecast_shared::command::{
    BusId, Command, Insert, Parameter, Path, Placement, Source, Start, VoiceId,
};
pub use cuecast_shared::{Clip, ClipKey, Falloff, Stream};
