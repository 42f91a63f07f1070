//! Rules for the shape of the source: nothing imports in a cycle, `standalone` needs only the public API, and every
//! snippet in the manual is compiled.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs,
    path::PathBuf,
};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
// Here `crate::` reaches only what the library makes public, so this test does not build if `standalone` uses more.
#[cfg(feature = "standalone")]
use throng::*;

#[cfg(feature = "standalone")]
#[allow(dead_code, unused_imports, reason = "it only has to compile")]
#[path = "../src/standalone/mod.rs"]
mod standalone;

#[test]
fn the_library_has_no_import_cycle() {
    assert_no_cycle("src", "lib.rs");
}

#[test]
fn the_command_has_no_import_cycle() {
    assert_no_cycle("src/bin/throng", "main.rs");
}

#[test]
fn a_cycle_is_found_however_it_is_spelled() {
    let ways_back = [
        "use super::one::One;",
        "use crate::{a::{One as Other}};",
        "use super::one::*;",
        "fn f(_: crate::One) {}",
        "use crate::a; fn f(_: a::One) {}",
        "fn f() { use super::One; }",
        "fn f() { assert!(matches!(0, super::One::X)); }",
        "mod inner { fn f(_: super::super::One) {} }",
    ];
    for way_back in ways_back {
        assert_eq!(made_up(way_back, ""), ["files: a/one.rs -> a/two.rs -> a/one.rs"], "{way_back}");
    }
}

#[test]
fn modules_can_be_in_a_cycle_when_no_files_are() {
    assert_eq!(made_up("use crate::b::B;", "use crate::a::Three;"), ["modules: a -> b -> a"]);
}

#[test]
fn re_exports_comments_and_tests_make_no_cycle() {
    let two =
        "pub use super::One;\n/// [`crate::One`]\npub(in crate::a) struct X; #[cfg(test)] mod t { use crate::One; }";
    assert_eq!(made_up(two, "use crate::One;"), [""; 0]);
}

#[test]
fn every_page_with_a_rust_snippet_is_compiled() {
    let library = fs::read_to_string(repository().join("src/lib.rs")).unwrap();
    let listed = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = listed.map(|name| format!("docs/{}", name.display())).filter(|page| page.ends_with(".md"));
    for page in pages.chain(["README.md".into()]) {
        let text = fs::read_to_string(repository().join(&page)).unwrap();
        let fences: Vec<_> = text.lines().filter_map(|line| line.trim_start().strip_prefix("```rust")).collect();
        let is_included = library.contains(&format!("include_str!(\"../{page}\")"));
        assert!(fences.is_empty() || is_included, "add {page} to `manual` in src/lib.rs");
        assert!(!fences.iter().any(|fence| fence.contains("ignore")), "{page} has a snippet that is ignored");
    }
}

