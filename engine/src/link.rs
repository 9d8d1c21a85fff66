//! What passes between the game's thread and the audio thread.
//!
//! Everything that owns memory is built by the handle, and travels back to it to be dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cuecast_shared::Pose;
use cuecast_shared::command::{Parameter, Path, VoiceId};
use cuecast_shared::effect::Settings;
use rtrb::{Consumer, Producer, RingBuffer};

use crate::Config;
use crate::bus::Chain;
use crate::counters::Counts;
use crate::hrtf::Table;
use crate::voice::{Stop, Voice};

/// A command that has been checked: its numbers are finite and its buses exist.
pub(crate) enum Message {
    Start(Box<Voice>),
    Change(VoiceId, Change),
    Listener(Option<Pose>),
    Route { bus: usize, parent: usize },
    BusGain { bus: usize, to: f32, over_s: f32 },
    BusSend { bus: usize, into: usize, to: f32, over_s: f32 },
    BusAim { bus: usize, direction: [f32; 3] },
    Chain(usize, Chain),
    Tune(usize, Box<[Settings]>),
    Headphones(bool),
    Head(Box<Table>),
}

/// What can happen to a voice without memory changing hands.
pub(crate) enum Change {
    Ramp { parameter: Parameter, to: f32, over_s: f32 },
    Move { position: [f64; 3], teleport: bool },
    Path(Option<Path>),
    Stop(Stop),
}

/// Memory that the renderer has finished with.
pub(crate) enum Spent {
    Voice(Box<Voice>),
    Chain(Chain),
    Head(Box<Table>),
    Settings(Box<[Settings]>),
}

/// The renderer's way of letting go of memory.
pub(crate) struct Returns(Producer<Spent>);

impl Returns {
    pub fn give(&mut self, spent: Spent) {
        let result = self.0.push(spent);
        debug_assert!(result.is_ok(), "the ring has room for everything that can be outstanding");
        // A leak would be better than a call to the allocator.
        std::mem::forget(result);
    }
}

/// A number of seconds that one thread writes and the other reads.
#[derive(Default)]
pub(crate) struct Seconds(AtomicU64);

impl Seconds {
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    pub fn set(&self, seconds: f64) {
        self.0.store(seconds.to_bits(), Ordering::Relaxed);
    }
}

/// Values of which only the newest matters.
#[derive(Default)]
pub(crate) struct Shared {
    pub counts: Counts,
    /// From the renderer: the first output time that a command can still meet. 0 until it runs.
    pub earliest_s: Seconds,
    /// From the handle: what to add to the caller's time to get the output's.
    pub offset_s: Seconds,
    /// From the handle: the caller's time.
    pub latest_s: Seconds,
}

/// The handle's end. It must empty `spent` before each message that owns memory.
pub(crate) struct HandleEnd {
    pub messages: Producer<Message>,
    pub spent: Consumer<Spent>,
    pub shared: Arc<Shared>,
}

/// The renderer's end.
pub(crate) struct RendererEnd {
    pub messages: Consumer<Message>,
    pub returns: Returns,
    pub shared: Arc<Shared>,
}

pub(crate) fn connect(config: &Config) -> (HandleEnd, RendererEnd) {
    let (sender, receiver) = RingBuffer::new(config.queue_capacity());
    // All that the queue, the voices and the buses can hold, and one message in each thread's hands.
    let outstanding = config.queue_capacity() + config.slots() + 3 * config.buses + 4;
    let (returns, spent) = RingBuffer::new(outstanding);
    let shared = Arc::new(Shared::default());
    (
        HandleEnd { messages: sender, spent, shared: Arc::clone(&shared) },
        RendererEnd { messages: receiver, returns: Returns(returns), shared },
    )
}
