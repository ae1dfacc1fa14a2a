//! Hands frames to the page as pictures, over the sandbox's own loopback. The DevTools pipe would want
//! them in Base64 inside JSON, which takes several times as long.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use crate::{Size, driver::Failure};

const HEADER_BYTES: usize = 122;
const MAX_REQUEST_BYTES: u64 = 16 << 10;

/// The latest picture of each clip, by the clip's number.
type Pictures = Mutex<HashMap<u32, Arc<Vec<u8>>>>;

pub struct Courier {
    address: SocketAddr,
    pictures: Arc<Pictures>,
    posted: u64,
}

impl Courier {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, pictures) = (listener.local_addr()?, Arc::<Pictures>::default());
        let shared = Arc::downgrade(&pictures);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(pictures) = shared.upgrade() else { break };
                // A thread each, because Chromium opens connections that it may never use.
                thread::spawn(move || serve(&stream, &pictures));
            }
        });
        Ok(Self { address, pictures, posted: 0 })
    }

    /// How every picture's address begins.
    pub fn prefix(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Replaces the picture of `clip` with the BGRA pixels that `fill` writes, and gives its address.
    pub fn post(
        &mut self,
        clip: u32,
        size: Size,
        has_alpha: bool,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>,
    ) -> Result<String, Failure> {
        let mut pictures = self.pictures.lock().unwrap_or_else(PoisonError::into_inner);
        let file = Arc::make_mut(pictures.entry(clip).or_default());
        file.resize(HEADER_BYTES + size.pixels() * 4, 0);
        let (header, pixels) = file.split_at_mut(HEADER_BYTES);
        write_bitmap_header(header, size, has_alpha);
        fill(pixels)?;
        self.posted += 1;
        Ok(format!("{}{clip}/{}.bmp", self.prefix(), self.posted))
    }

    pub fn retain(&self, is_wanted: impl Fn(u32) -> bool) {
        self.pictures.lock().unwrap_or_else(PoisonError::into_inner).retain(|&clip, _| is_wanted(clip));
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        // The listener wakes, finds the pictures gone and ends.
        self.pictures = Arc::default();
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, pictures: &Pictures) -> io::Result<()> {
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let clip: Option<u32> = request.first().and_then(|line| line.split('/').nth(1)?.parse().ok());
    let file =
        clip.and_then(|clip| pictures.lock().unwrap_or_else(PoisonError::into_inner).get(&clip).cloned());
    let Some(file) = file else { return stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n") };
    let head = format!(
        "HTTP/1.0 200 OK\r\nContent-Type: image/bmp\r\nCache-Control: no-store\r\nContent-Length: {}\r\n\r\n",
        file.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&file)
}

/// BMP is the one image format that costs no time to encode.
fn write_bitmap_header(header: &mut [u8], size: Size, has_alpha: bool) {
    let (offset, info_bytes) = (HEADER_BYTES as u32, 108);
    let (one_plane_of_32_bits, with_masks) = (1 | (32 << 16), 3);
    // A negative height puts the top row first.
    let (length, height) = (offset + size.pixels() as u32 * 4, size.height.wrapping_neg());
    let layout = [length, 0, offset, info_bytes, size.width, height, one_plane_of_32_bits, with_masks];
    let alpha_mask = if has_alpha { 0xff00_0000 } else { 0 };
    let colours = [0xff_0000, 0xff00, 0xff, alpha_mask, u32::from_be_bytes(*b"sRGB")];
    let words = layout.into_iter().chain([0; 5]).chain(colours).flat_map(u32::to_le_bytes);
    for (byte, value) in header.iter_mut().zip((*b"BM").into_iter().chain(words)) {
        *byte = value;
    }
}
