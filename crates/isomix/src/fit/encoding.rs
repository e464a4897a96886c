//! Draws as bytes: column after column, as in a saved fit.

use std::io::{self, Read, Write};

use isomix_mcmc::Draws;

/// How one part's draws are laid out.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    /// The number of draws in all chains.
    pub draws: usize,
    /// The columns of parameters.
    pub columns: usize,
    /// The column of each of the model's parameters. None is given twice.
    pub order: Vec<usize>,
}

impl Layout {
    /// That which [`write_draws`] gives.
    pub fn of(draws: &Draws) -> Self {
        Self { draws: draws.len(), columns: draws.parameters.len(), order: (0..draws.parameters.len()).collect() }
    }

    /// The bytes of all columns.
    pub fn bytes(&self) -> u64 {
        encoded_bytes(self.draws, self.columns)
    }

    /// Reads exactly [`Self::bytes`].
    pub fn read(&self, from: &mut impl Read) -> io::Result<Draws> {
        let (count, buffer) = (self.draws, &mut Vec::new());
        let columns = (0..self.columns).map(|_| column(from, count, buffer, f64::from_le_bytes));
        let mut columns = columns.collect::<io::Result<Vec<_>>>()?;
        Ok(Draws {
            parameters: self.order.iter().map(|&index| std::mem::take(&mut columns[index])).collect(),
            log_density: column(from, count, buffer, f64::from_le_bytes)?,
            energy: column(from, count, buffer, f64::from_le_bytes)?,
            steps: column(from, count, buffer, u32::from_le_bytes)?,
            diverging: column(from, count, buffer, |[byte]| byte != 0)?,
        })
    }
}

/// The bytes of so many draws of so many parameters. They take as much in memory.
pub(crate) fn encoded_bytes(draws: usize, parameters: usize) -> u64 {
    (draws as u64).saturating_mul(8 * (parameters as u64 + 2) + 5)
}

/// Writes a column at a time, so that large draws are not in memory twice.
pub(crate) fn write_draws(draws: &Draws, out: &mut dyn Write) -> io::Result<()> {
    let mut put = |bytes: Vec<u8>| out.write_all(&bytes);
    for column in draws.parameters.iter().chain([&draws.log_density, &draws.energy]) {
        put(column.iter().flat_map(|value| value.to_le_bytes()).collect())?;
    }
    put(draws.steps.iter().flat_map(|steps| steps.to_le_bytes()).collect())?;
    put(draws.diverging.iter().map(|&diverging| u8::from(diverging)).collect())
}

fn column<const N: usize, T>(
    from: &mut impl Read,
    count: usize,
    buffer: &mut Vec<u8>,
    convert: impl Fn([u8; N]) -> T,
) -> io::Result<Vec<T>> {
    buffer.resize(count * N, 0);
    from.read_exact(buffer)?;
    Ok(buffer.as_chunks().0.iter().map(|&bytes| convert(bytes)).collect())
}
