//! Text that came from elsewhere, made safe to draw, and small phrases that every screen uses.

mod encoding;
pub mod go;
mod mask;
mod phrase;
mod safe;
pub mod yaml;
mod zone;

pub use encoding::decode;
pub use mask::*;
pub use phrase::*;
pub use safe::*;
pub use zone::Zone;
