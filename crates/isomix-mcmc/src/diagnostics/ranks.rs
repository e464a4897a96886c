//! Sorting draws, and replacing them by the normal scores of their ranks.

/// A value and where it stands among the split chains.
pub(super) type Placed = (f64, u32);

const DIGIT: u32 = 11;
const BUCKETS: usize = 1 << DIGIT;

/// Sorts `items`, which hold no NaN. Two radix passes order them by their place between the extremes,
/// to 22 bits, and only those that share a place are compared.
pub(super) fn sort(items: &mut [Placed], scratch: &mut Vec<Placed>) {
    let (low, high) = items.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &(value, _)| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    let scale = ((BUCKETS * BUCKETS - 1) as f64 / (high - low)).min(f64::MAX);
    // Adding 2^52 leaves the rounded place in the low bits, without a conversion.
    let place = |value: f64| ((value - low) * scale + (1u64 << 52) as f64).to_bits() as usize;
    let by_value = |a: &Placed, b: &Placed| a.0.total_cmp(&b.0);
    if !(high - low).is_finite() {
        return items.sort_unstable_by(by_value);
    }
    let (mut fine, mut coarse) = ([0u32; BUCKETS], [0u32; BUCKETS]);
    for &(value, _) in items.iter() {
        fine[place(value) % BUCKETS] += 1;
        coarse[(place(value) >> DIGIT) % BUCKETS] += 1;
    }
    scratch.resize(items.len(), (0.0, 0));
    distribute(items, scratch, &mut fine, place);
    distribute(scratch, items, &mut coarse, |value| place(value) >> DIGIT);
    for run in items.chunk_by_mut(|a, b| place(a.0) == place(b.0)).filter(|run| run.len() > 1) {
        run.sort_unstable_by(by_value);
    }
}

fn distribute(from: &[Placed], to: &mut [Placed], counts: &mut [u32; BUCKETS], digit: impl Fn(f64) -> usize) {
    let mut start = 0;
    for count in counts.iter_mut() {
        start += std::mem::replace(count, start);
    }
    for &item in from {
        let next = &mut counts[digit(item.0) % BUCKETS];
        to[*next as usize] = item;
        *next += 1;
    }
}

/// Writes the distances of `sorted` from `centre` in order. The farthest is always at one of the two
/// ends, so this is a merge and not a second sort.
pub(super) fn fold(sorted: &[Placed], centre: f64, folded: &mut Vec<Placed>) {
    // Each step of a merge waits for the one before, so several stretches of it run side by side.
    const STRETCHES: usize = 6;
    let (count, stretch) = (sorted.len(), sorted.len() / STRETCHES);
    folded.resize(count, (0.0, 0));
    let low_is_farther = |low: usize, high: usize| centre - sorted[low].0 > sorted[high].0 - centre;
    // Moves the farthest of `sorted[low..=low + slot]` to that slot.
    let mut step = |low: &mut usize, slot: usize| {
        let take_low = low_is_farther(*low, *low + slot);
        let (value, position) = sorted[std::hint::select_unpredictable(take_low, *low, *low + slot)];
        folded[slot] = ((value - centre).abs(), position);
        *low += usize::from(take_low);
    };
    let mut lows: [usize; STRETCHES] = std::array::from_fn(|index| {
        let nearest = (index + 1) * stretch;
        let (mut low, mut high) = (0, count - nearest);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if low_is_farther(middle, middle + nearest) { (middle + 1, high) } else { (low, middle) };
        }
        low
    });
    for offset in (0..stretch).rev() {
        lows.iter_mut().enumerate().for_each(|(index, low)| step(low, index * stretch + offset));
    }
    let mut low = 0;
    (STRETCHES * stretch..count).rev().for_each(|slot| step(&mut low, slot));
}

/// The normal score of each rank among a fixed number of draws.
#[derive(Debug, Clone)]
pub(super) struct Scores(Vec<f64>);

impl Scores {
    pub(super) fn new(draws: usize) -> Self {
        let mut scores = vec![0.0; draws];
        for rank in 0..draws / 2 {
            scores[rank] = score(rank as f64, draws);
            scores[draws - 1 - rank] = -scores[rank];
        }
        Self(scores)
    }

    /// Writes each sorted item's score at its position. Ties get the score of their mean rank.
    pub(super) fn assign(&self, sorted: &[Placed], scores: &mut [f64]) {
        let mut first = 0;
        for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
            let shared = match ties.len() % 2 {
                1 => self.0[first + ties.len() / 2],
                _ => score((first + ties.len() / 2) as f64 - 0.5, self.0.len()),
            };
            for &(_, position) in ties {
                scores[position as usize] = shared;
            }
            first += ties.len();
        }
    }
}

/// Blom's score for a rank counted from zero.
fn score(rank: f64, draws: usize) -> f64 {
    normal_quantile((rank + 0.625) / (draws as f64 + 0.25))
}

/// The standard normal quantile of a probability strictly between 0 and 1, to 16 digits (Wichura 1988,
/// algorithm AS 241).
pub fn normal_quantile(probability: f64) -> f64 {
    let ratio = |[above, below]: &[[f64; 8]; 2], x: f64| {
        let polynomial = |terms: &[f64; 8]| terms.iter().fold(0.0, |sum, term| sum * x + term);
        polynomial(above) / polynomial(below)
    };
    let offset = probability - 0.5;
    if offset.abs() <= 0.425 {
        return offset * ratio(&CENTRE, 0.180625 - offset * offset);
    }
    let depth = (-libm::log(probability.min(1.0 - probability))).sqrt();
    if depth <= 5.0 { ratio(&TAIL, depth - 1.6) } else { ratio(&FAR_TAIL, depth - 5.0) }.copysign(offset)
}

#[rustfmt::skip]
const CENTRE: [[f64; 8]; 2] = [
    [2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665],
    [5226.495278852546, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0],
];
#[rustfmt::skip]
const TAIL: [[f64; 8]; 2] = [
    [0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835],
    [1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0],
];
#[rustfmt::skip]
const FAR_TAIL: [[f64; 8]; 2] = [
    [2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103],
    [2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0],
];
