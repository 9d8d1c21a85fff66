//! Takes a client's word for where it is, on a server that has no game to ask.

use cuecast_shared::stage::Emitter;
use cuecast_shared::trace::Reason;
use cuecast_shared::wire::up::{MAX_REPORTED_EMITTERS, Report};
use cuecast_shared::{Context, EmitterId, PlayerId, Pose};

/// The emitters that exist because one client reports them, each with its count of teleports.
/// An id belongs to the first client to report it, until that client stops.
#[derive(Default)]
pub struct Reported(Vec<(EmitterId, u8)>);

impl Reported {
    /// Makes the stage match a client's newest report.
    pub fn apply(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        report: &Report,
    ) -> Result<(), Reason> {
        let Context { now_s, stage, .. } = context;
        if report.emitters.len() > MAX_REPORTED_EMITTERS {
            return Err(Reason::Limit);
        }
        stage.set_ears(player, &report.ears.iter().copied().map(Pose::from).collect::<Vec<_>>())?;
        stage.describe(player, |player| &mut player.team, report.team);
        stage.describe(player, |player| &mut player.world, report.world);
        for (id, _) in
            self.0.extract_if(.., |(id, _)| report.emitters.iter().all(|emitter| emitter.0 != *id))
        {
            stage.despawn(id).ok();
        }
        for &(id, position, jumps) in &report.emitters {
            if let Some((_, old_jumps)) = self.0.iter_mut().find(|(known, _)| *known == id) {
                stage.place(
                    *now_s,
                    id,
                    position.into(),
                    std::mem::replace(old_jumps, jumps) != jumps,
                )?;
                stage.set_world(id, report.world)?;
            } else if stage.find(id).is_none() {
                stage.spawn(
                    *now_s,
                    id,
                    Emitter::at(position).owned_by(player).in_world(report.world),
                )?;
                self.0.push((id, jumps));
            }
        }
        Ok(())
    }

    /// Despawns them all.
    pub fn release(&self, context: &mut Context) {
        for &(id, _) in &self.0 {
            context.stage.despawn(id).ok();
        }
    }
}
