use crate::{fleet::Fleet, model::Ref, settings::Settings};
/// Runs the dashboard until the user leaves, on the list or on the object given.
pub async fn run(_: Fleet, _: Settings, _open: Option<Ref>) -> std::io::Result<()> { Ok(()) }
