//! An object that is kept so that its row can be made again.

use std::{cell::RefCell, sync::Arc};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use crate::{api::Object, model::Ref};

thread_local! {
    // A new one for each object would riddle the heap with their large, aligned tables.
    static PACKER: RefCell<Compress> = Compress::new(Compression::fast(), false).into();
    static UNPACKER: RefCell<Decompress> = Decompress::new(false).into();
}

pub(super) enum Held {
    /// Ready to use, with whatever was decoded of it.
    Whole(Arc<Object>),
    /// A twentieth of that, since a fleet in trouble has thousands.
    Packed { key: Box<Ref>, length: usize, bytes: Box<[u8]> },
}

impl Held {
    pub fn packed(object: &Arc<Object>) -> Self {
        match pack(object.json()) {
            Some(bytes) => Self::Packed { key: object.key.clone().into(), length: object.json().len(), bytes },
            None => Self::Whole(object.clone()),
        }
    }

    pub fn object(&self) -> Arc<Object> {
        match self {
            Self::Whole(object) => object.clone(),
            Self::Packed { key, length, bytes } => {
                let json = unpack(bytes, *length).expect("we packed it");
                Object::parse(&key.context, &key.ty, json).expect("it parsed before it was packed").into()
            }
        }
    }
}

/// `None` if it gets no smaller.
fn pack(text: &str) -> Option<Box<[u8]>> {
    let mut packed = Vec::with_capacity(text.len());
    let status = PACKER.with_borrow_mut(|packer| {
        packer.reset();
        packer.compress_vec(text.as_bytes(), &mut packed, FlushCompress::Finish)
    });
    (status.ok()? == Status::StreamEnd).then(|| packed.as_slice().into())
}

fn unpack(packed: &[u8], length: usize) -> Option<String> {
    let mut text = Vec::with_capacity(length);
    let status = UNPACKER.with_borrow_mut(|unpacker| {
        unpacker.reset(false);
        unpacker.decompress_vec(packed, &mut text, FlushDecompress::Finish)
    });
    status.ok().and_then(|_| String::from_utf8(text).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_packed_object_comes_back_the_same() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut packed = 0;
        for _ in 0..200 {
            let word: String = (0..random.usize(..40)).map(|_| random.char(..)).collect();
            let value = json!({"kind": "A", "metadata": {"name": "a"}, "spec": word.repeat(random.usize(..2000))});
            let object = Arc::new(Object::from_value("test", &value).unwrap());
            let held = Held::packed(&object);
            packed += usize::from(matches!(held, Held::Packed { .. }));
            assert_eq!((held.object().json(), &held.object().key), (object.json(), &object.key));
        }
        assert!(packed > 150);
    }
}
