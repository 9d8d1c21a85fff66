//! How far a play has got in the take that was picked for it.

use cuecast_shared::cueing::Standing;

use crate::choice::choose;

/// A sound that is under way. Times are the recording's own, which at pitch 2 pass twice as fast.
/// For a cue with a graph they are the whole play's, and a loop's length is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    /// Where it is in its recording. A loop goes back at its loop point.
    pub position_s: f64,
    /// The length of the recording that this play picked, which for a feed is infinite.
    pub length_s: f64,
    /// How many seconds of the recording the cue's own pitch fits into one. Divide a position by
    /// this to seek to it.
    pub pitch: f32,
    /// Whether it is held, by itself or with the game.
    pub is_paused: bool,
    #[doc(hidden)]
    pub more: cuecast_shared::More,
}

impl Playing {
    /// `None` if its take has run out. `voiced_s` is where its voice has got to, if it has one.
    #[doc(hidden)]
    pub fn of(standing: Standing<'_>, voiced_s: Option<f64>) -> Option<Self> {
        let Standing { cue, seed, as_owner, offset_s, is_paused, .. } = standing;
        if cue.graph_for(as_owner).is_some() {
            return Self::of_graph(standing, cue.longest_s());
        }
        let choice = choose(cue, seed, as_owner)?;
        let length_s = if cue.feed { f64::INFINITY } else { choice.take.duration_s };
        let mut position_s = voiced_s.unwrap_or(offset_s * f64::from(choice.pitch)).max(0.0);
        if cue.looped && !cue.feed {
            position_s = choice.take.wrap(position_s);
        }
        let playing =
            Self { position_s, length_s, pitch: choice.pitch, is_paused, more: Default::default() };
        (position_s < length_s).then_some(playing)
    }

    pub(crate) fn of_graph(standing: Standing<'_>, length_s: f64) -> Option<Self> {
        let (position_s, is_paused) = (standing.offset_s.max(0.0), standing.is_paused);
        (position_s < length_s).then_some(Self {
            position_s,
            length_s,
            pitch: 1.0,
            is_paused,
            more: Default::default(),
        })
    }
}
