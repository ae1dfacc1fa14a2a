//! A loaded composition that can be moved to a frame and have that frame's pixels taken.

use serde_json::Value;

use super::{
    Failure,
    camera::Camera,
    footage::Footage,
    page::{Loaded, Page},
};
use crate::{Capture, protocol::Order};

/// Where frames go, as BGRA pixels.
pub trait Film {
    /// Adds the frame that `fill` writes.
    fn add(&mut self, fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>) -> Result<(), Failure>;
    /// Adds the last frame again.
    fn repeat(&mut self) -> Result<(), Failure>;
}

pub struct Stage {
    page: Page,
    camera: Camera,
    footage: Option<Footage>,
}

impl Stage {
    pub fn open(order: &Order, capture: &Capture) -> Result<(Self, Loaded), Failure> {
        let mut page = Page::blank(order)?;
        let camera = match capture {
            Capture::Raw => Camera::raw(&mut page, order.size)?,
            Capture::Screenshots { .. } => Camera::screenshots(order.size),
        };
        let loaded = page.load(order)?;
        let footage = Footage::open(order, &mut page)?;
        Ok((Self { page, camera, footage }, loaded))
    }

    /// Moves the page to `frame`, which is later than the last. It is cheap: nothing is drawn or decoded.
    pub fn seek(&mut self, frame: u32) -> Result<(), Failure> {
        self.page.seek(frame)
    }

    /// Draws the frame that was sought last and adds it to `film`. `is_first` says that the film has no
    /// frame to repeat.
    pub fn shoot(&mut self, film: &mut impl Film, is_first: bool) -> Result<(), Failure> {
        if let Some(footage) = &mut self.footage {
            footage.shoot(&mut self.page, &mut self.camera, film, is_first)
        } else if self.page.advance()? || is_first {
            film.add(|pixels| self.camera.take(&mut self.page, pixels))
        } else {
            film.repeat()
        }
    }

    /// Makes sure that raw capture still sees what is on screen.
    pub fn verify(&mut self) -> Result<(), Failure> {
        self.camera.verify(&mut self.page)
    }

    pub fn evaluate(&mut self, expression: &str) -> Result<Value, Failure> {
        self.page.evaluate(expression)
    }

    pub fn page(&mut self) -> &mut Page {
        &mut self.page
    }
}
