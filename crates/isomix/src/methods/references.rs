//! The works that the methods can cite, isomix among them.

use std::fmt;

/// How the paragraph cites each work, and its entry in the list.
const REFERENCES: [(&str, &str); 6] = [
    (
        "Moore and Semmens 2008",
        "Moore JW, Semmens BX (2008). Incorporating uncertainty and prior information into stable isotope mixing \
         models. Ecology Letters 11: 470–480. doi:10.1111/j.1461-0248.2008.01163.x",
    ),
    (
        "Parnell et al. 2010",
        "Parnell AC, Inger R, Bearhop S, Jackson AL (2010). Source partitioning using stable isotopes: coping with \
         too much variation. PLoS ONE 5: e9672. doi:10.1371/journal.pone.0009672",
    ),
    (
        "Parnell et al. 2013",
        "Parnell AC, Phillips DL, Bearhop S, Semmens BX, Ward EJ, Moore JW, Jackson AL, Grey J, Kelly DJ, Inger R \
         (2013). Bayesian stable isotope mixing models. Environmetrics 24: 387–399. doi:10.1002/env.2221",
    ),
    (
        "Plummer 2015",
        "Plummer M (2015). Cuts in Bayesian graphical models. Statistics and Computing 25: 37–43. \
         doi:10.1007/s11222-014-9503-z",
    ),
    (
        "Stock et al. 2018",
        "Stock BC, Jackson AL, Ward EJ, Parnell AC, Phillips DL, Semmens BX (2018). Analyzing mixing systems using a \
         new generation of Bayesian tracer mixing models. PeerJ 6: e5096. doi:10.7717/peerj.5096",
    ),
    (
        "Vehtari et al. 2021",
        "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C (2021). Rank-normalization, folding, and \
         localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16: 667–718. \
         doi:10.1214/20-BA1221",
    ),
];

const AUTHOR: &str = "The isomix contributors";
const TITLE: &str = "isomix: Bayesian mixing models for stable isotopes and other tracers";
const YEAR: u32 = 2027;

/// How to cite a release of isomix. It displays as an entry in a list of references.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Citation<'a> {
    /// The release.
    pub version: &'a str,
}

impl Citation<'_> {
    /// That of this release.
    pub const CURRENT: Self = Self { version: env!("CARGO_PKG_VERSION") };

    /// As a BibTeX entry.
    pub fn bibtex(self) -> String {
        let version = self.version;
        format!(
            "@misc{{isomix,\n  author = {{{{{AUTHOR}}}}},\n  title = {{{{{TITLE}}}}},\n  year = {{{YEAR}}},\n  \
             note = {{Version {version}. Computer software}}\n}}"
        )
    }

    /// As a sentence cites it.
    pub(super) fn in_text() -> String {
        format!("{AUTHOR} {YEAR}")
    }
}

impl fmt::Display for Citation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{AUTHOR} ({YEAR}). {TITLE}. Version {}. Computer software.", self.version)
    }
}

/// The works that a paragraph about a fit by this `version` cites, in alphabetical order.
pub(super) fn cited_in(paragraph: &str, version: &str) -> Vec<String> {
    let cited = REFERENCES.iter().filter(|(citation, _)| paragraph.contains(citation));
    let mut entries: Vec<String> = cited.map(|&(_, entry)| entry.into()).collect();
    entries.push(Citation { version }.to_string());
    entries.sort();
    entries
}
