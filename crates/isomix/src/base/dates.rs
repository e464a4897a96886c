//! Dates and times as people write them, and as numbers of days.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use serde::{Deserialize, Serialize};

use super::text::{listed, parse_plain, without_zero_fraction};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const SECONDS_A_DAY: f64 = 86_400.0;

/// The order of the numbers in a date such as `01/06/20`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

impl DateOrder {
    pub(crate) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

/// How the numbers of a covariate are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    /// As they are.
    #[default]
    Number,
    /// Days since 1970-01-01 are written as a date, with its time unless that is midnight.
    Date,
    /// A fraction of a day is written as a time.
    Time,
}

impl Notation {
    /// The text of a value, which [`Notation::read`] takes back to the second.
    ///
    /// ```
    /// use isomix::input::Notation;
    /// assert_eq!(Notation::Date.show(18414.0), "2020-06-01");
    /// assert_eq!(Notation::Date.read("1 June 2020 18:00"), Some(18414.75));
    /// ```
    pub fn show(self, value: f64) -> String {
        let moment = EPOCH.checked_add(SignedDuration::from_secs((value * SECONDS_A_DAY).round() as i64));
        match (self, moment) {
            (Self::Number, _) | (_, Err(_)) => value.to_string(),
            (Self::Date, Ok(moment)) if moment.time() == Time::midnight() => moment.date().to_string(),
            (Self::Date, Ok(moment)) => moment.strftime("%F %T").to_string(),
            (Self::Time, Ok(moment)) => moment.strftime("%T").to_string(),
        }
    }

    /// A few round dates or times from `min` to `max`, with their text. Plain numbers have none.
    pub fn ticks(self, min: f64, max: f64) -> Option<Vec<(f64, String)>> {
        const MOST: f64 = 4.0;
        let minutes = [1.0, 5.0, 15.0, 60.0, 180.0, 360.0, 720.0, 1440.0, 2880.0, 10_080.0, 20_160.0];
        let places: Vec<f64> =
            match minutes.map(|step| step / 1440.0).into_iter().find(|step| (max - min) / step <= MOST) {
                _ if self == Self::Number => return None,
                Some(step) => (0..)
                    .map(|index| ((min / step).ceil() + f64::from(index)) * step)
                    .take_while(|&at| at <= max)
                    .collect(),
                None => {
                    let mut months = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200].into_iter();
                    let step = months.find(|&step| (max - min) / (30.44 * step as f64) <= MOST).unwrap_or(12_000);
                    let firsts = (0..120_000)
                        .step_by(step)
                        .map(|month: i32| date((month / 12) as i16, (month % 12 + 1) as i8, 1));
                    firsts.map(days_of).filter(|at| (min..=max).contains(at)).collect()
                }
            };
        let text = |at: f64| self.show(at).strip_suffix(":00").map_or(self.show(at), String::from);
        Some(places.into_iter().map(|at| (at, text(at))).collect())
    }

    /// The value of a text that has only one reading.
    pub fn read(self, text: &str) -> Option<f64> {
        match self {
            Self::Number => parse_plain(text.trim_end_matches('%')),
            Self::Date => {
                let mut readings = DateOrder::ALL.into_iter().filter_map(|order| days(text, order));
                readings.next().filter(|first| readings.all(|other| other == *first))
            }
            Self::Time => fraction_of_day(text),
        }
    }
}

/// Days since 1970-01-01 as text, unless they are missing.
pub fn date_text(days: f64) -> Option<String> {
    (!days.is_nan()).then(|| Notation::Date.show(days))
}

/// The days since 1970-01-01 of a date with or without a time. `order` settles only what the text leaves open.
pub fn days(text: &str, order: DateOrder) -> Option<f64> {
    if text.len() > 50 || !text.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
        return None;
    }
    if let Some(spelt) = with_separators(text) {
        return days(&spelt, order);
    }
    let (day, time) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].rfind([' ', 'T'])?),
        None => (text, " 0:00"),
    };
    Some(days_of(calendar_day(day.trim(), order)?) + fraction_of_day(&time[1..])?)
}

/// `2020-06-01 14:30:00` for `202006011430` or `20200601T1430`. The time may be missing, or have seconds.
fn with_separators(text: &str) -> Option<String> {
    let (day, time) = without_zero_fraction(text).trim_end_matches('Z').split_at_checked(8)?;
    let time = time.trim_start_matches(['T', ' ', '_']);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(day) || !["19", "20"].contains(&&day[..2]) {
        return None;
    }
    let day = format!("{}-{}-{}", &day[..4], &day[4..6], &day[6..]);
    match time.len() {
        0 => Some(day),
        4 | 6 if is_digits(time) => Some(format!("{day} {}:{}:{:0<2}", &time[..2], &time[2..4], &time[4..])),
        _ => time.contains(':').then(|| format!("{day} {time}")),
    }
}

fn days_of(date: Date) -> f64 {
    date.at(0, 0, 0, 0).duration_since(EPOCH).as_secs_f64() / SECONDS_A_DAY
}

fn calendar_day(text: &str, order: DateOrder) -> Option<Date> {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let alike =
        |a: &u8, b: &u8| (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic());
    let runs = text.as_bytes().chunk_by(alike).filter(|run| run[0].is_ascii_alphanumeric());
    let parts = runs.filter_map(|run| str::from_utf8(run).ok()).filter(|part| !is_filler(part));
    let [year, month, day] = match parts.collect::<Vec<_>>()[..] {
        [a, b, c] if a.len() == 4 && is_digits(a) => [a, b, c],
        [a, b, c] if !is_digits(a) => [c, a, b],
        [a, b, c] if !is_digits(b) => [c, b, a],
        [a, b, c] => match order {
            DateOrder::Dmy => [c, b, a],
            // Dates with points put the day first wherever they are used.
            DateOrder::Mdy if !text.contains('.') => [c, a, b],
            DateOrder::Ymd if c.len() <= 2 && !text.contains('.') => [a, b, c],
            _ => return None,
        },
        _ => return None,
    };
    let year_format = [(4, "%Y"), (2, "%y")].into_iter().find(|(digits, _)| year.len() == *digits)?.1;
    let month = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
    let read = |month_format: &str| {
        Date::strptime(format!("{year_format} {month_format} %d"), format!("{year} {month} {day}"))
    };
    ["%m", "%b", "%B"].into_iter().find_map(|month_format| read(month_format).ok())
}

/// Whether a word adds nothing to a date: a weekday, or the end of an ordinal.
fn is_filler(word: &str) -> bool {
    const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let word = word.to_ascii_lowercase();
    listed("st nd rd th of", &word) || word.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&word))
}

/// A time as the clock showed it. Its zone is set aside.
fn fraction_of_day(text: &str) -> Option<f64> {
    let clock = text.split(['+', '-']).next()?;
    let unzoned = clock.trim_end().trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let clock = if listed("AM PM", clock[unzoned.len()..].trim()) { clock } else { unzoned }.trim();
    let formats = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];
    let time = formats.into_iter().find_map(|format| Time::strptime(format, clock).ok())?;
    Some(time.duration_since(Time::midnight()).as_secs() as f64 / SECONDS_A_DAY)
}
