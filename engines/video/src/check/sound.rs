//! Measures floating-point samples a tenth of a second at a time.

use crate::probe::Stream;

pub const RATE: usize = 48_000;
const WINDOW: usize = RATE / 10;
const FULL_SCALE: f32 = 0.999;
/// AAC overshoots on the odd sample of a loud mix. A clipped one stays at full scale.
const CLIPPED_SHARE: f64 = 0.01;
const FLOOR_DBFS: f64 = -120.0;

#[derive(Default)]
pub struct SoundMeter {
    pub channels: usize,
    /// When the sound first clips, in seconds.
    pub first_clip: Option<f64>,
    samples: usize,
    peak: f32,
    energy: f64,
}

impl SoundMeter {
    pub fn new(stream: &Stream) -> Self {
        Self { channels: stream.channels.clamp(1, 8) as usize, ..Self::default() }
    }

    pub fn window_bytes(&self) -> usize {
        WINDOW * self.channels * size_of::<f32>()
    }

    pub fn add(&mut self, window: &[u8]) {
        let (samples, _) = window.as_chunks();
        let mut at_full_scale = 0;
        for level in
            samples.iter().map(|&bytes| f32::from_le_bytes(bytes).abs()).filter(|level| level.is_finite())
        {
            self.peak = self.peak.max(level);
            self.energy += f64::from(level).powi(2);
            at_full_scale += u32::from(level >= FULL_SCALE);
        }
        if f64::from(at_full_scale) > CLIPPED_SHARE * (WINDOW * self.channels) as f64 {
            self.first_clip = self.first_clip.or(Some(self.seconds()));
        }
        self.samples += samples.len();
    }

    pub fn seconds(&self) -> f64 {
        self.samples as f64 / (RATE * self.channels) as f64
    }

    pub fn peak_dbfs(&self) -> f64 {
        decibels(self.peak.into())
    }

    pub fn rms_dbfs(&self) -> f64 {
        decibels((self.energy / self.samples.max(1) as f64).sqrt())
    }
}

fn decibels(level: f64) -> f64 {
    (20.0 * level.log10()).max(FLOOR_DBFS)
}
