//! A non-blocking UDP socket that counts its traffic and treats no error as fatal.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use crate::{Counters, Error};

/// One byte more than netcode ever sends, so that a datagram cut short by the read stands out.
pub(crate) const READ_BUFFER_BYTES: usize = renetcode::NETCODE_MAX_PACKET_BYTES + 1;

/// Linux's default holds about 250 small datagrams, which is one tick of a busy server.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// Nobody acknowledges a farewell, and a peer that misses it waits out the idle timeout.
const FAREWELL_COPIES: usize = 3;

pub(crate) struct Socket {
    udp: UdpSocket,
    pub address: SocketAddr,
    pub counters: Counters,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        Self::open(address).map_err(|cause| Error::of_socket(address, cause))
    }

    fn open(address: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        // The system may grant less or refuse, which only means loss under a smaller burst.
        let _ = socket2::SockRef::from(&udp).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
        Ok(Self { address: udp.local_addr()?, udp, counters: Counters::default() })
    }

    /// Reads the next datagram. Each attempt, failed or not, spends one of `reads_left`.
    pub fn read<'a>(
        &mut self,
        buffer: &'a mut [u8; READ_BUFFER_BYTES],
        reads_left: &mut usize,
    ) -> Option<(SocketAddr, &'a mut [u8])> {
        while *reads_left > 0 {
            *reads_left -= 1;
            match self.udp.recv_from(buffer) {
                Ok((length, from)) => {
                    self.counters.datagrams_received += 1;
                    self.counters.bytes_received += length as u64;
                    return Some((from, &mut buffer[..length]));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an oversized datagram, or an earlier send's bounce, this way.
                Err(_) => self.counters.socket_errors += 1,
            }
        }
        None
    }

    pub fn write(&mut self, to: SocketAddr, datagram: &[u8]) {
        match self.udp.send_to(datagram, to) {
            Ok(length) => {
                self.counters.datagrams_sent += 1;
                self.counters.bytes_sent += length as u64;
            }
            Err(_) => self.counters.socket_errors += 1,
        }
    }

    pub fn write_farewell(&mut self, to: SocketAddr, datagram: &[u8]) {
        for _ in 0..FAREWELL_COPIES {
            self.write(to, datagram);
        }
    }
}
