//! The grammar of lme4 formulas, expanded into lists of terms.
//!
//! ```text
//! sum         = product { ("+" | "-") product }
//! product     = interaction { ("*" | "/") interaction }
//! interaction = power { ":" power }
//! power       = atom [ "^" number ]
//! atom        = name | "factor(" name ")" | "0" | "1" | "(" sum [ ("|" | "||") sum ] ")"
//! ```

use super::lexer::{Token, error_at, tokens};
use super::terms::{Formula, GroupTerm, Variable, add_term, distinct, same_set};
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
/// assert!(isomix::formula::columns("~ log(Mass)").is_err());
/// # Ok::<(), isomix::Error>(())
/// ```
pub fn columns(formula: &str) -> Result<Vec<String>> {
    Ok(parse(formula)?.columns().into_iter().map(String::from).collect())
}

/// The columns that get a slope if they hold numbers.
pub fn possible_slopes(formula: &str) -> Result<Vec<String>> {
    let formula = parse(formula)?;
    Ok(formula.variables().filter(|variable| !variable.factor).map(|variable| variable.name.clone()).collect())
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
    let formula = parser.sum()?;
    if *parser.peek() != Token::End {
        return Err(parser.unexpected("`+` or the end"));
    }
    if let Some((false, at)) = formula.intercept {
        let remedy = "Leave this out: each level of a factor gets its own row of the summary anyway.";
        return Err(error_at(text, at, "the intercept is the overall mixture, and cannot be removed", remedy));
    }
    Ok(formula)
}

fn within_limit(formula: &Formula) -> Result<()> {
    if formula.size() <= MAX_TERMS {
        return Ok(());
    }
    Err(Error::input("formula", format!("it has more than the limit of {MAX_TERMS} terms"), "Use fewer interactions."))
}

struct Parser<'a> {
    text: &'a str,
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
            } else if part.groups.is_empty() {
                sum.terms.retain(|term| !part.terms.iter().any(|removed| same_set(removed, term)));
                sum.intercept = part.intercept.map(|(kept, at)| (!kept, at)).or(sum.intercept);
            } else {
                return Err(error_at(self.text, start, "a group term cannot be subtracted", "Leave it out."));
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
            self.next += 1;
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
            let remedy = "For a square, add a column that holds it to the mixtures.";
            return Err(error_at(self.text, at, "`^` crosses the terms of a sum, as in `(a + b + c)^2`", remedy));
        }
        let order = match self.peek() {
            Token::Number(digits) => digits.parse::<usize>().ok().filter(|&order| order > 0),
            _ => None,
        };
        let order = order.ok_or_else(|| self.unexpected("a whole number above zero"))?;
        self.next += 1;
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
                self.next += 1;
                Ok(Formula { intercept: Some((digits == "1", at)), ..Formula::default() })
            }
            Token::Name(name) => {
                self.next += 1;
                let variable = if self.take('(') { self.call(&name, at)? } else { Variable { name, factor: false } };
                Ok(Formula { terms: vec![vec![variable]], ..Formula::default() })
            }
            Token::Sign('(') if self.depth == MAX_DEPTH => {
                Err(self.error(&format!("brackets are nested more than {MAX_DEPTH} deep"), "Use fewer."))
            }
            Token::Sign('(') => {
                self.next += 1;
                self.depth += 1;
                let inner = self.sum()?;
                let inner = if self.take('|') { self.group(inner, at)? } else { inner };
                self.depth -= 1;
                self.close().map(|()| inner)
            }
            _ => Err(self.unexpected("a column's name")),
        }
    }

    fn call(&mut self, function: &str, at: usize) -> Result<Variable> {
        if !matches!(function, "factor" | "as.factor") {
            let remedy = match function {
                "scale" => "Name the column alone: covariates are always centred and scaled.",
                _ => "Add the result to the mixtures as a column. If this is all one name, put it in back-quotes.",
            };
            return Err(error_at(
                self.text,
                at,
                &format!("the only function is `factor()`, not `{function}()`"),
                remedy,
            ));
        }
        let Token::Name(name) = self.peek().clone() else { return Err(self.unexpected("a column's name")) };
        self.next += 1;
        self.close().map(|()| Variable { name, factor: true })
    }

    /// The rest of `(varying | groups)`. Group effects are never correlated, so `||` means the same.
    fn group(&mut self, varying: Formula, at: usize) -> Result<Formula> {
        self.take('|');
        let start = self.position();
        let factors = self.sum()?;
        let intercept = varying.intercept.is_none_or(|(kept, _)| kept);
        if !varying.groups.is_empty() || (!intercept && varying.terms.is_empty()) {
            let remedy = "Write it as `(1 | Site)`, `(1 + Length | Site)` or `(0 + Length | Site)`.";
            return Err(error_at(self.text, at, "this group term has no intercept or slope of its own", remedy));
        }
        if factors.terms.is_empty() || !factors.groups.is_empty() || factors.intercept.is_some() {
            let remedy = "Write it as `(1 | Site)` or `(1 | Region/Pack)`.";
            return Err(error_at(self.text, start, "only grouping factors can follow the `|`", remedy));
        }
        let mut formula = Formula::default();
        for term in factors.terms {
            let columns = distinct(term.into_iter().map(|variable| variable.name));
            let group = GroupTerm { columns, intercept, slopes: varying.terms.clone() };
            formula.add(Formula { groups: vec![group], ..Formula::default() });
            within_limit(&formula)?;
        }
        Ok(formula)
    }

    /// The interaction of each term on the left with each on the right.
    fn cross(&mut self, left: &Formula, right: &Formula, at: usize) -> Result<Formula> {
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

    fn close(&mut self) -> Result<()> {
        if self.take(')') { Ok(()) } else { Err(self.unexpected("`)`")) }
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn position(&self) -> usize {
        self.tokens[self.next].1
    }

    fn take(&mut self, sign: char) -> bool {
        let found = *self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    fn error(&self, found: &str, remedy: &str) -> Error {
        error_at(self.text, self.position(), found, remedy)
    }

    fn unexpected(&self, expected: &str) -> Error {
        const NAMES: &str = "Join terms with `+`, and put a name that has spaces or signs in back-quotes.";
        let (found, remedy) = match self.peek() {
            Token::Name(word) | Token::Number(word) => (format!("`{word}`"), NAMES),
            Token::Sign('|') => ("`|`".into(), "Put each group term in its own brackets, as in `(1 | Site)`."),
            Token::Sign(sign) => (format!("`{sign}`"), NAMES),
            Token::End => ("the end".into(), "Complete the formula, as in `~ Sex + (1 | Site)`."),
        };
        self.error(&format!("expected {expected}, but found {found}"), remedy)
    }
}
