//! Another head for headphone 3D.

use std::path::Path;

use cuecast_engine::{Measurement, derive_hrtf};
use cuecast_shared::command;

use crate::Error;

/// A measured head, for [`Cuecast::set_hrtf`](crate::Cuecast::set_hrtf). A clone shares it.
#[derive(Clone, Debug)]
pub struct Hrtf(pub(crate) command::Hrtf);

impl Hrtf {
    /// Reads a SOFA file of impulse responses for two ears, and equalises and shortens them. This
    /// can take a second, so do it while loading or on another thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let sofa = cuecast_assets::read_sofa(path)?;
        let pairs = sofa.responses.chunks_exact(2 * sofa.frames);
        let measurements =
            pairs.zip(&sofa.directions).zip(&sofa.lags_s).map(|((pair, &direction), &lag_s)| {
                Measurement { direction, ears: pair.split_at(sofa.frames).into(), lag_s }
            });
        Ok(Self(derive_hrtf(sofa.rate_hz, measurements)))
    }
}
