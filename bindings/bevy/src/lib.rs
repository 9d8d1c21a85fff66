//! Cuecast for Bevy. Emitters and listeners are components that follow their transforms and go with
//! their entities, and the datagrams ride on `bevy_renet`.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_cuecast::{Audio, CuecastPlugin, SoundEmitter, SoundListener};
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//! use cuecast::{Bank, CueSpec, Cuecast, EmitterId, PlayerId, Sound};
//!
//! let mut bank = Bank::new();
//! let hum = bank.add("hum", CueSpec::spatial(Sound::tone(110.0, 1.0)).looped()).unwrap();
//! let start = move |mut commands: Commands, mut audio: ResMut<Audio>| {
//!     commands.spawn(SoundListener(PlayerId(0)));
//!     commands.spawn((SoundEmitter::new(EmitterId(1)), Transform::from_xyz(5.0, 0.0, 0.0)));
//!     audio.play(hum.on(EmitterId(1)));
//! };
//! App::new()
//! #   .add_plugins((bevy_time::TimePlugin, TransformPlugin))
//!     .add_plugins(CuecastPlugin::on_channel(9))
//!     .insert_resource(Audio::new(Cuecast::solo(&bank)))
//!     .add_systems(Startup, start)
//!     .update();
//! ```
//!
//! For a network, give both ends' `ConnectionConfig` that channel with
//! [`cuecast::udp::add_renet_channel`]. A player's id is their renet client id.

mod audio;
mod entities;
mod network;

pub use audio::Audio;
use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_renet::RenetSend;
use bevy_transform::TransformSystems;
pub use entities::{SoundEmitter, SoundListener, Teleported};

/// Runs the [`Audio`] resource, whenever there is one.
#[derive(Clone, Copy, Debug)]
pub struct CuecastPlugin {
    channel: u8,
}

/// The plug-in's systems. They run in `PostUpdate`, after transforms have been propagated and
/// before renet sends.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CuecastSystems;

impl CuecastPlugin {
    /// With the id of the renet channel that was added for it. A solo game may give any.
    pub fn on_channel(channel: u8) -> Self {
        Self { channel }
    }
}

impl Plugin for CuecastPlugin {
    fn build(&self, app: &mut App) {
        let set = CuecastSystems.after(TransformSystems::Propagate).before(RenetSend);
        // Emitters are removed after the calls, so that a dying one can still make a sound.
        let systems = (
            network::receive,
            entities::place_emitters,
            entities::place_listeners,
            audio::update,
            entities::remove_emitters,
            network::send,
        );
        app.insert_resource(network::Channel(self.channel))
            .configure_sets(PostUpdate, set.run_if(resource_exists::<Audio>))
            .add_systems(PostUpdate, systems.chain().in_set(CuecastSystems))
            .add_observer(network::part);
    }
}
