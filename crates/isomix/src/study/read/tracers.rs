//! Which tracers a study uses.

use super::contents::is_content_of;
use super::correlations::pair_in;
use super::covariates::Wanted;
use super::measures::{find, find_value, following, propose, report_missing, resembling};
use super::ranges;
use super::source_names::NamedSources;
use crate::base::limits::{MAX_TRACERS, at_most};
use crate::base::sorting::SortShort;
use crate::base::text::in_quotes;
use crate::error::list;
use crate::findings::Findings;
use crate::input::{Column, Header, Sheet, Statistic};
use crate::settings::{Comparison, ConcentrationInput, Selection, Settings, place};

/// The tracers, as the mixtures name them: in the order of `tracers`, or else in the mixtures' own.
pub fn choose(
    mixtures: &Sheet,
    sources: &NamedSources,
    settings: &Settings,
    wanted: &[Wanted],
    findings: &mut Findings,
) -> Option<Vec<Header>> {
    let candidates = match &settings.tracers {
        Some(names) => names.iter().map(|name| Header::new(name)).collect(),
        None => discover(mixtures, sources, &named_columns(settings, wanted), settings, findings)?,
    };
    findings.keep(at_most(candidates.len(), MAX_TRACERS, "tracers", mixtures.place()))?;
    let mut tracers: Vec<(Option<usize>, Header)> = Vec::new();
    for candidate in candidates {
        let Ok(Some((column, is_mean))) = find_value(mixtures, &candidate) else {
            // Reading the mixtures reports it.
            tracers.push((None, candidate));
            continue;
        };
        let position = mixtures.columns().position(|other| other == column);
        if tracers.iter().any(|(other, _)| *other == position) {
            findings.problem(
                column.place(),
                "two tracers are both read from this column",
                "List each tracer once in `tracers`.",
            );
            return None;
        }
        let header = if is_mean {
            column.header().without(Statistic::Mean).unwrap_or(candidate)
        } else {
            column.header().clone()
        };
        tracers.push((position, header));
    }
    if settings.tracers.is_none() {
        tracers.sort_short_by_key(|(position, _)| position.unwrap_or(usize::MAX));
    }
    let tracers: Vec<Header> = tracers.into_iter().map(|(_, header)| header).collect();
    if settings.tracers.is_none() {
        report_unshared(mixtures, &sources.sheet, &tracers, findings);
    }
    Some(tracers)
}

/// The columns that settings use for something else.
fn named_columns<'a>(settings: &'a Settings, wanted: &'a [Wanted]) -> Vec<&'a String> {
    let values = |selection: &'a Option<Selection>| match selection {
        Some(Selection::Values(lists)) => Some(lists),
        _ => None,
    };
    let mixtures = [&settings.keep_mixtures, &settings.drop_mixtures, &settings.mixture_rows].map(Option::as_ref);
    let lists = mixtures.into_iter().chain([values(&settings.keep_sources), values(&settings.drop_sources)]);
    // Rows are also chosen by a tracer's own value, or for lacking it.
    let is_label = |value: &String| !value.is_empty() && value != "NA" && Comparison::parse(value).is_none();
    let labelled = |(name, values): (&'a String, &Vec<String>)| {
        (values.iter().any(is_label) && Header::new(name).name.isotope().is_none()).then_some(name)
    };
    let named = wanted.iter().map(|wanted| &wanted.name).chain(&settings.source_weights);
    lists.flatten().flatten().filter_map(labelled).chain(named).collect()
}

