//! Exact decimal arithmetic. An operation gives `None` when its digits do not fit.

use crate::text::yaml::number::split_exponent;

/// A quotient is rounded to this many places.
const DIVISION_PLACES: i32 = 16;

/// `digits` times ten to the `exponent`.
#[derive(Clone, Copy)]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    /// The shortest decimal that identifies the float, if that is finite.
    pub fn of(float: f64) -> Option<Self> {
        let scientific = format!("{float:e}");
        let (mantissa, exponent) = split_exponent(&scientific);
        let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        Some(Self { digits: mantissa.replace('.', "").parse().ok()?, exponent: exponent - places })
    }

    pub fn to_float(self) -> f64 {
        format!("{}e{}", self.digits, self.exponent).parse().unwrap_or_default()
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        if self.digits == 0 || other.digits == 0 {
            return Some(if self.digits == 0 { other } else { self });
        }
        let exponent = self.exponent.min(other.exponent);
        Some(Self { digits: self.digits_at(exponent)?.checked_add(other.digits_at(exponent)?)?, exponent })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(Self { digits: -other.digits, ..other })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Some(Self {
            digits: self.digits.checked_mul(other.digits)?,
            exponent: self.exponent.checked_add(other.exponent)?,
        })
    }

    /// Rounds a half away from zero.
    pub fn over(self, other: Self) -> Option<Self> {
        let scaled = Self { exponent: self.exponent + DIVISION_PLACES, ..self };
        let exponent = scaled.exponent.min(other.exponent);
        let (dividend, divisor) = (scaled.digits_at(exponent)?, other.digits_at(exponent)?);
        let rounds_up = dividend.checked_rem(divisor)?.unsigned_abs() * 2 >= divisor.unsigned_abs();
        let digits = dividend / divisor + i128::from(rounds_up) * dividend.signum() * divisor.signum();
        Some(Self { digits, exponent: -DIVISION_PLACES }.trimmed())
    }

    fn digits_at(self, exponent: i32) -> Option<i128> {
        self.digits.checked_mul(10_i128.checked_pow(self.exponent.abs_diff(exponent))?)
    }

    fn trimmed(mut self) -> Self {
        while self.digits != 0 && self.digits % 10 == 0 {
            self = Self { digits: self.digits / 10, exponent: self.exponent + 1 };
        }
        self
    }
}
