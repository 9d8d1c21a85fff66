//! What each player hears, from their mixer's samples and their machine's trace.

use cuecast::level::Landmark;
use cuecast_demo_game::game::{Action, Callout, Event, Input, Weapon};
use cuecast_demo_game::net::Pilot;
use cuecast_demo_game::recorder::OUTPUT;
use glam::{Vec2, vec2};

use crate::rig::{BLUE, Heard, PERFECT, POOR, RED, RED_2, Rig, SOUNDS};

/// In the open, with the second to the right of the first.
const SIDE_BY_SIDE: [Vec2; 2] = [vec2(14.0, -3.0), vec2(22.0, -3.0)];

fn fire(aim: Vec2) -> Input {
    Input { fire: true, aim, ..Input::default() }
}

fn is_on_the_left(heard: &Heard) -> bool {
    let [left, right] = heard.energy();
    left > 2.0 * right && !heard.is_silent()
}

#[test]
fn own_shots_are_heard_at_once_first_person_and_the_same_over_any_link() {
    let [perfect, poor] = [PERFECT, POOR].map(|conditions| {
        let mut rig = Rig::new(conditions, &SIDE_BY_SIDE);
        let pulled_s = rig.now_s();
        let mut heard = rig.act(RED, fire(Vec2::Y), 2.0, 4.0);
        let rounds = usize::from(Weapon::Rifle.magazine() - rig.player(RED).rounds[0]);

        let own = heard[&RED].plays("rifle_fire");
        assert_eq!((own.len(), rounds), (18, 18));
        assert!(own.iter().all(|shot| shot.first_person) && heard[&RED].is_flat());
        assert!((own[0].at_s - pulled_s).abs() < 0.002, "{own:?} after {pulled_s}");

        let others = heard[&BLUE].plays("rifle_fire");
        assert_eq!(others.len(), rounds);
        assert!(others.iter().all(|shot| shot.position == Some(SIDE_BY_SIDE[0])));
        assert!(is_on_the_left(&heard[&BLUE]));
        heard.remove(&RED).unwrap().samples
    });
    let difference = perfect.iter().zip(&poor).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(difference < 1e-3, "the link changed the shooter's sound by {difference}");
}

#[test]
fn a_respawning_players_equip_is_placed_and_is_not_heard_at_the_origin() {
    for conditions in [PERFECT, POOR] {
        // The blue player dies beside the first red, and comes back to the right of the second.
        let mut rig = Rig::new(conditions, &[Vec2::ZERO, vec2(3.0, 0.0), vec2(22.0, 0.0)]);
        (rig.player(BLUE).health, rig.player(BLUE).unhurt_ticks) = (0.0, 0);
        let heard = rig.idle(4.5);
        let spawn = rig.player(BLUE).position;

        assert!(heard[&RED].is_silent());
        let near = heard[&RED_2].plays("rifle_equip");
        assert!(matches!(near[..], [equip] if equip.position == Some(spawn)), "{near:?}");
        let [left, right] = heard[&RED_2].energy();
        assert!(right > 1.5 * left && left > 0.0, "{left} and {right}");
        assert!(matches!(heard[&BLUE].plays("rifle_equip")[..], [equip] if equip.first_person));
    }
}

#[test]
fn a_host_hears_a_guests_throw_from_where_they_stand_and_its_own_once() {
    let mut rig = Rig::hosted(POOR, &[SIDE_BY_SIDE[1], SIDE_BY_SIDE[0]]);
    let throw = Input { throw: true, aim: vec2(-15.0, 0.0), ..Input::default() };
    let heard = rig.act(BLUE, throw, 0.0, 0.6);
    assert!(matches!(heard[&RED].plays("throw")[..], [it] if !it.first_person));
    assert!(is_on_the_left(&heard[&RED]));
    assert!(matches!(heard[&BLUE].plays("throw")[..], [it] if it.first_person));

    let heard = rig.act(RED, Input { aim: vec2(0.0, 15.0), ..throw }, 0.0, 2.5);
    assert!(matches!(heard[&RED].plays("throw")[..], [it] if it.first_person));
    assert!(matches!(heard[&BLUE].plays("throw")[..], [it] if !it.first_person));
    assert!(heard.values().all(|it| it.plays("explosion").len() == 2));
}

