//! No modules import each other in a circle, a parent and its own children aside.
//!
//! A name counts for the file that defines it, whatever re-exports it. A folder counts as one module among its
//! siblings, so folders too import one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    /// By the name that each brings into scope.
    imports: BTreeMap<String, Segments>,
    /// Every path that it names, in imports and in code.
    paths: Vec<Segments>,
}

impl Module {
    fn add_import(&mut self, mut prefix: Segments, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                return self.add_import(prefix, &path.tree);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_import(prefix.clone(), tree)),
            UseTree::Glob(_) => return self.paths.push(prefix),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        prefix.extend((last != "self").then(|| last.to_string()));
        let name = if name == "self" { prefix[prefix.len() - 1].clone() } else { name.to_string() };
        self.imports.insert(name, prefix.clone());
        self.paths.push(prefix);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    // An inline module holds tests, which may use anything.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn add(&mut self, name: Segments, source: &str) {
        self.0.entry(name).or_default().visit_file(&syn::parse_file(source).unwrap());
    }

    fn add_folder(&mut self, name: &[String], folder: &Path) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let child = [name, &[stem.to_owned()]].concat();
            if path.is_dir() {
                self.add_folder(&child, &path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = if ["lib", "main", "mod"].contains(&stem) { name.to_vec() } else { child };
                self.add(name, &fs::read_to_string(&path).unwrap());
            }
        }
    }

    /// The module that defines what a path names. It is `from` for what another crate defines.
    fn resolve(&self, from: &[String], path: &[String]) -> Segments {
        let mut here = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&here[..], std::slice::from_ref(segment)].concat();
            match (segment.as_str(), self.0[&here].imports.get(segment)) {
                ("crate", _) => here.clear(),
                ("super", _) => drop(here.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => here = child,
                (_, Some(import)) if import[0] != *segment => {
                    return self.resolve(&here, &[import, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        here
    }

    /// Each import that is part of a circle.
    fn circular_imports(&self) -> BTreeSet<String> {
        let mut edges = BTreeMap::<_, BTreeSet<String>>::new();
        for (from, module) in &self.0 {
            for to in module.paths.iter().map(|path| self.resolve(from, path)) {
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                if shared < from.len().min(to.len()) {
                    let import = format!("{} imports {}", from.join("::"), to.join("::"));
                    edges.entry((from[..=shared].to_vec(), to[..=shared].to_vec())).or_default().insert(import);
                }
            }
        }
        let leads_to = |start: &Segments, goal: &Segments| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(here) = pending.pop() {
                pending.extend(edges.keys().filter(|(from, to)| from == here && seen.insert(to)).map(|(_, to)| to));
            }
            seen.contains(goal)
        };
        edges.iter().filter(|((from, to), _)| leads_to(to, from)).flat_map(|(_, imports)| imports.clone()).collect()
    }
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let mut found = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap().map(Result::unwrap) {
        let mut modules = Crate::default();
        modules.add_folder(&[], &entry.path().join("src"));
        found.extend(
            modules.circular_imports().iter().map(|import| format!("{}: {import}", entry.file_name().display())),
        );
    }
    assert!(found.is_empty(), "these imports make circles:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_and_folders_but_not_through_a_parent() {
    let circles = |last: &str| {
        let mut modules = Crate::default();
        modules.add(vec![], "pub use a::A;");
        modules.add(vec!["a".into()], "pub struct A(crate::b::B);");
        modules.add(vec!["b".into()], "use child::C; pub struct B;");
        modules.add(vec!["b".into(), "child".into()], last);
        Vec::from_iter(modules.circular_imports())
    };
    assert_eq!(circles("use crate::A;"), ["a imports b", "b::child imports a"]);
    assert!(circles("use super::B;").is_empty());
}
