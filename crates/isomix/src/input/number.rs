//! Numbers as people write them.

use unicode_normalization::UnicodeNormalization;

use crate::base::text::parse_plain;
use crate::settings::Decimal;

/// A number as it was written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Written {
    /// It has one reading, and shows the file's habits.
    Sure(f64, Habits),
    /// Its one mark could be decimal or mark thousands, as in `1,234`. The value is the decimal reading.
    Either(f64, Decimal),
}

/// What a number, a column or a table shows of its marks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Habits {
    /// A point is certainly decimal.
    pub decimal_point: bool,
    /// A comma is certainly decimal.
    pub decimal_comma: bool,
    /// A point certainly marks thousands.
    pub thousands_point: bool,
    /// A comma certainly marks thousands.
    pub thousands_comma: bool,
    /// A comma could be either.
    pub doubtful_comma: bool,
}

impl Habits {
    /// The habits of these cells together.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        cells.filter_map(parse).fold(Self::default(), |all, number| match number {
            Written::Sure(_, one) => all.with(one),
            Written::Either(_, mark) => all.with(Self { doubtful_comma: mark == Decimal::Comma, ..all }),
        })
    }

    fn with(self, other: Self) -> Self {
        Self {
            decimal_point: self.decimal_point | other.decimal_point,
            decimal_comma: self.decimal_comma | other.decimal_comma,
            thousands_point: self.thousands_point | other.thousands_point,
            thousands_comma: self.thousands_comma | other.thousands_comma,
            doubtful_comma: self.doubtful_comma | other.doubtful_comma,
        }
    }

    /// Whether the mark of a number such as `1,234` is decimal, in a column with these habits in a
    /// table with those. `None` when neither settles it.
    pub fn is_decimal(self, mark: Decimal, table: Habits) -> Option<bool> {
        let (decimal, thousands) = match mark {
            Decimal::Point => (self.decimal_point || !table.decimal_comma, table.thousands_point),
            Decimal::Comma => (self.decimal_comma || table.decimal_comma && !self.decimal_point, table.thousands_comma),
        };
        (decimal != thousands).then_some(decimal)
    }
}

/// Whether a cell is one of the usual marks of a missing value.
pub fn is_missing(text: &str) -> bool {
    text.is_empty()
        || text.len() <= 4 && ["NA", "NaN", "n/a", "#N/A"].iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// What a cell holds when its formula has no saved value.
pub const UNCOMPUTED: &str = "#UNCOMPUTED";

/// Whether a cell is a spreadsheet's error, such as `#REF!`, `#NAME?` or `Err:502`.
pub fn is_error(text: &str) -> bool {
    text.starts_with('#') && (text.ends_with(['!', '?']) || text == UNCOMPUTED) || text.starts_with("Err:5")
}

/// A number in any of the usual styles, with `-` or `−` for minus. A sign for per cent is a unit: `45%` is 45.
pub fn parse(text: &str) -> Option<Written> {
    let text = text.strip_suffix('%').map_or(text, str::trim_end);
    parse_short(text).or_else(|| parse_any(text))
}

/// The common case in one pass: a sign, and up to 15 digits and marks. So few digits and their power
/// of ten are both exact, so the quotient is the correctly rounded value.
fn parse_short(text: &str) -> Option<Written> {
    let (sign, digits) = match text.as_bytes() {
        [b'-', digits @ ..] | [0xe2, 0x88, 0x92, digits @ ..] => (-1.0, digits),
        digits => (1.0, digits),
    };
    if digits.len() > 15 || !digits.last()?.is_ascii_digit() {
        return None;
    }
    let (mut whole, mut scale, mut mark) = (0u64, 1u64, None);
    for &byte in digits {
        match (byte, mark) {
            (b'0'..=b'9', None) => whole = whole * 10 + u64::from(byte - b'0'),
            (b'0'..=b'9', Some(_)) => (whole, scale) = (whole * 10 + u64::from(byte - b'0'), scale * 10),
            (b'.', None) => mark = Some(Decimal::Point),
            (b',', None) => mark = Some(Decimal::Comma),
            _ => return None,
        }
    }
    let value = sign * whole as f64 / scale as f64;
    Some(match mark {
        Some(mark) if scale == 1000 && (5..=7).contains(&digits.len()) && digits[0] != b'0' => {
            Written::Either(value, mark)
        }
        _ => {
            let (decimal_point, decimal_comma) = (mark == Some(Decimal::Point), mark == Some(Decimal::Comma));
            Written::Sure(value, Habits { decimal_point, decimal_comma, ..Habits::default() })
        }
    })
}

fn parse_any(text: &str) -> Option<Written> {
    if let Some(unsigned) = text.strip_prefix('+') {
        return unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| parse(unsigned))?;
    }
    if !text.is_ascii() {
        // A raised digit is a power or a footnote, and normalising would make `10³` into 103.
        if text.contains(|c: char| c.is_numeric() && !matches!(c, '0'..='9' | '０'..='９')) {
            return None;
        }
        let plain: String = text.nfkc().collect();
        let plain = plain.trim_end_matches(['‰', ' ']).replace(['−', '–', '‐'], "-").replace('’', "'");
        return plain.is_ascii().then(|| parse(&plain))?;
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let digits = &unsigned[..unsigned.find(['e', 'E']).unwrap_or(unsigned.len())];
    let is_mark = |c: char| matches!(c, '.' | ',' | ' ' | '\'');
    let Some((first, last)) = digits.find(is_mark).zip(digits.rfind(is_mark)) else {
        return Some(Written::Sure(parse_plain(text)?, Habits::default()));
    };
    let mark = |at: usize| digits.as_bytes()[at] as char;
    let decimal = matches!(mark(last), '.' | ',') && (first == last || mark(first) != mark(last));
    let whole = if decimal { &digits[..last] } else { digits };
    let thousands = (first < whole.len()).then(|| mark(first));
    if thousands.is_some_and(|mark| !is_grouped(whole, mark)) {
        return None;
    }
    let value = match thousands {
        None if mark(last) == '.' => parse_plain(text)?,
        None => parse_plain(&text.replace(',', "."))?,
        Some(_) if unsigned[digits.len()..].contains(is_mark) => return None,
        Some(mark) => parse_plain(&text.replace(mark, "").replace(',', "."))?,
    };
    let habits = Habits {
        decimal_point: decimal && mark(last) == '.',
        decimal_comma: decimal && mark(last) == ',',
        thousands_point: thousands == Some('.'),
        thousands_comma: thousands == Some(','),
        doubtful_comma: false,
    };
    Some(Written::Sure(value, habits))
}

fn is_grouped(digits: &str, mark: char) -> bool {
    let mut groups = digits.split(mark);
    let leads = groups.next().is_some_and(|group| (1..=3).contains(&group.len()) && !group.starts_with('0'));
    leads && groups.all(|group| group.len() == 3) && digits.chars().all(|c| c == mark || c.is_ascii_digit())
}
