//! A server app and two client apps with no window, measured at each player's speakers.

use std::time::Duration;

use bevy_app::App;
use bevy_cuecast::{Audio, CuecastPlugin, SoundEmitter, SoundListener, Teleported};
use bevy_ecs::prelude::*;
use bevy_renet::renet::ConnectionConfig;
use bevy_renet::{RenetClient, RenetClientPlugin, RenetServer, RenetServerPlugin};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use cuecast::*;

const CHANNEL: u8 = 9;
const THING: EmitterId = EmitterId(100);

struct Match {
    server: App,
    /// At x = 0 and at x = 100.
    clients: [(App, Renderer); 2],
    hum: Cue<Spatial>,
    shot: Cue<Spatial>,
    click: Cue<cuecast::Local>,
    config: ConnectionConfig,
}

fn app(machine: Cuecast, players: &[u64]) -> App {
    let mut app = App::new();
    app.add_plugins((
        TimePlugin,
        TransformPlugin,
        RenetServerPlugin,
        RenetClientPlugin,
        CuecastPlugin::on_channel(CHANNEL),
    ));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app.insert_resource(Audio::new(machine));
    for &id in players {
        let body = SoundEmitter::new(EmitterId(id)).owned_by(PlayerId(id));
        app.world_mut().spawn((
            SoundListener::new(PlayerId(id)),
            body,
            Transform::from_xyz(100.0 * id as f32, 0.0, 0.0),
        ));
    }
    app
}

fn audio(app: &mut App) -> Mut<'_, Audio> {
    app.world_mut().resource_mut()
}

impl Match {
    fn start() -> Self {
        let (mut bank, mut config) = (Bank::new(), ConnectionConfig::default());
        let hum = bank.add("hum", CueSpec::spatial(Sound::tone(500.0, 1.0)).looped()).unwrap();
        let shot = bank.add("shot", CueSpec::spatial(Sound::tone(1000.0, 0.2))).unwrap();
        let click = bank.add("click", CueSpec::local(Sound::tone(2000.0, 0.2))).unwrap();
        cuecast::renet2::add_channel(&mut config, CHANNEL).unwrap();
        let (mut server, mut renet) =
            (app(Cuecast::dedicated(&bank), &[0, 1]), RenetServer::new(config.clone()));
        let clients = [0, 1].map(|id| {
            let output = Output::Offline { rate_hz: 48_000, channels: 2 };
            let mut machine = Setup::new(&bank).output(output).client(PlayerId(id));
            let (renderer, mut link) =
                (machine.take_renderer().unwrap(), RenetClient::new(config.clone()));
            link.set_connected();
            renet.add_connection(id);
            let mut app = app(machine, &[id]);
            app.insert_resource(link);
            (app, renderer)
        });
        server.insert_resource(renet);
        let mut all = Self { server, clients, hum, shot, click, config };
        all.run(50);
        all
    }

    /// Gives each player's energy in each ear.
    fn run(&mut self, frames: u32) -> [[f32; 2]; 2] {
        let mut energy = [[0.0; 2]; 2];
        for _ in 0..frames {
            self.server.update();
            let mut server = self.server.world_mut().resource_mut::<RenetServer>();
            for ((id, (app, renderer)), energy) in (0..).zip(&mut self.clients).zip(&mut energy) {
                app.update();
                let mut client = app.world_mut().resource_mut::<RenetClient>();
                for packet in server.get_packets_to_send(id).unwrap_or_default() {
                    client.process_packet(&packet);
                }
                for packet in client.get_packets_to_send() {
                    server.process_packet_from(&packet, id).ok();
                }
                let mut block = [0.0; 1920];
                renderer.render(&mut block);
                block
                    .iter()
                    .enumerate()
                    .for_each(|(index, sample)| energy[index % 2] += sample * sample);
            }
        }
        energy
    }

