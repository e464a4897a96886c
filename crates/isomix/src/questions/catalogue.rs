//! Every question, with its options.

use super::{Needs, Question, QuestionOption, Shape};
use crate::insight;

const fn option(name: &'static str, shape: Shape, help: &'static str) -> QuestionOption {
    QuestionOption { name, shape, help }
}

const COMBINE: QuestionOption =
    option("combine", Shape::Sums, "Sources to add draw by draw, as in 'depleted=C3+SPOM'. Give one for each sum.");

const INTERVAL: QuestionOption =
    option("interval", Shape::Number, "The probability that each interval holds. The default is 0.95.");

const GROUPS: QuestionOption = option(
    "groups",
    Shape::Names,
    "Only these groups, as the summary labels them. A column stands for its levels. The default is all.",
);

/// Every question, in the order of a study's life.
pub const QUESTIONS: &[Question] = &[
    Question {
        name: "summary",
        about: "Summarise the shares of a fit, or sums of them.",
        needs: Needs::Fit,
        options: &[COMBINE, INTERVAL, GROUPS],
        answer: |request| insight::summary(request.fit()?, &request.options()?),
    },
    Question {
        name: "resolve",
        about: "Say which shares the data resolve, and find the sums that they do.",
        needs: Needs::Fit,
        options: &[GROUPS],
        answer: |request| insight::resolve(request.fit()?, &request.options()?),
    },
    Question {
        name: "contrast",
        about: "Compare sources or groups with each other, and rank the sources.",
        needs: Needs::Fit,
        options: &[
            option("sources", Shape::Names, "The sources or sums to compare, as in Deer,Salmon. The default is all."),
            option(
                "groups",
                Shape::Names,
                "Two or more groups to compare, or one in which to compare the sources. A column stands for its \
                 levels. By default the sources are compared within every group.",
            ),
            COMBINE,
            INTERVAL,
        ],
        answer: |request| insight::contrast(request.fit()?, &request.options()?),
    },
    Question {
        name: "predict",
        about: "Predict the shares at new values, for a new level, or along a covariate.",
        needs: Needs::Fit,
        options: &[
            option(
                "at",
                Shape::Levels,
                "Columns and their values, as in Sex=F,Length=50,100. Every combination is predicted. `all` is every \
                 level, and a grouping factor can have a new one.",
            ),
            option("newdata", Shape::Table, "A table with a row for each prediction."),
            option("along", Shape::Text, "A continuous covariate to follow across the range of the data."),
            option("points", Shape::Count, "The number of values along it. The default is 50."),
            COMBINE,
            INTERVAL,
        ],
        answer: |request| insight::predict(request.fit()?, &request.options()?, request.tables),
    },
    Question {
        name: "diagnose",
        about: "Check a fit against its mixtures: coverage, unexplained mixtures and variance explained.",
        needs: Needs::Fit,
        options: &[INTERVAL],
        answer: |request| insight::diagnose(request.fit()?, &request.options()?, request.watcher),
    },
    Question {
        name: "compare",
        about: "Compare fits of the same mixtures by leave-one-out cross-validation.",
        needs: Needs::Fits,
        options: &[option(
            "refits",
            Shape::Count,
            "The most refits of each model for mixtures whose Pareto k is too high. By default, as many as take a \
             few seconds.",
        )],
        answer: |request| insight::compare(&request.fits()?, &request.options()?, request.watcher),
    },
];
