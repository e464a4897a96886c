//! Numbers and names as text.

use std::borrow::Cow;

/// A number for a sentence: three significant digits, or all of its whole part, without trailing zeros.
pub fn readable(value: f64) -> String {
    let whole_digits = if value.abs() < 1e9 { (value.abs() as u32).max(1).ilog10() + 1 } else { 1 };
    let mut text = Vec::new();
    push_significant(&mut text, value, whole_digits.max(3));
    String::from_utf8_lossy(&text).into_owned()
}

/// A cell of [`Values::Date`](super::Values::Date) as text, unless it is missing.
pub fn date(days: f64) -> Option<String> {
    (!days.is_nan()).then(|| crate::input::Notation::Date.show(days))
}

const POWERS_OF_TEN: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Appends a number rounded to at most 10 significant `digits`, without trailing zeros. Files of draws hold
/// tens of millions of numbers, so the usual sizes are written with integer arithmetic.
pub(super) fn push_significant(text: &mut Vec<u8>, value: f64, digits: u32) {
    let size = value.abs();
    if !(1e-4..POWERS_OF_TEN[digits as usize]).contains(&size) {
        let rounded: f64 = format!("{value:.*e}", digits as usize - 1).parse().unwrap_or(value);
        let plain = size == 0.0 || (1.0..1e15).contains(&size);
        return text.extend(if plain { (rounded + 0.0).to_string() } else { format!("{rounded:e}") }.bytes());
    }
    let least = POWERS_OF_TEN[digits as usize - 1];
    let mut decimals = POWERS_OF_TEN.iter().filter(|&&power| size * power < least).count();
    let mut whole = (size * POWERS_OF_TEN[decimals] + 0.5) as u64;
    while decimals > 0 && whole.is_multiple_of(10) {
        (whole, decimals) = (whole / 10, decimals - 1);
    }
    if value < 0.0 {
        text.push(b'-');
    }
    push_decimal(text, whole, decimals);
}

/// Appends `whole / 10^decimals`.
pub(super) fn push_decimal(text: &mut Vec<u8>, mut whole: u64, decimals: usize) {
    let (mut buffer, mut start) = ([b'.'; 24], 24);
    for place in 0.. {
        start -= 1 + usize::from(place == decimals && place > 0);
        buffer[start] = b'0' + (whole % 10) as u8;
        whole /= 10;
        if whole == 0 && place >= decimals {
            break;
        }
    }
    text.extend_from_slice(&buffer[start..]);
}

/// Whether a character can move a terminal's cursor, or reverse the direction of writing.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to show on a terminal: control characters are spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().collect() } else { String::from(c) }).collect()
}
