//! A media file of the project, probed once however many elements and stages use it.

use std::{
    collections::BTreeMap,
    io,
    path::Path,
    process::Command,
    sync::{Arc, Mutex, PoisonError},
};

use agentworks_sandbox::{Folder, ProjectPath};
use serde_json::{Value, json};

use crate::{
    driver::Failure,
    probe::{self, Header, Stream},
    programs::Ffmpeg,
    protocol::ROOT,
};

/// Encoders start the sound this much before the picture, at most, to warm up.
const MAX_LEAD_IN_SECONDS: f64 = 0.1;

static PROBED: Mutex<BTreeMap<ProjectPath, Arc<Source>>> = Mutex::new(BTreeMap::new());

pub struct Source {
    pub path: ProjectPath,
    pub header: Header,
    /// The timestamp that counts as position 0, for picture and sound alike.
    pub origin: f64,
    /// Zero for a file that cannot be read.
    pub seconds: f64,
}

impl Source {
    pub fn open(programs: &Ffmpeg, path: &ProjectPath) -> Result<Arc<Self>, Failure> {
        let mut probed = PROBED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(source) = probed.get(path) {
            return Ok(source.clone());
        }
        let source = Arc::new(Self::probe(programs, path)?);
        probed.insert(path.clone(), source.clone());
        Ok(source)
    }

    pub fn picture(&self) -> Result<&Stream, Failure> {
        let picture = self.header.picture().filter(|picture| picture.size().is_some() && self.seconds > 0.0);
        picture.ok_or_else(|| Failure::NoPicture(self.path.to_string()))
    }

    /// What `web/video.js` needs to know.
    pub fn describe(&self) -> Result<Value, Failure> {
        let picture = self.picture()?;
        let (width, height) = picture.natural_size().map(|size| (size.width, size.height)).unzip();
        Ok(
            json!({ "width": width, "height": height, "seconds": self.seconds, "hasAlpha": picture.has_alpha() }),
        )
    }

    /// ffmpeg's options for reading from a keyframe near `position`, with the file's own timestamps.
    pub fn input(&self, position: f64) -> Vec<String> {
        let mut options = vec!["-copyts".to_owned(), "-noaccurate_seek".to_owned()];
        if position > 0.0 {
            options.extend(["-ss".to_owned(), format!("{position:.6}")]);
        }
        options.extend(probe::UNTRUSTED_INPUT.map(String::from));
        options.extend(["-i".to_owned(), format!("{ROOT}/{}", self.path)]);
        options
    }

    fn probe(programs: &Ffmpeg, path: &ProjectPath) -> Result<Self, Failure> {
        let root = Folder::open(Path::new(ROOT)).map_err(io::Error::other)?;
        root.open_file(path).map_err(|error| Failure::MissingFile(error.to_string()))?;
        let file = format!("{ROOT}/{path}");
        let probed = Command::new(&programs.ffprobe).args(probe::arguments(&file)).output()?;
        let header: Header = serde_json::from_slice(&probed.stdout).unwrap_or_default();

        let first = header.start_seconds().unwrap_or(0.0);
        let picture_start = header.picture().and_then(Stream::start_seconds);
        let origin = picture_start.filter(|start| start - first < MAX_LEAD_IN_SECONDS).unwrap_or(first);
        // The container's own length includes that lead-in, which would put a hitch in every loop.
        let ends = [header.picture(), header.sound()].into_iter().flatten().map(|stream| {
            Some(stream.seconds()? + stream.start_seconds().map_or(0.0, |start| (start - origin).max(0.0)))
        });
        let longest = ends.collect::<Option<Vec<f64>>>().and_then(|ends| ends.into_iter().reduce(f64::max));
        let seconds = match longest.or(header.seconds()) {
            Some(seconds) => seconds,
            None => last_packet_end(programs, &file)? - origin,
        };
        Ok(Self { path: path.clone(), header, origin, seconds: seconds.max(0.0) })
    }
}

/// A browser's recording does not say how long it is.
fn last_packet_end(programs: &Ffmpeg, file: &str) -> Result<f64, Failure> {
    let listed = Command::new(&programs.ffprobe)
        .args(["-v", "quiet", "-of", "csv=p=0", "-show_entries", "packet=pts_time,duration_time"])
        .args(probe::UNTRUSTED_INPUT)
        .arg(file)
        .output()?;
    let end = |line: &str| line.split(',').filter_map(|number| number.parse::<f64>().ok()).sum();
    Ok(String::from_utf8_lossy(&listed.stdout).lines().map(end).fold(0.0, f64::max))
}
