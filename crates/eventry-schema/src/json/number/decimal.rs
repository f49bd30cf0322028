use std::{cmp::Ordering, fmt};

use jsonschema::json::{Json, Node};
use jsonschema_value::LazyInstance;
use num_bigint::{BigInt, BigUint};

/// Numbers with a lower exponent still have a fraction and are nearer to zero than any bound, but
/// two of them count as equal if their digits are.
const MIN_EXPONENT: i128 = -(10_i128.pow(30));
/// A number that needs more zeros than this is written with an exponent.
const MAX_WRITTEN_ZEROS: i128 = 20;

/// An exact number: its digits times a power of ten. Equal numbers have equal fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    is_negative: bool,
    /// The digits, without a zero at either end. The number zero has none.
    digits: String,
    exponent: i128,
}

impl Decimal {
    /// Reads a literal that a JSON parser has passed, in time and memory in step with its length.
    pub fn parse(literal: &str) -> Self {
        let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let significant = unsigned.trim_matches(['0', '.']);
        if significant.is_empty() {
            return Self::default();
        }
        let shift = match fraction.trim_end_matches('0').len() {
            0 => (whole.len() - whole.trim_end_matches('0').len()) as i128,
            places => -(places as i128),
        };
        // JSON parsers refuse huge numbers, so an exponent that overflows is a negative one.
        let exponent = exponent.parse().unwrap_or(i128::MIN).saturating_add(shift);
        Self {
            is_negative: mantissa.starts_with('-'),
            digits: significant.replace('.', ""),
            exponent: exponent.max(MIN_EXPONENT),
        }
    }

    /// The value, if it is a number.
    pub fn of<'a, F: Json>(value: &impl Node<'a, F>) -> Option<Self> {
        value.is_number().then(|| match value.lazy_value() {
            LazyInstance::Deferred { bytes, .. } => Self::parse(&String::from_utf8_lossy(bytes)),
            LazyInstance::Ready(number) => Self::parse(&number.to_string()),
        })
    }

    /// So many units of the given decimal place.
    pub fn from_units(units: &BigInt, places: u32) -> Self {
        Self::parse(&format!("{units}e-{places}"))
    }

    /// The number in units of a decimal place, which is at least [`Self::places`].
    pub fn to_units(&self, places: u32) -> BigInt {
        let zeros = u32::try_from(self.exponent + i128::from(places)).expect("whole units");
        let size = BigInt::from(self.mantissa()) * BigInt::from(10).pow(zeros);
        if self.is_negative { -size } else { size }
    }

    /// How many digits it has after the decimal point.
    pub fn places(&self) -> u32 {
        (-self.exponent).clamp(0, u32::MAX.into()) as u32
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// The divisor must not be zero. The work is bounded by its places and the range of a double.
    pub fn is_multiple_of(&self, divisor: &Self) -> bool {
        // The digits do not end in a zero, so no power of ten divides them.
        let Ok(zeros) = u32::try_from(self.exponent - divisor.exponent) else {
            return self.digits.is_empty();
        };
        let in_64_bits = || {
            let units = self.digits.parse::<u64>().ok()?.checked_mul(10_u64.checked_pow(zeros)?)?;
            units.checked_rem(divisor.digits.parse().ok()?).map(|rest| rest == 0)
        };
        in_64_bits().unwrap_or_else(|| {
            self.mantissa() * BigUint::from(10_u8).pow(zeros) % divisor.mantissa() == BigUint::ZERO
        })
    }

    fn mantissa(&self) -> BigUint {
        self.digits.parse().unwrap_or_default()
    }

    /// Where the decimal point stands, counted from the first digit.
    fn point(&self) -> i128 {
        self.digits.len() as i128 + self.exponent
    }

    fn sign(&self) -> i8 {
        if self.is_negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_size = (self.point(), &self.digits).cmp(&(other.point(), &other.digits));
        self.sign().cmp(&other.sign()).then(if self.is_negative {
            by_size.reverse()
        } else {
            by_size
        })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes the decimal as a JSON number.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.is_negative { "-" } else { "" }, &self.digits);
        let zeros = |count: i128| "0".repeat(count as usize);
        match self.point() {
            _ if digits.is_empty() => f.write_str("0"),
            point if self.exponent.max(-point) > MAX_WRITTEN_ZEROS => {
                let (first, rest) = digits.split_at(1);
                let dot = if rest.is_empty() { "" } else { "." };
                write!(f, "{sign}{first}{dot}{rest}e{}", point - 1)
            }
            _ if self.is_integer() => write!(f, "{sign}{digits}{}", zeros(self.exponent)),
            point if point <= 0 => write!(f, "{sign}0.{}{digits}", zeros(-point)),
            point => {
                let (whole, fraction) = digits.split_at(point as usize);
                write!(f, "{sign}{whole}.{fraction}")
            }
        }
    }
}
