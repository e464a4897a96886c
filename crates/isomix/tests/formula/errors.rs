use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn a_syntax_error_is_pointed_at() {
    let message = isomix::formula::columns("~ Sex + (1 | Den").unwrap_err().to_string();
    let expected = "formula: expected `)`, but found the end\n    ~ Sex + (1 | Den\n                    ^\n  \
                    Complete the formula, as in `~ Sex + (1 | Site)`.";
    assert_eq!(message, expected);
}

#[test]
fn each_fault_names_its_cause() {
    for (formula, expected) in [
        ("x ~ Sex", "there is text before the `~`"),
        ("~ Body size", "put a name that has spaces or signs in back-quotes"),
        ("~ `Body size", "never closed"),
        ("~ Sex + 1 | Den", "Put each group term in its own brackets"),
        ("~ 0 + Sex", "cannot be removed"),
        ("~ Sex - 1", "cannot be removed"),
        ("~ tan(Mass)", "`tan()` cannot be used here"),
        ("~ Mass^2", "For a curve, write `s(Length)`"),
        ("~ (0 | Den)", "has no intercept or slope"),
        ("~ (1 | 1)", "only grouping factors can follow"),
        ("~ Sex * (1 | Den)", "only columns can interact"),
        ("~ Seson", "Did you mean `Season`?"),
        ("~ Site", "`Site` has only one level, `here`"),
        ("~ (1 | Site)", "`Site` has only one level"),
        ("~ Zero", "`Zero` is 0 for every mixture"),
        ("~ Sex + Sex:Season", "the interaction `Sex:Season` needs the term `Season`"),
        ("~ Region + Sex + Den", "`Den` repeats `Region`:"),
        ("~ Den + Sex + Region", "`Region` repeats `Den`:"),
        ("~ Mass + Length + Twice", "`Twice` repeats `Mass`:"),
        ("~ Age + factor(Age)", "`factor(Age)` repeats `Age`:"),
        ("~ Den + (1 | Region)", "the group term `Region` repeats `Den`"),
        ("~ Sex + (1 | Sex)", "the group term `Sex` repeats `Sex`"),
        ("~ (1 | Den) + (1 | Region:Pack)", "`Region/Pack` repeats `Den`: they make the same groups"),
        ("~ (1 + Sex | ID)", "`Sex` never varies within a level of `ID`"),
        ("~ ID * factor(Mass) * factor(Twice)", "limit of 2000 fixed effects"),
        ("~ a*b*c*d*e*f*g*h*i*j*k*l*m*n*o*p*q*r*s*t*u*v*w*y*z", "limit of 200 terms"),
        (&["(a*b*c*d*e*f*g)^99"; 100].join("+"), "too many interactions to multiply out"),
        (&"(".repeat(1500), "nested more than 20 deep"),
        (&"Sex + ".repeat(1000), "longer than the limit of 2000 characters"),
    ] {
        let message = try_design(formula).expect_err(formula).to_string();
        assert!(message.contains(expected), "{formula}: {message}");
    }
}

#[test]
fn the_limit_on_group_effects_counts_each_source() {
    let mixtures: String = (0..10_001).map(|row| format!("{},a{row}\n", row % 7)).collect();
    let design = |sources: usize| {
        let sources: String = (0..sources).map(|source| format!("S{source},{source},1\n")).collect();
        let sources = format!("Source,Meand13C,SDd13C\n{sources}");
        design_with(&format!("d13C,ID\n{mixtures}"), &sources, json!({ "formula": "~ (1 | ID)" }))
    };
    assert_eq!(design(99).unwrap().effects.len(), 10_001);
    assert!(design(100).unwrap_err().to_string().contains("`ID` has more than the limit of 1000000 effects"));
}

#[test]
fn the_largest_expansions_within_the_limit_of_terms_are_read() {
    for (columns, order) in [(7, 7), (7, 99), (8, 4), (10, 3), (19, 2)] {
        let names: Vec<String> = (0..columns).map(|index| format!("x{index}")).collect();
        assert_eq!(isomix::formula::columns(&format!("~ ({})^{order}", names.join(" + "))).unwrap(), names);
    }
}

#[test]
fn random_formulas_give_an_error_or_a_sound_design() {
    let words = [
        "Sex",
        "Mass",
        "Den",
        "Season",
        "factor(Age)",
        "Age",
        "s(Mass)",
        "s(Age, by = Sex, period = 5)",
        "poly(Length, 2)",
        "log(Mass / Age)",
        "1",
        "0",
        "(Sex + Mass)",
        "(1 | ID)",
        "(Mass",
        "(1",
        "Pack)",
        "`",
    ];
    let signs = ["+", "+", "+", "*", ":", "|", "/", "-", "^2+", "||", "(", ")"];
    let (mut random, mut accepted) = (SmallRng::seed_from_u64(1), 0);
    for _ in 0..3000 {
        let mut formula = String::from(words[random.random_range(0..words.len())]);
        for _ in 0..random.random_range(0..5) {
            formula.extend([signs[random.random_range(0..signs.len())], words[random.random_range(0..words.len())]]);
        }
        let Ok(design) = try_design(&formula) else { continue };
        accepted += 1;
        let names: std::collections::HashSet<&String> = design.effects.iter().map(|effect| &effect.name).collect();
        assert_eq!(names.len(), design.effects.len(), "{formula}");
        for loadings in design.diets.iter().chain(design.groups.iter().map(|group| &group.loadings)) {
            assert!(loadings.is_sorted_by(|a, b| a.0 < b.0), "{formula}");
            assert!(loadings.iter().all(|&(effect, weight)| effect < names.len() && weight.is_normal()), "{formula}");
        }
    }
    assert!(accepted > 300);
}
