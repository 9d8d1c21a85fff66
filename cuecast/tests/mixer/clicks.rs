//! Everything that a game can change while a sound plays, changed without a click.

use cuecast::{Call, Change, DynamicRange, Emitter, EmitterId, Group, Pose, Settings, Spatial};

use crate::rig::*;

const HZ: f64 = 203.0;
const SOURCE: EmitterId = EmitterId(1);
/// A step of 1% of the tone's amplitude. Cutting the tone off would give up to a hundred times this.
const CLICK: f32 = LEVEL / 100.0;

type Act = fn(&mut Rig, Call<Spatial>);

fn set(rig: &mut Rig, change: fn(&mut Settings)) {
    let mut settings = rig.audio.settings();
    change(&mut settings);
    rig.audio.set_settings(settings);
}

fn control(rig: &mut Rig, name: &str, value: f32) {
    rig.audio.set_control(rig.bank.control(name).unwrap(), value, 0.0);
}

const ACTS: &[(&str, Act)] = &[
    ("pause", |rig, call| _ = rig.audio.change(call, Change::Pause)),
    ("resume", |rig, call| _ = rig.audio.change(call, Change::Resume)),
    ("seek", |rig, call| _ = rig.audio.change(call, Change::Seek(0.4012))),
    ("seek to the start", |rig, call| _ = rig.audio.change(call, Change::Seek(0.0))),
    ("volume down", |rig, call| _ = rig.audio.change(call, Change::VolumeDb(-40.0))),
    ("volume up at once", |rig, call| {
        _ = rig.audio.change(call.fade_s(1e-6), Change::VolumeDb(0.0))
    }),
    ("pitch", |rig, call| _ = rig.audio.change(call, Change::Pitch(1.5))),
    ("pitch back", |rig, call| _ = rig.audio.change(call, Change::Pitch(1.0))),
    ("game pause", |rig, _| _ = rig.audio.set_time_scale(0.0)),
    ("slow motion", |rig, _| _ = rig.audio.set_time_scale(0.5)),
    ("full speed", |rig, _| _ = rig.audio.set_time_scale(1.0)),
    ("move", |rig, _| _ = rig.audio.move_emitter(SOURCE, [-2, 0, 0])),
    ("teleport", |rig, _| _ = rig.audio.teleport_emitter(SOURCE, [2, 1, 1])),
    ("turn", |rig, _| rig.listen_from(Pose::at([0, 0, 0]).with_rotation([0.0, 1.0, 0.0, 0.0]))),
    ("listener leaves", |rig, _| rig.listen_from(Pose::at([500, 0, 0]))),
    ("listener returns", |rig, _| rig.listen_from(Pose::at([0, 0, 0]))),
    ("no listener", |rig, _| _ = rig.audio.set_listeners(rig.audio.player().unwrap(), &[])),
    ("two listeners", |rig, _| {
        let ears = [Pose::at([0, 0, 0]), Pose::at([20, 0, 0])];
        rig.audio.set_listeners(rig.audio.player().unwrap(), &ears);
    }),
    ("the other listener", |rig, _| _ = rig.audio.teleport_emitter(SOURCE, [18, 0, 0])),
    ("group off", |rig, _| _ = rig.audio.set_volume_db(Group::Effects, f32::NEG_INFINITY)),
    ("group on", |rig, _| _ = rig.audio.set_volume_db(Group::Effects, 0.0)),
    ("control off", |rig, _| control(rig, "world", 0.0)),
    ("control on", |rig, _| control(rig, "world", 1.0)),
    ("cutoff shut", |rig, _| control(rig, "muffle", 0.005)),
    ("cutoff open", |rig, _| control(rig, "muffle", 1.0)),
    ("slider off", |rig, _| set(rig, |it| it.volumes.effects = 0.0)),
    ("slider on", |rig, _| set(rig, |it| it.volumes.effects = 1.0)),
    ("night", |rig, _| set(rig, |it| it.dynamic_range = DynamicRange::Night)),
    ("wide", |rig, _| set(rig, |it| it.dynamic_range = DynamicRange::Wide)),
    ("as mixed", |rig, _| set(rig, |it| it.dynamic_range = DynamicRange::AsMixed)),
    ("headphones", |rig, _| set(rig, |it| it.headphones ^= true)),
    ("headphones back", |rig, _| set(rig, |it| it.headphones ^= true)),
    ("head size", |rig, _| set(rig, |it| it.head.size = 1.5)),
    ("treble", |rig, _| set(rig, |it| it.head.treble_db = 12.0)),
    ("crowd", |rig, _| set(rig, |it| it.head.own_filters = 0)),
    ("strength", |rig, _| set(rig, |it| it.head.strength = 0.3)),
    ("ear delay", |rig, _| set(rig, |it| it.head.ear_delay = true)),
    ("own filters", |rig, _| set(rig, |it| it.head = Default::default())),
    ("another bank", |rig, _| {
        rig.audio.add_bank(&load("group.effects = { volume_db = -20 }").unwrap());
    }),
    ("stop at once", |rig, call| _ = rig.audio.stop(call.fade_s(1e-6))),
];

#[test]
fn what_changes_during_play_does_not_click() {
    let mut clicks = Vec::new();
    for (stream, headphones) in [(false, false), (false, true), (true, false)] {
        let mut rig = Rig::new(&format!(
            "control.muffle = {{ cutoff = ['effects'] }}
             cue.hum = {{ kind = 'spatial', sounds = '{HZ}.wav', loop = true, stream = {stream} }}"
        ));
        let mut settings = rig.audio.settings();
        settings.headphones = headphones;
        rig.audio.set_settings(settings);
        rig.audio.spawn(SOURCE, Emitter::at([2, 0, -1]));
        let call = rig.bank.spatial("hum").unwrap().on(SOURCE);
        rig.audio.play(call.clone());
        let mut before = rig.settle();
        for &(name, act) in ACTS {
            act(&mut rig, call.clone());
            let after = rig.run(0.31);
            assert!(before.0 != after.0 && before.peak().max(after.peak()) > 0.01, "{name}");
            let last_two = before.0[0].len() - 2;
            let seam =
                Heard([0, 1].map(|ear| [&before.0[ear][last_two..], &after.0[ear]].concat()));
            let roughness = seam.roughness(HZ);
            clicks.extend((roughness > CLICK).then_some((name, stream, headphones, roughness)));
            before = after;
        }
        assert_eq!(rig.settle().peak(), 0.0);
    }
    assert_eq!(clicks, []);
}
