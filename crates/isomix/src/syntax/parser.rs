//! The grammar of lme4 formulas, expanded into lists of terms.
//!
//! ```text
//! sum         = product { ("+" | "-") product }
//! product     = interaction { ("*" | "/") interaction }
//! interaction = power { ":" power }
//! power       = atom [ "^" number ]
//! atom        = name | call | "0" | "1" | "(" sum [ ("|" | "||") sum ] ")"
//! ```

use std::ops::RangeInclusive;

use super::lexer::{Token, error_at, tokens};
use super::terms::{Curve, Formula, GroupTerm, Variable, add_term, distinct, same_set};
use crate::base::limits::MAX_FORMULA_CHARS;
use crate::error::{Error, Result};

/// The most terms that a formula may expand to.
const MAX_TERMS: usize = 200;
const MAX_DEPTH: usize = 20;
/// The most comparisons of columns in multiplying out. Products that repeat each other take time without adding
/// terms. This is five times what `(a + b + c + d + e + f + g)^7`, the largest full factorial, takes.
const MAX_WORK: usize = 500_000;

/// The names of the columns that a formula uses, or its syntax error.
///
/// ```
/// let columns = isomix::formula::columns("~ Sex * `Body length` + (1 | Region/Pack)")?;
/// assert_eq!(columns, ["Sex", "Body length", "Region", "Pack"]);
/// assert_eq!(isomix::formula::columns("~ s(log(Mass))")?, ["Mass"]);
/// # Ok::<(), isomix::Error>(())
/// ```
pub fn columns(formula: &str) -> Result<Vec<String>> {
    Ok(parse(formula)?.columns().into_iter().map(String::from).collect())
}

/// The columns that get a slope if they hold numbers.
pub fn possible_slopes(formula: &str) -> Result<Vec<String>> {
    let formula = parse(formula)?;
    let plain = formula.variables().filter(|variable| matches!(variable, Variable::Column(_)));
    Ok(plain.flat_map(Variable::columns).chain(formula.calculated()).map(String::from).collect())
}

pub fn parse(text: &str) -> Result<Formula> {
    if text.chars().count() > MAX_FORMULA_CHARS {
        let found = format!("it is longer than the limit of {MAX_FORMULA_CHARS} characters");
        return Err(Error::input("formula", found, "Use fewer terms or shorter column names."));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0, work: 0 };
    if !parser.take('~') && parser.tokens.iter().any(|(token, _)| *token == Token::Sign('~')) {
        let remedy = "Begin with `~`, as in `~ Sex`. The tracers are always the response.";
        return Err(parser.error("there is text before the `~`", remedy));
    }
    let mut formula = parser.sum()?;
    if *parser.peek() != Token::End {
        return Err(parser.unexpected("`+` or the end"));
    }
    if let Some((false, at)) = formula.intercept {
        let remedy = "Leave this out: each level of a factor gets its own row of the summary anyway.";
        return Err(error_at(text, at, "the intercept is the overall mixture, and cannot be removed", remedy));
    }
    formula.curves.iter().flat_map(Curve::free_terms).for_each(|term| add_term(&mut formula.terms, term));
    Ok(formula)
}

