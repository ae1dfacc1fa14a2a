//! Claude Code as a warm process on two-way stream-json.

use serde_json::Value;

use super::{CLI, Prepared, permission::Questions, prepare, wire::Wire};
use crate::{
    Launch, LaunchError, Session,
    driver::{Link, Protocol, drive},
    pipe::Pipe,
    tools::Grant,
};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --replay-user-messages";

struct Stream {
    wire: Wire,
    questions: Questions,
    _grant: Grant,
}

pub async fn start(launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let Prepared { sandbox, program, arguments, grant, has_history } = prepare(&launch)?;
    let arguments = FLAGS.split(' ').chain(arguments.iter().map(String::as_str));
    // Otherwise a process that is ended just after a turn has not yet saved it.
    let sandbox = sandbox.env("CLAUDE_CODE_EAGER_FLUSH", "1");
    let pipe = Pipe::new(CLI.name, sandbox.spawn(program, arguments.collect::<Vec<_>>()).await?)?;
    Ok(drive(
        pipe,
        Stream { wire: Wire::default(), questions: Questions::new(launch.approve), _grant: grant },
        has_history,
    ))
}

impl Protocol for Stream {
    fn send(&mut self, id: &str, text: &str, link: &mut Link) {
        link.write(self.wire.message(id, text));
    }

    fn interrupt(&mut self, link: &mut Link) {
        self.questions.withdraw();
        self.wire.interrupt(link);
    }

    fn read(&mut self, line: &Value, link: &mut Link) {
        self.questions.read(line, self.wire.is_stopping(), link);
        self.wire.read(line, link);
    }
}
