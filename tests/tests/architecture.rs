//! The floor plan: modules import each other in one direction, and the prover stands alone.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

fn cargo(arguments: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A list of what is allowed also catches a solver or a reader that nobody thought to forbid.
#[test]
fn the_prover_depends_on_no_data_reader_solver_or_fit() {
    const OURS: [&str; 3] = ["celm-proof", "celm-base", "elm-embedded"];
    const ALLOWED: &str = "annotate-snippets cobs crc embedded-hal encoding_rs heapless libm \
        memchr micromath num-bigint num-rational num-traits postcard rand rand_chacha rayon serde \
        serde_json sha2 strsim tempfile thiserror toml";
    for package in OURS {
        let tree = cargo(&format!(
            "tree -p {package} -e normal,build --depth 1 --prefix none"
        ));
        assert!(
            tree.starts_with(package) && tree.lines().count() > 1,
            "{tree}"
        );
        for name in tree.lines().filter_map(|line| line.split(' ').next()) {
            let mut allowed = ALLOWED.split(' ').chain(OURS);
            assert!(allowed.any(|each| each == name), "{package} uses {name}");
        }
    }
}

#[test]
fn no_crate_has_an_import_cycle_between_modules() {
    let metadata = cargo("metadata --no-deps --format-version=1");
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let roots: Vec<PathBuf> = packages
        .flat_map(|package| package["targets"].as_array().unwrap())
        .filter(|target| target["kind"][0] != "test")
        .map(|target| target["src_path"].as_str().unwrap().into())
        .collect();
    assert!(
        roots
            .iter()
            .any(|root| root.ends_with("celm-proof/src/lib.rs"))
    );
    let mut report = String::new();
    for root in roots {
        for import in cyclic_imports(&std::fs::read_to_string(&root).unwrap(), &root) {
            report += &format!("{}: {import}\n", root.display());
        }
    }
    assert!(report.is_empty(), "these imports form cycles:\n{report}");
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let count = |back: &str| {
        let source = format!(
            "pub use a::A; mod a {{ use crate::b::B; }} mod b {{ use super::c::C; }} mod c {{ {back} }}"
        );
        cyclic_imports(&source, Path::new("lib.rs")).len()
    };
    for back in [
        "use crate::a::A;",
        "use crate::{Other, a::{self as first}};",
        "use super::A;",
        "use super::*;",
        "mod deep { fn f() { println!(\"{}\", super::super::a::f()); } }",
    ] {
        assert_eq!(count(back), 3, "{back}");
    }
    for harmless in [
        "",
        "/// [`crate::a`]\nfn f() {}",
        "#[cfg(test)] mod tests { use crate::a; }",
    ] {
        assert_eq!(count(harmless), 0, "{harmless}");
    }
}

/// The imports between sibling modules, at any depth, that lie on a cycle.
///
/// A module stands for all that is below it. It may use its parent's own items, and tests anything.
fn cyclic_imports(source: &str, root: &Path) -> Vec<String> {
    let mut modules = Modules::default();
    modules.read(source.parse().unwrap(), &[], root.parent().unwrap());
    let mut edges = BTreeMap::new();
    for (user, module) in &modules.0 {
        for (_, path) in &module.paths {
            for owner in modules.owners(user, path) {
                let shared = user.iter().zip(&owner).take_while(|(a, b)| a == b).count();
                if let (Some(from), Some(to)) = (user.get(..=shared), owner.get(..=shared)) {
                    let example = format!("{} uses {}", user.join("::"), path.join("::"));
                    edges.insert((from.to_vec(), to.to_vec()), example);
                }
            }
        }
    }
    let reaches = |start: &Names, goal: &Names| {
        let (mut open, mut seen) = (vec![start], BTreeSet::new());
        while let Some(module) = open.pop() {
            let next = edges
                .keys()
                .filter(|(from, to)| from == module && seen.insert(to));
            open.extend(next.map(|(_, to)| to));
        }
        seen.contains(goal)
    };
    let cyclic = edges.iter().filter(|((from, to), _)| reaches(to, from));
    cyclic.map(|(_, example)| example.clone()).collect()
}

/// The segments of a path.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path in the module, with the name that it gets if it is in a `use`.
    paths: Vec<(Option<String>, Names)>,
}

