//! The server's time as seen from here.

use std::collections::VecDeque;

use cuecast_shared::wire::{Playout, Receipt};

/// The offset comes from the fastest trips of this long. Over this span, 100 ppm of drift costs
/// under a millisecond.
const WINDOW_S: f64 = 8.0;
const MAX_TRIPS: usize = 256;
/// An event waits up to one send interval to leave, and one more if that datagram is lost.
const COVERED_INTERVALS: f64 = 2.0;

/// Each leg's length, give or take the offset between the clocks.
struct Trip {
    arrival_s: f64,
    down_s: f64,
    up_s: f64,
}

/// Two mappings from the server's time to ours: the true one, and the steady, later one by which
/// its sounds are played.
#[derive(Default)]
pub struct Clock {
    trips: VecDeque<Trip>,
    playout: Playout,
    /// The stamp of the newest datagram since the last update.
    unsampled_s: Option<f64>,
    /// Our time less the server's, at the same instant.
    pub offset_s: f64,
    /// How long after the server played a sound we do.
    pub delay_s: f64,
    /// The time between the server's sends.
    pub interval_s: f64,
    /// The game's own choice of delay.
    pub fixed_delay_s: Option<f64>,
}

impl Clock {
    pub fn observe(&mut self, arrival_s: f64, receipt: &Receipt, interval_s: f64) {
        if receipt.is_newest {
            (self.unsampled_s, self.interval_s) = (Some(receipt.stamp_s), interval_s);
        }
        let down_s = arrival_s - receipt.stamp_s;
        if let Some(rtt_s) = receipt.rtt_s {
            self.trips.push_back(Trip { arrival_s, down_s, up_s: rtt_s - down_s });
            while self.trips.len() > MAX_TRIPS || self.trips[0].arrival_s < arrival_s - WINDOW_S {
                self.trips.pop_front();
            }
        } else if self.trips.is_empty() {
            self.offset_s = down_s;
        }
    }

    /// Only the newest datagram of each update counts towards the delay, so that a backlog read
    /// after a stall does not pass for a slow link.
    pub fn update(&mut self, now_s: f64) {
        let Some(stamp_s) = self.unsampled_s.take() else { return };
        let fastest = |leg: fn(&Trip) -> f64| self.trips.iter().map(leg).reduce(f64::min);
        if let Some((down_s, up_s)) = fastest(|trip| trip.down_s).zip(fastest(|trip| trip.up_s)) {
            self.offset_s = (down_s - up_s) / 2.0;
        }
        self.playout.sample(now_s - stamp_s + COVERED_INTERVALS * self.interval_s);
        self.delay_s = self
            .fixed_delay_s
            .or(self.playout.lag_s().map(|lag_s| lag_s - self.offset_s))
            .unwrap_or_default();
    }

    /// The server's time whose sounds play now.
    pub fn playing_s(&self, now_s: f64) -> f64 {
        now_s - self.offset_s - self.delay_s
    }

    /// How long before its time a position usually arrives, and so how long a glide to it can be.
    pub fn glide_s(&self) -> f64 {
        COVERED_INTERVALS * self.interval_s
    }

    /// Forgets a server's clock.
    pub fn reset(&mut self) {
        *self = Self { fixed_delay_s: self.fixed_delay_s, ..Self::default() };
    }
}
