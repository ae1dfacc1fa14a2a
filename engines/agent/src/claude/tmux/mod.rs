//! Claude Code's own screen, under tmux. We press its keys and read its transcript, never its screen.

mod desk;
mod driver;
mod pace;
mod rows;
mod tail;
mod text;

use futures::future::BoxFuture;
use tokio::{
    process::Child,
    sync::{mpsc, watch},
};
use tokio_util::task::AbortOnDropHandle;

use self::{
    desk::Desk,
    driver::{Driver, Order, Report},
    pace::{Pace, paced},
    rows::Rows,
    tail::Tail,
};
use super::{Prepared, prepare};
use crate::{Event, Launch, LaunchError, Session, Terminal, pipe::crash, tools::Grant};

struct Tmux {
    child: Child,
    terminal: Terminal,
    orders: mpsc::UnboundedSender<Order>,
    reports: mpsc::UnboundedReceiver<Report>,
    pace: watch::Sender<Pace>,
    is_stopping: bool,
    has_history: bool,
    _driver: AbortOnDropHandle<()>,
    _grant: Grant,
}

pub async fn start(mut launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let pace = watch::Sender::new(Pace::default());
    launch.tools = paced(launch.tools, pace.subscribe());
    let Prepared { sandbox, program, arguments, grant, has_history } = prepare(&launch)?;
    let desk = Desk::new(&launch.scratch_dir)?;
    let tail = Tail::from_end(&launch.config_dir, &launch.conversation)?;
    let (sandbox, settings) = desk.furnish(sandbox, &launch.credential);
    let command =
        [program.to_string_lossy().into(), "--settings".into(), settings].into_iter().chain(arguments);
    let (terminal, child) = Terminal::start(&sandbox, desk::SOCKET, command).await?;

    let ((orders, ordered), (reporter, reports)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let rows = Rows::new(!launch.tools.definitions.is_empty());
    let driver = Driver::new(desk, tail, rows, grant.listed.clone(), reporter).run(
        terminal.clone(),
        ordered,
        pace.clone(),
    );
    let _driver = AbortOnDropHandle::new(tokio::spawn(driver));
    Ok(Box::new(Tmux {
        child,
        terminal,
        orders,
        reports,
        pace,
        is_stopping: false,
        has_history,
        _driver,
        _grant: grant,
    }))
}

// If the driver has gone and takes no orders, `next` reports it.
impl Session for Tmux {
    fn has_history(&self) -> bool {
        self.has_history
    }

    fn send(&mut self, id: &str, text: &str) {
        let _ = self.orders.send(Order::Send { id: id.into(), text: text.into() });
        self.pace.send_modify(|pace| pace.is_entering = true);
    }

    fn interrupt(&mut self) {
        if !std::mem::replace(&mut self.is_stopping, true) {
            let _ = self.orders.send(Order::Stop);
        }
    }

    fn is_alive(&mut self) -> bool {
        !self.orders.is_closed() && matches!(self.child.try_wait(), Ok(None))
    }

    fn next(&mut self) -> BoxFuture<'_, Event> {
        Box::pin(async {
            loop {
                match self.reports.recv().await {
                    // A turn can end by itself just as it is stopped, and must not end twice.
                    Some(Report::Event(Event::StoppedAtTerminal | Event::Finished(_)))
                        if self.is_stopping => {}
                    Some(Report::Event(event)) => return event,
                    Some(Report::Stopped) => {
                        self.is_stopping = false;
                        return Event::Finished(Ok(()));
                    }
                    None => return Event::Finished(Err(crash(&mut self.child).await)),
                }
            }
        })
    }

    fn terminal(&self) -> Option<Terminal> {
        Some(self.terminal.clone())
    }
}
