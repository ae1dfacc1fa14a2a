//! Takes the drawn frame out of the browser as BGRA pixels, raw or by screenshot.

use image::ImageFormat;

use super::{Failure, framebuffer::Framebuffer, page::Page};
use crate::Size;

/// A check costs about as much as three frames.
const FRAMES_BETWEEN_CHECKS: u32 = 120;

pub struct Camera {
    size: Size,
    framebuffer: Option<Framebuffer>,
    taken: u32,
}

impl Camera {
    /// `page` must still be blank.
    pub fn raw(page: &mut Page, size: Size) -> Result<Self, Failure> {
        Ok(Self { framebuffer: Some(Framebuffer::locate(page, size)?), ..Self::screenshots(size) })
    }

    pub fn screenshots(size: Size) -> Self {
        Self { size, framebuffer: None, taken: 0 }
    }

    pub fn take(&mut self, page: &mut Page, pixels: &mut [u8]) -> Result<(), Failure> {
        let Some(framebuffer) = &self.framebuffer else { return self.screenshot(page, pixels) };
        framebuffer.read(pixels)?;
        if self.taken.is_multiple_of(FRAMES_BETWEEN_CHECKS) {
            self.compare(page, pixels)?;
        }
        self.taken += 1;
        Ok(())
    }

    /// Makes sure that raw capture still sees what is on screen.
    pub fn verify(&self, page: &mut Page) -> Result<(), Failure> {
        let Some(framebuffer) = &self.framebuffer else { return Ok(()) };
        let mut pixels = vec![0; self.size.pixels() * 4];
        framebuffer.read(&mut pixels)?;
        self.compare(page, &pixels)
    }

    fn compare(&self, page: &mut Page, raw: &[u8]) -> Result<(), Failure> {
        let mut expected = vec![0; raw.len()];
        self.screenshot(page, &mut expected)?;
        if raw == expected {
            return Ok(());
        }
        let reason = "a raw frame differed from its screenshot, as happens when a page moves by the clock";
        Err(Failure::RawCapture(reason.to_owned()))
    }

    fn screenshot(&self, page: &mut Page, pixels: &mut [u8]) -> Result<(), Failure> {
        let picture = image::load_from_memory_with_format(&page.screenshot()?, ImageFormat::Png)
            .map_err(|error| Failure::Browser(error.to_string()))?
            .into_rgba8();
        let size = Size { width: picture.width(), height: picture.height() };
        if size != self.size {
            return Err(Failure::Browser(format!("it drew {size} instead of {}", self.size)));
        }
        for (bgra, &[r, g, b, a]) in pixels.as_chunks_mut().0.iter_mut().zip(picture.as_chunks().0) {
            *bgra = [b, g, r, a];
        }
        Ok(())
    }
}
