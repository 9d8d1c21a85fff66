//! The repository's example scenarios.

use std::path::Path;

use cuecast::{Bank, Sound};
use cuecast_sim::{Run, Scenario};

#[test]
fn each_meets_its_expectations_and_is_neither_silent_nor_clipped() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    for name in ["footsteps", "forest", "music", "speech", "vehicle", "weapons"] {
        let scenario = Scenario::load(examples.join(name).join("scenario.toml"));
        let (scenario, out) =
            (scenario.unwrap_or_else(|it| panic!("{it}")), tempfile::tempdir().unwrap());
        let summary = scenario.run(&Run::new().out(out.path()), |_| {}).unwrap();
        assert!(
            summary.expectations > 0 && summary.failures.is_empty(),
            "{name}: {:?}",
            summary.failures
        );
        assert!(summary.refused.is_empty(), "{name}: {:?}", summary.refused);
        for hearing in summary.players.iter().filter(|it| !it.heard.is_empty()) {
            let file =
                hound::WavReader::open(out.path().join(format!("{}.wav", hearing.player))).unwrap();
            let peak = file.into_samples::<f32>().map(|it| it.unwrap().abs()).fold(0.0, f32::max);
            assert!((0.005..0.85).contains(&peak), "{name}: {} peaks at {peak}", hearing.player);
        }
    }
}

#[test]
fn the_manuals_banks_load() {
    for page in
        [include_str!("../../../docs/sound-design.md"), include_str!("../../../docs/speech.md")]
    {
        let banks: Vec<_> = page.split("```").filter_map(|it| it.strip_prefix("toml")).collect();
        assert!(!banks.is_empty());
        for text in banks {
            Bank::parse("manual", text, |_| Some(Sound::tone(500.0, 0.2)))
                .unwrap_or_else(|it| panic!("{it}"));
        }
    }
}
