//! The ready transport, its keys and tokens, and the authority's connection.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, UNIX_EPOCH};

use cuecast::PlayerId;
use cuecast::authority::Authority;
use cuecast::udp::{self, Key, Token};

use crate::assets::copy;
use crate::events::Events;
use crate::handles::{CuecastHandle, Kind, Object, create, is, with};
use crate::machine::{Machine, player};
use crate::pointers::{cleared, give, items, optional_text, spell, text};
use crate::result::{Answer, CuecastResult, Fault, Reply, guard};

/// Room enough for any key or token, with its zero.
pub const CUECAST_MAX_SECRET_BYTES: usize = 256;

/// A player who has gone keeps their listeners, team and emitters until cuecast_remove_player.
pub const CUECAST_LISTEN_KEEP_PLAYERS: u32 = 1;

pub(crate) struct Socket {
    machine: CuecastHandle,
    end: End,
    pub events: Events,
}

enum End {
    Server(Box<udp::Server>),
    Client(Box<udp::Client>),
}

pub(crate) struct Attachment {
    pub authority: Authority,
    pub events: Events,
}

impl Object for Socket {
    const KIND: Kind = Kind::Socket;
}

impl Object for Attachment {
    const KIND: Kind = Kind::Authority;
}

impl Socket {
    pub fn update(&mut self, now: Duration) -> Answer {
        with(self.machine, |machine: &mut Machine| {
            let (audio, events) = (&mut machine.audio, &mut self.events);
            match &mut self.end {
                End::Server(it) => {
                    it.update(audio, now).into_iter().for_each(|it| events.add_server(it))
                }
                End::Client(it) => {
                    it.update(audio, now).into_iter().for_each(|it| events.add_client(it))
                }
            }
            Ok(machine.save_trace())
        })
    }
}

impl Attachment {
    pub fn update(&mut self, now: Duration) {
        self.authority.update(now).into_iter().for_each(|it| self.events.add_authority(it));
    }
}

fn resolve(address: &str) -> Answer<SocketAddr> {
    let found = address.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Fault::failed(format!("`{address}` is not a host and a port that can be found"))
    })
}

fn server(socket: &mut Socket) -> Answer<&mut udp::Server> {
    match &mut socket.end {
        End::Server(server) => Ok(server),
        End::Client(_) => Err(Fault::argument("that socket is a client's")),
    }
}

fn reveal(secret: &str, into: &mut [c_char]) -> Answer {
    if secret.len() >= into.len() {
        return Err(Fault::argument(format!("the buffer needs {CUECAST_MAX_SECRET_BYTES} bytes")));
    }
    spell(secret, into);
    Ok(())
}

/// Makes a key, which a server and whoever issues its tokens share. Never give it to a player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_generate_key(out: *mut c_char, capacity: usize) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    guard(|| reveal(&Key::generate().reveal(), unsafe { cleared(out, capacity) }?))
}

/// Issues a token for a player, or with CUECAST_NOBODY for the authority. It expires at a count of
/// seconds since 1970. `match_id` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_issue_token(
    key: *const c_char,
    match_id: *const c_char,
    holder: u64,
    expires_s: u64,
    out: *mut c_char,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (key, match_id, out) =
            unsafe { (text(key)?, optional_text(match_id)?, cleared(out, capacity)?) };
        let key: Key = key.parse().map_err(Fault::failed)?;
        let key = match_id.iter().fold(key, |key, id| key.for_match(id));
        let expires = UNIX_EPOCH
            .checked_add(Duration::from_secs(expires_s))
            .ok_or_else(|| Fault::argument("that expiry is too far off"))?;
        let token = player(holder)
            .map_or_else(|| key.authority_token(expires), |it| key.player_token(it, expires));
        reveal(&token.reveal(), out)
    })
}

/// Opens a socket for a host or a dedicated server, at an address such as "0.0.0.0:7450". From then
/// on, update the socket in place of the machine. The key is optional. Without one nothing is
/// encrypted, and each client's word is taken for who it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_listen(
    machine: CuecastHandle,
    address: *const c_char,
    key: *const c_char,
    flags: u32,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let (address, key) = unsafe { (resolve(text(address)?)?, optional_text(key)?) };
        if flags > CUECAST_LISTEN_KEEP_PLAYERS {
            return Err(Fault::argument("these flags need a newer Cuecast"));
        } else if !with(machine, |it: &mut Machine| Ok(it.serves))? {
            return Err(Fault::failed("a client cannot listen"));
        }
        let server = match key {
            Some(key) => udp::Server::bind_with_key(address, &key.parse().map_err(Fault::failed)?),
            None => udp::Server::bind(address),
        };
        let end = End::Server(Box::new(server?.keep_players(flags != 0)));
        Ok(Socket { machine, end, events: Events::default() })
    })
}

/// Gives the port that a server's socket listens on.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_port(
    socket: CuecastHandle,
    out: Option<&mut MaybeUninit<u16>>,
) -> CuecastResult {
    guard(|| with(socket, |socket| give(out, server(socket)?.local_addr().port())))
}

/// Starts to join a client to a server, and waits only to look its name up. From then on, update the
/// socket in place of the machine. The token is optional, for a server with no key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_connect(
    machine: CuecastHandle,
    address: *const c_char,
    token: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let (address, token) = unsafe { (resolve(text(address)?)?, optional_text(token)?) };
        let token = token.map(str::parse::<Token>).transpose().map_err(Fault::failed)?;
        let client = with(machine, |Machine { audio, .. }: &mut Machine| match token {
            Some(token) => Ok(udp::Client::connect_with_token(address, audio, &token)?),
            None => Ok(udp::Client::connect(address, audio)?),
        })?;
        Ok(Socket { machine, end: End::Client(Box::new(client)), events: Events::default() })
    })
}

/// Queues one of the game's own messages, no longer than a datagram, for a player or from a client.
/// It arrives whole and at most once, but may be lost or overtaken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_send(
    socket: CuecastHandle,
    peer: u64,
    bytes: *const u8,
    length: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let message = unsafe { items(bytes, length) }?;
        with(socket, |socket: &mut Socket| match (&mut socket.end, player(peer)) {
            (End::Server(server), Some(player)) => server.send(player, message).answer(),
            (End::Client(client), None) => client.send(message).answer(),
            _ => Err(Fault::argument("a server sends to a player, and a client to CUECAST_NOBODY")),
        })
    })
}

/// Closes a player's connection to a server's socket, or to an authority's server.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_kick(source: CuecastHandle, player: u64) -> CuecastResult {
    guard(|| match is::<Attachment>(source) {
        true => with(source, |it: &mut Attachment| it.authority.kick(PlayerId(player)).answer()),
        false => with(source, |it| server(it)?.kick(PlayerId(player)).answer()),
    })
}

/// Starts to attach to the authority port of `cuecast serve`. Calls are dropped until it has. Those
/// between two updates take effect together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_attach(
    address: *const c_char,
    token: *const c_char,
    bank: CuecastHandle,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let (address, token) = unsafe { (resolve(text(address)?)?, text(token)?) };
        let authority =
            Authority::connect(address, &token.parse().map_err(Fault::failed)?, &copy(bank)?)?;
        Ok(Attachment { authority, events: Events::default() })
    })
}
