//! `semver`, `semverCompare`, and the methods of a version.

use super::functions;
use crate::template::{
    error::{Error, Result},
    semver::{Constraint, Version},
    value::{IntType, Value},
};

functions! { fn find;
    "semver"(text: &str) => Value::Version { version: parse(text)?.into(), is_pointer: true };
    "semverCompare"(constraint: &str, version: &str) => {
        let improper = || Error::failed(format!("improper constraint: {constraint}"));
        Constraint::parse(constraint).ok_or_else(improper)?.allows(&parse(version)?)
    };
}

functions! { fn method;
    "Major"(version: &Version) => number(version, 0)?;
    "Minor"(version: &Version) => number(version, 1)?;
    "Patch"(version: &Version) => number(version, 2)?;
    "Prerelease"(version: &Version) => version.prerelease.as_str();
    "Metadata"(version: &Version) => version.metadata.as_str();
    "Original"(version: &Version) => version.original.as_str();
    "String"(version: &Version) => version.to_string();
    "IncMajor"(version: &Version) => raised(version, 0);
    "IncMinor"(version: &Version) => raised(version, 1);
    "IncPatch"(version: &Version) => raised(version, 2);
    "Compare"(other: &Version, version: &Version) => Value::int(version.cmp(other) as i8);
    "Equal"(other: &Version, version: &Version) => version == other;
    "LessThan"(other: &Version, version: &Version) => version < other;
    "LessThanEqual"(other: &Version, version: &Version) => version <= other;
    "GreaterThan"(other: &Version, version: &Version) => version > other;
    "GreaterThanEqual"(other: &Version, version: &Version) => version >= other;
}

fn parse(text: &str) -> Result<Version> {
    Version::parse(text).ok_or_else(|| Error::failed(format!("invalid semantic version {text:?}")))
}

fn number(version: &Version, place: usize) -> Result<Value> {
    Ok(Value::Int(version.numbers[place].try_into().map_err(Error::unsupported)?, IntType::Uint64))
}

fn raised(version: &Version, place: usize) -> Value {
    Value::Version { version: version.raised(place).into(), is_pointer: false }
}
