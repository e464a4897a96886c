//! Tracers and numbers as journals print them.

/// Elements whose isotopes are used as tracers, two-letter symbols first.
const ELEMENTS: [&str; 28] = [
    "Li", "Mg", "Si", "Cl", "Ca", "Cr", "Fe", "Ni", "Cu", "Zn", "Se", "Sr", "Mo", "Cd", "Cs", "Ba", "Nd", "Hg", "Pb",
    "Be", "Ra", "H", "B", "C", "N", "O", "S", "U",
];

/// A tracer's name for an axis: [`tracer_name`], with (‰) after a δ value that has no unit.
pub fn tracer_label(name: &str) -> String {
    let has_unit = ["‰", "(", "[", "permil", "per mil"].iter().any(|unit| name.to_lowercase().contains(unit));
    tracer_name(name) + if delta(name).is_some() && !has_unit { " (‰)" } else { "" }
}

/// A tracer's name typeset: `d13C` is δ¹³C, and `87Sr/86Sr` is ⁸⁷Sr/⁸⁶Sr. Any other stays as typed.
pub fn tracer_name(name: &str) -> String {
    if let Some((delta, rest)) = delta(name) {
        return format!("{delta} {}", rest.trim_matches(['_', '.', ' '])).trim_end().into();
    }
    match isotope(name) {
        Some((first, rest)) => match rest.strip_prefix(['/', '_', '.']).and_then(isotope) {
            Some((second, rest)) => format!("{first}/{second}{rest}"),
            None => format!("{first}{rest}"),
        },
        None => name.into(),
    }
}

/// The typeset δ value that `name` starts with, and the rest of it.
fn delta(name: &str) -> Option<(String, &str)> {
    let rest = ["delta", "Delta", "δ", "d", "Δ"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let sign = if name.starts_with('Δ') { 'Δ' } else { 'δ' };
    let rest = rest.trim_start_matches(['_', '.', ' ']);
    let deuterium = rest.strip_prefix('D').filter(|rest| ends_word(rest)).map(|rest| ("D".into(), rest));
    let (isotope, rest) = deuterium.or_else(|| isotope(rest))?;
    Some((format!("{sign}{isotope}"), rest))
}

/// The typeset isotope that `text` starts with, such as ¹³C, and the rest of it.
fn isotope(text: &str) -> Option<(String, &str)> {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || RAISED.contains(&c));
    let raise = |c: char| c.to_digit(10).map_or(c, |digit| RAISED[digit as usize]);
    let mass: String = text[..text.len() - rest.len()].chars().map(raise).collect();
    let (element, rest) = ELEMENTS.iter().find_map(|element| Some((element, rest.strip_prefix(element)?)))?;
    (!mass.is_empty() && ends_word(rest)).then(|| (format!("{mass}{element}"), rest))
}

fn ends_word(rest: &str) -> bool {
    !rest.starts_with(char::is_alphanumeric)
}

/// A number with `decimals` places and a true minus sign.
pub fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    if value < 0.0 && digits.contains(|c| ('1'..='9').contains(&c)) { format!("−{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn isotopes_are_raised_and_other_names_stay_as_typed() {
        for (name, label) in [
            ("d13C", "δ¹³C (‰)"),
            ("δ13C (‰)", "δ¹³C (‰)"),
            ("δ¹⁵N", "δ¹⁵N (‰)"),
            ("delta_34S", "δ³⁴S (‰)"),
            ("d13C_Pl", "δ¹³C Pl (‰)"),
            ("dD", "δD (‰)"),
            ("Δ17O", "Δ¹⁷O (‰)"),
            ("206Pb/207Pb", "²⁰⁶Pb/²⁰⁷Pb"),
            ("137Cs (Bq/kg)", "¹³⁷Cs (Bq/kg)"),
            ("18:1n-9", "18:1n-9"),
            ("depth", "depth"),
            ("dDT", "dDT"),
            ("Mg ppm", "Mg ppm"),
        ] {
            assert_eq!(tracer_label(name), label);
        }
    }

    #[test]
    fn numbers_have_a_true_minus_and_no_negative_zero() {
        assert_eq!([fixed(-0.989, 2), fixed(-0.001, 2)], ["−0.99", "0.00"]);
    }
}
