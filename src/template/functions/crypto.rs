//! Hashes, and the cryptography that involves no chance.

use std::num::NonZero;

use aes::cipher::{BlockModeDecrypt, KeyIvInit, block_padding::NoPadding};
use data_encoding::HEXLOWER;
use ring::{digest, hmac, pbkdf2};

use super::{call::Counter, encoding::base64, functions};
use crate::template::{
    budget::Budget,
    error::{Error, Result},
    value::Value,
};

functions! { fn find;
    "sha1sum"(text: &[u8]) => hash(&digest::SHA1_FOR_LEGACY_USE_ONLY, text);
    "sha256sum"(text: &[u8]) => hash(&digest::SHA256, text);
    "sha512sum"(text: &[u8]) => hash(&digest::SHA512, text);
    "adler32sum"(text: &[u8]) => adler2::adler32_slice(text).to_string();
    "decryptAES"(password: &[u8], sealed: &[u8]) => decrypt(password, sealed)?;
    "derivePassword"(
        budget: &Budget, counter: Counter, kind: &str, password: &[u8], user: &[u8], site: &[u8]
    ) => match shapes(kind) {
        Some(shapes) => budget.steps(SCRYPT_STEPS).map(|()| derive_password(&shapes, counter.0, password, user, site))?,
        None => format!("cannot find password template {kind}"),
    };
    "buildCustomCert"(certificate: &[u8], key: &[u8]) => {
        let is_pem = |text| base64(text).is_ok_and(|pem| memchr::memmem::find(&pem, b"-----BEGIN ").is_some());
        Err::<Value, _>(match is_pem(certificate) && is_pem(key) {
            true => Error::unsupported("checking a certificate and its key is not implemented"),
            false => Error::failed("the certificate and key must be PEM in base 64"),
        })?
    };
}

fn hash(algorithm: &'static digest::Algorithm, text: &[u8]) -> String {
    HEXLOWER.encode(digest::digest(algorithm, text).as_ref())
}

/// AES-256-CBC, with the password itself for a key and the padding taken on trust.
fn decrypt(password: &[u8], sealed: &[u8]) -> Result<Vec<u8>> {
    if sealed.is_empty() {
        return Ok(Vec::new());
    }
    let key: [u8; 32] = std::array::from_fn(|at| password.get(at).copied().unwrap_or(0));
    let mut sealed = base64(sealed).map_err(Error::failed)?;
    let plain = sealed.split_first_chunk_mut::<16>().and_then(|(start, blocks)| {
        let padded = cbc::Decryptor::<aes::Aes256>::new(&key.into(), &(*start).into())
            .decrypt_padded::<NoPadding>(blocks)
            .ok()?;
        padded.get(..padded.len().checked_sub((*padded.last()?).into())?)
    });
    plain.map(<[u8]>::to_vec).ok_or_else(|| Error::failed("the text does not decrypt"))
}

/// What one derivation counts for: it takes about as long as this many steps.
const SCRYPT_STEPS: usize = 500_000;

/// The Master Password algorithm's templates, in which each letter stands for a class of characters.
fn shapes(kind: &str) -> Option<Vec<String>> {
    let listed = |shapes: &[&str]| shapes.iter().map(|shape| (*shape).to_owned()).collect();
    let with_digit_and_sign =
        |syllables: &str| [4, 8, 12].map(|at| format!("{}no{}", &syllables[..at], &syllables[at..]));
    Some(match kind {
        "maximum" => listed(&["anoxxxxxxxxxxxxxxxxx", "axxxxxxxxxxxxxxxxxno"]),
        "long" => [
            "CvcvCvcvCvcv",
            "CvccCvcvCvcv",
            "CvcvCvccCvcv",
            "CvcvCvcvCvcc",
            "CvccCvccCvcv",
            "CvcvCvccCvcc",
            "CvccCvcvCvcc",
        ]
        .map(with_digit_and_sign)
        .concat(),
        "medium" => listed(&["CvcnoCvc", "CvcCvcno"]),
        "short" => listed(&["Cvcn"]),
        "basic" => listed(&["aaanaaan", "aannaaan", "aaannaaa"]),
        "pin" => listed(&["nnnn"]),
        _ => return None,
    })
}

