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
use crate::pointers::{cleared, give, optional_text, seconds, spell, text};
use crate::result::{Answer, CuecastResult, Fault, Reply, guard};

/// Room enough for any key or token, with its zero.
pub const CUECAST_MAX_SECRET_BYTES: usize = 256;

pub(crate) struct Socket {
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

/// Opens a server's socket, at an address such as "0.0.0.0:7450". The key is optional. Without one
/// nothing is encrypted, and each client's word is taken for who it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_listen(
    address: *const c_char,
    key: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let (address, key) = unsafe { (resolve(text(address)?)?, optional_text(key)?) };
        let server = match key {
            Some(key) => udp::Server::bind_with_key(address, &key.parse().map_err(Fault::failed)?),
            None => udp::Server::bind(address),
        };
        Ok(Socket { end: End::Server(Box::new(server?)), events: Events::default() })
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

/// Starts to join a server, and waits only to look its name up. The token is optional, for a server
/// with no key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_connect(
    address: *const c_char,
    player: u64,
    token: *const c_char,
    now_s: f64,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let (address, token) = unsafe { (resolve(text(address)?)?, optional_text(token)?) };
        let (me, now) = (PlayerId(player), seconds(now_s)?);
        let client = match token.map(str::parse::<Token>).transpose().map_err(Fault::failed)? {
            Some(token) if token.player() != Some(me) => {
                return Err(Fault::failed("that token is not this player's"));
            }
            Some(token) => udp::Client::connect_with_token(address, &token, now),
            None => udp::Client::connect(address, me, now),
        };
        Ok(Socket { end: End::Client(Box::new(client?)), events: Events::default() })
    })
}

/// Receives, updates a machine and sends. Call it once a frame, in place of cuecast_update.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_update_socket(
    socket: CuecastHandle,
    machine: CuecastHandle,
    now_s: f64,
) -> CuecastResult {
    guard(|| {
        let now = seconds(now_s)?;
        with(socket, |Socket { end, events }: &mut Socket| {
            with(machine, |machine: &mut Machine| {
                match end {
                    End::Server(server) => server
                        .update(&mut machine.audio, now)
                        .into_iter()
                        .for_each(|it| events.add_udp(it)),
                    End::Client(client) => drop(client.update(&mut machine.audio, now)),
                }
                machine.save_trace()
            })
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

/// Starts to attach to the authority port of `cuecast serve`. Calls are dropped until it has.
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

/// Call it once a tick. It sends what the game has said since the last, which takes effect
/// together.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_update_authority(authority: CuecastHandle, now_s: f64) -> CuecastResult {
    guard(|| {
        with(authority, |Attachment { authority, events }: &mut Attachment| {
            authority.update(seconds(now_s)?).into_iter().for_each(|it| events.add_authority(it));
            Ok(())
        })
    })
}
