//! What an authority can tell the server.

use std::time::Duration;

use cuecast_net::authority::messages::{self, Command};
use cuecast_shared::call::{Call, Players, Target};

use super::Authority;
#[cfg(doc)]
use crate::Cuecast;
use crate::level::{Fixture, Shape};
use crate::{
    Bleed, Change, Emitter, EmitterId, Playable, PlayerId, Pose, ScopeId, Side, Signal,
    SignalValue, TeamId, WorldId,
};

impl Authority {
    /// As [`Cuecast::play`] on a server.
    pub fn play(&mut self, call: impl Playable) {
        self.send_call(call, Command::Play);
    }

    /// As [`Cuecast::stop`] on a server.
    pub fn stop(&mut self, call: impl Playable) {
        self.send_call(call, Command::Stop);
    }

    /// As [`Cuecast::change`] on a server.
    pub fn change(&mut self, call: impl Playable, to: Change) {
        self.send_call(call, |call| Command::Change { call, to });
    }

    /// Asks what [`Cuecast::playing`] would say. The answer comes as an event, with the number.
    pub fn ask_playing(&mut self, call: impl Playable, question: u64) {
        self.send_call(call, |call| Command::AskPlaying { call, question });
    }

    /// As [`udp::Server::kick`](crate::udp::Server::kick).
    pub fn kick(&mut self, player: PlayerId) {
        self.dialer.send(&Command::Kick { player });
    }

    /// As [`Cuecast::spawn`].
    pub fn spawn(&mut self, id: EmitterId, emitter: Emitter) {
        let (pose, owner, world, adopting) = emitter.parts();
        self.dialer.send(&Command::Spawn {
            emitter: id,
            pose: pose.into(),
            owner,
            world,
            adopting,
        });
    }

    /// As [`Cuecast::despawn`].
    pub fn despawn(&mut self, id: EmitterId) {
        self.dialer.send(&Command::Despawn { emitter: id });
    }

    /// As [`Cuecast::move_emitter`].
    pub fn move_emitter(&mut self, id: EmitterId, pose: impl Into<Pose>) {
        self.dialer.send(&Command::MoveEmitter { emitter: id, pose: pose.into().into() });
    }

    /// As [`Cuecast::teleport_emitter`].
    pub fn teleport_emitter(&mut self, id: EmitterId, pose: impl Into<Pose>) {
        self.dialer.send(&Command::TeleportEmitter { emitter: id, pose: pose.into().into() });
    }

    /// As [`Cuecast::set_owner`].
    pub fn set_owner(&mut self, id: EmitterId, owner: impl Into<Option<PlayerId>>) {
        self.dialer.send(&Command::SetOwner { emitter: id, owner: owner.into() });
    }

    /// As [`Cuecast::set_emitter_world`].
    pub fn set_emitter_world(&mut self, id: EmitterId, world: WorldId) {
        self.dialer.send(&Command::SetEmitterWorld { emitter: id, world });
    }

    /// As [`Cuecast::set_shape`].
    pub fn set_shape(&mut self, id: EmitterId, shape: impl Into<Option<Shape>>) {
        self.dialer.send(&Command::SetShape { emitter: id, shape: shape.into().map(Into::into) });
    }

    /// As [`Cuecast::set_point`].
    pub fn set_point(&mut self, emitter: EmitterId, name: &str, offset: impl Into<Pose>) {
        self.dialer.send(&Command::SetPoint {
            emitter,
            name: name.into(),
            offset: offset.into().into(),
        });
    }

    /// As [`Cuecast::set_signal`].
    pub fn set_signal(
        &mut self,
        emitter: EmitterId,
        signal: Signal,
        value: impl Into<SignalValue>,
    ) {
        self.dialer.send(&Command::SetSignal {
            emitter: Some(emitter),
            point: None,
            signal,
            value: value.into(),
        });
    }

    /// As [`Cuecast::set_global_signal`].
    pub fn set_global_signal(&mut self, signal: Signal, value: impl Into<SignalValue>) {
        self.dialer.send(&Command::SetSignal {
            emitter: None,
            point: None,
            signal,
            value: value.into(),
        });
    }

    /// As [`Cuecast::set_listeners`].
    pub fn set_listeners(&mut self, player: PlayerId, poses: &[Pose]) {
        let poses = poses.iter().map(|&pose| pose.into()).collect();
        self.dialer.send(&Command::SetListeners { player, poses });
    }

    /// As [`Cuecast::set_team`].
    pub fn set_team(&mut self, player: PlayerId, team: impl Into<Option<TeamId>>) {
        self.dialer.send(&Command::SetTeam { player, team: team.into() });
    }

