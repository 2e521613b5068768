//! An object that is kept so that its row can be made again.

use std::{io::Read, sync::Arc};

use flate2::{
    Compression,
    bufread::{DeflateDecoder, DeflateEncoder},
};

use crate::{api::Object, model::Ref};

/// A list keeps this many objects ready to use. A fleet in trouble has thousands, which are packed to a twentieth.
const MOST_KEPT_WHOLE: usize = 128;

pub(super) enum Held {
    Whole(Arc<Object>),
    Packed(Box<Ref>, Box<[u8]>),
}

impl Held {
    /// `others` is how many the list keeps already.
    pub fn new(object: &Arc<Object>, others: usize) -> Self {
        let mut packed = Vec::new();
        let mut pack = || DeflateEncoder::new(object.json().as_bytes(), Compression::fast()).read_to_end(&mut packed);
        if others >= MOST_KEPT_WHOLE && pack().is_ok() {
            return Self::Packed(object.key.clone().into(), packed.into());
        }
        Self::Whole(object.clone())
    }

    pub fn object(&self) -> Arc<Object> {
        match self {
            Self::Whole(object) => object.clone(),
            Self::Packed(key, bytes) => {
                let json = std::io::read_to_string(DeflateDecoder::new(&bytes[..])).expect("we packed it");
                Object::parse(&key.context, &key.ty, json).expect("it parsed before it was packed").into()
            }
        }
    }
}
