//! Recorded matches, and the spreadsheets that hold them.

use cuecast_assets::Error;
use cuecast_shared::{CueId, WorldId};

use super::{assert_refused, read};
use crate::scenario::*;

const SCENARIO: &str = "format = 1\nbank = 'bank.toml'\nduration = 4
recording = { positions = 'positions.csv', events = 'events.csv' }\n";
const POSITIONS: &str =
    "time_s,player,team,x,y,z,yaw\n0,p10,red,1.5,2,3,90\n0.5,p10,red,2.125,2,3,80\n";
const EVENTS: &str = "time_s,player,kind,x,y,z\n";

fn recorded(more: &str, positions: &str, events: &str) -> Result<Plan, Error> {
    read(&format!("{SCENARIO}{more}"), &[("positions.csv", positions), ("events.csv", events)])
}

#[test]
fn event_rows_become_the_servers_calls_and_place_their_players() {
    let rows = "3,,news,,,\n1,p2,throw,4,5,6\n2,,shot,7,8,9\n9,,news,,,\n";
    let scenario = recorded("", POSITIONS, &format!("{EVENTS}{rows}")).unwrap();
    let play = |at_s, cue, target, place| {
        let (cue, by) = (CueId::of(cue), [Caller::Server].into());
        Step {
            at_s,
            action: Action::Play(Call { cue, target, by, key: None, place, extras: None }),
        }
    };
    let steps = [
        play(1.0, "throw", Target::Emitter("p2".into()), Some([4.0, 5.0, 6.0])),
        play(2.0, "shot", Target::Position([7.0, 8.0, 9.0]), None),
        play(3.0, "news", Target::None, None),
    ];
    assert_eq!(scenario.steps, steps);
    let [only_heard, seen] = &scenario.players[..] else { panic!("{:?}", scenario.players) };
    assert_eq!((&*only_heard.name, &*seen.name, seen.team.is_some()), ("p2", "p10", true));
    let placement = Placement { position: [4.0, 5.0, 6.0], yaw_degrees: 0.0 };
    assert_eq!(only_heard.track.as_ref().unwrap().keys(), [TrackKey { time_s: 1.0, placement }]);
    let first = Placement { position: [1.5, 2.0, 3.0], yaw_degrees: 90.0 };
    assert_eq!(seen.track.as_ref().unwrap().keys()[0].placement, first);
}

#[test]
fn the_scenario_can_describe_and_use_a_recorded_player() {
    let more = "host = 'p10'\nplayer = [{ name = 'p10', world = 'nether' }]
        step = [{ at = 1, play = 'shot', on = 'p10' }]";
    let scenario = recorded(more, POSITIONS, EVENTS).unwrap();
    assert_eq!((scenario.players.len(), scenario.players[0].world), (1, WorldId(1)));
    assert!(scenario.players[0].track.is_some());

    let moved = "step = [{ at = 1, move = 'p10', position = [0, 0, 0] }]";
    assert_refused(recorded(moved, POSITIONS, EVENTS), "scenario.toml", 5, "by the recording");
}

#[test]
fn every_way_of_saving_a_sheet_reads_the_same() {
    let european = POSITIONS.replace(',', ";").replace('.', ",");
    let sheets = [
        format!("\u{feff}{}", POSITIONS.replace('\n', "\r\n")),
        format!("sep=;\n{european}"),
        format!("sep=:\n{}", POSITIONS.replace(',', ":")),
        european.replace(';', "\t"),
        european.clone(),
        format!("\"{}\"", european.trim_end().replace(';', "\",\"").replace('\n', "\"\n\"")),
        POSITIONS.replace(',', " , ").replace("p10", "\"p10\""),
        POSITIONS.replace('\n', "\n\n,,,,,,\n  \n"),
        format!("\"Final; 12\"\" map\",,\nplayer,Ann\n\n{POSITIONS}"),
        format!("{POSITIONS}{POSITIONS}"),
        POSITIONS.replace("0\n", "0,\n"),
        "Note,YAW, Z ,Y,X,Team,Player,Time (s)
\"a, b\nc\",80,3,2,2.125,red,p10,0.5
,90,3,2,1.5,,p10,0"
            .to_owned(),
    ];
    let plain = recorded("", POSITIONS, EVENTS).unwrap().players;
    for sheet in sheets {
        let scenario = recorded("", &sheet, EVENTS).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(scenario.players, plain, "{sheet}");
    }
}

#[test]
fn each_mistake_in_a_row_has_its_line_and_cause() {
    let positions = [
        ("1,p10,red,one,2,3,0", "`x` needs a number, not `one`"),
        ("1,p10,red,NaN,2,3,0", "`x` needs a number"),
        ("1,p10,red,\"1,234\",2,3,0", "write `1234` or `1,2340`"),
        ("1,p10,red,1,5,2,3,0", "8 cells, and the header has 7"),
        ("1,p10,red,1,2", "`z` is empty"),
        ("1,,red,1,2,3,0", "`player` is empty"),
        ("-1,p10,red,1,2,3,0", "0 seconds or more"),
        ("1,p10,blue,1,2,3,0", "`team` changes"),
        ("1,P10,red,1,2,3,0", "only by case"),
        ("0,p10,red,9,2,3,90", "line 2 gives `p10` another pose"),
        ("1,p10,\"red,1,2,3,0\n2,p10,red,1,2,3,0", "never closed"),
    ];
    for (row, cause) in positions {
        let scenario = recorded("", &format!("{POSITIONS}\n{row}"), EVENTS);
        assert_refused(scenario, "positions.csv", 5, cause);
    }
    let events = [
        ("1,p10,shto,1,2,3", "did you mean `shot`?"),
        ("1,,throw,1,2,3", "cue `throw` is local"),
        ("1,,shot,,,", "`x` is empty"),
    ];
    for (row, cause) in events {
        assert_refused(recorded("", POSITIONS, &format!("{EVENTS}{row}")), "events.csv", 2, cause);
    }
}

#[test]
fn a_faulty_header_names_its_column() {
    let headers = [
        ("Title\ntime_s;player;knid;x;y;z", 2, "no `kind` column"),
        ("time_s,player,kind,x,y,z,X", 1, "two `x` columns"),
        ("1,p10,shot,1,2,3", 1, "no header row"),
        ("", 1, "no header row"),
    ];
    for (events, line, cause) in headers {
        assert_refused(recorded("", POSITIONS, events), "events.csv", line, cause);
    }
}
