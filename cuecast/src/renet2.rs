//! For games that carry Cuecast on their own renet 2 connection.
//!
//! Call [`add_channel`] on both ends' configuration, then pass each datagram as one message on that
//! channel, and drain it every tick. The game stays the only caller of renet's update and flush.
//!
//! The guards of the `udp` module do not cover the game's. In particular, send a new client
//! nothing on any channel until its first message arrives, or one lost packet can fail its join.

use renet::{ChannelConfig, ConnectionConfig, SendType};

use crate::Error;
use crate::error::Cause;

/// One byte less than a renet slice: a channel with this budget accepts only whole messages.
const UNSLICED_BYTES: usize = 1199;
const MAX_QUEUED_BYTES: usize = 64 << 10;

/// Adds Cuecast's unreliable channel, in both directions, under an id that the game chooses.
///
/// It goes last, so the game's channels have first call on each tick's bytes. From each client,
/// the server accepts whole messages, up to 1,199 bytes between drains. Clients accept 64 KiB, and
/// so trust their server.
///
/// Fails, changing nothing, if the id is in use in either direction.
pub fn add_channel(config: &mut ConnectionConfig, channel_id: u8) -> Result<(), Error> {
    let mut channels = config.server_channels_config.iter().chain(&config.client_channels_config);
    if channels.any(|channel| channel.channel_id == channel_id) {
        return Err(Error::new(Cause::ChannelInUse(channel_id)));
    }
    config.server_channels_config.push(unreliable_channel(channel_id, MAX_QUEUED_BYTES));
    config.client_channels_config.push(unreliable_channel(channel_id, UNSLICED_BYTES));
    Ok(())
}

fn unreliable_channel(channel_id: u8, max_memory_usage_bytes: usize) -> ChannelConfig {
    ChannelConfig { channel_id, max_memory_usage_bytes, send_type: SendType::Unreliable }
}

#[cfg(test)]
mod tests {
    use renet::{RenetClient, RenetServer};

    use super::*;
    use crate::MAX_DATAGRAM_BYTES;

    #[test]
    fn the_longest_datagram_travels_beside_the_games_messages() {
        let mut config = ConnectionConfig::default();
        add_channel(&mut config, 9).unwrap();
        let (mut server, mut client) = (RenetServer::new(config.clone()), RenetClient::new(config));
        server.add_connection(1);
        client.send_message(0, "move");
        client.send_message(9, vec![5; MAX_DATAGRAM_BYTES]);
        for packet in client.get_packets_to_send() {
            server.process_packet_from(&packet, 1).unwrap();
        }
        assert_eq!(server.receive_message(1, 0).unwrap(), "move");
        assert_eq!(server.receive_message(1, 9).unwrap(), vec![5; MAX_DATAGRAM_BYTES]);
    }

    #[test]
    fn a_channel_that_the_game_uses_is_refused() {
        let refused = add_channel(&mut ConnectionConfig::default(), 2);
        assert!(refused.unwrap_err().to_string().contains("channel 2 is already in use"));
    }
}
