//! Figures and reports of simulated studies.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod editing;
mod files;
mod methods;
mod numbers;
#[path = "../../../isomix/tests/support/recipe.rs"]
mod recipe;
mod studies;
