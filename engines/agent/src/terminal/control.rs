//! tmux in control mode: commands on its standard input, and the pane's output on its standard output.

use std::{io, sync::Arc};

use agentworks_sandbox::Sandbox;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout},
    sync::{broadcast, mpsc},
};

use super::Terminal;
use crate::{LaunchError, pipe::log_complaints};

/// The only commands of ours that print anything.
pub const REDRAW: &str =
    "display-message -p '#{cursor_x} #{cursor_y} #{cursor_flag}' ; capture-pane -p -e -S -1000";
/// Resets the viewer's terminal, and asks it to mark what is pasted.
const RESET: &[u8] = b"\x1bc\x1b[?2004h";
/// Where a sandbox finds programs.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

impl Terminal {
    /// Runs `command` under a tmux server inside the sandbox, with `socket` as it is seen there.
    /// Dropping the child ends them both.
    pub(crate) async fn start(
        sandbox: &Sandbox,
        socket: &str,
        command: impl IntoIterator<Item = String>,
    ) -> Result<(Self, Child), LaunchError> {
        let missing = LaunchError::NotInstalled { name: "tmux", install: "sudo apt-get install tmux" };
        let tmux = which::which_in("tmux", Some(SYSTEM_PATH), "/").map_err(|_| missing)?;
        let options =
            ["-S", socket, "-f", "/dev/null", "-u", "-C", "new-session", "-x", "100", "-y", "30", "--"];
        // To tmux, an argument that ends in a semicolon ends the command.
        let escape = |word: String| word.strip_suffix(';').map(|start| format!("{start}\\;")).unwrap_or(word);
        let arguments: Vec<_> =
            options.map(String::from).into_iter().chain(command.into_iter().map(escape)).collect();
        let mut child = sandbox.spawn(tmux, arguments).await?;
        log_complaints("tmux", &mut child);
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| io::Error::other("tmux has no pipes"))?;

        let (commands, queued) = mpsc::channel(64);
        let drawing = broadcast::Sender::new(256);
        let terminal = Self { commands, drawing: drawing.downgrade(), keyboard: Arc::default() };
        tokio::spawn(async move {
            tokio::select! {
                () = write(stdin, queued) => {}
                () = read(stdout, drawing) => {}
            }
        });
        Ok((terminal, child))
    }
}

async fn write(mut stdin: ChildStdin, mut commands: mpsc::Receiver<String>) {
    while let Some(command) = commands.recv().await
        && stdin.write_all(format!("{command}\n").as_bytes()).await.is_ok()
    {}
}

async fn read(stdout: ChildStdout, drawing: broadcast::Sender<Vec<u8>>) {
    let (mut lines, mut decoder) = (BufReader::new(stdout).split(b'\n'), Decoder::default());
    while let Ok(Some(line)) = lines.next_segment().await {
        if let Some(bytes) = decoder.read(line) {
            let _ = drawing.send(bytes);
        }
    }
}

#[derive(Default)]
struct Decoder {
    /// The reply that is being read: what its first line was marked with, and its lines.
    reply: Option<(Vec<u8>, Vec<Vec<u8>>)>,
    /// From the first half of a redraw.
    cursor: Option<String>,
}

impl Decoder {
    /// Gives what a viewer should draw.
    fn read(&mut self, line: Vec<u8>) -> Option<Vec<u8>> {
        let Some((mark, mut lines)) = self.reply.take() else {
            self.reply = line.strip_prefix(b"%begin").map(|mark| (mark.into(), Vec::new()));
            return line.strip_prefix(b"%output ")?.splitn(2, |&byte| byte == b' ').nth(1).map(unescape);
        };
        match line.strip_suffix(&*mark) {
            Some(b"%error") => self.cursor = None,
            Some(b"%end") => match self.cursor.take() {
                Some(cursor) => return Some([RESET, &lines.join(&b"\r\n"[..]), cursor.as_bytes()].concat()),
                None => self.cursor = lines.first().and_then(|line| place_cursor(line)),
            },
            _ => {
                lines.push(line);
                self.reply = Some((mark, lines));
            }
        }
        None
    }
}

fn place_cursor(line: &[u8]) -> Option<String> {
    let mut numbers = str::from_utf8(line).ok()?.split(' ').map(|number| number.parse::<u32>().ok());
    let (column, row, shown) = (numbers.next()?? + 1, numbers.next()?? + 1, numbers.next()?? == 1);
    Some(format!("\x1b[m\x1b[{row};{column}H\x1b[?25{}", if shown { 'h' } else { 'l' }))
}

/// A control character or a backslash comes as a backslash and three octal digits.
fn unescape(escaped: &[u8]) -> Vec<u8> {
    let mut parts = escaped.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_on_the_screen_is_not_taken_for_the_protocol() {
        let lines = [
            r"%output %0 \033[1mé \134033",
            "%begin 9 1 1",
            "2 1 0",
            "%end 9 1 1",
            "%begin 9 2 1",
            "%end 9 1 1",
            "%output %0 x",
            "%end 9 2 1",
        ];
        let mut decoder = Decoder::default();
        let drawn = lines.iter().filter_map(|line| decoder.read(line.as_bytes().into()));
        assert_eq!(
            drawn.map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>(),
            ["\x1b[1mé \\033", "\x1bc\x1b[?2004h%end 9 1 1\r\n%output %0 x\x1b[m\x1b[2;3H\x1b[?25l"]
        );
    }
}
