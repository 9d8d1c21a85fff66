//! Playing, stopping and changing cues. What Rust's types forbid is an error that names the cue.

use cuecast::{
    Call, Change, CueKind, EmitterId, PlayerId, Playing, ScopeId, SharedKind, Side, TeamId, WorldId,
};

use crate::handles::{CuecastHandle, with};
use crate::machine::{Machine, on_target};
use crate::names::{CuecastName, Named, look_up, named};
use crate::pointers::{Growable, check_flags, fill, items, read};
use crate::result::{Answer, CuecastResult, Fault, guard};

/// It is on `emitter`. A spatial cue needs this or the next.
pub const CUECAST_CALL_ON: u32 = 1;
/// It is at `position`.
pub const CUECAST_CALL_AT: u32 = 1 << 1;
/// It has a path that ends at `towards`, as a bullet does.
pub const CUECAST_CALL_TOWARDS: u32 = 1 << 2;
/// Its position is in `world`.
pub const CUECAST_CALL_IN_WORLD: u32 = 1 << 3;
/// It has a `key`.
pub const CUECAST_CALL_KEYED: u32 = 1 << 4;
/// `instigator` counts as its owner.
pub const CUECAST_CALL_BY: u32 = 1 << 5;
/// It ends with `scope`.
pub const CUECAST_CALL_SCOPED: u32 = 1 << 6;
/// It ends with its emitter, even if it does not loop.
pub const CUECAST_CALL_TIED: u32 = 1 << 7;
/// Only `team` hears it. It adds to either of the next two.
pub const CUECAST_CALL_TO_TEAM: u32 = 1 << 8;
/// Only `players` hear it.
pub const CUECAST_CALL_TO_PLAYERS: u32 = 1 << 9;
/// `players` do not hear it.
pub const CUECAST_CALL_EXCEPT: u32 = 1 << 10;
/// On a host, it is the server's call alone.
pub const CUECAST_CALL_ONLY_ON_SERVER: u32 = 1 << 11;
/// On a host, it is the client's call alone.
pub const CUECAST_CALL_ONLY_ON_CLIENT: u32 = 1 << 12;

/// Holds it where it is.
pub const CUECAST_CHANGE_PAUSE: u32 = 1;
/// Lets it go on.
pub const CUECAST_CHANGE_RESUME: u32 = 2;
/// Jumps to this many seconds.
pub const CUECAST_CHANGE_SEEK: u32 = 3;
/// Sets its volume, on top of the cue's.
pub const CUECAST_CHANGE_VOLUME_DB: u32 = 4;
/// Sets its speed, on top of the cue's.
pub const CUECAST_CHANGE_PITCH: u32 = 5;
/// Sets a cutoff, or with 0 removes it.
pub const CUECAST_CHANGE_LOWPASS_HZ: u32 = 6;

/// A signal for one play alone.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastSetting {
    /// The signal.
    pub signal: CuecastName,
    /// Its value.
    pub value: f64,
}

/// A cue, with where, whose and for whom it is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastCall {
    /// Its sizeof.
    pub size: u32,
    /// CUECAST_CALL flags, which say which of the fields count. The rest must be 0.
    pub flags: u32,
    /// This is required.
    pub cue: CuecastName,
    /// With CUECAST_CALL_ON.
    pub emitter: u64,
    /// With CUECAST_CALL_AT.
    pub position: [f64; 3],
    /// With CUECAST_CALL_TOWARDS.
    pub towards: [f64; 3],
    /// With CUECAST_CALL_KEYED. Calls with the same cue, place and key are one sound, whoever makes
    /// them and however often.
    pub key: u64,
    /// With CUECAST_CALL_BY.
    pub instigator: u64,
    /// With CUECAST_CALL_TO_PLAYERS or CUECAST_CALL_EXCEPT.
    pub players: *const u64,
    /// Up to 16.
    pub settings: *const CuecastSetting,
    /// How many `players`.
    pub player_count: u32,
    /// How many `settings`.
    pub setting_count: u32,
    /// With CUECAST_CALL_IN_WORLD.
    pub world: u32,
    /// With CUECAST_CALL_SCOPED.
    pub scope: u32,
    /// With CUECAST_CALL_TO_TEAM.
    pub team: u32,
    /// On top of the cue's own.
    pub volume_db: f32,
    /// On top of the cue's own. The default is 1.
    pub pitch: f32,
    /// The default is none.
    pub lowpass_hz: f32,
    /// How long a start, a stop or a change of volume takes.
    pub fade_s: f32,
    /// Multiplies its importance. The default is 1.
    pub threat: f32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastCall {}

