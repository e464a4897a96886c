//! The columns in which a table gives each tracer's value, spread, sample size and concentration.

use super::ranges::Range;
use super::unused::says_discrimination;
use crate::base::sorting::SortShort;
use crate::error::{Problem, nearest};
use crate::findings::Findings;
use crate::input::{Column, Header, Name, Quantity, Sheet, Statistic};

/// One tracer's columns in one table.
#[derive(Debug, Clone, Copy, Default)]
pub struct Measure<'s> {
    pub value: Option<Column<'s>>,
    /// Whether the header of `value` calls it a mean.
    pub is_mean: bool,
    pub sd: Option<Column<'s>>,
    pub se: Option<Column<'s>>,
    pub count: Option<Column<'s>>,
    /// Only the sources can have one.
    pub range: Option<Range<'s>>,
}

/// The column of a statistic of `tracer`, or with `None` the column of its plain values.
pub fn find<'s>(
    sheet: &'s Sheet,
    tracer: &Header,
    statistic: Option<Statistic>,
) -> Result<Option<Column<'s>>, Problem> {
    let name_in = |column: &Column<'s>| match statistic {
        Some(statistic) => column.header().readings(statistic).find(|name| name.matches(&tracer.name)),
        None => Some(&column.header().name).filter(|name| name.matches(&tracer.name)),
    };
    let mut columns: Vec<Column> = sheet.columns().filter(|column| name_in(column).is_some()).collect();
    let preferences: [&dyn Fn(&Column<'s>) -> bool; 4] = [
        &|column| !column.is_empty(),
        &|column| name_in(column) == Some(&tracer.name),
        &|column| !says_discrimination(column.header()),
        &|column| column.header().text.contains(&tracer.text),
    ];
    for prefer in preferences {
        if columns.len() > 1 && columns.iter().any(prefer) {
            columns.retain(prefer);
        }
    }
    sheet.only(&columns, &spelled(statistic, &tracer.text))
}

/// A tracer's column of means or else of plain values, and whether it is of means.
pub fn find_value<'s>(sheet: &'s Sheet, tracer: &Header) -> Result<Option<(Column<'s>, bool)>, Problem> {
    Ok(match find(sheet, tracer, Some(Statistic::Mean))? {
        Some(mean) if !mean.is_empty() => Some((mean, true)),
        mean => find(sheet, tracer, None)?.map(|column| (column, false)).or(mean.map(|column| (column, true))),
    })
}

fn spelled(statistic: Option<Statistic>, tracer: &str) -> String {
    statistic.map_or(tracer.into(), |statistic| format!("{} {tracer}", statistic.word()))
}

/// The column headed by a bare statistic, such as `SD`, among those that follow `value`.
pub fn following<'s>(sheet: &'s Sheet, value: Column<'s>, statistic: Statistic) -> Option<Column<'s>> {
    let after = sheet.columns().skip_while(|column| *column != value).skip(1);
    after.take_while(|column| column.header().bare.is_some()).find(|column| column.header().bare == Some(statistic))
}

/// The columns of every tracer. A tracer without values is reported.
pub fn all<'s>(sheet: &'s Sheet, tracers: &[Header], findings: &mut Findings) -> Vec<Measure<'s>> {
    with_ranges(sheet, tracers, |_| None, findings)
}

/// The same, where a `range` can stand for a tracer's values.
pub fn with_ranges<'s>(
    sheet: &'s Sheet,
    tracers: &[Header],
    range: impl Fn(&Header) -> Option<Range<'s>>,
    findings: &mut Findings,
) -> Vec<Measure<'s>> {
    let mut measure = |tracer: &Header| {
        let (value, range) = (findings.keep(find_value(sheet, tracer)), range(tracer));
        if value.as_ref().is_some_and(Option::is_none) && range.is_none() {
            report_missing(sheet, tracer, tracers, findings);
        }
        let mut filled = |statistic| {
            findings.keep(find(sheet, tracer, Some(statistic))).flatten().filter(|column| !column.is_empty())
        };
        let (sd, se, count) = (filled(Statistic::Sd), filled(Statistic::Se), filled(Statistic::Count));
        let value = value.flatten();
        Measure {
            value: value.map(|(column, _)| column),
            is_mean: value.is_some_and(|(_, mean)| mean),
            sd,
            se,
            count,
            range,
        }
    };
    let mut measures: Vec<Measure> = tracers.iter().map(&mut measure).collect();
    attach_bare(sheet, &mut measures, findings);
    let lacking: Vec<&Header> =
        tracers.iter().zip(&measures).filter(|(_, m)| m.sd.or(m.se).is_none()).map(|(tracer, _)| tracer).collect();
    for statistic in [Statistic::Sd, Statistic::Se] {
        report_strays(sheet, statistic, &lacking, tracers, findings);
    }
    measures
}

