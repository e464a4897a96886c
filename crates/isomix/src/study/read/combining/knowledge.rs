//! What the settings say of the members, as it applies to the sources that they are combined into.

use indexmap::IndexMap;

use super::Combining;
use crate::base::names::{ALL, Names, fold};
use crate::base::text::excerpt;
use crate::error::Problem;
use crate::findings::Findings;
use crate::settings::{DiscriminationInput, Numbers, Settings, place};
use crate::spec::Spec;
use crate::study::Constraint;
use crate::study::read::inequality;
use crate::study::read::weights::{depth, named};

/// What the numbers of the members make for the combined source.
#[derive(Clone, Copy)]
enum Rule {
    /// Their sum, with this for a member that has none.
    Sum(Option<f64>),
    /// Nothing follows from them.
    Unknown,
}

impl Combining {
    /// The settings with `absent` and the discrimination for the members, and the shares for the fit's sources.
    pub fn settings(&self, given: &Settings, findings: &mut Findings) -> Settings {
        let mut settings = given.clone();
        if self.combined().is_empty() {
            return settings;
        }
        let of_means = if Spec::of(given).dirichlet { Rule::Sum(None) } else { Rule::Unknown };
        let mut truth = given.truth.as_ref().map(named);
        let shares = [
            ("prior", &mut settings.prior, Rule::Sum(Some(1.0))),
            ("prior_counts", &mut settings.prior_counts, Rule::Sum(Some(0.0))),
            ("prior_means", &mut settings.prior_means, of_means),
            ("prior_sds", &mut settings.prior_sds, Rule::Unknown),
            ("truth", &mut truth, Rule::Sum(Some(0.0))),
        ];
        for (key, numbers, rule) in shares {
            numbers.iter_mut().for_each(|numbers| self.add_up(numbers, key, rule, findings));
        }
        if let Some(Numbers::Named(shares)) = truth {
            let share = |(name, share)| if let Numbers::One(share) = share { Some((name, share)) } else { None };
            settings.truth = Some(shares.into_iter().filter_map(share).collect());
        }
        let means = settings.discrimination.as_mut().and_then(|given| match given {
            DiscriminationInput::Numbers(means) => Some(means),
            DiscriminationInput::Table(_) => None,
        });
        means.into_iter().chain(&mut settings.discrimination_sd).for_each(|numbers| self.hand_down_numbers(numbers));
        settings.absent.iter_mut().for_each(|absent| self.hand_down(absent, |own, shared| own.extend(shared.clone())));
        settings
    }

    /// Gives the entry of each combined source to its members. One that has its own is left to `merge`.
    fn hand_down<T: Clone>(&self, entries: &mut IndexMap<String, T>, merge: impl Fn(&mut T, &T)) {
        for (name, members) in self.combined() {
            let Some((_, shared)) = find(entries, name).and_then(|at| entries.shift_remove_index(at)) else { continue };
            for name in members.into_iter().map(|member| &self.members[member]) {
                match find(entries, name) {
                    Some(own) => merge(&mut entries[own], &shared),
                    None => drop(entries.insert(name.clone(), shared.clone())),
                }
            }
        }
    }

    /// Likewise wherever numbers by tracer are nested by source.
    fn hand_down_numbers(&self, numbers: &mut Numbers) {
        match (depth(numbers), numbers) {
            (2, Numbers::Named(sources)) => self.hand_down(sources, |_, _| ()),
            (3, Numbers::Named(levels)) => levels.values_mut().for_each(|numbers| self.hand_down_numbers(numbers)),
            _ => {}
        }
    }

    /// Replaces the members' entries by one for their combined source, in the numbers of every level.
    fn add_up(&self, numbers: &mut Numbers, key: &str, rule: Rule, findings: &mut Findings) {
        let (is_nested, Numbers::Named(entries)) = (depth(numbers) > 1, numbers) else { return };
        if is_nested {
            return entries.values_mut().for_each(|numbers| self.add_up(numbers, key, rule, findings));
        }
        let number = |entry: &Numbers| if let Numbers::One(number) = entry { Some(*number) } else { None };
        for (name, members) in self.combined() {
            let mut take =
                |member: &usize| number(&entries.shift_remove_index(find(entries, &self.members[*member])?)?.1);
            let given: Vec<Option<f64>> = members.iter().map(&mut take).collect();
            if given.iter().all(Option::is_none) {
                continue;
            }
            let shared = entries.iter().find(|(name, _)| fold(name) == ALL).and_then(|(_, entry)| number(entry));
            let sum = match rule {
                Rule::Sum(default) if find(entries, name).is_none() => {
                    // A number that no source may have is left for its own check to refuse.
                    let least = given.iter().flatten().copied().fold(0.0, f64::min);
                    let sum: Option<f64> = given.iter().map(|given| given.or(shared).or(default)).sum();
                    sum.map(|sum| if least < 0.0 { least } else { sum })
                }
                _ => None,
            };
            let Some(sum) = sum else {
                let (found, or_all) = match rule {
                    Rule::Sum(_) => ("only some of them, or it as well", ", or one for each member"),
                    Rule::Unknown => ("members, whose numbers do not add up to its own", ""),
                };
                let found = format!("{} are combined into `{name}`, and this names {found}", self.listed(&members));
                findings.problem(place(key), found, format!("Give one entry for `{name}`{or_all}."));
                continue;
            };
            entries.insert(name.clone(), Numbers::One(sum));
        }
    }

    /// The inequalities of a constraint on the fit's sources. It may name a combined one, or the sum of its members.
    pub fn constraints(&self, text: &str) -> Result<Vec<Constraint>, Problem> {
        let merge = |constraint: Constraint| {
            let Constraint { text, weights: given, .. } = &constraint;
            let mut weights = vec![0.0; self.sources.len()];
            for (source, weight) in weights.iter_mut().enumerate() {
                let members = self.members_of(source);
                if members.iter().any(|&member| given[member] != given[members[0]]) {
                    let (name, members) = (&self.sources[source], self.listed(&members));
                    let found = format!("{members} are combined into `{name}`, so they have no shares of their own");
                    let remedy = format!("Write it in terms of `{name}`, or do not combine them.");
                    return Err(Problem::new(format!("constraint \"{}\"", excerpt(text)), found, remedy));
                }
                *weight = given[members[0]] + self.alias(members[0]).map_or(0.0, |alias| given[alias]);
            }
            Ok(Constraint { weights, ..constraint })
        };
        inequality::parse(text, &self.names())?.into_iter().map(merge).collect()
    }
}

/// The index of the entry that has a name, however it is spelt.
fn find<T>(entries: &IndexMap<String, T>, name: &String) -> Option<usize> {
    let name = Names::new(std::slice::from_ref(name));
    entries.keys().position(|key| name.find(key).is_some())
}
