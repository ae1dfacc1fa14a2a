//! One sound of the mix. Its ffmpeg runs only while the mix passes over it.

use std::{
    fs::File,
    io::{self, Read, Seek},
    ops::Range,
    process::{Child, Command, Stdio},
};

use crate::driver::Failure;

/// Left and right, as 32-bit floats.
const SAMPLE_BYTES: u64 = 8;

pub struct Voice {
    command: Command,
    path: String,
    /// The samples of the film in which it is heard.
    span: Range<u64>,
    running: Option<(Child, File)>,
}

impl Voice {
    /// `command` writes the samples of `span`.
    pub fn new(command: Command, path: String, span: Range<u64>) -> Self {
        Self { command, path, span, running: None }
    }

    /// Adds its part to `window`, which begins at sample `start` and follows the last one given.
    pub fn add_to(&mut self, window: &mut [[f32; 2]], start: u64) -> Result<(), Failure> {
        let part = self.span.start.max(start)..self.span.end.min(start + window.len() as u64);
        if part.is_empty() {
            return Ok(());
        }
        let (ffmpeg, log) = match &mut self.running {
            Some(running) => running,
            idle => {
                let log = tempfile::tempfile()?;
                idle.insert((self.command.stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?, log))
            }
        };
        let output = ffmpeg.stdout.as_mut().ok_or_else(|| io::Error::other("ffmpeg has no output"))?;
        let (wanted, mut bytes) = ((part.end - part.start) * SAMPLE_BYTES, Vec::new());
        let has_ended = (output.take(wanted).read_to_end(&mut bytes)? as u64) < wanted;
        if has_ended && !ffmpeg.wait()?.success() {
            let mut complaint = String::new();
            log.rewind().and_then(|()| log.take(200).read_to_string(&mut complaint))?;
            let cause = complaint.lines().next().unwrap_or("no sound came out");
            return Err(Failure::NoSound(format!("{} ({cause})", self.path)));
        }
        let values = window[(part.start - start) as usize..].as_flattened_mut();
        for (sum, &value) in values.iter_mut().zip(bytes.as_chunks().0) {
            *sum += f32::from_le_bytes(value);
        }
        if part.end == self.span.end {
            self.stop();
        }
        Ok(())
    }

    fn stop(&mut self) {
        if let Some((mut ffmpeg, _)) = self.running.take() {
            let _ = ffmpeg.kill().and_then(|()| ffmpeg.wait());
        }
        // The command holds the log open, and a page may have a thousand sounds.
        self.command.stderr(Stdio::null());
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        self.stop();
    }
}
