//! BMP, the one image format that costs no time to encode.

use crate::Size;

const FILE_HEADER_BYTES: u32 = 14;
const INFO_BYTES: u32 = 108;
const HEADER_BYTES: u32 = FILE_HEADER_BYTES + INFO_BYTES;

/// Makes `file` a picture of `bgra`. Without alpha, Chromium takes a quarter less time over it.
pub fn write(file: &mut Vec<u8>, bgra: &[u8], size: Size, has_alpha: bool) {
    let (pixel_bytes, with_masks) = if has_alpha { (4, 3) } else { (3, 0) };
    let stride = (size.width * pixel_bytes).next_multiple_of(4);
    let length = HEADER_BYTES + stride * size.height;
    file.resize(length as usize, 0);
    let (header, rows) = file.split_at_mut(HEADER_BYTES as usize);

    // A negative height puts the top row first.
    let (height, one_plane_and_depth) = (size.height.wrapping_neg(), 1 | ((pixel_bytes * 8) << 16));
    let layout = [length, 0, HEADER_BYTES, INFO_BYTES, size.width, height, one_plane_and_depth, with_masks];
    let alpha_mask = if has_alpha { 0xff00_0000 } else { 0 };
    let colours = [0xff_0000, 0xff00, 0xff, alpha_mask, u32::from_be_bytes(*b"sRGB")];
    let words = layout.into_iter().chain([0; 5]).chain(colours).flat_map(u32::to_le_bytes);
    for (byte, value) in header.iter_mut().zip((*b"BM").into_iter().chain(words)) {
        *byte = value;
    }

    if has_alpha {
        return rows.copy_from_slice(bgra);
    }
    for (row, pixels) in rows.chunks_mut(stride as usize).zip(bgra.chunks(size.width as usize * 4)) {
        for (bgr, &[b, g, r, _]) in row.as_chunks_mut().0.iter_mut().zip(pixels.as_chunks().0) {
            *bgr = [b, g, r];
        }
    }
}
