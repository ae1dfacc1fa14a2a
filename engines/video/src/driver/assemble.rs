//! Joins the picture and the sound into the output file.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use super::{Failure, encoder::fraction, ffmpeg::Fed};
use crate::{
    Format,
    protocol::{OUTPUT, Order},
};

/// Browsers slow a GIF down if its frames are shorter than 20 ms.
const MAX_GIF_FPS: f64 = 50.0;

pub fn assemble(order: &Order, picture: &[PathBuf], sound: Option<&Path>) -> Result<(), Failure> {
    let (frames, seconds) = fraction(order.fps);
    let rate = format!("{frames}/{seconds}");
    let h264 = format!("-f h264 -framerate {rate} -i -");
    // The segments have no B-frames, so a frame's number gives its time. ffmpeg's own count drifts.
    let timed = format!("-c copy -bsf:v setts=ts=N/({rate})/TB");
    let sound = sound.map(|sound| format!("-i {}", sound.display())).unwrap_or_default();
    let run = |arguments: String| {
        let (mut ffmpeg, mut input) = Fed::start(order, &arguments)?;
        let fed = picture.iter().try_for_each(|file| io::copy(&mut File::open(file)?, &mut input).map(drop));
        drop(input);
        ffmpeg.finish(fed)
    };
    match order.format {
        Format::Mp4 => run(format!("{h264} {sound} {timed} -movflags +faststart -f mp4 {OUTPUT}")),
        Format::Webm => {
            run(format!("-f matroska -i - {sound} -c:v copy -c:a libopus -b:a 160k -f webm {OUTPUT}"))
        }
        Format::Gif => {
            // Two passes, because one would hold every frame in memory until the palette was known.
            let (palette, fps) = (order.scratch.join("palette.png"), order.fps.min(MAX_GIF_FPS));
            let rgb = format!("fps={fps},scale=flags=accurate_rnd+full_chroma_int,format=bgra");
            run(format!("{h264} -vf {rgb},palettegen -update 1 {}", palette.display()))?;
            let colours = "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle";
            run(format!(
                "{h264} -i {} -lavfi [0]{rgb}[rgb];[rgb][1]{colours} -f gif {OUTPUT}",
                palette.display()
            ))
        }
    }
}
