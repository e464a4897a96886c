//! Collects the chains' positions as draws of named parameters.

use fearless_simd::prelude::*;

use super::chains::Chains;
use crate::fit::Draws;
use crate::lanes::{CHAINS, Lanes, Mask, zeros};

pub struct Recorder<S: Simd> {
    /// Only the first `filled` draws of each chain are set.
    pub draws: Draws,
    pub filled: usize,
    values: Vec<Lanes<S>>,
}

impl<S: Simd> Recorder<S> {
    pub fn new(simd: S, parameters: usize) -> Self {
        let draws = Draws { parameters: vec![Vec::new(); parameters], ..Draws::default() };
        Self { draws, filled: 0, values: zeros(simd, parameters) }
    }

    /// Keeps every `stride`th draw, and makes room for `length` draws in each chain.
    pub fn resize(&mut self, stride: usize, length: usize) {
        fn resize<T: Copy + Default>(column: &mut Vec<T>, filled: usize, stride: usize, length: usize) {
            let (old, mut new) = (column.len() / CHAINS, vec![T::default(); CHAINS * length]);
            for (chain, new) in new.chunks_mut(length).enumerate() {
                let kept = column[chain * old..][..filled].iter().skip(stride - 1).step_by(stride);
                new.iter_mut().zip(kept).for_each(|(new, &old)| *new = old);
            }
            *column = new;
        }
        let draws = &mut self.draws;
        for column in draws.parameters.iter_mut().chain([&mut draws.log_density, &mut draws.energy]) {
            resize(column, self.filled, stride, length);
        }
        resize(&mut draws.steps, self.filled, stride, length);
        resize(&mut draws.diverging, self.filled, stride, length);
        self.filled /= stride;
    }

    /// Adds the current position of each chain, with how the chain got there.
    #[inline]
    pub fn push(&mut self, chains: &mut Chains<'_, S>, energy: Lanes<S>, steps: usize, diverged: Mask<S>) {
        chains.density.parameters(chains.density.simd, &chains.current.x, &mut self.values, &mut chains.random);
        let (length, draws) = (self.draws.chain_length(), &mut self.draws);
        let columns = draws.parameters.iter_mut().zip(&self.values);
        for (column, value) in
            columns.chain([(&mut draws.log_density, &chains.current.value), (&mut draws.energy, &energy)])
        {
            (0..CHAINS).for_each(|chain| column[chain * length + self.filled] = value[chain]);
        }
        let diverged = diverged.to_bitmask();
        for chain in 0..CHAINS {
            draws.steps[chain * length + self.filled] = steps as u32;
            draws.diverging[chain * length + self.filled] = diverged >> chain & 1 == 1;
        }
        self.filled += 1;
    }
}
