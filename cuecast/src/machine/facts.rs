//! What a trace's writer is shown of a machine.

use std::collections::BTreeMap;

use cuecast_shared::Context;
use cuecast_shared::trace::Fact;

use super::Cuecast;
use crate::{Level, WorldId};

impl Cuecast {
    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// The caller's time at the latest update, if there has been one.
    pub(crate) fn clock_s(&self) -> Option<f64> {
        Some(self.clock.first_s()? + self.context.now_s)
    }

    pub(crate) fn levels(&self) -> &BTreeMap<WorldId, Level> {
        &self.levels
    }

    pub(crate) fn serves(&self) -> bool {
        self.server.is_some()
    }

    pub(crate) fn role(&self) -> Fact {
        Fact::Role { player: self.player(), serves: self.serves() }
    }

    /// How busy it is, and how each of its connections stands.
    pub(crate) fn load(&self) -> Vec<Fact> {
        let (counters, now_s) = (self.counters(), self.context.now_s);
        let mut facts = vec![Fact::Load {
            voices: self.seat.as_ref().map(|seat| seat.playback.voices()),
            bytes_sent: counters.bytes_sent,
            bytes_received: counters.bytes_received,
            lost_records: counters.lost_records,
        }];
        let link = |player, session, stamp_s: f64, rtt_s: f64, bytes_down| {
            let [stamp_s, rtt_s] = [stamp_s, rtt_s].map(|seconds| (seconds * 1e5).round() / 1e5);
            Fact::Link { player, session, stamp_s, rtt_s, bytes_down }
        };
        match (&self.server, &self.seat) {
            (Some(server), _) => {
                let remote = server.players().filter(|&player| Some(player) != self.player());
                facts.extend(remote.filter_map(|player| {
                    let (session, bytes) = (server.session(player)?, server.traffic(player)?.bytes);
                    Some(link(player, session, now_s, server.rtt_s(player)?, Some(bytes)))
                }));
            }
            (None, Some(seat)) => facts.extend(seat.client.rtt_s().map(|rtt_s| {
                let (session, stamp_s) = seat.client.server_clock(now_s);
                link(seat.client.player(), session, stamp_s, rtt_s, None)
            })),
            (None, None) => {}
        }
        facts
    }
}
