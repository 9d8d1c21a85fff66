//! Acts a scenario out in a simulation.

use std::time::Duration;

use cuecast::{Bank, CueKind, Cuecast, Settings, Setup, Side};
use cuecast_shared::bank::Kind;

use super::cast::{Cast, player_id};
use crate::Simulation;
use crate::scenario::{Action, Call, Caller, Extras, Plan, Target};
use crate::simulation::duration;

/// Players with no `join` time connect this long before time 0, plus a few round trips, which is
/// enough for their clocks and delays to settle under heavy loss.
const SETTLING_S: f64 = 4.0;

/// Something that happens at a time. At one time, joins come first and leaves last.
#[derive(Clone, Copy)]
enum Event<'a> {
    Join(usize),
    Step(&'a Action),
    Leave(usize),
}

/// A scenario in progress.
pub(super) struct Director<'a> {
    plan: &'a Plan,
    bank: Bank,
    pub sim: Simulation,
    pub cast: Cast<'a>,
    /// The simulation's time at the scenario's time 0: a whole number of seconds.
    pub origin_s: f64,
    /// Those still to come, soonest last.
    events: Vec<(Duration, Event<'a>)>,
}

impl<'a> Director<'a> {
    /// Sets the scene, and runs up to the last frame before time 0.
    pub fn new(plan: &'a Plan) -> Self {
        let bank = Bank::from(plan.bank.clone());
        let setup = Setup::new(&bank);
        let sim = match plan.host {
            Some(host) => Simulation::host(setup, plan.network, plan.seed, player_id(host)),
            None => Simulation::dedicated(setup, plan.network, plan.seed),
        };
        let origin_s =
            (SETTLING_S + 4.0 * (plan.network.rtt_ms + plan.network.jitter_ms) / 1000.0).ceil();
        let at = |time_s: f64| duration(origin_s) + duration(time_s);
        let players = || plan.players.iter().enumerate();
        let mut events: Vec<(Duration, Event<'_>)> = players()
            .map(|(index, player)| (player.join_s.map_or(Duration::ZERO, at), Event::Join(index)))
            .chain(plan.steps.iter().map(|step| (at(step.at_s), Event::Step(&step.action))))
            .chain(
                players()
                    .filter_map(|(index, player)| Some((at(player.leave_s?), Event::Leave(index)))),
            )
            .collect();
        events.sort_by_key(|&(time, _)| time);
        events.reverse();

        let mut director = Self { plan, bank, sim, cast: Cast::new(plan), origin_s, events };
        director.sim.keep_trace();
        load_level(plan, director.sim.server());
        director.cast.open(&mut director.sim);
        while director.step(-1e-3) {}
        director
    }

    /// Runs the next frame or event, or returns false if that comes after a time of the scenario.
    pub fn step(&mut self, until_s: f64) -> bool {
        let until = duration(self.origin_s + until_s);
        let next_event = self.events.last().map_or(Duration::MAX, |&(time, _)| time);
        let time = self.sim.next_frame().min(next_event);
        if time > until {
            return false;
        }
        let now_s = time.as_secs_f64() - self.origin_s;
        self.cast.advance(&mut self.sim, now_s);
        self.sim.run_until(time);
        while let Some((_, event)) = self.events.pop_if(|(due, _)| *due == time) {
            self.happen(now_s, event);
        }
        true
    }

    fn happen(&mut self, now_s: f64, event: Event<'_>) {
        let Self { plan, sim, cast, .. } = self;
        match event {
            Event::Join(index) => {
                if plan.host != Some(index) {
                    sim.join(player_id(index));
                    load_level(plan, sim.client(player_id(index)));
                    cast.brief(sim, player_id(index));
                }
                let mut settings = Settings::default();
                (settings.headphones, settings.language) =
                    (plan.hrtf, plan.players[index].language.clone());
                sim.client(player_id(index)).set_settings(settings);
            }
            Event::Leave(index) => cast.dismiss(sim, player_id(index)),
            Event::Step(Action::Play(call)) => self.call(call, false),
            Event::Step(Action::Stop(call)) => self.call(call, true),
            Event::Step(Action::Move { emitter, position, over_s }) => {
                cast.travel(sim, now_s, cast.id(emitter), *position, *over_s);
            }
            Event::Step(Action::Spawn(emitter)) => cast.spawn(sim, emitter),
            Event::Step(Action::Despawn { emitter }) => cast.despawn(sim, cast.id(emitter)),
            Event::Step(Action::Give { emitter, to }) => {
                cast.give(sim, cast.id(emitter), player_id(*to))
            }
            Event::Step(Action::Open { portal, value }) => {
                sim.server().open_portal(&**portal, *value);
            }
            Event::Step(Action::Set(setting, value)) => {
                for &caller in setting.by.iter() {
                    let player = if let Caller::Player(index) = caller {
                        Some(player_id(index))
                    } else {
                        None
                    };
                    let Some(audio) = sim.between_frames(player) else { continue };
                    match &setting.emitter {
                        Some(name) => audio.set_signal(
                            cast.point(name, setting.point.as_ref()),
                            setting.signal,
                            *value,
                        ),
                        None => audio.set_global_signal(setting.signal, *value),
                    };
                }
            }
            Event::Step(&Action::Stall { player, over_s }) => {
                if sim.between_frames(Some(player_id(player))).is_some() {
                    sim.stall(player_id(player), over_s);
                }
            }
        }
    }

    /// Makes a call on each machine that it names, if that machine's game is running.
    fn call(&mut self, call: &Call, is_stop: bool) {
        if let (Target::Emitter(name), Some(position)) = (&call.target, call.place) {
            self.cast.put(&mut self.sim, self.cast.id(name), position, false);
        }
        let (host, none) = (self.plan.host.map(Caller::Player), Extras::default());
        // On a host, code that runs as both the server and the player is one call.
        let is_one_call =
            call.by.contains(&Caller::Server) && host.is_some_and(|host| call.by.contains(&host));
        for &caller in call.by.iter().filter(|&&caller| !(is_one_call && Some(caller) == host)) {
            let (player, side) = match caller {
                Caller::Server => (None, (!is_one_call).then_some(Side::Server)),
                Caller::Player(index) => (Some(player_id(index)), Some(Side::Client)),
            };
            if !self.sim.is_running(player) {
                continue;
            }
            let audio = match player {
                Some(player) => self.sim.client(player),
                None => self.sim.server(),
            };
            let order = Order {
                key: call.key,
                side,
                is_stop,
                extras: call.extras.as_deref().unwrap_or(&none),
            };
            order.give(audio, (self.plan, &self.bank, &self.cast), call);
        }
    }
}

fn load_level(plan: &Plan, audio: &mut Cuecast) {
    if let Some(level) = &plan.level {
        audio.set_level(level).expect("the scenario's reader checks the level against the bank");
    }
}

/// What a step adds to a cue and its target.
#[derive(Clone, Copy)]
struct Order<'a> {
    key: Option<u64>,
    side: Option<Side>,
    is_stop: bool,
    extras: &'a Extras,
}

