//! Decodes the frames that a page's scripts copy into a canvas or a texture.

use std::collections::VecDeque;

use agentworks_sandbox::ProjectPath;

use super::players::Players;
use crate::{driver::Failure, programs::Ffmpeg};

/// The page does not say when it is done with a clip, so the decoder that was used longest ago makes way.
const MAX_DECODERS: usize = 4;

pub struct Copies {
    players: Players,
    recent: VecDeque<u32>,
}

impl Copies {
    pub fn new(fps: f64) -> Self {
        Self { players: Players::new(fps), recent: VecDeque::new() }
    }

    /// The reply to `web/video.js`: one spare byte, and then the BGRA pixels that `cue` names.
    pub fn frame(&mut self, programs: &Ffmpeg, path: ProjectPath, cue: &str) -> Result<Vec<u8>, Failure> {
        let cue = serde_json::from_str(cue)?;
        let (player, _) = self.players.play(programs, path, &cue)?;
        let mut reply = vec![0; 1 + player.decoder.size().pixels() * 4];
        player.decoder.pixels(&mut reply[1..])?;

        self.recent.retain(|&clip| clip != cue.clip);
        self.recent.push_front(cue.clip);
        self.recent.truncate(MAX_DECODERS);
        self.players.by_clip.retain(|clip, _| self.recent.contains(clip));
        Ok(reply)
    }
}
