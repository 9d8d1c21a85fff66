//! The sound device, which has a thread of its own because opening one can take seconds.

#[cfg(feature = "device")]
mod stream;

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use tracing::subscriber::NoSubscriber;

use crate::Config;
use crate::link::RendererEnd;
#[cfg(feature = "device")]
use stream::play;

/// What the sound device is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DeviceState {
    /// No sound has needed it yet.
    #[default]
    Closed,
    /// It is being opened, and the first sounds are waiting for it.
    Opening,
    /// It is taking samples.
    Playing,
    /// It could not be opened, or was lost, for this reason.
    Unavailable(String),
}

/// The state, as the game's thread and the device's share it. The audio callback never sees it.
#[derive(Clone, Default)]
struct Status(Arc<Mutex<DeviceState>>);

impl Status {
    fn get(&self) -> DeviceState {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, state: DeviceState) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = state;
    }
}

pub(crate) struct Device {
    /// What the renderer will be made of, once the device's format is known.
    unopened: Option<(Config, RendererEnd)>,
    status: Status,
    /// The thread plays until this sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
    warned: bool,
}

impl Device {
    pub fn new(config: Config, link: RendererEnd) -> Self {
        Self {
            unopened: Some((config, link)),
            status: Status::default(),
            thread: None,
            warned: false,
        }
    }

    pub fn state(&self) -> DeviceState {
        self.status.get()
    }

    /// Begins to open it, if that has not been tried.
    pub fn open(&mut self) {
        let Some((config, link)) = self.unopened.take() else { return };
        self.status.set(DeviceState::Opening);
        let (keep_open, closing) = mpsc::channel();
        let status = self.status.clone();
        let run = move || {
            if let Err(reason) = play(config, link, &status, &closing) {
                status.set(DeviceState::Unavailable(reason));
            }
        };
        match thread::Builder::new().name("cuecast-device".into()).spawn(run) {
            Ok(thread) => self.thread = Some((keep_open, thread)),
            Err(error) => self.status.set(DeviceState::Unavailable(error.to_string())),
        }
    }

    /// Reports a failure, once, on the game's thread.
    pub fn poll(&mut self) {
        if !self.warned
            && let DeviceState::Unavailable(reason) = self.state()
        {
            self.warned = true;
            // Silence with no explanation is the worst first five minutes that a game can have.
            if tracing::dispatcher::get_default(|current| current.is::<NoSubscriber>()) {
                writeln!(io::stderr(), "cuecast: carrying on without sound: {reason}").ok();
            } else {
                tracing::warn!("carrying on without sound: {reason}");
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.poll();
        let Some((keep_open, thread)) = self.thread.take() else { return };
        drop(keep_open);
        // A driver that hangs while opening must not hang the game's exit too.
        if self.state() != DeviceState::Opening && thread.join().is_err() {
            tracing::warn!("the sound device's thread panicked");
        }
    }
}

#[cfg(not(feature = "device"))]
fn play(_: Config, _: RendererEnd, _: &Status, _: &mpsc::Receiver<()>) -> Result<(), String> {
    Err("this build has no sound device support (the `device` feature is off)".into())
}
