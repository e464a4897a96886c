//! What the log density asks of each part: reverse-mode differentiation by hand, for four chains at once.

use std::marker::PhantomData;

use fearless_simd::prelude::*;
pub use isomix_mcmc::Need;

use super::coordinates::Coordinates;
use super::slots::Slots;
use super::{Model, Parameter};
use crate::lanes::{Lanes, splat};
use crate::random::Random;

/// One part's transform from the unconstrained coordinates `x` to the likelihood's `inputs`, with its prior. The
/// `adjoints` are the derivatives of the log density by the inputs. The defaults are those of a part that has no
/// coordinates.
pub(crate) trait Pass<'m, S: Simd> {
    /// Also writes the inputs that never change.
    fn new(simd: S, model: &'m Model, layout: (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self;

    /// Writes its inputs. Returns its log prior with the log Jacobian, if a value is needed.
    #[inline(always)]
    fn forward(&mut self, simd: S, _x: &[Lanes<S>], _slots: &Slots, _inputs: &mut [Lanes<S>], _need: Need) -> Lanes<S> {
        splat(simd, 0.0)
    }

    /// Writes the gradient by its coordinates, the prior's included, and adds to the adjoints of the inputs that
    /// [`Self::forward`] read.
    #[inline(always)]
    fn backward(
        &mut self,
        _simd: S,
        _x: &[Lanes<S>],
        _slots: &Slots,
        (_inputs, _adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        _gradient: &mut [Lanes<S>],
    ) {
    }

    /// After [`Self::forward`], writes the `values` of its `parameters` in the user's units.
    #[inline(always)]
    fn constrain(&self, _slots: &Slots, _inputs: &[Lanes<S>], _parameters: &[Parameter], _values: &mut [Lanes<S>]) {}

    /// Centres its coordinates on the first of `points` and rewrites all of them, if that would help. Returns whether
    /// it did.
    fn recentre(&mut self, _points: &mut [Vec<f64>]) -> bool {
        false
    }

    /// Gives each chain a draw of what is cut, or with no random numbers its measured value.
    fn impute(&mut self, _slots: &Slots, _random: Option<&mut Random>) {}

    /// Writes its inputs for the imputation of one `chain` in all chains, or for each chain's own.
    fn condition(&mut self, _simd: S, _chain: Option<usize>, _inputs: &mut [Lanes<S>]) {}

    /// Appends the derivatives by each of its cut parameters, in standardised units.
    fn push_cut_gradient(&mut self, _simd: S, _adjoints: &[Lanes<S>], _gradient: &mut Vec<Lanes<S>>) {}
}

/// The pass of a part that has no coordinates.
#[derive(Clone)]
pub(crate) struct Constant<'m, S>(PhantomData<(&'m (), S)>);

impl<'m, S: Simd> Pass<'m, S> for Constant<'m, S> {
    fn new(_: S, _: &'m Model, _: (&Coordinates, &Slots), _: &mut [Lanes<S>]) -> Self {
        Self(PhantomData)
    }
}

/// Copies the imputation of one `chain` to all lanes of `values`, or each chain's own.
pub(super) fn spread_imputation<S: Simd>(chain: Option<usize>, imputed: &[Lanes<S>], values: &mut [Lanes<S>]) {
    for (value, &drawn) in values.iter_mut().zip(imputed) {
        *value = chain.map_or(drawn, |chain| splat(drawn.simd, drawn[chain]));
    }
}
