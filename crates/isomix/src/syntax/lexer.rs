//! The words and signs of a formula.

use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    Name(String),
    Number(String),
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
        } else if in_name(first) {
            at += chars[at..].iter().take_while(|&&c| in_name(c)).count();
            let word: String = chars[start..at].iter().collect();
            let number = word.chars().all(|c| c.is_ascii_digit());
            tokens.push((if number { Token::Number(word) } else { Token::Name(word) }, start));
        } else if !first.is_whitespace() {
            tokens.push((Token::Sign(first), start));
        }
    }
    tokens.push((Token::End, chars.len()));
    Ok(tokens)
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
