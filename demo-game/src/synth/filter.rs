//! A two-pole state-variable filter, which stays stable while its cutoff sweeps.

use std::f32::consts::PI;

use super::signal::RATE;

/// Which side of the cutoff a filter keeps.
#[derive(Clone, Copy)]
pub enum Pass {
    Low,
    Band,
    High,
}

#[derive(Default)]
pub struct Filter {
    band: f32,
    low: f32,
}

impl Filter {
    /// Filters one sample. A `q` of 0.7 is flat, and more rings at the cutoff.
    pub fn step(&mut self, input: f32, pass: Pass, cutoff_hz: f32, q: f32) -> f32 {
        let g = (PI * (cutoff_hz / RATE).min(0.45)).tan();
        let band = (self.band + g * (input - self.low)) / (1.0 + g * (g + 1.0 / q));
        let low = self.low + g * band;
        self.band = 2.0 * band - self.band;
        self.low = 2.0 * low - self.low;
        match pass {
            Pass::Low => low,
            Pass::Band => band / q,
            Pass::High => input - band / q - low,
        }
    }
}
