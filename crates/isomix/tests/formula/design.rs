use isomix::formula::{EffectKind, columns};

use super::*;

fn labels(design: &Design) -> Vec<&str> {
    design.groups.iter().map(|group| group.label.as_str()).collect()
}

fn dot(a: &Loadings, b: &Loadings) -> f64 {
    a.iter().flat_map(|(i, x)| b.iter().filter(move |(j, _)| i == j).map(move |(_, y)| x * y)).sum()
}

#[test]
fn spellings_of_one_model_make_one_design() {
    for (a, b) in [
        ("~ Sex * Season", "Sex + Season + Sex:Season"),
        ("~ (Sex + Season + Mass)^2", "~ Sex * Season * Mass - Sex:Season:Mass"),
        ("~ Sex * (Season + Mass)", "~ 1 + Sex:Season + Sex:Mass + Sex + Season + Mass + Season:Sex"),
        ("~ (1 | Region/Pack)", "~ (1|Region) + (1|Region:Pack)"),
        ("~ (Mass | ID)", "~ (1 | ID) + (0 + Mass | ID)"),
        ("~ (1 + Mass || ID)", "~ (Mass - 1 | ID) + (1 | `ID`)"),
        ("~ (0 + Season | Den)", "~ (1 + Season | Den)"),
        ("~ Sex + factor(Sex)", "~\n\tas.factor( Sex )"),
    ] {
        let (first, second) = (design(a), design(b));
        assert!(!first.effects.is_empty());
        assert_eq!((first.effects, first.scales), (second.effects, second.scales), "{a} and {b}");
    }
    assert_eq!(columns("~ `Body size` * δ15N.x + (1 | a/b)").unwrap(), ["Body size", "δ15N.x", "a", "b"]);
    assert_eq!(labels(&design("~ 1")), [""]);
}

