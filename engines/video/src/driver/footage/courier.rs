//! Hands frames to the page as pictures, over the sandbox's own loopback. The DevTools pipe would want
//! them in Base64 inside JSON, which takes several times as long.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use super::bitmap;
use crate::{Size, driver::Failure};

const MAX_REQUEST_BYTES: u64 = 16 << 10;

/// The latest picture of each clip, by the clip's number.
type Pictures = Mutex<HashMap<u32, Arc<Vec<u8>>>>;

pub struct Courier {
    address: SocketAddr,
    pictures: Arc<Pictures>,
    pixels: Vec<u8>,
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
        Ok(Self { address, pictures, pixels: Vec::new(), posted: 0 })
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
        self.pixels.resize(size.pixels() * 4, 0);
        fill(&mut self.pixels)?;
        let mut pictures = self.pictures.lock().unwrap_or_else(PoisonError::into_inner);
        bitmap::write(Arc::make_mut(pictures.entry(clip).or_default()), &self.pixels, size, has_alpha);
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
