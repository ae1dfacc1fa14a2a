//! The page around one clip, recovered from two drawings: with the clip all black, and all white.
//!
//! Ordinary compositing is linear in the clip's colour, so those two give the result for any colour,
//! whatever lies over or under the clip and however it is faded, rounded or masked. The film's planes are
//! linear in colour too, so the clip is blended as planes, and where nothing covers it, it is only copied.

use std::{io, ops::Range};

use serde::Deserialize;

use super::decoder::Decoder;
use crate::{Size, driver::planes};

/// The numbers for black in the three planes.
const BLACK: [u8; 3] = [16, 128, 128];

/// The pixel of the film at which the clip's top left corner lies. It may be outside the frame.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Corner {
    x: i64,
    y: i64,
}

pub struct Overlay {
    size: Size,
    /// BGRA, on black and on white.
    drawings: [Vec<u8>; 2],
    /// The planes of the drawing on black.
    base: Vec<u8>,
    /// How much of the clip shows, out of 255: for each pixel, and for each sample of colour.
    shares: [Vec<u8>; 2],
    /// For a clip that must go through BGRA: its pixels, those in their place in the frame, and their planes.
    scratch: [Vec<u8>; 3],
}

impl Overlay {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            drawings: [(); 2].map(|()| vec![0; size.pixels() * 4]),
            base: Vec::new(),
            shares: [size, planes::halved(size)].map(|size| vec![0; size.pixels()]),
            scratch: Default::default(),
        }
    }

    pub fn drawing(&mut self, is_white: bool) -> &mut [u8] {
        &mut self.drawings[usize::from(is_white)]
    }

    /// Call it when both drawings are new.
    pub fn compare_drawings(&mut self) -> io::Result<()> {
        let ([on_black, on_white], [fine, coarse]) = (&self.drawings, &mut self.shares);
        let pixels = on_black.as_chunks().0.iter().zip(on_white.as_chunks().0);
        let green = |pixel: &[u8; 4]| (u32::from_le_bytes(*pixel) >> 8) as u8;
        for (share, (black, white)) in fine.iter_mut().zip(pixels) {
            *share = green(white).saturating_sub(green(black));
        }
        let width = self.size.width as usize;
        for (means, rows) in coarse.chunks_mut(width / 2).zip(fine.chunks(width * 2)) {
            let (upper, lower) = rows.split_at(width);
            let pair = |&[left, right]: &[u8; 2]| u16::from(left).wrapping_add(right.into());
            for ((mean, upper), lower) in means.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
                *mean = (pair(upper).wrapping_add(pair(lower)).wrapping_add(2) / 4) as u8;
            }
        }
        planes::from_bgra(on_black, self.size, &mut self.base)
    }

    /// Writes the planes of the page with the current frame of `clip` in its place.
    pub fn blend(&mut self, clip: &Decoder, corner: Corner, frame: &mut [u8]) -> io::Result<()> {
        // At an odd corner the clip's samples of colour would lie between the film's.
        let (clip, clip_size, corner) = match clip.planes().filter(|_| (corner.x | corner.y) & 1 == 0) {
            Some(planes) => (planes, clip.size(), corner),
            None => {
                let [pixels, placed, planes] = &mut self.scratch;
                pixels.resize(clip.size().pixels() * 4, 0);
                placed.resize(self.size.pixels() * 4, 0);
                clip.pixels(pixels)?;
                let (to, from) = (placed.as_chunks_mut::<4>().0, pixels.as_chunks().0);
                for (in_film, in_clip) in overlap(self.size, clip.size(), corner) {
                    to[in_film].copy_from_slice(&from[in_clip]);
                }
                planes::from_bgra(placed, self.size, planes)?;
                (&planes[..], self.size, Corner::default())
            }
        };

        frame.copy_from_slice(&self.base);
        let fine = (self.size, clip_size, corner, &self.shares[0]);
        let halfway = Corner { x: corner.x / 2, y: corner.y / 2 };
        let coarse = (planes::halved(self.size), planes::halved(clip_size), halfway, &self.shares[1]);
        let pairs = planes::split_mut(frame, self.size).into_iter().zip(planes::split(clip, clip_size));
        for (((plane, clip), black), (size, clip_size, corner, shares)) in
            pairs.zip(BLACK).zip([fine, coarse, coarse])
        {
            for (in_film, in_clip) in overlap(size, clip_size, corner) {
                add_share(&mut plane[in_film.clone()], &shares[in_film], &clip[in_clip], black);
            }
        }
        Ok(())
    }
}

/// For each row that both have, where its common part lies in the film and in the clip.
fn overlap(film: Size, clip: Size, corner: Corner) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let common =
        |start: i64, length: u32, limit: u32| start.max(0)..(start + i64::from(length)).min(limit.into());
    let (columns, rows) =
        (common(corner.x, clip.width, film.width), common(corner.y, clip.height, film.height));
    let (left, length) = (columns.start, columns.end - columns.start);
    let span = move |start: i64| start as usize..(start + length) as usize;
    rows.filter(move |_| length > 0).map(move |y| {
        (
            span(y * i64::from(film.width) + left),
            span((y - corner.y) * i64::from(clip.width) + left - corner.x),
        )
    })
}

/// Adds to `row` its share of how far `clip` is from black. Nothing here can overflow, and saying so keeps
/// the loop vectorised in builds that check.
fn add_share(row: &mut [u8], shares: &[u8], clip: &[u8], black: u8) {
    let part = |value: u8, share: u8| {
        let product = u16::from(value).wrapping_mul(share.into()).wrapping_add(128);
        (product.wrapping_add(product >> 8) >> 8) as u8
    };
    for ((byte, &share), &clip) in row.iter_mut().zip(shares).zip(clip) {
        let part = part(clip.abs_diff(black), share);
        *byte = if clip < black { byte.saturating_sub(part) } else { byte.saturating_add(part) };
    }
}