impl Order<'_> {
    fn give(self, audio: &mut Cuecast, (plan, bank, cast): (&Plan, &Bank, &Cast<'_>), call: &Call) {
        const CHECKED: &str = "the scenario's reader checks each cue and its target";
        let cue = plan.bank.cue(call.cue).expect(CHECKED);
        let spatial = || bank.spatial(&cue.name).expect(CHECKED);
        let local = || bank.local(&cue.name).expect(CHECKED);
        let global = || bank.global(&cue.name).expect(CHECKED);
        let id = |name: &str| cast.point(name, self.extras.point.as_ref());
        let aimed = |call| self.extras.towards.into_iter().fold(call, cuecast::Call::towards);
        match (cue.kind, &call.target) {
            (Kind::Spatial, Target::Emitter(name)) => {
                self.submit(audio, aimed(spatial().on(id(name))))
            }
            (Kind::Local, Target::Emitter(name)) => self.submit(audio, local().on(id(name))),
            (Kind::Global, Target::Emitter(name)) => self.submit(audio, global().on(id(name))),
            (Kind::Spatial, Target::Position(point)) => {
                self.submit(audio, aimed(spatial().at(*point)))
            }
            (Kind::Local, _) => self.submit(audio, local().here()),
            (Kind::Global, _) => self.submit(audio, global().everywhere()),
            (Kind::Spatial, Target::None) => unreachable!("{CHECKED}"),
        }
    }

    fn submit<K: CueKind>(self, audio: &mut Cuecast, call: cuecast::Call<K>) {
        let call = self.key.into_iter().fold(call, cuecast::Call::key);
        let call = self.side.into_iter().fold(call, cuecast::Call::only_on);
        let with = self.extras.with.iter();
        let call = with.fold(call.fade_s(self.extras.fade_s), |call, &(signal, value)| {
            call.with(signal, value)
        });
        if self.is_stop {
            audio.stop(call);
        } else {
            audio.play(call);
        }
    }
}
