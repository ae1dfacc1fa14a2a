//! Frames as 4:2:0 planes in one buffer, luma first, and their conversion from and to BGRA.

use std::io;

use yuv::{
    BufferStoreMut, YuvConversionMode, YuvPlanarImage, YuvPlanarImageMut, YuvRange, YuvStandardMatrix,
};

use crate::Size;

/// What the planes' numbers mean.
pub type Coding = (YuvRange, YuvStandardMatrix);
/// That of every video that we write.
pub const FILM: Coding = (YuvRange::Limited, YuvStandardMatrix::Bt709);

/// The size of a colour plane.
pub fn halved(size: Size) -> Size {
    Size { width: size.width.div_ceil(2), height: size.height.div_ceil(2) }
}

pub fn bytes(size: Size) -> usize {
    size.pixels() + 2 * halved(size).pixels()
}

pub fn split(planes: &[u8], size: Size) -> [&[u8]; 3] {
    let (luma, colour) = planes.split_at(size.pixels());
    let (blue, red) = colour.split_at(colour.len() / 2);
    [luma, blue, red]
}

pub fn split_mut(planes: &mut [u8], size: Size) -> [&mut [u8]; 3] {
    let (luma, colour) = planes.split_at_mut(size.pixels());
    let (blue, red) = colour.split_at_mut(colour.len() / 2);
    [luma, blue, red]
}

/// Writes `planes` in the film's coding.
pub fn from_bgra(bgra: &[u8], size: Size, planes: &mut Vec<u8>) -> io::Result<()> {
    planes.resize(bytes(size), 0);
    let [y_plane, u_plane, v_plane] = split_mut(planes, size).map(BufferStoreMut::Borrowed);
    let Size { width, height } = size;
    let (y_stride, u_stride, v_stride) = (width, halved(size).width, halved(size).width);
    let mut image =
        YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
    // The quicker modes are up to a whole level out, which costs as much as the encoding does.
    yuv::bgra_to_yuv420(&mut image, bgra, width * 4, FILM.0, FILM.1, YuvConversionMode::Professional)
        .map_err(io::Error::other)
}

pub fn to_bgra(planes: &[u8], size: Size, (range, matrix): Coding, bgra: &mut [u8]) -> io::Result<()> {
    let [y_plane, u_plane, v_plane] = split(planes, size);
    let Size { width, height } = size;
    let (y_stride, u_stride, v_stride) = (width, halved(size).width, halved(size).width);
    let image = YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
    yuv::yuv420_to_bgra(&image, bgra, width * 4, range, matrix).map_err(io::Error::other)
}
