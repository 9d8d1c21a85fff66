use std::io::{Cursor, Read, Seek, SeekFrom};

use super::super::package::Package;
use super::super::read_alone;
use super::packages::*;
use super::{ACTOR, Project, print};
use crate::code::MAX_DEPTH;

fn read_bytes(bytes: &[u8]) -> Project {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Door.uasset"), bytes).unwrap();
    Project::read(folder.path())
}

fn door(steps: impl IntoIterator<Item = Node>) -> Asset {
    Asset::blueprint("/Game/Door", ACTOR).event(event("Go").then(steps))
}

fn printed(project: &Project) -> Vec<String> {
    project.assets.classes[0].functions.iter().map(print::function).collect()
}

/// Between them, they have most kinds of value and of node.
fn samples() -> Vec<Vec<u8>> {
    let each = standard_macro("ForEachLoop").label("each").with("Array", get("All"));
    let play =
        play_at_location("/Game/S").label("play").with("Location", output("each", "Array Element"));
    let gate =
        branch(and(call("IsMine"), not(get("Quiet"))), [play], [use_macro("Twice"), goto("play")]);
    let pick = node("SwitchInteger")
        .with("Selection", call("Roll"))
        .on("0", [set("N", 1.0)])
        .on("Default", [cast(ACTOR, get("Who"))]);
    let assets = [
        door([each.on("LoopBody", [gate])])
            .define_macro("Twice", [node("Knot"), goto("exit").entered_by("then")])
            .function("Pick", [pick])
            .variable("Who", ACTOR, [])
            .component(
                "Voice",
                "/Script/Engine.AudioComponent",
                [("Sound", Value::soft("/Game/S"))],
            ),
        Asset::burst_notify("/Game/Cue", "A.B", "/Game/S", Placement::Attached),
        Asset::data_table("/Game/Table").row(
            "A",
            [("Map", Value::Map(vec![(Value::tag("A"), Value::Tags(vec!["B".into()]))]))],
        ),
        Asset::new("/Game/Map", "/Script/Engine.World").part(
            "Wind",
            ACTOR,
            [("Sound", Value::sound("/Game/S"))],
        ),
        Asset::redirector("/Game/Old", Value::sound("/Game/S")),
    ];
    assets.iter().flat_map(|asset| Layout::ALL.map(|layout| asset.bytes(layout))).collect()
}

#[test]
fn package_that_cannot_be_read_is_listed_with_the_reason() {
    let good = door([]).bytes(Layout::Ue5_4);
    let patched = |offset: usize, patch: &[u8]| {
        let mut bytes = good.clone();
        bytes[offset..][..patch.len()].copy_from_slice(patch);
        bytes
    };
    let flags = good.windows(5).position(|window| window == b"None\0").unwrap() + 5;
    for (bytes, reason) in [
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "large-file pointer"),
        (Vec::new(), "not an Unreal package"),
        (patched(12, &[0; 8]), "package saved without a version"),
        (patched(16, &1018_i32.to_le_bytes()), "unknown package version (-8, 522, 1018)"),
        (patched(flags, &[0, 0, 0, 0x80]), "cooked package, which has lost its editor data"),
        (good[..good.len() - 1].to_vec(), "package is cut short or damaged"),
    ] {
        let project = read_bytes(&bytes);
        assert_eq!(project.unread(), [reason]);
        assert!(project.assets.classes.is_empty());
    }
}

#[test]
fn unreadable_graph_still_lists_its_plays_and_spares_the_other_graphs() {
    let marked = play_2d("/Game/S").with("Mark", Value::name("MARK"));
    let mut bytes = door([marked]).function("Other", []).bytes(Layout::Ue4_27);
    let mark = bytes.windows(4).position(|window| window == b"MARK").unwrap();
    bytes[mark - 4..mark].copy_from_slice(&i32::MAX.to_le_bytes());
    let project = read_bytes(&bytes);
    assert_eq!(project.unread(), ["package has an unreadable graph"]);
    assert_eq!(
        printed(&project),
        ["Other() {}", "unread unread() {GameplayStatics.PlaySound2D()}"]
    );
}

#[test]
fn values_nested_past_the_limit_are_refused() {
    let nested = |depth| {
        let value =
            (0..depth).fold(Value::Int(0), |inner, _| Value::record("Box", [("In", inner)]));
        read_bytes(&door([]).set("Deep", value).bytes(Layout::Ue5_4)).unread()
    };
    assert_eq!(nested(48), [""; 0]);
    assert_eq!(nested(49), ["package has more than 48 levels of nested values"]);
}

