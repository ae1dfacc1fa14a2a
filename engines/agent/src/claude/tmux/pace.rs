//! Keeps tool calls in step with the keyboard and the transcript, which are both slower.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use tokio::{sync::watch, time::timeout};

use crate::Tools;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Pace {
    /// The message that began the work has been reported.
    pub is_in_turn: bool,
    /// A message has been sent and the CLI does not have it yet.
    pub is_entering: bool,
}

pub fn paced(Tools { definitions, call }: Tools, pace: watch::Receiver<Pace>) -> Tools {
    let call = Arc::new(move |name, arguments| -> BoxFuture<'static, _> {
        let (call, mut pace) = (call.clone(), pace.clone());
        Box::pin(async move {
            // No tool should act on a message that the server has not heard of, or that a crash would lose.
            let _ = timeout(LONGEST_WAIT, pace.wait_for(|pace| pace.is_in_turn)).await;
            let result = call(name, arguments).await;
            // A tool that makes way for a message would return first, and the model would go on without it.
            let _ = timeout(LONGEST_WAIT, pace.wait_for(|pace| !pace.is_entering)).await;
            result
        })
    });
    Tools { definitions, call }
}