fn within_limit(formula: &Formula) -> Result<()> {
    if formula.size() <= MAX_TERMS {
        return Ok(());
    }
    Err(Error::input("formula", format!("it has more than the limit of {MAX_TERMS} terms"), "Use fewer interactions."))
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    tokens: Vec<(Token, usize)>,
    next: usize,
    depth: usize,
    work: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Result<Formula> {
        let mut sum = Formula::default();
        let mut minus = self.take('-');
        loop {
            let start = self.position();
            let part = self.product()?;
            if !minus {
                sum.add(part);
            } else if part.groups.is_empty() && part.curves.is_empty() {
                sum.terms.retain(|term| !part.terms.iter().any(|removed| same_set(removed, term)));
                sum.intercept = part.intercept.map(|(kept, at)| (!kept, at)).or(sum.intercept);
            } else {
                return Err(error_at(
                    self.text,
                    start,
                    "a group term or a curve cannot be subtracted",
                    "Leave it out.",
                ));
            }
            within_limit(&sum)?;
            minus = self.take('-');
            if !minus && !self.take('+') {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self) -> Result<Formula> {
        let mut left = self.interaction()?;
        while let (at, Token::Sign(sign @ ('*' | '/'))) = (self.position(), self.peek().clone()) {
            self.advance();
            let right = self.interaction()?;
            if sign == '*' {
                let crossed = self.cross(&left, &right, at)?;
                left.add(right);
                left.add(crossed);
            } else {
                let parents = vec![distinct(left.terms.iter().flatten().cloned())];
                left.add(self.cross(&Formula { terms: parents, ..left.clone() }, &right, at)?);
            }
            within_limit(&left)?;
        }
        Ok(left)
    }

    fn interaction(&mut self) -> Result<Formula> {
        let mut left = self.power()?;
        while let (at, true) = (self.position(), self.take(':')) {
            let right = self.power()?;
            left = self.cross(&left, &right, at)?;
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Formula> {
        let base = self.atom()?;
        let at = self.position();
        if !self.take('^') {
            return Ok(base);
        }
        if base.terms.len() < 2 {
            let remedy = "For a curve, write `s(Length)`; for a parabola, `poly(Length, 2)`.";
            return Err(error_at(self.text, at, "`^` crosses the terms of a sum, as in `(a + b + c)^2`", remedy));
        }
        let order = match self.peek() {
            Token::Number(digits) => digits.parse::<usize>().ok().filter(|&order| order > 0),
            _ => None,
        };
        let order = order.ok_or_else(|| self.unexpected("a whole number above zero"))?;
        self.advance();
        let mut power = base.clone();
        for _ in 1..order.min(base.terms.len()) {
            power.add(self.cross(&power, &base, at)?);
        }
        Ok(power)
    }

    fn atom(&mut self) -> Result<Formula> {
        let at = self.position();
        match self.peek().clone() {
            Token::Number(digits) if digits == "0" || digits == "1" => {
                self.advance();
                Ok(Formula { intercept: Some((digits == "1", at)), ..Formula::default() })
            }
            Token::Name(name) => {
                self.advance();
                if self.take('(') {
                    return self.call(&name, at);
                }
                Ok(Formula { terms: vec![vec![Variable::Column(name)]], ..Formula::default() })
            }
            Token::Sign('(') => self.nested(|parser| {
                parser.advance();
                let inner = parser.sum()?;
                let inner = if parser.take('|') { parser.group(inner, at)? } else { inner };
                parser.close().map(|()| inner)
            }),
            _ => Err(self.unexpected("a column's name")),
        }
    }

    /// Reads something inside brackets, or inside whatever else could go on without end.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(&format!("brackets are nested more than {MAX_DEPTH} deep"), "Use fewer."));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// The rest of `(varying | groups)`. Group effects are never correlated, so `||` means the same.
    fn group(&mut self, varying: Formula, at: usize) -> Result<Formula> {
        self.take('|');
        let start = self.position();
        let factors = self.sum()?;
        let intercept = varying.intercept.is_none_or(|(kept, _)| kept);
        if !varying.curves.is_empty() {
            let remedy = "For a curve for each group, write `s(Day, by = Site)`.";
            return Err(error_at(self.text, at, "a curve cannot be part of a group term", remedy));
        }
        if !varying.groups.is_empty() || (!intercept && varying.terms.is_empty()) {
            let remedy = "Write it as `(1 | Site)`, `(1 + Length | Site)` or `(0 + Length | Site)`.";
            return Err(error_at(self.text, at, "this group term has no intercept or slope of its own", remedy));
        }
        let has_others =
            !factors.groups.is_empty() || !factors.curves.is_empty() || factors.calculated().next().is_some();
        if factors.terms.is_empty() || has_others || factors.intercept.is_some() {
            let remedy = "Write it as `(1 | Site)` or `(1 | Region/Pack)`.";
            return Err(error_at(self.text, start, "only grouping factors can follow the `|`", remedy));
        }
        let mut formula = Formula::default();
        for term in factors.terms {
            let columns = distinct(term.iter().flat_map(Variable::columns).map(String::from));
            let group = GroupTerm { columns, intercept, slopes: varying.terms.clone() };
            formula.add(Formula { groups: vec![group], ..Formula::default() });
            within_limit(&formula)?;
        }
        Ok(formula)
    }

    /// The interaction of each term on the left with each on the right.
    fn cross(&mut self, left: &Formula, right: &Formula, at: usize) -> Result<Formula> {
        if [left, right].iter().any(|side| !side.curves.is_empty()) {
            let remedy = "For a curve for each level of a factor, write `s(Day, by = Sex)`.";
            return Err(error_at(self.text, at, "a curve cannot interact", remedy));
        }
        if [left, right].iter().any(|side| side.terms.is_empty() || !side.groups.is_empty()) {
            let remedy = "Join group terms and the intercept to the rest with `+`.";
            return Err(error_at(self.text, at, "only columns can interact", remedy));
        }
        let mut crossed = Formula::default();
        for a in &left.terms {
            for b in &right.terms {
                self.work += (a.len() + b.len()).pow(2);
                if self.work > MAX_WORK {
                    let found = "there are too many interactions to multiply out";
                    return Err(error_at(self.text, at, found, "Use fewer, and write each only once."));
                }
                add_term(&mut crossed.terms, distinct(a.iter().chain(b).cloned()));
                within_limit(&crossed)?;
            }
        }
        Ok(crossed)
    }

    pub(super) fn name(&mut self) -> Result<String> {
        let Token::Name(name) = self.peek().clone() else { return Err(self.unexpected("a column's name")) };
        self.advance();
        Ok(name)
    }

    pub(super) fn whole_number(&mut self, range: RangeInclusive<usize>) -> Result<usize> {
        let number = if let Token::Number(digits) = self.peek() { digits.parse().ok() } else { None };
        let Some(number) = number.filter(|number| range.contains(number)) else {
            let remedy = format!("Give one from {} to {}.", range.start(), range.end());
            return Err(self.error("this is not a whole number in the allowed range", &remedy));
        };
        self.advance();
        Ok(number)
    }

    pub(super) fn advance(&mut self) {
        self.next += 1;
    }

    pub(super) fn close(&mut self) -> Result<()> {
        if self.take(')') { Ok(()) } else { Err(self.unexpected("`)`")) }
    }

    pub(super) fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    pub(super) fn position(&self) -> usize {
        self.tokens[self.next].1
    }

    pub(super) fn take(&mut self, sign: char) -> bool {
        let found = *self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    pub(super) fn error(&self, found: &str, remedy: &str) -> Error {
        error_at(self.text, self.position(), found, remedy)
    }

    pub(super) fn unexpected(&self, expected: &str) -> Error {
        const NAMES: &str = "Join terms with `+`, and put a name that has spaces or signs in back-quotes.";
        let (found, remedy) = match self.peek() {
            Token::Name(word) | Token::Number(word) => (format!("`{word}`"), NAMES),
            Token::Text(text) => (format!("`\"{text}\"`"), NAMES),
            Token::Sign('|') => ("`|`".into(), "Put each group term in its own brackets, as in `(1 | Site)`."),
            Token::Sign(sign) => (format!("`{sign}`"), NAMES),
            Token::End => ("the end".into(), "Complete the formula, as in `~ Sex + (1 | Site)`."),
        };
        self.error(&format!("expected {expected}, but found {found}"), remedy)
    }
}
