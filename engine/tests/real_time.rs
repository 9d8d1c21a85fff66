//! The renderer never calls the allocator. This has a binary of its own, for the global allocator.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cuecast_engine::{Config, Engine};
use cuecast_shared::command::{
    BusId, Command, Head, Insert, Parameter, Path, Placement, Source, Start, VoiceId,
};
use cuecast_shared::effect::{Ducker, Effect, Filter};
use cuecast_shared::{Clip, Falloff, Pose, Rolloff};

thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocator_calls(work: impl FnOnce()) -> u64 {
    let before = CALLS.get();
    work();
    CALLS.get() - before
}

/// Each is the only owner of its memory, so dropping one would free.
fn source(engine: &mut Engine, number: u64) -> Source {
    if number.is_multiple_of(7) {
        let mut feed = engine.add_feed(16_000, 1, 500).unwrap();
        feed.push(&[0.1; 400]);
        return Source::Feed(feed.id());
    }
    let samples = vec![0.1; 2 + 97 * (number % 11) as usize];
    let clip = Clip::new(44_100.0, 1 + number as usize % 2, &samples).unwrap();
    Source::Clip { clip, looped: number.is_multiple_of(3) }
}

fn play(engine: &mut Engine, number: u64, now_s: f64) {
    let (voice, earlier) = (VoiceId(number), VoiceId(number.saturating_sub(9)));
    let mut start = Start::new(source(engine, number), now_s + (number % 4) as f64 / 100.0);
    if !number.is_multiple_of(5) {
        let curve = Rolloff::Curve([[0.0, 1.0], [44.0, 0.0]].into());
        // Only the named rolloffs take the road on which the mixer holds a clip of its own.
        let rolloff = if number % 17 < 6 { curve } else { Rolloff::Natural };
        let falloff = Falloff { rolloff, ..Falloff::default() };
        start.placement = Placement::Placed { position: [1.0, 0.0, (number % 50) as f64], falloff };
    }
    if number.is_multiple_of(13) {
        start.at_s -= 1.0;
    }
    engine.send(Command::Start(voice, start));
    let ramp = |parameter, to| Command::Ramp { voice: earlier, parameter, to, over_s: 0.01 };
    let path = Path { direction: [1.0; 3], length_m: 3.0, band_gains: [1.0, 0.5, 0.2] };
    let command = match number % 8 {
        0 => ramp(Parameter::Gain, 0.5),
        1 => ramp(Parameter::Pitch, 1.5),
        2 if number.is_multiple_of(3) => ramp(Parameter::HighpassHz, 300.0),
        2 if number % 5 == 4 => ramp(Parameter::Pan, 0.5),
        2 => ramp(Parameter::LowpassHz, 900.0),
        3 => ramp(Parameter::Send(BusId(2)), 0.5),
        4 => Command::Move { voice: earlier, position: [-3.0; 3], teleport: false },
        5 => Command::Path(earlier, Some(path)),
        6 => Command::Stop { voice: earlier, at_s: now_s, fade_s: 0.01 },
        _ if number % 160 == 7 => {
            Command::Head(Head { own_filters: (number % 7) as u32, ..Head::default() }, None)
        }
        _ => Command::Headphones(number % 400 < 200),
    };
    engine.send(command);
    if number.is_multiple_of(11) {
        let ducker = Insert {
            effect: Effect::Ducker(Ducker::default()),
            side_chain: Some(BusId(0)),
            more: Default::default(),
        };
        let filter = Insert {
            effect: Effect::Filter(Filter::default()),
            side_chain: None,
            more: Default::default(),
        };
        let inserts = [ducker, filter].into_iter().take((number / 50 % 3) as usize).collect();
        engine.send(Command::Effects(BusId(2), inserts));
        let into = BusId(3 + (number % 5) as u16);
        engine.send(Command::BusSend { bus: BusId(2), into, to: (number % 2) as f32, over_s: 0.0 });
    }
}

#[test]
fn rendering_never_allocates_or_frees() {
    assert_eq!(allocator_calls(|| drop(std::hint::black_box(vec![1_u8]))), 2);
    let (mut engine, mut renderer) =
        Engine::offline(Config { max_voices: 24, ..Config::default() });
    engine.send(Command::Listener(Some(Pose::at([0, 0, 0]))));
    let (mut out, mut numbers) = ([0.0; 960], 0..);
    for block in 0..300 {
        let now_s = f64::from(block) / 100.0;
        let starts = if block == 150 { 3000 } else { 8 };
        numbers.by_ref().take(starts).for_each(|number| play(&mut engine, number, now_s));
        engine.update(now_s);
        assert_eq!(allocator_calls(|| renderer.render(&mut out)), 0, "block {block}");
    }
    let counters = engine.counters();
    let reached = [counters.stolen, counters.late, counters.deferred, counters.audible];
    assert!(counters.started > 500 && !reached.contains(&0), "{counters:?}");

    drop(engine);
    assert_eq!(allocator_calls(|| (0..20).for_each(|_| renderer.render(&mut out))), 0);
}
