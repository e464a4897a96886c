//! Every number that sets the sampler's policy, with its reason. Work is in the rough nanoseconds of
//! [`Target::cost`](crate::Target::cost), and log densities are in nats.

// When to stop

/// The largest R-hat that counts as converged (Vehtari and others 2021).
pub const RHAT_LIMIT: f64 = 1.01;

/// The fraction of trajectories that may diverge. It is a tenth of the mass beyond one end of a 95% interval.
pub const TOLERATED_DIVERGENCES: f64 = 0.0025;

/// The cap on the work for each effective draw that is asked for: a minute for a thousand.
pub const WORK_PER_DRAW: f64 = 6e7;

/// A costly target's cap is the work of this many iterations of this many steps, so that size alone fails no run.
pub const LEAST_ALLOWANCE: (f64, f64) = (20.0, 50.0);

/// A cheap target gives up after this many iterations for each effective draw, when R-hat has had ample time to fall.
pub const ITERATIONS_PER_DRAW: f64 = 200.0;

/// A run ends early when it seems to need this many times its cap. An ESS is seldom off by so much.
pub const HOPELESS: f64 = 8.0;

/// The parts of the cap that a warm-up may take, and within which a run may begin again and still finish.
pub const WARM_UP_SHARE: f64 = 0.25;
pub const RESTART_SHARE: f64 = 0.4;

/// Each retuning discards the draws before it. If two do not help, a third seldom does.
pub const MOST_RETUNES: usize = 2;

/// Chains that need this many times the iterations that warm-up foresaw have met something that it did not.
pub const SLOW: f64 = 30.0;

/// Work that vanishes beside starting a program. It is spent on further draws, which steady the quantiles.
pub const FREE_WORK: f64 = 8e5;

/// Work that nobody waits for. A run that needs more is checked early and often, and has two branches.
pub const BRIEF_WORK: f64 = 1e8;

/// A second of work. A costly run's rounds grow less beyond it, and a run whose search has failed gets no more.
pub const NOTICEABLE_WORK: f64 = 1e9;

/// The first check comes between these multiples of the iterations that warm-up foresaw, which is how far it is off.
pub const FIRST_ROUND: (f64, f64) = (0.4, 1.6);

/// A round aims for this multiple of the iterations that seem needed, so that it is usually the last.
pub const ROUND_MARGIN: f64 = 1.15;

/// The least factor by which a round lengthens the chains, which pays for the check, and the most for a costly and a
/// cheap run, which limit the waste when the ESS was too gloomy.
pub const ROUND_GROWTH: (f64, f64, f64) = (1.2, 1.4, 2.0);

/// Draws are thinned to about this many for each effective one, by at most the second. More add memory and no accuracy.
pub const THINNING: (f64, usize) = (4.0, 16);

/// Beyond about this many numbers, 160 MB, draws are thinned instead of adding up.
pub const MOST_VALUES: usize = 20_000_000;

/// The watcher hears from the sampler after this much work, so that cancelling feels immediate.
pub const REPORT_WORK: f64 = 5e6;

// Trajectories

/// An error in the energy beyond this is a divergence, as in Stan.
pub const DIVERGENT_ERROR: f64 = 1000.0;

/// The fraction of trajectories with much smaller steps, which alone can enter and leave a region of high curvature:
/// at first, and once divergences have shown that there is one.
pub const SMALL_STEP_FRACTION: (f64, f64) = (0.06, 0.3);

/// Other step sizes lie between these multiples of the tuned one, so that no resonance of the integrator can be hit.
pub const STEP_JITTER: (f64, f64) = (0.85, 1.15);

/// The number of steps lies between this part of the tuned one and all of it, so that no period can be hit.
pub const SHORTEST_TRAJECTORY: f64 = 0.25;

/// With more coordinates than this, the sum of their energy errors limits the step before stability does, and the
/// three-stage integrator pays.
pub const MANY_COORDINATES: usize = 200;

/// A step that reflects more often than this for each wall is caught in a corner, and has diverged.
pub const MOST_REFLECTIONS: usize = 12;

/// The most steps in a trajectory, which is Stan's limit at a tree depth of 12.
pub const MOST_STEPS: f64 = 4096.0;

// Warm-up

/// The mean acceptance probability that the step size first aims for, as in Stan.
pub const TARGET_ACCEPTANCE: f64 = 0.8;

/// How many further rejections a divergence counts as, so that warm-up leaves few.
pub const DIVERGENCE_WEIGHT: f64 = 4.0;

/// What divides the step size after too many divergences. Two retunings more than halve it.
pub const STEP_REDUCTION: f64 = 1.5;

