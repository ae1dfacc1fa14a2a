//! The files that an agent's own tools see.

use std::{fs, io, path::Path};

use agentworks_sandbox::Sandbox;

use crate::OwnTools;

/// The sandbox has its own of these.
const NOT_SHARED: [&str; 2] = ["/proc", "/dev"];
/// The CLIs would load these whatever we tell them, and could then take other hooks, servers or keys.
const MACHINE_SETTINGS: [&str; 4] = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/cursor"];
const HOME: &str = "/agent-home";

pub fn with_project(
    sandbox: Sandbox,
    workspace: &Path,
    own_tools: &OwnTools,
    inside: &Path,
) -> io::Result<Sandbox> {
    if !own_tools.may_write {
        return Ok(sandbox.read_only(workspace, inside));
    }
    own_tools.read_only.iter().try_fold(sandbox.writable(workspace, inside), |sandbox, name| {
        // If it were missing, the agent could make it.
        ensure_folder(&workspace.join(name))?;
        Ok(sandbox.read_only(workspace.join(name), inside.join(name)))
    })
}

/// All that the server's account can see. The system's programs stay read-only.
pub fn with_machine(mut sandbox: Sandbox, empty: &Path) -> io::Result<Sandbox> {
    for entry in fs::read_dir("/")? {
        let path = entry?.path();
        let is_shared = !NOT_SHARED.iter().any(|own| path == Path::new(own));
        if is_shared && path.is_dir() && !Sandbox::always_exposes(&path) {
            sandbox = sandbox.writable(&path, &path);
        }
    }
    let settings = MACHINE_SETTINGS.into_iter().filter(|folder| Path::new(folder).is_dir());
    let sandbox = settings.fold(sandbox, |sandbox, folder| sandbox.read_only(empty, folder));
    // The usual one is `/tmp`, where any account of the machine could now leave a shell profile.
    Ok(sandbox.empty_dir(HOME).env("HOME", HOME))
}

/// A link is refused, for a mount would show what it leads to.
pub fn ensure_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ if fs::symlink_metadata(path)?.is_dir() => Ok(()),
        _ => {
            let name = path.file_name().unwrap_or_default().display();
            Err(io::Error::other(format!("{name} must be a folder, not a file or a link")))
        }
    }
}
