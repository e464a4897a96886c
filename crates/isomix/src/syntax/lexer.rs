//! The words and signs of a formula.

use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    Name(String),
    Number(String),
    /// What stands between quotes.
    Text(String),
    Sign(char),
    End,
}

/// The tokens, each with the index of its first character. The last is [`Token::End`].
pub(super) fn tokens(formula: &str) -> Result<Vec<(Token, usize)>> {
    let chars: Vec<char> = formula.chars().collect();
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(&first) = chars.get(at) {
        let start = at;
        at += 1;
        if first == '`' {
            let Some(length) = chars[at..].iter().position(|&c| c == '`') else {
                return Err(error_at(formula, start, "this back-quote is never closed", "Close it after the name."));
            };
            tokens.push((Token::Name(chars[at..at + length].iter().collect()), start));
            at += length + 1;
        } else if let ('"' | '\'', Some(length)) = (first, chars[at..].iter().position(|&c| c == first)) {
            tokens.push((Token::Text(chars[at..at + length].iter().collect()), start));
            at += length + 1;
        } else if let Some(length) = number_length(&chars[start..]) {
            at = start + length;
            tokens.push((Token::Number(chars[start..at].iter().collect()), start));
        } else if in_name(first) {
            at += chars[at..].iter().take_while(|&&c| in_name(c)).count();
            tokens.push((Token::Name(chars[start..at].iter().collect()), start));
        } else if !first.is_whitespace() {
            tokens.push((Token::Sign(first), start));
        }
    }
    tokens.push((Token::End, chars.len()));
    Ok(tokens)
}

/// The length of a number such as `12`, `0.5` or `1e-04` that is not the start of a name.
fn number_length(chars: &[char]) -> Option<usize> {
    let word = |from: usize| from + chars[from..].iter().take_while(|&&c| in_name(c)).count();
    let is_number = |&end: &usize| String::from_iter(&chars[..end]).parse::<f64>().is_ok();
    let with_exponent = matches!(chars.get(word(0)), Some('+' | '-')).then(|| word(word(0) + 1));
    let starts = chars[0].is_ascii_digit() || chars[0] == '.';
    with_exponent.into_iter().chain([word(0)]).filter(|_| starts).find(is_number)
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// A name as a formula would have it: back-quoted unless it is a plain word.
pub(crate) fn quoted(name: &str) -> String {
    if name.chars().all(in_name) { name.into() } else { format!("`{}`", name.replace('`', "``")) }
}

/// An error that shows the formula with a caret under character `at`.
pub(super) fn error_at(formula: &str, at: usize, found: &str, remedy: &str) -> Error {
    let line = formula.replace(char::is_control, " ");
    Error::input("formula", format!("{found}\n    {line}\n    {}^", " ".repeat(at)), remedy)
}
