//! A loaded composition whose current frame can be shot.

use super::{
    Failure,
    camera::Camera,
    footage::Footage,
    page::{Loaded, Page},
};
use crate::{Capture, protocol::Order};

#[derive(Clone, Copy)]
pub enum Pixels {
    Bgra,
    /// In the film's coding.
    Planes,
}

/// Where frames go.
pub trait Film {
    /// Adds the frame that `fill` writes.
    fn add(
        &mut self,
        kind: Pixels,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure>;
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
        // Frame 0 must not be the one that replaces the blank page.
        page.screenshot()?;
        let footage = Footage::open(order, &mut page)?;
        Ok((Self { page, camera, footage }, loaded))
    }

    /// Draws the frame that was visited last and adds it to `film`. `is_first` says that the film has no
    /// frame to repeat.
    pub fn shoot(&mut self, film: &mut impl Film, is_first: bool) -> Result<(), Failure> {
        if let Some(footage) = &mut self.footage {
            footage.shoot(&mut self.page, &mut self.camera, film, is_first)
        } else if self.page.advance()? || is_first {
            film.add(Pixels::Bgra, |pixels| self.camera.take(&mut self.page, pixels))
        } else {
            film.repeat()
        }
    }

    /// Makes sure that raw capture still sees what is on screen.
    pub fn verify(&mut self) -> Result<(), Failure> {
        self.camera.verify(&mut self.page)
    }

    pub fn has_footage(&self) -> bool {
        self.footage.is_some()
    }

    pub fn page(&mut self) -> &mut Page {
        &mut self.page
    }
}
