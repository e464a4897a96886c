//! What tracers and their units are called. Everything here takes lower-case text.

use crate::base::text::listed;
const ELEMENTS: &str = "h he li be b c n o f ne na mg al si p s cl ar k ca sc ti v cr mn fe co ni cu zn ga ge as se br \
    kr rb sr y zr nb mo ru rh pd ag cd in sn sb te i xe cs ba la ce pr nd sm eu gd tb dy ho er tm yb lu hf ta w re os \
    ir pt au hg tl pb bi po rn ra th pa u pu am";
const COMPOUNDS: &str = "no2 no3 nh4 so4 po4 co3 hco3 sio2 al2o3 fe2o3 tio2 cao mgo mno k2o na2o p2o5";
const UNITS: &str = "‰ % permil permill permille percent ppm ppb ppt mg ug ng g kg l ml mol mmol umol meq ueq bq wt";
const STANDARDS: &str = "‰ permil permill permille mil mill mille vpdb pdb air vsmow smow vcdt cdt";

/// The isotopes that trace food and water, by mass and element.
pub const LIGHT_ISOTOPES: [(&str, &str); 7] =
    [("13", "c"), ("14", "c"), ("15", "n"), ("17", "o"), ("18", "o"), ("34", "s"), ("2", "h")];

/// Whether a word is a chemical element.
pub fn is_element(word: &str) -> bool {
    word.len() <= 2 && listed(ELEMENTS, word)
}

/// Whether an element is one of those whose isotopes trace food and water.
pub fn is_light(element: &str) -> bool {
    LIGHT_ISOTOPES.iter().any(|(_, light)| *light == element)
}

/// The English names of the elements whose isotopes are common tracers.
const ELEMENT_NAMES: [(&str, &str); 14] = [
    ("b", "boron"),
    ("c", "carbon"),
    ("ca", "calcium"),
    ("cl", "chloride"),
    ("hg", "mercury"),
    ("li", "lithium"),
    ("mg", "magnesium"),
    ("n", "nitrogen"),
    ("nd", "neodymium"),
    ("pb", "lead"),
    ("s", "sulfur"),
    ("s", "sulphur"),
    ("sr", "strontium"),
    ("zn", "zinc"),
];

/// The symbol of an element and its names.
pub fn spellings(element: &str) -> impl Iterator<Item = &str> {
    [element]
        .into_iter()
        .chain(ELEMENT_NAMES.iter().filter(move |(symbol, _)| *symbol == element).map(|(_, name)| *name))
}

/// Whether a stem is the amount of an element or a compound.
pub fn is_substance(stem: &str) -> bool {
    is_element(stem) || listed(COMPOUNDS, stem) || ELEMENT_NAMES.iter().any(|(_, name)| *name == stem)
}

/// Whether some words give a unit, as `per mill relative to air` does.
pub fn mentions_unit(text: &str) -> bool {
    let is_named = |word: &str| is_unit(word) || listed("mill permill cent vs relative", word);
    text.contains(['‰', '%'])
        || text.split([' ', ',', '(', ')', '[', ']']).any(|word| !word.is_empty() && is_named(word))
}

/// Whether a word is a unit such as `ppm` or `mg/kg`. A bare `mg` is magnesium.
pub fn is_unit(word: &str) -> bool {
    let single = matches!(word, "mg" | "g" | "l");
    !single && word.split('/').all(|part| listed(UNITS, part)) || word != "air" && listed(STANDARDS, word)
}

/// Whether a unit only says that values are per mil against the usual standard.
pub fn is_per_mil(unit: &str) -> bool {
    let mut words = unit.split(|c: char| !c.is_alphanumeric() && c != '%').filter(|word| !word.is_empty());
    words.all(|word| listed(STANDARDS, word) || matches!(word, "per" | "vs" | "v" | "n2" | "relative" | "to"))
}

