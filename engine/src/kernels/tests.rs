//! Each instruction set that this processor has, against direct computations.

use super::*;

fn each_set(check: impl Fn(Instructions, &Kernels)) {
    for set in Instructions::ALL {
        if let Some(kernels) = Kernels::with(set) {
            check(set, kernels);
        }
    }
}

fn noise(frames: usize) -> Vec<f32> {
    let mut state = 7_u32;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as f32 / u32::MAX as f32 - 0.5
    };
    (0..frames).map(|_| next()).collect()
}

#[test]
fn resampling_is_catmull_rom_at_any_step_and_up_to_the_last_frame() {
    let noise = noise(2000);
    // The widest window holds steps up to 28/15.
    let steps = [1, 1 << 31, PHASE_ONE - 1, PHASE_ONE + 12_345, 28 * PHASE_ONE / 15];
    let steps = steps.into_iter().chain([28 * PHASE_ONE / 15 + 1, 7 * PHASE_ONE + 99]);
    for (step, frames) in steps.flat_map(|step| [1, 17, 64, 127, 128].map(|it| (step, it))) {
        for (phase, spare) in [(0, 0), (PHASE_ONE - 1, 0), (6 * PHASE_ONE - 1, 40)] {
            let last = (phase + step * (frames as u64 - 1)) >> PHASE_BITS;
            let source = &noise[..last as usize + 4 + spare];
            each_set(|set, kernels| {
                let mut out = vec![f32::NAN; frames];
                (kernels.resample)(source, phase, step, &mut out);
                for (frame, sample) in (0..).zip(out) {
                    let at = (phase + step * frame) as f64 / PHASE_ONE as f64;
                    let [a, b, c, d] = [0, 1, 2, 3].map(|it| f64::from(source[at as usize + it]));
                    let terms = [3.0 * (b - c) + d - a, 2.0 * a - 5.0 * b + 4.0 * c - d, c - a];
                    let curve = terms.iter().fold(0.0, |sum, term| (sum + term) * at.fract());
                    let error = (f64::from(sample) - b - curve / 2.0).abs();
                    assert!(error < 1e-6, "{set:?}, step {step}, frame {frame} of {frames}");
                }
            });
        }
    }
}

#[test]
fn convolution_is_the_direct_sum_at_every_length() {
    let noise = noise(600);
    for length in [1, 2, 3, 4].map(|groups| groups * TAP_MULTIPLE) {
        let (taps, signal) = (&noise[..length], &noise[200..][..length + CHUNK]);
        each_set(|set, kernels| {
            let mut out = Block([1.0; CHUNK]);
            (kernels.convolve)(signal, taps, Glide::RISE, &mut out);
            for (frame, sample) in out.iter().enumerate() {
                let past = signal[..=length + frame].iter().rev();
                let sum: f32 = taps.iter().zip(past).map(|(tap, sample)| tap * sample).sum();
                let error = (sample - 1.0 - sum * PROGRESS[frame]).abs();
                assert!(error < 1e-5, "{set:?}, {length} taps, frame {frame}");
            }
        });
    }
}
