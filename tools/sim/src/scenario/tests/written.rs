//! Scenarios of players and steps.

use cuecast_assets::Error;
use cuecast_shared::{CueId, TeamId, WorldId};

use super::{assert_refused, read};
use crate::scenario::*;

const HEAD: &str = "format = 1\nbank = 'bank.toml'\nduration = 4\n";
const CAST: &str = "
[[player]]
name = 'Ann'
position = [1, 2, 3]
[[player]]
name = 'Lobby'
[[emitter]]
name = 'truck'
position = [0, 0, 0]
";

/// Reads a scenario whose fourth line is `line`, with the usual cast.
fn with_cast(line: &str) -> Result<Plan, Error> {
    read(&format!("{HEAD}{line}{CAST}"), &[])
}

fn calls(scenario: &Plan) -> Vec<(f64, bool, Option<u64>)> {
    let call = |step: &Step| match &step.action {
        Action::Play(call) => (step.at_s, true, call.key),
        Action::Stop(call) => (step.at_s, false, call.key),
        other => panic!("{other:?} is not a call"),
    };
    scenario.steps.iter().map(call).collect()
}

#[test]
fn settings_players_and_expectations_reach_the_model() {
    let body = "seed = 7\nhost = 'A'\nhrtf = true
        network = { rtt_ms = 100, jitter_ms = 20, loss = 0.05, duplicate = 1 }
        expect = [{ player = 'B', cue = 'shot', count = 10.0, as = 'Flat' }]
        emitter = [{ name = 'truck', position = [1, 2, 3], yaw = 90, owner = 'B' }]
        player = [
            { name = 'A', position = [0, 0, 0], team = 'red', world = 'main' },
            { name = 'B', team = 'blue', world = 'nether', join = 1, leave = 2.5 },
            { name = 'C', team = 'red' },
        ]";
    let scenario = read(&format!("{HEAD}{body}"), &[]).unwrap();
    assert_eq!((scenario.duration_s, scenario.seed), (4.0, 7));
    assert_eq!((scenario.host, scenario.hrtf), (Some(0), true));
    let network = Network { rtt_ms: 100.0, jitter_ms: 20.0, loss: 0.05, duplicate: 1.0 };
    assert_eq!(scenario.network, network);
    let sides: Vec<_> = scenario.players.iter().map(|p| (p.team.unwrap(), p.world)).collect();
    assert_eq!(sides, [(0, 0), (1, 1), (0, 0)].map(|(team, world)| (TeamId(team), WorldId(world))));
    let late = &scenario.players[1];
    assert_eq!((late.placement, late.join_s, late.leave_s), (None, Some(1.0), Some(2.5)));
    let placement = Placement { position: [1.0, 2.0, 3.0], yaw_degrees: 90.0 };
    assert_eq!(
        scenario.emitters,
        [Emitter { name: "truck".into(), placement, owner: Some(1), points: vec![] }]
    );
    let (cue, presentation) = (CueId::of("shot"), Some(Presentation::Flat));
    let expectation = Expectation { player: 1, cue, count: 10, presentation, line: 8 };
    assert_eq!(scenario.expectations, [expectation]);
    assert!(scenario.bank.cue(cue).unwrap().sounds[0].clip.is_some());
}

#[test]
fn each_verb_becomes_its_action_and_a_name_may_be_spawned_later_in_the_file() {
    let steps = "step = [
        { at = 2, play = 'shot', on = 'bomb', by = ['Lobby', 'Server'] },
        { at = 1, spawn = 'bomb', position = [0, 0, 0] },
        { at = 2, move = 'bomb', position = [1, 1, 1], over = 0.5 },
        { at = 2, give = 'bomb', to = 'Lobby' },
        { at = 2, despawn = 'bomb' },
        { at = 2, spawn = 'bomb', position = [0, 0, 0] },
        { at = 3, stall = 'Lobby', over = 2 },
    ]";
    let actions: Vec<_> = with_cast(steps).unwrap().steps.into_iter().map(|s| s.action).collect();
    let placement = Placement { position: [0.0; 3], yaw_degrees: 0.0 };
    let spawn =
        Action::Spawn(Emitter { name: "bomb".into(), placement, owner: None, points: vec![] });
    let (target, by) = (Target::Emitter("bomb".into()), [Caller::Player(1), Caller::Server].into());
    let expected = [
        spawn.clone(),
        Action::Play(Call {
            cue: CueId::of("shot"),
            target,
            by,
            key: None,
            place: None,
            extras: None,
        }),
        Action::Move { emitter: "bomb".into(), position: [1.0; 3], over_s: Some(0.5) },
        Action::Give { emitter: "bomb".into(), to: 1 },
        Action::Despawn { emitter: "bomb".into() },
        spawn,
        Action::Stall { player: 1, over_s: 2.0 },
    ];
    assert_eq!(actions, expected);
}

#[test]
fn repeats_raise_their_key_and_tie_in_file_order() {
    let steps = "step = [
        { at = 0.1, play = 'throw', by = 'Ann', key = 7, repeat = 3, every = 0.1 },
        { at = 0.3, stop = 'shot', position = [0, 0, 0], key = 1, repeat = 2, every = 1 },
    ]";
    let expected =
        [(0.1, true, 7), (0.2, true, 8), (0.3, true, 9), (0.3, false, 1), (1.3, false, 2)];
    let expected = expected.map(|(at_s, plays, key)| (at_s, plays, Some(key)));
    assert_eq!(calls(&with_cast(steps).unwrap()), expected);
}

