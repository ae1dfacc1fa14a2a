//! A folder as a zip, made while it is sent.

use std::io::{self, BufReader, BufWriter, Read, Write};

use agentworks_sandbox::{Entry, Folder, FolderError, ProjectPath};
use futures::Stream;
use tokio::sync::mpsc;
use zip::{CompressionMethod, DateTime, ZipWriter, write::SimpleFileOptions};

use crate::{ErrorCode, Result, projects::Project};

const MAX_ENTRIES: usize = 100_000;
const CHUNK_BYTES: usize = 256 * 1024;

type Chunk = io::Result<Vec<u8>>;
struct Sender(mpsc::Sender<Chunk>);

impl Write for Sender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .blocking_send(Ok(bytes.into()))
            .map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// With no `folder`, the whole project but its database.
pub async fn zip(
    project: &Project,
    folder: Option<ProjectPath>,
) -> Result<impl Stream<Item = Chunk> + use<>> {
    let skipped = folder.as_ref().map_or(0, |folder| folder.as_str().len() - folder.file_name().len());
    let list = move |files: &Folder| {
        Ok(files.walk(folder.as_ref())?.take(MAX_ENTRIES + 1).collect::<Result<Vec<_>, _>>()?)
    };
    let mut entries = project.in_folder(list).await?;
    if entries.len() > MAX_ENTRIES {
        return Err(ErrorCode::TooLarge
            .because(format!("A zip may have {MAX_ENTRIES} files. Download a smaller folder.")));
    }
    entries.retain(|(path, _)| !path.is_under("db"));
    let (files, (sender, mut chunks)) = (Folder::open(&project.workspace())?, mpsc::channel(4));
    tokio::task::spawn_blocking(move || {
        let mut archive =
            ZipWriter::new_stream(BufWriter::with_capacity(CHUNK_BYTES, Sender(sender.clone())));
        let added = entries
            .iter()
            .try_for_each(|(path, entry)| add(&mut archive, &files, path, &path.as_str()[skipped..], entry));
        // Before the archive is dropped, which would close it as if it were whole.
        if let Err(error) = added {
            return drop(sender.blocking_send(Err(error)));
        }
        let _ = archive.finish().map(|mut rest| rest.flush());
    });
    Ok(futures::stream::poll_fn(move |context| chunks.poll_recv(context)))
}

fn add(
    archive: &mut ZipWriter<impl Write + io::Seek>,
    files: &Folder,
    path: &ProjectPath,
    name: &str,
    entry: &Entry,
) -> io::Result<()> {
    let options = SimpleFileOptions::default().last_modified_time(time_of(entry).unwrap_or_default());
    if entry.is_folder {
        return Ok(archive.add_directory(name, options)?);
    }
    let file = match files.open_file(path) {
        Err(FolderError::NotFound(_)) => return Ok(()),
        file => file.map_err(io::Error::other)?,
    };
    let (size, mut file) = (file.metadata()?.len(), BufReader::with_capacity(CHUNK_BYTES, file));
    // A format that is known by its first bytes is nearly always packed already.
    let options = match infer::get(io::BufRead::fill_buf(&mut file)?) {
        Some(kind) if kind.matcher_type() != infer::MatcherType::Text => {
            options.compression_method(CompressionMethod::Stored)
        }
        _ => options.compression_level(Some(1)),
    };
    archive.start_file(name, options.large_file(size > i32::MAX as u64))?;
    io::copy(&mut file.take(size), archive).map(drop)
}

fn time_of(entry: &Entry) -> Option<DateTime> {
    let time = jiff::ZonedDateTime::try_from(entry.modified).ok()?;
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i8::unsigned_abs);
    DateTime::from_date_and_time(time.year().unsigned_abs(), month, day, hour, minute, second).ok()
}