fn discover(
    mixtures: &Sheet,
    named: &NamedSources,
    taken: &[&String],
    settings: &Settings,
    findings: &mut Findings,
) -> Option<Vec<Header>> {
    let sources = &named.sheet;
    let taken: Vec<Column> = taken.iter().flat_map(|name| sources.named(name)).chain([named.column()]).collect();
    let free: Vec<Column> =
        sources.columns().filter(|column| !taken.contains(column) && !column.header().name.stem.is_empty()).collect();
    let has_spread = |column: &Column| {
        let has = |statistic| {
            !matches!(find(sources, column.header(), Some(statistic)), Ok(None))
                || following(sources, *column, statistic).is_some()
        };
        column.header().bare.is_none_or(|_| column.header().text == "N")
            && column.is_numeric()
            && (has(Statistic::Sd) || has(Statistic::Se))
    };
    let mean_of = |column: &Column| {
        let tracer = column.header().without(Statistic::Mean)?;
        (column.is_numeric() || !column.is_empty() && tracer.is_tracer()).then_some(tracer)
    };
    let means: Vec<Option<Header>> = free.iter().map(mean_of).collect();
    let has_means = means.iter().any(Option::is_some);
    let spreads: Vec<bool> = free.iter().map(has_spread).collect();
    let summarised = has_means || spreads.contains(&true);
    let (mut tracers, mut doubtful) = (Vec::<Header>::new(), Vec::new());
    for ((column, mean), has_spread) in free.iter().zip(means.iter().cloned()).zip(spreads) {
        let header = column.header();
        let repeats_mean = means.iter().flatten().any(|mean| mean.name.matches(&header.name));
        if let Some(tracer) = mean.or((has_spread && !repeats_mean).then(|| header.clone())) {
            tracers.push(tracer);
        } else if !has_means && is_shared(*column, mixtures) && !is_statistic(header, &free, summarised) {
            tracers.push(header.clone());
            doubtful.extend((!header.is_tracer()).then_some(header.text.clone()));
        }
    }
    tracers.dedup_by(|one, other| one.text == other.text);
    let (ranged, mut found) = (ranges::shared(&free, sources, mixtures), tracers.clone());
    found.retain(|tracer| !doubtful.contains(&tracer.text));
    // Only a table that stands in for the mixtures shares these.
    let known = if found.is_empty() { &ranged } else { &found };
    tracers.retain(|tracer| pair_in(tracer, known).is_none());
    doubtful.retain(|name| tracers.iter().any(|tracer| tracer.text == *name));
    if found.is_empty() {
        doubtful.extend(ranged.iter().filter(|tracer| !tracer.is_tracer()).map(|tracer| tracer.text.clone()));
        tracers.extend(ranged);
    } else {
        ranges::warn_of_unlisted(&ranged, &tracers, findings);
    }
    if settings.concentration == Some(ConcentrationInput::Used(true)) {
        let all = tracers.clone();
        tracers.retain(|tracer| !is_content(tracer, &all));
        doubtful.retain(|name| tracers.iter().any(|tracer| tracer.text == *name));
    }
    doubtful.extend(
        tracers
            .iter()
            .filter(|tracer| is_content(tracer, &tracers) || !summarised && is_lookalike(tracer, &tracers))
            .map(|tracer| tracer.text.clone()),
    );
    if doubtful.is_empty() && !tracers.is_empty() {
        return Some(tracers);
    }
    ask(mixtures, &free, &tracers, &doubtful, findings);
    None
}

/// Whether a column of the sources holds numbers that the mixtures have too.
fn is_shared(column: Column, mixtures: &Sheet) -> bool {
    let header = column.header();
    // A column that is named for an isotope is meant for numbers, whatever its cells hold.
    let holds_numbers = |column: Column| column.is_numeric() || header.name.isotope().is_some() && !column.is_empty();
    holds_numbers(column)
        && find_value(mixtures, header).map_or(true, |found| found.is_some_and(|(other, _)| holds_numbers(other)))
}

fn is_statistic(header: &Header, columns: &[Column], summarised: bool) -> bool {
    let describes = |statistic| {
        header.readings(statistic).any(|name| columns.iter().any(|column| column.header().name.matches(name)))
    };
    header.bare.is_some() && (summarised || header.text != "N")
        || [Statistic::Sd, Statistic::Se, Statistic::Count, Statistic::Concentration].into_iter().any(describes)
}

/// Whether a column such as `%C` gives the content of the element of an isotope among the tracers.
fn is_content(header: &Header, tracers: &[Header]) -> bool {
    tracers.iter().filter_map(Header::delta_of).any(|element| is_content_of(header, element))
}

