//! What the engine has done, readable from the game's thread.

use std::sync::atomic::{AtomicU64, Ordering};

use cuecast_shared::command::{Fate, VoiceId};

use crate::fates::Fates;

/// A number that either thread may change. It orders no other memory.
#[derive(Default)]
pub(crate) struct Count(AtomicU64);

impl Count {
    pub fn bump(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn set(&self, value: usize) {
        self.0.store(value as u64, Ordering::Relaxed);
    }
}

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Totals since the engine was made, and the voices of the latest chunk.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        /// The live form of [`Counters`].
        #[derive(Default)]
        pub(crate) struct Counts {
            $(pub $name: Count,)*
            pub fates: Fates,
        }

        impl Counts {
            pub fn read(&self) -> Counters {
                Counters { $($name: self.$name.0.load(Ordering::Relaxed),)* }
            }
        }
    };
}

impl Counts {
    /// Counts what has become of a voice, and tells the handle which voice it was.
    pub fn report(&self, voice: VoiceId, fate: Fate) {
        match fate {
            Fate::Virtual | Fate::Stolen => self.stolen.bump(),
            Fate::Late => self.late.bump(),
            Fate::Restored => {}
        }
        self.fates.push(voice, fate);
    }
}

counters! {
    /// Voices that have begun and not ended.
    playing,
    /// Those of the playing voices that were loud enough to be mixed.
    audible,
    /// Voices that began.
    started,
    /// Voices that faded out, or never began, because every voice was busy with a louder sound.
    stolen,
    /// One-shots dropped for being over half a second late.
    late,
    /// Commands ignored for a number that is not finite, an unknown bus or feed, or a limit.
    refused,
    /// Commands that found the queue full and waited for a later update.
    deferred,
    /// Starts dropped because the renderer had stopped taking commands.
    overflowed,
    /// Times that a playing feed ran dry.
    feed_underruns,
    /// Chunks replaced by silence because gains multiplied beyond any number.
    faults,
    /// Gaps that the device reported.
    device_glitches,
}
