//! Refuses a workbook that would unpack to more than memory and time allow, before calamine opens it.

use std::io::{self, Cursor, Read, Write};

use super::workbook::damaged;
use crate::TableError;
use crate::limits::MAX_UNPACKED_BYTES;

/// Real sheets shrink to about a tenth of their size.
const MAX_RATIO: u64 = 200;
const ALWAYS_ALLOWED_BYTES: u64 = 20_000_000;
const MAX_PARTS: usize = 10_000;
/// Sheets are streamed; calamine holds the other parts in memory.
const MAX_HELD_BYTES: u64 = 250_000_000;
const MAX_STYLES_BYTES: u64 = 30_000_000;
const MAX_MERGES: usize = 2_000_000;
const MERGE_TAG: &[u8] = b"mergeCell";

/// Also says whether any sheet may have merged cells.
pub(super) fn check(bytes: &[u8]) -> Result<bool, TableError> {
    let mut merges = MergeCounter::default();
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut room = (bytes.len() as u64 * MAX_RATIO).clamp(ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_BYTES);
    if archive.len() > MAX_PARTS {
        return Err(TableError::WorkbookTooLarge);
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_ascii_lowercase();
        let is_styles = name.ends_with("styles.xml");
        let limit = room.min(match () {
            () if is_styles => MAX_STYLES_BYTES,
            () if name.contains("worksheets") && !name.ends_with("sharedstrings.xml") => MAX_UNPACKED_BYTES,
            () => MAX_HELD_BYTES,
        });
        if part.size() > limit {
            return Err(TableError::WorkbookTooLarge);
        }
        // The size that a part declares may be false.
        let (mut part, mut styles) = (part.take(limit + 1), Vec::new());
        let size =
            if is_styles { io::copy(&mut part, &mut styles) } else { io::copy(&mut part, &mut merges) };
        let size = size.map_err(damaged)?;
        if size > limit || merges.count > MAX_MERGES || styles_in_memory(&styles) > MAX_HELD_BYTES {
            return Err(TableError::WorkbookTooLarge);
        }
        room -= size;
    }
    Ok(merges.count > 0)
}

#[derive(Default)]
struct MergeCounter {
    count: usize,
    /// A tag may straddle two writes.
    pending: Vec<u8>,
}

impl Write for MergeCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend(bytes);
        self.count += memchr::memmem::find_iter(&self.pending, MERGE_TAG).count();
        self.pending.drain(..self.pending.len().saturating_sub(MERGE_TAG.len() - 1));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An upper estimate: calamine copies a font and a number format into every cell style.
fn styles_in_memory(xml: &[u8]) -> u64 {
    let longest_tag = xml.split(|&byte| byte == b'<').map(<[u8]>::len).max().unwrap_or(0);
    memchr::memmem::find_iter(xml, b"xf").filter(|&at| !xml[at + 2..].starts_with(b"Id")).count() as u64
        * longest_tag.max(500) as u64
}