/// A sound that is under way. Times are its recording's own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastPlaying {
    /// Its sizeof.
    pub size: u32,
    /// Not 0 if it is held, by itself or with the game.
    pub is_paused: u32,
    /// Where it is. A loop goes back at its loop point.
    pub position_s: f64,
    /// The length of the take that it picked.
    pub length_s: f64,
    /// The cue's own pitch. Divide a position by this to seek to it.
    pub pitch: f64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for CuecastPlaying {}

const PLACES: u32 = CUECAST_CALL_AT | CUECAST_CALL_TOWARDS | CUECAST_CALL_IN_WORLD;
const LISTS: u32 = CUECAST_CALL_TO_PLAYERS | CUECAST_CALL_EXCEPT;
const AUDIENCES: u32 = CUECAST_CALL_TO_TEAM | LISTS;
const SIDES: u32 = CUECAST_CALL_ONLY_ON_SERVER | CUECAST_CALL_ONLY_ON_CLIENT;

pub(crate) enum AnyCall {
    Local(Call<cuecast::Local>),
    Spatial(Call<cuecast::Spatial>),
    Global(Call<cuecast::Global>),
}

macro_rules! of_any_kind {
    ($any:expr, |$call:ident| $body:expr) => {
        match $any {
            $crate::calls::AnyCall::Local($call) => $body,
            $crate::calls::AnyCall::Spatial($call) => $body,
            $crate::calls::AnyCall::Global($call) => $body,
        }
    };
}
pub(crate) use of_any_kind;

struct Given<'a> {
    call: CuecastCall,
    players: &'a [u64],
    settings: &'a [CuecastSetting],
}

impl Given<'_> {
    /// A field, if its flag is set.
    fn flagged<T>(&self, flag: u32, value: T) -> Option<T> {
        (self.call.flags & flag != 0).then_some(value)
    }

    fn check(&self, cue: Named) -> Result<(), &'static str> {
        let count = |flags: u32| (self.call.flags & flags).count_ones();
        match cue {
            _ if self.call.flags >= 2 * CUECAST_CALL_ONLY_ON_CLIENT => {
                Err("has flags that need a newer Cuecast")
            }
            _ if count(LISTS) > 1 || count(SIDES) > 1 => Err("has flags that rule each other out"),
            Named::Spatial(_) if count(CUECAST_CALL_ON | CUECAST_CALL_AT) != 1 => {
                Err("is spatial, and needs one of CUECAST_CALL_ON and CUECAST_CALL_AT")
            }
            Named::Local(_) | Named::Global(_) if count(PLACES) > 0 => {
                Err("is flat, and cannot have a position")
            }
            Named::Local(_) if count(AUDIENCES) > 0 => Err("is local, and cannot have an audience"),
            _ => Ok(()),
        }
    }

    fn check_flags(&self) -> Result<(), String> {
        let call = &self.call;
        let fields = [
            ("emitter", call.emitter != 0, CUECAST_CALL_ON),
            ("position", call.position != [0.0; 3], CUECAST_CALL_AT),
            ("towards", call.towards != [0.0; 3], CUECAST_CALL_TOWARDS),
            ("world", call.world != 0, CUECAST_CALL_IN_WORLD),
            ("key", call.key != 0, CUECAST_CALL_KEYED),
            ("instigator", call.instigator != 0, CUECAST_CALL_BY),
            ("scope", call.scope != 0, CUECAST_CALL_SCOPED),
            ("team", call.team != 0, CUECAST_CALL_TO_TEAM),
            ("players", call.player_count != 0, LISTS),
        ];
        check_flags(call.flags, &fields)
    }

    fn build(&self) -> Answer<AnyCall> {
        let (cue, name) = look_up(self.call.cue)?;
        let fault = |problem: &str| Fault::argument(format!("`{name}` {problem}"));
        self.check(cue).map_err(fault)?;
        self.check_flags().map_err(|problem| fault(&problem))?;
        let on = self.flagged(CUECAST_CALL_ON, EmitterId(self.call.emitter));
        Ok(match cue {
            Named::Local(cue) => {
                AnyCall::Local(self.finish(on.map_or(cue.here(), |on| cue.on(on)))?)
            }
            Named::Global(cue) => AnyCall::Global(
                self.finish(self.address(on.map_or(cue.everywhere(), |on| cue.on(on))))?,
            ),
            Named::Spatial(cue) => {
                let mut call = on.map_or(cue.at(self.call.position), |on| cue.on(on));
                call = self
                    .flagged(CUECAST_CALL_TOWARDS, self.call.towards)
                    .into_iter()
                    .fold(call, Call::towards);
                call = self
                    .flagged(CUECAST_CALL_IN_WORLD, WorldId(self.call.world))
                    .into_iter()
                    .fold(call, Call::in_world);
                AnyCall::Spatial(self.finish(self.address(call))?)
            }
            _ => return Err(fault("is not a cue")),
        })
    }

    fn address<K: SharedKind>(&self, mut call: Call<K>) -> Call<K> {
        let players = || self.players.iter().copied().map(PlayerId);
        call = self
            .flagged(CUECAST_CALL_TO_TEAM, TeamId(self.call.team))
            .into_iter()
            .fold(call, Call::to_team);
        call = self
            .flagged(CUECAST_CALL_TO_PLAYERS, players())
            .into_iter()
            .fold(call, Call::to_players);
        self.flagged(CUECAST_CALL_EXCEPT, players()).into_iter().fold(call, Call::except)
    }

    fn finish<K: CueKind>(&self, mut call: Call<K>) -> Answer<Call<K>> {
        let given = &self.call;
        let side = self
            .flagged(CUECAST_CALL_ONLY_ON_SERVER, Side::Server)
            .or(self.flagged(CUECAST_CALL_ONLY_ON_CLIENT, Side::Client));
        call = side.into_iter().fold(call, Call::only_on);
        call = self.flagged(CUECAST_CALL_KEYED, given.key).into_iter().fold(call, Call::key);
        call = self
            .flagged(CUECAST_CALL_BY, PlayerId(given.instigator))
            .into_iter()
            .fold(call, Call::by);
        call = self
            .flagged(CUECAST_CALL_SCOPED, ScopeId(given.scope))
            .into_iter()
            .fold(call, Call::scope);
        call = self.flagged(CUECAST_CALL_TIED, ()).into_iter().fold(call, |call, ()| call.tied());
        call = unless_zero(given.pitch).into_iter().fold(call, Call::pitch);
        call = unless_zero(given.lowpass_hz).into_iter().fold(call, Call::lowpass_hz);
        call = unless_zero(given.threat).into_iter().fold(call, Call::threat);
        for setting in self.settings {
            call = call.with(named!(Signal, setting.signal)?, setting.value);
        }
        Ok(call.volume_db(given.volume_db).fade_s(given.fade_s))
    }
}

