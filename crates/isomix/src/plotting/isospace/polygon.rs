//! The outline of everything that sources can make in two tracers.

use crate::plotting::figure::{evenly, extent};

/// The steps along a curved outline.
const STEPS: usize = 160;

/// The corners of the convex hull, anticlockwise.
pub(super) fn hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let side = |points: &mut dyn Iterator<Item = &[f64; 2]>| {
        let mut corners: Vec<[f64; 2]> = Vec::new();
        for &[x, y] in points {
            while matches!(corners[..], [.., a, b] if (b[0] - a[0]) * (y - a[1]) <= (b[1] - a[1]) * (x - a[0])) {
                corners.pop();
            }
            corners.push([x, y]);
        }
        corners.pop();
        corners
    };
    [side(&mut points.iter()), side(&mut points.iter().rev())].concat()
}

/// Whether a point is within an outline, which a ray from it then crosses an odd number of times.
pub(super) fn holds(corners: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let crossed =
        edges.filter(|(a, b)| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
    crossed.count() % 2 == 1
}

/// The outline when sources at `means` hold the two tracers in these `concentrations`.
///
/// The diets that give one value of the first tracer form a polytope whose corners each mix two sources, and
/// the second tracer, a ratio of linear functions, is least and greatest at corners. So the outline is the
/// envelope of the curves between pairs of sources.
pub(super) fn curved(means: &[[f64; 2]], concentrations: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut corners: Vec<f64> = means.iter().map(|mean| mean[0]).collect();
    corners.sort_by(f64::total_cmp);
    // Curves are steepest at their ends, so the steps crowd towards each source.
    let between = |pair: &[f64]| {
        let (from, to) = (pair[0], pair[1]);
        let eased = evenly(0.0, 1.0, (STEPS / means.len()).max(12)).map(|t| t * t * (3.0 - 2.0 * t));
        eased.map(move |t| if t == 1.0 { to } else { (from + t * (to - from)).min(to) })
    };
    let range = |x: f64| {
        let pairs = (0..means.len()).flat_map(|a| (0..means.len()).map(move |b| (a, b)));
        extent(pairs.filter(|&(a, b)| means[a][0] <= x && x <= means[b][0]).map(|(a, b)| {
            let first = if x == means[a][0] { 0.0 } else { (x - means[a][0]) / (means[b][0] - means[a][0]) };
            // The second tracer's weights are the first's, times the ratio of the concentrations.
            let weight = |k: usize, first: f64| first * concentrations[k][1] / concentrations[k][0];
            let second = weight(b, first) / (weight(a, 1.0 - first) + weight(b, first));
            means[a][1] + second * (means[b][1] - means[a][1])
        }))
    };
    let ranges: Vec<(f64, (f64, f64))> = corners.windows(2).flat_map(between).map(|x| (x, range(x))).collect();
    let lower = ranges.iter().map(|&(x, (low, _))| [x, low]);
    let mut outline: Vec<[f64; 2]> = lower.chain(ranges.iter().rev().map(|&(x, (_, high))| [x, high])).collect();
    outline.dedup();
    outline
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_hull_leaves_out_inner_points() {
        let points = vec![[0.0, 0.0], [1.0, 1.0], [4.0, 0.0], [2.0, 0.0], [0.0, 4.0]];
        assert_eq!(hull(points), [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]);
    }

    #[test]
    fn a_curved_outline_holds_every_diet_and_little_else() {
        let means = [[-28.0, 3.0], [-12.0, 5.0], [-18.0, 14.0], [-20.0, 7.0]];
        let concentrations = [[0.45, 0.01], [0.4, 0.1], [0.5, 0.12], [0.3, 0.02]];
        let outline = curved(&means, &concentrations);
        let range_at = |x: f64| {
            let crossing = outline.windows(2).filter(|edge| (edge[0][0] < x) != (edge[1][0] < x));
            extent(crossing.map(|e| e[0][1] + (x - e[0][0]) / (e[1][0] - e[0][0]) * (e[1][1] - e[0][1])))
        };
        let (mut random, mut gaps) = (Random::new(1, 0), [f64::INFINITY; 2]);
        for _ in 0..5000 {
            let diet = random.dirichlet(&[0.3; 4]);
            let amount = |k: usize, j: usize| diet[k] * concentrations[k][j];
            let [x, y] = [0, 1].map(|j| {
                (0..4).map(|k| amount(k, j) * means[k][j]).sum::<f64>() / (0..4).map(|k| amount(k, j)).sum::<f64>()
            });
            let (low, high) = range_at(x);
            assert!(low - 0.03 < y && y < high + 0.03, "{y} is outside {low} to {high} at {x}");
            if (-24.0..-22.0).contains(&x) {
                gaps = [gaps[0].min(y - low), gaps[1].min(high - y)];
            }
        }
        assert!(gaps[0] < 0.05 && gaps[1] < 0.05, "{gaps:?}");
    }
}