fn characters(class: u8) -> &'static [u8] {
    const ALL: &[u8] = b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    match class {
        b'v' => &ALL[5..10],
        b'C' => &ALL[10..31],
        b'c' => &ALL[31..52],
        b'a' => &ALL[..52],
        b'n' => &ALL[52..62],
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => ALL,
    }
}

fn derive_password(shapes: &[String], counter: u32, password: &[u8], user: &[u8], site: &[u8]) -> String {
    let scoped = |name: &[u8]| [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat();
    let key = hmac::Key::new(hmac::HMAC_SHA256, &scrypt(password, &scoped(user)));
    let seed = hmac::sign(&key, &[&scoped(site)[..], &counter.to_be_bytes()].concat());
    let mut choices = seed.as_ref().iter().map(|byte| usize::from(*byte));
    let shape = &shapes[choices.next().unwrap_or(0) % shapes.len()];
    shape.bytes().map(characters).zip(choices).map(|(class, choice)| char::from(class[choice % class.len()])).collect()
}

type Block = [[u32; 16]; 16];

/// RFC 7914 with N = 32768, r = 8 and p = 2.
fn scrypt(password: &[u8], salt: &[u8]) -> [u8; 64] {
    const ROUNDS: usize = 32_768;
    let stretch = |salt: &[u8], out: &mut [u8]| {
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, NonZero::<u32>::MIN, salt, password, out)
    };
    let (mut lanes, mut key) = ([0; 2048], [0; 64]);
    stretch(salt, &mut lanes);
    for lane in lanes.as_chunks_mut::<4>().0.chunks_mut(256) {
        let mut block: Block =
            std::array::from_fn(|row| std::array::from_fn(|at| u32::from_le_bytes(lane[16 * row + at])));
        let history: Vec<Block> = (0..ROUNDS)
            .map(|_| {
                let next = mix(&block);
                std::mem::replace(&mut block, next)
            })
            .collect();
        for _ in 0..ROUNDS {
            let earlier = &history[block[15][0] as usize % ROUNDS];
            block = mix(&std::array::from_fn(|row| xor(&block[row], &earlier[row])));
        }
        lane.iter_mut().zip(block.as_flattened()).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    }
    stretch(&lanes, &mut key);
    key
}

fn xor(one: &[u32; 16], other: &[u32; 16]) -> [u32; 16] {
    std::array::from_fn(|at| one[at] ^ other[at])
}

fn mix(block: &Block) -> Block {
    let (mut mixed, mut state) = ([[0; 16]; 16], block[15]);
    for (at, row) in block.iter().enumerate() {
        state = salsa(&xor(&state, row));
        mixed[at / 2 + 8 * (at % 2)] = state;
    }
    mixed
}

/// Salsa20/8.
fn salsa(input: &[u32; 16]) -> [u32; 16] {
    const QUARTERS: [[usize; 4]; 8] = [
        [0, 4, 8, 12],
        [5, 9, 13, 1],
        [10, 14, 2, 6],
        [15, 3, 7, 11],
        [0, 1, 2, 3],
        [5, 6, 7, 4],
        [10, 11, 8, 9],
        [15, 12, 13, 14],
    ];
    let mut words = *input;
    for _ in 0..4 {
        for [a, b, c, d] in QUARTERS {
            words[b] ^= words[a].wrapping_add(words[d]).rotate_left(7);
            words[c] ^= words[b].wrapping_add(words[a]).rotate_left(9);
            words[d] ^= words[c].wrapping_add(words[b]).rotate_left(13);
            words[a] ^= words[d].wrapping_add(words[c]).rotate_left(18);
        }
    }
    std::array::from_fn(|at| words[at].wrapping_add(input[at]))
}
