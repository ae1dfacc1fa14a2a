//! How a file's pixels become the BGRA that a page is drawn in.

use std::io;

use yuv::{YuvRange, YuvStandardMatrix};

use crate::{
    Size,
    driver::planes::{self, Coding},
    probe::Stream,
};

/// HDR's paper white is 203 nits. Mobius leaves everything well below it alone and rolls off the rest,
/// up to the 1000 nits that phones record.
const TONE_MAP: &str = "tonemap=mobius:param=0.5:peak=4.93:desat=0,";

#[derive(Clone, Copy)]
pub enum Conversion {
    /// ffmpeg hands over 4:2:0 planes, which we convert several times as fast as it does.
    Planes(Coding),
    Done,
}

impl Conversion {
    /// The filters that bring `picture` to `size`, and what is then left to do. `is_enlarged` says that
    /// the browser will magnify the result, which would show the coarse colour of planes.
    pub fn plan(picture: &Stream, size: Size, is_enlarged: bool) -> (String, Self) {
        let (matrix_name, matrix) = matrix(picture);
        let is_full = picture.color_range == "pc" || picture.pix_fmt.starts_with("yuvj");
        let (range_name, range) = if is_full { ("pc", YuvRange::Full) } else { ("tv", YuvRange::Limited) };
        let scale = format!(
            "scale={}:{}:in_color_matrix={matrix_name}:in_range={range_name}",
            size.width, size.height
        );
        let unconverted =
            format!("{scale}:out_color_matrix={matrix_name}:out_range={range_name}:flags=bicubic");

        let is_hdr = matches!(picture.color_transfer.as_str(), "smpte2084" | "arib-std-b67");
        let is_wide = matches!(picture.color_primaries.as_str(), "bt2020" | "smpte432");
        if is_hdr || (is_wide && !picture.has_alpha()) {
            let (transfer, tone_map) =
                if is_hdr { (picture.color_transfer.as_str(), TONE_MAP) } else { ("bt709", "") };
            let primaries = if is_wide { picture.color_primaries.as_str() } else { "bt2020" };
            let space = match matrix_name {
                "bt2020" => "bt2020nc",
                "bt601" => "smpte170m",
                other => other,
            };
            let filters = format!(
                "{unconverted},format=yuv444p10le,\
                setparams=range={range_name}:color_primaries={primaries}:color_trc={transfer}:colorspace={space},\
                zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,{tone_map}zscale=t=bt709,format=gbrp,format=bgra"
            );
            return (filters, Self::Done);
        }
        let is_subsampled = picture.pix_fmt.starts_with("yuv420") || picture.pix_fmt == "yuvj420p";
        if is_subsampled && !picture.has_alpha() && !is_enlarged {
            let format = if picture.pix_fmt == "yuvj420p" { "yuvj420p" } else { "yuv420p" };
            return (format!("{unconverted},format={format}"), Self::Planes((range, matrix)));
        }
        (format!("{scale}:flags=bicubic+accurate_rnd+full_chroma_int,format=bgra"), Self::Done)
    }

    /// The length of one frame as ffmpeg writes it.
    pub fn frame_bytes(self, size: Size) -> usize {
        match self {
            Self::Planes(_) => planes::bytes(size),
            Self::Done => size.pixels() * 4,
        }
    }

    pub fn finish(self, frame: &[u8], size: Size, bgra: &mut [u8]) -> io::Result<()> {
        let Self::Planes(coding) = self else {
            bgra.copy_from_slice(frame);
            return Ok(());
        };
        planes::to_bgra(frame, size, coding, bgra)
    }
}

fn matrix(picture: &Stream) -> (&'static str, YuvStandardMatrix) {
    let is_hd = picture
        .size()
        .is_some_and(|Size { width, height }| width.max(height) >= 1280 || width.min(height) > 576);
    match picture.color_space.as_str() {
        "bt709" => ("bt709", YuvStandardMatrix::Bt709),
        "bt2020nc" | "bt2020c" => ("bt2020", YuvStandardMatrix::Bt2020),
        "bt470bg" | "smpte170m" => ("bt601", YuvStandardMatrix::Bt601),
        // Players guess from the size, so that is how the clip's owner has seen it.
        _ if is_hd => ("bt709", YuvStandardMatrix::Bt709),
        _ => ("bt601", YuvStandardMatrix::Bt601),
    }
}
