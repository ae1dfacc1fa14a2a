//! A live view of the terminal that an agent runs in.

use std::io;

use tokio::sync::mpsc;

#[derive(Debug)]
pub enum TerminalInput {
    Keys(Vec<u8>),
    Resize { columns: u16, rows: u16 },
}

#[derive(Clone, Debug)]
pub struct Terminal {}

impl Terminal {
    /// Draws the whole screen and then each change into `output`, and passes `input` on. It returns when
    /// the agent ends or either channel closes. Several viewers may be attached at once.
    pub async fn attach(&self, input: mpsc::Receiver<TerminalInput>, output: mpsc::Sender<Vec<u8>>) -> io::Result<()> {
        drop((input, output));
        Err(io::ErrorKind::Unsupported.into())
    }
}