#[test]
fn shared_nodes_do_not_multiply() {
    // Written out in full, each of these would double sixty times.
    let mut blueprint =
        door([goto("fork0")]).event(get("X").label("and60")).event(call("End").label("fork60"));
    for index in 0..60 {
        let (operand, next) = (
            output(&format!("and{}", index + 1), "ReturnValue"),
            goto(&format!("fork{}", index + 1)),
        );
        blueprint =
            blueprint.event(and(operand.clone(), operand).label(&format!("and{index}"))).event(
                branch(output("and0", "ReturnValue"), [next.clone()], [next])
                    .label(&format!("fork{index}")),
            );
    }
    let project = read_bytes(&blueprint.bytes(Layout::Ue5_4));
    assert_eq!(project.unread(), [""; 0]);
    assert_eq!(printed(&project).concat().matches("this.End()").count(), 1);
}

#[test]
fn deep_graph_is_split_and_loses_nothing() {
    let gates = (0..2 * MAX_DEPTH).map(|_| node("IfThenElse").with("Condition", get("On")));
    let project = read_bytes(&door(gates.chain([call("End")])).bytes(Layout::Ue5_4));
    let functions = printed(&project);
    assert!(functions.iter().all(|function| function.matches('{').count() < MAX_DEPTH / 2));
    assert_eq!(functions.concat().matches("if this.On").count(), 2 * MAX_DEPTH);
    assert!(functions.concat().contains("this.End()"));
}

#[test]
fn macro_that_multiplies_itself_is_refused() {
    let bomb =
        door([use_macro("M")]).define_macro("M", [use_macro("M"), use_macro("M"), use_macro("M")]);
    let project = read_bytes(&bomb.bytes(Layout::Ue5_4));
    assert_eq!(project.unread(), ["package has more than 100000 nodes in a graph and its macros"]);
}

#[test]
fn blueprints_that_extend_each_other_are_still_read() {
    let cycle = [Asset::blueprint("/Game/A", "/Game/B"), Asset::blueprint("/Game/B", "/Game/A")];
    for project in Project::in_each_layout(&cycle) {
        assert_eq!((project.assets.classes.len(), project.assets.scenes.len()), (2, 2));
    }
}

#[test]
fn samples_of_a_sound_are_not_read() {
    struct Counted<'a>(Cursor<Vec<u8>>, &'a mut usize);
    impl Read for Counted<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(buffer).inspect(|count| *self.1 += count)
        }
    }
    impl Seek for Counted<'_> {
        fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
            self.0.seek(to)
        }
    }
    let mut bytes = Asset::sound("/Game/Song", None).bytes(Layout::Ue5_4);
    bytes.resize(1 << 20, 0);
    let mut count = 0;
    let properties =
        Package::open(Counted(Cursor::new(bytes), &mut count)).unwrap().properties(0).unwrap();
    assert_eq!(properties[0].0, "NumChannels");
    assert!(count <= 16 << 10, "{count} bytes were read");
}

#[test]
fn mutated_packages_are_read_or_refused_without_a_panic() {
    let (mut read, mut refused) = (0, 0);
    for (seed, sample) in (1..).zip(samples()) {
        assert!(read_alone(&sample), "sample {seed}");
        let mut state: u64 = seed;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for round in 0..400 {
            let mut bytes = sample.clone();
            for _ in 0..=below(3) {
                let at = below(bytes.len());
                bytes[at] = [0, 1, 255, bytes[at].wrapping_add(1), below(256) as u8][below(5)];
            }
            let whole = std::panic::catch_unwind(|| read_alone(&bytes));
            *if whole.unwrap_or_else(|_| panic!("seed {seed}, round {round}")) {
                &mut read
            } else {
                &mut refused
            } += 1;
        }
    }
    assert!(read > 500 && refused > 500, "{read} were read and {refused} refused");
}

/// `scripts/fuzz` starts from these.
#[test]
#[ignore = "writes the fuzzer's first inputs to the folder in FUZZ_SEEDS"]
fn write_fuzz_seeds() {
    let Some(folder) = std::env::var_os("FUZZ_SEEDS") else { return };
    for (index, sample) in samples().iter().enumerate() {
        std::fs::write(std::path::Path::new(&folder).join(format!("seed-{index}")), sample)
            .unwrap();
    }
}
