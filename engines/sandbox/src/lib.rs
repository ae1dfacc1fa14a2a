//! Confined folders and confined processes.
//!
//! [`Folder`] guards the server's own access to files that an agent can change. [`Sandbox`] runs a
//! program that sees the system's programs, the folders it was given, and nothing else.

mod folder;
mod output;
mod path;
mod process;

pub use folder::{Entry, Folder, FolderError, PendingFile};
pub use output::{Captured, read_bounded};
pub use path::{PathError, ProjectPath};
pub use process::{Finished, Sandbox, SandboxError};
