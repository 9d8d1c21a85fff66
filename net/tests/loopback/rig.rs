//! A server and a client joined by a relay, which lets a test lose, repeat and add datagrams.

use std::net::{SocketAddr, UdpSocket};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use cuecast_net::{Event, Key, Token, UdpClient, UdpServer};
use cuecast_shared::{PlayerId, Status};

pub const PLAYER: PlayerId = PlayerId(7);
pub const TICK: Duration = Duration::from_millis(10);

pub static KEY: LazyLock<Key> = LazyLock::new(Key::generate);

pub fn tomorrow() -> SystemTime {
    SystemTime::now() + Duration::from_secs(86_400)
}

pub fn token(player: PlayerId) -> Token {
    KEY.player_token(player, tomorrow())
}

pub fn server() -> UdpServer {
    UdpServer::bind("127.0.0.1:0".parse().unwrap(), Some(&KEY)).unwrap()
}

pub fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

/// Linux delivers on loopback within the send call. Other systems need a moment.
pub fn settle() {
    if !cfg!(target_os = "linux") {
        std::thread::sleep(Duration::from_micros(300));
    }
}

/// Decides how many copies of a datagram the relay passes on.
type Copies = Box<dyn FnMut(&[u8]) -> usize>;

pub struct Rig {
    pub server: UdpServer,
    pub client: UdpClient,
    pub relay: UdpSocket,
    pub now: Duration,
    pub events: Vec<Event>,
    pub received: Vec<Vec<u8>>,
    pub copies: Copies,
}

impl Rig {
    pub fn connecting() -> Self {
        let (relay, now) = (socket(), Duration::ZERO);
        Self {
            server: server(),
            client: UdpClient::connect_with_token(relay.local_addr().unwrap(), &token(PLAYER), now)
                .unwrap(),
            relay,
            now,
            events: Vec::new(),
            received: Vec::new(),
            copies: Box::new(|_| 1),
        }
    }

    pub fn connected() -> Self {
        let mut rig = Self::connecting();
        rig.run(TICK * 10);
        assert_eq!(rig.client.status(), Status::Connected);
        assert_eq!(std::mem::take(&mut rig.events), [Event::Joined(PLAYER)]);
        rig
    }

    pub fn step(&mut self, elapsed: Duration) {
        self.now += elapsed;
        // One way at a time, since the relay's socket may not hold a burst from each.
        self.client.flush();
        self.forward();
        self.server.flush();
        self.forward();
        self.server.receive(self.now);
        self.client.receive(self.now);
        self.events.extend(std::iter::from_fn(|| self.server.poll_event()));
        self.received.extend(std::iter::from_fn(|| self.client.poll_datagram()));
    }

    pub fn run(&mut self, duration: Duration) {
        for _ in 0..duration.as_millis() / TICK.as_millis() {
            self.step(TICK);
        }
    }

    pub fn forward(&mut self) {
        settle();
        let ends: [SocketAddr; 2] = [self.server.local_addr(), self.client.local_addr()];
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.relay.recv_from(&mut buffer) {
            for _ in 0..(self.copies)(&buffer[..length]) {
                self.relay.send_to(&buffer[..length], ends[usize::from(from == ends[0])]).unwrap();
            }
        }
        settle();
    }

    /// Checks that one datagram crosses each way, and that nothing else has.
    pub fn assert_carries(&mut self, datagram: &[u8]) {
        self.client.send(datagram);
        self.server.send(PLAYER, datagram);
        self.run(TICK * 2);
        assert_eq!(std::mem::take(&mut self.events), [Event::Datagram(PLAYER, datagram.to_vec())]);
        assert_eq!(std::mem::take(&mut self.received), [datagram]);
    }
}

/// Runs a client that talks straight to a server until its handshake is over, however it ends.
pub fn join(server: &mut UdpServer, player: PlayerId, server_now: Duration) -> UdpClient {
    let client = UdpClient::connect_with_token(server.local_addr(), &token(player), Duration::ZERO);
    greet(server, client.unwrap(), server_now)
}

pub fn greet(server: &mut UdpServer, mut client: UdpClient, server_now: Duration) -> UdpClient {
    for tick in 0..2000 {
        client.receive(TICK * tick);
        client.flush();
        settle();
        server.receive(server_now + TICK * tick);
        server.flush();
        if client.status() != Status::Connecting {
            break;
        }
    }
    client
}
