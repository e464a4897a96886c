//! One entry point to every question that can be asked of a study or a fit, so that the command, R and
//! Python share their options, defaults and messages.

mod catalogue;
mod options;
mod question;

pub use catalogue::QUESTIONS;
pub(crate) use options::option;
pub use options::{QuestionOption, Shape};
pub use question::{Needs, Question, Subject, ask, question};