#[derive(Default)]
struct Modules(BTreeMap<Names, Module>);

impl Modules {
    /// Reads tokens, not syntax, so as to see the paths in the arguments of macros too.
    fn read(&mut self, code: TokenStream, module: &[String], folder: &Path) {
        self.0.entry(module.to_vec()).or_default();
        let tokens: Vec<_> = code.into_iter().collect();
        let mut rest = tokens.as_slice();
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Group(group), _)
                    if group.to_string().replace(' ', "") == "[cfg(test)]" =>
                {
                    &after[after.iter().position(ends_item).map_or(0, |end| end + 1)..]
                }
                (TokenTree::Group(group), _) => {
                    self.read(group.stream(), module, folder);
                    after
                }
                (TokenTree::Ident(word), [name, body, after @ ..]) if word == "mod" => {
                    let folder = folder.join(name.to_string());
                    let code = match body {
                        TokenTree::Group(body) => body.stream(),
                        _ => std::fs::read_to_string(folder.with_extension("rs"))
                            .or_else(|_| std::fs::read_to_string(folder.join("mod.rs")))
                            .unwrap()
                            .parse()
                            .unwrap(),
                    };
                    self.read(code, &[module, &[name.to_string()]].concat(), &folder);
                    after
                }
                (TokenTree::Ident(word), [TokenTree::Ident(_), ..]) if word == "use" => self
                    .0
                    .get_mut(module)
                    .unwrap()
                    .read_path(after, Vec::new(), true),
                (TokenTree::Ident(_), [a, b, ..]) if is(a, ':') && is(b, ':') => self
                    .0
                    .get_mut(module)
                    .unwrap()
                    .read_path(rest, Vec::new(), false),
                _ => after,
            };
        }
    }

    /// The modules that define what `path` means in `module`, past any re-exports.
    fn owners(&self, module: &[String], path: &[String]) -> Vec<Names> {
        let [first, rest @ ..] = path else {
            return vec![module.to_vec()];
        };
        let child = [module, &path[..1]].concat();
        match first.as_str() {
            "crate" => self.owners(&[], rest),
            "self" => self.owners(module, rest),
            "super" => self.owners(&module[..module.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.owners(&child, rest),
            _ => {
                let imports = self.0[module].paths.iter().filter(|(name, target)| {
                    name.as_ref()
                        .is_some_and(|name| name == first || first == "*")
                        && target[0] != *first
                });
                imports
                    .flat_map(|(_, target)| self.owners(module, &[target, rest].concat()))
                    .chain([module.to_vec()])
                    .collect()
            }
        }
    }
}

impl Module {
    /// Records the path or the tree of paths at the start of `tokens`, and returns what follows.
    fn read_path<'a>(
        &mut self,
        tokens: &'a [TokenTree],
        mut path: Names,
        is_use: bool,
    ) -> &'a [TokenTree] {
        let mut rest = tokens;
        match tokens {
            [TokenTree::Group(list), after @ ..] if is_use => {
                let list: Vec<_> = list.stream().into_iter().collect();
                for branch in list
                    .split(|token| is(token, ','))
                    .filter(|branch| !branch.is_empty())
                {
                    self.read_path(branch, path.clone(), true);
                }
                return after;
            }
            [name, after @ ..] if matches!(name, TokenTree::Ident(_)) || is(name, '*') => {
                if path.is_empty() || name.to_string() != "self" {
                    path.push(name.to_string());
                }
                rest = after;
            }
            _ => {}
        }
        let name = match rest {
            [a, b, after @ ..] if is(a, ':') && is(b, ':') => {
                return self.read_path(after, path, is_use);
            }
            [TokenTree::Ident(word), alias, ..] if word == "as" => Some(alias.to_string()),
            _ => path.last().cloned(),
        };
        self.paths.push((name.filter(|_| is_use), path));
        rest
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn ends_item(token: &TokenTree) -> bool {
    is(token, ';')
        || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}
