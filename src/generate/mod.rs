pub mod forge;
use std::sync::Arc;
use crate::{api::Object, model::*, world::World};
/// The names and labels of the Applications that the set generates. Fails unless all of them are known.
pub fn generated_apps(_set: &Arc<Object>, _: &World) -> Read<Arc<[(Str, Labels)]>> { Err(Unread::failed("not written yet")) }
/// A commit's subject, author and date, in one line.
pub fn describe_commit(_repo_url: &str, _sha: &str, _: &World) -> Read<String> { Err(Unread::failed("not written yet")) }
