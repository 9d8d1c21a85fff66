//! `/metrics`, `/healthz` and `/readyz`, on a thread of their own so that they can tell of a stall.
//!
//! It answers one request on each connection. No client can make it wait, or hold more than a
//! fixed amount for them.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Totals, metrics};

/// One more takes the place of the oldest, so that idlers cannot keep a probe out.
const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST_BYTES: usize = 8192;
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);
/// How often open connections are looked at. With none, the thread sleeps until one comes.
const POLL: Duration = Duration::from_millis(5);
/// A loop that has not turned for this long is stuck.
const STALL: Duration = Duration::from_secs(5);

/// What the server's loop last said of itself.
#[derive(Default)]
struct Report {
    totals: Totals,
    /// `None` while the bank loads.
    ticked_at: Option<Instant>,
}

/// The endpoints, which last as long as the process.
#[derive(Clone)]
pub(crate) struct Endpoints {
    pub address: SocketAddr,
    report: Arc<Mutex<Report>>,
}

impl Endpoints {
    pub fn start(address: SocketAddr) -> Result<Self, cuecast_net::Error> {
        let open = || TcpListener::bind(address).and_then(|tcp| Ok((tcp.local_addr()?, tcp)));
        let (address, tcp) =
            open().map_err(|cause| cuecast_net::Error::of_socket(address, cause))?;
        let endpoints = Self { address, report: Arc::default() };
        let serving = endpoints.clone();
        thread::spawn(move || serving.serve(&tcp));
        Ok(endpoints)
    }

    /// Says that the loop has turned.
    pub fn publish(&self, totals: &Totals) {
        *self.report() = Report { totals: totals.clone(), ticked_at: Some(Instant::now()) };
    }

    fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, listener: &TcpListener) -> ! {
        let mut open = VecDeque::new();
        loop {
            // Half, so that each newcomer is looked at more than once before it is the oldest.
            for _ in 0..MAX_CONNECTIONS / 2 {
                let accepted =
                    listener.set_nonblocking(!open.is_empty()).and_then(|()| listener.accept());
                let Ok(connection) = accepted.and_then(|(tcp, _)| Connection::new(tcp)) else {
                    break;
                };
                open.push_back(connection);
            }
            open.drain(..open.len().saturating_sub(MAX_CONNECTIONS));
            open.retain_mut(|connection| {
                let is_waiting = |error: io::Error| error.kind() == ErrorKind::WouldBlock;
                connection.advance(self).is_err_and(is_waiting)
                    && connection.came_at.elapsed() < CONNECTION_TIMEOUT
            });
            thread::sleep(POLL);
        }
    }

    fn answer(&self, request: &[u8]) -> Vec<u8> {
        let request = String::from_utf8_lossy(request);
        let mut words = request.split([' ', '?']);
        let (method, path) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
        let silence = self.report().ticked_at.map(|at| at.elapsed());
        let (status, body) = match (method, path, silence) {
            ("GET" | "HEAD", "/metrics", _) => {
                let totals = self.report().totals.clone();
                ("200 OK", metrics::render(&totals))
            }
            ("GET" | "HEAD", "/healthz" | "/readyz", Some(silence)) if silence > STALL => {
                ("503 Service Unavailable", "stalled\n".into())
            }
            ("GET" | "HEAD", "/readyz", None) => ("503 Service Unavailable", "starting\n".into()),
            ("GET" | "HEAD", "/healthz" | "/readyz", _) => ("200 OK", "ok\n".into()),
            ("GET" | "HEAD", ..) => ("404 Not Found", "try /metrics, /healthz or /readyz\n".into()),
            _ => ("501 Not Implemented", "only GET and HEAD\n".into()),
        };
        let version = if path == "/metrics" { "; version=0.0.4" } else { "" };
        let (length, body) = (body.len(), if method == "HEAD" { "" } else { &body });
        format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain{version}\r\nContent-Length: {length}\r\n\
             Connection: close\r\n\r\n{body}"
        )
        .into_bytes()
    }
}

struct Connection {
    tcp: TcpStream,
    came_at: Instant,
    request: Vec<u8>,
    /// What has yet to be sent, once the request has all come.
    answer: Option<Vec<u8>>,
}

impl Connection {
    fn new(tcp: TcpStream) -> io::Result<Self> {
        tcp.set_nonblocking(true)?;
        Ok(Self { tcp, came_at: Instant::now(), request: Vec::new(), answer: None })
    }

    /// Fails with `WouldBlock` for as long as there is more to do.
    fn advance(&mut self, endpoints: &Endpoints) -> io::Result<()> {
        let answer = match &mut self.answer {
            Some(answer) => answer,
            None => {
                let room = (MAX_REQUEST_BYTES - self.request.len()) as u64;
                let read = (&self.tcp).take(room).read_to_end(&mut self.request);
                let has = |end: &[u8]| self.request.windows(end.len()).any(|it| it == end);
                if !has(b"\n\r\n") && !has(b"\n\n") {
                    return read.map(drop);
                }
                self.answer.insert(endpoints.answer(&self.request))
            }
        };
        while !answer.is_empty() {
            match self.tcp.write(answer)? {
                0 => break,
                length => drop(answer.drain(..length)),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_ready_only_while_its_loop_turns_and_healthy_while_it_starts() {
        let endpoints = Endpoints::start("127.0.0.1:0".parse().unwrap()).unwrap();
        let statuses = || {
            ["/healthz", "/readyz"].map(|path| {
                let answer = endpoints.answer(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes());
                String::from_utf8(answer).unwrap()[9..12].to_owned()
            })
        };
        assert_eq!(statuses(), ["200", "503"]);
        endpoints.report().ticked_at = Some(Instant::now() + Duration::from_secs(3600));
        assert_eq!(statuses(), ["200", "200"]);
        endpoints.report().ticked_at = Some(Instant::now() - 2 * STALL);
        assert_eq!(statuses(), ["503", "503"]);
    }
}
