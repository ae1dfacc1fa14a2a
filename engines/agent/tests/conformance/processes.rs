//! The processes that a test has started.

use std::{fs, path::Path};

use rustix::process::{Pid, Signal, kill_process};

#[derive(Debug)]
pub struct Process {
    id: u32,
    pub arguments: String,
}

impl Process {
    /// Our own children that name the folder, and all their descendants, parents first.
    pub fn using(folder: &Path) -> Vec<Self> {
        let mut found = children(std::process::id());
        found.retain(|child| child.arguments.contains(folder.to_str().unwrap()));
        let mut next = 0;
        while let Some(parent) = found.get(next) {
            found.extend(children(parent.id));
            next += 1;
        }
        found
    }

    pub fn is_sandbox(&self) -> bool {
        self.arguments.split(' ').next().is_some_and(|program| program.ends_with("bwrap"))
    }

    pub fn is_running(&self) -> bool {
        state_and_parent(self.id).is_some_and(|(state, _)| state != "Z")
    }

    pub fn kill(&self) {
        kill_process(Pid::from_raw(self.id.try_into().unwrap()).unwrap(), Signal::KILL).unwrap();
    }
}

fn children(parent: u32) -> Vec<Process> {
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let ids = ids.filter(|&id| state_and_parent(id).is_some_and(|(_, its_parent)| its_parent == parent));
    let arguments = |id| Some(fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?.replace('\0', " "));
    ids.filter_map(|id| Some(Process { id, arguments: arguments(id)? })).collect()
}

fn state_and_parent(id: u32) -> Option<(String, u32)> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.into(), fields.next()?.parse().ok()?))
}
