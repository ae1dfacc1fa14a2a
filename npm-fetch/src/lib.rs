//! Installs pinned npm packages for a build script, so that browser-side third parties are embedded
//! without being committed.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// Runs `npm ci` on the `package.json` and lock file in `manifest_dir`, inside Cargo's output folder,
/// and returns the resulting `node_modules`. An unchanged lock file is not installed again.
pub fn install(manifest_dir: &Path) -> io::Result<PathBuf> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("not called from a build script"))?;
    let folder = Path::new(&out).join("npm");
    fs::create_dir_all(&folder)?;
    for name in ["package.json", "package-lock.json"] {
        println!("cargo::rerun-if-changed={}", manifest_dir.join(name).display());
        fs::copy(manifest_dir.join(name), folder.join(name))?;
    }

    let lock = fs::read(folder.join("package-lock.json"))?;
    let installed = folder.join("installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        let status = Command::new("npm")
            .args(["ci", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"])
            .current_dir(&folder)
            .status()
            .map_err(|error| io::Error::other(format!("the build needs Node.js and npm: {error}")))?;
        if !status.success() {
            return Err(io::Error::other(format!("npm ci failed for {}", manifest_dir.display())));
        }
        fs::write(installed, lock)?;
    }
    Ok(folder.join("node_modules"))
}
