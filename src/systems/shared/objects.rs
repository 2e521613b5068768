//! What can be asked of objects of any kind.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};

use crate::{
    api::{Condition, Object},
    model::{Read, Str, Time},
};

/// The objects of a sorted list whose names start so. A row joins this way, so that it never scans a whole kind.
pub fn named_like<'a>(objects: &'a [Arc<Object>], namespace: &str, prefix: &str) -> &'a [Arc<Object>] {
    let start = objects.partition_point(|each| (&*each.key.namespace, &*each.key.name) < (namespace, prefix));
    let rest = &objects[start..];
    &rest[..rest.partition_point(|each| each.key.namespace == namespace && each.key.name.starts_with(prefix))]
}

/// The object of a sorted list with exactly this name.
pub fn named<'a>(objects: &'a [Arc<Object>], namespace: &str, name: &str) -> Option<&'a Arc<Object>> {
    named_like(objects, namespace, name).first().filter(|first| first.key.name == name)
}

/// Fails if they are not in the usual shape.
pub fn conditions_of(object: &Object) -> Read<Vec<Condition>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Reported {
        status: Status,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Status {
        conditions: Vec<Condition>,
    }
    Ok(object.decode::<Reported>()?.status.conditions.clone())
}

/// When a top-level field, such as `spec`, was last written. The server notes it; files often leave that out.
pub fn written_at(object: &Object, field: &str) -> Option<Time> {
    #[derive(Deserialize)]
    struct Head {
        metadata: Managed,
    }
    #[derive(Deserialize)]
    struct Managed {
        #[serde(rename = "managedFields")]
        writes: Vec<Write>,
    }
    #[derive(Deserialize)]
    struct Write {
        time: Option<Time>,
        #[serde(default, rename = "fieldsV1")]
        fields: BTreeMap<Str, IgnoredAny>,
    }
    let writes = object.parse_as::<Head>().ok()?.metadata.writes;
    let has_field = |write: &&Write| write.fields.keys().any(|key| key.strip_prefix("f:") == Some(field));
    writes.iter().filter(has_field).filter_map(|write| write.time).max()
}
