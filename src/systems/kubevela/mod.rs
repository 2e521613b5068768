pub static KINDS: &[super::Kind] = &[];
