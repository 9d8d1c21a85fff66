//! A match on a virtual clock, with a microphone on every player.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cuecast::trace::{Decision, Record};
use cuecast::{PlayerId, Renderer};
use cuecast_demo_game::cues::Sounds;
use cuecast_demo_game::game::{Event, Input, Player, TICK_HZ, World, ticks};
use cuecast_demo_game::net::{Conditions, Pilot, Session, TICK};
use cuecast_demo_game::recorder::OUTPUT;
use glam::{Vec2, vec2};

pub static SOUNDS: LazyLock<Sounds> = LazyLock::new(|| Sounds::declare().unwrap());

pub const PERFECT: Conditions = Conditions { lag_ms: 0, loss_percent: 0 };
pub const POOR: Conditions = Conditions { lag_ms: 200, loss_percent: 15 };

/// Players take turns to be red and blue.
pub const RED: PlayerId = PlayerId(1);
pub const BLUE: PlayerId = PlayerId(2);
pub const RED_2: PlayerId = PlayerId(3);

const FRAMES_PER_TICK: usize = 48_000 / TICK_HZ as usize;

/// A sound that a machine started.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub at_s: f64,
    pub offset_s: f64,
    pub first_person: bool,
    pub position: Option<Vec2>,
}

/// The plays of a cue among some records.
pub fn plays<'a>(records: impl IntoIterator<Item = &'a Record>, cue: &str) -> Vec<Play> {
    let play = |record: &Record| match record.decision {
        Decision::Played { at_s, offset_s, first_person, position, .. } if record.cue == cue => {
            let position = position.map(|[x, _, z]| vec2(x as f32, z as f32));
            Some(Play { at_s, offset_s, first_person, position })
        }
        _ => None,
    };
    records.into_iter().filter_map(play).collect()
}

/// What one player has heard and been shown.
#[derive(Default)]
pub struct Heard {
    pub records: Vec<Record>,
    pub events: Vec<Event>,
    pub samples: Vec<f32>,
}

impl Heard {
    pub fn plays(&self, cue: &str) -> Vec<Play> {
        plays(&self.records, cue)
    }

    /// The sum of squares in the left ear and in the right.
    pub fn energy(&self) -> [f32; 2] {
        [0, 1].map(|ear| self.samples.iter().skip(ear).step_by(2).map(|x| x * x).sum())
    }

    pub fn is_silent(&self) -> bool {
        self.samples.iter().all(|x| x.abs() < 1e-4)
    }

    /// Whether there is sound, and it is the same in both ears.
    pub fn is_flat(&self) -> bool {
        !self.is_silent() && self.samples.chunks(2).all(|ears| (ears[0] - ears[1]).abs() < 1e-4)
    }
}

pub struct Rig {
    pub session: Session,
    pub tick: u32,
    renderers: BTreeMap<PlayerId, (Renderer, u32)>,
}

impl Rig {
    /// A dedicated server's fight, with a client standing at each place.
    pub fn new(conditions: Conditions, places: &[Vec2]) -> Self {
        Self::on(Session::dedicated(&SOUNDS), conditions, places)
    }

    /// The same, with the first player as a listen host.
    pub fn hosted(conditions: Conditions, places: &[Vec2]) -> Self {
        Self::on(Session::host(&SOUNDS, OUTPUT).0, conditions, places)
    }

    /// The music, the outdoors and the tyres are off and the jeep is far away, so that all is quiet away from the left edge.
    fn on(mut session: Session, conditions: Conditions, places: &[Vec2]) -> Self {
        session.conditions = conditions;
        while session.machines().filter(|it| it.player.is_some()).count() < places.len() {
            session.add_player(Pilot::Human, OUTPUT).unwrap();
        }
        for machine in session.machines() {
            machine.audio.adjust(|settings| settings.volumes.music = 0.0);
            for group in ["outdoors", "tyres"] {
                machine.audio.inspect().set_volume_db(SOUNDS.bank.group(group).unwrap(), -120.0);
            }
        }
        let mut rig = Self { session, tick: 0, renderers: BTreeMap::new() };
        rig.idle(0.1);
        rig.world().jeep.position = vec2(-32.0, 19.0);
        rig.world().players.iter_mut().zip(places).for_each(|(it, &place)| it.position = place);
        rig.idle(5.5);
        rig
    }

    /// The server's.
    pub fn world(&mut self) -> &mut World {
        &mut self.session.server().unwrap().world
    }

    pub fn player(&mut self, id: PlayerId) -> &mut Player {
        self.world().player_mut(id).unwrap()
    }

    pub fn now_s(&self) -> f64 {
        (TICK * self.tick).as_secs_f64()
    }

    pub fn idle(&mut self, seconds: f32) -> BTreeMap<PlayerId, Heard> {
        self.act(RED, Input::default(), 0.0, seconds)
    }

    /// Runs for some seconds, through the first of which a player holds an input.
    pub fn act(
        &mut self,
        player: PlayerId,
        input: Input,
        held_s: f32,
        seconds: f32,
    ) -> BTreeMap<PlayerId, Heard> {
        self.run(seconds, |tick| if tick <= ticks(held_s) { vec![(player, input)] } else { vec![] })
    }

    /// Runs for some seconds, with the inputs for each tick of them.
    pub fn run(
        &mut self,
        seconds: f32,
        inputs: impl Fn(u32) -> Vec<(PlayerId, Input)>,
    ) -> BTreeMap<PlayerId, Heard> {
        let mut all = BTreeMap::<PlayerId, Heard>::new();
        for tick in 0..ticks(seconds) {
            self.session.tick(TICK * self.tick, &inputs(tick)).unwrap();
            self.tick += 1;
            for machine in self.session.machines() {
                let Some(id) = machine.player else { continue };
                let heard = all.entry(id).or_default();
                heard.records.extend_from_slice(&machine.records);
                heard.events.extend(&machine.events);
                let start = || (machine.audio.inspect().take_renderer().unwrap(), self.tick);
                let (renderer, first_tick) = self.renderers.entry(id).or_insert_with(start);
                let mut block = [0.0; 2 * FRAMES_PER_TICK];
                // The mixer stays a tick behind the game, so that sounds start on their frame.
                if self.tick > *first_tick + 1 {
                    renderer.render(&mut block);
                }
                heard.samples.extend(block);
            }
        }
        all
    }
}
