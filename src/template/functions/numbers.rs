//! Arithmetic. Whatever is not a number counts as zero, and integers wrap around.

use std::ops::{Add, Mul, Sub};

use bigdecimal::{BigDecimal, RoundingMode};

use super::{call::Whole, functions};
use crate::{
    template::{
        budget::Budget,
        error::{Error, Result},
        format,
        value::Value,
    },
    text::go::{parse_int, scientific},
};

functions! { fn find;
    "int"(value: &Value) => Value::int(to_int(value));
    "int64"(value: &Value) => to_int(value);
    "float64"(value: &Value) => to_float(value);
    "atoi"(text: &str) => Value::int(parse_saturating(text));
    "toDecimal"(value: Whole) => i64::from_str_radix(&format::display(&value), 8).unwrap_or(0);

    "add1"(value: &Value) => to_int(value).wrapping_add(1);
    "add"(values: &[Value]) => values.iter().map(to_int).fold(0, i64::wrapping_add);
    "sub"(one: &Value, other: &Value) => to_int(one).wrapping_sub(to_int(other));
    "mul"(first: &Value, others: &[Value]) => others.iter().map(to_int).fold(to_int(first), i64::wrapping_mul);
    "div"(one: &Value, other: &Value) => to_int(one).wrapping_div(divisor(other)?);
    "mod"(one: &Value, other: &Value) => to_int(one).wrapping_rem(divisor(other)?);
    "max" | "biggest"(first: &Value, others: &[Value]) => others.iter().map(to_int).fold(to_int(first), i64::max);
    "min"(first: &Value, others: &[Value]) => others.iter().map(to_int).fold(to_int(first), i64::min);

    "add1f"(budget: &Budget, value: &Value) => in_decimal(value, &[Value::int(1)], Add::add, budget)?;
    "addf"(budget: &Budget, values: &[Value]) => in_decimal(&Value::int(0), values, Add::add, budget)?;
    "subf"(budget: &Budget, first: &Value, others: &[Value]) => in_decimal(first, others, Sub::sub, budget)?;
    "mulf"(budget: &Budget, first: &Value, others: &[Value]) => in_decimal(first, others, Mul::mul, budget)?;
    "divf"(budget: &Budget, first: &Value, others: &[Value]) => {
        if others.iter().any(|other| to_float(other) == 0.0) {
            return Err(Error::failed("decimal division by 0"));
        }
        in_decimal(first, others, |one, other| (one / other).with_scale_round(16, RoundingMode::HalfUp), budget)?
    };
    "maxf"(first: &Value, others: &[Value]) => extreme(first, others, f64::max);
    "minf"(first: &Value, others: &[Value]) => extreme(first, others, f64::min);
    "ceil"(value: &Value) => to_float(value).ceil();
    "floor"(value: &Value) => to_float(value).floor();
    "round"(value: &Value, places: i64, threshold: Vec<f64>) => {
        let scale = 10_f64.powi(places.clamp(-400, 400) as i32);
        let scaled = scale * to_float(value);
        let rounds_up = scaled.fract() >= threshold.first().copied().unwrap_or(0.5);
        (if rounds_up { scaled.ceil() } else { scaled.floor() }) / scale
    };

    "until"(budget: &Budget, stop: i64) => {
        Value::list("[]int", count(0, stop, if stop < 0 { -1 } else { 1 }, budget)?.map(Value::int))
    };
    "untilStep"(budget: &Budget, start: i64, stop: i64, step: i64) => {
        Value::list("[]int", count(start, stop, step, budget)?.map(Value::int))
    };
    "seq"(budget: &Budget, bounds: Vec<i64>) => sequence(&bounds, budget)?;
}

pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number, _) => *number,
        // What is out of range converts as on x86-64.
        Value::Float(number) => {
            if number.abs() < i64::MAX as f64 {
                *number as i64
            } else {
                i64::MIN
            }
        }
        Value::Text(text) => {
            let text = str::from_utf8(text).unwrap_or_default();
            let whole = text.trim_end_matches('0').strip_suffix('.').filter(|_| text.ends_with('0')).unwrap_or(text);
            parse_int(whole).and_then(|int| int.try_into().ok()).unwrap_or(0)
        }
        _ => 0,
    }
}

fn to_float(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::Text(text) => {
            let text = str::from_utf8(text).unwrap_or_default();
            let overflows = |number: &f64| number.is_infinite() && text.ends_with(|last: char| last.is_ascii_digit());
            text.parse().ok().filter(|number| !overflows(number)).unwrap_or(0.0)
        }
        other => to_int(other) as f64,
    }
}

/// Go's `ParseInt` with its error ignored.
pub fn parse_saturating(text: &str) -> i64 {
    text.parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => i64::MAX,
        std::num::IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

fn divisor(value: &Value) -> Result<i64> {
    Some(to_int(value)).filter(|divisor| *divisor != 0).ok_or_else(|| Error::failed("integer divide by zero"))
}

fn extreme(first: &Value, others: &[Value], pick: fn(f64, f64) -> f64) -> f64 {
    others
        .iter()
        .map(to_float)
        .fold(to_float(first), |best, next| if best.is_nan() || next.is_nan() { f64::NAN } else { pick(best, next) })
}

/// Sprig computes with decimals, so that 0.1 and 0.2 make 0.3.
fn in_decimal(
    first: &Value,
    others: &[Value],
    combine: fn(BigDecimal, BigDecimal) -> BigDecimal,
    budget: &Budget,
) -> Result<f64> {
    let decimal = |value| scientific(to_float(value)).parse().map_err(|_| Error::failed("the number is not finite"));
    let mut result: BigDecimal = decimal(first)?;
    for next in others {
        result = combine(result, decimal(next)?);
        budget.steps(result.digits() as usize)?;
    }
    result.to_scientific_notation().parse().map_err(Error::unsupported)
}

/// From `start` towards `stop`, which is left out. A step in the wrong direction gives nothing.
fn count(start: i64, stop: i64, step: i64, budget: &Budget) -> Result<impl Iterator<Item = i64> + use<>> {
    let length =
        if step != 0 && (stop < start) == (step < 0) { start.abs_diff(stop).div_ceil(step.unsigned_abs()) } else { 0 };
    budget.steps(length.try_into().unwrap_or(usize::MAX))?;
    Ok((0..length as i64).map(move |at| start.wrapping_add(at.wrapping_mul(step))))
}

fn sequence(bounds: &[i64], budget: &Budget) -> Result<String> {
    let (first, step, last) = match *bounds {
        [last] => (1, None, last),
        [first, last] => (first, None, last),
        [first, step, last] => (first, Some(step), last),
        _ => return Ok(String::new()),
    };
    let direction = if last < first { -1 } else { 1 };
    let mut numbers = count(first, last.wrapping_add(direction), step.unwrap_or(direction), budget)?;
    Ok(itertools::Itertools::join(&mut numbers, " "))
}
