//! The mixtures among their sources, before any fit.

mod directions;
mod drawing;
mod level;
mod polygon;

use super::figure::{Figure, thinned};
use super::typeset::tracer_name;
use super::{FigureOptions, selection};
use crate::base::sorting::SortShort;
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::study::Study;
use directions::Direction;
use drawing::Drawing;
use level::Level;

/// With more tracers than this, their leading components stand for them.
const MOST_PAIRED: usize = 4;
const MOST_PANELS: usize = 12;
const MOST_MIXTURES: usize = 3000;

pub(super) fn isospace(study: &Study, options: &FigureOptions) -> Result<Figure> {
    let mut levels = level::levels(study);
    let rows = |levels: &[Level]| levels.iter().map(|level| level.rows.len()).sum::<usize>();
    let total = levels.len();
    let labels: Vec<String> = levels.iter().map(|level| level.label.clone()).collect();
    if total > 1 {
        let chosen = selection::pick("groups", "level of the sources", &options.groups, &labels)?;
        levels.retain(|level| chosen.iter().any(|&index| labels[index] == level.label));
    }
    levels.sort_short_by_key(|level| {
        level.values.iter().find_map(|(column, level)| options.place_of_level(column, level)).unwrap_or(usize::MAX)
    });
    let axes = axes(study, options, &levels)?;
    let pairs: Vec<[usize; 2]> = (1..axes.len()).flat_map(|y| (0..y).map(move |x| [x, y])).collect();
    levels.truncate(MOST_PANELS / pairs.len().max(1));
    let all = rows(&levels);
    for level in &mut levels {
        let most = (level.rows.len() * MOST_MIXTURES).div_ceil(all);
        level.rows = thinned(level.rows.len(), most).map(|index| level.rows[index]).collect();
    }
    let mut drawing = Drawing::new(study, options, &levels, pairs.len())?;
    for level in &levels {
        if pairs.is_empty() {
            drawing.strip(level, &axes[0]);
        }
        for &[x, y] in &pairs {
            let panel = drawing.plane(level, [&axes[x], &axes[y]]);
            drawing.figure.panels[panel].cell = (levels.len() == 1 && pairs.len() > 1).then_some((y - 1, x));
        }
    }
    let mut figure = drawing.finish(&levels, &axes);
    if rows(&levels) < all {
        figure.say(format!(
            "An even sample of {} of the {} mixtures is shown.",
            thousands(rows(&levels)),
            thousands(all)
        ));
    }
    if total == 1 && !options.groups.is_empty() {
        figure.remark("groups_unused", "`groups` picks levels of the sources, and this study has only one.".into());
    }
    if levels.len() < total {
        let text = format!("{} of the sources' {} levels are shown.", levels.len(), thousands(total));
        figure.say(&text);
        figure.remark("groups_left_out", format!("{text} `groups` picks others."));
    }
    Ok(figure)
}

fn axes(study: &Study, options: &FigureOptions, levels: &[Level]) -> Result<Vec<Direction>> {
    let mut tracers = selection::pick("tracers", "tracer", &options.tracers, &study.tracers)?;
    if options.tracers.is_empty() {
        // Journals draw carbon across.
        tracers.sort_short_by_key(|&j| !tracer_name(&study.tracers[j]).starts_with("δ¹³C"));
    }
    if tracers.len() <= MOST_PAIRED {
        return Ok(tracers.into_iter().map(|j| Direction::tracer(study, j, options)).collect());
    }
    if !options.tracers.is_empty() {
        let remedy = format!("Name at most {MOST_PAIRED}, or none for the leading components of all.");
        return Err(Error::input("tracers", format!("{} tracers have too many pairs", tracers.len()), remedy));
    }
    Ok(directions::components(study, levels, &thinned(study.mixtures.len(), MOST_MIXTURES).collect::<Vec<_>>()))
}
