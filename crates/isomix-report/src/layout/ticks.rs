//! The ticks of an axis.

use isomix::plotting::{Axis, fixed};

use super::{SMALL, most};
use crate::text::Block;

/// A tick: how far along its axis it is, from 0 to 1, and its label.
pub type Tick = (f64, Block);

/// How far along `axis` a value is, from 0 to 1.
pub fn fraction(axis: &Axis, value: f64) -> f64 {
    (value - axis.min) / (axis.max - axis.min)
}

/// The ticks of a vertical axis of about `length`. Names are wrapped to `width`.
pub fn vertical(axis: &Axis, length: f64, width: f64) -> Vec<Tick> {
    named(axis, width).unwrap_or_else(|| round(axis, length, |_| 17.0))
}

/// The ticks of a horizontal axis. A label is left blank where it would touch the one before it, or stick
/// out by more than `overhang`.
pub fn horizontal(axis: &Axis, length: f64, overhang: f64) -> Vec<Tick> {
    let mut ticks = named(axis, f64::INFINITY).unwrap_or_else(|| round(axis, length, |widest| widest + 7.0));
    let mut taken = -overhang;
    for (fraction, label) in &mut ticks {
        let (centre, half) = (*fraction * length, label.width() / 2.0);
        if centre - half < taken || centre + half > length + overhang {
            *label = Block::default();
        } else {
            taken = centre + half + 2.0;
        }
    }
    ticks
}

fn named(axis: &Axis, width: f64) -> Option<Vec<Tick>> {
    Some(
        axis.names
            .as_ref()?
            .iter()
            .map(|(at, name)| (fraction(axis, *at), Block::wrapped(name, SMALL, width)))
            .collect(),
    )
}

/// At most seven multiples of 1, 2 or 5 times a power of ten, as far apart as `room` asks for the widest label.
/// There are always two, so that the scale can be read.
fn round(axis: &Axis, length: f64, room: impl Fn(f64) -> f64) -> Vec<Tick> {
    let span = axis.max - axis.min;
    let lowest = (span / 7.0).log10().floor() as i32;
    let mut ticks = Vec::new();
    for (power, digit) in (lowest..=lowest + 2).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| (power, digit))) {
        let step = digit * 10f64.powi(power);
        let (first, last) = ((axis.min / step - 1e-9).ceil(), (axis.max / step + 1e-9).floor());
        if last - first < 1.0 {
            break;
        }
        if last - first < 7.0 {
            let values = (0..=(last - first) as usize).map(|index| (first + index as f64) * step);
            ticks = values.map(|value| (fraction(axis, value), Block::line(&number(value, power), SMALL))).collect();
            if step / span * length >= room(most(ticks.iter().map(|(_, label)| label.width()))) {
                break;
            }
        }
    }
    ticks
}

/// A multiple of ten to the `power`.
fn number(value: f64, power: i32) -> String {
    if (-6..7).contains(&power) || value == 0.0 {
        fixed(value, if value == 0.0 && power < -6 { 0 } else { (-power).max(0) as usize })
    } else {
        format!("{}e{}", fixed(value / 10f64.powi(power), 0), fixed(f64::from(power), 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(min: f64, max: f64, length: f64) -> Vec<String> {
        let ticks = horizontal(&Axis { min, max, ..Axis::default() }, length, 6.0);
        ticks.into_iter().flat_map(|(_, label)| label.lines).map(|line| line.text).collect()
    }

    #[test]
    fn ticks_are_round_and_thin_out_as_the_axis_shortens() {
        assert_eq!(labels(0.0, 1.0, 200.0), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(labels(0.0, 1.0, 60.0), ["0.0", "0.5", "1.0"]);
        assert_eq!(labels(-31.0, -9.0, 200.0), ["−30", "−25", "−20", "−15", "−10"]);
        assert_eq!(labels(0.70895, 0.70925, 150.0), ["0.7090", "0.7091", "0.7092"]);
        assert_eq!(labels(0.5e-9, 3.5e-9, 80.0), ["1e−9", "2e−9", "3e−9"]);
    }
}
