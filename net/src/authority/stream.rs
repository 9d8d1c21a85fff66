//! A TCP stream that never blocks, with a buffer each way.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use socket2::{Domain, Socket, Type};

use super::Fault;
use super::limits::MAX_GREETING_BYTES;

pub(super) struct Stream {
    tcp: TcpStream,
    pub unread: Vec<u8>,
    pub unsent: VecDeque<u8>,
}

#[doc(hidden)]
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Connection(error.to_string())
    }
}

impl Stream {
    pub fn new(tcp: TcpStream) -> io::Result<Self> {
        tcp.set_nonblocking(true)?;
        tcp.set_nodelay(true)?;
        Ok(Self { tcp, unread: Vec::new(), unsent: VecDeque::new() })
    }

    /// Starts to connect. The server speaks first, so its first line is the sign of success.
    pub fn dial(server: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(server), Type::STREAM, None)?;
        let stream = Self::new(socket.into())?;
        // Systems disagree on the error that means "under way". Any other that is missed here
        // comes back from a read, or as a timeout.
        match socket2::SockRef::from(&stream.tcp).connect(&server.into()) {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => Err(error),
            _ => Ok(stream),
        }
    }

    /// Reads until `limit` bytes are unread, or nothing more has come. What came before a fault
    /// can still be read.
    pub fn fill(&mut self, limit: usize) -> Result<(), Fault> {
        let room = limit.saturating_sub(self.unread.len()) as u64;
        match (&self.tcp).take(room).read_to_end(&mut self.unread) {
            Ok(length) if length as u64 == room => Ok(()),
            Ok(_) => Err(Fault::Connection("the other end closed it".into())),
            Err(error) if is_not_yet(&error) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// The next line of a greeting, once it has all come.
    pub fn read_line(&mut self) -> Result<Option<String>, Fault> {
        let filled = self.fill(MAX_GREETING_BYTES);
        match self.unread.iter().position(|&byte| byte == b'\n') {
            Some(end) => {
                let line = String::from_utf8(self.unread.drain(..=end).collect());
                Ok(Some(line.map_err(|_| Fault::Garbled)?.trim_end().to_owned()))
            }
            None if self.unread.len() >= MAX_GREETING_BYTES => Err(Fault::Garbled),
            None => filled.map(|()| None),
        }
    }

    pub fn write_line(&mut self, line: &str) -> Result<(), Fault> {
        self.unsent.extend(line.bytes().chain([b'\n']));
        self.flush()
    }

    /// Sends as much as the system will take.
    pub fn flush(&mut self) -> Result<(), Fault> {
        while !self.unsent.is_empty() {
            match self.tcp.write(self.unsent.as_slices().0) {
                Ok(0) => break,
                Ok(length) => drop(self.unsent.drain(..length)),
                Err(error) if is_not_yet(&error) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Blocks until there is something to read, or for about `timeout`.
    pub fn wait(&self, timeout: Duration) -> io::Result<()> {
        self.tcp.set_read_timeout(Some(timeout))?;
        self.tcp.set_nonblocking(false)?;
        let peeked = self.tcp.peek(&mut [0]);
        self.tcp.set_nonblocking(true)?;
        match peeked {
            // A peek takes away the system's account of a broken connection, so pass it on.
            Err(error) if !is_not_yet(&error) && error.kind() != ErrorKind::TimedOut => Err(error),
            _ => Ok(()),
        }
    }
}

fn is_not_yet(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted | ErrorKind::NotConnected)
}
