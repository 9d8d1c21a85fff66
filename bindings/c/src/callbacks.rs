//! The game's own say in who hears what, and its own ray cast.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use cuecast::Query;
use cuecast::level::{Hit, Material, Obstacles};

use crate::handles::{CuecastHandle, call_back};
use crate::machine::{CUECAST_NOBODY, on_machine};
use crate::names::{CuecastName, shared_cue};
use crate::pointers::{give, text};
use crate::result::{CuecastResult, Fault, guard};

/// It has an `emitter`.
pub const CUECAST_QUERY_ON: u32 = 1;
/// It has a `position`.
pub const CUECAST_QUERY_AT: u32 = 1 << 1;

/// A sound and a player.
#[repr(C)]
pub struct CuecastQuery {
    /// Its sizeof in the library.
    pub size: u32,
    /// CUECAST_QUERY flags.
    pub flags: u32,
    /// Its cue, or 0 if that has never been looked up.
    pub cue: CuecastName,
    /// Who would hear it, or asks to play it.
    pub player: u64,
    /// Its owner, or CUECAST_NOBODY.
    pub owner: u64,
    /// With CUECAST_QUERY_ON.
    pub emitter: u64,
    /// With CUECAST_QUERY_AT.
    pub position: [f64; 3],
}

/// What a surface does to bass, middle and treble.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastMaterial {
    /// The share of energy that a reflection loses.
    pub absorption: [f32; 3],
    /// The share of amplitude that passes one wall.
    pub transmission: [f32; 3],
}

/// A ray, and what it hit.
#[repr(C)]
pub struct CuecastRay {
    /// Its sizeof in the library.
    pub size: u32,
    /// How far it goes.
    pub max_m: f32,
    /// Where it starts.
    pub origin: [f64; 3],
    /// A unit vector.
    pub direction: [f32; 3],
    /// Set this to how far along the nearest surface is.
    pub distance_m: f32,
    /// And this to the direction out of that surface's front.
    pub normal: [f32; 3],
    /// And this, unless it is concrete.
    pub material: CuecastMaterial,
    /// Leave it.
    pub spare: u32,
}

/// Gives 0 for no.
pub type CuecastJudge =
    Option<unsafe extern "C" fn(user: *mut c_void, query: *const CuecastQuery) -> u32>;
/// Gives 0 if the ray hits nothing. Leave out the bodies of whoever makes and hears the sound.
pub type CuecastCast = Option<unsafe extern "C" fn(user: *mut c_void, ray: *mut CuecastRay) -> u32>;

/// A function of the game's, with the address that it is to be given.
struct Callback<F>(F, usize);

impl<F> Callback<F> {
    fn new(function: Option<F>, user: *mut c_void) -> Option<Self> {
        Some(Self(function?, user.expose_provenance()))
    }

    fn user(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.1)
    }
}

impl Callback<unsafe extern "C" fn(*mut c_void, *const CuecastQuery) -> u32> {
    fn judge(&self, query: &Query<'_>) -> bool {
        let query = CuecastQuery {
            size: size_of::<CuecastQuery>() as u32,
            flags: query.emitter.map_or(0, |_| CUECAST_QUERY_ON)
                | query.position.map_or(0, |_| CUECAST_QUERY_AT),
            cue: shared_cue(query.cue),
            player: query.player.0,
            owner: query.owner.map_or(CUECAST_NOBODY, |it| it.0),
            emitter: query.emitter.map_or(0, |it| it.0),
            position: query.position.unwrap_or_default(),
        };
        // SAFETY: the header's rule for callbacks.
        call_back(|| unsafe { self.0(self.user(), &raw const query) }) != 0
    }
}

impl Obstacles for Callback<unsafe extern "C" fn(*mut c_void, *mut CuecastRay) -> u32> {
    fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
        let (size, normal) = (size_of::<CuecastRay>() as u32, direction.map(|it| -it));
        let material = Material::default().into();
        let mut ray = CuecastRay {
            size,
            max_m,
            origin,
            direction,
            distance_m: 0.0,
            normal,
            material,
            spare: 0,
        };
        // SAFETY: the header's rule for callbacks.
        let has_hit = call_back(|| unsafe { self.0(self.user(), &raw mut ray) }) != 0;
        let CuecastMaterial { absorption, transmission } = ray.material;
        let material = Material { absorption, transmission, ..Material::default() };
        has_hit.then(|| Hit::new(ray.distance_m, ray.normal, material))
    }
}

impl From<Material> for CuecastMaterial {
    fn from(Material { absorption, transmission, .. }: Material) -> Self {
        Self { absorption, transmission }
    }
}

/// Adds the game's own test of who may hear a spatial or global cue, or with null removes it. It is
/// asked about each sound and each player in range at every tick, so keep it quick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_filter(
    machine: CuecastHandle,
    judge: CuecastJudge,
    user: *mut c_void,
) -> CuecastResult {
    guard(|| {
        on_machine(machine, |audio| match Callback::new(judge, user) {
            Some(callback) => audio.set_filter(move |query| callback.judge(query)),
            None => audio.clear_filter(),
        })
    })
}

/// Gives a server's game the last word on each owner-triggered play or change, or with null no longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_veto(
    machine: CuecastHandle,
    judge: CuecastJudge,
    user: *mut c_void,
) -> CuecastResult {
    guard(|| {
        on_machine(machine, |audio| match Callback::new(judge, user) {
            Some(callback) => audio.set_veto(move |query| callback.judge(query)),
            None => audio.clear_veto(),
        })
    })
}

/// Uses the game's own ray cast in place of any level's meshes, or with null no longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_obstacles(
    machine: CuecastHandle,
    cast: CuecastCast,
    user: *mut c_void,
) -> CuecastResult {
    guard(|| {
        on_machine(machine, |audio| match Callback::new(cast, user) {
            Some(callback) => audio.set_obstacles(callback),
            None => audio.clear_obstacles(),
        })
    })
}

/// Gives one of the materials that a level can name, such as "brick".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_material(
    name: *const c_char,
    out: Option<&mut MaybeUninit<CuecastMaterial>>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let name = unsafe { text(name) }?;
        let material = Material::named(name)
            .ok_or_else(|| Fault::failed(format!("there is no material `{name}`")))?;
        give(out, material.into())
    })
}
