//! A bystander's own copy of a lasting sound, which began out of earshot.
//!
//! The server says nothing of what a client cannot hear, so it may have played the same sound and
//! stopped it since. When the copy comes into earshot, the client asks.

/// The server's idea of the listener may trail the client's, so the question is put twice.
const QUESTIONS: u8 = 2;
const BETWEEN_QUESTIONS_S: f64 = 1.0;

/// When to ask about one such sound.
pub struct Doubt {
    pub called_at_s: f64,
    left: u8,
    due_s: f64,
}

impl Doubt {
    pub fn new(called_at_s: f64) -> Self {
        Self { called_at_s, left: 0, due_s: called_at_s }
    }

    /// Notes that it is out of earshot, where a stop would go unheard.
    pub fn renew(&mut self) {
        self.left = QUESTIONS;
    }

    pub fn is_due(&self, now_s: f64) -> bool {
        self.left > 0 && self.due_s <= now_s
    }

    pub fn note_asked(&mut self, now_s: f64) {
        (self.left, self.due_s) = (self.left - 1, now_s + BETWEEN_QUESTIONS_S);
    }
}
