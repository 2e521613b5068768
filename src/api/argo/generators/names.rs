//! Kubernetes' rules for names, keys and label values. Each check returns the rule that was broken.

type Checked = Result<(), &'static str>;

pub fn object_name(name: &str) -> Checked {
    let is_part = |part| is_word(part, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-");
    match name.len() {
        0 => Err("it is empty"),
        254.. => Err("it is longer than 253 characters"),
        _ if name.split('.').all(is_part) => Ok(()),
        _ => Err("it must be lower-case letters, digits, - and ., with a letter or digit at each end"),
    }
}

/// A label's key, or a finalizer.
pub fn key(key: &str) -> Checked {
    match key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name)) {
        (Some(prefix), _) if object_name(prefix).is_err() => Err("the part before / must be a lower-case DNS name"),
        (_, "") => Err("its name is empty"),
        (_, name) => label_value(name),
    }
}

pub fn label_value(value: &str) -> Checked {
    match value.len() {
        0 => Ok(()),
        64.. => Err("it is longer than 63 characters"),
        _ if is_word(value, |byte| byte.is_ascii_alphanumeric(), b"-_.") => Ok(()),
        _ => Err("it must be letters, digits, -, _ and ., with a letter or digit at each end"),
    }
}

fn is_word(text: &str, is_letter: impl Fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].into_iter().all(|end| end.is_some_and(&is_letter))
        && bytes.iter().all(|byte| is_letter(byte) || inner.contains(byte))
}
