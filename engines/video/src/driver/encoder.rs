//! Converts frames to BT.709 and feeds them to x264, on a thread of its own so that the browser can
//! draw the next frame meanwhile.

use std::{
    io::{self, Read, Seek, Write},
    path::Path,
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread::{self, JoinHandle},
};

use nix::fcntl::{FcntlArg, fcntl};
use yuv::{YuvChromaSubsampling, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::{Failure, stage::Film};
use crate::{Quality, Size, protocol::Order};

const QUEUED_FRAMES: usize = 3;
/// On the input too: newer ffmpeg would otherwise convert the untagged frames to match the output.
const COLOUR: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// BGRA pixels, or `None` for the previous frame again.
type Frame = Option<Vec<u8>>;

pub struct Encoder {
    ffmpeg: Child,
    log: std::fs::File,
    frame_bytes: usize,
    feeder: Option<(SyncSender<Frame>, JoinHandle<io::Result<()>>)>,
    /// Buffers that the feeder has finished with.
    spare: Receiver<Vec<u8>>,
}

impl Encoder {
    pub fn start(order: &Order, sound: Option<&Path>, output: &Path) -> Result<Self, Failure> {
        let (preset, crf) = match order.quality {
            Quality::Draft => ("ultrafast", 26),
            Quality::Standard => ("veryfast", 16),
            Quality::High => ("medium", 13),
        };
        let (size, rate) = (order.size, rate(order.fps));
        let input =
            format!("-v error -y -f rawvideo -pix_fmt yuv420p -s {size} -framerate {rate} {COLOUR} -i -");
        // aq-mode 3 spends bits on dark gradients, where banding shows first.
        let encoding = format!(
            "-c:v libx264 -preset {preset} -crf {crf} -x264-params aq-mode=3 {COLOUR} -c:a copy -movflags +faststart -f mp4"
        );
        let log = tempfile::tempfile()?;
        let mut ffmpeg = Command::new(&order.ffmpeg.ffmpeg)
            .args(input.split(' '))
            .args(sound.into_iter().flat_map(|sound| [Path::new("-i"), sound]))
            .args(encoding.split(' '))
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn()?;

        let stdin = ffmpeg.stdin.take().ok_or_else(|| io::Error::other("ffmpeg has no input"))?;
        // Only for speed: a frame is fifty times the default size.
        let _ = fcntl(&stdin, FcntlArg::F_SETPIPE_SZ(1 << 20));
        let (sender, frames) = mpsc::sync_channel(QUEUED_FRAMES);
        let (used, spare) = mpsc::channel();
        let feeder = thread::spawn(move || feed(size, frames, &used, stdin));
        Ok(Self { ffmpeg, log, frame_bytes: size.pixels() * 4, feeder: Some((sender, feeder)), spare })
    }

    pub fn finish(&mut self) -> Result<(), Failure> {
        let fed = self.feeder.take().and_then(|(sender, feeder)| {
            drop(sender);
            feeder.join().ok()
        });
        let status = self.ffmpeg.wait()?;
        let mut log = String::new();
        self.log.rewind().and_then(|()| self.log.read_to_string(&mut log))?;
        // Some versions report a full disk and still exit with success.
        if !status.success() || !log.is_empty() {
            return Err(Failure::Ffmpeg(
                log.lines().next().map_or_else(|| status.to_string(), str::to_owned),
            ));
        }
        Ok(fed.ok_or_else(|| io::Error::other("the frames did not reach the encoder"))??)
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
    fn add(&mut self, fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>) -> Result<(), Failure> {
        let mut pixels = self.spare.try_recv().unwrap_or_else(|_| vec![0; self.frame_bytes]);
        fill(&mut pixels)?;
        self.send(Some(pixels))
    }

    fn repeat(&mut self) -> Result<(), Failure> {
        self.send(None)
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // An abandoned encoder must not write on into the file of the next attempt.
        let _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
    }
}

fn feed(
    size: Size,
    frames: Receiver<Frame>,
    used: &Sender<Vec<u8>>,
    mut ffmpeg: ChildStdin,
) -> io::Result<()> {
    let mut planes = YuvPlanarImageMut::alloc(size.width, size.height, YuvChromaSubsampling::Yuv420);
    for frame in frames {
        if let Some(pixels) = frame {
            let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
            yuv::bgra_to_yuv420(
                &mut planes,
                &pixels,
                size.width * 4,
                range,
                matrix,
                YuvConversionMode::Balanced,
            )
            .map_err(io::Error::other)?;
            let _ = used.send(pixels);
        }
        for plane in [&planes.y_plane, &planes.u_plane, &planes.v_plane] {
            ffmpeg.write_all(plane.borrow())?;
        }
    }
    Ok(())
}

/// The rate as ffmpeg takes it. 29.97 and its kin are short for 30000/1001.
fn rate(fps: f64) -> String {
    let whole = fps.round();
    if (fps - whole / 1.001).abs() < 0.005 { format!("{whole}000/1001") } else { fps.to_string() }
}