#[test]
fn the_radio_reaches_a_far_teammate_and_not_a_near_enemy() {
    for conditions in [PERFECT, POOR] {
        let mut rig = Rig::new(conditions, &[vec2(4.0, 0.0), vec2(6.0, 0.0), vec2(32.0, 19.0)]);
        let call = Input { radio: Some(Callout::Help), ..Input::default() };
        let heard = rig.act(RED, call, 0.0, 2.5);
        let captions = |it: &Heard| {
            let is_call =
                |event: &&Event| matches!(event, Event::Acted { action: Action::Radio(_), .. });
            it.events.iter().filter(is_call).count()
        };
        for red in [&heard[&RED], &heard[&RED_2]] {
            assert_eq!((red.plays("radio_help").len(), captions(red)), (1, 1));
            assert!(red.is_flat());
        }
        assert!(heard[&BLUE].is_silent() && captions(&heard[&BLUE]) == 0);
    }
}

#[test]
fn the_engine_goes_with_the_jeep_when_it_changes_hands() {
    for conditions in [PERFECT, POOR] {
        let mut rig = Rig::new(conditions, &[vec2(22.0, -3.0), vec2(22.0, -4.5)]);
        rig.world().jeep.position = vec2(19.5, -3.5);
        rig.idle(1.0);
        let board = Input { board: true, ..Input::default() };
        for (driver, bystander) in [(RED, BLUE), (BLUE, RED)] {
            let handover = rig.act(driver, board, 0.0, 1.5);
            assert_eq!(rig.world().jeep.driver, Some(driver));
            let inside = handover[&driver].plays("engine");
            assert!(matches!(inside[..], [it] if it.first_person), "{inside:?}");

            rig.player(bystander).position = vec2(24.0, -3.5);
            rig.idle(1.0);
            let heard = rig.idle(1.0);
            assert!(heard[&driver].is_flat(), "the driver still hears it from outside");
            assert!(is_on_the_left(&heard[&bystander]), "the bystander hears it from inside");
            rig.player(bystander).position = vec2(22.0, -3.5);
            rig.idle(0.5);
        }
    }
}

#[test]
fn the_engine_revs_for_its_driver_by_an_octave_at_full_speed() {
    let mut rig = Rig::new(POOR, &[vec2(-30.0, 19.0)]);
    rig.act(RED, Input { board: true, ..Input::default() }, 0.0, 2.0);
    let idling = rig.idle(0.5);
    rig.world().jeep.heading = Vec2::X;
    let drive = Input { travel: Vec2::X, ..Input::default() };
    rig.act(RED, drive, 2.5, 2.5);
    let racing = rig.act(RED, drive, 0.5, 0.5);
    let [idling, racing] = [&idling[&RED], &racing[&RED]];
    let crossings = |it: &Heard| {
        let left: Vec<f32> = it.samples.iter().copied().step_by(2).collect();
        left.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f32
    };
    let ratio = crossings(racing) / crossings(idling);
    assert!((1.8..2.2).contains(&ratio), "the pitch rose {ratio} times");
}

#[test]
fn the_shield_alarm_and_the_hit_marker_are_private_and_the_alarm_ends() {
    let mut rig = Rig::new(POOR, &SIDE_BY_SIDE);
    let fight = rig.act(RED, fire(Vec2::X), 0.6, 2.0);
    assert_eq!(rig.player(BLUE).shield, 0.0);
    let counts = |cue| [RED, BLUE].map(|player| fight[&player].plays(cue).len());
    assert_eq!(counts("hit_marker"), [6, 0]);
    assert_eq!(counts("shield_alarm"), [0, 1]);
    assert_eq!(counts("shield_break"), [1, 1]);

    let waiting = rig.idle(1.0);
    assert!(waiting[&BLUE].is_flat() && waiting[&RED].is_silent());
    assert_eq!(rig.idle(3.0)[&BLUE].plays("shield_charge").len(), 1);
    assert!(rig.idle(1.0)[&BLUE].is_silent());
}

#[test]
fn footsteps_are_heard_near_by_and_never_sent() {
    let mut rig = Rig::new(POOR, &[SIDE_BY_SIDE[0], SIDE_BY_SIDE[1], vec2(3.0, -19.0)]);
    let sent = |rig: &mut Rig| rig.session.server().unwrap().audio.inspect().counters().sent;
    let before = sent(&mut rig);
    let heard = rig.act(RED, Input { travel: Vec2::Y, ..Input::default() }, 1.0, 2.0);
    assert_eq!([RED, BLUE].map(|player| heard[&player].plays("footstep").len()), [3, 3]);
    assert!(is_on_the_left(&heard[&BLUE]) && heard[&RED_2].is_silent());
    assert_eq!(sent(&mut rig), before);
}

