//! Each clip's samples as kira wants them, kept for as long as the clip can play.

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use cuecast::command::{Clip, ClipKey};
use kira::Frame;

/// By the clip, and whether it is mixed to mono.
#[derive(Default)]
pub struct Clips(HashMap<(ClipKey, bool), Arc<[Frame]>>);

impl Clips {
    pub fn frames(&mut self, clip: &Clip, is_mono: bool) -> Arc<[Frame]> {
        let is_mixed = is_mono && clip.channels() > 1;
        let convert = || if is_mixed { stereo(&clip.to_mono()) } else { stereo(clip) };
        Arc::clone(self.0.entry((clip.key(), is_mixed)).or_insert_with(convert))
    }

    pub fn prune(&mut self) {
        self.0.retain(|(key, _), _| key.is_alive());
    }
}

fn stereo(clip: &Clip) -> Arc<[Frame]> {
    let mut frames = vec![Frame::ZERO; clip.frames()];
    for (channel, &gains) in (0..clip.channels()).zip(layout(clip.channels())) {
        for (frame, &sample) in frames.iter_mut().zip(clip.channel(channel)) {
            *frame += gains * sample;
        }
    }
    frames.into()
}

/// What each channel gives to each side.
fn layout(channels: usize) -> &'static [Frame] {
    const LEFT: Frame = Frame { left: 1.0, right: 0.0 };
    const RIGHT: Frame = Frame { left: 0.0, right: 1.0 };
    const CENTRE: Frame = Frame { left: FRAC_1_SQRT_2, right: FRAC_1_SQRT_2 };
    const BASS: Frame = Frame::ZERO;
    const BACK_LEFT: Frame = Frame { left: FRAC_1_SQRT_2, right: 0.0 };
    const BACK_RIGHT: Frame = Frame { left: 0.0, right: FRAC_1_SQRT_2 };
    match channels {
        1 => &[Frame { left: 1.0, right: 1.0 }],
        4 => &[LEFT, RIGHT, BACK_LEFT, BACK_RIGHT],
        5 => &[LEFT, RIGHT, CENTRE, BACK_LEFT, BACK_RIGHT],
        7 => &[LEFT, RIGHT, CENTRE, BASS, BACK_LEFT, BACK_RIGHT],
        _ => &[LEFT, RIGHT, CENTRE, BASS, BACK_LEFT, BACK_RIGHT, BACK_LEFT, BACK_RIGHT],
    }
}
