//! Converts frames to BT.709 and feeds them to the encoder, on a thread of its own so that the browser
//! can draw the next frame meanwhile.

use std::{
    io::{self, Write},
    mem,
    path::{Path, PathBuf},
    process::ChildStdin,
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread::{self, JoinHandle},
};

use super::{
    Failure,
    ffmpeg::Fed,
    planes,
    reel::segment_frames,
    stage::{Film, Pixels},
};
use crate::{Format, Quality, Size, protocol::Order};

const QUEUED_FRAMES: usize = 3;
/// A held frame is sent again this often, so that the encoder works through a hold as it passes.
const HELD_FRAME_INTERVAL: u64 = 8;
/// On the input too: newer ffmpeg would otherwise convert the untagged frames to match the output.
const COLOUR: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// `None` for the previous frame again.
type Frame = Option<(Pixels, Vec<u8>)>;

pub struct Encoder {
    ffmpeg: Fed,
    size: Size,
    feeder: Option<(SyncSender<Frame>, JoinHandle<io::Result<()>>)>,
    /// Buffers that the feeder has finished with.
    spare: Receiver<Vec<u8>>,
}

impl Encoder {
    /// Writes a file in `folder` for each segment's worth of frames.
    pub fn start(order: &Order, folder: &Path, has_footage: bool) -> Result<Self, Failure> {
        let (size, (rate, scale), alpha) = (order.size, fraction(order.fps), order.alpha);
        // A held frame is left out of the input and filled in by the `fps` filter, which copies nothing.
        let input = format!(
            "-f ivf -c:v rawvideo -probesize 32 -fpsprobesize 0 {COLOUR} -i - -vf fps={rate}/{scale}"
        );
        let (ffmpeg, mut stdin) =
            Fed::start(order, &format!("{input} {COLOUR} {}", encoding(order, folder, has_footage)))?;
        stdin.write_all(&ivf_header(size, alpha, rate, scale))?;
        let (sender, frames) = mpsc::sync_channel(QUEUED_FRAMES);
        let (used, spare) = mpsc::channel();
        let feeder = thread::spawn(move || feed(size, alpha, frames, &used, stdin));
        Ok(Self { ffmpeg, size, feeder: Some((sender, feeder)), spare })
    }

    pub fn segment(folder: &Path, number: usize) -> PathBuf {
        folder.join(number.to_string())
    }

    pub fn finish(&mut self) -> Result<(), Failure> {
        let fed = self.feeder.take().and_then(|(sender, feeder)| {
            drop(sender);
            feeder.join().ok()
        });
        self.ffmpeg
            .finish(fed.unwrap_or_else(|| Err(io::Error::other("the frames did not reach the encoder"))))
    }

    fn send(&mut self, frame: Frame) -> Result<(), Failure> {
        match &self.feeder {
            Some((sender, _)) if sender.send(frame).is_ok() => Ok(()),
            // The feeder stops early only on an error, which finishing brings out.
            _ => self.finish(),
        }
    }
}

impl Film for Encoder {
    fn add(
        &mut self,
        kind: Pixels,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let length = match kind {
            Pixels::Bgra => self.size.pixels() * 4,
            Pixels::Planes => planes::bytes(self.size),
        };
        let mut pixels = self.spare.try_recv().unwrap_or_default();
        pixels.resize(length, 0);
        fill(&mut pixels)?;
        self.send(Some((kind, pixels)))
    }

    fn repeat(&mut self) -> Result<(), Failure> {
        self.send(None)
    }
}

