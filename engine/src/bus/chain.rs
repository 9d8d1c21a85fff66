//! A bus's effects, and replacing them without a click.

use cuecast_shared::effect::Settings;

use crate::effects::Processor;
use crate::kernels::{Block, Glide, Kernels};
use crate::link::{Returns, Spent};
use crate::speakers::MAX_SPEAKERS;

/// How many chunks old and new effects overlap for: 21 ms at 48 kHz.
const CROSSFADE_CHUNKS: u8 = 8;
/// How many chunks new effects run for before that, unheard, while their input fades in. One that
/// delays its input would otherwise begin with a step.
const WARMING_CHUNKS: u8 = 8;

/// Effects in order, each with the bus that it listens to.
pub(crate) type Chain = Box<[(Processor, Option<usize>)]>;

/// What each bus that is listened to last put out, unless that was silence.
pub(super) type SideChains = [Option<Box<[Block]>>];

#[derive(Default)]
pub(super) struct Rack {
    current: Chain,
    /// The chain that is fading out, and for how many more chunks.
    former: Option<(Chain, u8)>,
    /// The chain that waits for that fade to end.
    next: Option<Chain>,
}

impl Rack {
    pub fn replace(&mut self, chain: Chain, is_sounding: bool, returns: &mut Returns) {
        let spent = if self.former.is_some() {
            self.next.replace(chain)
        } else if is_sounding {
            self.former = Some((
                std::mem::replace(&mut self.current, chain),
                WARMING_CHUNKS + CROSSFADE_CHUNKS,
            ));
            None
        } else {
            Some(std::mem::replace(&mut self.current, chain))
        };
        spent.into_iter().for_each(|chain| returns.give(Spent::Chain(chain)));
    }

    pub fn tune(&mut self, settings: &[Settings]) {
        let chain = self.next.as_mut().unwrap_or(&mut self.current);
        for ((processor, _), &settings) in chain.iter_mut().zip(settings) {
            // This fails only for settings that a backlog kept though their chain was replaced.
            processor.set(settings).ok();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.current.is_empty() && self.former.is_none()
    }

    /// Whether it has work to do even if its own input is silent.
    pub fn is_busy(&self, side_chains: &SideChains) -> bool {
        // Two duckers that listen to each other put out silence, and must not keep each other up.
        let sounds = |channels: &[Block]| channels.iter().any(|it| it.0 != Block::SILENT.0);
        let is_busy = |(processor, side_chain): &(Processor, Option<usize>)| {
            !processor.is_idle()
                || side_chain.and_then(|bus| side_chains[bus].as_deref()).is_some_and(sounds)
        };
        self.former.is_some() || self.current.iter().any(is_busy)
    }

    pub fn process(
        &mut self,
        channels: &mut [Block],
        side_chains: &SideChains,
        kernels: &Kernels,
        returns: &mut Returns,
    ) {
        let Some((former, chunks_left)) = &mut self.former else {
            return run(&mut self.current, channels, side_chains);
        };
        let old = &mut [Block::SILENT; MAX_SPEAKERS][..channels.len()];
        old.copy_from_slice(channels);
        run(former, old, side_chains);
        let ends = [*chunks_left, *chunks_left - 1];
        let [from, to] = ends.map(|left| {
            1.0 - f32::from(left.saturating_sub(CROSSFADE_CHUNKS)) / f32::from(WARMING_CHUNKS)
        });
        channels.iter_mut().for_each(|new| (kernels.scale)(&{ *new }, Glide { from, to }, new));
        run(&mut self.current, channels, side_chains);
        let [from, to] =
            ends.map(|left| f32::from(left.min(CROSSFADE_CHUNKS)) / f32::from(CROSSFADE_CHUNKS));
        for (new, old) in channels.iter_mut().zip(old) {
            (kernels.scale)(&{ *new }, Glide { from: 1.0 - from, to: 1.0 - to }, new);
            (kernels.scale)(&{ *old }, Glide { from, to }, old);
            new.iter_mut().zip(old.iter()).for_each(|(new, old)| *new += old);
        }
        *chunks_left -= 1;
        if let Some((former, _)) = self.former.take_if(|(_, chunks_left)| *chunks_left == 0) {
            returns.give(Spent::Chain(former));
            if let Some(next) = self.next.take() {
                self.replace(next, true, returns);
            }
        }
    }
}

fn run(chain: &mut Chain, channels: &mut [Block], side_chains: &SideChains) {
    for (processor, side_chain) in chain {
        processor.process(channels, side_chain.and_then(|bus| side_chains[bus].as_deref()));
    }
}
