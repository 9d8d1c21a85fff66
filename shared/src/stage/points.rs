//! Named places on an emitter, such as a muzzle or a wheel. Each is an emitter that goes with it.

use super::{Emitter, EmitterKey, Stage};
use crate::level::NameId;
use crate::trace::Reason;
use crate::{EmitterId, Pose};

/// The most points on one emitter.
const MAX_POINTS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub name: NameId,
    key: EmitterKey,
    offset: Pose,
}

impl Stage {
    /// Gives an emitter a point, or moves one that it has. A point can have none of its own.
    pub fn set_point(
        &mut self,
        now_s: f64,
        id: EmitterId,
        name: NameId,
        offset: Pose,
    ) -> Result<(), Reason> {
        let (parent, emitter) = self.find(id).ok_or(Reason::UnknownEmitter)?;
        let (pose, ids) = (emitter.pose.carrying(offset), [emitter.id, emitter.first_id]);
        let [point, first] = ids.map(|id| id.point_by(name));
        let fresh = Emitter::at(pose).owned_by(emitter.owner).in_world(emitter.world);
        let known = self.points(parent).iter().position(|it| it.name == name);
        let is_point = emitter.extras.as_ref().is_some_and(|extras| extras.parent.is_some());
        if is_point || known.is_none() && self.points(parent).len() == MAX_POINTS {
            return Err(Reason::Limit);
        }
        if known.is_some_and(|index| self.emitters.contains_key(self.points(parent)[index].key)) {
            self.place(now_s, point, pose, false)?;
        } else {
            self.spawn(now_s, first, fresh)?;
            self.adopt(first, point);
        }
        let (key, _) = self.find(point).ok_or(Reason::UnknownEmitter)?;
        self.emitters[key].extras.get_or_insert_default().parent = Some(parent);
        let points = &mut self.emitters[parent].extras.get_or_insert_default().points;
        known.map(|index| points.swap_remove(index));
        points.push(Point { name, key, offset });
        Ok(())
    }

    pub(super) fn points(&self, key: EmitterKey) -> &[Point] {
        let extras = self.emitters.get(key).and_then(|emitter| emitter.extras.as_ref());
        extras.map_or(&[], |extras| &extras.points)
    }

    /// Does something to each point of an emitter, given its offset.
    pub(super) fn for_points(
        &mut self,
        id: EmitterId,
        mut act: impl FnMut(&mut Self, EmitterId, Pose) -> Result<(), Reason>,
    ) {
        let Some((parent, _)) = self.find(id) else { return };
        for index in 0..self.points(parent).len() {
            let Point { key, offset, .. } = self.points(parent)[index];
            // The game may have despawned it, and one that leaves the world stays where it was.
            self.emitter(key).map(|point| point.id).map(|point| act(self, point, offset));
        }
    }
}
