//! Cuecast for Bevy. Emitters and listeners are components that follow their transforms and go with
//! their entities. **To hear anything, turn on the `device` feature**, and leave Bevy's own audio off.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_cuecast::cuecast::{Bank, CueSpec, Cuecast, EmitterId, PlayerId, Sound};
//! use bevy_cuecast::{Audio, CuecastPlugin, SoundEmitter, SoundListener};
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//!
//! let mut bank = Bank::new();
//! let hum = bank.add("hum", CueSpec::spatial(Sound::tone(110.0, 1.0)).looped()).unwrap();
//! let start = move |mut commands: Commands, mut audio: ResMut<Audio>| {
//!     commands.spawn(SoundListener::new(PlayerId(0)));
//!     commands.spawn((SoundEmitter::new(EmitterId(1)), Transform::from_xyz(5.0, 0.0, 0.0)));
//!     audio.play(hum.on(EmitterId(1)));
//! };
//! App::new()
//! #   .add_plugins((bevy_time::TimePlugin, TransformPlugin))
//!     .add_plugins(CuecastPlugin::default())
//!     .insert_resource(Audio::new(Cuecast::solo(&bank)))
//!     .add_systems(Startup, start)
//!     .update();
//! ```
//!
//! # Networks
//!
//! With `bevy_renet`, use `CuecastPlugin::on_channel`, and give both ends' `ConnectionConfig` that
//! channel with `cuecast::renet2::add_channel`. **Without the channel, renet panics.** A player's id
//! is their renet client id. One who is cut off keeps their emitters and team for as long as any
//! emitter or listener names them.
//!
//! With other netcode, use the default plug-in. Give [`Audio::machine`] its datagrams before
//! [`CuecastSystems`], and take those that it sends after. Tell it of a lost player with
//! [`disconnect_player`](cuecast::Cuecast::disconnect_player), and keep
//! [`remove_player`](cuecast::Cuecast::remove_player) for one whose entities are going too.
//!
//! # Pausing
//!
//! Sounds keep real time. To pause and slow them with `Time<Virtual>`, add this system on the server
//! and its clients, or in a solo game. Menus and music carry on.
//!
//! ```
//! # use {bevy_cuecast::Audio, bevy_ecs::prelude::*, bevy_time::prelude::*};
//! fn keep_pace(mut audio: ResMut<Audio>, time: Res<Time<Virtual>>) {
//!     audio.machine().set_time_scale(time.effective_speed());
//! }
//! ```
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! | --- | --- | --- |
//! | `mixer` | yes | The built-in mixer, which a dedicated server does without. Implies `decode` |
//! | `decode` | yes | Reading sound files. A server that loads a packed bank does without |
//! | `renet` | yes | `CuecastPlugin::on_channel` |
//! | `device` | no | Playing through the sound card. Implies `mixer`. On Linux it needs the ALSA headers to build |

mod audio;
mod components;
mod emitters;
mod listeners;
#[cfg(feature = "renet")]
mod renet;
mod sighting;

pub use audio::Audio;
use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
pub use components::{SoundEmitter, SoundListener, Teleported};
pub use cuecast;

/// Runs the [`Audio`] resource, whenever there is one. By default it carries no datagrams, which
/// suits a solo game, or one with netcode of its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CuecastPlugin {
    #[cfg(feature = "renet")]
    channel: Option<u8>,
}

/// The plug-in's systems. They run in `PostUpdate`, after transforms have been propagated and
/// before renet sends. While they do not run, calls wait for them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CuecastSystems;

impl CuecastPlugin {
    /// Also carries the datagrams, on the renet channel that [`cuecast::renet2::add_channel`] added.
    #[cfg(feature = "renet")]
    pub fn on_channel(channel: u8) -> Self {
        Self { channel: Some(channel) }
    }
}

impl Plugin for CuecastPlugin {
    fn build(&self, app: &mut App) {
        let set = CuecastSystems.after(TransformSystems::Propagate);
        let systems = (listeners::place, audio::update, sighting::end_teleports);
        app.configure_sets(PostUpdate, set.run_if(resource_exists::<Audio>))
            .add_systems(PostUpdate, systems.chain().in_set(CuecastSystems))
            .add_observer(sighting::on_remove)
            .add_observer(sighting::on_despawn_of_parent);
        #[cfg(feature = "renet")]
        if let Some(channel) = self.channel {
            renet::build(app, channel);
        }
    }
}
