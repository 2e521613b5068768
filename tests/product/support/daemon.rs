//! Servers and folders that go when the tests do, even if those are killed.

use std::{
    fs::File,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use super::tools::tool;

/// A shell that waits for its input to close, then cleans up. A static is never dropped, but the pipe still closes.
pub struct Daemon(Child);

impl Daemon {
    pub fn start(name: &str, arguments: &[String], folder: &Path) -> Self {
        let log = File::create(folder.join(format!("{name}.log"))).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", r#""$@" </dev/null & read -r _; kill -9 $!; wait"#, "sh"]).arg(tool(name)).args(arguments);
        Self(
            shell
                .current_dir(folder)
                .stdin(Stdio::piped())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }

    /// A new folder, and what removes it.
    pub fn folder() -> (PathBuf, Self) {
        let folder = tempfile::Builder::new().prefix("syncdeck-").tempdir().unwrap().keep();
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"read -r _; rm -rf "$1""#, "sh"]).arg(&folder);
        (folder, Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        self.0.wait().unwrap();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