    fn cut_off_first(&mut self) {
        self.clients[0].0.world_mut().resource_mut::<RenetClient>().disconnect();
        self.server.world_mut().resource_mut::<RenetServer>().remove_connection(0);
    }

    fn reconnect_first(&mut self) {
        let mut link = RenetClient::new(self.config.clone());
        link.set_connected();
        self.clients[0].0.insert_resource(link);
        self.server.world_mut().resource_mut::<RenetServer>().add_connection(0);
        self.run(50);
    }

    /// Where each player hears sound, once things have settled.
    fn sides(&mut self) -> [&'static str; 2] {
        self.run(40);
        self.run(10).map(|ears| match ears {
            [0.0, 0.0] => "silent",
            [left, right] if left > 10.0 * right => "left",
            [left, right] if right > 10.0 * left => "right",
            _ => "middle",
        })
    }
}

#[test]
fn a_loop_follows_its_entitys_parent_and_ends_with_it() {
    let mut all = Match::start();
    let child = (SoundEmitter::new(THING), Transform::from_xyz(5.0, 0.0, 0.0));
    let truck = all.server.world_mut().spawn((Transform::IDENTITY, children![child])).id();
    audio(&mut all.server).play(all.hum.on(THING));
    assert_eq!(all.sides(), ["right", "silent"]);

    all.server.world_mut().entity_mut(truck).insert(Transform::from_xyz(85.0, 0.0, 0.0));
    assert_eq!(all.sides(), ["silent", "left"]);

    let world = all.clients[1].0.world_mut();
    world
        .query_filtered::<&mut Transform, With<SoundListener>>()
        .single_mut(world)
        .unwrap()
        .rotate_y(std::f32::consts::PI);
    assert_eq!(all.sides(), ["silent", "right"]);

    all.server.world_mut().despawn(truck);
    assert_eq!(all.sides(), ["silent", "silent"]);
}

#[test]
fn a_predicted_shot_is_heard_once_and_at_once() {
    let mut all = Match::start();
    let world = all.server.world_mut();
    let (second, _) = world
        .query::<(Entity, &SoundListener)>()
        .iter(world)
        .find(|it| it.1.player == PlayerId(1))
        .unwrap();
    world.entity_mut(second).insert((Transform::from_xyz(70.0, 0.0, 0.0), Teleported));
    let world = all.clients[1].0.world_mut();
    *world.query_filtered::<&mut Transform, With<SoundListener>>().single_mut(world).unwrap() =
        Transform::from_xyz(70.0, 0.0, 0.0);
    all.run(10);

    let call = all.shot.on(EmitterId(1)).key(7);
    audio(&mut all.clients[1].0).play(call.clone());
    assert!(all.run(2)[1][0] > 1.0, "it is heard at once");
    audio(&mut all.server).play(call);
    audio(&mut all.server).play(all.shot.at([3, 0, 0]));
    all.run(50);
    assert_eq!([0, 1].map(|id| audio(&mut all.clients[id].0).machine().counters().played), [1, 1]);
}

#[test]
fn an_id_that_passes_to_a_new_entity_keeps_only_the_new_sound_and_a_lost_server_takes_it() {
    let mut all = Match::start();
    let spawn = |all: &mut Match, x| {
        audio(&mut all.server).play(all.hum.on(THING));
        all.server
            .world_mut()
            .spawn((SoundEmitter::new(THING), Transform::from_xyz(x, 0.0, 0.0)))
            .id()
    };
    let old = spawn(&mut all, 5.0);
    assert_eq!(all.sides(), ["right", "silent"]);
    let [[_, one_loop], _] = all.run(10);
    all.server.world_mut().despawn(old);
    spawn(&mut all, -5.0);
    assert_eq!(all.sides(), ["left", "silent"]);
    assert!((all.run(10)[0][0] / one_loop - 1.0).abs() < 0.01);
    assert_eq!(audio(&mut all.clients[0].0).machine().mixer_counters().playing, 1);

    all.cut_off_first();
    assert_eq!(all.sides(), ["silent", "silent"]);
    assert_eq!(audio(&mut all.server).machine().players().collect::<Vec<_>>(), [PlayerId(1)]);
}