#[test]
fn borrowed_ears_hear_a_far_players_weapon_first_person() {
    let mut rig = Rig::new(POOR, &[Vec2::ZERO, vec2(30.0, 0.0)]);
    let mut draw = |weapon, ears| {
        let drawn = |tick| Input { weapon: (tick == 60).then_some(weapon), ..Input::default() };
        let listen = Input { ears, ..Input::default() };
        rig.run(3.0, |tick| vec![(RED, listen), (BLUE, drawn(tick))]).remove(&RED).unwrap()
    };
    let borrowed = draw(Weapon::Shotgun, Some(BLUE));
    assert!(matches!(borrowed.plays("shotgun_equip")[..], [it] if it.first_person));
    assert!(borrowed.is_flat());
    assert!(draw(Weapon::Rifle, None).is_silent());
}

#[test]
fn a_late_joiner_comes_in_part_way_through_the_music() {
    let mut rig = Rig::new(POOR, &[Vec2::ZERO]);
    let late = rig.session.add_player(Pilot::Human, OUTPUT).unwrap();
    let heard = rig.idle(2.0);
    let [music] = heard[&late].plays("music")[..] else { panic!("not one play of the music") };
    // It began with the round, and every machine plays it a fifth of a second behind the server.
    assert!((music.at_s - music.offset_s - 0.2).abs() < 0.05, "{music:?}");
    assert!(heard[&late].plays("fight").is_empty());
}

#[test]
fn the_generator_is_sent_only_while_its_door_is_open_and_is_heard_from_the_door() {
    // Well within its range, behind its room's wall.
    let mut rig = Rig::new(PERFECT, &[vec2(-11.0, -18.0), vec2(20.0, -3.0)]);
    assert!(rig.idle(1.0)[&RED].is_silent());

    rig.player(RED).position = vec2(-21.5, -4.0);
    rig.player(BLUE).position = vec2(-16.0, -5.0);
    assert_eq!(rig.idle(2.5)[&RED].plays("generator").len(), 1);
    let [left, right] = rig.idle(1.0)[&RED].energy();
    assert!(right > 1.5 * left && left > 0.0, "{left} and {right}");
    let routes: Vec<_> = rig.session.machine(RED).audio.inspect().routes().collect();
    let door = Landmark::Portal { name: "generator front door".into(), open: 1.0 };
    assert!(routes.iter().any(|(cue, it)| *cue == "generator" && it.past.contains(&door)));
}

#[test]
fn a_near_miss_whizzes_past_an_enemy_who_is_shown_where_the_shot_came_from() {
    let mut rig = Rig::new(POOR, &SIDE_BY_SIDE);
    let heard = rig.act(RED, fire(vec2(8.0, 1.5)), 0.0, 1.0);
    assert_eq!([RED, BLUE].map(|player| heard[&player].plays("whiz").len()), [0, 1]);
    let shown = rig.session.machine(BLUE).audio.inspect().subtitles();
    assert!(
        matches!(&shown[..], [it] if it.text == "Gunfire" && it.bearing_deg.unwrap() < -80.0),
        "{shown:?}"
    );
}

#[test]
fn gunfire_raises_the_music_and_a_lead_is_announced_in_words() {
    let mut rig = Rig::new(POOR, &SIDE_BY_SIDE);
    let intensity = SOUNDS.bank.signal("intensity").unwrap();
    rig.player(BLUE).shield = 0.0;
    rig.act(RED, fire(Vec2::X), 1.5, 1.6);
    let audio = rig.session.machine(BLUE).audio.inspect();
    assert!(audio.signal(None, intensity).unwrap() > 0.1);
    assert!(audio.subtitles().iter().any(|it| it.text == "Red leads"), "{:?}", audio.subtitles());
}

#[test]
fn the_wood_is_heard_by_the_north_fence() {
    let mut rig = Rig::new(PERFECT, &[vec2(14.0, 3.0)]);
    rig.session
        .machine(RED)
        .audio
        .inspect()
        .set_volume_db(SOUNDS.bank.group("outdoors").unwrap(), 0.0);
    let field = rig.idle(3.0).remove(&RED).unwrap();
    assert!(field.is_flat(), "there is only the wind");
    rig.player(RED).position = vec2(14.0, -19.0);
    let fence = rig.idle(3.0).remove(&RED).unwrap();
    assert!(fence.plays("leaves").len() >= 3 && !fence.is_flat());
}
