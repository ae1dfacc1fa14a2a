//! Limits on what all the processes of one sandbox use together.
//!
//! The kernel's own limits do not serve alone: those on memory are per process and count address space,
//! of which Node reserves gigabytes; the one on processes does not bind root; and control groups need
//! rights that the server may lack. So we also count from outside, and end a sandbox that goes over.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::{fd::OwnedFd, unix::fs::OpenOptionsExt},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use rustix::{
    fs::{FsWord, OFlags},
    process::{Signal, pidfd_send_signal},
};

const KILOBYTE: u64 = 1 << 10;
const MEGABYTE: u64 = 1 << 20;
const TMPFS: FsWord = 0x0102_1994;
const INTERVAL: Duration = Duration::from_millis(50);
/// The sandbox's folders that are kept in memory.
const IN_MEMORY: [&str; 3] = ["", "tmp", "dev"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Files in `/tmp` count, since they are kept in memory.
    pub memory_megabytes: u64,
    /// Eight times as many threads are allowed.
    pub processes: usize,
    pub file_megabytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_megabytes: 4096, processes: 512, file_megabytes: 8192 }
    }
}

impl Limits {
    fn threads(&self) -> u64 {
        (self.processes as u64).saturating_mul(8)
    }

    /// Shell lines that set the kernel's share of the limits.
    pub(crate) fn script(&self) -> String {
        // The kernel counts threads as well. It only holds a fork bomb back until we see it.
        let tasks = self.threads();
        let file = self.file_megabytes.saturating_mul(MEGABYTE);
        // Each fails only where a tighter limit holds already. The lower priority lets us count in time.
        format!(
            "prlimit --pid $$ --fsize={file} --core=0 2>/dev/null\n\
             prlimit --pid $$ --nproc={tasks} 2>/dev/null\n\
             renice -n 10 -p $$ >/dev/null 2>&1\n\
             echo 1000 2>/dev/null >/proc/self/oom_score_adj\n"
        )
    }

    /// What to add to the output of a program that ended with `exit_code`.
    pub(crate) fn explain(&self, exit_code: i32) -> Option<String> {
        (exit_code == 128 + Signal::XFSZ.as_raw())
            .then(|| notice(&format!("wrote a file larger than {} MB", self.file_megabytes)))
    }

    /// Ends bubblewrap, given by `id` and `handle`, once its sandbox goes over, and says why on its stderr.
    pub(crate) async fn enforce(self, id: u32, handle: Arc<OwnedFd>) {
        let excess = loop {
            tokio::time::sleep(INTERVAL).await;
            let counted = tokio::task::spawn_blocking(move || self.excess(&root_of(id)?)).await;
            if let Ok(Some(excess)) = counted {
                break excess;
            }
        };
        // A full pipe must not hold up the end.
        let flags = OFlags::NONBLOCK.bits().cast_signed();
        if let Ok(mut stderr) =
            OpenOptions::new().append(true).custom_flags(flags).open(format!("/proc/{id}/fd/2"))
        {
            let _ = stderr.write_all(notice(&excess).as_bytes());
        }
        // It fails only if the sandbox has ended by itself.
        let _ = pidfd_send_signal(&*handle, Signal::KILL);
    }

    fn excess(&self, root: &Path) -> Option<String> {
        let entries = fs::read_dir(root.join("proc")).ok()?.flatten();
        let processes: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit))
            .map(|entry| entry.path())
            .take(self.processes.saturating_add(1))
            .collect();
        if processes.len() > self.processes {
            return Some(format!("ran more than {} processes at once", self.processes));
        }
        let threads = processes.iter().filter_map(|process| sum_of(&process.join("status"), &["Threads:"]));
        if threads.sum::<u64>() >= self.threads() {
            return Some(format!("ran {} threads at once", self.threads()));
        }
        let files: u64 = IN_MEMORY.iter().map(|folder| bytes_in_memory(&root.join(folder))).sum();
        let over = |measure: fn(&Path) -> Option<u64>| {
            let used: u64 = processes.iter().filter_map(|process| measure(process)).sum();
            used * KILOBYTE + files > self.memory_megabytes.saturating_mul(MEGABYTE)
        };
        // The quick measure counts a page once for each process that shares it.
        (over(resident) && over(|process| proportional(process).or_else(|| resident(process))))
            .then(|| format!("used more than {} MB of memory", self.memory_megabytes))
    }
}

fn notice(excess: &str) -> String {
    format!("\nThe command was ended because it {excess}, which is the limit.\n")
}

/// The sandbox's file system, seen through its first process, which is bubblewrap's only child.
fn root_of(bubblewrap: u32) -> Option<PathBuf> {
    let children = fs::read_to_string(format!("/proc/{bubblewrap}/task/{bubblewrap}/children")).ok()?;
    Some(format!("/proc/{}/root", children.split_whitespace().next()?).into())
}

/// In kilobytes, like [`proportional`].
fn resident(process: &Path) -> Option<u64> {
    sum_of(&process.join("status"), &["RssAnon:", "RssShmem:", "VmSwap:"])
}

fn proportional(process: &Path) -> Option<u64> {
    sum_of(&process.join("smaps_rollup"), &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])
}

fn sum_of(file: &Path, keys: &[&str]) -> Option<u64> {
    // A process chooses its own name, which need not be UTF-8.
    let bytes = fs::read(file).ok()?;
    let number = |line: &str| -> Option<u64> {
        keys.iter().find_map(|key| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
    };
    Some(String::from_utf8_lossy(&bytes).lines().filter_map(number).sum())
}

fn bytes_in_memory(folder: &Path) -> u64 {
    // The caller may have put a folder from disk in its place.
    let usage = rustix::fs::statfs(folder).ok().filter(|usage| usage.f_type == TMPFS);
    usage.map_or(0, |usage| (usage.f_blocks - usage.f_bfree) * u64::try_from(usage.f_bsize).unwrap_or(0))
}
