//! The window: the keys, the picture and the options. Nothing outside this folder uses macroquad.

mod camera;
mod controls;
mod effects;
mod hud;
mod options;
mod overlay;
mod paint;
mod scene;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::Duration;

use cuecast::PlayerId;
use macroquad::prelude::*;

use self::camera::Camera;
use self::controls::Controls;
use self::effects::Effects;
use self::hud::Hud;
use self::options::Options;
use self::overlay::{Overlay, Show};
use crate::cues::Sounds;
use crate::game::World;
use crate::net::{Clock, Session, TICK};
use crate::recorder::Recorder;
use crate::{Error, say};

/// What the keys for lag and loss step through.
const LAGS_MS: [u32; 4] = [0, 100, 200, 400];
const LOSSES_PERCENT: [u32; 4] = [0, 5, 15, 30];

/// Opens the window, and lets `me` play until it is closed.
pub fn play(
    sounds: &Sounds,
    session: Session,
    me: PlayerId,
    recorder: Option<Recorder>,
) -> Result<(), Error> {
    let game = Game {
        session,
        me,
        recorder,
        earlier: World::default(),
        camera: Camera::default(),
        controls: Controls::default(),
        effects: Effects::default(),
        hud: Hud::default(),
        options: Options::default(),
        overlay: Overlay::new(sounds, me),
    };
    let configuration = Conf {
        window_title: "Cuecast arena".to_owned(),
        window_width: 1280,
        window_height: 720,
        sample_count: 4,
        ..Conf::default()
    };
    // A panic is the only way that macroquad has to say that it cannot open a window.
    let usual_hook = Rc::new(Cell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let (hook, outcome) = (Rc::clone(&usual_hook), Rc::new(Cell::new(Ok(()))));
    let result = Rc::clone(&outcome);
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        macroquad::Window::from_config(configuration, async move {
            hook.take().into_iter().for_each(panic::set_hook);
            result.set(game.run().await);
        });
    }));
    match (ended, usual_hook.take()) {
        (_, Some(hook)) => {
            panic::set_hook(hook);
            Err(Error::NoWindow)
        }
        (Err(panic), None) => panic::resume_unwind(panic),
        (Ok(()), None) => outcome.replace(Ok(())),
    }
}

struct Game {
    session: Session,
    me: PlayerId,
    recorder: Option<Recorder>,
    /// The world a tick ago. A frame is drawn between that and now.
    earlier: World,
    camera: Camera,
    controls: Controls,
    effects: Effects,
    hud: Hud,
    options: Options,
    overlay: Overlay,
}

impl Game {
    async fn run(mut self) -> Result<(), Error> {
        prevent_quit();
        crate::interrupt::catch();
        paint::prepare();
        let (mut clock, mut result) = (Clock::start(), Ok(()));
        let is_closed = || is_quit_requested() || crate::interrupt::is_requested();
        while result.is_ok() && !is_closed() && !self.options.wants_to_quit {
            self.read_keys();
            result = clock.due().into_iter().try_for_each(|now| self.tick(now));
            self.draw(1.0 - clock.wait().div_duration_f32(TICK));
            next_frame().await;
        }
        // A match that ended badly is still worth its recording.
        result.and(self.recorder.map_or(Ok(()), Recorder::finish))
    }

    fn read_keys(&mut self) {
        let next = |steps: [u32; 4], now: u32| steps.into_iter().find(|&it| it > now).unwrap_or(0);
        let conditions = &mut self.session.conditions;
        if is_key_pressed(KeyCode::L) {
            conditions.lag_ms = next(LAGS_MS, conditions.lag_ms);
            say!("lag {} ms", conditions.lag_ms);
        }
        if is_key_pressed(KeyCode::K) {
            conditions.loss_percent = next(LOSSES_PERCENT, conditions.loss_percent);
            say!("loss {}%", conditions.loss_percent);
        }
        if is_key_pressed(KeyCode::Tab) {
            self.overlay.show = self.overlay.show.next();
            say!("overlay {}", self.overlay.show.name());
        }
        let machine = self.session.machine(self.me);
        self.options.read_keys(&mut machine.audio);
        self.controls.read(&machine.world, self.me, &self.camera, self.options.is_open);
    }

    fn tick(&mut self, now: Duration) -> Result<(), Error> {
        self.earlier.clone_from(&self.session.machine(self.me).world);
        self.session.tick(now, &[(self.me, self.controls.take())])?;
        self.overlay.watch(&mut self.session);
        let machine = self.session.machine(self.me);
        for event in &machine.events {
            self.effects.add(event, &machine.world, self.me);
            self.hud.add(event, &machine.world);
        }
        self.recorder.iter_mut().try_for_each(|recorder| recorder.record(now, &mut self.session))
    }

    fn draw(&mut self, share: f32) {
        let conditions = self.session.conditions;
        let machine = self.session.machine(self.me);
        let world = machine.world.blended(&self.earlier, share.clamp(0.0, 1.0));
        clear_background(paint::NIGHT);
        match world.player(self.me) {
            None => paint::centred("Joining...", paint::screen() / 2.0, 32, paint::TEXT),
            Some(me) => {
                let ears = me.ears.and_then(|id| world.player(id)).unwrap_or(me);
                let focus = (self.overlay.show != Show::Arena).then_some(ears.position);
                self.camera.follow(focus, self.effects.shake());
                self.camera.in_metres(|| {
                    scene::draw_floor();
                    self.effects.draw_scorches();
                    scene::draw_things(&world, me.id);
                    self.effects.draw();
                });
                self.hud.draw_tags(&world, me, &self.camera);
                self.overlay.draw(&world, ears, &self.camera);
                self.hud.draw(&world, me);
                hud::draw_subtitles(&machine.audio.inspect().subtitles(), ears.id);
                let device = machine.audio.inspect().device_state();
                hud::draw_keys(conditions, self.overlay.show, ears, &device);
            }
        }
        self.options.draw();
        show_mouse(self.options.is_open);
        if !self.options.is_open {
            self.hud.draw_crosshair(self.effects.has_just_hit());
        }
    }
}