#[test]
fn contrasts_are_orthonormal_and_sum_to_zero() {
    for (formula, levels) in [("~ Sex", 2), ("~ Season", 3), ("~ factor(Mass)", 17)] {
        let design = design(formula);
        assert_eq!((design.effects.len(), design.groups.len()), (levels - 1, levels + 1));
        for a in &design.groups[1..] {
            for b in &design.groups[1..] {
                let expected = f64::from(a.label == b.label) - 1.0 / levels as f64;
                assert!((dot(&a.loadings, &b.loadings) - expected).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn an_interaction_is_the_product_of_its_columns() {
    let design = design("~ Sex * Season");
    assert_eq!(
        labels(&design)[..7],
        ["", "Sex=M", "Sex=F", "Season=winter", "Season=autumn", "Season=summer", "Sex=M/Season=winter"]
    );
    let cells = &design.groups[6..];
    for a in cells {
        for b in cells {
            let sex = f64::from(a.values[0] == b.values[0]) - 1.0 / 2.0;
            let season = f64::from(a.values[1] == b.values[1]) - 1.0 / 3.0;
            assert!((dot(&a.loadings, &b.loadings) - (sex + season + sex * season)).abs() < 1e-12);
        }
    }
    assert_eq!(design.coefficients().len(), 2 + 3 + 6);
    assert_eq!(design.coefficients()[10].label, "Sex=F:Season=summer");
}

#[test]
fn an_interaction_may_lack_a_combination() {
    let text = mixtures();
    let rows: Vec<&str> = text.lines().filter(|row| !row.contains("F,summer")).collect();
    let design = design_with(&rows.join("\n"), SOURCES, json!({ "formula": "~ Sex * Season" })).unwrap();
    assert_eq!(design.groups.len(), 1 + 2 + 3 + 5);
}

#[test]
fn a_covariate_is_standardised_and_reported_at_three_values() {
    let design = design("~ Length");
    let values: Vec<f64> = design.diet_of.iter().map(|&diet| design.diets[diet as usize][0].1).collect();
    assert!(values.iter().sum::<f64>().abs() < 1e-12);
    assert!((values.iter().map(|value| value * value).sum::<f64>() - 47.0).abs() < 1e-12);
    assert_eq!(labels(&design), ["", "Length=min", "Length=median", "Length=max"]);
    let at: Vec<&str> = design.groups[1..].iter().map(|group| group.values[0].1.as_str()).collect();
    assert_eq!(at, ["50.5", "107", "275.5"]);
    assert_eq!(design.effects[0].kind, EffectKind::Slope);
}

#[test]
fn a_summary_row_weighs_as_its_mixtures_do() {
    let settings = json!({ "formula": "~ Depth" });
    let summarised =
        design_with("Meand13C,SDd13C,n,Depth\n1,0.2,3,1.5\n2,0.3,2,4\n", SOURCES, settings.clone()).unwrap();
    let raw = design_with("d13C,Depth\n1,1.5\n1.1,1.5\n1.2,1.5\n2,4\n2.1,4\n", SOURCES, settings).unwrap();
    assert_eq!(summarised.covariates(), raw.covariates());
}

#[test]
fn a_pack_belongs_to_its_region() {
    let design = design("~ (1 | Region/Pack)");
    assert_eq!(design.scales, ["Region", "Region/Pack"]);
    assert_eq!(names(&design, group(&design, "Region=south/Pack=1")), ["1|Region=south", "1|Region=south/Pack=1"]);
    assert_eq!(names(&design, group(&design, "Region=North/Pack=1")), ["1|Region=North", "1|Region=North/Pack=1"]);
    assert_eq!(design.diets.len(), 4);
}

#[test]
fn a_group_has_the_terms_that_are_constant_within_it() {
    let design = design("~ Sex + Length + Mass + Season + (1 + Mass | Den) + (1 | ID)");
    assert_eq!(names(&design, group(&design, "ID=a5")), ["Sex[1]", "Length", "1|Den=d1", "1|ID=a5"]);
    assert_eq!(names(&design, group(&design, "Den=d1")), ["1|Den=d1"]);
    assert_eq!(names(&design, group(&design, "Mass=max")), ["Mass"]);
    let diet = &design.diets[design.diet_of[15] as usize];
    assert_eq!(names(&design, diet)[3..], ["Season[1]", "1|Den=d1", "Mass|Den=d1", "1|ID=a5"]);
    assert_eq!(diet[2].1, diet[5].1);
    assert_eq!(design.intercept_scales(), [0, 2]);
}

#[test]
fn the_mixsiar_preset_codes_against_the_first_sorted_level() {
    let settings = json!({ "formula": "~ Season + factor(Age)", "preset": "mixsiar" });
    let design = design_with(&mixtures(), SOURCES, settings).unwrap();
    assert_eq!(names(&design, group(&design, "")), ["Season=winter", "Season=summer", "Age=10", "Age=11", "Age=12"]);
    assert_eq!(group(&design, "Season=autumn"), &[(2, 0.25), (3, 0.25), (4, 0.25)]);
    assert!(group(&design, "Season=autumn/Age=9").is_empty());
}

#[test]
fn levels_that_lack_a_source_are_reported_without_a_term() {
    let sources = "Source,Region,Meand13C,SDd13C\nA,all,0,1\nB,all,3,1\nC,North,5,1\n";
    let settings = json!({ "formula": "~ Sex", "sources_by": "Region", "absent": { "C": ["south"] } });
    let design = design_with(&mixtures(), sources, settings).unwrap();
    assert_eq!(labels(&design), ["", "Sex=M", "Sex=F", "Region=south (rescaled)", "Region=North (rescaled)"]);
    assert_eq!(design.groups.iter().map(|group| group.present[2]).collect::<Vec<_>>(), [true, true, true, false, true]);
}

#[test]
fn the_design_can_be_read_at_any_values() {
    let design = design("~ Sex + Mass + (1 + Mass | Region/Pack)");
    let known = design.at(&[("Sex", "M"), ("Mass", "3.5"), ("Region", "south"), ("Pack", "1.0")]).unwrap();
    assert_eq!((&known.loadings, known.new_effects.len()), (&design.diets[design.diet_of[0] as usize], 0));
    assert_eq!(&design.at(&[("Sex", "F")]).unwrap().loadings, group(&design, "Sex=F"));

    let scaling = design.covariates()[0].1;
    let mass = (scaling.centre + 2.0 * scaling.scale).to_string();
    let new = design.at(&[("Region", "North"), ("Pack", "7"), ("Mass", &mass)]).unwrap();
    assert_eq!(names(&design, &new.loadings), ["Mass", "1|Region=North", "Mass|Region=North"]);
    assert_eq!(new.new_effects.iter().map(|effect| effect.scale).collect::<Vec<_>>(), [2, 3]);
    assert!((new.new_effects[1].weight - 2.0).abs() < 1e-12);

    for (value, expected) in [
        (("Sexx", "M"), "Did you mean `Sex`?"),
        (("Sex", "X"), "has no level `X`"),
        (("Mass", "heavy"), "`heavy` is not a number"),
        (("Pack", "1"), "only together with `Region`"),
    ] {
        assert!(design.at(&[value]).unwrap_err().to_string().contains(expected), "{expected}");
    }
}

#[test]
fn a_slope_on_a_few_whole_numbers_is_pointed_out() {
    let warning = |formula| design(formula).notes().into_iter().find(|note| note.code == "codes_as_slope");
    assert!(warning("~ Age").unwrap().text.ends_with("write factor(Age)."));
    assert!(["~ factor(Age)", "~ Mass", "~ Age + (1 | Age)"].into_iter().all(|formula| warning(formula).is_none()));
}

#[test]
fn a_level_of_a_large_factor_loads_on_few_effects() {
    let rows: String = (0..2000).map(|row| format!("{},s{row}\n", row % 7)).collect();
    let design = design_with(&format!("d13C,Site\n{rows}"), SOURCES, json!({ "formula": "~ Site" })).unwrap();
    assert_eq!(design.diets.iter().map(Vec::len).max(), Some(11));
}
