use super::{Outcome, Session};
#[derive(Debug, clap::Subcommand)]
pub enum Command {}
pub async fn run(command: Command, _: &Session) -> Outcome { match command {} }
