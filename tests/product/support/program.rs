//! Runs the real binary, in a home of its own and with nothing of the caller's environment but PATH.

use std::{
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Terminal;

/// Sample apps name repositories that Git must not go looking for.
const NO_REMOTE_GIT: &str = "[url \"/no-such-repository/\"]\ninsteadOf = https://\n";

#[derive(Clone)]
pub struct Program {
    binary: PathBuf,
    home: Arc<TempDir>,
    arguments: Vec<OsString>,
    variables: Vec<(String, OsString)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// With no kubeconfig.
pub fn syncdeck() -> Program {
    Program::other(env!("CARGO_BIN_EXE_syncdeck"))
}

impl Program {
    pub fn other(binary: impl Into<PathBuf>) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".gitconfig"), NO_REMOTE_GIT).unwrap();
        let variables = [
            ("PATH", std::env::var_os("PATH").unwrap()),
            ("HOME", home.path().into()),
            ("TERM", "xterm-256color".into()),
            ("LANG", "C.UTF-8".into()),
        ];
        Self {
            binary: binary.into(),
            home: home.into(),
            arguments: Vec::new(),
            variables: variables.map(|(name, value)| (name.to_owned(), value)).into(),
        }
    }

    pub fn on(kubeconfig: &Value) -> Self {
        syncdeck().with_kubeconfig(kubeconfig)
    }

    /// With these objects as the whole cluster.
    pub fn from_objects(objects: &[Value]) -> Self {
        let program = syncdeck();
        let file =
            program.write("objects.json", json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
        program.args([OsStr::new("--from"), file.as_os_str()])
    }

    pub fn with_kubeconfig(self, kubeconfig: &Value) -> Self {
        self.write(".kube/config", kubeconfig.to_string());
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    /// Its home, which is also its working folder.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Writes a file under its home. Settings are `.config/syncdeck/config.toml`.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// `line` is split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(&self.arguments).args(shell_words::split(line).unwrap()).current_dir(self.home());
        command.env_clear().envs(self.variables.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// What `-o json` prints, for a command that must exit 0.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} -o json")).exits(0).json()
    }

    pub fn terminal(&self, line: &str, columns: u16, rows: u16) -> Terminal {
        Terminal::open(&self.command(line), columns, rows, self.home.clone())
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}
