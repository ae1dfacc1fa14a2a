//! Claude Code as a warm process on two-way stream-json.

use futures::future::BoxFuture;

use super::{CLI, Prepared, prepare, wire::Wire};
use crate::{Event, Launch, LaunchError, Session, pipe::Pipe, tools::Grant};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --replay-user-messages";

struct Stream {
    pipe: Pipe,
    wire: Wire,
    has_history: bool,
    _grant: Grant,
}

pub async fn start(launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let Prepared { sandbox, program, arguments, grant, has_history } = prepare(&launch)?;
    let arguments = FLAGS.split(' ').chain(arguments.iter().map(String::as_str));
    let pipe = Pipe::new(CLI.name, sandbox.spawn(program, arguments.collect::<Vec<_>>()).await?)?;
    Ok(Box::new(Stream { pipe, wire: Wire::default(), has_history, _grant: grant }))
}

impl Session for Stream {
    fn has_history(&self) -> bool {
        self.has_history
    }

    fn send(&mut self, id: &str, text: &str) {
        self.pipe.write(self.wire.message(id, text));
    }

    fn interrupt(&mut self) {
        self.pipe.write(Wire::interrupt());
    }

    fn is_alive(&mut self) -> bool {
        self.pipe.is_alive()
    }

    fn next(&mut self) -> BoxFuture<'_, Event> {
        Box::pin(async {
            loop {
                match self.pipe.read().await.map(|line| self.wire.read(&line)) {
                    Ok(None) => {}
                    Ok(Some(event)) => return event,
                    Err(crash) => return Event::Finished(Err(crash)),
                }
            }
        })
    }
}
