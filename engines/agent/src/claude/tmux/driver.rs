//! Sits at the keyboard: enters messages, stops work, and reports what the transcript says.

use std::{collections::VecDeque, io, time::Duration};

use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep},
};

use super::{
    desk::{CANCEL, Desk, SUBMIT, Status},
    pace::Pace,
    rows::{Rows, no_tools},
    tail::Tail,
    text::entered,
};
use crate::{Event, Failure, Terminal, terminal::Keyboard, tools::Listed};

const BUSY_POLL: Duration = Duration::from_millis(20);
const IDLE_POLL: Duration = Duration::from_millis(200);
/// Keys that arrive together all act on the state from before the first.
const BETWEEN_KEYS: Duration = Duration::from_millis(40);
const REPEAT: Duration = Duration::from_millis(500);
/// The transcript lags behind the status, by a tenth of a second on a quiet machine.
const SETTLED: Duration = Duration::from_millis(1500);
/// A CLI that ignores its keys for so long is ended, which is better than a turn that never ends.
const PATIENCE: Duration = Duration::from_secs(30);

/// The CLI does not wait for its tools, and needs a moment to take them in.
const AFTER_LISTING: Duration = Duration::from_millis(200);
const CONNECTING: Duration = Duration::from_secs(10);

const UP: &[u8] = b"\x1b[A";
const EDIT: &[u8] = b"\x07";
/// The usual code would be swallowed by the terminal if the editor had not quite ended.
const BACKSPACE: &[u8] = b"\x08";
const ESCAPE: &[u8] = b"\x1b";

pub enum Order {
    Send { id: String, text: String },
    Stop,
}

pub enum Report {
    Event(Event),
    Stopped,
}

pub struct Driver {
    desk: Desk,
    tail: Tail,
    rows: Rows,
    listed: Listed,
    reports: mpsc::UnboundedSender<Report>,
    /// The ids and texts of messages yet to be entered.
    outbox: VecDeque<(String, String)>,
    status: Option<Status>,
    /// When the CLI was last busy or wrote a row.
    last_active: Instant,
    /// Since when an idle CLI has not opened its editor.
    stuck_since: Option<Instant>,
    /// Held back until the CLI has stopped.
    failure: Option<Failure>,
}

impl Driver {
    pub fn new(
        desk: Desk,
        tail: Tail,
        rows: Rows,
        listed: Listed,
        reports: mpsc::UnboundedSender<Report>,
    ) -> Self {
        Self {
            desk,
            tail,
            rows,
            listed,
            reports,
            outbox: VecDeque::new(),
            status: None,
            last_active: Instant::now(),
            stuck_since: None,
            failure: None,
        }
    }

