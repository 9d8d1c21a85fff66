//! Telling a machine about emitters and players.
//!
//! What the server is told decides who hears what. What a client is told places the sounds that
//! it plays for itself, and overrides the server's coarser positions for emitters that it can see.

use cuecast_shared::hearing::{Bleed, Muffle};
use cuecast_shared::stage::Stage;
use cuecast_shared::{Decibels, Shape};

use super::Cuecast;
use crate::{Emitter, EmitterId, Outcome, PlayerId, Pose, Query, Reason, TeamId, WorldId};

impl Cuecast {
    /// Adds an emitter, in place of any that has its id. A machine holds up to a million.
    pub fn spawn(&mut self, id: EmitterId, emitter: Emitter) -> Outcome {
        self.on_stage(|stage, now_s| stage.spawn(now_s, id, emitter))
    }

    /// Adds an emitter that this machine's player has predicted, such as a thrown grenade, and
    /// gives the id to use until the real one is known.
    ///
    /// When the server spawns an emitter with the same owner, [`adopting`](Emitter::adopting) the
    /// same key, the two become one, and so do the sounds on them. Both ids then work. If the
    /// server never does, despawn it. A dedicated server has no player, and refuses.
    pub fn spawn_provisional(&mut self, key: u64, emitter: Emitter) -> Result<EmitterId, Reason> {
        let me = self.player().ok_or(Reason::WrongRole)?;
        let id = Stage::provisional_id(me, key);
        // A rollback spawns it again, and must not cut the sounds that are on it.
        if self.context.stage.find(id).is_none() {
            self.spawn(id, emitter.owned_by(me)).into_result()?;
        }
        Ok(id)
    }

    /// Removes an emitter. Its loops and tied sounds fade, and its one-shots finish where it was.
    ///
    /// On a client this leaves the server's sounds alone, since an emitter that has gone out of
    /// sight may still be in earshot.
    pub fn despawn(&mut self, id: EmitterId) -> Outcome {
        self.on_stage(|stage, _| stage.despawn(id))
    }

    /// Moves an emitter. Its sounds glide there.
    pub fn move_emitter(&mut self, id: EmitterId, pose: impl Into<Pose>) -> Outcome {
        self.on_stage(|stage, now_s| stage.place(now_s, id, pose.into(), false))
    }

    /// Moves an emitter. Its sounds jump there.
    pub fn teleport_emitter(&mut self, id: EmitterId, pose: impl Into<Pose>) -> Outcome {
        self.on_stage(|stage, now_s| stage.place(now_s, id, pose.into(), true))
    }

    /// Hands an emitter to a player, or to nobody. Its local and first-person loops go with it.
    pub fn set_owner(&mut self, id: EmitterId, owner: impl Into<Option<PlayerId>>) -> Outcome {
        self.on_stage(|stage, _| stage.set_owner(id, owner.into()))
    }

    /// Makes an emitter a line, an area or a volume, which is heard from its nearest part, or with
    /// `None` a point again. It holds for the sounds that are played on it from now on.
    pub fn set_shape(&mut self, id: EmitterId, shape: impl Into<Option<Shape>>) -> Outcome {
        self.on_stage(|stage, _| stage.set_shape(id, shape.into()))
    }

    /// Moves an emitter to another world.
    pub fn set_emitter_world(&mut self, id: EmitterId, world: WorldId) -> Outcome {
        self.on_stage(|stage, _| stage.set_world(id, world))
    }

    /// Places the ears of the player at this machine. Until then they hear no spatial cue.
    pub fn set_listener(&mut self, pose: impl Into<Pose>) -> Outcome {
        match self.player() {
            Some(me) => self.set_listeners(me, &[pose.into()]),
            None => self.conclude(Err(Reason::WrongRole)),
        }
    }

    /// Places any player's ears: none for a lobby, or up to four for a split screen, where each
    /// sound plays once, for the listener nearest to it.
    ///
    /// The server must be told this for every player. It sends only what is in earshot of these,
    /// wherever a client puts its own.
    pub fn set_listeners(&mut self, player: PlayerId, poses: &[Pose]) -> Outcome {
        self.on_stage(|stage, _| stage.set_ears(player, poses))
    }

    /// Puts a player on a team, or on none.
    pub fn set_team(&mut self, player: PlayerId, team: impl Into<Option<TeamId>>) -> Outcome {
        self.context.stage.describe(player, |player| &mut player.team, team.into());
        Outcome::Accepted
    }

    /// Moves a player's listeners to another world. Their emitters stay where they are.
    pub fn set_player_world(&mut self, player: PlayerId, world: WorldId) -> Outcome {
        self.context.stage.describe(player, |player| &mut player.world, world);
        Outcome::Accepted
    }

    /// Makes a spectator hear what another player hears, first-person and local cues included, or
    /// with `None` gives them back their own ears. Only the server need be told.
    pub fn follow(
        &mut self,
        spectator: PlayerId,
        followed: impl Into<Option<PlayerId>>,
    ) -> Outcome {
        let followed = followed.into().filter(|&followed| followed != spectator);
        self.context.stage.describe(spectator, |player| &mut player.follows, followed);
        Outcome::Accepted
    }

    /// Keeps every sound that a player owns from all other players but these.
    pub fn hide(
        &mut self,
        player: PlayerId,
        except_from: impl IntoIterator<Item = PlayerId>,
    ) -> Outcome {
        let allowed = Some(except_from.into_iter().collect());
        self.context.stage.describe(player, |player| &mut player.hidden_except_from, allowed);
        Outcome::Accepted
    }

    /// Undoes [`hide`](Self::hide).
    pub fn reveal(&mut self, player: PlayerId) -> Outcome {
        self.context.stage.describe(player, |player| &mut player.hidden_except_from, None);
        Outcome::Accepted
    }

    /// Forgets a player who has left: their connection, listeners and team. Their emitters stay,
    /// with no owner.
    pub fn remove_player(&mut self, player: PlayerId) -> Outcome {
        self.disconnect_player(player);
        self.context.stage.remove_player(player);
        Outcome::Accepted
    }

    /// Lets listeners in world `to` hear the spatial cues of world `from`, muffled, or with `None`
    /// seals it again. It works one way.
    pub fn set_bleed(&mut self, from: WorldId, to: WorldId, bleed: Option<Bleed>) -> Outcome {
        let muffle = bleed.map(|Bleed { volume_db, lowpass_hz, .. }| {
            let is_valid =
                (-120.0..=0.0).contains(&volume_db) && (10.0..=24_000.0).contains(&lowpass_hz);
            let muffle = Muffle { volume: Decibels(volume_db), lowpass_hz: lowpass_hz as u16 };
            is_valid.then_some(muffle).ok_or(Reason::BadNumber)
        });
        self.on_stage(|stage, _| muffle.transpose().map(|muffle| stage.set_bleed(from, to, muffle)))
    }

    /// Adds the game's own test of who may hear a spatial or global cue: `false` withholds it.
    ///
    /// It is asked about each sound and each player in range, at every tick for as long as the
    /// sound lasts, so keep it quick.
    pub fn set_filter(&mut self, filter: impl Fn(&Query<'_>) -> bool + Send + Sync + 'static) {
        self.context.stage.set_filter(Some(Box::new(filter)));
    }

    /// Undoes [`set_filter`](Self::set_filter).
    pub fn clear_filter(&mut self) {
        self.context.stage.set_filter(None);
    }

    fn on_stage(&mut self, act: impl FnOnce(&mut Stage, f64) -> Result<(), Reason>) -> Outcome {
        let result = act(&mut self.context.stage, self.context.now_s);
        self.conclude(result)
    }
}
