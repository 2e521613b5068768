//! The program's flags and commands.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::{Output, diff, generate, get, read, record, write};
use crate::model::Time;

const EXIT_CODES: &str = "Exit codes: 0 done; 1 the operation failed, or there is a difference; 2 bad usage or input; \
                          3 refused by a guard; 4 could not find out.";

/// A terminal dashboard that explains Argo CD, KubeVela, OLM v1 and RukPak rollouts.
///
/// With no command, it opens the dashboard on the current kubeconfig context.
#[derive(Debug, Parser)]
#[command(name = "syncdeck", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The kubeconfig to use, in place of KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// A kubeconfig context; repeat it to see several at once
    #[arg(long = "context", global = true, value_name = "NAME")]
    pub contexts: Vec<String>,
    /// A namespace; repeatable [default: all that you may see]
    #[arg(short = 'n', long = "namespace", global = true, value_name = "NAME")]
    pub namespaces: Vec<String>,
    /// Impersonate a Kubernetes user
    #[arg(long = "as", global = true, value_name = "USER")]
    pub impersonate: Option<String>,
    /// Turn every write off
    #[arg(long, global = true)]
    pub readonly: bool,
    /// Use a small built-in fleet; no cluster is needed
    #[arg(long, global = true, conflicts_with_all = ["from", "contexts", "kubeconfig"])]
    pub demo: bool,
    /// Use saved objects or a recording: a file, a folder or - for standard input; repeatable
    #[arg(long, global = true, value_name = "PATH", conflicts_with_all = ["contexts", "kubeconfig"])]
    pub from: Vec<PathBuf>,
    /// Open a recording as it was at this time, such as 2027-01-04T03:10:00Z
    #[arg(long, global = true, value_name = "TIME", requires = "from")]
    pub at: Option<Time>,
    /// Argo CD's own namespace, if it cannot be found out
    #[arg(long, global = true, value_name = "NAME")]
    pub argocd_namespace: Option<String>,
    /// Read diffs from this Redis, with no port-forward
    #[arg(long, global = true, value_name = "ADDR")]
    pub argocd_redis: Option<String>,
    /// Read a repository from a local clone; repeatable
    #[arg(long = "repo", global = true, value_name = "URL=DIR", value_parser = local_repo)]
    pub repos: Vec<(String, PathBuf)>,
    /// Let generators send credentials to this host; repeatable
    #[arg(long = "allow-host", global = true, value_name = "HOST[:PORT]")]
    pub allowed_hosts: Vec<String>,
    /// How commands print
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "text")]
    pub output: Output,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the dashboard on one object
    Open {
        /// KIND/NAME, KIND NAME or KIND NAMESPACE/NAME
        #[arg(num_args = 1..=2, required = true)]
        target: Vec<String>,
    },
    /// List objects, each with its state and one line of why
    Get(get::Arguments),
    #[command(flatten)]
    Read(read::Command),
    #[command(flatten)]
    Diff(diff::Command),
    #[command(flatten)]
    Generate(generate::Command),
    #[command(flatten)]
    Write(write::Command),
    #[command(flatten)]
    Record(record::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

fn local_repo(text: &str) -> Result<(String, PathBuf), String> {
    let (url, folder) = text.split_once('=').ok_or("write it as URL=DIR")?;
    if !std::path::Path::new(folder).is_dir() {
        return Err(format!("{folder} is not a folder"));
    }
    Ok((url.to_owned(), folder.into()))
}