#[test]
fn steps_after_the_end_are_dropped_however_many() {
    let steps = "step = [
        { at = 1, play = 'news', repeat = 1e15, every = 2 },
        { at = 5, play = 'news', repeat = 1e15, every = 0 },
    ]";
    assert_eq!(calls(&with_cast(steps).unwrap()), [(1.0, true, None), (3.0, true, None)]);
}

#[test]
fn each_mistake_in_a_step_has_its_line_and_cause() {
    let mistakes = [
        ("play = 'shto', on = 'Ann'", "unknown cue `shto` did you mean `shot`?"),
        ("play = 'shot', on = 'truk'", "unknown emitter `truk` did you mean `truck`?"),
        ("play = 'news', by = ['ann']", "unknown player `ann` did you mean `Ann`?"),
        ("play = 'shot', on = 'Lobby'", "`Lobby` has no `position`"),
        ("play = 'shot'", "cue `shot` is spatial"),
        ("stop = 'shot'", "cue `shot` is spatial"),
        ("play = 'throw'", "cue `throw` is local"),
        ("play = 'news', position = [0, 0, 0]", "cue `news` is global"),
        ("play = 'shot', on = 'Ann', position = [0, 0, 0]", "not both"),
        ("play = 'shot', position = [2e9, 0, 0]", "million kilometres"),
        ("play = 'news', by = []", "must list"),
        ("play = 'news', by = ['Ann', 'Ann']", "twice"),
        ("play = 'news', stop = 'news'", "cannot both `play` and `stop`"),
        ("play = 'news', over = 1", "`over` is not for a `play` step"),
        ("play = 'news', repeat = 2", "needs `every`"),
        ("play = 'news', every = 2", "needs `repeat`"),
        ("play = 'news', repeat = 0", "1 or more"),
        ("play = 'news', repeat = 2000001, every = 0", "too many steps"),
        ("play = 'news', repeat = 2, every = 1, key = 18446744073709551615", "too large"),
        ("paly = 'news'", "did you mean `play`?"),
        ("on = 'Ann'", "does nothing"),
        ("stall = 'Ann', over = -1", "0 seconds or more"),
        ("give = 'truck'", "`to` is missing"),
        ("spawn = 'truck', position = [0, 0, 0]", "`truck` already exists at 1 s"),
        ("despawn = 'truck' }, { at = 2, give = 'truck', to = 'Ann'", "does not exist at 2 s"),
    ];
    for (step, cause) in mistakes {
        let scenario = with_cast(&format!("step = [{{ at = 1, {step} }}]"));
        assert_refused(scenario, "scenario.toml", 4, cause);
    }
}

#[test]
fn each_other_mistake_has_its_line_and_cause() {
    let mistakes = [
        ("network.loss = 5", "`loss` must be from 0 to 1"),
        ("host = 'H'", "unknown player `H`"),
        ("step = [{ at = -1, play = 'news' }]", "0 seconds or more"),
        ("player = [{ name = 'A' }, { name = 'A' }]", "declared twice"),
        ("player = [{ name = 'A' }, { name = 'a' }]", "only by case"),
        ("player = [{ name = 'Server' }]", "means the server"),
        ("player = [{ name = 'a/b' }]", "WAV file"),
        ("player = [{ name = '..' }]", "WAV file"),
        ("player = [{ name = 'com1' }]", "Windows"),
        ("player = [{ name = 'A', yaw = 3 }]", "needs a `position`"),
        ("player = [{ name = 'A', join = 2, leave = 1 }]", "later than `join`"),
        ("host = 'A'\nplayer = [{ name = 'A', leave = 1 }]", "runs the server"),
        ("emitter = [{ name = 'A', position = [0, 0, 0] }]\nplayer.name = 'A'", "already"),
        ("expect = [{ player = 'A', cue = 'nwes' }]\nplayer.name = 'A'", "`news`?"),
        ("recording.events = 'gone.csv'", "gone.csv: no such file"),
    ];
    for (text, cause) in mistakes {
        assert_refused(read(&format!("{HEAD}{text}"), &[]), "scenario.toml", 4, cause);
    }
}

#[test]
fn one_past_each_limit_is_refused() {
    assert!(read(&HEAD.replace('4', "10800"), &[]).is_ok());
    assert_refused(read(&HEAD.replace('4', "10801"), &[]), "scenario.toml", 3, "at most 10800");
    let crowd: String = (0..=1024).map(|n| format!("[[player]]\nname = 'p{n}'\n")).collect();
    let scenario = read(&format!("{HEAD}{crowd}"), &[]);
    assert_refused(scenario, "scenario.toml", 2053, "`p1024` is one too many");
}

#[test]
fn a_fault_in_the_bank_is_reported_in_the_bank() {
    assert_refused(read(HEAD, &[("bank.toml", "format = 1\ncues = 1")]), "bank.toml", 2, "`cue`?");
}