/// Gives columns headed only `SD`, `SE` or `n` to their tracers.
fn attach_bare<'s>(sheet: &'s Sheet, measures: &mut [Measure<'s>], findings: &mut Findings) {
    let values: Vec<Column> = measures.iter().filter_map(|measure| measure.value).collect();
    let is_free = |column: &Column| !values.contains(column) && !column.is_empty();
    let after = |measure: &Measure<'s>, statistic| following(sheet, measure.value?, statistic).filter(is_free);
    for measure in measures.iter_mut() {
        measure.sd = measure.sd.or(after(measure, Statistic::Sd));
        measure.se = measure.se.or(after(measure, Statistic::Se));
    }
    let spreads = || measures.iter().map(|measure| measure.sd.or(measure.se));
    if spreads().any(|spread| spread.is_none()) {
        for column in spreads().flatten().filter(|column| column.header().bare.is_some()) {
            let remedy = "Name the tracer in each header, as in `SD d13C`, or put such a column after every tracer.";
            findings.problem(column.place(), "it is not clear which tracers this belongs to", remedy);
        }
    }
    let summarises = measures.iter().any(|measure| measure.is_mean || measure.has_only_ranges())
        || spreads().any(|spread| spread.is_some());
    let mut counts: Vec<Column> =
        sheet.columns().filter(|column| column.header().bare == Some(Statistic::Count) && is_free(column)).collect();
    if counts.iter().any(|column| column.header().text != "N") {
        counts.retain(|column| column.header().text != "N");
    }
    for measure in measures.iter_mut().filter(|measure| summarises && measure.count.is_none()) {
        measure.count = match after(measure, Statistic::Count) {
            Some(own) if counts.len() > 1 => Some(own),
            _ => findings.keep(sheet.only(&counts, "n")).flatten(),
        };
    }
}

/// The candidate that most resembles `name`: the same isotope, or else a near spelling.
pub fn resembling<'n, T>(name: &Name, candidates: impl Iterator<Item = (&'n Name, T)>) -> Option<T> {
    let mut candidates: Vec<(&Name, T)> = candidates.collect();
    candidates.retain(|(other, _)| other.isotope().zip(name.isotope()).is_none_or(|(one, other)| one == other));
    // `207/204` is `207Pb/204Pb` and not `207Pb/206Pb`, however near that spelling is.
    let numbers = name.numbers();
    candidates.retain(|(other, _)| numbers.len() < 2 || other.numbers().iter().zip(&numbers).all(|(a, b)| a == b));
    candidates.sort_short_by_key(|(other, _)| other.numbers() != numbers);
    let same = candidates.iter().position(|(other, _)| name.isotope().is_some() && other.isotope().is_some());
    let near = || {
        let stem = nearest(&name.stem, candidates.iter().map(|(other, _)| other.stem.as_str()))?;
        candidates.iter().position(|(other, _)| other.stem == stem)
    };
    same.or_else(near).map(|index| candidates.swap_remove(index).1)
}

/// The remedy for a column that is probably a statistic of `tracer`, or its values.
pub fn propose(column: Column, statistic: Option<Statistic>, tracer: &Header, findings: &mut Findings) -> String {
    let (own, wanted) = (&column.header().name.unit, &tracer.name.unit);
    if !own.is_empty() && !wanted.is_empty() && own != wanted {
        return format!(
            "`{}` and `{}` differ in their unit or brackets. Give the tracer in one unit, under one name.",
            column.typed(),
            tracer.text
        );
    }
    findings.propose(column.typed(), &spelled(statistic, &tracer.text))
}

/// The column of no tracer that most resembles the values of `tracer`, and its statistic.
pub fn near_miss<'s>(sheet: &'s Sheet, tracer: &Header, tracers: &[Header]) -> Option<(Column<'s>, Option<Statistic>)> {
    let others = [Statistic::Sd, Statistic::Se, Statistic::Count, Statistic::Concentration];
    let is_other = |header: &Header| others.iter().any(|&other| header.readings(other).next().is_some());
    let candidates = sheet.columns().filter(|column| column.is_numeric() && !is_other(column.header())).map(|column| {
        match column.header().readings(Statistic::Mean).next() {
            Some(name) => (name, (column, Some(Statistic::Mean))),
            None => (&column.header().name, (column, None)),
        }
    });
    resembling(&tracer.name, candidates.filter(|(name, _)| !tracers.iter().any(|tracer| tracer.name.matches(name))))
}

