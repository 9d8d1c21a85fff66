//! What goes over the one renet connection: the game's channels, and Cuecast's beside them.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, SendType};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::game::{Event, World};

/// Unreliable: a client's latest inputs go up it, and a [`Snapshot`] comes down.
pub const STATE: u8 = 0;
/// Reliable, and only downwards: the events that the screen must not miss.
pub const NEWS: u8 = 1;
/// Cuecast's.
pub const AUDIO: u8 = 2;

/// The world, as one client is told it.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub world: World,
    /// The tick of that client's last input that is in it.
    pub applied: u32,
    /// What has happened since the last, to be drawn. No sound comes from these.
    pub events: Vec<Event>,
}

/// The channels, which both ends must agree on.
pub fn channels() -> ConnectionConfig {
    let channel = |channel_id, max_memory_usage_bytes, send_type| ChannelConfig {
        channel_id,
        max_memory_usage_bytes,
        send_type,
    };
    let reliable = SendType::ReliableOrdered { resend_time: Duration::from_millis(200) };
    let mut config = ConnectionConfig {
        // Less than one of renet's slices, so that the server takes only whole messages.
        client_channels_config: vec![channel(STATE, 1199, SendType::Unreliable)],
        server_channels_config: vec![
            channel(STATE, 1 << 18, SendType::Unreliable),
            channel(NEWS, 1 << 16, reliable),
        ],
        ..ConnectionConfig::default()
    };
    cuecast::renet2::add_channel(&mut config, AUDIO).expect("the game does not use this id");
    config
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard()).expect("it is plain data")
}

/// `None` if the bytes are not such a message.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<{ 1 << 16 }>();
    let (message, used) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    (used == bytes.len()).then_some(message)
}
