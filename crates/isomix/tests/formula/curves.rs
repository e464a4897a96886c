use isomix::formula::EffectKind;
use nalgebra::DMatrix;

use super::*;

/// Sixty mixtures on uneven days. The males are caught in the first half.
fn days(formula: &str) -> Result<Design> {
    let row = |row: usize| {
        let (day, sex) = (row * row / 6 + row + 1, if row < 30 && row.is_multiple_of(2) { "M" } else { "F" });
        let date = isomix::input::Notation::Date.show(18_000.0 + day as f64);
        format!("{},{day},{date},{sex},{},{}\n", row % 3, row % 12 + 1, 2000 + row % 20)
    };
    let rows: String = (0..60).map(row).collect();
    design_with(&format!("d13C,Day,Date,Sex,Month,Year\n{rows}"), SOURCES, json!({ "formula": formula }))
}

/// A row of loadings for each of some values of a column.
fn table(design: &Design, column: &str, values: impl IntoIterator<Item = f64>) -> DMatrix<f64> {
    let at = |value: f64| design.at(&[(column, value.to_string().as_str())]).unwrap().loadings;
    dense(design, &values.into_iter().map(at).collect::<Vec<_>>())
}

fn dense(design: &Design, rows: &[Loadings]) -> DMatrix<f64> {
    let weight = |row: usize, effect: usize| rows[row].iter().find(|pair| pair.0 == effect).map_or(0.0, |pair| pair.1);
    DMatrix::from_fn(rows.len(), design.effects.len(), weight)
}

/// A row for each mixture.
fn observed(design: &Design) -> DMatrix<f64> {
    dense(design, &design.diet_of.iter().map(|&diet| design.diets[diet as usize].clone()).collect::<Vec<_>>())
}

fn centred(table: DMatrix<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(table.nrows(), table.ncols(), |row, column| table[(row, column)] - table.column(column).mean())
}

/// The integrals of the products of the columns' second derivatives, scaled so that the first is 1.
fn penalty(table: &DMatrix<f64>) -> DMatrix<f64> {
    let rows = |first: usize| table.rows(first, table.nrows() - 2);
    let second = rows(0) - rows(1) * 2.0 + rows(2);
    second.tr_mul(&second) / second.column(0).norm_squared()
}

#[test]
fn a_curve_is_a_line_and_bends_whose_prior_is_the_penalty_on_curvature() {
    let design = days("~ s(Day)").unwrap();
    assert_eq!((design.effects.len(), design.effects[1].kind), (9, EffectKind::Curve(0)));
    assert_eq!((&design.scales[..], design.intercept_scales().len()), (&["s(Day)".to_owned()][..], 0));
    let fine = table(&design, "Day", (-500..7000).map(|step| f64::from(step) / 10.0)).remove_column(0);
    assert!((penalty(&fine) - DMatrix::identity(8, 8)).amax() < 1e-3);
    let beyond = table(&design, "Day", [700.0, 800.0, 900.0]);
    assert!((beyond.row(0) - beyond.row(1) * 2.0 + beyond.row(2)).amax() < 1e-9);

    let at_mixtures = centred(observed(&design));
    let bends = at_mixtures.columns(1, 8);
    assert!(bends.tr_mul(&at_mixtures.column(0)).amax() < 1e-9);
    assert!((bends.norm_squared() / 60.0 - 1.0).abs() < 1e-9);
}

#[test]
fn the_typical_mixture_is_at_the_mean_of_the_users_own_column() {
    for formula in ["~ s(Day)", "~ log(Day)", "~ poly(Day, 3)", "~ s(sqrt(Day))", "~ Day + I(1 / Day)"] {
        let design = days(formula).unwrap();
        let (name, scaling) = design.covariates()[0];
        assert!(name == "Day" && design.groups[0].loadings.is_empty(), "{formula}");
        assert!(table(&design, "Day", [scaling.centre]).amax() < 1e-9, "{formula}");
        assert_eq!(group(&design, "Day=max"), &design.diets[design.diet_of[59] as usize], "{formula}");
    }
}

#[test]
fn a_cycle_joins_smoothly_and_is_averaged_over() {
    let design = days("~ s(Month, period = 12)").unwrap();
    assert!(design.effects.iter().all(|effect| effect.kind == EffectKind::Curve(0)));
    assert!((table(&design, "Month", [0.5, 1.0, 12.0]) - table(&design, "Month", [12.5, 25.0, 0.0])).amax() < 1e-9);
    let round = table(&design, "Month", (0..1202).map(|step| f64::from(step) / 100.0));
    assert!((penalty(&round) - DMatrix::identity(9, 9)).amax() < 1e-3);
    assert!(observed(&design).row_sum().amax() < 1e-9 && design.groups[0].loadings.is_empty());
}

#[test]
fn dates_make_the_curves_that_their_days_do() {
    for (dated, counted) in [("s(Date)", "s(Day)"), ("s(Date, bs = 'cc')", "s(Day, period = 365.25)")] {
        assert!((observed(&days(dated).unwrap()) - observed(&days(counted).unwrap())).amax() < 1e-7, "{dated}");
    }
}

