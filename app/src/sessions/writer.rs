//! The one thread that writes conversations to the database. Whatever has arrived while it was busy goes
//! into one transaction, so that many streams cost little more than one.

use std::{path::Path, sync::mpsc, thread, time::Duration};

use agentworks_sql::rusqlite::{self, Connection, ErrorCode::DiskFull};
use tokio::sync::oneshot;

use crate::{AppError, Result};

/// What must happen to a write before it counts as done. Either kind survives a crash of the server.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// It has reached the disk.
    Flushed,
    /// A power cut may lose it, as it would the rest of the turn that it is part of.
    Written,
}

/// Is told how the commit went.
type Finish = Box<dyn FnOnce(Result<()>) + Send>;
/// Is given the open transaction, or why there is none.
type Work = Box<dyn FnOnce(Result<&Connection>) -> Finish + Send>;

pub(super) struct Writer(mpsc::Sender<(Keep, Work)>);

impl Writer {
    pub fn start(database: &Path) -> Result<Self> {
        let connection = Connection::open(database)?;
        connection.busy_timeout(Duration::from_secs(30))?;
        connection.pragma_update(None, "foreign_keys", true)?;
        let (sender, writes) = mpsc::channel();
        thread::Builder::new().name("log-writer".into()).spawn(move || {
            while let Ok(first) = writes.recv() {
                commit(&connection, [first].into_iter().chain(writes.try_iter()).collect());
            }
        })?;
        Ok(Self(sender))
    }

    /// Does all of `work` or none. `then` runs after the commit, in the order of the writes, and even if
    /// the caller has stopped waiting.
    pub async fn write<T: Send + 'static>(
        &self,
        keep: Keep,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
        then: impl FnOnce(&T) + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let work: Work = Box::new(move |connection| {
            let value = connection.and_then(|connection| whole(connection, work).map_err(worded));
            Box::new(move |committed| drop(reply.send(committed.and(value).inspect(then))))
        });
        self.0.send((keep, work)).map_err(|_| AppError::internal("the log's writer has ended"))?;
        answer.await.map_err(AppError::internal)?
    }
}

fn commit(connection: &Connection, writes: Vec<(Keep, Work)>) {
    let flushes = writes.iter().any(|(keep, _)| *keep == Keep::Flushed);
    let level = if flushes { "FULL" } else { "NORMAL" };
    let begun =
        connection.execute_batch(&format!("PRAGMA synchronous = {level}; BEGIN IMMEDIATE")).map_err(worded);
    // Some errors end the transaction. A write after that would be kept, and yet be reported as lost.
    let open = || match &begun {
        Ok(()) if connection.is_autocommit() => Err(AppError::internal("the transaction was rolled back")),
        begun => begun.clone().map(|()| connection),
    };
    let finishes: Vec<Finish> = writes.into_iter().map(|(_, work)| work(open())).collect();
    let committed = open().and_then(|connection| run(connection, "COMMIT").map_err(worded));
    if !connection.is_autocommit() {
        let _ = run(connection, "ROLLBACK");
    }
    finishes.into_iter().for_each(|finish| finish(committed.clone()));
}

fn whole<T>(
    connection: &Connection,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    run(connection, "SAVEPOINT one")?;
    let value = work(connection).inspect_err(|_| drop(run(connection, "ROLLBACK TO one")));
    let released = run(connection, "RELEASE one");
    value.and_then(|value| released.map(|()| value))
}

fn run(connection: &Connection, statement: &str) -> rusqlite::Result<()> {
    connection.prepare_cached(statement)?.execute([]).map(drop)
}

fn worded(error: rusqlite::Error) -> AppError {
    match error.sqlite_error_code() {
        Some(DiskFull) => std::io::Error::from(std::io::ErrorKind::StorageFull).into(),
        _ => error.into(),
    }
}