/// The effective draws that the last window must give when 1,000 are asked for. More would cost more than the
/// better metric saves.
pub const WARM_UP_DRAWS: f64 = 50.0;

/// The iterations of the first window, which finds a step size, of the second, and at least of the last. They can be
/// short because the curvature at the mode is already a fair metric.
pub const WINDOW_LENGTHS: (usize, f64, f64) = (16, 24.0, 40.0);

/// By what factor windows grow while their trajectories are too short to learn much, and afterwards.
pub const WINDOW_GROWTH: (f64, f64) = (1.2, 1.7);

/// A window tries trajectories this many times as long as the last one chose: if it saw longer ones do worse, and
/// otherwise at least and at most. A length can only be chosen once it has been tried.
pub const TRAJECTORY_GROWTH: (f64, f64, f64) = (1.3, 1.5, 3.0);

/// The longest trajectory within this factor of the best efficiency is chosen. The estimates are noisy, and blind to
/// what is slow but small.
pub const NEAR_TIE: f64 = 0.9;

/// The old metric counts as this many effective draws, and so many more for each dense coordinate, so that a short
/// window cannot make the new one singular.
pub const METRIC_PRIOR: (f64, f64) = (3.0, 0.25);

/// The last of this many windows has a few thousand iterations, after which a metric gains little.
pub const MOST_WINDOWS: usize = 10;

/// The number of lengths at which each trajectory is measured. Efficiency changes little within an eighth.
pub const CHECKPOINTS: usize = 8;

/// With fewer effective draws for each iteration, the chains do not meet within a window, and its estimate is void.
pub const STUCK: f64 = 0.02;

/// A long tail is ignored below this logarithm, where the quantity is under 1%.
pub const TAIL_FLOOR: f64 = -5.0;

/// How far an approximate gradient may be off, in the metric's units. That is about the error in the energy.
pub const GRADIENT_ERROR: f64 = 0.15;

// The search for modes

/// The pairs that L-BFGS remembers, as is usual.
pub const LBFGS_MEMORY: usize = 10;

/// It ends when its next step promises less log density than this, or after this many steps.
pub const LBFGS_TOLERANCE: f64 = 1e-6;
pub const LBFGS_STEPS: usize = 6000;

/// It also ends when this many steps have gained less than a nat: on a flat ridge any point will do.
pub const LBFGS_PATIENCE: usize = 200;

/// The steps in which the other coordinates adjust to the leading ones of a start.
pub const SETTLING_STEPS: usize = 60;

/// Every search has this many rounds of four starts. They miss a basin that holds a fifth of the starts once in 200.
pub const FIRST_ROUNDS: usize = 6;

/// It has half as many when an evaluation is more work than this, as the search would take as long as the sampling.
pub const COSTLY_EVALUATION: f64 = 20_000.0;

/// With signs of other maxima it goes on, to this many rounds or this much work. While the highest is in doubt it
/// goes on to the second pair.
pub const LONG_SEARCH: (usize, f64) = (24, 4e8);
pub const LONGEST_SEARCH: (usize, f64) = (128, 1e9);

/// Maxima whose log densities are this close may be the same one, as an approximate density is no more exact.
pub const SAME_HEIGHT: f64 = 0.3;

/// More heights than this are a sign of others.
pub const FEW_HEIGHTS: usize = 3;

/// Maxima this far apart in log density are a sign of others, far higher, that few starts lead to.
pub const RUGGED: f64 = 50.0;

/// The highest of such maxima is in doubt unless one start in this many ends within this many nats of it.
pub const CONFIRMATION: (usize, f64) = (6, 5.0);

/// If it stays in doubt, the search has failed unless this many starts came that near. A basin that so many found
/// would be missed by one search in 3,000, and a rarer one shows that there are basins that a search can miss.
pub const CONFIRMING_STARTS: usize = 8;

/// A maximum is an artefact when the approximate log density is off by more than this there.
pub const SPURIOUS: f64 = 2.0;

/// A mode whose approximate log mass is this far below the largest is ignored. That leaves a wide margin for the
/// error of the Laplace approximation.
pub const NEGLIGIBLE_MASS: f64 = 10.0;

/// Chains start in the modes within this of the largest log mass, so that R-hat shows it if they cannot cross.
pub const RIVAL_MASS: f64 = 3.0;

/// Each jump costs a product with every mode's covariance, so no more modes are kept.
pub const MOST_MODES: usize = 32;

/// No posterior SD is much above 1, so no precision is taken as less than this.
pub const LEAST_PRECISION: f64 = 0.25;

