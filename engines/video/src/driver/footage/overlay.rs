//! The page around one clip, recovered from two drawings: with the clip all black, and all white.
//!
//! Ordinary compositing is linear in the clip's colour, so those two give the result for any colour,
//! whatever lies over or under the clip and however it is faded, rounded or masked.

use serde::Deserialize;

use crate::Size;

/// The pixel of the film at which the clip's top left corner lies. It may be outside the frame.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Corner {
    x: i64,
    y: i64,
}

pub struct Overlay {
    size: Size,
    on_black: Vec<u8>,
    on_white: Vec<u8>,
}

impl Overlay {
    pub fn new(size: Size) -> Self {
        Self { size, on_black: vec![0; size.pixels() * 4], on_white: vec![0; size.pixels() * 4] }
    }

    pub fn drawing(&mut self, is_white: bool) -> &mut [u8] {
        if is_white { &mut self.on_white } else { &mut self.on_black }
    }

    /// Writes the page with `clip` in its place. All pixels are BGRA.
    pub fn blend(&self, clip: &[u8], clip_size: Size, corner: Corner, frame: &mut [u8]) {
        let (width, clip_width) = (i64::from(self.size.width), i64::from(clip_size.width));
        let (left, right) = (corner.x.clamp(0, width), (corner.x + clip_width).clamp(0, width));
        let (stride, span) = (width as usize * 4, left as usize * 4..right as usize * 4);
        let drawings = self.on_black.chunks(stride).zip(self.on_white.chunks(stride));
        for (clip_y, (row, (black, white))) in (-corner.y..).zip(frame.chunks_mut(stride).zip(drawings)) {
            row.copy_from_slice(black);
            if span.is_empty() || !(0..i64::from(clip_size.height)).contains(&clip_y) {
                continue;
            }
            let clip_row = &clip[(clip_y * clip_width + left - corner.x) as usize * 4..][..span.len()];
            add_share(&mut row[span.clone()], &white[span.clone()], clip_row);
        }
    }
}

/// Moves each byte of `row` towards `white` by the share that `clip` gives. Nothing here can overflow, and
/// saying so keeps the loop vectorised in builds that check.
fn add_share(row: &mut [u8], white: &[u8], clip: &[u8]) {
    for ((byte, &white), &clip) in row.iter_mut().zip(white).zip(clip) {
        let product = u16::from(white.saturating_sub(*byte)).wrapping_mul(clip.into()).wrapping_add(128);
        *byte = byte.wrapping_add((product.wrapping_add(product >> 8) >> 8) as u8);
    }
}
