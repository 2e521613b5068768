//! The objects of OLM v1 and of RukPak, on which its first releases stood. All are cluster-scoped.

mod extension;
mod operator;
mod rukpak;
mod source;

pub use extension::*;
pub use operator::*;
pub use rukpak::*;
pub use source::*;
