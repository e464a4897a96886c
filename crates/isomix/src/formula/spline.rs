//! A penalised cubic spline as a mixed model (Wahba 1990; Wood 2017, section 5.8).
//!
//! The penalty `∫ f''²` leaves a line free, or in a cycle a constant. What remains is written in functions whose
//! coefficients the penalty makes independent with one variance τ². They are rotated to be nearly orthogonal over the
//! mixtures, the smoothest first, and scaled so that τ is the typical distance of the curve from what is left free.
//!
//! Saved fits hold coefficients of these functions, so they must not change.

use crate::base::sorting::SortShort;
use nalgebra::{DMatrix, DVector};

/// Without a number of knots, there is one for each distinct value up to the first of these, and with very many
/// values the root of their number, up to the second.
const USUAL_KNOTS: (usize, usize) = (10, 20);

/// Places that are closer than this, over the range or the period, are one.
const SAME_PLACE: f64 = 1e-9;

/// A function with less than this share of the largest one's prior variance comes of knots that nearly coincide.
const LEAST_VARIANCE: f64 = 1e-9;

/// The functions that a curve adds to a line, or to a constant.
#[derive(Debug, Clone)]
pub(super) struct Spline {
    origin: f64,
    /// The period, or else the range of the values.
    unit: f64,
    pub is_cyclic: bool,
    knots: Vec<f64>,
    /// A column for each function, with the weight of each of [`Self::features`].
    weights: DMatrix<f64>,
}

impl Spline {
    /// The spline for values with their counts. `None` if they lie in fewer than three places.
    ///
    /// Each function of a cycle has mean zero over the values. Otherwise it is zero at `centre`.
    pub fn new(values: &[(f64, f64)], centre: f64, period: Option<f64>, knots: Option<usize>) -> Option<Self> {
        let (min, max) = values.iter().fold((f64::MAX, f64::MIN), |(a, b), &(value, _)| (a.min(value), b.max(value)));
        let (unit, is_cyclic) = (period.unwrap_or(max - min), period.is_some());
        let mut spline = Self { origin: min, unit, is_cyclic, knots: Vec::new(), weights: DMatrix::zeros(0, 0) };
        let places = spline.places(values);
        if places.len() < 3 {
            return None;
        }
        let count = knots.unwrap_or(places.len().isqrt().clamp(USUAL_KNOTS.0, USUAL_KNOTS.1)).min(places.len());
        let rank = |knot: usize| (knot * (places.len() - 1) + (count - 1) / 2) / (count - 1);
        spline.knots = (0..count).map(|knot| places[rank(knot)].0).collect();
        spline.weights = spline.independent_functions()?;
        spline.fit_to(&places);
        if !is_cyclic {
            let at_centre = spline.at(centre);
            spline.weights.row_mut(count).iter_mut().zip(at_centre).for_each(|(constant, value)| *constant -= value);
        }
        Some(spline)
    }

    /// The number of functions.
    pub fn width(&self) -> usize {
        self.weights.ncols()
    }

    pub fn knots(&self) -> usize {
        self.knots.len()
    }

    /// The value of each function. Beyond the last knots they go on in straight lines, or round again.
    pub fn at(&self, value: f64) -> Vec<f64> {
        self.weights.tr_mul(&self.features(self.place(value))).data.into()
    }

    fn place(&self, value: f64) -> f64 {
        let place = (value - self.origin) / self.unit;
        if self.is_cyclic { place - (place + SAME_PLACE).floor() } else { place }
    }

    /// The distinct places in order, each with its count.
    fn places(&self, values: &[(f64, f64)]) -> Vec<(f64, f64)> {
        let mut all: Vec<(f64, f64)> = values.iter().map(|&(value, count)| (self.place(value), count)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let merged = |same: &[(f64, f64)]| (same[0].0, same.iter().map(|(_, count)| count).sum());
        all.chunk_by(|a, b| b.0 - a.0 < SAME_PLACE).map(merged).collect()
    }

    /// The penalty's kernel at each knot, and then the functions that it leaves free.
    fn features(&self, place: f64) -> DVector<f64> {
        // |d|³, or in a cycle the fourth Bernoulli polynomial, each up to a factor and a constant.
        let kernel = |distance: f64| match self.is_cyclic {
            true => -(distance * (1.0 - distance)).powi(2),
            false => distance * distance * distance,
        };
        let kernels = self.knots.iter().map(|knot| kernel((place - knot).abs()));
        DVector::from_vec(kernels.chain([1.0]).chain((!self.is_cyclic).then_some(place)).collect())
    }

    /// A row of features for each place.
    fn table(&self, places: impl Iterator<Item = f64>) -> DMatrix<f64> {
        DMatrix::from_columns(&places.map(|place| self.features(place)).collect::<Vec<_>>()).transpose()
    }

    /// Weights that make the penalty the sum of the squared coefficients: `V Λ^(−1/2)`, where `V Λ Vᵀ` is the kernel
    /// between the knots, with the free functions projected out.
    fn independent_functions(&self) -> Option<DMatrix<f64>> {
        let (count, table) = (self.knots(), self.table(self.knots.iter().copied()));
        let free = table.columns_range(count..).into_owned().qr().q();
        let projection = DMatrix::identity(count, count) - &free * free.transpose();
        let eigen = (&projection * table.columns_range(..count) * &projection).symmetric_eigen();
        let least =
            (LEAST_VARIANCE * eigen.eigenvalues.max()).max(100.0 * f64::EPSILON * table.columns_range(..count).amax());
        let kept = (0..count).filter(|&index| eigen.eigenvalues[index] > least);
        let columns: Vec<DVector<f64>> = kept
            .map(|index| &projection * eigen.eigenvectors.column(index) / eigen.eigenvalues[index].sqrt())
            .collect();
        (!columns.is_empty()).then(|| DMatrix::from_columns(&columns).resize_vertically(table.ncols(), 0.0))
    }

    /// Takes the free functions' least-squares fit off each function, then rotates and scales them.
    fn fit_to(&mut self, places: &[(f64, f64)]) {
        let (count, total) = (self.knots(), places.iter().map(|(_, count)| count).sum::<f64>());
        let mut table = self.table(places.iter().map(|&(place, _)| place));
        table.row_iter_mut().zip(places).for_each(|(mut row, (_, count))| row *= (count / total).sqrt());
        let (free, triangle) = table.columns_range(count..).into_owned().qr().unpack();
        let fit = triangle.solve_upper_triangular(&free.tr_mul(&(&table * &self.weights)));
        self.weights.rows_range_mut(count..).copy_from(&-fit.expect("a line is fitted to three places or more"));
        let mut values = table * &self.weights;
        self.weights /= values.norm();
        // Evenly spaced values in a cycle have pairs of equal variances, whose rotation would hang on rounding.
        values.row_iter_mut().zip(places).for_each(|(mut row, (place, _))| row *= 1.0 + 0.1 * place);
        let eigen = values.tr_mul(&values).symmetric_eigen();
        let mut order: Vec<usize> = (0..self.width()).collect();
        order.sort_short_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        self.weights *= eigen.eigenvectors.select_columns(&order);
        // So would each sign, were it not set by a sum that no symmetry makes zero.
        for mut function in self.weights.column_iter_mut() {
            let sum: f64 = function.iter().take(count).zip(1..).map(|(weight, rank)| weight / f64::from(rank)).sum();
            function *= sum.signum();
        }
    }
}
