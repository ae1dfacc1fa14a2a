//! A live view of the terminal that an agent runs in.
//!
//! A viewer is not a tmux client. Its keys go straight to the agent's pane, so it has no prefix key,
//! command prompt or second window.

mod control;

use std::{fmt::Write, io, sync::Arc};

use tokio::sync::{
    Mutex, MutexGuard,
    broadcast::{self, error::RecvError},
    mpsc,
};

/// Keeps a command well within what tmux parses.
const KEYS_PER_COMMAND: usize = 256;
/// Ctrl+Z. There is no shell to bring the agent back.
const SUSPEND: u8 = 0x1a;

#[derive(Debug)]
pub enum TerminalInput {
    Keys(Vec<u8>),
    Resize { columns: u16, rows: u16 },
}

#[derive(Clone, Debug)]
pub struct Terminal {
    commands: mpsc::Sender<String>,
    drawing: broadcast::WeakSender<Vec<u8>>,
    /// Whether a viewer has typed since we last tidied up.
    keyboard: Arc<Mutex<bool>>,
}

/// While it is held, viewers' keys wait.
pub(crate) struct Keyboard<'a> {
    terminal: &'a Terminal,
    pub was_used: MutexGuard<'a, bool>,
}

impl Terminal {
    /// Draws the whole screen and then each change into `output`, and passes `input` on. It returns when
    /// the agent ends or either channel closes. Several viewers may be attached at once.
    pub async fn attach(
        &self,
        input: mpsc::Receiver<TerminalInput>,
        output: mpsc::Sender<Vec<u8>>,
    ) -> io::Result<()> {
        tokio::select! {
            () = self.show(&output) => {}
            () = self.obey(input) => {}
            () = output.closed() => {}
            () = self.ended() => {}
        }
        Ok(())
    }

    pub(crate) async fn keyboard(&self) -> Keyboard<'_> {
        Keyboard { terminal: self, was_used: self.keyboard.lock().await }
    }

    pub(crate) async fn ended(&self) {
        self.commands.closed().await;
    }

    async fn show(&self, output: &mpsc::Sender<Vec<u8>>) {
        let Some(mut drawing) = self.drawing.upgrade().map(|sender| sender.subscribe()) else { return };
        self.command(control::REDRAW.into()).await;
        loop {
            match drawing.recv().await {
                Ok(bytes) => drop(output.send(bytes).await),
                // A slow viewer skips ahead, and holds nobody up.
                Err(RecvError::Lagged(_)) => {
                    drawing = drawing.resubscribe();
                    self.command(control::REDRAW.into()).await;
                }
                Err(RecvError::Closed) => return,
            }
        }
    }

    async fn obey(&self, mut input: mpsc::Receiver<TerminalInput>) {
        while let Some(input) = input.recv().await {
            match input {
                TerminalInput::Keys(mut keys) => {
                    keys.retain(|&key| key != SUSPEND);
                    let mut keyboard = self.keyboard().await;
                    *keyboard.was_used = true;
                    keyboard.press(&keys).await;
                }
                TerminalInput::Resize { columns, rows } => {
                    let (columns, rows) = (columns.clamp(20, 500), rows.clamp(5, 200));
                    self.command(format!("refresh-client -C {columns},{rows} ; {}", control::REDRAW)).await;
                }
            }
        }
    }

    /// If tmux has gone, `ended` reports it.
    async fn command(&self, command: String) {
        let _ = self.commands.send(command).await;
    }
}

impl Keyboard<'_> {
    pub async fn press(&self, keys: &[u8]) {
        for keys in keys.chunks(KEYS_PER_COMMAND) {
            let mut command = String::from("send-keys -H");
            for key in keys {
                let _ = write!(command, " {key:x}");
            }
            self.terminal.command(command).await;
        }
    }
}
