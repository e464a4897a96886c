//! Numerical kernels that several parts share. They know nothing of mixing.

pub mod covariance;
pub mod gaussian;
pub mod matrices;
pub mod positive;
mod products;

/// Repeats an expression for the usual numbers of sources, so that its loops unroll and its arrays
/// of `CAPACITY` values stay in registers. Development builds, and the x86-64 processors without AVX2,
/// keep to one small number: the rest would only cost compile time.
macro_rules! with_sources {
    ($count:expr, ($capacity:ident, $sources:ident) => $body:expr) => {
        if const { cfg!(debug_assertions) || (cfg!(target_arch = "x86_64") && S::f64s::LEN < 4) } {
            with_sources!(@each $count, $capacity, $sources, $body, [3 => 3, _ => crate::base::limits::MAX_SOURCES])
        } else {
            with_sources!(@each $count, $capacity, $sources, $body, [2 => 2, 3 => 3, 4 => 4, 5 => 5, 6 => 6, 7 => 7,
                8..=16 => 16, _ => crate::base::limits::MAX_SOURCES])
        }
    };
    (@each $count:expr, $capacity:ident, $sources:ident, $body:expr, [$($pattern:pat => $size:expr),+]) => {{
        let count: usize = $count;
        match count {
            $($pattern => {
                const $capacity: usize = $size;
                let $sources = if $capacity < 16 { $capacity } else { count };
                $body
            })+
        }
    }};
}
pub(crate) use with_sources;
