//! Every decision and its reason. Counters are always on; records cost nothing until asked for.

mod fact;
mod floor_plan;
mod join;

use std::collections::VecDeque;
use std::fmt;

pub use fact::{FORMAT, Fact, Header, LOAD_INTERVAL_S, Note, PLACE_INTERVAL_S};
pub use floor_plan::{Doorway, FloorPlan, Outline};
pub use join::{CallNumber, Join};
use serde::{Deserialize, Serialize};

use crate::call::Action;
use crate::level::Route;
use crate::{EmitterId, PlayId, PlayerId};

/// Declares [`Reason`] once, so that each variant's documentation is also its message.
macro_rules! reasons {
    ($($name:ident: $text:literal,)*) => {
        /// Why a call was refused, or a sound was not sent, not played or cut short.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Reason {
            $(#[doc = $text] $name,)*
        }

        impl Reason {
            const ALL: &[Self] = &[$(Self::$name,)*];
        }

        impl fmt::Display for Reason {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(match self {
                    $(Self::$name => $text,)*
                })
            }
        }
    };
}

reasons! {
    NotOwner: "not its owner",
    OutOfRange: "out of range",
    OtherWorld: "in another world",
    Sealed: "walls and shut doors keep it out",
    NotInAudience: "not in its audience",
    Hidden: "its owner is hidden",
    Filtered: "the game's filter said no",
    NoListener: "no listener is placed",
    Stale: "too late to be worth playing",
    OverBudget: "over the client's byte budget",
    RateLimited: "over the cue's rate limit",
    TooFar: "too far from the player who asked",
    Vetoed: "the game vetoed it",
    WrongTrigger: "the cue's trigger does not let this caller play it",
    Denied: "the server refused it",
    Unconfirmed: "the server never confirmed it",
    NotConnected: "not connected",
    NothingPlaying: "nothing of that cue is playing there",
    UnknownCue: "the bank has no such cue",
    WrongKind: "the cue is of another kind",
    UnknownEmitter: "no such emitter",
    NoPlace: "a spatial cue needs a point or an emitter",
    NoOwner: "a local cue needs an owner",
    BadNumber: "a number is not finite or is outside its limits",
    WrongRole: "this machine's role cannot do that",
    Limit: "past a stated limit",
    VoiceLimit: "its cue or group has too many voices playing",
    QueueTooLong: "it waited too long in its queue",
    Virtual: "the mixer keeps it silent until a voice is free",
    Stolen: "the mixer gave its voice to a more important sound",
    UnknownName: "the bank has no such group, control, mix, signal or value",
    NotInLevel: "the level has no such portal or part",
}

impl std::error::Error for Reason {}

/// One of the two roles that a machine can have. A host has both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Decides who hears what.
    Server,
    /// Plays sounds to one player.
    Client,
}

/// Names a message between one client and the server, so that their traces join up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ticket {
    /// The client.
    pub player: PlayerId,
    /// Which of that client's connections.
    pub session: u16,
    /// Who sent it.
    pub from: Side,
    /// Its number among that sender's messages.
    pub number: u64,
}

/// What a call asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verb {
    /// To start a sound.
    Play,
    /// To end one.
    Stop,
    /// To alter one.
    Change,
}

/// What happened to a play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "decision")]
#[non_exhaustive]
pub enum Decision {
    /// The game asked for it.
    Called {
        /// What it asked for.
        verb: Verb,
        /// Its emitter.
        emitter: Option<EmitterId>,
        /// Where it was.
        position: Option<[f64; 3]>,
        /// Who owns its emitter, or else its instigator.
        owner: Option<PlayerId>,
        #[doc(hidden)]
        #[serde(skip)]
        more: crate::More,
    },
    /// What a client's message asks of the server. It follows `Received`.
    Requested {
        /// What it asked for.
        verb: Verb,
        /// Its emitter.
        emitter: Option<EmitterId>,
        /// Where it was, as the server has it.
        position: Option<[f64; 3]>,
    },
    /// This machine went no further with it.
    Dropped {
        /// The role that decided so.
        by: Side,
        /// Why.
        reason: Reason,
    },
    /// It is the same sound as an earlier play, such as a prediction.
    Merged {
        /// The role that decided so.
        by: Side,
        /// The earlier play.
        into: PlayId,
    },
    /// It was queued for another machine.
    Sent {
        /// The message, which names the client.
        ticket: Ticket,
    },
    /// The server did not send it to a player.
    Withheld {
        /// That player.
        player: PlayerId,
        /// Why.
        reason: Reason,
        /// How far their nearest listener was, if it is spatial and they have one.
        distance_m: Option<f32>,
    },
    /// It arrived from another machine.
    Received {
        /// The message, as in the sender's trace.
        ticket: Ticket,
    },
    /// It was given a voice. One that resumes after a pause or a return to range is traced again.
    Played {
        /// When it sounds, which may be a little ahead.
        at_s: f64,
        /// How far in it starts.
        offset_s: f64,
        /// How far from the listener it is, or `None` if it is flat.
        distance_m: Option<f32>,
        /// Whether it is one of the cue's `owner_sounds`.
        first_person: bool,
        /// Which of the cue's sounds was picked, from 0.
        take: usize,
        /// The pitch that was picked.
        pitch: f32,
        /// What its recording is multiplied by as it starts: its own volume, its distance and its
        /// groups, but not their effects.
        #[serde(default)]
        gain: f32,
        /// How long it has to run if nothing stops it, or `None` for a loop or a feed.
        length_s: Option<f32>,
        /// Where it sounds from, or `None` if it is flat.
        position: Option<[f64; 3]>,
        #[doc(hidden)]
        #[serde(skip)]
        more: crate::More,
    },
    /// The level stands between it and a listener. This follows `Played`, and a `Withheld` or a
    /// `Dropped` for [`Reason::Sealed`], and comes again when a lasting sound's way changes.
    Routed {
        /// Whose listener, on a server.
        player: Option<PlayerId>,
        /// The way that it takes, or what stops it. With no points and nothing passed, it has come
        /// into the open.
        route: Box<Route>,
    },
    /// Its voice was ended early: it was stopped or paused, or it left earshot.
    Silenced {
        /// When it starts to fade.
        at_s: f64,
    },
}

