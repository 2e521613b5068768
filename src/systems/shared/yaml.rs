//! The YAML tab.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    api::Object,
    model::{Block, Page, Read, View},
    systems::Tab,
    text,
    world::World,
};

pub const YAML: Tab = Tab::new("YAML", show);

fn show(object: &Arc<Object>, _: &View, _: &World) -> Read<Page> {
    let mut value: Value = object.parse_as()?;
    // The items of a built-in list carry no kind, and masking goes by it.
    value["kind"] = object.key.ty.kind.as_str().into();
    if let Some(metadata) = value["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    text::mask_value(&mut value);
    Ok(vec![Block::Yaml(text::yaml::write(&value))].into())
}