/// Reports that a table has no values of `tracer`, with the column that might hold them.
pub fn report_missing(sheet: &Sheet, tracer: &Header, tracers: &[Header], findings: &mut Findings) {
    let has = |statistic| matches!(find(sheet, tracer, Some(statistic)), Ok(Some(_)));
    let remedy = match near_miss(sheet, tracer, tracers) {
        _ if has(Statistic::Min) || has(Statistic::Max) => {
            "Add it. Only the sources can have a range instead, with one column `min` and one `max` for the tracer."
                .into()
        }
        Some((column, statistic)) => propose(column, statistic, tracer, findings),
        None => "Add it, map its header with `columns`, or list the tracers to use in `tracers`.".into(),
    };
    findings.problem(sheet.place(), format!("there is no column for the tracer `{}`", tracer.text), remedy);
}

/// Reports columns of a statistic that belong to nothing in the table, while some tracers lack it.
pub fn report_strays(
    sheet: &Sheet,
    statistic: Statistic,
    lacking: &[&Header],
    tracers: &[Header],
    findings: &mut Findings,
) {
    let has_owner = |name: &Name| {
        let owns = |header: &Header| {
            header.name.matches(name) || header.readings(Statistic::Mean).any(|own| own.matches(name))
        };
        tracers.iter().any(owns) || sheet.columns().any(|column| owns(column.header()))
    };
    for column in sheet.columns().filter(|_| !lacking.is_empty()) {
        let header = column.header();
        let Some(name) = header.readings(statistic).last() else { continue };
        let is_mean = header.readings(Statistic::Mean).next().is_some();
        if is_mean || header.is_tracer() || header.readings(statistic).any(has_owner) || !column.is_numeric() {
            continue;
        }
        let candidates = || lacking.iter().map(|tracer| (&tracer.name, tracer));
        let remedy = match header.readings(statistic).find_map(|name| resembling(name, candidates())) {
            Some(tracer) => propose(column, Some(statistic), tracer, findings),
            // Many words start or end in `se`, and an isotope that resembles no tracer is another tracer.
            None if statistic == Statistic::Se || name.isotope().is_some() => continue,
            None => format!(
                "Name its tracer, as in `{}`, or map it to \"\" with `columns` to ignore it.",
                spelled(Some(statistic), &lacking[0].text)
            ),
        };
        findings.problem(
            column.place(),
            format!("this reads as the {} of something that is not a tracer", statistic.word()),
            remedy,
        );
    }
}

/// One tracer's numbers in one table, by row. NaN is blank.
pub struct Readings {
    pub values: Vec<f64>,
    /// SDs, also where the table gives standard errors.
    pub sds: Option<Vec<f64>>,
    pub counts: Option<Vec<f64>>,
}

impl<'s> Measure<'s> {
    /// All its columns.
    pub fn columns(&self) -> impl Iterator<Item = Column<'s>> + use<'s> {
        [self.value, self.sd, self.se, self.count].into_iter().flatten().chain(self.range.into_iter().flatten())
    }

    /// Reads the columns from a table of `rows` rows. Values that have no column are read as 1.
    pub fn read(&self, rows: usize, findings: &mut Findings) -> Readings {
        let values = self.value.map_or_else(|| vec![1.0; rows], |column| column.numbers(Quantity::Value, findings));
        let counts = self.count.map(|column| column.numbers(Quantity::Count, findings));
        let sds = match (self.sd, self.se) {
            (Some(sd), _) => Some(sd.numbers(Quantity::Spread, findings)),
            (None, Some(se)) => Some(self.convert(se, counts.as_deref(), findings)),
            (None, None) => None,
        };
        Readings { values, sds, counts }
    }

    /// SD = SE √n.
    fn convert(&self, se: Column, counts: Option<&[f64]>, findings: &mut Findings) -> Vec<f64> {
        let errors = se.numbers(Quantity::Spread, findings);
        let Some((column, counts)) = self.count.zip(counts) else {
            let remedy =
                "Add a column `n`. If these are SDs, or each sample's measurement error, head the column `SD`.";
            findings.problem(
                se.place(),
                "a standard error cannot be turned into an SD without the sample size",
                remedy,
            );
            return errors;
        };
        let blank: Vec<usize> = (0..errors.len()).filter(|&row| errors[row] > 0.0 && counts[row].is_nan()).collect();
        column.report_blank(&blank, "Give the sample size, which turns the standard error into an SD.", findings);
        findings.note("se_converted", format!("In {}, standard errors are turned into SDs as SE × √n.", se.place()));
        errors.iter().zip(counts).map(|(error, count)| error * count.sqrt()).collect()
    }
}
