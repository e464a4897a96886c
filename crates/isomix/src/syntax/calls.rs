//! The functions in a formula, and the arithmetic inside them.
//!
//! ```text
//! call     = "factor(" name ")" | "poly(" addition "," number ")" | "s(" addition { "," name "=" value } ")"
//!          | function "(" addition ")"
//! addition = multiple { ("+" | "-") multiple }
//! multiple = signed { ("*" | "/") signed }
//! signed   = "-" signed | operand [ "^" signed ]
//! operand  = name | number | [ function ] "(" addition ")"
//! ```

use std::ops::RangeInclusive;

use super::expression::{Expression, FUNCTIONS};
use super::lexer::{Token, error_at};
use super::parser::Parser;
use super::terms::{Curve, Formula, Period, Variable};
use crate::error::Result;

const DEGREES: RangeInclusive<usize> = 1..=8;
const KNOTS: RangeInclusive<usize> = 3..=60;

const CURVE_FORMS: &str = "Write it as `s(Day)`, `s(Day, by = Sex)`, `s(Month, period = 12)` or `s(Day, k = 30)`.";

impl Parser<'_> {
    /// The rest of a call that began at character `at`, after its opening bracket.
    pub(super) fn call(&mut self, function: &str, at: usize) -> Result<Formula> {
        let variable = match function {
            "s" => return Ok(Formula { curves: vec![self.curve(at)?], ..Formula::default() }),
            "factor" | "as.factor" => Variable::Factor(self.name()?),
            "poly" => self.polynomial(at)?,
            _ => {
                let expression = self.applied(function, at)?;
                Variable::of(self.with_column(expression, at)?)
            }
        };
        self.close().map(|()| Formula { terms: vec![vec![variable]], ..Formula::default() })
    }

    fn polynomial(&mut self, at: usize) -> Result<Variable> {
        let remedy = "Write it as `poly(Length, 2)`. For a curve of any shape, write `s(Length)`.";
        let expression = self.addition().and_then(|expression| self.with_column(expression, at))?;
        if !self.take(',') {
            return Err(self.error("`poly()` needs a degree", remedy));
        }
        if *self.peek() == Token::Name("degree".into()) {
            self.keyword()?;
        }
        let degree = self.whole_number(DEGREES)?;
        if *self.peek() == Token::Sign(',') {
            return Err(self.error("`poly()` takes only a column and a degree", remedy));
        }
        Ok(Variable::Function(expression, degree))
    }

    fn curve(&mut self, at: usize) -> Result<Curve> {
        let along = self.addition().and_then(|expression| self.with_column(expression, at))?;
        let (mut curve, mut given) = (Curve { along, by: None, period: None, knots: None }, Vec::new());
        while self.take(',') {
            let start = self.position();
            let second = |_| error_at(self.text, start, "a curve follows one covariate", CURVE_FORMS);
            let keyword = self.keyword().map_err(second)?;
            match keyword.as_str() {
                _ if given.contains(&keyword) => {
                    return Err(error_at(self.text, start, &format!("`{keyword}` is given twice"), "Give it once."));
                }
                "by" => curve.by = Some(self.factor()?),
                "k" => curve.knots = Some(self.whole_number(KNOTS)?),
                "period" => curve.period = Some(Period::Of(self.period()?)),
                "bs" => curve.period = curve.period.or(self.is_cyclic()?.then_some(Period::Calendar)),
                _ => {
                    return Err(error_at(self.text, start, &format!("`s()` has no argument `{keyword}`"), CURVE_FORMS));
                }
            }
            given.push(keyword);
        }
        self.close().map(|()| curve)
    }

    fn factor(&mut self) -> Result<Variable> {
        let name = self.name()?;
        if matches!(name.as_str(), "factor" | "as.factor") && self.take('(') {
            let name = self.name()?;
            return self.close().map(|()| Variable::Factor(name));
        }
        Ok(Variable::Column(name))
    }

    fn period(&mut self) -> Result<f64> {
        let at = self.position();
        let period = self.addition().ok().map(|expression| expression.value(&|_| f64::NAN));
        let remedy = "Give the length of one cycle in the column's unit: 12 for months, or 365.25 for days and dates.";
        (period.filter(|period| period.is_normal() && *period > 0.0))
            .ok_or_else(|| error_at(self.text, at, "a period must be a number above zero", remedy))
    }

    /// Reads mgcv's name of a basis. In one dimension its usual ones are all this cubic spline.
    fn is_cyclic(&mut self) -> Result<bool> {
        let is_cyclic = match self.peek() {
            Token::Text(basis) if ["cc", "cp"].contains(&basis.as_str()) => true,
            Token::Text(basis) if ["tp", "cr", "ps"].contains(&basis.as_str()) => false,
            _ => {
                let remedy = "Leave `bs` out, or write `bs = \"cc\"` for a cycle. Group effects are `(1 | Site)`.";
                return Err(self.error("a curve is a cubic spline, which may be cyclic", remedy));
            }
        };
        self.advance();
        Ok(is_cyclic)
    }

    /// Reads `name =`.
    fn keyword(&mut self) -> Result<String> {
        let name = self.name()?;
        if self.take('=') { Ok(name) } else { Err(self.unexpected("`=`")) }
    }

    fn with_column(&self, expression: Expression, at: usize) -> Result<Expression> {
        match expression.columns().is_empty() {
            true => Err(error_at(self.text, at, "this term uses no column", "Name one, as in `log(Mass)`.")),
            false => Ok(expression),
        }
    }

    /// A function of the arithmetic that follows, up to its closing bracket.
    fn applied(&mut self, function: &str, at: usize) -> Result<Expression> {
        let index = FUNCTIONS.iter().position(|(name, _)| *name == function);
        if index.is_none() && function != "I" {
            return Err(error_at(self.text, at, &format!("`{function}()` cannot be used here"), &instead_of(function)));
        }
        let inner = self.nested(Self::addition)?;
        if !matches!(self.peek(), Token::Sign(')') | Token::End | Token::Name(_)) {
            let remedy = "Use `+`, `-`, `*`, `/` and `^`, or add the result to the mixtures as a column.";
            return Err(self.error(&format!("`{function}()` takes one piece of arithmetic"), remedy));
        }
        Ok(match index {
            Some(index) => Expression::Call(index, inner.into()),
            None => inner,
        })
    }

    fn addition(&mut self) -> Result<Expression> {
        self.chain(['+', '-'], |parser| parser.chain(['*', '/'], Self::signed))
    }

    fn chain(&mut self, operators: [char; 2], operand: fn(&mut Self) -> Result<Expression>) -> Result<Expression> {
        let mut left = operand(self)?;
        while let Some(operator) = operators.into_iter().find(|&operator| self.take(operator)) {
            left = Expression::Binary(left.into(), operator, operand(self)?.into());
        }
        Ok(left)
    }

    fn signed(&mut self) -> Result<Expression> {
        if self.take('-') {
            return Ok(Expression::Negative(self.nested(Self::signed)?.into()));
        }
        let base = self.operand()?;
        Ok(if self.take('^') { Expression::Binary(base.into(), '^', self.nested(Self::signed)?.into()) } else { base })
    }

    fn operand(&mut self) -> Result<Expression> {
        let at = self.position();
        if let Token::Number(digits) = self.peek()
            && let Ok(number) = digits.parse()
        {
            self.advance();
            return Ok(Expression::Number(number));
        }
        let name = if *self.peek() == Token::Sign('(') { "I".into() } else { self.name()? };
        if !self.take('(') {
            return Ok(Expression::Column(name));
        }
        let inner = self.applied(&name, at)?;
        self.close().map(|()| inner)
    }
}

fn instead_of(function: &str) -> String {
    match function {
        "scale" => "Name the column alone: covariates are always centred and scaled.".into(),
        "C" => "Write `factor()` in its place.".into(),
        "ns" | "bs" | "te" | "ti" | "t2" | "gp" | "lo" | "sin" | "cos" => CURVE_FORMS.into(),
        "s" | "poly" | "factor" | "as.factor" => "Put it outermost, as in `s(log(Mass))`.".into(),
        _ => format!(
            "The functions are s, poly, factor, I, {}. If this is all one name, put it in back-quotes.",
            FUNCTIONS.map(|(name, _)| name).join(", ")
        ),
    }
}
