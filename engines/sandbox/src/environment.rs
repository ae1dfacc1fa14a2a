//! Carries variables to the sandboxed program, and to nothing on the way there.
//!
//! In bubblewrap's environment, `LD_PRELOAD` would act outside the sandbox; in an argument, a secret
//! would show in `ps`. So the values travel in a file in memory, under names that mean nothing to the
//! shell which reads it, and `env` gives them their own names at the last step.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt,
    fs::File,
    io::{self, ErrorKind, Write},
    os::{fd::OwnedFd, unix::ffi::OsStrExt},
};

use rustix::fs::{MemfdFlags, memfd_create};

/// The highest number that every shell can close.
pub const DESCRIPTOR: i32 = 9;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    pub fn set(&mut self, name: OsString, value: OsString) {
        self.0.insert(name, value);
    }

    /// Shell lines that read the file at [`DESCRIPTOR`] and run the program in `$@`. The shell stays, to
    /// reap orphans, but says nothing more.
    pub fn script() -> String {
        // `env` would take a program with `=` in its path for one more variable.
        format!(
            ". /proc/self/fd/{DESCRIPTOR} || exit 125\n\
             case $1 in *=*) set -- /usr/bin/nice -n 0 \"$@\"; esac\n\
             exec {DESCRIPTOR}>&2 2>/dev/null\n\
             (exec /usr/bin/env -S \"$names\" \"$@\" 2>&{DESCRIPTOR} {DESCRIPTOR}>&-)\n\
             exit\n"
        )
    }

    pub fn file(&self) -> io::Result<OwnedFd> {
        let mut lines = Vec::new();
        let mut names = b"-i --".to_vec();
        for (number, (name, value)) in self.0.iter().enumerate() {
            let (name_bytes, value) = (name.as_bytes(), value.as_bytes());
            if name.is_empty() || name_bytes.contains(&b'=') || name_bytes.contains(&0) || value.contains(&0)
            {
                let cause =
                    format!("the variable {name:?} has a name or a value that no program can be given");
                return Err(io::Error::new(ErrorKind::InvalidInput, cause));
            }
            lines.extend([format!("export V{number}=").as_bytes(), &for_shell(value), b"\n"].concat());
            names.extend([b" ", &for_env(name_bytes)[..], format!("=${{V{number}}}").as_bytes()].concat());
        }
        lines.extend([b"names=", &for_shell(&names)[..], b"\n"].concat());
        let mut file = File::from(memfd_create("environment", MemfdFlags::CLOEXEC)?);
        file.write_all(&lines)?;
        Ok(file.into())
    }
}

/// Only the names, since values may be secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

fn for_shell(text: &[u8]) -> Vec<u8> {
    quoted(text, |byte| (byte == b'\'').then_some(br"'\''"))
}

fn for_env(text: &[u8]) -> Vec<u8> {
    quoted(text, |byte| match byte {
        b'\'' => Some(br"\'"),
        b'\\' => Some(br"\\"),
        _ => None,
    })
}

fn quoted(text: &[u8], escape: fn(u8) -> Option<&'static [u8]>) -> Vec<u8> {
    let inner = text.iter().flat_map(|byte| escape(*byte).unwrap_or(std::slice::from_ref(byte)));
    b"'".iter().chain(inner).chain(b"'").copied().collect()
}
