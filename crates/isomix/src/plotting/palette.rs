//! Colours and shapes. A source has the same ones in every figure.

use super::figure::{Key, Series};

/// The outline of a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outline {
    /// A circle.
    Circle,
    /// A square.
    Square,
    /// A triangle that points up.
    Triangle,
    /// A square on its corner.
    Diamond,
    /// A triangle that points down.
    TriangleDown,
}

/// The symbol of a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Filled with the series' colour.
    Filled(Outline),
    /// Drawn in the series' colour.
    Open(Outline),
    /// Two diagonal strokes.
    Cross,
}

const OUTLINES: [Outline; 5] =
    [Outline::Circle, Outline::Square, Outline::Triangle, Outline::Diamond, Outline::TriangleDown];

/// Okabe and Ito's colours for colour-blind readers, without the yellow that vanishes on white, then some
/// of Paul Tol's. With five shapes, twelve colours tell sixty sources apart.
const SOURCES: [u32; 12] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x332288, 0x999933, 0x882255, 0x44aa99, 0x663333,
    0x225522,
];

/// For groups of mixtures and chains, which are never sources: far apart in lightness as well as hue.
const GROUPS: [u32; 8] = [0x222222, 0xbb5566, 0x6699cc, 0x997700, 0x004488, 0x999999, 0xaa4499, 0x117733];

/// The most groups that have a look of their own.
pub(super) const MOST_GROUPS: usize = 12;

/// For reference lines and sums.
pub(super) const INK: u32 = 0x222222;

/// For marks that call for a look.
pub(super) const ALERT: u32 = 0xb2182b;

/// For a halo behind such a mark, which leaves its own symbol to be seen.
pub(super) const HALO: u32 = 0xf7b9b0;

/// For a halo whose cause cannot be seen in its panel.
pub(super) const HIDDEN_HALO: u32 = 0xf3dc9b;

/// For what stands behind the data.
pub(super) const GREY: u32 = 0x858585;

impl Series {
    /// Marks of one colour that the legend leaves out.
    pub(super) fn plain(name: impl Into<String>, colour: u32) -> Self {
        let [_, red, green, blue] = colour.to_be_bytes();
        let shape = Shape::Filled(Outline::Circle);
        Self {
            name: name.into(),
            heading: String::new(),
            variable: String::new(),
            colour: [red, green, blue],
            shape,
            dashed: false,
            key: Key::None,
        }
    }

    /// Source number `index` of the study.
    pub(super) fn source(name: &str, index: usize) -> Self {
        Self::plain(name, SOURCES[index % SOURCES.len()])
            .of("source")
            .shaped(Shape::Filled(OUTLINES[index % OUTLINES.len()]))
    }

    /// Sum number `index` of several sources.
    pub(super) fn sum(name: &str, index: usize) -> Self {
        let colour = [INK, 0x777777, 0x4d4d4d][index % 3];
        Self::plain(name, colour).of("source").shaped(Shape::Filled(OUTLINES[index % OUTLINES.len()]))
    }

    /// Group number `index` of the mixtures, or of anything else that is not a source.
    pub(super) fn group(name: impl Into<String>, index: usize) -> Self {
        Self::plain(name, GROUPS[index % GROUPS.len()]).shaped(Shape::Open(OUTLINES[index % OUTLINES.len()]))
    }

    /// As a level of this column.
    pub(super) fn of(self, variable: impl Into<String>) -> Self {
        Self { variable: variable.into(), ..self }
    }

    pub(super) fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// In the legend.
    pub(super) fn keyed(self, key: Key) -> Self {
        Self { key, ..self }
    }

    /// Under a heading in the legend.
    pub(super) fn under(self, heading: &str) -> Self {
        Self { heading: heading.into(), ..self }
    }

    /// The colour as `#rrggbb`.
    pub fn hex(&self) -> String {
        let [red, green, blue] = self.colour;
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl Shape {
    /// The number of the symbol in R's graphics.
    pub fn pch(self) -> usize {
        match self {
            Self::Filled(outline) => [21, 22, 24, 23, 25][outline as usize],
            Self::Open(outline) => [1, 0, 2, 5, 6][outline as usize],
            Self::Cross => 4,
        }
    }
}