    /// Returns when the CLI has ended, or is of no more use.
    pub async fn run(
        mut self,
        terminal: Terminal,
        orders: mpsc::UnboundedReceiver<Order>,
        pace: watch::Sender<Pace>,
    ) {
        let outcome = tokio::select! {
            outcome = self.serve(&terminal, orders, pace) => outcome,
            () = terminal.ended() => self.observe(),
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, "Claude Code's terminal was given up");
        }
    }

    async fn serve(
        &mut self,
        terminal: &Terminal,
        mut orders: mpsc::UnboundedReceiver<Order>,
        pace: watch::Sender<Pace>,
    ) -> io::Result<()> {
        loop {
            pace.send_modify(|pace| {
                pace.is_entering = !orders.is_empty() || !self.outbox.is_empty();
                pace.is_in_turn = self.rows.is_in_turn();
            });
            let is_busy = self.rows.is_working() || !self.outbox.is_empty() || self.failure.is_some();
            tokio::select! {
                biased;
                order = orders.recv() => match order {
                    Some(Order::Send { id, text }) => self.outbox.push_back((id, entered(&text))),
                    Some(Order::Stop) => {
                        self.stop(terminal).await?;
                        let _ = self.reports.send(Report::Stopped);
                    }
                    None => return Ok(()),
                },
                () = sleep(if is_busy { BUSY_POLL } else { IDLE_POLL }) => self.advance(terminal).await?,
            }
        }
    }

    async fn advance(&mut self, terminal: &Terminal) -> io::Result<()> {
        self.observe()?;
        if self.status.is_none() {
            return if self.last_active.elapsed() < PATIENCE { Ok(()) } else { Err(unresponsive("start")) };
        }
        let listed = self.listed.get();
        if listed.is_none() && !self.outbox.is_empty() && self.last_active.elapsed() > CONNECTING {
            // It would not try again.
            let _ = self.reports.send(Report::Event(Event::Finished(Err(no_tools()))));
            return Err(unresponsive("ask for our tools"));
        }
        let is_ready = listed.is_some_and(|listed| listed.elapsed() > AFTER_LISTING);
        if self.failure.is_some() {
            // The CLI would go on with its queue after we had reported the failure.
            return self.stop(terminal).await;
        }
        if self.last_active.elapsed() > SETTLED {
            // A viewer can stop a turn before it has left a trace, or pull a waiting message out of the queue.
            self.rows.cut_short().into_iter().for_each(|event| self.report(event));
            self.outbox = self.rows.take_undelivered().into_iter().chain(self.outbox.drain(..)).collect();
        }
        if self.outbox.is_empty() || !is_ready {
            Ok(())
        } else {
            self.enter(&mut terminal.keyboard().await).await
        }
    }

    async fn enter(&mut self, keyboard: &mut Keyboard<'_>) -> io::Result<()> {
        let Some((id, text)) = self.outbox.pop_front() else { return Ok(()) };
        if self.tidy(keyboard).await? && self.fill(keyboard, &text).await? {
            self.stuck_since = None;
            self.rows.expect(id, text);
            return self
                .insist(keyboard, &[SUBMIT], "take a message", |driver| !driver.rows.is_unconfirmed())
                .await;
        }
        self.outbox.push_front((id, text));
        // A viewer has left something open. Escape closes it, but might also stop the work in hand.
        if self.status == Some(Status::Busy) {
            return Ok(());
        }
        if *keyboard.was_used {
            keyboard.press(ESCAPE).await;
            sleep(REPEAT).await;
        }
        let is_hopeless = self.stuck_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
        if is_hopeless { Err(unresponsive("open its editor")) } else { Ok(()) }
    }

    async fn stop(&mut self, terminal: &Terminal) -> io::Result<()> {
        self.outbox.clear();
        self.stuck_since = None;
        self.observe()?;
        if self.rows.is_working() || self.status == Some(Status::Busy) {
            let keyboard = &mut terminal.keyboard().await;
            if !self.tidy(keyboard).await? {
                keyboard.press(ESCAPE).await;
                sleep(REPEAT).await;
            }
            let has_stopped = |driver: &Self| {
                driver.status != Some(Status::Busy)
                    && (!driver.rows.is_in_turn() || driver.last_active.elapsed() > SETTLED)
            };
            // Up takes waiting messages out of the queue, or they would run next. And if the line were
            // empty, the CLI would take an unanswered message back out of the conversation.
            self.insist(keyboard, &[UP, b".", CANCEL], "stop", has_stopped).await?;
            self.fill(keyboard, "").await?;
            self.rows.take_undelivered();
            self.end_turn();
        }
        if let Some(failure) = self.failure.take() {
            let _ = self.reports.send(Report::Event(Event::Finished(Err(failure))));
        }
        Ok(())
    }

    /// Clears a viewer's draft, and leaves the shell mode by a backspace on the empty line.
    async fn tidy(&mut self, keyboard: &mut Keyboard<'_>) -> io::Result<bool> {
        if *keyboard.was_used && self.fill(keyboard, "").await? {
            keyboard.press(BACKSPACE).await;
            sleep(BETWEEN_KEYS).await;
            *keyboard.was_used = false;
        }
        Ok(!*keyboard.was_used)
    }

    /// Replaces the CLI's line, if it is showing it.
    async fn fill(&mut self, keyboard: &Keyboard<'_>, text: &str) -> io::Result<bool> {
        self.desk.offer(text)?;
        let is_filled = self.attempt(keyboard, &[EDIT], |driver| driver.desk.is_taken()).await?;
        sleep(BETWEEN_KEYS).await;
        Ok(is_filled)
    }

    async fn insist(
        &mut self,
        keyboard: &Keyboard<'_>,
        keys: &[&[u8]],
        what: &str,
        is_done: impl Fn(&Self) -> bool + Copy,
    ) -> io::Result<()> {
        let began = Instant::now();
        while !self.attempt(keyboard, keys, is_done).await? {
            if began.elapsed() > PATIENCE {
                return Err(unresponsive(what));
            }
        }
        Ok(())
    }

    /// Presses the keys, and says whether they soon had their effect.
    async fn attempt(
        &mut self,
        keyboard: &Keyboard<'_>,
        keys: &[&[u8]],
        is_done: impl Fn(&Self) -> bool,
    ) -> io::Result<bool> {
        for key in keys {
            keyboard.press(key).await;
            sleep(BETWEEN_KEYS).await;
        }
        let began = Instant::now();
        while began.elapsed() < REPEAT {
            self.observe()?;
            if is_done(self) {
                return Ok(true);
            }
            sleep(BUSY_POLL).await;
        }
        Ok(false)
    }

    fn observe(&mut self) -> io::Result<()> {
        self.status = self.desk.status().or(self.status);
        let rows = self.tail.read()?;
        if self.status.is_some_and(|status| status != Status::Idle) || !rows.is_empty() {
            self.last_active = Instant::now();
        }
        for row in &rows {
            self.rows.read(row).into_iter().for_each(|event| self.report(event));
        }
        Ok(())
    }

    fn end_turn(&mut self) {
        if let Some(event) = self.rows.finish(Ok(())) {
            self.report(event);
        }
    }

    fn report(&mut self, event: Event) {
        match event {
            Event::StoppedAtTerminal | Event::Finished(_) if self.failure.is_some() => {}
            Event::Finished(Err(failure)) => self.failure = Some(failure),
            event => drop(self.reports.send(Report::Event(event))),
        }
    }
}

fn unresponsive(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, format!("it did not {what}"))
}
