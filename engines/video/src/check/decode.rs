//! Streams a file's picture and sound out of the sandbox and into their meters.
//!
//! A sandbox has one output, so each of the two tracks has its own ffmpeg. They run side by side
//! and each track is decoded once.

use std::{io, path::Path, time::Duration};

use agentworks_sandbox::{Sandbox, read_bounded};
use tokio::{io::AsyncReadExt, time::timeout};

use super::{
    CheckError,
    picture::PictureMeter,
    sound::{self, SoundMeter},
};
use crate::{
    Size,
    probe::{self, Header, Stream},
    programs::Ffmpeg,
};

const INPUT: &str = "/input";
const PROBE_TIME: Duration = Duration::from_secs(30);
const DECODE_MINUTES: u64 = 30;

pub struct Measured {
    pub header: Header,
    pub picture: PictureMeter,
    pub sound: Option<SoundMeter>,
    /// What the decoder complained of first.
    pub complaint: Option<String>,
}

impl Measured {
    pub fn size(&self) -> Option<Size> {
        self.header.picture().and_then(Stream::size)
    }
}

pub async fn measure(file: &Path) -> Result<Measured, CheckError> {
    if !tokio::fs::metadata(file).await?.is_file() {
        return Err(io::Error::other("it is not a regular file").into());
    }
    let programs = Ffmpeg::find()?;
    let sandbox = programs.expose(Sandbox::new()).read_only(file, INPUT);
    let decoder = Decoder { sandbox, programs };
    let header = decoder.header().await?;

    let mut picture = PictureMeter::new(header.picture());
    let mut sound = header.sound().map(SoundMeter::new);
    let watch = async {
        let Some(stream) = header.picture() else { return Ok(None) };
        let Size { width, height } = picture.size;
        let filter = format!("fps={},scale={width}:{height}:flags=area:out_range=tv", picture.fps);
        let options = format!("-vf {filter} -pix_fmt yuv420p -f rawvideo");
        decoder.stream(stream, &options, picture.frame_bytes(), |frame| picture.add(frame)).await
    };
    let listen = async {
        let (Some(stream), Some(meter)) = (header.sound(), &mut sound) else { return Ok(None) };
        // Floats keep what lies beyond full scale, which is the evidence of clipping.
        let options = format!("-ar {} -ac {} -f f32le", sound::RATE, meter.channels);
        decoder.stream(stream, &options, meter.window_bytes(), |window| meter.add(window)).await
    };
    let (of_picture, of_sound) = tokio::try_join!(watch, listen)?;
    Ok(Measured { header, picture, sound, complaint: of_picture.or(of_sound) })
}

struct Decoder {
    sandbox: Sandbox,
    programs: Ffmpeg,
}

impl Decoder {
    async fn header(&self) -> Result<Header, CheckError> {
        let run =
            self.sandbox.run(&self.programs.ffprobe, probe::arguments(INPUT), PROBE_TIME, 1 << 20).await?;
        // Even a bad file gets an answer, unless it hangs ffprobe or crashes it (a code above 128).
        if let (true, Some(code @ ..128)) = (run.stdout.is_empty(), run.exit_code) {
            return Err(CheckError::Probe(format!("exit code {code} {}", run.stderr).trim().to_owned()));
        }
        Ok(serde_json::from_str(&run.stdout.to_string()).unwrap_or_default())
    }

    /// Hands `stream` to `take` in blocks, of which the last may be short. Returns any complaint.
    async fn stream(
        &self,
        stream: &Stream,
        options: &str,
        block_bytes: usize,
        mut take: impl FnMut(&[u8]),
    ) -> Result<Option<String>, CheckError> {
        let input = probe::UNTRUSTED_INPUT.join(" ");
        let arguments = format!("-nostdin -v error {input} -i {INPUT} -map 0:{} {options} -", stream.index);
        let mut child = self.sandbox.spawn(&self.programs.ffmpeg, arguments.split(' ')).await?;
        let mut stdout = child.stdout.take().ok_or_else(|| io::Error::other("ffmpeg has no output"))?;
        let stderr = read_bounded(child.stderr.take(), 2000);
        let read = async {
            let mut block = Vec::with_capacity(block_bytes);
            while (&mut stdout).take(block_bytes as u64).read_to_end(&mut block).await? > 0 {
                take(&block);
                block.clear();
            }
            child.wait().await
        };
        let both = timeout(Duration::from_secs(DECODE_MINUTES * 60), async { tokio::join!(read, stderr) });
        let Ok((status, stderr)) = both.await else {
            return Ok(Some(format!("decoding took over {DECODE_MINUTES} minutes")));
        };
        let crash = (!status?.success()).then(|| "the decoder stopped".to_owned());
        // A line starts with the decoder's name and address: "[h264 @ 0x55d0] ".
        let plain = |line: &str| line.rsplit("] ").next().unwrap_or(line).trim().to_owned();
        Ok(stderr.to_string().lines().next().map(plain).or(crash))
    }
}
