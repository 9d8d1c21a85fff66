//! Making a machine.

use std::mem::MaybeUninit;

use cuecast::{Cuecast, Output, Setup};

use crate::assets::copy;
use crate::handles::{CuecastHandle, create};
use crate::machine::{Machine, somebody};
use crate::pointers::{Growable, read, refuse_spare};
use crate::result::{Answer, CuecastResult, Fault};

/// A single-player game, as player 0.
pub const CUECAST_ROLE_SOLO: u32 = 0;
/// A listen server with a player of its own.
pub const CUECAST_ROLE_HOST: u32 = 1;
/// A player on somebody's server.
pub const CUECAST_ROLE_CLIENT: u32 = 2;
/// A server with no player.
pub const CUECAST_ROLE_DEDICATED: u32 = 3;

/// The sound card, which needs a library that was built with CUECAST_DEVICE.
pub const CUECAST_OUTPUT_DEVICE: u32 = 0;
/// A renderer for the game's own audio callback.
pub const CUECAST_OUTPUT_CALLBACK: u32 = 1;
/// A renderer with no clock, for tests. Keep it 256 frames behind the latest update.
pub const CUECAST_OUTPUT_OFFLINE: u32 = 2;
/// No mixer: cuecast_poll_command gives what yours should do.
pub const CUECAST_OUTPUT_COMMANDS: u32 = 3;

/// The choices that are made once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastSetup {
    /// Its sizeof.
    pub size: u32,
    /// A CUECAST_ROLE.
    pub role: u32,
    /// Its cues. This is required.
    pub bank: CuecastHandle,
    /// A host's or a client's player.
    pub player: u64,
    /// A CUECAST_OUTPUT.
    pub output: u32,
    /// A renderer's frames a second, from 8,000 to 192,000. The default is 48,000.
    pub rate_hz: u32,
    /// Up to 8 channels, in WAV order. The default is 2.
    pub channels: u32,
    /// How many voices play at once, up to 16,384. The default is 256.
    pub max_voices: u32,
    /// How often a server sends, from 10 to 1,000. The default is 30.
    pub send_hz: u32,
    /// Each client's budget, from 1,000. The default is 16,000.
    pub bytes_per_second: u32,
    /// How many clients a server takes. The default is 16,384, and Cuecast's socket holds 1,024.
    pub max_clients: u32,
    /// Not 0 to keep what cuecast_start_replay needs.
    pub replays: u32,
    /// Not 0 for a relay with no game inside, which takes each client's word for where it is.
    pub trust_clients: u32,
    /// The most rays from one update to the next. The default is 3,000.
    pub rays_per_update: u32,
    /// How far from their listener a player may trigger a cue at a point. The default is 100.
    pub reach_m: u32,
    /// Leave it 0.
    pub spare: u32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastSetup {}

/// `None` for a field that is left at its default.
fn given(name: &str, value: u32, least: u32, most: u32) -> Answer<Option<u32>> {
    if value != 0 && !(least..=most).contains(&value) {
        return Err(Fault::argument(format!(
            "`{name}` is {value}, and must be from {least} to {most}"
        )));
    }
    Ok((value != 0).then_some(value))
}

fn output(wanted: &CuecastSetup) -> Answer<Output> {
    let rate_hz = given("rate_hz", wanted.rate_hz, 8000, 192_000)?.unwrap_or(48_000);
    let channels = given("channels", wanted.channels, 1, 8)?.unwrap_or(2) as usize;
    match wanted.output {
        CUECAST_OUTPUT_DEVICE
            if !cfg!(feature = "device") && wanted.role != CUECAST_ROLE_DEDICATED =>
        {
            Err(Fault::failed(
                "this library cannot open a sound card: choose another `output`, or build it with CUECAST_DEVICE",
            ))
        }
        CUECAST_OUTPUT_DEVICE => Ok(Output::Speakers { channels }),
        CUECAST_OUTPUT_CALLBACK => Ok(Output::Callback { rate_hz, channels }),
        CUECAST_OUTPUT_OFFLINE => Ok(Output::Offline { rate_hz, channels }),
        CUECAST_OUTPUT_COMMANDS => Ok(Output::Commands),
        other => Err(Fault::argument(format!("{other} is no output"))),
    }
}

fn build(wanted: CuecastSetup) -> Answer<Cuecast> {
    refuse_spare(wanted.spare)?;
    type Choice = fn(Setup, u32) -> Setup;
    let choices: [(_, Choice); 6] = [
        (given("max_voices", wanted.max_voices, 1, 16_384), |it, count| {
            it.max_voices(count as usize)
        }),
        (given("max_clients", wanted.max_clients, 1, u32::MAX), |it, count| {
            it.max_clients(count as usize)
        }),
        (given("send_hz", wanted.send_hz, 10, 1000), |it, hz| it.send_hz(hz.into())),
        (given("bytes_per_second", wanted.bytes_per_second, 1000, u32::MAX), Setup::budget),
        (given("rays_per_update", wanted.rays_per_update, 1, u32::MAX), |it, count| {
            it.rays_per_update(count as usize)
        }),
        (given("reach_m", wanted.reach_m, 1, u32::MAX), |it, metres| it.reach_m(metres.into())),
    ];
    let mut setup = Setup::new(&copy(wanted.bank)?).output(output(&wanted)?);
    for (value, choose) in choices {
        setup = value?.into_iter().fold(setup, choose);
    }
    setup = setup.replays(wanted.replays != 0).trust_clients(wanted.trust_clients != 0);
    Ok(match wanted.role {
        CUECAST_ROLE_SOLO => setup.solo(),
        CUECAST_ROLE_HOST => setup.host(somebody(wanted.player)?),
        CUECAST_ROLE_CLIENT => setup.client(somebody(wanted.player)?),
        CUECAST_ROLE_DEDICATED => setup.dedicated(),
        other => return Err(Fault::argument(format!("{other} is no role"))),
    })
}

/// Makes the audio of one machine. Every role has every function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_create(
    setup: *const CuecastSetup,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let wanted = unsafe { read(setup) }?;
        Ok(Machine::new(build(wanted)?, wanted.role != CUECAST_ROLE_CLIENT))
    })
}
