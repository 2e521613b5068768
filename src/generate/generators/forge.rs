use super::{Call, Inputs, Output};
use crate::generate::{Cause, Problem};
pub(super) fn generate(call: Call, _: &Inputs) -> Result<Output, Problem> {
    Err(Cause::unknown(format!("the {} generator is not supported", call.kind.key())).into())
}
