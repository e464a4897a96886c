//! The kinds of study whose coverage is measured.

use crate::nature::{Diets, Discrimination, Scenario, Sources, Table};

const CLEAN: Scenario = Scenario {
    sources: 4,
    tracers: 2,
    kind: Sources::Isotopes,
    samples: [15; 2],
    table: Table::Summaries,
    groups: 1,
    mixtures: [30; 2],
    diets: Diets::Groups(0.8),
    likeness: None,
    bites: 1.0,
    heavy_tails: false,
    discrimination: Discrimination::Exact,
    missing_source: false,
    formula: "",
    settings: "",
};
const THREE: Scenario = Scenario { sources: 3, ..CLEAN };

/// Animals that average over many prey, and differ in their diets.
const VARIED: Scenario = Scenario { likeness: Some([30.0; 2]), bites: 10.0, ..CLEAN };
const TWO_GROUPS: Scenario = Scenario { groups: 2, mixtures: [100; 2], formula: "~ G", ..VARIED };
const ONE_EACH: Scenario = Scenario { mixtures: [1; 2], ..CLEAN };
const ELEMENTS: Scenario = Scenario { kind: Sources::Elements, table: Table::Samples, bites: 5.0, ..CLEAN };
const OFF: Scenario = Scenario { discrimination: Discrimination::Off(1.0), ..THREE };

/// Precise mixtures along a trend that levels off, fitted with a slope.
const BENT: Scenario = Scenario {
    sources: 3,
    kind: Sources::Elements,
    samples: [5; 2],
    groups: 150,
    diets: Diets::Bent,
    likeness: Some([300.0; 2]),
    bites: 30.0,
    formula: "~ X",
    ..ONE_EACH
};

/// Studies in which the sources, the discrimination and the formula are as the fit is told.
pub const SOUND: [(&str, Scenario); 28] = [
    ("one diet, four sources", CLEAN),
    ("one diet, three sources", THREE),
    ("four groups", Scenario { groups: 4, formula: "~ G", ..CLEAN }),
    ("one mixture", Scenario { sources: 3, ..ONE_EACH }),
    ("three mixtures", Scenario { sources: 3, mixtures: [3; 2], ..VARIED }),
    (
        "three mixtures of very different diets",
        Scenario { sources: 3, mixtures: [3; 2], likeness: Some([4.0; 2]), ..VARIED },
    ),
    ("2,000 precise mixtures", Scenario { mixtures: [2000; 2], samples: [6; 2], bites: 30.0, ..CLEAN }),
    ("one sample of each source", Scenario { samples: [1; 2], ..THREE }),
    ("one raw sample of one source", Scenario { samples: [1, 15], table: Table::Samples, ..THREE }),
    ("two samples", Scenario { samples: [2; 2], ..THREE }),
    ("four samples", Scenario { samples: [4; 2], ..THREE }),
    ("three samples, SDs often rounded to 0", Scenario { samples: [3; 2], table: Table::Rounded, ..THREE }),
    ("two samples, SDs that differ tenfold", Scenario { samples: [2; 2], kind: Sources::Tenfold, ..THREE }),
    (
        "one sample of one source, SDs that differ tenfold",
        Scenario { samples: [1, 15], kind: Sources::Tenfold, ..THREE },
    ),
    ("groups of unequal spread", Scenario { likeness: Some([30.0, 200.0]), ..TWO_GROUPS }),
    ("groups of very unequal spread", Scenario { likeness: Some([5.0, 500.0]), samples: [50; 2], ..TWO_GROUPS }),
    (
        "a small, varied group beside a large, uniform one",
        Scenario { sources: 3, mixtures: [10, 100], likeness: Some([5.0, 500.0]), samples: [50; 2], ..TWO_GROUPS },
    ),
    (
        "eight sites of unequal spread",
        Scenario { groups: 8, mixtures: [20; 2], likeness: Some([10.0, 300.0]), formula: "~ (1 | G)", ..VARIED },
    ),
    (
        "a slope along which the spread changes",
        Scenario {
            groups: 150,
            mixtures: [1; 2],
            diets: Diets::Slope,
            likeness: Some([15.0, 200.0]),
            formula: "~ X",
            ..VARIED
        },
    ),
    ("a fixed level for each mixture", Scenario { sources: 3, groups: 15, formula: "~ G", ..ONE_EACH }),
    (
        "a fixed level for each mixture, SDs that differ tenfold",
        Scenario {
            sources: 3,
            kind: Sources::Tenfold,
            groups: 15,
            diets: Diets::Groups(1.5),
            formula: "~ G",
            ..ONE_EACH
        },
    ),
    (
        "a group effect for each mixture",
        Scenario { groups: 40, diets: Diets::Groups(0.4), bites: 10.0, formula: "~ (1 | G)", ..ONE_EACH },
    ),
    ("discrimination off by a shared error", Scenario { discrimination: Discrimination::Shared, ..THREE }),
    (
        "the same along a slope",
        Scenario {
            groups: 60,
            diets: Diets::Slope,
            discrimination: Discrimination::Shared,
            formula: "~ X",
            ..ONE_EACH
        },
    ),
    ("discrimination off for each source", Scenario { tracers: 3, discrimination: Discrimination::Own, ..THREE }),
    (
        "six skewed elements in three groups",
        Scenario {
            tracers: 6,
            samples: [12; 2],
            groups: 3,
            mixtures: [8; 2],
            likeness: Some([40.0; 2]),
            formula: "~ G",
            ..ELEMENTS
        },
    ),
    (
        "ten elements from six raw samples",
        Scenario { sources: 3, tracers: 10, samples: [6; 2], mixtures: [15; 2], ..ELEMENTS },
    ),
    ("twenty tracers and five mixtures", Scenario { tracers: 20, mixtures: [5; 2], ..VARIED }),
];

/// Studies in which something is not as the fit is told.
pub const FLAWED: [(&str, Scenario); 11] = [
    ("a bent trend", BENT),
    ("a bent trend, sources held fixed", Scenario { table: Table::Fixed, ..BENT }),
    (
        "a bent trend in isotopes with a discrimination",
        Scenario { kind: Sources::Isotopes, discrimination: Discrimination::Shared, ..BENT },
    ),
    ("heavy tails", Scenario { heavy_tails: true, ..THREE }),
    ("discrimination off by its SD", OFF),
    ("the same, fitted as independent", Scenario { settings: r#""discrimination_error": "independent""#, ..OFF }),
    ("the same, with no SD given", Scenario { settings: r#""discrimination_sd": 0"#, ..OFF }),
    ("discrimination off by 3 SDs", Scenario { discrimination: Discrimination::Off(3.0), ..THREE }),
    (
        "discrimination off by 3 SDs, five tracers",
        Scenario { tracers: 5, discrimination: Discrimination::Off(3.0), ..THREE },
    ),
    ("a missing source", Scenario { missing_source: true, ..THREE }),
    ("a missing source, five tracers", Scenario { tracers: 5, missing_source: true, ..THREE }),
];
