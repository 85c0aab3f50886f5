//! Amounts such as `250m` and `1.5Gi`, as Kubernetes' `resource.Quantity` reads and writes them.

use std::{
    cmp::Ordering,
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Mul, Sub, SubAssign},
    str::FromStr,
};

use super::json::{Json, Str, format_str};

const NANOS: i128 = 1_000_000_000;
const NANOS_IN_MILLI: i128 = 1_000_000;
/// By powers of 1000, from 10^-9.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// By powers of 1024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact amount, and the notation that it prints in. Notation plays no part in comparisons.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")]
    Format,
    #[error("unable to parse numeric part of quantity")]
    Number,
    #[error("unable to parse quantity's suffix")]
    Suffix,
}

/// A quantity's text, taken apart.
struct Written<'a> {
    negative: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    notation: Notation,
    /// Of 2 in binary notation, and otherwise of 10.
    exponent: i64,
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Result<Self, Error> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let unsigned = |text: &'a str| text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = digits(unsigned(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let after_letters = suffix.trim_start_matches(|letter| "eEinumkKMGTP".contains(letter));
        if text.is_empty() || !digits(unsigned(after_letters)).1.is_empty() {
            return Err(Error::Format);
        }
        let place = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|place| place as i64);
        let power = || suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok();
        let (notation, exponent) = (place(&DECIMAL_SUFFIXES).map(|place| (Notation::Decimal, place * 3 - 9)))
            .or_else(|| place(&BINARY_SUFFIXES).map(|place| (Notation::Binary, place * 10)))
            .or_else(|| power().map(|power| (Notation::Exponent, i64::from(power as i32))))
            .ok_or(Error::Suffix)?;
        if whole.is_empty() && fraction.is_empty() && (exponent < -9 || notation == Notation::Binary && exponent > 40) {
            return Err(Error::Number);
        }
        Ok(Self { negative: text.starts_with('-'), whole: whole.trim_start_matches('0'), fraction, notation, exponent })
    }

    /// Kubernetes keeps the text of a quantity that looks canonical at a glance, such as `+1` and `1.500`.
    fn looks_canonical(&self) -> bool {
        let length = self.whole.len() + self.fraction.len();
        if self.notation == Notation::Binary {
            let fits = length as i64 + self.exponent * 3 / 10 < 15;
            return fits && self.fraction.is_empty() && self.whole.parse::<u64>().is_ok_and(|number| number % 8 != 0);
        }
        let scale = self.exponent - self.fraction.len() as i64;
        let round = format_str!("{}{}", self.whole, self.fraction).ends_with("000");
        length <= 18 && scale >= -9 && scale % 3 == 0 && !round && !self.whole.is_empty()
    }

    fn amount(&self) -> Quantity {
        // More decimals than this cannot matter, except by rounding up.
        let (fraction, dropped) = self.fraction.split_at(self.fraction.len().min(18));
        let push = |number: i128, digit: u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
        let mut number = self.whole.bytes().chain(fraction.bytes()).fold(0, push);
        number = number.saturating_add(dropped.bytes().any(|digit| digit != b'0').into());
        let mut power = 9 - fraction.len() as i64;
        match self.notation {
            Notation::Binary => number = number.saturating_mul(1 << self.exponent),
            _ => power += self.exponent,
        }
        let factor = 10_i128.pow(power.unsigned_abs().min(38) as u32);
        let mut nanos = if power >= 0 { number.saturating_mul(factor) } else { divide_up(number, factor) };
        let mut notation = self.notation;
        if notation == Notation::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANOS);
            if (1..NANOS).contains(&nanos) {
                notation = Notation::Decimal;
            }
        }
        Quantity { nanos: if self.negative { -nanos } else { nanos }, notation }
    }
}

/// Rounds away from zero.
fn divide_up(number: i128, by: i128) -> i128 {
    number / by + (number % by).signum()
}

impl Quantity {
    /// The quantity in an object's field: zero if it is absent or is not one.
    pub fn of(value: &Json) -> Self {
        match value {
            Json::Str(text) => text.parse().unwrap_or_default(),
            Json::Int(units) => Self::from(*units),
            Json::Float(number) => number.0.to_string().parse().unwrap_or_default(),
            _ => Self::default(),
        }
    }

    /// The text that the API server gives back for `text`.
    pub fn canonical(text: &str) -> Result<Str, Error> {
        let written = Written::read(text)?;
        Ok(if written.looks_canonical() { text.into() } else { format_str!("{}", written.amount()) })
    }

    /// In whole units, rounded up.
    pub fn units(self) -> i64 {
        divide_up(self.nanos, NANOS).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// In thousandths, rounded up.
    pub fn millis(self) -> i64 {
        divide_up(self.nanos, NANOS_IN_MILLI).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    pub fn rounded_up_to_millis(self) -> Self {
        Self { nanos: divide_up(self.nanos, NANOS_IN_MILLI).saturating_mul(NANOS_IN_MILLI), ..self }
    }

    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }

    pub fn is_positive(self) -> bool {
        self.nanos > 0
    }

    pub fn is_whole(self) -> bool {
        self.nanos % NANOS == 0
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Written::read(text)?.amount())
    }
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Self {
        Self { nanos: i128::from(units) * NANOS, notation: Notation::Decimal }
    }
}

impl From<Quantity> for Json {
    fn from(quantity: Quantity) -> Self {
        format_str!("{quantity}").into()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let binary = self.notation == Notation::Binary && self.is_whole() && (self.nanos / NANOS).abs() >= 1024;
        let (mut number, base) = if binary { (self.nanos / NANOS, 1024) } else { (self.nanos, 1000) };
        let mut place = 0;
        while number % base == 0 {
            number /= base;
            place += 1;
        }
        if self.notation == Notation::Exponent && place != 3 {
            return write!(f, "{number}e{}", place as i32 * 3 - 9);
        }
        let suffix = if binary { BINARY_SUFFIXES.get(place) } else { DECIMAL_SUFFIXES.get(place) };
        write!(f, "{number}{}", suffix.unwrap_or(&""))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl Add for Quantity {
    type Output = Self;

    /// A sum has the notation of its first term that is not zero.
    fn add(self, other: Self) -> Self {
        let notation = if self.is_zero() { other.notation } else { self.notation };
        Self { nanos: self.nanos.saturating_add(other.nanos), notation }
    }
}

impl Mul<i64> for Quantity {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self { nanos: self.nanos.saturating_mul(times.into()), ..self }
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self { nanos: other.nanos.saturating_neg(), ..other })
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Quantity {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_exact_and_keeps_its_first_notation() {
        let sum = |terms: &[&str]| terms.iter().map(|term| term.parse::<Quantity>().unwrap()).sum::<Quantity>();
        assert_eq!(sum(&["0", "512Mi", "0.5Gi"]).to_string(), "1Gi");
        assert_eq!(sum(&["0.1", "200m", "7e-1"]).to_string(), "1");
        assert!(sum(&["1Ki"]) > sum(&["1k"]));
    }

    #[test]
    fn huge_and_tiny_amounts_do_not_overflow() {
        let huge: Quantity = "9e999999".parse().unwrap();
        assert_eq!((huge + huge).units(), i64::MAX);
        assert_eq!("1e-999999".parse::<Quantity>().unwrap().millis(), 1);
    }
}
