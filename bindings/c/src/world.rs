//! Emitters, players and signals.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuecast::level::Shape;
use cuecast::{Bleed, Emitter, EmitterId, PlayerId, Pose, ScopeId, TeamId, WorldId};

use crate::handles::{CuecastHandle, with};
use crate::machine::{Machine, on_target, player, somebody};
use crate::names::{CuecastName, named};
use crate::pointers::{
    Growable, check_flags, give, items, need, read, refuse_spare, seconds, text,
};
use crate::pose::CuecastPose;
use crate::result::{Answer, CuecastResult, Fault, guard};

/// In place of a team's id.
pub const CUECAST_NO_TEAM: u32 = 0xFFFF_FFFF;

/// It has an `owner`.
pub const CUECAST_EMITTER_OWNED: u32 = 1;
/// It is the one that its owner spawned provisionally under the key `adopting`.
pub const CUECAST_EMITTER_ADOPTING: u32 = 1 << 1;

/// Straight lines from each point to the next, such as a river.
pub const CUECAST_SHAPE_LINE: u32 = 1;
/// The ground within a ring of points, such as a lake.
pub const CUECAST_SHAPE_AREA: u32 = 2;
/// A box between two opposite corners.
pub const CUECAST_SHAPE_VOLUME: u32 = 3;

/// A thing that makes sound.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastEmitter {
    /// Its sizeof.
    pub size: u32,
    /// CUECAST_EMITTER flags.
    pub flags: u32,
    /// Where it is.
    pub pose: CuecastPose,
    /// With CUECAST_EMITTER_OWNED.
    pub owner: u64,
    /// With CUECAST_EMITTER_ADOPTING.
    pub adopting: u64,
    /// Spatial cues are heard only within one world.
    pub world: u32,
    /// Leave it 0.
    pub spare: u32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastEmitter {}

fn emitter_of(given: CuecastEmitter) -> Answer<Emitter> {
    if given.flags > (CUECAST_EMITTER_OWNED | CUECAST_EMITTER_ADOPTING) {
        return Err(Fault::argument("an emitter has flags that need a newer Cuecast"));
    }
    let fields = [
        ("owner", given.owner != 0, CUECAST_EMITTER_OWNED),
        ("adopting", given.adopting != 0, CUECAST_EMITTER_ADOPTING),
    ];
    check_flags(given.flags, &fields)
        .map_err(|problem| Fault::argument(format!("an emitter {problem}")))?;
    refuse_spare(given.spare)?;
    let owner = player(given.owner).filter(|_| given.flags & CUECAST_EMITTER_OWNED != 0);
    let emitter = Emitter::at(given.pose).owned_by(owner).in_world(WorldId(given.world));
    Ok(if given.flags & CUECAST_EMITTER_ADOPTING != 0 {
        emitter.adopting(given.adopting)
    } else {
        emitter
    })
}

/// Adds an emitter, under an id that all machines share. A reused id inherits no sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_spawn(
    target: CuecastHandle,
    id: u64,
    emitter: *const CuecastEmitter,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let emitter = emitter_of(unsafe { read(emitter) }?)?;
        on_target!(target, |it| it.spawn(EmitterId(id), emitter))
    })
}

/// Adds one that this machine's player has predicted, and gives the id to use meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_spawn_provisional(
    machine: CuecastHandle,
    key: u64,
    emitter: *const CuecastEmitter,
    id: Option<&mut MaybeUninit<u64>>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (emitter, id) = (emitter_of(unsafe { read(emitter) }?)?, need(id)?);
        with(machine, |it: &mut Machine| {
            give(Some(id), it.audio.spawn_provisional(key, emitter)?.0)
        })
    })
}

/// Removes an emitter. Its loops fade, and its one-shots finish where it was.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_despawn(target: CuecastHandle, id: u64) -> CuecastResult {
    guard(|| on_target!(target, |it| it.despawn(EmitterId(id))))
}

/// Moves an emitter. Its sounds glide there.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_move_emitter(
    target: CuecastHandle,
    id: u64,
    pose: Option<&CuecastPose>,
) -> CuecastResult {
    guard(|| {
        let pose = *need(pose)?;
        on_target!(target, |it| it.move_emitter(EmitterId(id), pose))
    })
}

/// Moves an emitter. Its sounds jump there.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_teleport_emitter(
    target: CuecastHandle,
    id: u64,
    pose: Option<&CuecastPose>,
) -> CuecastResult {
    guard(|| {
        let pose = *need(pose)?;
        on_target!(target, |it| it.teleport_emitter(EmitterId(id), pose))
    })
}

/// Hands an emitter to a player, or to CUECAST_NOBODY.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_owner(target: CuecastHandle, id: u64, owner: u64) -> CuecastResult {
    guard(|| on_target!(target, |it| it.set_owner(EmitterId(id), player(owner))))
}

/// Moves an emitter to another world.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_emitter_world(
    target: CuecastHandle,
    id: u64,
    world: u32,
) -> CuecastResult {
    guard(|| on_target!(target, |it| it.set_emitter_world(EmitterId(id), WorldId(world))))
}

/// Gives an emitter a CUECAST_SHAPE, or with 0 makes it a point again, for the sounds that are played
/// on it from now on. `points` is X, Y and Z for each of up to 64, from the emitter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_shape(
    target: CuecastHandle,
    id: u64,
    shape: u32,
    points: *const f64,
    count: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let shape = match (shape, unsafe { items(points.cast::<[f64; 3]>(), count) }?) {
            (0, _) => None,
            (CUECAST_SHAPE_LINE, points) => Some(Shape::line(points.iter().copied())),
            (CUECAST_SHAPE_AREA, points) => Some(Shape::area(points.iter().copied())),
            (CUECAST_SHAPE_VOLUME, &[corner, opposite]) => Some(Shape::volume(corner, opposite)),
            _ => return Err(Fault::argument(format!("{shape} is no shape of {count} points"))),
        };
        let shape = shape.transpose().map_err(Fault::argument)?;
        on_target!(target, |it| it.set_shape(EmitterId(id), shape))
    })
}

