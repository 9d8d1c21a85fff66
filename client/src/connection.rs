//! The client's end of its connection: saying hello, acknowledging, and noticing silence.

use cuecast_shared::wire::{Channel, Header, KEEPALIVE_S, Notice, Receipt, Session, up};
use cuecast_shared::{Context, PlayerId, Status};

use crate::requests::Requests;

/// After this long without a datagram, the server's sounds fade and the client says hello again.
const TIMEOUT_S: f64 = 5.0;
/// A stall of ours counts as no more silence than this: the server's datagrams may be unread.
const MAX_SILENT_STEP_S: f64 = 0.25;
/// How soon the next datagram goes, with a new request and with anything else to say.
const URGENT_S: f64 = 1.0 / 120.0;
const BUSY_S: f64 = 1.0 / 30.0;
/// How often a refused client tries again.
const RETRY_S: f64 = 1.0;

/// One session, from its first hello.
pub struct Connection {
    pub session: Session,
    pub status: Status,
    pub requests: Requests,
    pub wants_reports: bool,
    pub owes_ack: bool,
    channel: Channel,
    silent_s: f64,
    sent_at_s: f64,
}

impl Connection {
    pub fn new(session: Session) -> Self {
        Self {
            session,
            status: Status::Connecting,
            requests: Requests::default(),
            wants_reports: false,
            owes_ack: false,
            channel: Channel::default(),
            silent_s: 0.0,
            sent_at_s: f64::NEG_INFINITY,
        }
    }

    pub fn rtt_s(&self) -> f64 {
        self.channel.rtt_s()
    }

    /// Takes in a data header. `None` if it is a duplicate.
    pub fn receive(&mut self, arrival_s: f64, header: &Header) -> Option<Receipt> {
        let receipt = self.channel.receive(arrival_s, header)?;
        (self.status, self.silent_s) = (Status::Connected, 0.0);
        Some(receipt)
    }

    /// Counts one frame of waiting. True if the server has now been silent too long.
    pub fn wait(&mut self, elapsed_s: f64) -> bool {
        self.silent_s += elapsed_s.min(MAX_SILENT_STEP_S);
        self.status == Status::Connected && self.silent_s > TIMEOUT_S
    }

    /// The next datagram, if one is due.
    pub fn poll(&mut self, context: &Context, me: PlayerId, rules_hash: u64) -> Option<Vec<u8>> {
        let now_s = context.now_s;
        let is_asking = self.requests.review(now_s, &self.channel, &context.stage);
        let is_moving = self.wants_reports && self.requests.has_emitters();
        let interval_s = match self.status {
            Status::Connected if self.requests.has_new => URGENT_S,
            Status::Connected if is_asking || is_moving || self.owes_ack => BUSY_S,
            Status::Connected | Status::Connecting => KEEPALIVE_S,
            _ => RETRY_S,
        };
        // A frame that comes a little early sends, or the send would slip by a whole frame.
        if now_s - self.sent_at_s < interval_s * 0.875 {
            return None;
        }
        (self.sent_at_s, self.owes_ack) = (now_s, false);
        let header = self.channel.send(now_s);
        if self.status != Status::Connected {
            return Some(Notice::Hello { rules_hash, header }.write(self.session));
        }
        let report = self.wants_reports.then(|| self.requests.report(context, me));
        let mut body = up::Body { report, requests: Vec::new() };
        self.requests.write(now_s, &self.channel, &mut body);
        Some(body.write(self.session, &header))
    }
}
