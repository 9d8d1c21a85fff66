use crate::rig::*;

const BANK: &str = "cue.low = { kind = 'spatial', sounds = '400.wav', loop = true }
                    cue.high = { kind = 'spatial', sounds = '6000.wav', loop = true }";

/// How many milliseconds the left ear trails the right by, in a low tone.
fn lag_ms(Heard([left, right]): &Heard) -> f32 {
    let likeness =
        |lag: usize| left[lag..].iter().zip(&right[..4200]).map(|(a, b)| a * b).sum::<f32>();
    (0..70).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap() as f32 / 48.0
}

#[test]
fn settings_give_panning_an_ear_delay_and_headphones_a_larger_head() {
    let mut rig = Rig::new(BANK);
    rig.play_at("low", [3.0, 0.0, 0.0]);
    let panned = rig.settle();
    assert_eq!(lag_ms(&panned), 0.0);

    let mut settings = rig.audio.settings();
    settings.head.ear_delay = true;
    rig.audio.set_settings(settings.clone());
    let delayed = rig.settle();
    assert_near(lag_ms(&delayed), 0.65, 0.08);
    assert_near(delayed.db(400.0), panned.db(400.0), 0.1);

    (settings.headphones, settings.head.size) = (true, 1.5);
    rig.audio.set_settings(settings);
    assert_near(lag_ms(&rig.settle()), 1.15, 0.1);
}

#[cfg(feature = "sofa")]
mod sofa {
    use cuecast::Hrtf;

    use super::*;

    /// From Debian's `libmysofa1`.
    const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";

    #[test]
    #[cfg(target_os = "linux")]
    fn head_from_the_same_measurements_sounds_like_the_built_in_one_but_not_the_same() {
        let hrtf = Hrtf::load(KEMAR).unwrap();
        for position in [[3.0, 0.0, 0.0], [1.0, 1.0, 2.0]] {
            let hear = |cue, hrtf| {
                let mut rig = Rig::new(BANK);
                let mut settings = rig.audio.settings();
                settings.headphones = true;
                rig.audio.set_settings(settings);
                rig.play_at(cue, position);
                rig.run(0.05);
                rig.audio.set_hrtf(hrtf);
                rig.settle()
            };
            let [own, loaded] = [None, Some(&hrtf)].map(|hrtf| hear("low", hrtf));
            assert_near(lag_ms(&loaded), lag_ms(&own), 0.07);
            assert_near(loaded.placed_db(400.0), own.placed_db(400.0), 1.0);
            assert_ne!(own.0, loaded.0);
            let [own, loaded] = [None, Some(&hrtf)].map(|hrtf| {
                let [left, right] = hear("high", hrtf).ears(6000.0);
                decibels(right / left)
            });
            assert_near(loaded, own, 3.0);
        }
    }

    #[test]
    fn file_that_is_no_head_is_refused_by_name() {
        let folder = project(BANK);
        let mut cut = std::fs::read(KEMAR).unwrap_or_default();
        cut.truncate(20_000);
        std::fs::write(folder.path().join("cut.sofa"), cut).unwrap();
        for name in ["400.wav", "cut.sofa", "missing.sofa"] {
            let path = folder.path().join(name);
            assert_eq!(Hrtf::load(&path).unwrap_err().path(), Some(&*path));
        }
    }
}
