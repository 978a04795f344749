//! Reads JSON's numbers, and the words for numbers that are not finite.

use super::Reader;
use crate::{Error, Result};

/// The most decimal digits that always fit in an `i64`.
const MOST_DIGITS: usize = 18;
/// Each of these is exact as an `f64`.
const POWERS_OF_TEN: [f64; MOST_DIGITS] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17];

pub enum Number {
    Unsigned(u64),
    Negative(i64),
    Float(f64),
}

impl Reader<'_> {
    /// Reads the number that comes next. A float is the `f64` that is nearest to what was written.
    pub(super) fn number(&mut self) -> Result<Number> {
        let start = self.offset;
        let is_negative = self.take_adjacent(b"-");
        let sign = if is_negative { -1.0 } else { 1.0 };
        let first = self.rest().first().copied();
        let mut significand = 0;
        let whole_digits = self.digits(&mut significand);
        if whole_digits == 0 {
            return self.not_finite().map(|number| Number::Float(sign * number));
        }
        let has_point = self.take_adjacent(b".");
        let fraction_digits = if has_point { self.digits(&mut significand) } else { 0 };
        let has_exponent = self.take_adjacent(b"eE");
        if has_exponent {
            self.take_adjacent(b"+-");
        }
        let lacks_digits = (has_point && fraction_digits == 0) || (has_exponent && self.digits(&mut 0) == 0);
        if lacks_digits || (first == Some(b'0') && whole_digits > 1) {
            return Err(self.syntax_error("invalid number"));
        }

        let is_short = whole_digits + fraction_digits <= MOST_DIGITS && !has_exponent;
        if is_short && !has_point && !is_negative {
            return Ok(Number::Unsigned(significand));
        }
        if is_short && !has_point && significand > 0 {
            return Ok(Number::Negative(-(significand as i64)));
        }
        // Both operands are exact, so the division rounds once, and rounds correctly.
        if is_short && significand < 1 << f64::MANTISSA_DIGITS {
            return Ok(Number::Float(sign * significand as f64 / POWERS_OF_TEN[fraction_digits]));
        }
        long_number(&self.text[start..self.offset], !has_point && !has_exponent)
    }

    /// Consumes digits, appends them to `value`, and returns how many there were. The value wraps if they are too many.
    #[inline]
    fn digits(&mut self, value: &mut u64) -> usize {
        let mut count = 0;
        for digit in self.rest().iter().take_while(|byte| byte.is_ascii_digit()) {
            *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            count += 1;
        }
        self.offset += count;
        count
    }

    /// Consumes the very next byte if it is one of `marks`, and returns whether it did. It skips no white space.
    #[inline]
    fn take_adjacent(&mut self, marks: &[u8]) -> bool {
        let is_next = self.rest().first().is_some_and(|next| marks.iter().any(|mark| mark == next));
        self.offset += usize::from(is_next);
        is_next
    }

    /// Reads `NaN`, `Infinity` or `inf`. Anything else that comes next is no JSON value.
    #[cold]
    fn not_finite(&mut self) -> Result<f64> {
        let word = self.word();
        // These three words, in any letter case, are the only ones that Rust parses as floats.
        let number = word.parse().map_err(|_| self.syntax_error("expected a value"))?;
        if !self.dialect.accepts_not_finite {
            return Err(Error::bad_value(format!("{word} is not a finite number")));
        }
        self.offset += word.len();
        Ok(number)
    }
}

/// Parses a valid number that has an exponent or many digits.
fn long_number(text: &str, is_whole: bool) -> Result<Number> {
    if is_whole && let Ok(number) = text.parse() {
        return Ok(Number::Unsigned(number));
    }
    if is_whole && let Ok(number) = text.parse() {
        return Ok(Number::Negative(number));
    }
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Number::Float(number)),
        _ => Err(Error::bad_value("too large to be a finite number")),
    }
}
