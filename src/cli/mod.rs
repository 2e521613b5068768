//! The command line: arguments in, text or JSON and an exit code out.

mod arguments;
mod diff;
mod exit;
mod generate;
mod get;
mod output;
mod read;
mod record;
mod session;
mod target;
mod write;

use std::{io::IsTerminal, process::ExitCode};

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
pub use exit::{Exit, Failure, Outcome};
pub use output::Output;
pub use session::Session;
pub use target::Target;

use crate::{demo, fleet, model::Link, text, tui};

pub fn main() -> ExitCode {
    #[expect(deprecated, reason = "ring is what kube uses, and it builds without CMake")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    end_on_panic();
    let arguments = Arguments::parse();
    let outcome = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
        Ok(runtime) => {
            let outcome = runtime.block_on(run(arguments));
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(error.into()),
    };
    outcome
        .unwrap_or_else(|failure| {
            failure.message.lines().enumerate().for_each(|(index, line)| {
                output::warn_line(&format!("{}{}", if index == 0 { "syncdeck: " } else { "" }, text::safe(line)));
            });
            failure.exit
        })
        .into()
}

/// A panic in one task must end the program, not leave a list frozen and looking live.
fn end_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
}

async fn run(Arguments { globals, command }: Arguments) -> Outcome {
    let open = || Session::open(&globals);
    match command.unwrap_or(Command::Open { target: Vec::new() }) {
        Command::Open { target } => dashboard(open().await?, target, globals.demo.then(demo::opening)).await,
        Command::Get(arguments) => get::run(arguments, &open().await?).await,
        Command::Read(command) => read::run(command, &open().await?).await,
        Command::Diff(command) => diff::run(command, &open().await?).await,
        Command::Generate(command) => generate::run(command, &open().await?).await,
        Command::Write(command) => write::run(command, &open().await?).await,
        Command::Record(command) => record::run(command, &open().await?).await,
        Command::Completions { shell } => output::print_with(|out| {
            clap_complete::generate(shell, &mut Arguments::command(), "syncdeck", out);
            Ok(())
        }),
        Command::Man => output::print_with(|out| clap_mangen::Man::new(Arguments::command()).render(out)),
    }
}

async fn dashboard(session: Session, target: Vec<String>, otherwise: Option<Link>) -> Outcome {
    if !std::io::stdout().is_terminal() {
        return Err(Failure::usage("the dashboard needs a terminal; to print a list, run `syncdeck get apps`"));
    }
    let open =
        if target.is_empty() { otherwise } else { Some(Link::open(session.resolve(&Target { words: target }).await?)) };
    let Session { fleet, settings, .. } = session;
    fleet::recorder::start(&fleet);
    fleet.watch(&fleet.watched());
    tui::run(fleet, settings, open).await.map_err(Failure::usage)?;
    Ok(Exit::Done)
}
