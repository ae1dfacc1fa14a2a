//! The decoders of the clips that are in use, each kept at the position that was last asked for.

use std::collections::HashMap;

use agentworks_sandbox::ProjectPath;
use serde::Deserialize;

use super::{
    decoder::{Decoder, Settings},
    source::Source,
};
use crate::{Size, driver::Failure, programs::Ffmpeg};

/// A frame of a clip, as the page asks for it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cue {
    pub clip: u32,
    position: f64,
    rate: f64,
    width: u32,
    height: u32,
    #[serde(default)]
    is_enlarged: bool,
}

pub struct Player {
    pub decoder: Decoder,
    pub has_alpha: bool,
    /// Where the page finds the decoder's current frame, once that has been posted.
    pub address: Option<String>,
    path: ProjectPath,
}

pub struct Players {
    fps: f64,
    pub by_clip: HashMap<u32, Player>,
}

impl Players {
    pub fn new(fps: f64) -> Self {
        Self { fps, by_clip: HashMap::new() }
    }

    /// Brings the clip's decoder to `cue`, and says whether its picture changed.
    pub fn play(
        &mut self,
        programs: &Ffmpeg,
        path: ProjectPath,
        cue: &Cue,
    ) -> Result<(&mut Player, bool), Failure> {
        let size = Size { width: cue.width, height: cue.height };
        let settings = Settings { step: cue.rate / self.fps, size, is_enlarged: cue.is_enlarged };
        if let Some(mut player) = self.by_clip.remove(&cue.clip).filter(|player| player.path == path)
            && let Some(changed) = player.decoder.advance(settings, cue.position)?
        {
            player.address.take_if(|_| changed);
            return Ok((self.by_clip.entry(cue.clip).or_insert(player), changed));
        }
        let source = Source::open(programs, &path)?;
        let decoder = Decoder::open(programs, &source, settings, cue.position)?;
        let player = Player { decoder, has_alpha: source.picture()?.has_alpha(), address: None, path };
        Ok((self.by_clip.entry(cue.clip).or_insert(player), true))
    }
}
