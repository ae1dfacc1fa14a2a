//! Mixes the page's sounds into one AAC track of exactly the picture's length.

use std::{path::Path, process::Command};

use serde::Deserialize;

use super::{Failure, site::Site};
use crate::{
    probe::{self, Header},
    programs::Ffmpeg,
    protocol::ROOT,
};

const MIX: &str = "/tmp/mix.m4a";
const RATE: f64 = 48_000.0;

/// An `<audio>` or unmuted `<video>`, as `web/media.js` describes it. Times are in seconds.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sound {
    url: String,
    /// A `<video>` need not have any sound.
    optional: bool,
    /// When the file is at `media_start`. Before `start` if a sub-composition's opening is cut off.
    origin: f64,
    start: f64,
    /// `None` plays on to the end of the file.
    end: Option<f64>,
    media_start: f64,
    rate: f64,
    looped: bool,
    volume: f64,
    fade_in: f64,
    fade_out: f64,
}

/// The file that holds the mix, or `None` if the page has no sound.
pub fn mix(programs: &Ffmpeg, sounds: &[Sound], seconds: f64) -> Result<Option<&'static Path>, Failure> {
    let mut command = Command::new(&programs.ffmpeg);
    command.args(["-nostdin", "-v", "error", "-y"]);
    let mut chains = Vec::new();
    for sound in sounds {
        let path = Site::path(&sound.url)?;
        let file = format!("{ROOT}/{path}");
        if !Path::new(&file).is_file() {
            return Err(Failure::MissingFile(format!("{path} does not exist")));
        }
        let probed = Command::new(&programs.ffprobe).args(probe::arguments(&file)).output()?;
        let header: Header = serde_json::from_slice(&probed.stdout).unwrap_or_default();
        match header.sound() {
            Some(stream) => {
                let (input, length) = (chains.len(), stream.seconds().or(header.seconds()));
                chains.push(format!(
                    "[{input}:a:0]{}[s{input}];",
                    sound.filters(stream.channels, length, seconds)
                ));
                command.args(probe::UNTRUSTED_INPUT).args(["-i", &file]);
            }
            None if sound.optional => {}
            None => return Err(Failure::NoSound(path.to_string())),
        }
    }
    if chains.is_empty() {
        return Ok(None);
    }

    // Silence of the right length leads the mix, which therefore ends neither early nor late.
    // Whole numbers cut off a sum that is too loud, as a browser does, and the check can then say so.
    let labels: String = (0..chains.len()).map(|input| format!("[s{input}]")).collect();
    let graph = format!(
        "{}anullsrc=r={RATE}:cl=stereo,atrim=end_sample={}[bed];[bed]{labels}amix=inputs={}:duration=first:normalize=0,aformat=s32",
        chains.concat(),
        samples(seconds),
        chains.len() + 1,
    );
    let run =
        command.args(["-filter_complex", &graph, "-vn", "-c:a", "aac", "-b:a", "192k", MIX]).output()?;
    if !run.status.success() {
        return Err(Failure::Ffmpeg(String::from_utf8_lossy(&run.stderr).trim().to_owned()));
    }
    Ok(Some(Path::new(MIX)))
}

impl Sound {
    fn filters(&self, channels: u32, file_seconds: Option<f64>, film_seconds: f64) -> String {
        let available = file_seconds.map_or(f64::INFINITY, |seconds| (seconds - self.media_start).max(0.0));
        let runs_out = if self.looped { f64::INFINITY } else { self.origin + available / self.rate };
        let end = self.end.unwrap_or(f64::INFINITY).min(runs_out).min(film_seconds);
        let length = (end - self.start).max(0.0);

        // Left to itself, ffmpeg would make a mono file 3 dB quieter than a browser plays it.
        let stereo = if channels == 1 { "pan=stereo|c0=c0|c1=c0" } else { "aformat=channel_layouts=stereo" };
        let mut filters = vec![
            format!("aresample={RATE}:async=1:first_pts=0,aformat=sample_fmts=fltp,{stereo}"),
            format!("atrim=start_sample={}", samples(self.media_start)),
        ];
        if self.looped {
            filters.push(format!("aloop=loop=-1:size={}", samples(available.min(film_seconds * self.rate))));
        }
        if self.rate != 1.0 {
            // One `atempo` slows down by at most half.
            let steps = (-self.rate.log2()).ceil().max(1.0);
            filters.extend(vec![format!("atempo={}", self.rate.powf(steps.recip())); steps as usize]);
        }
        // Padded first, so that a sound which never plays is silence and not an empty stream.
        let (skipped, kept) = (samples(self.start - self.origin), samples(length).max(1));
        filters
            .push(format!("apad,atrim=start_sample={skipped}:end_sample={},asetpts=N/SR/TB", skipped + kept));
        filters.push(format!("volume={}", self.volume));

        // Fades that would overlap share the clip in proportion.
        let scale = (length / (self.fade_in + self.fade_out)).min(1.0);
        let (fade_in, fade_out) = (samples(self.fade_in * scale), samples(self.fade_out * scale));
        if fade_in > 0 {
            filters.push(format!("afade=t=in:ss=0:ns={fade_in}"));
        }
        if fade_out > 0 {
            filters.push(format!("afade=t=out:ss={}:ns={fade_out}", kept.saturating_sub(fade_out)));
        }
        filters.push(format!("adelay={}S:all=1", samples(self.start.min(film_seconds))));
        filters.join(",")
    }
}

fn samples(seconds: f64) -> u64 {
    (seconds * RATE).round() as u64
}
