//! The named parameters that a fit keeps. Each belongs to a block, which one part of the model defines.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Model, Values};

/// A parameter's indices within its block, padded with zeros.
pub(super) type Index = [usize; 3];

/// An array of parameters with one name, such as `xi`.
pub struct Block {
    /// The name, which no other block has.
    pub name: &'static str,
    /// Whether the table of parameters lists each one as it is, by its tracers.
    pub(crate) is_tabulated: bool,
    /// The names of a parameter's indices.
    pub(super) labels: fn(&Model, Index) -> Vec<String>,
    /// Whether the stopping rule watches a parameter, as it does the shares.
    pub(super) is_watched: fn(&Model, Index) -> bool,
    pub(super) get: fn(&Values, Index) -> f64,
    pub(super) set: fn(&mut Values, Index, f64),
}

/// One number of the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// Its block.
    pub block: &'static Block,
    /// Its indices into the study's and the design's lists, as its block documents them, and then zeros.
    pub index: [usize; 3],
}

impl Block {
    /// The parameter with these indices.
    pub fn at<const N: usize>(&'static self, index: [usize; N]) -> Parameter {
        const { assert!(N <= 3) };
        Parameter { block: self, index: std::array::from_fn(|i| index.get(i).copied().unwrap_or(0)) }
    }
}

impl PartialEq for Block {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Block {}

impl Hash for Block {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Parameter {
    /// Whether the stopping rule watches it.
    pub fn is_watched(self, model: &Model) -> bool {
        (self.block.is_watched)(model, self.index)
    }

    /// The names of its indices.
    pub fn labels(self, model: &Model) -> Vec<String> {
        (self.block.labels)(model, self.index)
    }

    /// Its name, such as `xi[d13C]`.
    pub fn name(self, model: &Model) -> String {
        format!("{}[{}]", self.block.name, self.labels(model).join(","))
    }
}

impl Values {
    /// The value of one parameter.
    pub fn get(&self, parameter: Parameter) -> f64 {
        (parameter.block.get)(self, parameter.index)
    }

    /// Sets one parameter. A correlation must be set after its two SDs.
    pub fn set(&mut self, parameter: Parameter, value: f64) {
        (parameter.block.set)(self, parameter.index, value);
    }
}
