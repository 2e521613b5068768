use crate::{
    model::{Ref, Time},
    world::Shared,
};
pub struct Replay {
    pub objects: Vec<serde_json::Value>,
    pub kept: Vec<(Ref, Shared)>,
    pub now: Time,
}
pub struct Recording;
pub fn is_recording(_: &[u8]) -> bool {
    false
}
pub fn open(_: impl std::io::Read, _at: Option<Time>) -> std::io::Result<Replay> {
    Err(std::io::Error::other("not written yet"))
}
pub fn start(_: &super::Fleet, _: &std::path::Path) -> std::io::Result<Recording> {
    Err(std::io::Error::other("not written yet"))
}
