//! The authority's comings and goings, and what becomes of its world.

use std::net::SocketAddr;
use std::time::Duration;

use cuecast::udp::Key;
use cuecast_net::authority::messages::Event;
use cuecast_net::authority::{Heard, Listener};

use crate::obey::{is_routine, obey};
use crate::totals::AuthorityTotals;
use crate::world::World;
use crate::{Error, Settings};

pub(crate) struct AuthorityPort {
    pub listener: Listener,
    pub totals: AuthorityTotals,
    grace: Duration,
    /// When to clear what a lost authority has left.
    clears_at: Option<Duration>,
}

impl AuthorityPort {
    pub fn bind(address: SocketAddr, key: &Key, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            listener: Listener::bind(address, key)?,
            totals: AuthorityTotals::default(),
            grace: settings.authority_grace,
            clears_at: None,
        })
    }

    pub fn update(&mut self, world: &mut World, now: Duration) {
        for heard in self.listener.receive(now) {
            match heard {
                Heard::Line(line) => self.handle_line(world, &line),
                Heard::Attached(address) => {
                    if self.clears_at.take().is_some() {
                        world.clear();
                    }
                    self.totals.attachments += 1;
                    tracing::info!(%address, "the authority attached");
                    let players = world.players.iter().copied().collect();
                    self.listener.send(&Event::Attached { players });
                }
                Heard::Lost(fault) => {
                    self.clears_at = Some(now + self.grace);
                    self.totals.losses += 1;
                    tracing::warn!(
                        grace_s = self.grace.as_secs(),
                        "the authority was lost: {fault}"
                    );
                }
                Heard::Refused(address, fault) => {
                    self.totals.turned_away += 1;
                    tracing::warn!(%address, "an authority was refused: {fault}");
                }
            }
        }
        if self.clears_at.take_if(|at| now >= *at).is_some() {
            world.clear();
            tracing::warn!("the authority has not come back, so its sounds have been stopped");
        }
        self.listener.flush();
        self.totals.is_attached = self.listener.is_attached();
    }

    fn handle_line(&mut self, world: &mut World, line: &[u8]) {
        self.totals.commands += 1;
        let Some(event) = obey(world, line) else { return };
        let is_sent = self.listener.send(&event);
        if let Event::Refused { reason, message, .. } = &event {
            self.totals.refused_commands += 1;
            self.totals.unreported_refusals += u64::from(!is_sent);
            if is_routine(reason) {
                tracing::debug!(reason, "the authority's {message}");
            } else {
                tracing::warn!(reason, "the authority's {message}");
            }
        }
    }
}
