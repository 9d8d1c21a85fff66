//! Shows where each sound is, how far it carries, and why it was or was not heard.

mod draw;
mod marks;

use cuecast::level::Route;
use cuecast::{Bank, PlayerId};

use self::marks::Marks;
use crate::cues::Sounds;
use crate::net::Session;

/// How much is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Show {
    /// The sounds, over the usual view.
    Near,
    /// The same, from high enough to see the whole arena.
    Arena,
    Off,
}

impl Show {
    pub fn next(self) -> Self {
        match self {
            Self::Near => Self::Arena,
            Self::Arena => Self::Off,
            Self::Off => Self::Near,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Near => "near",
            Self::Arena => "arena",
            Self::Off => "off",
        }
    }
}

pub struct Overlay {
    pub show: Show,
    me: PlayerId,
    marks: Marks,
    /// The way of each sound that the level is bending or muffling.
    routes: Vec<Route>,
    bank: Bank,
}

impl Overlay {
    pub fn new(sounds: &Sounds, me: PlayerId) -> Self {
        let (marks, bank) = (Marks::new(sounds, me), sounds.bank.clone());
        Self { show: Show::Near, me, marks, routes: Vec::new(), bank }
    }

    /// After each tick.
    pub fn watch(&mut self, session: &mut Session) {
        self.marks.watch(session);
        let routes = session.machine(self.me).audio.inspect().routes();
        self.routes = routes.map(|(_, route)| route).collect();
    }
}
