//! A ready transport over renet, for games that do not carry Cuecast's datagrams themselves.
//!
//! Each end has one `update`, which reads the socket, updates the [`Cuecast`] and sends. Call it
//! once a frame, in place of [`Cuecast::update`]. Nothing blocks.
//!
//! A server with a [`Key`] lets in only those who hold a [`Token`] that the key issued, and their
//! traffic is encrypted. One without takes each client's word for who it is, which suits only
//! loopback and networks that you trust.
//!
//! The game can send messages of its own beside the audio. Each arrives whole and at most once, but
//! may be lost or overtaken. A game that needs reliable channels should carry Cuecast on its own
//! connection: see the `renet2` feature.

mod client;
mod server;

pub use client::{Client, ClientEvent};
pub use cuecast_net::{Counters, Key, ParseError, Refusal, Token};
pub use server::{Server, ServerEvent};

#[cfg(doc)]
use crate::Cuecast;