    /// As [`Cuecast::set_player_world`].
    pub fn set_player_world(&mut self, player: PlayerId, world: WorldId) {
        self.dialer.send(&Command::SetPlayerWorld { player, world });
    }

    /// As [`Cuecast::follow`].
    pub fn follow(&mut self, spectator: PlayerId, followed: impl Into<Option<PlayerId>>) {
        self.dialer.send(&Command::Follow { player: spectator, followed: followed.into() });
    }

    /// As [`Cuecast::hide`].
    pub fn hide(&mut self, player: PlayerId, except_from: impl IntoIterator<Item = PlayerId>) {
        self.dialer.send(&Command::Hide { player, except_from: except_from.into_iter().collect() });
    }

    /// As [`Cuecast::reveal`].
    pub fn reveal(&mut self, player: PlayerId) {
        self.dialer.send(&Command::Reveal { player });
    }

    /// As [`Cuecast::set_budget`].
    pub fn set_budget(&mut self, player: PlayerId, bytes_per_second: u32) {
        self.dialer.send(&Command::SetBudget { player, bytes_per_second });
    }

    /// As [`Cuecast::start_replay`].
    pub fn start_replay(&mut self, viewer: PlayerId, subject: PlayerId, length: Duration) {
        let length_s = length.as_secs_f64();
        self.dialer.send(&Command::StartReplay { player: viewer, subject, length_s });
    }

    /// As [`Cuecast::stop_replay`].
    pub fn stop_replay(&mut self, viewer: PlayerId) {
        self.dialer.send(&Command::StopReplay { player: viewer });
    }

    /// As [`Cuecast::remove_player`].
    pub fn remove_player(&mut self, player: PlayerId) {
        self.dialer.send(&Command::RemovePlayer { player });
    }

    /// As [`Cuecast::end_scope`].
    pub fn end_scope(&mut self, scope: ScopeId) {
        self.dialer.send(&Command::EndScope { scope });
    }

    /// As [`Cuecast::set_time_scale`].
    pub fn set_time_scale(&mut self, scale: f32) {
        self.dialer.send(&Command::SetTimeScale { scale });
    }

    /// As [`Cuecast::set_bleed`].
    pub fn set_bleed(&mut self, from: WorldId, to: WorldId, bleed: Option<Bleed>) {
        self.dialer.send(&Command::SetBleed { from, to, bleed });
    }

    /// As [`Cuecast::set_level`], with one of the levels that the server was started with. Its
    /// name is its file's, without the extension. World 0 begins with the first of them.
    pub fn set_level(&mut self, world: WorldId, level: &str) {
        self.dialer.send(&Command::SetLevel { level: level.into(), world });
    }

    /// As [`Cuecast::clear_level`].
    pub fn clear_level(&mut self, world: WorldId) {
        self.dialer.send(&Command::ClearLevel { world });
    }

    /// As [`Cuecast::open_portal`].
    pub fn open_portal<'a>(&mut self, portal: impl Into<Fixture<'a>>, open: f32) {
        let Fixture { world, name } = portal.into();
        self.dialer.send(&Command::OpenPortal { portal: name.into(), open, world });
    }

    fn send_call(&mut self, call: impl Playable, command: impl FnOnce(messages::Call) -> Command) {
        let call = call.into_call();
        if call.side != Some(Side::Client) {
            self.dialer.send(&command(self.spell_out(call.inner)));
        }
    }

    fn spell_out(&self, call: Call) -> messages::Call {
        let Call { cue, target, recipients, controls, .. } = call;
        // A cue from another bank has no name here, and the server's refusal will show its id.
        let name = self.bank.0.cue(cue).map(|cue| cue.name.clone());
        let mut spelt = messages::Call {
            cue: name.unwrap_or_else(|| format!("{:016x}", cue.0)),
            towards: call.towards,
            with: call.signals,
            world: call.world,
            by: call.instigator,
            to_team: recipients.team,
            key: call.key,
            scope: call.scope,
            tied: call.tied,
            volume_db: controls.volume.0,
            pitch: controls.pitch,
            lowpass_hz: controls.lowpass_hz,
            fade_s: call.fade_s,
            threat: controls.threat,
            ..messages::Call::default()
        };
        match target {
            Target::Nowhere => {}
            Target::Point(point) => spelt.at = Some(point),
            Target::Emitter(id) => spelt.on = Some(id),
        }
        match recipients.players {
            Players::All => {}
            Players::Only(players) => spelt.to_players = Some(players),
            Players::Except(players) => spelt.except = Some(players),
        }
        spelt
    }
}
