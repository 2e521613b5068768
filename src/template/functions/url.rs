//! URLs as Go's `net/url` sees them: unlike with the url crate, relative ones are fine and nothing is normalised.

use std::rc::Rc;

use super::{call::wrong_type, functions};
use crate::template::{
    error::{Error, Result},
    value::{ANY_MAP, Dict, Value},
};

functions! { fn find;
    "urlParse"(text: &str) => parse(text).ok_or_else(|| Error::failed("unable to parse the URL"))?;
    "urlJoin"(parts: Rc<Dict>) => join(&parts)?;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    User,
    Host,
    Path,
    Query,
    Fragment,
}

impl Part {
    fn allows(self, byte: u8) -> bool {
        let own: &[u8] = match self {
            Self::User => b"$&+,;=",
            Self::Host => b"!$&'()*+,;=:[]<>\"",
            Self::Path => b"$&+,/:;=@",
            Self::Query => b"",
            Self::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || own.contains(&byte)
    }
}

pub fn escape(text: &[u8], part: Part) -> String {
    let escaped = |byte: &u8| match *byte {
        byte if part.allows(byte) => char::from(byte).to_string(),
        b' ' if part == Part::Query => "+".to_owned(),
        byte => format!("%{byte:02X}"),
    };
    text.iter().map(escaped).collect()
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let is_well_formed =
        |after: &str| after.get(..2).is_some_and(|pair| pair.bytes().all(|digit| digit.is_ascii_hexdigit()));
    text.split('%').skip(1).all(is_well_formed).then(|| percent_encoding::percent_decode_str(text).collect())
}

fn parse(text: &str) -> Option<Value> {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (scheme, rest) = split_scheme(text).filter(|_| !text.contains(|letter: char| letter.is_ascii_control()))?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (opaque, authority, path) = match rest.strip_prefix("//") {
        Some(after) if !scheme.is_empty() || !after.starts_with('/') => {
            let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            ("", authority, path)
        }
        _ if !scheme.is_empty() && !rest.starts_with('/') => (rest, "", ""),
        _ if rest.split('/').next()?.contains(':') => return None,
        _ => ("", "", rest),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let scheme = scheme.to_ascii_lowercase();
    let parts: [(&str, Value); 8] = [
        ("host", unescape(host)?.into()),
        ("hostname", unescape(hostname(host, &scheme)?)?.into()),
        ("scheme", scheme.into()),
        ("path", unescape(path)?.into()),
        ("query", query.into()),
        ("opaque", opaque.into()),
        ("fragment", unescape(fragment)?.into()),
        ("userinfo", user_info(user)?.into()),
    ];
    Some(Value::dict(ANY_MAP, parts.map(|(key, part)| (key.as_bytes().into(), part))))
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let is_scheme = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    match text.split_once(':') {
        Some(("", _)) => None,
        Some((scheme, rest)) if is_scheme(scheme) => Some((scheme, rest)),
        _ => Some(("", text)),
    }
}

/// The host without its port, if it is valid. Only bytes beyond ASCII may be escaped in it.
fn hostname<'a>(host: &'a str, scheme: &str) -> Option<&'a str> {
    let (name, port) = match host.strip_prefix('[') {
        Some(bracketed) => {
            let (address, port) = bracketed.rsplit_once(']')?;
            address.split("%25").next()?.parse::<std::net::Ipv6Addr>().ok()?;
            (address, if port.is_empty() { port } else { port.strip_prefix(':')? })
        }
        None if host.contains('[') => return None,
        None if matches!(scheme, "http" | "https") => host.split_once(':').unwrap_or((host, "")),
        None => host.rsplit_once(':').unwrap_or((host, "")),
    };
    let escapes_ascii =
        name.split('%').skip(1).any(|after| !after.starts_with("25") && after.starts_with(|digit| digit < '8'));
    let is_valid = name.bytes().all(|byte| !byte.is_ascii() || byte == b'%' || Part::Host.allows(byte));
    (is_valid && !escapes_ascii && port.bytes().all(|digit| digit.is_ascii_digit())).then_some(name)
}

/// Escaped afresh.
fn user_info(text: &str) -> Option<String> {
    let parts =
        text.splitn(2, ':').map(|part| Some(escape(&unescape(part)?, Part::User))).collect::<Option<Vec<_>>>()?;
    text.bytes().all(|byte| Part::User.allows(byte) || b":!'()*%@".contains(&byte)).then(|| parts.join(":"))
}

fn join(parts: &Dict) -> Result<String> {
    let part = |key: &str| match parts.get(key.as_bytes()) {
        None => Ok(String::new()),
        Some(Value::Text(text)) => String::from_utf8(text.to_vec()).map_err(Error::unsupported),
        Some(other) => Err(wrong_type("string", &other)),
    };
    let (scheme, opaque, host, path) = (part("scheme")?, part("opaque")?, part("host")?, part("path")?);
    let user = user_info(&part("userinfo")?).ok_or_else(|| Error::failed("unable to parse userinfo"))?;
    let around = |before: &str, text: &str, after: &str| {
        if text.is_empty() { String::new() } else { [before, text, after].concat() }
    };
    let authority = around("", &user, "@") + &escape(host.as_bytes(), Part::Host);
    let path = escape(path.as_bytes(), Part::Path);
    let middle = if !opaque.is_empty() {
        opaque
    } else if !host.is_empty() && !path.starts_with('/') {
        format!("//{authority}{}", around("/", &path, ""))
    } else if !scheme.is_empty() || !authority.is_empty() {
        around("//", &(authority + &path), "")
    } else if path.split('/').next().is_some_and(|first| first.contains(':')) {
        format!("./{path}")
    } else {
        path
    };
    let fragment = escape(part("fragment")?.as_bytes(), Part::Fragment);
    Ok([around("", &scheme, ":"), middle, around("?", &part("query")?, ""), around("#", &fragment, "")].concat())
}
