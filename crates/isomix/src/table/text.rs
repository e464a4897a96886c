//! Numbers and names as text.

use std::borrow::Cow;

/// A number for a sentence: three significant digits, or all of its whole part, without trailing zeros.
pub fn readable(value: f64) -> String {
    significant(value, if value.abs() < 1e9 { value.abs().max(100.0).log10() as usize + 1 } else { 3 })
}

/// A number rounded to `digits` significant digits, in the shortest plain form.
pub(super) fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Text that is safe to show on a terminal: control characters, and those that reverse the direction of
/// writing, are spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(unsafe_char) {
        return text.into();
    }
    text.chars().map(|c| if unsafe_char(c) { c.escape_default().collect() } else { String::from(c) }).collect()
}