impl Verb {
    #[doc(hidden)]
    pub fn of(action: Action) -> Self {
        match action {
            Action::Play => Self::Play,
            Action::Stop => Self::Stop,
            Action::Change(_) => Self::Change,
        }
    }
}

/// One decision about one play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// When, on this machine's clock.
    pub time_s: f64,
    /// The play.
    pub play: PlayId,
    /// The cue's name.
    pub cue: String,
    /// What happened.
    #[serde(flatten)]
    pub decision: Decision,
}

impl Record {
    /// Puts every time in it on another clock.
    #[doc(hidden)]
    pub fn retime(&mut self, convert: impl Fn(f64) -> f64) {
        self.time_s = convert(self.time_s);
        if let Decision::Played { at_s, .. } | Decision::Silenced { at_s } = &mut self.decision {
            *at_s = convert(*at_s);
        }
    }
}

/// Running totals since this machine started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Sounds that were given a voice here.
    pub played: u64,
    /// Sounds queued for another machine, counted once for each.
    pub sent: u64,
    /// Calls and arrivals that turned out to be a sound already known.
    pub merged: u64,
    /// The payload of the datagrams that this machine has given out.
    pub bytes_sent: u64,
    /// The payload of those that it has been handed.
    pub bytes_received: u64,
    /// Datagrams that did not parse, belonged to no connection, or came in a flood.
    pub junk_datagrams: u64,
    /// Trace records that were dropped because nobody collected them.
    pub lost_records: u64,
    reasons: [u64; Reason::ALL.len()],
}

impl Counters {
    /// How often a sound was dropped or withheld for a reason.
    pub fn of(&self, reason: Reason) -> u64 {
        self.reasons[reason as usize]
    }

    /// Each reason that has come up, with its count.
    pub fn reasons(&self) -> impl Iterator<Item = (Reason, u64)> {
        Reason::ALL.iter().copied().zip(self.reasons).filter(|&(_, count)| count > 0)
    }
}

/// Collects one machine's decisions.
#[derive(Debug, Default)]
pub struct Trace {
    /// Whether records are kept.
    pub enabled: bool,
    /// The totals.
    pub counters: Counters,
    records: VecDeque<Record>,
    plays: u64,
}

impl Trace {
    /// With this many records uncollected, the oldest is dropped and counted.
    pub const MAX_RECORDS: usize = 1 << 20;

    /// Numbers a new play.
    pub fn next_play(&mut self) -> PlayId {
        self.plays += 1;
        PlayId(self.plays)
    }

    /// Counts a decision, and keeps it if records are on.
    pub fn record(&mut self, time_s: f64, play: PlayId, cue: &str, decision: Decision) {
        match decision {
            Decision::Dropped { reason, .. } | Decision::Withheld { reason, .. } => {
                self.count(reason, 1)
            }
            Decision::Played { .. } => self.counters.played += 1,
            Decision::Sent { .. } => self.counters.sent += 1,
            Decision::Merged { .. } => self.counters.merged += 1,
            _ => {}
        }
        if !self.enabled {
            return;
        }
        if self.records.len() == Self::MAX_RECORDS {
            self.records.pop_front();
            self.counters.lost_records += 1;
        }
        self.records.push_back(Record { time_s, play, cue: cue.to_owned(), decision });
    }

    /// Counts decisions that nobody wants one by one.
    pub fn count(&mut self, reason: Reason, times: u64) {
        self.counters.reasons[reason as usize] += times;
    }

    /// Takes the oldest record.
    pub fn poll(&mut self) -> Option<Record> {
        self.records.pop_front()
    }
}
