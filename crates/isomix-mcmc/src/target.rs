//! What the sampler knows of a posterior.

use fearless_simd::Simd;

use crate::lanes::Lanes;
use crate::random::Random;
use crate::walls::Walls;

/// What an evaluation is to give.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Only a gradient, which may be approximate: inside a trajectory any function of the position will do.
    Gradient,
    /// An approximate log density too. Unless [`Target::is_approximate`], it may lack a constant.
    Approximate,
    /// The exact log density and gradient.
    Exact,
}

impl Need {
    /// Whether the log density is wanted. It often costs logarithms that the gradient does not.
    #[inline(always)]
    pub fn has_value(self) -> bool {
        self != Self::Gradient
    }
}

/// What the coordinates are like.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The number of coordinates. They should be scaled so that no posterior SD is much above 1.
    pub size: usize,
    /// The first so many get a dense metric, and the rest a diagonal one.
    pub dense: usize,
    /// The number of values that [`Target::parameters`] writes.
    pub parameters: usize,
    /// The walls of [`Target::proportions`].
    pub walls: Walls,
    /// Coordinates that the search for modes holds at these values, because the joint density peaks far from their
    /// posterior. The scale of a hierarchical term is one.
    pub held: Vec<(usize, f64)>,
    /// Coordinates that the data determine most, and that reach the same maximum from most starts. Some starts hold
    /// them while the others adjust, which leads to other maxima.
    pub leading: Vec<usize>,
    /// Whether starts of that kind are worth making even when there is no sign of a second maximum.
    pub expects_modes: bool,
    /// Logarithms whose long lower tail a [`Move`](crate::Move) explores. Trajectories are not tuned to that tail.
    pub long_tailed: Vec<usize>,
    /// By coordinate, how many times fewer effective draws than [`Stop::ess`](crate::Stop::ess) are enough.
    pub ess_ratios: Vec<f64>,
    /// Whether the curvature at a maximum describes the posterior around it.
    pub has_laplace_approximation: bool,
    /// For a cut posterior, the number of values that [`Target::cut_scores`] writes.
    pub cut: Option<usize>,
}

impl Layout {
    /// So many unconstrained coordinates, which are also the parameters, with a dense metric.
    pub fn new(size: usize) -> Self {
        Self {
            size,
            dense: size,
            parameters: size,
            walls: Walls::default(),
            held: Vec::new(),
            leading: Vec::new(),
            expects_modes: false,
            long_tailed: Vec::new(),
            ess_ratios: vec![1.0; size],
            has_laplace_approximation: true,
            cut: None,
        }
    }
}

/// Does two pieces of work, on two threads if it can.
pub type Join = fn(&mut (dyn FnMut() + Send), &mut (dyn FnMut() + Send));

/// A log density with its gradient, for four chains at once. Only the first two methods are required.
pub trait Target<S: Simd>: Send {
    /// What the coordinates are like. It never changes.
    fn layout(&self) -> Layout;

    /// Writes the gradient at `x`, and returns the log density if it is needed. Neither knows of the walls.
    /// A value that is not finite is a rejection.
    fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], need: Need) -> Lanes<S>;

    /// Rough nanoseconds for one evaluation. Work is counted in these, so that no clock decides a result.
    fn cost(&self, _need: Need) -> f64 {
        100.0
    }

    /// Writes what is recorded of the point `x`.
    fn parameters(&mut self, x: &[Lanes<S>], values: &mut [Lanes<S>], _random: &mut Random) {
        values.copy_from_slice(x);
    }

    /// The point on a simplex, or on each of several, that the walls confine, at the last point evaluated.
    fn proportions(&self) -> &[Lanes<S>] {
        &[]
    }

    /// Turns `x`, which is drawn from Normal(0, ½²), into a start for the search within the walls. A start that is
    /// `extreme` should lie farther out.
    fn initialise(&self, _x: &mut [Lanes<S>], _extreme: bool, _random: &mut Random) {}

    /// Tells when a search for modes begins and ends, for what must be held and has no coordinate.
    fn set_searching(&mut self, _searching: bool) {}

    /// Changes to coordinates that suit the first of these `modes`, and rewrites all of them. Returns whether
    /// anything changed. It is called once, and the first `rivals` of them have comparable mass.
    fn reparameterise(&mut self, _modes: &mut [Vec<f64>], _rivals: usize) -> bool {
        false
    }

    /// Goes back to the first coordinates.
    fn reset(&mut self) {}

    /// Whether an evaluation that is not [`Need::Exact`] differs from one that is, by more than a constant.
    fn is_approximate(&self) -> bool {
        false
    }

    /// Makes the approximation closer. Enough calls must make it exact.
    fn refine(&mut self) {}

    /// A copy in the same coordinates, with the means to use both at once. A long run then samples half its draws on each.
    fn fork<'a>(&self) -> Option<(Box<dyn Target<S> + 'a>, Join)>
    where
        Self: 'a,
    {
        None
    }

    /// For a cut posterior: conditions each chain on a new draw from the first stage, or with `None` on its centre.
    fn draw_cut(&mut self, _random: Option<&mut Random>) {}

    /// Writes a vector whose change over such a draw is about how far the posterior then moves from `x`. Returns `false`
    /// if it knows of none.
    fn cut_offset(&mut self, _x: &[Lanes<S>], _offset: &mut [Lanes<S>]) -> bool {
        false
    }

    /// Conditions all chains on the last such draw of one `chain`, or with `None` each on its own again.
    fn share_cut(&mut self, _chain: Option<usize>) {}

    /// Writes the derivatives of the log density by the first stage's parameters at `x`. `scratch` is as long as `x`.
    fn cut_scores(&mut self, _x: &[Lanes<S>], _scratch: &mut [Lanes<S>], _scores: &mut [Lanes<S>]) {}

    /// Appends the quantities at `x` whose drift shows that a cut posterior's inner chains are too short.
    fn monitored(&mut self, x: &[Lanes<S>], values: &mut Vec<Lanes<S>>) {
        values.extend_from_slice(x);
    }
}

/// A target with a count of the work done on it.
pub struct Metered<'t, S: Simd> {
    pub target: &'t mut dyn Target<S>,
    pub evaluations: usize,
    /// In rough nanoseconds.
    pub work: f64,
}

impl<S: Simd> Metered<'_, S> {
    #[inline(always)]
    pub fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        (self.evaluations, self.work) = (self.evaluations + 1, self.work + self.target.cost(need));
        self.target.evaluate(simd, x, gradient, need)
    }
}