/// The mass number and element that `text` starts with, as in `13c`, and what follows.
fn nuclide(text: &str) -> Option<(&str, &str, &str)> {
    let (mass, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    // The light elements come first, so that `13cplasma` is carbon and `15nbulk` is not niobium.
    let length = if LIGHT_ISOTOPES.iter().any(|&(m, element)| m == mass && rest.starts_with(element)) {
        1
    } else {
        [2, 1].into_iter().find(|&length| rest.get(..length).is_some_and(is_element))?
    };
    (!mass.is_empty()).then_some((mass, &rest[..length], &rest[length..]))
}

/// The mass number and element of an isotope's name: `d13c`, `13c`, `c13`, `d13cplasma`, `87sr86sr`.
pub fn isotope(stem: &str) -> Option<(&str, &str)> {
    match stem {
        "dd" | "deuterium" => return Some(("2", "h")),
        "εnd" | "epsnd" | "epsilonnd" | "143.144" => return Some(("143", "nd")),
        "εhf" | "epshf" | "epsilonhf" | "176.177" => return Some(("176", "hf")),
        "87.86" => return Some(("87", "sr")),
        _ if stem.contains('.') && stem.split('.').all(|mass| listed("204 206 207 208", mass)) => {
            return Some((&stem[..3], "pb"));
        }
        _ => {}
    }
    let delta = stem.strip_prefix(['d', 'ε']);
    if let Some((mass, element, rest)) = nuclide(delta.unwrap_or(stem)) {
        return (delta.is_some() || rest.is_empty() || nuclide(rest).is_some()).then_some((mass, element));
    }
    [delta, Some(stem)].into_iter().flatten().find_map(|text| {
        let (element, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let (mass, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let ends = rest.is_empty() || rest.starts_with('.') || rest.starts_with(element);
        (is_element(element) && (2..=3).contains(&mass.len()) && ends).then_some((mass, element))
    })
}

/// The element of an isotope ratio that is named without its masses apart: `Sr ratio`, `Sr8786`, `eNd`.
pub fn radiogenic(stem: &str, header: &str) -> Option<&'static str> {
    let is_ratio = |rest: &str| {
        listed("ratio iso isotope isotopes isotoperatio", rest) || rest.parse().is_ok_and(|masses: u32| masses > 999)
    };
    let is_epsilon = ["eNd", "ENd", "eHf", "EHf"].iter().any(|start| header.starts_with(start));
    let is_named = |element: &&str| {
        stem.strip_prefix(element).or(stem.strip_suffix(element)).is_some_and(is_ratio)
            || is_epsilon && stem[1..].starts_with(element)
    };
    ["sr", "nd", "pb", "hf", "os"].into_iter().find(is_named)
}

/// The compound that an isotope was measured in, as in `d15N-NO3`.
pub fn compound(stem: &str) -> Option<&'static str> {
    COMPOUNDS.split(' ').filter(|compound| stem.ends_with(compound)).max_by_key(|compound| compound.len())
}

/// Whether a stem is a fatty acid: `18.1n9`, `c16.0`, `i15.0`.
pub fn is_fatty_acid(stem: &str) -> bool {
    let chain = ["c", "fa", "iso", "ai", "i", "a", ""].iter().find_map(|prefix| stem.strip_prefix(prefix));
    chain.and_then(|chain| chain.split_once('.')).is_some_and(|(carbons, bonds)| {
        carbons.parse().is_ok_and(|carbons: u8| (4..=36).contains(&carbons))
            && bonds.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The lower element of a ratio such as `Sr/Ca`.
pub fn denominator<'a>(stem: &'a str, header: &str) -> Option<&'a str> {
    // C:N is kept beside isotopes to check for lipids, and seldom to trace sources.
    let splits =
        (1..=2).filter(|_| stem != "cn" && header.contains(['/', ':'])).filter_map(|at| stem.split_at_checked(at));
    splits.rev().find(|(top, bottom)| is_element(top) && is_element(bottom)).map(|(_, bottom)| bottom)
}

/// Whether a header reads as an isotope, a ratio, an element or a fatty acid.
pub fn is_tracer(stem: &str, header: &str) -> bool {
    denominator(stem, header).is_some()
        || is_element(stem)
        || listed(COMPOUNDS, stem)
        || isotope(stem).is_some()
        || is_fatty_acid(stem)
}
