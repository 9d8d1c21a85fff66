//! A solo game with no window, measured at its speakers.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_cuecast::{Audio, CuecastPlugin, CuecastSystems, SoundEmitter, SoundListener, Teleported};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::prelude::*;
use cuecast::command::Command;
use cuecast::*;

const ME: PlayerId = PlayerId(0);
const THING: EmitterId = EmitterId(1);

struct Game {
    app: App,
    renderer: Option<Renderer>,
    ears: Entity,
    hum: Cue<Spatial>,
    shot: Cue<Spatial>,
}

fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn thing(x: f32) -> impl Bundle {
    (SoundEmitter::new(THING), at(x))
}

impl Game {
    fn start() -> Self {
        Self::with(Output::Offline { rate_hz: 48_000, channels: 2 })
    }

    fn with(output: Output) -> Self {
        let mut bank = Bank::new();
        let hum = bank.add("hum", CueSpec::spatial(Sound::tone(500.0, 1.0)).looped()).unwrap();
        let shot = bank.add("shot", CueSpec::spatial(Sound::tone(1000.0, 1.0))).unwrap();
        let mut machine = Setup::new(&bank).output(output).solo();
        let (mut app, renderer) = (App::new(), machine.take_renderer());
        app.add_plugins((TimePlugin, TransformPlugin, CuecastPlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
            .insert_resource(Audio::new(machine));
        let ears = app.world_mut().spawn(SoundListener::new(ME)).id();
        app.update();
        Self { app, renderer, ears, hum, shot }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn audio(&mut self) -> Mut<'_, Audio> {
        self.world().resource_mut()
    }

    fn hum(&mut self) {
        self.app.world_mut().resource_mut::<Audio>().play(self.hum.on(THING));
    }

    fn shoot(&mut self) {
        self.app.world_mut().resource_mut::<Audio>().play(self.shot.on(THING));
    }

    /// Gives the energy in each ear.
    fn run(&mut self, frames: u32) -> [f32; 2] {
        let (mut energy, mut block) = ([0.0; 2], [0.0; 1920]);
        for _ in 0..frames {
            self.app.update();
            self.renderer.as_mut().unwrap().render(&mut block);
            block.iter().enumerate().for_each(|(index, it)| energy[index % 2] += it * it);
        }
        energy
    }

    /// Where sound is heard, once things have settled.
    fn side(&mut self) -> &'static str {
        self.run(15);
        match self.run(5) {
            [0.0, 0.0] => "silent",
            [left, right] if left > 10.0 * right => "left",
            [left, right] if right > 10.0 * left => "right",
            _ => "both",
        }
    }

    /// What a mixer is told in the next frame.
    fn commands(&mut self) -> Vec<Command> {
        self.app.update();
        std::iter::from_fn(|| self.audio().machine().poll_command()).collect()
    }

    fn humming() -> (Self, Entity) {
        let mut game = Self::start();
        let entity = game.world().spawn(thing(5.0)).id();
        game.hum();
        assert_eq!(game.side(), "right");
        (game, entity)
    }
}

#[test]
fn an_emitter_and_a_listener_with_no_size_work() {
    for scale in [[0.0; 3], [1.0, 1.0, 0.0], [1e-30, 1e15, 1e15]] {
        let mut game = Game::start();
        let [emitter, listener] = [5.0, 10.0].map(|x| at(x).with_scale(scale.into()));
        game.world().spawn((SoundEmitter::new(THING), emitter));
        game.app.world_mut().entity_mut(game.ears).insert(listener);
        game.hum();
        assert_eq!(game.side(), "left", "{scale:?}");
    }
}

#[test]
fn an_emitter_that_was_refused_is_heard_once_it_has_a_place() {
    let (mut game, old) = Game::humming();
    game.world().despawn(old);
    let new = game.world().spawn(thing(f32::NAN)).id();
    assert_eq!(game.side(), "silent");
    game.world().entity_mut(new).insert(at(-5.0));
    game.hum();
    assert_eq!(game.side(), "left");
}

#[test]
fn a_dying_entity_is_heard_from_its_last_place() {
    for is_child in [false, true] {
        let mut game = Game::start();
        let entity = match is_child {
            true => game.world().spawn((at(5.0), children![(at(0.0), children![thing(0.0)])])).id(),
            false => game.world().spawn(thing(5.0)).id(),
        };
        game.run(5);
        game.world().entity_mut(entity).insert(at(-5.0));
        game.world().despawn(entity);
        game.shoot();
        assert_eq!(game.side(), "left");
    }
}

#[test]
fn an_entity_that_lives_for_less_than_a_frame_is_heard() {
    let mut game = Game::start();
    for x in [5.0, -5.0] {
        let entity = game.world().spawn(thing(x)).id();
        game.shoot();
        game.world().despawn(entity);
    }
    assert_eq!(game.side(), "both");
}

#[test]
fn calls_go_to_the_old_entity_until_it_is_despawned_and_then_to_the_new() {
    let (mut game, old) = Game::humming();
    let (hum, shot) = (game.hum, game.shot);
    let respawn = move |mut commands: Commands, mut audio: ResMut<Audio>| {
        audio.play(shot.on(THING));
        commands.entity(old).despawn();
        commands.spawn(thing(-5.0));
        commands.queue(move |world: &mut World| world.resource_mut::<Audio>().play(hum.on(THING)));
    };
    game.world().run_system_once(respawn).unwrap();
    assert_eq!(game.side(), "both");
    game.run(50);
    assert_eq!(game.side(), "left");
    assert_eq!(game.audio().machine().mixer_counters().playing, 1);
}

#[test]
fn a_loop_ends_with_an_entity_that_is_disabled_or_goes_unseen() {
    let (mut game, entity) = Game::humming();
    game.world().entity_mut(entity).insert(Disabled);
    assert_eq!(game.side(), "silent");
    game.world().entity_mut(entity).remove::<Disabled>();
    game.hum();
    assert_eq!(game.side(), "right");

    let audio = game.world().remove_resource::<Audio>().unwrap();
    game.world().despawn(entity);
    game.run(5);
    game.world().insert_resource(audio);
    assert_eq!(game.side(), "silent");
}

#[test]
fn a_loop_ends_with_an_entity_that_goes_while_the_systems_are_held() {
    #[derive(Resource)]
    struct Held;

    let (mut game, entity) = Game::humming();
    game.app.configure_sets(PostUpdate, CuecastSystems.run_if(not(resource_exists::<Held>)));
    game.world().insert_resource(Held);
    game.world().despawn(entity);
    game.run(5);
    game.world().remove_resource::<Held>();
    assert_eq!(game.side(), "silent");
}

#[test]
fn of_two_entities_with_one_id_the_newer_has_it_and_either_may_go() {
    for (goes, remains) in [(0, "left"), (1, "right")] {
        let (mut game, older) = Game::humming();
        let newer = game.world().spawn(thing(-5.0)).id();
        game.hum();
        assert_eq!(game.side(), "left");
        game.world().despawn([older, newer][goes]);
        if goes == 1 {
            game.hum();
        }
        assert_eq!(game.side(), remains);
    }
}

#[test]
fn a_rollback_keeps_a_provisional_emitters_loop_and_a_despawn_ends_it() {
    let mut game = Game::start();
    let throw = |game: &mut Game, x| {
        let emitter = game.audio().provisional(7).unwrap();
        (game.world().spawn((emitter, at(x))).id(), emitter.id)
    };
    let (first, id) = throw(&mut game, 5.0);
    let hum = game.hum.on(id);
    game.audio().play(hum);
    assert_eq!(game.side(), "right");
    game.world().despawn(first);
    let (second, _) = throw(&mut game, -5.0);
    assert_eq!(game.side(), "left");
    game.world().despawn(second);
    assert_eq!(game.side(), "silent");
}

#[test]
fn sounds_jump_only_when_their_entity_or_an_ancestor_is_teleported() {
    let mut game = Game::with(Output::Commands);
    let parent = game.world().spawn(at(0.0)).id();
    let child = game.world().spawn((thing(5.0), ChildOf(parent))).id();
    game.hum();
    game.commands();
    for (x, marked) in [(1.0, None), (2.0, Some(child)), (3.0, Some(parent)), (4.0, None)] {
        game.world().entity_mut(parent).insert(at(x));
        marked.map(|it| game.world().entity_mut(it).insert(Teleported).id());
        let jumps = game.commands().into_iter().filter_map(|command| match command {
            Command::Move { teleport, .. } => Some(teleport),
            _ => None,
        });
        assert_eq!(jumps.collect::<Vec<_>>(), [marked.is_some()], "at {x}");
    }
}

#[test]
fn a_split_screens_first_listener_has_the_least_index_and_then_is_the_oldest() {
    let mut game = Game::with(Output::Commands);
    let first_x = |game: &mut Game| {
        game.commands().into_iter().find_map(|command| match command {
            Command::Listener(pose) => Some(pose?.position()[0]),
            _ => None,
        })
    };
    assert_eq!(first_x(&mut game), Some(0.0));
    let later = game.world().spawn((SoundListener::new(ME), at(50.0))).id();
    assert_eq!(first_x(&mut game), None);
    game.app.world_mut().entity_mut(game.ears).insert(SoundListener::new(ME).with_index(1));
    assert_eq!(first_x(&mut game), Some(50.0));
    game.world().despawn(later);
    assert_eq!(first_x(&mut game), Some(0.0));
}

#[test]
fn a_listener_hears_only_its_own_world_and_nothing_once_it_is_gone() {
    let (mut game, ears) = (Game::start(), SoundListener::new(ME).in_world(WorldId(1)));
    game.world().spawn((SoundEmitter::new(THING).in_world(WorldId(1)), at(5.0)));
    game.hum();
    assert_eq!(game.side(), "silent");
    game.app.world_mut().entity_mut(game.ears).insert(ears);
    assert_eq!(game.side(), "right");
    game.app.world_mut().despawn(game.ears);
    assert_eq!(game.side(), "silent");
}

#[test]
fn a_change_and_the_end_of_a_scope_follow_a_play_in_the_same_frame() {
    let mut game = Game::start();
    game.world().spawn(thing(5.0));
    let hum = game.hum.on(THING).scope(ScopeId(1));
    game.audio().play(hum.clone());
    game.audio().end_scope(ScopeId(1));
    assert_eq!(game.side(), "silent");
    game.audio().play(hum.clone());
    game.audio().change(hum.clone(), Change::Pause);
    assert_eq!(game.side(), "silent");
    game.audio().change(hum, Change::Resume);
    assert_eq!(game.side(), "right");
}

#[test]
fn the_first_pages_system_pauses_sounds_with_virtual_time() {
    let (mut game, _) = Game::humming();
    game.app.add_systems(Update, |mut audio: ResMut<Audio>, time: Res<Time<Virtual>>| {
        audio.machine().set_time_scale(time.effective_speed());
    });
    game.world().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(game.side(), "silent");
    game.world().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!(game.side(), "right");
}
