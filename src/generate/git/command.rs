//! Runs the `git` program with the user's own configuration, and without ever asking them anything.

use std::{path::Path, process::Stdio, time::Duration};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
};

use crate::text;

const MOST_OUTPUT: u64 = 128 << 20;
const PATIENCE: Duration = Duration::from_secs(180);

/// Each of these would have been answered on the terminal, which the dashboard holds.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

pub(super) struct Git(Command);

impl Git {
    /// A command that reaches no other machine, not even for an object that a partial clone lacks.
    pub fn at(directory: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(directory).envs(NO_PROMPTS).env("LC_ALL", "C").env("GIT_ALLOW_PROTOCOL", "none");
        // Set when we are run by a Git hook, for the hook's repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        Self(command)
    }

    /// The directory is itself the repository, so git looks for none above it.
    pub fn bare(mut self) -> Self {
        self.0.env("GIT_DIR", ".");
        self
    }

    /// Lets it reach `origin` at this URL, which may hold a password and so goes neither to disk nor into arguments.
    pub fn with_origin(mut self, url: &str) -> Self {
        self.0.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git").env("SYNCDECK_ORIGIN", url);
        self.0.args([
            "--config-env=remote.origin.url=SYNCDECK_ORIGIN",
            "-c",
            "gc.auto=0",
            "-c",
            "maintenance.auto=false",
        ]);
        self
    }

    pub async fn text(self, arguments: &[&str]) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, "").await?).into_owned())
    }

    /// Its output, or the line in which it says what went wrong.
    pub async fn run(mut self, arguments: &[&str], input: &str) -> Result<Vec<u8>, String> {
        let piped = self.0.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            piped.process_group(0).spawn().map_err(|error| format!("the git program cannot be run: {error}"))?;
        let mut group = Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let feed = async {
            if let Some(mut stdin) = stdin {
                // If git stops reading, its exit status says why.
                drop(stdin.write_all(input.as_bytes()).await);
            }
            Ok(())
        };
        let wait = async { child.wait().await.map_err(|error| error.to_string()) };
        let finished =
            tokio::time::timeout(PATIENCE, async { tokio::try_join!(feed, drain(stdout), drain(stderr), wait) });
        let ((), output, complaint, status) =
            finished.await.map_err(|_| format!("git took over {} s", PATIENCE.as_secs()))??;
        group.0 = None;
        if status.success() {
            return Ok(output);
        }
        let complaint = String::from_utf8_lossy(&complaint);
        let line = complaint.lines().find(|line| !line.is_empty() && !line.to_lowercase().starts_with("warning"));
        Err(line.map_or_else(
            || format!("git ended with {status}"),
            |line| text::mask_urls(line.trim_start_matches("fatal: ")).into(),
        ))
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MOST_OUTPUT + 1).read_to_end(&mut bytes).await.map_err(|error| error.to_string())?;
    }
    if bytes.len() as u64 > MOST_OUTPUT {
        Err(format!("git gave more than {} MiB", MOST_OUTPUT >> 20))
    } else {
        Ok(bytes)
    }
}

/// Ends git and its helpers if nobody waits for them any more. Git removes its lock files on this signal.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            _ = kill_process_group(leader, Signal::TERM);
        }
    }
}
