//! The things that a level is made of. Each field is the level key of the same name.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Material, Mesh};
use crate::bank::Kind;
use crate::{Pose, Shape, is_in_world, to_position};

/// A key, and what its value should have been.
pub(super) type Fault = (&'static str, &'static str);

const SHARE: &str = "must be from 0 to 1";
const PLACE: &str = "must be within a million kilometres of the origin";

/// A convex space with walls of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// It fills the smallest convex solid that holds these 4 to 32 points.
    pub points: Vec<[f64; 3]>,
    /// Where rooms overlap, the highest wins, and then the smallest.
    pub priority: i32,
    /// The share of amplitude that passes its walls: bass, middle and treble. 0 is soundproof.
    pub transmission: [f32; 3],
    /// The share of energy that its walls absorb. Without one, it has no reverb.
    pub absorption: Option<[f32; 3]>,
    /// The same for its floor, if that differs.
    pub floor_absorption: Option<[f32; 3]>,
    /// The same for its ceiling.
    pub ceiling_absorption: Option<[f32; 3]>,
    /// A factor on the level of its reverb, from 0 to 4.
    pub reverb: f32,
}

impl Room {
    /// A box between two opposite corners. Its walls muffle, and it has no reverb.
    pub fn cuboid<S: Into<f64>>(corner: impl Into<[S; 3]>, opposite: impl Into<[S; 3]>) -> Self {
        let ends = [to_position(corner), to_position(opposite)];
        Self::convex((0..8).map(|bits: usize| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis])))
    }

    /// The same for any convex shape.
    pub fn convex<S: Into<f64>>(points: impl IntoIterator<Item = impl Into<[S; 3]>>) -> Self {
        Self {
            points: points.into_iter().map(|point| to_position(point).into()).collect(),
            priority: 0,
            transmission: [0.2, 0.1, 0.03],
            absorption: None,
            floor_absorption: None,
            ceiling_absorption: None,
            reverb: 1.0,
        }
    }

    /// Takes its transmission and absorption from a material, and so has reverb.
    #[must_use]
    pub fn made_of(self, material: Material) -> Self {
        Self { transmission: material.transmission, absorption: Some(material.absorption), ..self }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        first([
            (are_shares(&self.transmission), "transmission", SHARE),
            (self.absorption.iter().all(are_shares), "absorption", SHARE),
            (self.floor_absorption.iter().all(are_shares), "floor", SHARE),
            (self.ceiling_absorption.iter().all(are_shares), "ceiling", SHARE),
            ((0.0..=4.0).contains(&self.reverb), "reverb", "must be from 0 to 4"),
        ])
    }
}

/// An opening between two rooms, such as a door or a window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// The rooms' names. What is in no room is `"outdoors"`.
    pub between: [String; 2],
    /// Its centre.
    pub position: [f64; 3],
    /// Its width and height in metres. For a hatch, that is along X and along Z.
    pub size: [f64; 2],
    /// The way through it. Without one, it lies in the nearest wall of its rooms.
    pub normal: Option<[f64; 3]>,
    /// How far open it starts, from 0 to 1. Shut, it passes what the wall does.
    pub open: f32,
}

impl Portal {
    /// One that is wide open.
    pub fn new<S: Into<f64>>(
        between: [&str; 2],
        position: impl Into<[S; 3]>,
        size: [f64; 2],
    ) -> Self {
        let (between, position) = (between.map(str::to_owned), to_position(position).into());
        Self { between, position, size, normal: None, open: 1.0 }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        let is_sized = self.size.iter().all(|metres| (0.01..=10_000.0).contains(metres));
        first([
            (self.between[0] != self.between[1], "between", "must name two different rooms"),
            (is_in_world(self.position.into()), "position", PLACE),
            (is_sized, "size", "must be from 0.01 to 10,000 m each way"),
            (self.normal.is_none_or(is_direction), "normal", "must be a direction"),
            ((0.0..=1.0).contains(&self.open), "open", SHARE),
        ])
    }
}

/// A sphere within which a listener hears reverb, with no walls.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// Its centre.
    pub position: [f64; 3],
    /// It is at full strength within this.
    pub radius_m: f64,
    /// It dies away over this much more.
    pub fade_m: f64,
    /// The level of its reverb against the sound itself, from 0 to 1.
    pub amount: f32,
    /// From 0, a cupboard that rings for 0.3 s, to 1, a cathedral that rings for 8 s.
    pub size: f32,
    /// From 0, where treble lasts as long as the rest, to 1, where it lasts a fifth as long.
    pub damping: f32,
}

impl Zone {
    /// A middling hall, which fades over 5 m.
    pub fn new<S: Into<f64>>(position: impl Into<[S; 3]>, radius_m: f64) -> Self {
        let position = to_position(position).into();
        Self { position, radius_m, fade_m: 5.0, amount: 0.3, size: 0.5, damping: 0.5 }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        const LENGTH: &str = "must be from 0 to 100,000 m";
        first([
            (is_in_world(self.position.into()), "position", PLACE),
            ((0.0..=1e5).contains(&self.radius_m), "radius", LENGTH),
            ((0.0..=1e5).contains(&self.fade_m), "fade", LENGTH),
            ((0.0..=1.0).contains(&self.amount), "amount", SHARE),
            ((0.0..=1.0).contains(&self.size), "size", SHARE),
            ((0.0..=1.0).contains(&self.damping), "damping", SHARE),
        ])
    }
}

