//! Puts the frames of `<video>` elements into the film. ffmpeg decodes them; Chromium never does.
//!
//! There are two routes. Any clip can be sent to the page as a picture. A lone plain clip is instead
//! blended with the page here, so that the page is drawn only when something else on it changes.

mod bitmap;
mod colour;
mod courier;
mod decoder;
mod overlay;
mod source;
pub mod stand_in;
mod voice;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use self::{
    courier::Courier,
    decoder::{Decoder, Settings},
    overlay::{Corner, Overlay},
};
pub use self::{source::Source, voice::Voice};
use super::{Failure, camera::Camera, page::Page, site::Site, stage::Film};
use crate::{Size, programs::Ffmpeg, protocol::Order};

/// How many pixels of past frames Chromium may hold: ten frames of 1080p, or 80 MB.
const MAX_STALE_PIXELS: usize = 20_000_000;
/// Left alone, the page's garbage grows by over 100 MB before it is collected.
const FRAMES_BETWEEN_SHEDDINGS: u32 = 120;

/// A visible clip, as `web/footage.js` describes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Shot {
    clip: u32,
    url: String,
    position: f64,
    rate: f64,
    width: u32,
    height: u32,
    is_enlarged: bool,
    /// Given if the clip is plain.
    corner: Option<Corner>,
}

struct Playing {
    decoder: Decoder,
    has_alpha: bool,
    /// Where the page finds the decoder's current frame, once that has been posted.
    address: Option<String>,
}

/// The state of the second route.
struct Blending {
    overlay: Overlay,
    clip: u32,
    corner: Corner,
    /// The colour in which the page was left.
    is_white: bool,
    pixels: Vec<u8>,
}

pub struct Footage {
    size: Size,
    fps: f64,
    may_blend: bool,
    courier: Courier,
    stale_pixels: usize,
    frames_since_shedding: u32,
    playing: HashMap<u32, Playing>,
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
            fps: order.fps,
            may_blend: !order.alpha,
            courier,
            stale_pixels: 0,
            frames_since_shedding: 0,
            playing: HashMap::new(),
            blending: None,
        }))
    }

    /// Draws the frame that was sought last, with its footage, and adds it to `film`.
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
        let shots: Vec<Shot> =
            serde_json::from_value(page.evaluate(&format!("__footage.shots({})", self.may_blend))?)?;
        self.playing.retain(|&clip, _| shots.iter().any(|shot| shot.clip == clip));
        self.courier.retain(|clip| self.playing.contains_key(&clip));
        if let [shot @ Shot { corner: Some(corner), .. }] = &shots[..] {
            return self.blend(shot, *corner, page, camera, film, is_first);
        }

        let mut pictures = HashMap::new();
        for shot in &shots {
            let (playing, _) = play(&mut self.playing, page.programs(), self.fps, shot)?;
            if playing.address.is_none() {
                self.stale_pixels += shot.size().pixels();
                let fill = |pixels: &mut [u8]| playing.decoder.pixels(pixels);
                playing.address = Some(self.courier.post(shot.clip, shot.size(), playing.has_alpha, fill)?);
            }
            pictures.insert(shot.clip, playing.address.clone());
        }
        page.evaluate(&format!("__footage.show({})", json!(pictures)))?;
        page.finish_loading()?;
        // After a blend, the film's last frame is not what was on screen.
        let was_blending = self.blending.take().is_some();
        if page.advance()? || is_first || was_blending {
            film.add(|pixels| camera.take(page, pixels))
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
        let is_new =
            self.blending.as_ref().is_none_or(|last| (last.clip, last.corner) != (shot.clip, corner));
        let blending = self.blending.get_or_insert_with(|| {
            let overlay = Overlay::new(self.size);
            Blending { overlay, clip: shot.clip, corner, is_white: false, pixels: Vec::new() }
        });
        (blending.clip, blending.corner) = (shot.clip, corner);

        page.evaluate(&format!("__footage.blank({})", blending.is_white))?;
        let page_changed = page.advance()? || is_new || is_first;
        if page_changed {
            camera.take(page, blending.overlay.drawing(blending.is_white))?;
            blending.is_white = !blending.is_white;
            page.evaluate(&format!("__footage.blank({})", blending.is_white))?;
            page.draw()?;
            camera.take(page, blending.overlay.drawing(blending.is_white))?;
        }

        let (playing, clip_changed) = play(&mut self.playing, page.programs(), self.fps, shot)?;
        if clip_changed || is_new {
            blending.pixels.resize(shot.size().pixels() * 4, 0);
            playing.decoder.pixels(&mut blending.pixels)?;
        } else if !page_changed {
            return film.repeat();
        }
        film.add(|frame| {
            blending.overlay.blend(&blending.pixels, shot.size(), corner, frame);
            Ok(())
        })
    }
}

impl Shot {
    fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }
}

/// Brings the decoder of `shot` to its position, and says whether its picture changed.
fn play<'a>(
    all: &'a mut HashMap<u32, Playing>,
    programs: &Ffmpeg,
    fps: f64,
    shot: &Shot,
) -> Result<(&'a mut Playing, bool), Failure> {
    let settings = Settings { step: shot.rate / fps, size: shot.size(), is_enlarged: shot.is_enlarged };
    if let Some(mut playing) = all.remove(&shot.clip)
        && let Some(changed) = playing.decoder.advance(settings, shot.position)?
    {
        playing.address.take_if(|_| changed);
        return Ok((all.entry(shot.clip).or_insert(playing), changed));
    }
    let source = Source::open(programs, &Site::path(&shot.url)?)?;
    let decoder = Decoder::open(programs, &source, settings, shot.position)?;
    let playing = Playing { decoder, has_alpha: source.picture()?.has_alpha(), address: None };
    Ok((all.entry(shot.clip).or_insert(playing), true))
}