fn encoding(order: &Order, folder: &Path, has_footage: bool) -> String {
    if order.format == Format::Webm {
        let (speed, crf) = match order.quality {
            Quality::Draft => ("realtime -cpu-used 8", 36),
            Quality::Standard => ("realtime -cpu-used 6", 18),
            Quality::High => ("good -cpu-used 3", 15),
        };
        let file = Encoder::segment(folder, 0);
        return format!(
            "-c:v libvpx-vp9 -deadline {speed} -crf {crf} -b:v 0 -row-mt 1 -f webm {}",
            file.display()
        );
    }
    // The cheap tools that ultrafast leaves off. With them it matches veryfast in size and picture on little
    // over half the CPU. The narrow dead zone keeps grain.
    const TOOLS: &str = "cabac=1:deblock=1:8x8dct=1:subme=1:deadzone-inter=14";
    let (preset, tuning) = match order.quality {
        Quality::Draft => ("ultrafast", "crf=26".to_owned()),
        Quality::Standard if has_footage => ("ultrafast", format!("{TOOLS}:crf=13:qpmin=12:qcomp=0.8")),
        // Drawn pictures have no noise for rate control to save bits on, and it takes a quarter of the time.
        Quality::Standard => ("ultrafast", format!("{TOOLS}:qp=13")),
        // aq-mode 3 spends bits on dark gradients, where banding shows first.
        Quality::High => ("medium", "crf=11:aq-mode=3".to_owned()),
    };
    // Each segment is one keyframe with its own headers and what follows it, so segments join by concatenation.
    let length = segment_frames(order.fps);
    let x264 = format!("keyint={length}:scenecut=0:bframes=0:stitchable=1:repeat-headers=1:{tuning}");
    let at_every_keyframe = "-map 0 -f segment -segment_time 0.01 -segment_format h264";
    format!("-c:v libx264 -preset {preset} -x264-params {x264} {at_every_keyframe} {}/%d", folder.display())
}

fn feed(
    size: Size,
    alpha: bool,
    frames: Receiver<Frame>,
    used: &Sender<Vec<u8>>,
    mut ffmpeg: ChildStdin,
) -> io::Result<()> {
    let (mut planes, mut opacity) = (Vec::new(), Vec::new());
    let mut send = |number: u64, planes: &[u8], opacity: &[u8]| {
        let parts = [planes, opacity];
        let bytes = parts.iter().map(|part| part.len() as u32).sum::<u32>();
        ffmpeg.write_all(&[&bytes.to_le_bytes()[..], &number.to_le_bytes()].concat())?;
        parts.iter().try_for_each(|part| ffmpeg.write_all(part))
    };
    let mut unsent = None;
    for (number, frame) in (0..).zip(frames) {
        if let Some((kind, mut pixels)) = frame {
            match kind {
                Pixels::Bgra => planes::from_bgra(&pixels, size, &mut planes)?,
                Pixels::Planes => mem::swap(&mut planes, &mut pixels),
            }
            if alpha {
                opacity = pixels.as_chunks().0.iter().map(|&[_, _, _, alpha]| alpha).collect();
            }
            let _ = used.send(pixels);
        } else if number % HELD_FRAME_INTERVAL != 0 {
            unsent = Some(number);
            continue;
        }
        unsent = None;
        send(number, &planes, &opacity)?;
    }
    unsent.map_or(Ok(()), |last| send(last, &planes, &opacity))
}

/// IVF is the simplest container that gives each frame a time: this header, then a length and a
/// number before each frame.
fn ivf_header(size: Size, alpha: bool, rate: u32, scale: u32) -> Vec<u8> {
    let pixel_format: &[u8] = if alpha { b"Y4\x0b\x08" } else { b"I420" };
    let [width, height] = [size.width, size.height].map(|side| (side as u16).to_le_bytes());
    [b"DKIF\0\0\x20\0", pixel_format, &width, &height, &rate.to_le_bytes(), &scale.to_le_bytes(), &[0; 8]]
        .concat()
}

/// The rate as a fraction. 29.97 and its kin are short for 30000/1001.
pub fn fraction(fps: f64) -> (u32, u32) {
    let whole = fps.round();
    if (fps - whole / 1.001).abs() < 0.005 {
        (whole as u32 * 1000, 1001)
    } else {
        ((fps * 1000.0).round() as u32, 1000)
    }
}
