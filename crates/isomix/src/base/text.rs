//! Numbers and names as text.

/// A number with two significant digits.
pub fn rough(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (1.0 - (value.abs() / 0.995).log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

/// A fraction as a whole percentage.
pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}
