//! Hashes, and the cryptography that involves no chance.

use aes::cipher::{BlockModeDecrypt, KeyIvInit, block_padding::NoPadding};
use data_encoding::HEXLOWER;
use ring::{digest, hmac};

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
        Some(shapes) => {
            budget.steps(SCRYPT_STEPS)?;
            derive_password(&shapes, counter.0, password, user, site)?
        }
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

fn derive_password(shapes: &[String], counter: u32, password: &[u8], user: &[u8], site: &[u8]) -> Result<String> {
    let scoped = |name: &[u8]| [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat();
    let (cost, mut key) = (scrypt::Params::new(15, 8, 2).map_err(Error::unsupported)?, [0; 64]);
    scrypt::scrypt(password, &scoped(user), &cost, &mut key).map_err(Error::unsupported)?;
    let key = hmac::Key::new(hmac::HMAC_SHA256, &key);
    let seed = hmac::sign(&key, &[&scoped(site)[..], &counter.to_be_bytes()].concat());
    let mut choices = seed.as_ref().iter().map(|byte| usize::from(*byte));
    let shape = &shapes[choices.next().unwrap_or(0) % shapes.len()];
    Ok(shape
        .bytes()
        .map(characters)
        .zip(choices)
        .map(|(class, choice)| char::from(class[choice % class.len()]))
        .collect())
}