#[test]
fn the_c_header_is_current() {
    let config = cbindgen::Config::from_file(repository().join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(repository().join("src/capi/mod.rs"));
    let (path, mut header) = (repository().join("assets/throng.h"), Vec::new());
    builder.generate().unwrap().write(&mut header);
    if std::env::var_os("THRONG_UPDATE_HEADER").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(str::from_utf8(&header).unwrap().lines());
    assert!(is_current, "run this test again with THRONG_UPDATE_HEADER=1");
}

#[test]
fn an_embedder_builds_at_most_70_packages() {
    let arguments =
        "tree --locked --no-default-features --features gltf,lod,gpu-allocator --edges normal,build --prefix none";
    let output = std::process::Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    let tree = String::from_utf8(output.stdout).unwrap();
    let packages: BTreeSet<Vec<&str>> = tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    assert!((20..=70).contains(&packages.len()), "{}: {}", packages.len(), String::from_utf8_lossy(&output.stderr));
}

fn repository() -> PathBuf {
    env!("CARGO_MANIFEST_DIR").into()
}

fn assert_no_cycle(folder: &str, root: &str) {
    let source = Source::parse(root, &|file| fs::read_to_string(repository().join(folder).join(file)).ok());
    let cycles = source.cycles();
    assert!(cycles.is_empty(), "move what these share to a file below them:\n{}", cycles.join("\n"));
}

/// The cycles of a small crate in which `a/one.rs` imports `a/two.rs`.
fn made_up(two: &str, b: &str) -> Vec<String> {
    let files = BTreeMap::from([
        ("lib.rs", "mod a; mod b; pub use a::*;".to_owned()),
        ("a/mod.rs", "mod one; mod two; mod three; pub use self::{one::One, three::Three, two::Two};".into()),
        ("a/one.rs", "pub struct One(super::Two);".into()),
        ("a/two.rs", format!("pub struct Two; {two}")),
        ("a/three.rs", "pub struct Three;".into()),
        ("b.rs", format!("pub struct B; {b}")),
    ]);
    Source::parse("lib.rs", &|file| files.get(file).cloned()).cycles()
}

/// The segments of a path.
type Names = Vec<String>;
type Graph<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// A crate's modules, less its tests, by their paths from the root.
struct Source(BTreeMap<Names, Module>);

#[derive(Default)]
struct Module {
    file: String,
    defined: BTreeSet<String>,
    /// Every `use`, by the name that it brings in. A glob's is `*`.
    imports: Vec<(String, Names)>,
    /// The paths that it depends on. A re-export is not one.
    used: BTreeSet<Names>,
    children: Vec<syn::ItemMod>,
}

impl Source {
    fn parse(root: &str, read: &dyn Fn(&str) -> Option<String>) -> Self {
        let open = |file: String| Some((syn::parse_file(&read(&file)?).expect(&file).items, file));
        let (mut modules, mut pending) = (BTreeMap::new(), vec![(Names::new(), open(root.into()).expect(root))]);
        while let Some((path, (items, file))) = pending.pop() {
            let mut module = Module { file, ..Module::default() };
            items.iter().for_each(|item| module.visit_item(item));
            for child in std::mem::take(&mut module.children) {
                let path = [&path[..], &[child.ident.to_string()]].concat();
                let stem = path.join("/");
                let inline = child.content.map(|(_, items)| (items, module.file.clone()));
                let found = inline.or_else(|| open(format!("{stem}.rs"))).or_else(|| open(format!("{stem}/mod.rs")));
                pending.push((path, found.expect(&stem)));
            }
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The module that a path names, or that defines the item that it names. `None` if it is not in this crate.
    fn resolve(&self, from: &[String], path: &[String], seen: &mut BTreeSet<(Names, Names)>) -> Option<Names> {
        let Some((name, rest)) = path.split_first() else { return Some(from.into()) };
        // Globs may lead to each other, and `use glam;` to itself.
        if !seen.insert((from.into(), path.into())) {
            return None;
        }
        let (module, child) = (&self.0[from], [from, &path[..1]].concat());
        match name.as_str() {
            "crate" => self.resolve(&[], rest, seen),
            "self" => self.resolve(from, rest, seen),
            "super" => self.resolve(from.split_last()?.1, rest, seen),
            _ if rest.is_empty() && module.defined.contains(name) => Some(from.into()),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, seen),
            _ if module.defined.contains(name) => Some(from.into()),
            _ => match module.imports.iter().find(|(alias, _)| alias == name) {
                Some((_, target)) => self.resolve(from, &[target, rest].concat(), seen),
                None => module.imports.iter().filter(|(alias, _)| alias == "*").find_map(|(_, target)| {
                    let source = self.resolve(from, target, seen)?;
                    self.resolve(&source, path, seen)
                }),
            },
        }
    }

    fn cycles(&self) -> Vec<String> {
        let (mut files, mut modules) = (Graph::new(), Graph::new());
        for (from, module) in &self.0 {
            // A lone word that is also a child module's name is a variable.
            let is_variable = |path: &Names| path.len() == 1 && self.0.contains_key(&[&from[..], path].concat());
            for path in module.used.iter().filter(|path| !is_variable(path)) {
                let found = self.resolve(from, path, &mut BTreeSet::new());
                let Some((to, target)) = found.and_then(|to| self.0.get_key_value(&to)) else { continue };
                let [top_from, top_to] = [from, to].map(|path| path.first().map_or("crate", String::as_str));
                files.entry(&module.file).or_default().insert(&target.file);
                modules.entry(top_from).or_default().insert(top_to);
            }
        }
        let mut cycles = Vec::new();
        for (kind, graph) in [("modules", modules), ("files", files)] {
            let mut named = BTreeSet::new();
            for start in graph.keys() {
                if let Some(cycle) = shortest_cycle(&graph, start).filter(|_| !named.contains(start)) {
                    cycles.push(format!("{kind}: {}", cycle.join(" -> ")));
                    named.extend(cycle);
                }
            }
        }
        cycles
    }
}

/// A way from `start` back to it through some other node.
fn shortest_cycle<'a>(graph: &Graph<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut ways, mut reached) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        let last = *way.last()?;
        for &next in graph.get(last).into_iter().flatten().filter(|&&next| next != last && reached.insert(next)) {
            let longer = [&way[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            ways.push_back(longer);
        }
    }
    None
}

impl Module {
    fn import(&mut self, mut path: Names, tree: &syn::UseTree, is_re_export: bool) {
        let alias = match tree {
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree, is_re_export));
            }
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_re_export);
            }
            syn::UseTree::Name(name) => {
                path.extend((name.ident != "self").then(|| name.ident.to_string()));
                path[path.len() - 1].clone()
            }
            syn::UseTree::Rename(name) => {
                path.push(name.ident.to_string());
                name.rename.to_string()
            }
            syn::UseTree::Glob(_) => "*".into(),
        };
        self.used.extend((!is_re_export).then(|| path.clone()));
        self.imports.push((alias, path));
    }

    /// A macro's arguments need not parse, so any words that `::` joins count as a path.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Names::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
                TokenTree::Ident(word) => drop(self.used.insert(std::mem::replace(&mut path, vec![word.to_string()]))),
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        self.used.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::Item::*;
        let name = match item {
            Mod(child) => return self.children.extend((!child.attrs.iter().any(is_for_tests)).then(|| child.clone())),
            Use(import) => {
                return self.import(Names::new(), &import.tree, !matches!(import.vis, syn::Visibility::Inherited));
            }
            Const(item) => Some(&item.ident),
            Enum(item) => Some(&item.ident),
            Fn(item) => Some(&item.sig.ident),
            Macro(item) => item.ident.as_ref(),
            Static(item) => Some(&item.ident),
            Struct(item) => Some(&item.ident),
            Trait(item) => Some(&item.ident),
            Type(item) => Some(&item.ident),
            Union(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    // `pub(in crate::scene)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
}