/// The precision that a held coordinate is given until draws show better. A small step is safe.
pub const HELD_PRECISION: f64 = 25.0;

/// The random directions for each chain that estimate the Hessian's diagonal. Warm-up refines it.
pub const HESSIAN_PROBES: usize = 12;

/// Chains start this many times as widely as a mode's Gaussian, as R-hat needs overdispersed starts.
pub const OVERDISPERSION: f64 = 2.0;

/// The iterations without jumps of chains that start in different modes. Until a chain has settled, a jump
/// compares two poor points, and could gather all the chains in one mode by chance.
pub const JUMP_DELAY: usize = 40;

/// A jump is tried for each this many steps of a trajectory, which keeps jumps to a small part of the work.
pub const STEPS_PER_JUMP: f64 = 5.0;

// Cut posteriors

/// The effective draws that one inner chain gives, about. They are nearly independent.
pub const NESTED_EFFICIENCY: f64 = 0.7;

/// The parts of the expected draws after which the inner chains are first tested. A large drift shows in few draws.
pub const TRIAL_ROUNDS: [f64; 2] = [1.0 / 16.0, 0.25];

/// Each half of an inner chain first lasts this many times the iterations for an effective draw, and at least so
/// many iterations. It starts at a typical point, so it need not be long.
pub const INNER_LENGTH: (f64, usize) = (0.4, 2);

/// Inner chains are doubled at most this often: when a monitored quantity drifts, and as a precaution when one may,
/// or the log density does.
pub const MOST_DOUBLINGS: usize = 7;
pub const PRECAUTIONARY_DOUBLINGS: usize = 4;

/// An inner chain begins with short trajectories, which take this part of the steps of a half and are at most so many.
/// Each lasts a quarter of the period of a coordinate that the metric suits, and so removes that one's lag, which a long
/// one only halves.
pub const SHORT_TRAJECTORIES: (f64, usize) = (0.2, 8);

/// The first half goes on until each chain's acceptance probabilities add up to this for each planned iteration, but
/// for at most so many more iterations. A chain that has not moved has forgotten nothing.
pub const INNER_ACCEPTANCE: (f64, usize) = (0.5, 24);

/// A chain whose log density rises by this much times the root of its dimension is likely still on its way. The first
/// half then goes on until the chain's acceptance probabilities add up to the second number.
pub const STILL_RISING: (f64, f64) = (2.0, 1.5);

/// One chain's smaller steps are made up for by at most this many times as many, since the other chains wait for it.
pub const MOST_STRETCH: f64 = 8.0;

/// The parts of the target's expected move that a chain tries after a new draw from the first stage. All of it is too
/// much when the posterior meets an edge.
pub const SHIFTS: [f64; 2] = [1.0, 0.5];

/// The most gradient steps that move a chain to suit that draw. Most need one or two.
pub const MOST_MOVES: usize = 30;

/// They are made again with the exact density if the approximate one is off by more than this where they end.
pub const MISLEADING: f64 = 10.0;

/// The most coordinates for which each such draw can get a metric of its own, whose cost is cubic.
pub const MOST_LAPLACE_COORDINATES: usize = 48;

/// Nor can it if warm-up, with a dense metric, needed more steps than this: a Gaussian needs about five. None then
/// describes the posterior, and a short chain from one would hardly move.
pub const MOST_LAPLACE_STEPS: f64 = 32.0;

/// If more than this fraction of the inner chains end in a divergence, they may lack a whole tail of a 95% interval.
pub const INNER_DIVERGENCES: f64 = 0.025;

/// A drift of fewer standard errors than this is taken for chance, as about a hundred quantities are tested.
pub const SIGNIFICANT_DRIFT: f64 = 4.0;

/// After the trial rounds, this many are reason enough for a precautionary doubling. A bias that fades slowly shows no
/// more, and about one sound fit in twenty does.
pub const SUSPECT_DRIFT: f64 = 3.2;

/// The drift in the log density that is tolerated, in Monte Carlo errors of its mean. Its excess is the mean square
/// of the chains' lag, which falls twice as fast as the lag does.
pub const DENSITY_DRIFT: f64 = 10.0;

/// A chain that has forgotten its start seldom changes its log density by this much times the root of its dimension,
/// which is the SD of that change in a Gaussian.
pub const LARGE_CHANGE: f64 = 8.0;

/// A drift in a mean or SD below this is tolerated, as it would not show in a proportion with three decimals.
pub const NEGLIGIBLE_DRIFT: f64 = 5e-4;
