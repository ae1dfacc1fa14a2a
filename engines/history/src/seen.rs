//! Remembers the content of files by their status, so that unchanged ones need not be read.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::Path,
    time::{Duration, SystemTime},
};

use gix_hash::ObjectId;
use rustix::fs::Stat;

const STAMP: usize = 7 * 8;
const RECORD: usize = STAMP + 32;

/// The size comes first.
type Stamp = [u8; STAMP];

#[derive(Default, PartialEq)]
pub struct Seen(HashMap<Stamp, ObjectId>);

impl Seen {
    /// Losing it costs only time.
    pub fn load(store: &Path) -> Self {
        let bytes = fs::read(store.join("seen")).unwrap_or_default();
        let records = bytes.as_chunks::<RECORD>().0.iter().filter_map(|record| record.split_first_chunk());
        Self(records.map(|(stamp, id)| (*stamp, ObjectId::from_bytes_or_panic(id))).collect())
    }

    pub fn save(&self, store: &Path) -> io::Result<()> {
        let records: Vec<&[u8]> = self.0.iter().flat_map(|(stamp, id)| [stamp, id.as_bytes()]).collect();
        let mut file = File::create(store.join("seen.partial"))?;
        file.write_all(&records.concat())?;
        file.sync_data()?;
        fs::rename(store.join("seen.partial"), store.join("seen"))
    }

    pub fn get(&self, stat: &Stat) -> Option<ObjectId> {
        self.0.get(&stamp(stat)).copied()
    }

    /// Only for a file that had no [`time_to_settle`] left when it was read.
    pub fn insert(&mut self, stat: &Stat, id: ObjectId) {
        self.0.insert(stamp(stat), id);
    }

    pub fn has_size_of(&self, stat: &Stat) -> bool {
        self.0.keys().any(|stamp| stamp.starts_with(&stat.st_size.to_le_bytes()))
    }
}

/// File times move in ticks. Until the tick of its last change is over, a file can change again and
/// keep its status.
pub fn time_to_settle(stat: &Stat) -> Duration {
    let whole_seconds = stat.st_ctime_nsec == 0;
    let tick = Duration::from_millis(if whole_seconds { 2020 } else { 20 });
    let changed = Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32);
    (changed + tick).saturating_sub(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// A program can set the time of modification, but not the time of change.
#[allow(clippy::unnecessary_cast, reason = "the types differ between architectures")]
fn stamp(stat: &Stat) -> Stamp {
    let fields = [
        stat.st_size as u64,
        stat.st_dev as u64,
        stat.st_ino as u64,
        stat.st_mtime as u64,
        stat.st_mtime_nsec as u64,
        stat.st_ctime as u64,
        stat.st_ctime_nsec as u64,
    ];
    let mut stamp = [0; STAMP];
    stamp.copy_from_slice(fields.map(u64::to_le_bytes).as_flattened());
    stamp
}