#[test]
fn a_death_cry_is_heard_where_it_died_and_not_where_it_respawned() {
    let mut all = Match::start();
    let at = |x| (SoundEmitter::new(THING), Transform::from_xyz(x, 0.0, 0.0));
    let old = all.server.world_mut().spawn(at(5.0)).id();
    all.run(10);
    audio(&mut all.server).play(all.shot.on(THING));
    all.server.world_mut().despawn(old);
    all.server.world_mut().spawn(at(95.0));
    let [[left, right], other] = all.run(40);
    assert!(right > 1.0 && right > 10.0 * left && other == [0.0; 2], "{left} {right} {other:?}");
}

#[test]
fn a_player_who_reconnects_keeps_their_emitters_and_team_while_an_entity_names_them() {
    let mut all = Match::start();
    let hears_their_team = |all: &mut Match| {
        audio(&mut all.server).play(all.shot.at([3, 0, 0]).to_team(TeamId(1)));
        all.run(40)[0][1] > 1.0
    };
    audio(&mut all.server).machine().set_team(PlayerId(0), TeamId(1));
    all.cut_off_first();
    all.run(10);
    all.reconnect_first();
    audio(&mut all.server).play(all.click.on(EmitterId(0)));
    assert!(all.run(40)[0][0] > 1.0, "a local cue goes to its emitter's owner");
    assert!(hears_their_team(&mut all));

    all.cut_off_first();
    let world = all.server.world_mut();
    let mut listeners = world.query::<(Entity, &SoundListener)>();
    let (body, _) = listeners.iter(world).find(|it| it.1.player == PlayerId(0)).unwrap();
    world.despawn(body);
    all.run(10);
    all.server.world_mut().spawn(SoundListener::new(PlayerId(0)));
    all.reconnect_first();
    assert!(!hears_their_team(&mut all));
}

#[test]
fn a_predicted_loop_carries_on_when_the_real_emitter_adopts_it() {
    let right = || Transform::from_xyz(5.0, 0.0, 0.0);
    let real = SoundEmitter::new(THING).owned_by(PlayerId(0)).adopting(7);
    for arrival in ["on the same entity", "in its place", "beside it"] {
        let mut all = Match::start();
        let client = &mut all.clients[0].0;
        let provisional = audio(client).provisional(7).unwrap();
        let predicted = client.world_mut().spawn((provisional, right())).id();
        audio(client).play(all.hum.on(provisional.id).key(1));
        all.run(2);
        let level = all.run(1)[0][1];
        assert!(level > 1.0);
        let assert_steady = |all: &mut Match, frames| {
            for frame in 0..frames {
                assert!((all.run(1)[0][1] / level - 1.0).abs() < 0.05, "{arrival}, at {frame}");
            }
        };

        let on_server = all.server.world_mut().spawn((real, right())).id();
        audio(&mut all.server).play(all.hum.on(THING).key(1));
        assert_steady(&mut all, 2);
        let world = all.clients[0].0.world_mut();
        let on_client = match arrival {
            "on the same entity" => world.entity_mut(predicted).insert(real).id(),
            _ => world.spawn((real, right())).id(),
        };
        match arrival {
            "in its place" => _ = world.despawn(predicted),
            "beside it" => _ = world.entity_mut(predicted).insert(Transform::IDENTITY),
            _ => {}
        }
        assert_steady(&mut all, 100);
        if arrival == "beside it" {
            all.clients[0].0.world_mut().despawn(predicted);
            assert_steady(&mut all, 20);
        }

        all.server.world_mut().despawn(on_server);
        all.clients[0].0.world_mut().despawn(on_client);
        assert_eq!(all.sides(), ["silent", "silent"]);
    }
}
