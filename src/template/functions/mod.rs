//! The functions that a template can call: Go's own, Sprig 3.3 and Argo CD's.
//!
//! Each file lists its own with [`functions!`]. A function's parameter types say what Go accepts there, and
//! whatever reaches its body has been paid for.

pub mod argo;
mod builtin;
mod call;
mod casing;
mod compare;
mod crypto;
mod dicts;
mod encoding;
mod lists;
mod numbers;
mod paths;
mod patterns;
mod strings;
pub mod time;
mod url;
mod versions;
mod words;

pub use self::call::{Call, random_order};
use super::{
    error::{Error, ErrorKind, Result},
    value::Value,
};

pub type Body = fn(&mut Call) -> Result<Value>;

pub enum Function {
    Eager(Body),
    /// `and` stops at its first false argument, `or` at its first true one.
    ShortCircuit {
        stops_at: bool,
    },
}

/// Defines `fn NAME(&str) -> Option<Body>` from lines of the form `"name" | "alias" (parameter: Type) => result;`.
macro_rules! functions {
    (fn $table:ident; $($($name:literal)|+ ($($parameter:ident: $type:ty),*) => $result:expr;)*) => {
        pub fn $table(name: &str) -> Option<$crate::template::functions::Body> {
            match name {
                $($($name)|+ => Some(|call| {
                    $(let $parameter: $type = call.take()?;)*
                    call.finish()?;
                    Ok($result.into())
                }),)*
                _ => None,
            }
        }
    };
}
use functions;

pub fn find(name: &str) -> Option<Function> {
    let tables = [
        builtin::find,
        compare::find,
        strings::find,
        casing::find,
        words::find,
        lists::find,
        dicts::find,
        numbers::find,
        encoding::find,
        patterns::find,
        paths::find,
        url::find,
        versions::find,
        time::find,
        crypto::find,
        argo::find,
        irreproducible,
    ];
    match name {
        "and" | "or" => Some(Function::ShortCircuit { stops_at: name == "or" }),
        _ => tables.iter().find_map(|table| table(name)).map(Function::Eager),
    }
}

fn irreproducible(name: &str) -> Option<Body> {
    match name {
        "now" | "ago" => Some(|_| Err(time::reads_the_clock())),
        "randAlphaNum"
        | "randAlpha"
        | "randAscii"
        | "randNumeric"
        | "randInt"
        | "randBytes"
        | "shuffle"
        | "uuidv4"
        | "bcrypt"
        | "htpasswd"
        | "encryptAES"
        | "genPrivateKey"
        | "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => {
            Some(|_| Err(Error::unsupported("its result is random, so it cannot be reproduced")))
        }
        _ => None,
    }
}

/// A method takes its receiver as its last parameter.
pub fn method(receiver: &Value, name: &str) -> Result<Body> {
    let known = match receiver {
        Value::Version { .. } => versions::method(name),
        Value::Time(_) => time::method(name),
        _ => None,
    };
    // Only the types of other packages have methods.
    let may_exist = receiver.type_name().contains('.') && name.starts_with(char::is_uppercase);
    known.ok_or_else(|| match receiver.type_name() {
        type_name if may_exist => Error::unsupported(format!("{type_name}.{name} is not implemented")),
        type_name => Error::new(ErrorKind::MissingKey, format!("can't evaluate field {name} in type {type_name}")),
    })
}
