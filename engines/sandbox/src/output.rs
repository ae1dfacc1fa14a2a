//! Reads a program's output to its end in bounded memory.

use std::{collections::VecDeque, fmt};

use tokio::io::{AsyncRead, AsyncReadExt};

/// The start and the end of a stream, which is where commands say what matters.
#[derive(Debug, Default)]
pub struct Captured {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: usize,
}

impl Captured {
    pub fn is_empty(&self) -> bool {
        self.head.is_empty() && self.tail.is_empty()
    }

    pub(crate) fn append(&mut self, text: &str) {
        self.tail.extend(text.bytes());
    }
}

impl fmt::Display for Captured {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = self.head.clone();
        if self.omitted > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", self.omitted).bytes());
        }
        bytes.extend(&self.tail);
        formatter.write_str(&String::from_utf8_lossy(&bytes))
    }
}

/// Drains `stream`, keeping at most `limit` bytes of it. No stream gives no bytes.
pub async fn read_bounded(stream: Option<impl AsyncRead + Unpin>, limit: usize) -> Captured {
    let mut captured = Captured::default();
    let Some(mut stream) = stream else { return captured };
    let head_limit = limit / 2;
    let mut buffer = vec![0; 16 * 1024];
    while let Ok(count @ 1..) = stream.read(&mut buffer).await {
        let (head, tail) = buffer[..count].split_at(count.min(head_limit - captured.head.len()));
        captured.head.extend(head);
        captured.tail.extend(tail);
        let excess = captured.tail.len().saturating_sub(limit - head_limit);
        captured.tail.drain(..excess);
        captured.omitted += excess;
    }
    captured
}
