//! The library's modules depend on each other one way, and use nothing that a browser lacks.

mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use source::{Segments, Source, sources};

/// For each module, those that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// The top-level module of an item, or the folder of `questions` that it is in.
fn node(path: &[String]) -> String {
    let is_command = path[0] == "questions" && path.len() > 1 && Path::new("src/questions").join(&path[1]).is_dir();
    path[..1 + usize::from(is_command)].join("::")
}

/// The path from the crate's root of what `source` calls `path`, unless that is in another crate.
fn resolve(path: &[String], source: &Source, root: &Source) -> Option<Segments> {
    let ups = path.iter().take_while(|name| *name == "super").count();
    let path = match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "super" => [&source.module[..source.module.len().saturating_sub(ups)], &path[ups..]].concat(),
        _ => return None,
    };
    let is_module = |name: &String| ["", ".rs"].iter().any(|end| Path::new(&format!("src/{name}{end}")).exists());
    if is_module(&path[0]) {
        return Some(path);
    }
    let exported = root.paths.iter().find(|export| export.contains(&path[0]) && export[0] != "crate");
    let exported = exported.unwrap_or_else(|| panic!("{:?} uses the public API's `{}`", source.file, path[0]));
    is_module(&exported[0]).then(|| exported.clone())
}

fn graph() -> Graph {
    let (roots, modules): (Vec<Source>, Vec<Source>) =
        sources(Path::new("src"), &[]).into_iter().partition(|source| source.module.is_empty());
    let mut graph = Graph::new();
    for source in &modules {
        let own = node(&source.module);
        let used = source.paths.iter().filter_map(|path| resolve(path, source, &roots[0])).map(|path| node(&path));
        graph.entry(own.clone()).or_default().extend(used.filter(|used| *used != own));
    }
    graph
}

/// What is left once every module that uses no other, or that no other uses, has been taken away in turn.
fn cycles(mut graph: Graph) -> Graph {
    let is_end =
        |graph: &Graph, name: &String| graph[name].is_empty() || !graph.values().any(|used| used.contains(name));
    while let Some(end) = graph.keys().find(|name| is_end(&graph, name)).cloned() {
        graph.remove(&end);
        graph.values_mut().for_each(|used| _ = used.remove(&end));
    }
    graph
}

#[test]
fn no_modules_use_each_other() {
    assert_eq!(cycles(graph()), Graph::new());
}

#[test]
fn a_planted_cycle_is_found() {
    for (user, used) in [("base", "table"), ("settings", "study"), ("questions::loo", "questions::compare")] {
        let mut graph = graph();
        graph.get_mut(user).unwrap().insert(used.into());
        assert!(cycles(graph).get(user).is_some_and(|left| left.contains(used)), "{user} uses {used}");
    }
}

#[test]
fn only_the_host_has_files_threads_and_the_clock() {
    let forbidden = ["std::fs", "std::thread", "std::time", "std::env", "std::process", "tempfile::", "rayon::"];
    let mut found = Vec::new();
    for folder in ["src", "../isomix-mcmc/src", "../isomix-report/src"] {
        for source in sources(Path::new(folder), &[]) {
            let is_allowed = |path: &str| source.file.ends_with("base/parallel.rs") && path.starts_with("rayon::");
            let paths = source.paths.iter().map(|path| path.join("::"));
            let paths = paths.filter(|path| forbidden.iter().any(|start| path.starts_with(start)) && !is_allowed(path));
            found.extend(paths.map(|path| format!("{}: {path}", source.file.display())));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}
