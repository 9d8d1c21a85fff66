//! The sound device, which has a thread of its own because opening one can take seconds.

#[cfg(any(feature = "device", test))]
mod adapter;
#[cfg(feature = "device")]
mod keeper;
#[cfg(feature = "device")]
mod stream;

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use tracing::subscriber::NoSubscriber;

use crate::link::RendererEnd;
use crate::{Config, Renderer};
#[cfg(feature = "device")]
use keeper::{list, play};

/// What the sound device is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceState {
    /// No sound has needed it yet.
    #[default]
    Closed,
    /// It is being opened, and the first sounds are waiting for it.
    Opening,
    /// It is taking samples.
    Playing,
    /// None could be opened, for this reason. Sounds play on unheard until one can.
    Unavailable(String),
}

/// A sound device that the player can choose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What to save in the settings. It stays the same from one run to the next.
    pub id: String,
    /// What to show in a menu.
    pub name: String,
}

/// The sound devices there are now, which is none without the `device` feature. Some drivers take
/// a good part of a second to answer, so call it when a menu opens and not at every frame.
pub fn devices() -> Vec<DeviceInfo> {
    list()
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
    /// What the renderer will be made of, once a sound needs it.
    unopened: Option<(Config, RendererEnd)>,
    choice: Option<String>,
    status: Status,
    /// The thread takes choices from this sender, and plays until it is dropped.
    thread: Option<(Sender<Option<String>>, JoinHandle<()>)>,
    warned: bool,
}

impl Device {
    pub fn new(config: Config, link: RendererEnd) -> Self {
        Self {
            unopened: Some((config, link)),
            choice: None,
            status: Status::default(),
            thread: None,
            warned: false,
        }
    }

    pub fn state(&self) -> DeviceState {
        self.status.get()
    }

    pub fn choose(&mut self, id: Option<String>) {
        if let Some((choices, _)) = &self.thread {
            choices.send(id.clone()).ok();
        }
        self.choice = id;
    }

    /// Begins to open it, if that has not been tried.
    pub fn open(&mut self) {
        let Some((config, link)) = self.unopened.take() else { return };
        self.status.set(DeviceState::Opening);
        let (keep_open, choices) = mpsc::channel();
        let (status, choice) = (self.status.clone(), self.choice.clone());
        let run = move || {
            let renderer = Renderer::new(&config, link);
            play(config, renderer, choice, &choices, &status);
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
fn list() -> Vec<DeviceInfo> {
    Vec::new()
}

#[cfg(not(feature = "device"))]
fn play(
    _: Config,
    renderer: Renderer,
    _: Option<String>,
    _: &mpsc::Receiver<Option<String>>,
    status: &Status,
) {
    drop(renderer);
    let reason = "this build has no sound device support (the `device` feature is off)";
    status.set(DeviceState::Unavailable(reason.into()));
}
