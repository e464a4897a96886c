//! A column read as dates or times.

use super::column::Column;
use super::labels::Labels;
use crate::base::dates::{Notation, days};
use crate::base::sorting::SortShort;
use crate::base::text::excerpt;
use crate::findings::Findings;
use crate::settings::DateOrder;

/// How many distinct values show whether a column holds dates.
const GLANCE: usize = 200;

impl Column<'_> {
    /// The column's `labels` as days in their order, if most of them are dates or times.
    pub fn as_days(&self, labels: &Labels, findings: &mut Findings) -> Option<(Labels, Notation)> {
        let separated = self.with_separators(labels);
        let labels = separated.as_ref().unwrap_or(labels);
        let first = &labels.levels[..labels.levels.len().min(GLANCE)];
        let share = |read: &dyn Fn(&str) -> Option<f64>| {
            first.iter().filter_map(|text| read(text)).count() as f64 / first.len() as f64
        };
        let any_date = |text: &str| DateOrder::ALL.into_iter().find_map(|order| days(text, order));
        let (values, notation) = if share(&any_date) > 0.5 {
            (self.dates(labels, findings), Notation::Date)
        } else if share(&|text| Notation::Time.read(text)) > 0.5 {
            (labels.levels.iter().map(|text| Notation::Time.read(text)).collect(), Notation::Time)
        } else {
            return None;
        };
        let bad = |&row: &usize| labels.code(row).is_some_and(|code| values[code].is_none());
        let bad: Vec<usize> = (0..labels.codes.len()).filter(bad).collect();
        if let Some(&row) = bad.first() {
            let found = format!("`{}` is not a date or a time like the rest of this column", excerpt(&self.text(row)));
            findings.problem(self.place_of(&bad), found, format!("Correct it. {}", self.factor_remedy()));
        }
        Some((by_value(labels, &values, notation), notation))
    }

    /// Whether its header says that it holds dates.
    pub fn is_headed_date(&self) -> bool {
        let stem = &self.header().name.stem;
        stem.starts_with("date") || stem.ends_with("date") || self.header().words().iter().any(|word| word == "date")
    }

    /// Under such a header, `201231` and `31122020` are dates too, and a number may have lost their leading zero.
    fn with_separators(&self, labels: &Labels) -> Option<Labels> {
        let is_date = |text: &str| DateOrder::ALL.into_iter().any(|order| days(text, order).is_some());
        let longest = labels.levels.iter().map(String::len).max().filter(|_| self.is_headed_date())?;
        let width = if longest == 7 { 8 } else { longest };
        let is_compact = |text: &String| text.len() + 1 >= width && text.bytes().all(|byte| byte.is_ascii_digit());
        if !matches!(width, 6 | 8)
            || !labels.levels.iter().all(is_compact)
            || labels.levels.iter().all(|text| is_date(text))
        {
            return None;
        }
        let spelt = |separate: fn(&str) -> String| {
            let levels: Vec<String> = labels.levels.iter().map(|text| separate(&format!("{text:0>width$}"))).collect();
            levels.iter().all(|text| is_date(text)).then(|| Labels {
                levels,
                numbers: None,
                codes: labels.codes.clone(),
            })
        };
        let as_months = || spelt(|text| format!("{}-{}-01", &text[..4], &text[4..]));
        spelt(|text| format!("{}-{}-{}", &text[..2], &text[2..4], &text[4..])).or_else(as_months)
    }

    /// Each level's days, in the order of day, month and year that reads the most of them.
    fn dates(&self, labels: &Labels, findings: &mut Findings) -> Vec<Option<f64>> {
        let read = |order| -> Vec<Option<f64>> { labels.levels.iter().map(|text| days(text, order)).collect() };
        if let Some(order) = self.sheet.contents.settings.date_order {
            return read(order);
        }
        let mut readings = DateOrder::ALL.map(read);
        let count = |reading: &[Option<f64>]| reading.iter().flatten().count();
        readings.sort_short_by_key(|reading| std::cmp::Reverse(count(reading)));
        let [best, rivals @ ..] = readings;
        let rivals = rivals.iter().filter(|rival| count(rival) == count(&best));
        let ambiguity =
            rivals.flat_map(|rival| rival.iter().zip(&best).enumerate()).find_map(|(level, pair)| match pair {
                (&Some(other), &Some(one)) if one != other => {
                    Some((level, [one, other].map(|day| Notation::Date.show(day))))
                }
                _ => None,
            });
        if let Some((level, [one, other])) = ambiguity {
            let remedy = format!(
                "Set `date_order = \"dmy\"` if the day comes first, \"mdy\" for the month or \"ymd\" for the year. {}",
                self.factor_remedy()
            );
            let found = format!("`{}` could be {one} or {other}", excerpt(&labels.levels[level]));
            findings.problem(self.place_of(&labels.rows_of(level)[..1]), found, remedy);
        }
        best
    }

    /// The remedy for a column that was taken for a slope.
    pub fn factor_remedy(&self) -> String {
        let name = crate::syntax::quoted(&self.header().text);
        format!("If the values are codes for groups, write factor({name}) in the formula.")
    }
}

/// A level for each distinct value, however it was spelt.
fn by_value(labels: &Labels, values: &[Option<f64>], notation: Notation) -> Labels {
    let mut numbers: Vec<f64> = values.iter().flatten().copied().collect();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let code = |row: usize| values[labels.code(row)?].map(|value| numbers.partition_point(|&less| less < value));
    Labels {
        levels: numbers.iter().map(|&number| notation.show(number)).collect(),
        codes: (0..labels.codes.len()).map(|row| code(row).map_or(Labels::BLANK, |code| code as u32)).collect(),
        numbers: Some(numbers),
    }
}