/// Gives an emitter a named point, such as a muzzle, at an offset on its own axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_point(
    target: CuecastHandle,
    id: u64,
    name: *const c_char,
    offset: Option<&CuecastPose>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (name, offset) = (unsafe { text(name) }?, *need(offset)?);
        on_target!(target, |it| it.set_point(EmitterId(id), name, offset))
    })
}

/// Gives the id by which such a point is an emitter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_point(
    id: u64,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u64>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    guard(|| give(out, EmitterId(id).point(unsafe { text(name) }?).0))
}

/// Sets a signal on an emitter. One that has `values` takes their places, from 0.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_signal(
    target: CuecastHandle,
    id: u64,
    signal: CuecastName,
    value: f32,
) -> CuecastResult {
    guard(|| {
        let signal = named!(Signal, signal)?;
        on_target!(target, |it| it.set_signal(EmitterId(id), signal, value))
    })
}

/// Sets a signal for every sound whose emitter has no value of its own.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_global_signal(
    target: CuecastHandle,
    signal: CuecastName,
    value: f32,
) -> CuecastResult {
    guard(|| {
        let signal = named!(Signal, signal)?;
        on_target!(target, |it| it.set_global_signal(signal, value))
    })
}

/// Places a player's ears: none for a lobby, or up to four. Tell a client its own, and the server
/// everybody's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_listeners(
    target: CuecastHandle,
    player: u64,
    poses: *const CuecastPose,
    count: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let poses: Vec<Pose> =
            unsafe { items(poses, count) }?.iter().map(|&it| it.into()).collect();
        on_target!(target, |it| it.set_listeners(somebody(player)?, &poses))
    })
}

/// Puts a player on a team, or on CUECAST_NO_TEAM.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_team(target: CuecastHandle, player: u64, team: u32) -> CuecastResult {
    guard(|| {
        let team = (team != CUECAST_NO_TEAM).then_some(TeamId(team));
        on_target!(target, |it| it.set_team(somebody(player)?, team))
    })
}

/// Moves a player's listeners to another world.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_player_world(
    target: CuecastHandle,
    player: u64,
    world: u32,
) -> CuecastResult {
    guard(|| on_target!(target, |it| it.set_player_world(somebody(player)?, WorldId(world))))
}

/// Makes a spectator hear what another player hears, or with CUECAST_NOBODY no longer.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_follow(
    target: CuecastHandle,
    spectator: u64,
    followed: u64,
) -> CuecastResult {
    guard(|| on_target!(target, |it| it.follow(somebody(spectator)?, player(followed))))
}

/// Keeps the sounds that a player owns from all others but these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_hide(
    target: CuecastHandle,
    player: u64,
    except_from: *const u64,
    count: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let allowed = unsafe { items(except_from, count) }?.iter().copied().map(PlayerId);
        on_target!(target, |it| it.hide(somebody(player)?, allowed))
    })
}

/// Undoes cuecast_hide.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_reveal(target: CuecastHandle, player: u64) -> CuecastResult {
    guard(|| on_target!(target, |it| it.reveal(somebody(player)?)))
}

/// Forgets a player who has left. Their emitters stay, with no owner.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_remove_player(target: CuecastHandle, player: u64) -> CuecastResult {
    guard(|| on_target!(target, |it| it.remove_player(somebody(player)?)))
}

/// Gives one player a budget of their own.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_budget(
    target: CuecastHandle,
    player: u64,
    bytes_per_second: u32,
) -> CuecastResult {
    guard(|| on_target!(target, |it| it.set_budget(somebody(player)?, bytes_per_second)))
}

/// For a kill cam: plays a viewer what a subject heard over up to the last 10 s.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_start_replay(
    target: CuecastHandle,
    viewer: u64,
    subject: u64,
    length_s: f64,
) -> CuecastResult {
    guard(|| {
        let length = seconds(length_s)?;
        on_target!(target, |it| it.start_replay(somebody(viewer)?, somebody(subject)?, length))
    })
}

/// Ends that early.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_stop_replay(target: CuecastHandle, viewer: u64) -> CuecastResult {
    guard(|| on_target!(target, |it| it.stop_replay(somebody(viewer)?)))
}

/// Lets one world's sounds be heard in another, muffled. A cutoff of 0 seals it again.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_bleed(
    target: CuecastHandle,
    from: u32,
    to: u32,
    volume_db: f32,
    lowpass_hz: f32,
) -> CuecastResult {
    guard(|| {
        let bleed =
            (lowpass_hz != 0.0).then_some(Bleed { volume_db, lowpass_hz, ..Default::default() });
        on_target!(target, |it| it.set_bleed(WorldId(from), WorldId(to), bleed))
    })
}

/// Stops every sound that was played in a scope.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_end_scope(target: CuecastHandle, scope: u32) -> CuecastResult {
    guard(|| on_target!(target, |it| it.end_scope(ScopeId(scope))))
}

/// Sets how fast the game runs, from 0, which is paused, to 16.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_time_scale(target: CuecastHandle, scale: f32) -> CuecastResult {
    guard(|| on_target!(target, |it| it.set_time_scale(scale)))
}
