//! A cell's value as the text that its format shows, without rounding.

use calamine::Data;
use jiff::SignedDuration;

const SECONDS_A_DAY: f64 = 86_400.0;

/// What a number's format changes about its meaning.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum NumberStyle {
    #[default]
    Plain,
    /// 0.45 is shown as 45%.
    Percent,
    /// Zeros fill it to these digits before and after the point, as in the labels 01 and 1.10.
    Padded(u8, u8),
}

impl NumberStyle {
    /// The style of a format code such as `0.0%`.
    pub fn of(code: &str) -> Self {
        // A sign in quotes or after a backslash is only printed.
        let unquoted: String = code.split('"').step_by(2).collect();
        let (whole, fraction) = code.split_once('.').unwrap_or((code, ""));
        if unquoted.replace("\\%", "").replace("_%", "").contains('%') {
            Self::Percent
        } else if code.len() < 20 && whole.chars().chain(fraction.chars()).all(|letter| letter == '0') {
            Self::Padded(whole.len() as u8, fraction.len() as u8)
        } else {
            Self::Plain
        }
    }

    fn show(self, value: f64) -> String {
        match self {
            Self::Plain => value.to_string(),
            // A sheet keeps 15 digits, so 0.14 is 14% and not 14.000000000000002%.
            Self::Percent => format!("{}%", format!("{:.14e}", 100.0 * value).parse().unwrap_or(value)),
            Self::Padded(whole, fraction) => {
                let (decimals, width) = (fraction.into(), usize::from(whole + fraction + u8::from(fraction > 0)));
                Some(format!("{value:0width$.decimals$}"))
                    .filter(|padded| padded.parse() == Ok(value))
                    .unwrap_or_else(|| value.to_string())
            }
        }
    }
}

/// A number keeps every digit, and a date is written year first.
pub fn text(value: &Data, style: NumberStyle) -> String {
    match value {
        Data::Float(number) => style.show(*number),
        Data::Int(number) if style != NumberStyle::Plain => style.show(*number as f64),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => clock(time.as_f64() * SECONDS_A_DAY),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        Data::DurationIso(iso) => iso.parse().map_or(iso.clone(), |time: SignedDuration| clock(time.as_secs_f64())),
        Data::Bool(flag) => flag.to_string().to_uppercase(),
        other => other.to_string(),
    }
}

/// Hours and minutes, and seconds if there are any.
fn clock(seconds: f64) -> String {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    let rest = if seconds.is_multiple_of(60) { String::new() } else { format!(":{:02}", seconds % 60) };
    format!("{sign}{}:{:02}{rest}", seconds / 3600, seconds / 60 % 60)
}
