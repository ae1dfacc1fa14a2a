//! Puts the frames of `<video>` elements into the film. ffmpeg decodes them; Chromium never does.
//!
//! There are two routes. Any clip can be sent to the page as a picture. A lone plain clip is instead
//! blended with the page here, so that the page is drawn only when something else on it changes.

mod bitmap;
mod colour;
mod copies;
mod courier;
mod decoder;
mod overlay;
mod players;
mod source;
pub mod stand_in;
mod voice;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

pub use self::{copies::Copies, source::Source, voice::Voice};
use self::{
    courier::Courier,
    overlay::{Corner, Overlay},
    players::{Cue, Players},
};
use super::{
    Failure,
    camera::Camera,
    page::Page,
    site::Site,
    stage::{Film, Pixels},
};
use crate::{Size, protocol::Order};

/// How many pixels of past frames Chromium may hold: ten frames of 1080p, or 80 MB.
const MAX_STALE_PIXELS: usize = 20_000_000;
/// Left alone, the page's garbage grows by over 100 MB before it is collected.
const FRAMES_BETWEEN_SHEDDINGS: u32 = 120;

/// A visible clip, as `web/footage.js` describes it.
#[derive(Deserialize)]
struct Shot {
    url: String,
    #[serde(flatten)]
    cue: Cue,
    /// Given if the clip is plain.
    corner: Option<Corner>,
}

/// The state of the second route.
struct Blending {
    overlay: Overlay,
    clip: u32,
    corner: Corner,
    /// The colour in which the page was left.
    is_white: bool,
}

pub struct Footage {
    size: Size,
    may_blend: bool,
    courier: Courier,
    stale_pixels: usize,
    frames_since_shedding: u32,
    players: Players,
    blending: Option<Blending>,
}

impl Footage {
    /// `None` if the loaded page has no footage.
    pub fn open(order: &Order, page: &mut Page) -> Result<Option<Self>, Failure> {
        if page.evaluate("'__footage' in window")? != true {
            return Ok(None);
        }
        let courier = Courier::start()?;
        page.admit(courier.prefix())?;
        Ok(Some(Self {
            size: order.size,
            may_blend: !order.alpha,
            courier,
            stale_pixels: 0,
            frames_since_shedding: 0,
            players: Players::new(order.fps),
            blending: None,
        }))
    }

    /// Draws the frame that was visited last, with its footage, and adds it to `film`.
    pub fn shoot(
        &mut self,
        page: &mut Page,
        camera: &mut Camera,
        film: &mut impl Film,
        is_first: bool,
    ) -> Result<(), Failure> {
        self.frames_since_shedding += 1;
        if self.stale_pixels > MAX_STALE_PIXELS || self.frames_since_shedding > FRAMES_BETWEEN_SHEDDINGS {
            (self.stale_pixels, self.frames_since_shedding) = (0, 0);
            page.shed_memory()?;
        }
        let is_white = self.blending.as_ref().is_some_and(|blending| blending.is_white);
        let shots = page.evaluate(&format!("__footage.shots({}, {is_white})", self.may_blend))?;
        let shots: Vec<Shot> = serde_json::from_value(shots)?;
        let is_shown = |clip| shots.iter().any(|shot| shot.cue.clip == clip);
        self.players.by_clip.retain(|&clip, _| is_shown(clip));
        self.courier.retain(is_shown);
        if let [shot @ Shot { corner: Some(corner), .. }] = &shots[..] {
            return self.blend(shot, *corner, page, camera, film, is_first);
        }

        let mut pictures = HashMap::new();
        for Shot { url, cue, .. } in &shots {
            let (player, _) = self.players.play(page.programs(), Site::path(url)?, cue)?;
            if player.address.is_none() {
                let size = player.decoder.size();
                self.stale_pixels += size.pixels();
                let fill = |pixels: &mut [u8]| Ok(player.decoder.pixels(pixels)?);
                player.address = Some(self.courier.post(cue.clip, size, player.has_alpha, fill)?);
            }
            pictures.insert(cue.clip, player.address.clone());
        }
        page.evaluate(&format!("__footage.show({})", json!(pictures)))?;
        page.finish_loading()?;
        // After a blend, the film's last frame is not what was on screen.
        let was_blending = self.blending.take().is_some();
        if page.advance()? || is_first || was_blending {
            film.add(Pixels::Bgra, |pixels| camera.take(page, pixels))
        } else {
            film.repeat()
        }
    }

    fn blend(
        &mut self,
        shot: &Shot,
        corner: Corner,
        page: &mut Page,
        camera: &mut Camera,
        film: &mut impl Film,
        is_first: bool,
    ) -> Result<(), Failure> {
        let clip = shot.cue.clip;
        let is_new = self.blending.as_ref().is_none_or(|last| (last.clip, last.corner) != (clip, corner));
        let blending = self.blending.get_or_insert_with(|| Blending {
            overlay: Overlay::new(self.size),
            clip,
            corner,
            is_white: false,
        });
        (blending.clip, blending.corner) = (clip, corner);

        let page_changed = page.advance()? || is_new || is_first;
        if page_changed {
            camera.take(page, blending.overlay.drawing(blending.is_white))?;
            blending.is_white = !blending.is_white;
            page.evaluate(&format!("__footage.blank({})", blending.is_white))?;
            page.draw()?;
            camera.take(page, blending.overlay.drawing(blending.is_white))?;
            blending.overlay.compare_drawings()?;
        }
        let (player, clip_changed) = self.players.play(page.programs(), Site::path(&shot.url)?, &shot.cue)?;
        if !clip_changed && !page_changed {
            return film.repeat();
        }
        film.add(Pixels::Planes, |frame| Ok(blending.overlay.blend(&player.decoder, corner, frame)?))
    }
}
