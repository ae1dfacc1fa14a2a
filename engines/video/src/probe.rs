//! What a media file's header says, as ffprobe reports it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Size;

/// Input options for a file that we do not trust. Playlists and scripts, which name other files,
/// are not among the formats.
pub const UNTRUSTED_INPUT: [&str; 4] = [
    "-protocol_whitelist",
    "file",
    "-format_whitelist",
    "mov,matroska,avi,mpegts,flv,ogg,gif,wav,aiff,mp3,aac,flac",
];

pub fn arguments(file: &str) -> impl Iterator<Item = &str> {
    ["-v", "quiet", "-of", "json", "-show_error", "-show_format", "-show_streams"]
        .into_iter()
        .chain(UNTRUSTED_INPUT)
        .chain([file])
}

/// A file that ffprobe cannot read has no streams.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Header {
    streams: Vec<Stream>,
    pub format: Format,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Format {
    pub format_name: String,
    start_time: String,
    duration: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: u32,
    pub codec_name: String,
    pub pix_fmt: String,
    pub color_space: String,
    pub color_range: String,
    pub color_transfer: String,
    pub color_primaries: String,
    pub channels: u32,
    codec_type: String,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    avg_frame_rate: String,
    start_time: String,
    tags: BTreeMap<String, String>,
    duration: String,
    disposition: Disposition,
    side_data_list: Vec<SideData>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Disposition {
    attached_pic: u8,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

impl Header {
    pub fn picture(&self) -> Option<&Stream> {
        let is_picture =
            |stream: &&Stream| stream.codec_type == "video" && stream.disposition.attached_pic == 0;
        self.streams.iter().find(is_picture)
    }

    pub fn sound(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.codec_type == "audio")
    }

    pub fn start_seconds(&self) -> Option<f64> {
        self.format.start_time.parse().ok()
    }

    pub fn seconds(&self) -> Option<f64> {
        self.format.duration.parse().ok()
    }
}

impl Stream {
    /// The size as shown, which for a phone held upright is not the size as stored.
    pub fn size(&self) -> Option<Size> {
        self.upright(self.width, self.height)
    }

    /// The size in square pixels. As in a browser, one side grows and neither shrinks.
    pub fn natural_size(&self) -> Option<Size> {
        let aspect = self.sample_aspect_ratio.split_once(':').and_then(|(width, height)| {
            Some(width.parse::<f64>().ok()? / height.parse::<f64>().ok()?).filter(|aspect| aspect.is_normal())
        });
        let aspect = aspect.unwrap_or(1.0).clamp(0.25, 4.0);
        let stretch = |side: u32, factor: f64| (f64::from(side) * factor.max(1.0)).round() as u32;
        self.upright(stretch(self.width, aspect), stretch(self.height, aspect.recip()))
    }

    fn upright(&self, width: u32, height: u32) -> Option<Size> {
        let turned = self.side_data_list.iter().any(|data| data.rotation.abs().round() % 180.0 == 90.0);
        let (width, height) = if turned { (height, width) } else { (width, height) };
        (width > 0 && height > 0).then_some(Size { width, height })
    }

    pub fn has_alpha(&self) -> bool {
        let formats = ["yuva", "gbrap", "ya", "rgba", "bgra", "argb", "abgr", "pal8"];
        // WebM keeps alpha beside the picture, where the pixel format does not show it.
        self.tags.iter().any(|(name, value)| name.eq_ignore_ascii_case("alpha_mode") && value == "1")
            || formats.iter().any(|format| self.pix_fmt.starts_with(format))
    }

    pub fn start_seconds(&self) -> Option<f64> {
        self.start_time.parse().ok()
    }

    pub fn fps(&self) -> Option<f64> {
        let (frames, seconds) = self.avg_frame_rate.split_once('/')?;
        Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?).filter(|fps| fps.is_normal())
    }

    pub fn seconds(&self) -> Option<f64> {
        self.duration.parse().ok()
    }
}
