//! Carries Cuecast's opaque, unreliable datagrams over renet and UDP.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! Both ends run the same loop: `receive`, poll, `send`, `flush`. Nothing blocks or logs. Time is a
//! `Duration` on the caller's monotonic clock, which the ends need not share. Only a server reads
//! the date, to tell whether a token has expired.
//!
//! ```
//! use std::time::Instant;
//!
//! use cuecast_net::{Event, UdpClient, UdpServer};
//! use cuecast_shared::PlayerId;
//!
//! let clock = Instant::now();
//! let mut server = UdpServer::bind("127.0.0.1:0".parse()?, None)?;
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
//! #   assert!(clock.elapsed().as_secs() < 60, "no echo: {:?}", client.status());
//! };
//! assert_eq!(echo, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! renet and renetcode trust parts of their input and log an error for each bad packet, so we own
//! the socket and hand them only what has been checked. An incoming datagram passes `socket`, then
//! `gate` (is it this peer's, and new?), renetcode, and `link` (our channel, and within the rate?).
//!
//! A client gets in with a [`Token`]: it sends a `knock`, and the server answers with the keys of a
//! new netcode connection. A server with no [`Key`] does the same under one that everybody knows.
//!
//! The [`authority`] module is a game server's connection, which is TCP and shares only the tokens.

pub mod authority;
mod client;
mod counters;
mod error;
mod gate;
mod handshakes;
mod knock;
pub mod limits;
mod link;
mod netcode;
mod server;
mod socket;
mod token;

pub use client::UdpClient;
pub use counters::Counters;
pub use error::Error;
pub use knock::Refusal;
pub use limits::MAX_DATAGRAM_BYTES;
pub use link::Farewell;
pub use server::{Event, UdpServer};
pub use token::{KEY_PREFIX, Key, ParseError, Token};