/// Whether a bare element beside isotopes is as likely something else: `N` for the nitrogen content
/// that comes with `d15N`, or `TL` for total length and not thallium.
fn is_lookalike(header: &Header, tracers: &[Header]) -> bool {
    let mut elements = tracers.iter().filter_map(|tracer| Some(tracer.name.isotope()?.1));
    let capitals = header.text.len() == 2 && header.text.bytes().all(|byte| byte.is_ascii_uppercase());
    elements.any(|element| capitals || header.text.len() == 1 && element == header.name.stem)
}

/// Asks for `tracers`, or for a mapping when the tables share no column.
fn ask(mixtures: &Sheet, sources: &[Column], shared: &[Header], doubtful: &[String], findings: &mut Findings) {
    if shared.is_empty() {
        let likely: Vec<Header> =
            sources.iter().map(Column::header).filter(|header| header.is_tracer()).cloned().collect();
        likely.iter().for_each(|tracer| report_missing(mixtures, tracer, &likely, findings));
        let found =
            format!("the sources share no column of numbers with this table, which has {}", list(&mixtures.headers()));
        return findings.problem(
            mixtures.place(),
            found,
            "Give each tracer the same header in both, or map them with `columns`.",
        );
    }
    let sure: Vec<&Header> = shared.iter().filter(|tracer| !doubtful.contains(&tracer.text)).collect();
    let example = if sure.is_empty() { shared.iter().collect() } else { sure };
    let example: Vec<String> = example.iter().map(|tracer| in_quotes(&tracer.text)).collect();
    let found = format!("both tables have numbers under {}, which may or may not be meant as tracers", list(doubtful));
    let weights = match shared.iter().any(|tracer| is_content(tracer, shared)) {
        true => " If they are concentrations that weight the mixing, set `concentration = true`.",
        false => "",
    };
    findings.problem(
        place("tracers"),
        found,
        format!("List the tracers, as in `tracers = [{}]`.{weights}", example.join(", ")),
    );
}

/// Accounts for columns that read as tracers but are not used.
fn report_unshared(mixtures: &Sheet, sources: &Sheet, tracers: &[Header], findings: &mut Findings) {
    if tracers.iter().any(|tracer| !matches!(find_value(mixtures, tracer), Ok(Some(_)))) {
        return;
    }
    let is_unused = |column: &Column| {
        let header = column.header();
        let describes = |statistic| header.readings(statistic).any(|name| name.isotope().is_some());
        let is_used = tracers.iter().any(|tracer| tracer.name == header.name || tracer.name.matches(&header.name));
        let is_statistic = [Statistic::Mean, Statistic::Sd, Statistic::Se, Statistic::Count, Statistic::Concentration]
            .into_iter()
            .any(describes)
            || [mixtures, sources].iter().any(|sheet| ranges::find(sheet, header).is_some())
            || ranges::tracer_of(header).is_some_and(|tracer| tracer.is_tracer())
            || pair_in(header, tracers).is_some();
        // The amount of a ratio's element is accounted for with the concentrations.
        let is_used =
            is_used || tracers.iter().filter_map(Header::weighting_element).any(|element| element == header.name.stem);
        header.is_tracer() && header.bare.is_none() && !is_used && !is_statistic && column.is_numeric()
    };
    let [in_mixtures, in_sources] =
        [mixtures, sources].map(|sheet| sheet.columns().filter(is_unused).collect::<Vec<_>>());
    for column in &in_mixtures {
        let name = &column.header().name;
        let twins = in_sources.iter().filter(|other| {
            other.header().name.stem == name.stem || name.isotope().is_some() && other.header().name.isotope().is_some()
        });
        if let Some(twin) = resembling(name, twins.map(|other| (&other.header().name, other)))
            .filter(|twin| twin.typed() != column.typed())
        {
            let remedy = propose(*twin, None, column.header(), findings) + " To leave it out, list the `tracers`.";
            findings.problem(twin.place(), format!("this nearly matches `{}` in the mixtures", column.typed()), remedy);
        }
    }
    for (columns, table, other) in [(in_mixtures, "mixtures", "sources"), (in_sources, "sources", "mixtures")] {
        let names: Vec<&str> = columns.iter().map(Column::typed).collect();
        if !names.is_empty() {
            findings.note(
                "tracers_unused",
                format!("Not used as tracers, for want of a match in the {other}: {} in the {table}.", list(&names)),
            );
        }
    }
}
