//! Arithmetic on columns, as in `log(Mass + 1)` or `I(Mass / Length^3)`.

use std::fmt::{self, Display, Formatter};

use super::lexer::quoted;

/// A number for each mixture.
#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Column(String),
    Number(f64),
    Negative(Box<Expression>),
    /// The operator is one of `+ - * / ^`.
    Binary(Box<Expression>, char, Box<Expression>),
    /// The index is into [`FUNCTIONS`].
    Call(usize, Box<Expression>),
}

type Function = fn(f64) -> f64;

/// The functions of one number, under their names in R.
pub(super) const FUNCTIONS: [(&str, Function); 7] = [
    ("log", libm::log),
    ("log10", libm::log10),
    ("log2", libm::log2),
    ("log1p", libm::log1p),
    ("sqrt", f64::sqrt),
    ("exp", libm::exp),
    ("abs", f64::abs),
];

impl Expression {
    /// Its columns from left to right, with repeats.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Column(name) => vec![name],
            Self::Number(_) => Vec::new(),
            Self::Negative(inner) | Self::Call(_, inner) => inner.columns(),
            Self::Binary(left, _, right) => [left.columns(), right.columns()].concat(),
        }
    }

    /// Its value, given that of each column.
    pub fn value(&self, column: &impl Fn(&str) -> f64) -> f64 {
        match self {
            Self::Column(name) => column(name),
            Self::Number(number) => *number,
            Self::Negative(inner) => -inner.value(column),
            Self::Call(function, inner) => FUNCTIONS[*function].1(inner.value(column)),
            Self::Binary(left, operator, right) => {
                let (left, right) = (left.value(column), right.value(column));
                match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    '/' => left / right,
                    _ => libm::pow(left, right),
                }
            }
        }
    }

    /// As a term of a formula, where arithmetic needs `I()`.
    pub fn as_term(&self) -> String {
        if let Self::Call(..) = self { self.to_string() } else { format!("I({self})") }
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(_, '+' | '-', _) => 0,
            Self::Binary(_, '*' | '/', _) => 1,
            Self::Negative(_) => 2,
            Self::Binary(..) => 3,
            _ => 4,
        }
    }

    /// In brackets, unless it binds more tightly than `outer`.
    fn within(&self, outer: u8) -> String {
        if self.precedence() > outer { self.to_string() } else { format!("({self})") }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        match self {
            Self::Column(name) if name.parse::<f64>().is_ok() => write!(f, "`{name}`"),
            Self::Column(name) => f.write_str(&quoted(name)),
            Self::Number(number) => write!(f, "{number}"),
            Self::Negative(inner) => write!(f, "-{}", inner.within(own)),
            Self::Call(function, inner) => write!(f, "{}({inner})", FUNCTIONS[*function].0),
            Self::Binary(left, '^', right) => write!(f, "{}^{}", left.within(own), right.within(own)),
            Self::Binary(left, operator, right) if left.precedence() == own => {
                write!(f, "{left} {operator} {}", right.within(own))
            }
            Self::Binary(left, operator, right) => write!(f, "{} {operator} {}", left.within(own), right.within(own)),
        }
    }
}
