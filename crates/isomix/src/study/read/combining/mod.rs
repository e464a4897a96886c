//! Sources that are combined before the fit. The tables are read and checked for the members, and then pooled.

mod knowledge;
mod pool;

use crate::base::names::{ALL, Names, fold};
use crate::base::text::{excerpt, trim, without_controls};
use crate::error::list;
use crate::findings::Findings;
use crate::settings::{Settings, place};

/// How the sources of the table become those of the fit.
pub struct Combining {
    /// The sources of the table that the study uses.
    pub members: Vec<String>,
    /// The sources of the fit. A combined one stands where its first member did.
    pub sources: Vec<String>,
    /// Each member's index into `sources`.
    source_of: Vec<usize>,
}

impl Combining {
    /// What `combine_sources` makes of `members`. It may also name the sources that are `left_out`.
    pub fn read(members: &[String], left_out: &[String], settings: &Settings, findings: &mut Findings) -> Self {
        let (known, left_out, setting) = (Names::new(members), Names::new(left_out), place("combine_sources"));
        let mut renamed: Vec<Option<String>> = vec![None; members.len()];
        for (typed, given) in settings.combine_sources.iter().flatten() {
            let name = without_controls(trim(typed));
            let is_taken = renamed.iter().flatten().any(|other| fold(other) == fold(&name));
            if is_taken || name.is_empty() || fold(&name) == ALL || known.find(&name).or(left_out.find(&name)).is_some()
            {
                let found = format!("`{}` cannot be the name of a combined source", excerpt(&name));
                findings.problem(&setting, found, "Give it a name that no other source has, and that is not `all`.");
                continue;
            }
            // The option `combine` writes a sum as `Seal+Fish`.
            let is_source = |text: &str| known.find(text).or(left_out.find(text)).is_some();
            let split = |text| if is_source(text) { vec![text] } else { str::split(text, '+').map(trim).collect() };
            let given: Vec<&str> = given.iter().map(String::as_str).flat_map(split).collect();
            if given.len() < 2 {
                let found = format!("`{name}` has fewer than two members");
                findings.problem(&setting, found, "List them, as in `{ Marine = [\"Seal\", \"Fish\"] }`.");
            }
            for member in given.into_iter().filter(|member| left_out.find(member).is_none()) {
                let Some(index) = known.find(member) else {
                    findings.problem(&setting, format!("`{}` is not a source", excerpt(member)), known.suggest(member));
                    continue;
                };
                if renamed[index].replace(name.clone()).is_some() {
                    let found = format!("`{}` is listed twice", members[index]);
                    findings.problem(&setting, found, "A source can be a member of only one combination.");
                }
            }
        }
        let mut sources = indexmap::IndexSet::new();
        let names = renamed.into_iter().zip(members).map(|(name, member)| name.unwrap_or_else(|| member.clone()));
        let source_of = names.map(|name| sources.insert_full(name).0).collect();
        if sources.len() < 2 && members.len() > 1 {
            findings.problem(setting, "it leaves a single source", "Leave at least one source out of the combination.");
        }
        Self { members: members.into(), sources: sources.into_iter().collect(), source_of }
    }

    /// The members of one of the fit's sources.
    fn members_of(&self, source: usize) -> Vec<usize> {
        (0..self.members.len()).filter(|&member| self.source_of[member] == source).collect()
    }

    /// The name and the members of each combined source.
    pub fn combined(&self) -> Vec<(&String, Vec<usize>)> {
        let all = self.sources.iter().enumerate().map(|(source, name)| (name, self.members_of(source)));
        all.filter(|(name, members)| **name != self.members[members[0]]).collect()
    }

    /// The members that are pooled with one, and itself.
    pub fn fellows(&self, member: usize) -> Vec<usize> {
        self.members_of(self.source_of[member])
    }

    /// The members' names, and then those of the combined sources.
    pub fn names(&self) -> Vec<String> {
        self.members.iter().chain(self.combined().into_iter().map(|(name, _)| name)).cloned().collect()
    }

    /// The index among [`Self::names`] of the combined source that a member is in.
    pub fn alias(&self, member: usize) -> Option<usize> {
        Some(self.members.len() + self.combined().iter().position(|(_, members)| members.contains(&member))?)
    }

    fn listed(&self, members: &[usize]) -> String {
        list(&Vec::from_iter(members.iter().map(|&member| &self.members[member])))
    }
}
