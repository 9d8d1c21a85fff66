//! Carries Cuecast's opaque, unreliable datagrams over renet and UDP.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! Both ends run the same loop: `receive`, poll, `send`, `flush`. Nothing blocks, logs or reads
//! a clock. Time is a `Duration` on the caller's monotonic clock, which the ends need not share.
//!
//! ```
//! use std::time::Instant;
//!
//! use cuecast_net::{Event, ServerOptions, UdpClient, UdpServer};
//! use cuecast_shared::PlayerId;
//!
//! let clock = Instant::now();
//! let mut server = UdpServer::bind("127.0.0.1:0".parse()?, ServerOptions::default())?;
//! let mut client = UdpClient::connect(server.local_addr(), PlayerId(7), clock.elapsed())?;
//! let echo = loop {
//!     client.receive(clock.elapsed());
//!     if let Some(datagram) = client.poll_datagram() {
//!         break datagram;
//!     }
//!     client.send(b"hello");
//!     client.flush();
//!
//!     server.receive(clock.elapsed());
//!     while let Some(event) = server.poll_event() {
//!         if let Event::Datagram(player, datagram) = event {
//!             server.send(player, &datagram);
//!         }
//!     }
//!     server.flush();
//! #   assert!(clock.elapsed().as_secs() < 60, "no echo: {:?}", client.state());
//! };
//! assert_eq!(echo, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! renet and renetcode trust parts of their input and log an error for each bad packet, so we own
//! the socket and hand them only what has been checked. An incoming datagram passes `socket`, then
//! `gate` (is it this peer's, and new?), renetcode, and `link` (our channel, and within the rate?).
//!
//! Connections use netcode's unsecure mode: a client picks its own id, and anybody who sees the
//! handshake can read the rest. That suits loopback and trusted networks.

mod client;
mod counters;
mod error;
mod gate;
mod handshakes;
pub mod limits;
mod link;
mod server;
pub mod shared_connection;
mod socket;
mod token;

pub use client::{ClientState, EndReason, UdpClient};
pub use counters::Counters;
pub use error::Error;
pub use limits::MAX_DATAGRAM_BYTES;
pub use server::{Event, ServerOptions, UdpServer};
