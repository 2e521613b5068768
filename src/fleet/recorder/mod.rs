/// Starts following hooks; called once by every command that stays running.
pub fn start(_: &super::Fleet) {}
