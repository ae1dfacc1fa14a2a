//! Bounds how many provider processes run at once.

use std::{sync::Arc, time::Duration};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use crate::{AppError, Result};

#[derive(Clone, Copy)]
pub struct Limits {
    pub max_agents: usize,
    /// How long a process is kept warm.
    pub idle: Duration,
}

pub(super) type Place = OwnedSemaphorePermit;

pub(super) struct Places {
    free: Arc<Semaphore>,
    /// How many turns are waiting for one.
    waiting: watch::Sender<usize>,
    idle: Duration,
}

struct Waiting<'a>(&'a watch::Sender<usize>);

impl Places {
    pub fn new(Limits { max_agents, idle }: Limits) -> Self {
        Self { free: Arc::new(Semaphore::new(max_agents)), waiting: watch::Sender::default(), idle }
    }

    /// First come, first served.
    pub async fn take(&self) -> Result<Place> {
        if let Ok(place) = self.free.clone().try_acquire_owned() {
            return Ok(place);
        }
        self.waiting.send_modify(|count| *count += 1);
        let _waiting = Waiting(&self.waiting);
        self.free.clone().acquire_owned().await.map_err(AppError::internal)
    }

    /// Returns when an idle agent should end: its time is up or, if it holds a place, a turn waits for one.
    pub async fn time_to_retire(&self, holds_place: bool) {
        let mut waiting = self.waiting.subscribe();
        let _ = tokio::time::timeout(self.idle, waiting.wait_for(|count| holds_place && *count > 0)).await;
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
