//! A session with a CLI on a pipe. Only the protocol differs from one CLI to the next.

use std::{collections::VecDeque, mem};

use futures::future::BoxFuture;
use serde_json::Value;
use tokio::task::{AbortHandle, JoinSet};

use crate::{Event, Failure, FailureKind, Session, pipe::Pipe};

/// One CLI's lines, in and out. It never waits, which is what makes [`Session::next`] safe to cancel.
pub trait Protocol: Send + Sync + 'static {
    fn open(&mut self, _: &mut Link) {}
    fn send(&mut self, id: &str, text: &str, link: &mut Link);
    fn interrupt(&mut self, link: &mut Link);
    fn read(&mut self, line: &Value, link: &mut Link);
}

/// What a protocol can do.
#[derive(Debug, Default)]
pub struct Link {
    pub lines: Vec<Value>,
    pub events: VecDeque<Event>,
    /// Tool calls and questions to the user, each of which ends in the line that answers it.
    calls: JoinSet<Value>,
    has_given_up: bool,
}

impl Link {
    pub fn write(&mut self, line: Value) {
        self.lines.push(line);
    }

    pub fn emit(&mut self, event: Event) {
        self.events.push_back(event);
    }

    pub fn call(&mut self, answer: impl Future<Output = Value> + Send + 'static) -> AbortHandle {
        self.calls.spawn(answer)
    }

    pub fn abandon_calls(&mut self) {
        self.calls = JoinSet::new();
    }

    /// Ends the turn, and the process too.
    pub fn give_up(&mut self, failure: Failure) {
        self.abandon_calls();
        self.has_given_up = true;
        self.emit(Event::Finished(Err(failure)));
    }
}

struct Driver<P> {
    pipe: Option<Pipe>,
    protocol: P,
    link: Link,
    has_history: bool,
}

pub fn drive(pipe: Pipe, protocol: impl Protocol, has_history: bool) -> Box<dyn Session> {
    let mut driver = Driver { pipe: Some(pipe), protocol, link: Link::default(), has_history };
    driver.protocol.open(&mut driver.link);
    driver.flush();
    Box::new(driver)
}

impl<P: Protocol> Driver<P> {
    fn flush(&mut self) {
        if self.link.has_given_up {
            self.pipe = None;
        }
        let lines = mem::take(&mut self.link.lines);
        if let Some(pipe) = &self.pipe {
            lines.into_iter().for_each(|line| pipe.write(line));
        }
    }

    async fn step(&mut self) {
        let crash = |detail: &str| Failure { kind: FailureKind::Crashed, detail: detail.into() };
        let Some(pipe) = &mut self.pipe else { return self.link.give_up(crash("the agent has ended")) };
        tokio::select! {
            line = pipe.read() => match line {
                Ok(line) => self.protocol.read(&line, &mut self.link),
                Err(failure) => self.link.give_up(failure),
            },
            Some(answer) = self.link.calls.join_next() => match answer {
                Ok(line) => self.link.write(line),
                Err(error) if error.is_cancelled() => {}
                Err(_) => self.link.give_up(crash("a tool panicked")),
            },
        }
        self.flush();
    }
}

impl<P: Protocol> Session for Driver<P> {
    fn has_history(&self) -> bool {
        self.has_history
    }

    fn send(&mut self, id: &str, text: &str) {
        self.protocol.send(id, text, &mut self.link);
        self.flush();
    }

    fn interrupt(&mut self) {
        self.protocol.interrupt(&mut self.link);
        self.flush();
    }

    fn is_alive(&mut self) -> bool {
        self.pipe.as_mut().is_some_and(Pipe::is_alive)
    }

    fn next(&mut self) -> BoxFuture<'_, Event> {
        Box::pin(async {
            loop {
                match self.link.events.pop_front() {
                    Some(event) => return event,
                    None => self.step().await,
                }
            }
        })
    }
}
