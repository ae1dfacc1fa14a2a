//! The ways out of a sandbox's own network.
//!
//! Each door is a Unix socket that we serve. Inside, socat joins a loopback port to it.

use std::{collections::BTreeMap, io, net::Ipv4Addr, path::Path, sync::Arc};

use tokio::{
    io::copy_bidirectional,
    net::{TcpStream, UnixListener, UnixStream},
    process::Command,
    sync::Semaphore,
    task::JoinSet,
};

use crate::{
    Egress, SandboxError,
    egress::{Target, proxy},
};

/// Below the ports that the kernel hands out, and none that development servers favour.
pub const PROXY_PORT: u16 = 19080;
const FORWARDER: &str = "/usr/bin/socat";
/// Keeps one sandbox from using up the server's file descriptors. Further connections wait.
const MAX_CONNECTIONS: usize = 128;

#[derive(Clone)]
enum Door {
    Proxy(Egress),
    HostPort(u16),
}

/// By the port inside.
pub struct Doors(BTreeMap<u16, Door>);

impl Doors {
    pub fn new(egress: Option<&Egress>, host_ports: &[u16]) -> Self {
        let mut doors: BTreeMap<_, _> = host_ports.iter().map(|&port| (port, Door::HostPort(port))).collect();
        if let Some(egress) = egress {
            // A program that honours `http_proxy` asks the proxy for these ports too.
            let targets = host_ports.iter().filter_map(|&port| Target::new("127.0.0.1", port));
            let egress = targets.fold(egress.clone(), |egress, target| egress.allowing(target.into()));
            doors.insert(PROXY_PORT, Door::Proxy(egress));
        }
        Self(doors)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Shell lines that start the forwarders and return once each of them listens.
    pub fn script(&self) -> String {
        let line = |port| {
            let listen = format!("TCP4-LISTEN:{port},bind=127.0.0.1,fork,nodelay,backlog=512");
            let forward = format!("{FORWARDER} -d -d -t 600 -b 65536 {listen} UNIX-CONNECT:{}", inside(port));
            format!(
                "(trap '' PIPE INT; {forward} 2>&1 >/dev/null </dev/null &) | grep -q 'listening on' ||\n\
                 {{ echo 'The sandbox could not open port {port}.' >&2; exit 125; }}\n"
            )
        };
        self.0.keys().copied().map(line).collect()
    }

    /// Makes the sockets in `folder`, has `bubblewrap` mount them, and serves them in `tasks`.
    pub fn open(
        self,
        folder: &Path,
        bubblewrap: &mut Command,
        tasks: &mut JoinSet<()>,
    ) -> Result<(), SandboxError> {
        if !Path::new(FORWARDER).exists() {
            return Err(SandboxError::NoForwarder);
        }
        for (port, door) in self.0 {
            let socket = folder.join(port.to_string());
            tasks.spawn(door.serve(UnixListener::bind(&socket)?));
            bubblewrap.arg("--ro-bind").arg(socket).arg(inside(port));
        }
        Ok(())
    }
}

fn inside(port: u16) -> String {
    format!("/dev/doors/{port}")
}

impl Door {
    async fn serve(self, listener: UnixListener) {
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let mut connections = JoinSet::new();
        while let Ok(place) = places.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(proxy::ACCEPT_PAUSE).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let door = self.clone();
            connections.spawn(async move {
                match door {
                    Self::Proxy(egress) => proxy::serve(stream, egress).await,
                    // The program sees a failure as a closed connection.
                    Self::HostPort(port) => drop(relay(stream, port).await),
                }
                drop(place);
            });
        }
    }
}

async fn relay(mut client: UnixStream, port: u16) -> io::Result<()> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}
