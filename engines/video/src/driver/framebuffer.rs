//! Reads finished frames straight out of the memory of our own Chromium.
//!
//! With software compositing the frame is one BGRA buffer in the heap of the GPU process. That is
//! not a documented interface, which is why the camera keeps comparing it with screenshots.

use std::{fs, io::IoSliceMut, ops::Range};

use nix::{
    sys::uio::{RemoteIoVec, process_vm_readv},
    unistd::Pid,
};

use super::{Failure, page::Page};
use crate::Size;

/// Four RGB pixels each, unlike anything else in memory.
type Marker = [[u8; 3]; 4];
const MARKERS: [Marker; 2] = [
    [[17, 203, 91], [229, 41, 167], [73, 139, 251], [193, 107, 13]],
    [[241, 59, 113], [29, 181, 223], [157, 7, 83], [101, 233, 47]],
];
const SCAN_BYTES: usize = 1 << 20;

pub struct Framebuffer {
    process: Pid,
    address: usize,
    size: Size,
}

impl Framebuffer {
    /// Paints markers into the corners of the blank page and looks for the buffer that shows them.
    pub fn locate(page: &mut Page, size: Size) -> Result<Self, Failure> {
        let [first, second] = MARKERS;
        // A screenshot is the one sure sign that a new tab has reached the screen.
        page.screenshot()?;
        paint(page, first)?;
        let process =
            Pid::from_raw(page.compositor_process()?.ok_or_else(|| doubt("it has no GPU process"))?);
        let mut found: Vec<Self> = search(process, &bgra(first))?
            .into_iter()
            .map(|address| Self { process, address, size })
            .collect();
        found.retain(|buffer| buffer.shows(first));
        // A copy, or a buffer that takes turns with another, does not follow the change.
        paint(page, second)?;
        found.retain(|buffer| buffer.shows(second));
        match <[Self; 1]>::try_from(found) {
            Ok([buffer]) => Ok(buffer),
            Err(found) => Err(doubt(format!("{} buffers hold the frame", found.len()))),
        }
    }

    pub fn read(&self, pixels: &mut [u8]) -> Result<(), Failure> {
        read(self.process, self.address, pixels).map_err(doubt)
    }

    fn shows(&self, marker: Marker) -> bool {
        let wanted = bgra(marker);
        let mut found = vec![0; wanted.len()];
        let corners = [self.address, self.address + self.size.pixels() * 4 - wanted.len()];
        corners.into_iter().all(|corner| read(self.process, corner, &mut found).is_ok() && found == wanted)
    }
}

fn paint(page: &mut Page, marker: Marker) -> Result<(), Failure> {
    let pixels =
        marker.map(|[r, g, b]| format!("<i style='width:1px;height:1px;background:rgb({r},{g},{b})'></i>"));
    let row = |corner| format!("<div style='position:fixed;display:flex;{corner}'>{}</div>", pixels.concat());
    page.evaluate(&format!(
        "document.body.innerHTML = `{}{}`",
        row("left:0;top:0"),
        row("right:0;bottom:0")
    ))?;
    page.draw().map(drop)
}

fn bgra(marker: Marker) -> Vec<u8> {
    marker.iter().flat_map(|&[r, g, b]| [b, g, r, 255]).collect()
}

/// Every address in the process's heap at which `bytes` lie.
fn search(process: Pid, bytes: &[u8]) -> Result<Vec<usize>, Failure> {
    let maps = fs::read_to_string(format!("/proc/{process}/maps")).map_err(doubt)?;
    let mut found = Vec::new();
    let mut block = vec![0; SCAN_BYTES + bytes.len() - 1];
    for region in maps.lines().filter_map(heap_region) {
        for start in region.clone().step_by(SCAN_BYTES) {
            let length = block.len().min(region.end - start);
            match read(process, start, &mut block[..length]) {
                Ok(()) => {
                    found.extend(memchr::memmem::find_iter(&block[..length], bytes).map(|at| start + at))
                }
                // The process runs on, and may have given this memory back.
                Err(nix::Error::EFAULT) => {}
                Err(error) => return Err(doubt(error)),
            }
        }
    }
    Ok(found)
}

/// The addresses on a line of `/proc/PID/maps`, if they are private, writable and not a file's.
fn heap_region(line: &str) -> Option<Range<usize>> {
    let [addresses, "rw-p", _, _, "0", ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (start, end) = addresses.split_once('-')?;
    Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
}

fn read(process: Pid, base: usize, into: &mut [u8]) -> nix::Result<()> {
    let len = into.len();
    let count = process_vm_readv(process, &mut [IoSliceMut::new(into)], &[RemoteIoVec { base, len }])?;
    if count == len { Ok(()) } else { Err(nix::Error::EFAULT) }
}

fn doubt(cause: impl ToString) -> Failure {
    Failure::RawCapture(format!("Chromium's frame buffer cannot be read ({})", cause.to_string()))
}