fn unless_zero(number: f32) -> Option<f32> {
    (number != 0.0).then_some(number)
}

/// The call and the lists in it must be null or valid.
pub(crate) unsafe fn read_call(call: *const CuecastCall) -> Answer<AnyCall> {
    // SAFETY: the caller's promise is the same.
    let given = unsafe {
        let call = read(call)?;
        Given {
            call,
            players: items(call.players, call.player_count as usize)?,
            settings: items(call.settings, call.setting_count as usize)?,
        }
    };
    given.build()
}

/// Plays a cue. Make the same call on every machine that runs the gameplay code, and each player
/// who should hear it hears it once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_play(
    target: CuecastHandle,
    call: *const CuecastCall,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let call = unsafe { read_call(call) }?;
        of_any_kind!(call, |call| on_target!(target, |it| it.play(call)))
    })
}

/// Fades out every play of a cue on the call's emitter, or at its position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_stop(
    target: CuecastHandle,
    call: *const CuecastCall,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let call = unsafe { read_call(call) }?;
        of_any_kind!(call, |call| on_target!(target, |it| it.stop(call)))
    })
}

/// Makes a CUECAST_CHANGE to every such play. Pausing and resuming ignore the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_change(
    target: CuecastHandle,
    call: *const CuecastCall,
    change: u32,
    value: f64,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let call = unsafe { read_call(call) }?;
        let change = match change {
            CUECAST_CHANGE_PAUSE => Change::Pause,
            CUECAST_CHANGE_RESUME => Change::Resume,
            CUECAST_CHANGE_SEEK => Change::Seek(value),
            CUECAST_CHANGE_VOLUME_DB => Change::VolumeDb(value as f32),
            CUECAST_CHANGE_PITCH => Change::Pitch(value as f32),
            CUECAST_CHANGE_LOWPASS_HZ => Change::LowpassHz(unless_zero(value as f32)),
            _ => return Err(Fault::argument(format!("{change} is no change"))),
        };
        of_any_kind!(call, |call| on_target!(target, |it| it.change(call, change)))
    })
}

/// Says how far the newest such play has got, or is CUECAST_EMPTY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_playing(
    machine: CuecastHandle,
    call: *const CuecastCall,
    out: *mut CuecastPlaying,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let call = unsafe { read_call(call) }?;
        let describe = |it: &mut Machine| {
            let Playing { position_s, length_s, pitch, is_paused, .. } =
                of_any_kind!(call, |call| it.audio.playing(call)).ok_or(Fault::EMPTY)?;
            Ok(CuecastPlaying {
                size: 0,
                is_paused: is_paused.into(),
                position_s,
                length_s,
                pitch: pitch.into(),
            })
        };
        // SAFETY: the header's rule for pointers.
        unsafe { fill(out, || with(machine, describe)) }
    })
}