/// A far cliff or building, which answers a loud sound with a distinct echo.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reflector {
    /// Its centre.
    pub position: [f64; 3],
    /// The width and height of its face in metres. At 0, the echo comes from its centre.
    pub size: [f64; 2],
    /// The way that it faces. Without one, it answers on every side.
    pub normal: Option<[f64; 3]>,
    /// The level of its echo, from -60 to 20 dB.
    pub volume_db: f32,
}

impl Reflector {
    /// One that answers from a point.
    pub fn new<S: Into<f64>>(position: impl Into<[S; 3]>) -> Self {
        Self {
            position: to_position(position).into(),
            size: [0.0; 2],
            normal: None,
            volume_db: 0.0,
        }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        let is_sized = self.size.iter().all(|metres| (0.0..=10_000.0).contains(metres));
        first([
            (is_in_world(self.position.into()), "position", PLACE),
            (is_sized, "size", "must be from 0 to 10,000 m each way"),
            (self.size == [0.0; 2] || self.normal.is_some(), "size", "needs a `normal` too"),
            (self.normal.is_none_or(is_direction), "normal", "must be a direction"),
            ((-60.0..=20.0).contains(&self.volume_db), "volume_db", "must be from -60 to 20"),
        ])
    }
}

/// A rigid piece of the level's geometry, which the game can move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its triangles.
    pub mesh: Mesh,
    /// What it is made of.
    pub material: Material,
    /// The surfaces of its mesh that are made of something else, by name.
    pub surfaces: BTreeMap<String, Material>,
    /// Where its mesh's origin starts, and how it is turned.
    pub pose: Pose,
}

impl Part {
    /// A mesh of one material, where its vertices say.
    pub fn new(mesh: Mesh, material: Material) -> Self {
        Self { mesh, material, surfaces: BTreeMap::new(), pose: Pose::at([0, 0, 0]) }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        const SHARES: &str = "needs shares from 0 to 1";
        first([
            (self.material.validate().is_ok(), "material", SHARES),
            (self.surfaces.values().all(|it| it.validate().is_ok()), "surfaces", SHARES),
            (self.pose.is_valid(), "position", PLACE),
        ])
    }
}

/// A loop that plays for as long as its level is loaded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StandingSound {
    /// The name of its cue, which is looped.
    pub cue: String,
    /// Where it is. A global cue has no place, and a room's tone needs none.
    pub position: Option<[f64; 3]>,
    /// What it covers round that position.
    pub shape: Option<Shape>,
    /// The room that it is in. With no position it fills that room, as its tone.
    pub room: Option<String>,
    /// Many places, in place of one.
    pub pool: Option<Pool>,
}

/// Many places for one sound, of which each client plays the nearest few.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pool {
    /// The places: up to a million.
    pub points: Vec<[f64; 3]>,
    /// How many play at once, from 0 to 64.
    pub nearest: usize,
    /// A local signal of the world, which is set to how many are within the cue's range.
    pub count: Option<String>,
}

impl Pool {
    /// One that plays the nearest eight.
    pub fn new<S: Into<f64>>(points: impl IntoIterator<Item = impl Into<[S; 3]>>) -> Self {
        let points = points.into_iter().map(|point| to_position(point).into()).collect();
        Self { points, nearest: 8, count: None }
    }
}

impl StandingSound {
    /// A global cue, such as the level's music.
    pub fn everywhere(cue: &str) -> Self {
        Self { cue: cue.to_owned(), position: None, shape: None, room: None, pool: None }
    }

    /// A spatial cue at a point.
    pub fn at<S: Into<f64>>(cue: &str, position: impl Into<[S; 3]>) -> Self {
        Self { position: Some(to_position(position).into()), ..Self::everywhere(cue) }
    }

    /// A spatial cue that is even all over a room, and is heard from its portals outside.
    pub fn filling(cue: &str, room: &str) -> Self {
        Self { room: Some(room.to_owned()), ..Self::everywhere(cue) }
    }

    /// A spatial cue whose trigger is `each`, at the nearest of many places.
    pub fn pooled(cue: &str, pool: Pool) -> Self {
        Self { pool: Some(pool), ..Self::everywhere(cue) }
    }

    /// The kind of cue that it needs.
    #[doc(hidden)]
    pub fn kind(&self) -> Kind {
        let is_placed = self.position.is_some() || self.room.is_some() || self.pool.is_some();
        if is_placed { Kind::Spatial } else { Kind::Global }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        let is_outdoors = self.room.as_deref() == Some(super::OUTDOORS);
        let points = self.pool.iter().flat_map(|pool| &pool.points);
        let is_alone = self.pool.is_none() || self.position.is_none() && self.room.is_none();
        first([
            (is_alone, "points", "cannot go with a position or a room"),
            (points.clone().count() <= 1_000_000, "points", "must be at most 1,000,000 places"),
            (points.into_iter().all(|&it| is_in_world(it.into())), "points", PLACE),
            (
                self.pool.as_ref().is_none_or(|it| it.nearest <= 64),
                "nearest",
                "must be from 0 to 64",
            ),
            (self.position.is_none_or(|it| is_in_world(it.into())), "position", PLACE),
            (self.shape.is_none() || self.position.is_some(), "position", "is needed for a shape"),
            (!is_outdoors || self.position.is_some(), "room", "cannot fill outdoors: add a place"),
        ])
    }
}

fn first<const N: usize>(rules: [(bool, &'static str, &'static str); N]) -> Option<Fault> {
    rules.into_iter().find(|(holds, ..)| !holds).map(|(_, key, problem)| (key, problem))
}

fn are_shares(bands: &[f32; 3]) -> bool {
    bands.iter().all(|share| (0.0..=1.0).contains(share))
}

fn is_direction(vector: [f64; 3]) -> bool {
    DVec3::from(vector).try_normalize().is_some()
}