#[test]
fn each_level_has_its_own_curve_within_its_own_range() {
    let design = days("~ s(Day, by = Sex)").unwrap();
    assert_eq!(design.scales, ["s(Day):Sex=M", "s(Day):Sex=F"]);
    let last_male = group(&design, "Sex=M/Day=max");
    assert_eq!(last_male, &design.diets[design.diet_of[28] as usize]);
    assert_eq!(names(&design, last_male)[..4], ["Sex[1]", "Day", "Sex[1]:Day", "s(Day):Sex=M[1]"]);
    let both = [group(&design, "Sex=F/Day=max").clone(), design.at(&[("Sex", "M"), ("Day", "640")]).unwrap().loadings];
    assert!((dense(&design, &both).row_mean() - table(&design, "Day", [640.0])).amax() < 1e-12);
    assert_eq!(design.range("Day", &[("Sex", "M")]), Some((1.0, 159.0)));
    assert_eq!(design.range::<&str>("Day", &[]), Some((1.0, 640.0)));
}

#[test]
fn a_function_is_the_standardised_column_of_its_values() {
    let design = days("~ I(-log(Day + 1e-01)^2 / 2 * Month)").unwrap();
    assert_eq!(design.effects[0].name, "I(-log(Day + 0.1)^2 / 2 * Month)");
    let value = |row: usize, _| -((row * row / 6 + row) as f64 + 1.1).ln().powi(2) * (row % 12 + 1) as f64;
    let expected = centred(DMatrix::from_fn(60, 1, value)).normalize() * 59f64.sqrt();
    assert!((centred(observed(&design)) - expected).amax() < 1e-9);
}

#[test]
fn a_square_beside_its_column_is_a_polynomial_whatever_the_offset() {
    let polynomial = observed(&days("~ poly(Year, degree = 3)").unwrap());
    let products = centred(polynomial.clone()).tr_mul(&centred(polynomial.clone()));
    assert!((products - DMatrix::identity(3, 3) * 59.0).amax() < 1e-9);
    for formula in ["~ Year + I(Year^2) + I(Year^3)", "~ Year + I((Year - 2010)^2) + I((Year - 5)^3)"] {
        assert!((observed(&days(formula).unwrap()) - &polynomial).amax() < 1e-6, "{formula}");
    }
    // Here no `Sex:Year` would make up for taking the line off the square.
    let alone = observed(&days("~ Year + Sex * I(Year^2)").unwrap());
    assert!((alone.column(0) - alone.column(2)).amax() < 0.01);
}

#[test]
fn faults_in_functions_and_curves_name_their_cause() {
    for (formula, expected) in [
        ("~ log(Day - 1)", "`log(Day - 1)` has no finite value where `Day` is 1; see the mixtures' row"),
        ("~ I(1 / (Month - 6.5))", "at the mean of its columns"),
        ("~ s(Sex)", "`Sex` is in a function or a curve, but holds labels"),
        ("~ s(Day, by = Year)", "write `by = factor(Year)`"),
        ("~ s(Day, Month)", "a curve follows one covariate"),
        ("~ s(Day, k = 2)", "Give one from 3 to 60."),
        ("~ s(Day, k = 5, k = 6)", "`k` is given twice"),
        ("~ s(Day, m = 2)", "no argument `m`"),
        ("~ s(Day, bs = \"re\")", "Group effects are `(1 | Site)`"),
        ("~ s(Month, bs = \"cc\")", "the cycle in `Month` has no known length"),
        ("~ s(Month, period = -12)", "a period must be a number above zero"),
        ("~ s(Month, period = 2)", "three distinct values of `Month` within its cycle"),
        ("~ Sex * s(Day)", "write `s(Day, by = Sex)`"),
        ("~ (s(Day) | Sex)", "a curve cannot be part of a group term"),
        ("~ (1 | log(Day))", "only grouping factors can follow"),
        ("~ log(s(Day))", "Put it outermost"),
        ("~ ns(Day, 3)", "Write it as `s(Day)`"),
        ("~ log(2)", "uses no column"),
        ("~ I(Day > 3)", "takes one piece of arithmetic"),
        ("~ poly(Day)", "needs a degree"),
        ("~ poly(abs(Month - 6.5), 6)", "needs more distinct values than its degree"),
        ("~ I(0 * Day)", "is the same for every mixture"),
        ("~ Day + I(2 * Day)", "repeats the other terms in its columns"),
        (&format!("~ I({}Day)", "-".repeat(1500)), "nested more than 20 deep"),
    ] {
        let message = days(formula).expect_err(formula).to_string();
        assert!(message.contains(expected), "{formula}: {message}");
    }
    let message = days("~ log(Day)").unwrap().at(&[("Day", "0")]).unwrap_err().to_string();
    assert!(message.contains("`log(Day)` has no finite value at `Day=0`"), "{message}");
}

/// Saved fits hold coefficients of these functions.
#[test]
fn the_functions_of_a_curve_do_not_change() {
    let first = table(&days("~ s(Day, k = 5)").unwrap(), "Day", [100.0]);
    let second = table(&days("~ s(Month, period = 12, k = 4)").unwrap(), "Month", [2.5]);
    let found: Vec<String> = first.iter().chain(&second).map(|value| format!("{value:.6}")).collect();
    assert_eq!(found.join(" "), "-0.643597 1.005651 0.009128 -0.331313 -0.087667 0.951348 0.190052");
}
