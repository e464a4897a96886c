//! The paths that a crate's source names, outside its comments and tests.

use std::fs;
use std::path::{Path, PathBuf};

/// A path such as `std::fs::File`, by its segments.
pub type Segments = Vec<String>;

/// One source file.
pub struct Source {
    pub file: PathBuf,
    /// Its module, from the crate's root.
    pub module: Segments,
    /// The paths that it names, with `use` groups spread out.
    pub paths: Vec<Segments>,
}

/// The files below `folder`, which holds `module`.
pub fn sources(folder: &Path, module: &[String]) -> Vec<Source> {
    let mut found = Vec::new();
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap().to_string();
        let own = if name == "mod" || name == "lib" { module.to_vec() } else { [module, &[name]].concat() };
        if own.last().is_some_and(|name| name == "tests") {
            continue;
        } else if file.is_dir() {
            found.extend(sources(&file, &own));
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            found.push(Source { paths: paths(&fs::read_to_string(&file).unwrap()), module: own, file });
        }
    }
    found
}

/// The paths of two or more segments in `text`, up to the tests at its end.
pub fn paths(text: &str) -> Vec<Segments> {
    let code = text.lines().take_while(|line| !["#[test]", "mod tests {"].contains(line));
    let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let (mut found, mut rest) = (Vec::new(), code.as_str());
    while let Some(start) = rest.find(is_in_name) {
        rest = tree(&rest[start..], Vec::new(), &mut found);
    }
    found.retain(|path| path.len() > 1);
    found
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Reads `a::{b, c::d}` from the start of `text`, and returns what follows it.
fn tree<'a>(text: &'a str, mut prefix: Segments, found: &mut Vec<Segments>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = &rest[rest.find(|letter| is_in_name(letter) || letter == '}').unwrap()..];
            match rest.strip_prefix('}') {
                Some(rest) => return rest,
                None => rest = tree(rest, prefix.clone(), found),
            }
        }
    }
    let (name, rest) = text.split_at(text.find(|letter| !is_in_name(letter)).unwrap_or(text.len()));
    prefix.push(name.into());
    match rest.strip_prefix("::") {
        Some(rest) => tree(rest, prefix, found),
        None => {
            found.push(prefix);
            rest
        }
    }
}

#[test]
fn groups_are_spread_out_and_comments_and_tests_are_not_read() {
    let text =
        "// crate::a\nuse crate::{b::{self, C},\n    d};\nfn f() { super::e::g() }\n#[test]\nfn t() { crate::h() }";
    let found: Vec<String> = paths(text).iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["crate::b::self", "crate::b::C", "crate::d", "super::e::g"]);
}
