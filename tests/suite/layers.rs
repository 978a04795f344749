//! Tests that the layers of `src/` import only downward.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::{Project, repository};

/// The top-level modules, from the highest layer to the lowest. Modules on one line may not import each other.
const LAYERS: [&[&str]; 11] = [
    &["cli"],
    &["app"],
    &["view"],
    &["audio", "logic", "render"],
    &["load"],
    &["tracks"],
    &["files"],
    &["world", "playback"],
    &["scene"],
    &["keys"],
    &["output", "time"],
];
/// The small modules below every layer. They may import each other, and nothing else.
const BASE: [&str; 8] = ["color", "error", "id", "limits", "lock", "shader_struct", "terminal", "weight"];

/// Returns how many lines of `LAYERS` are above a top-level module.
fn depth(module: &str) -> usize {
    if BASE.contains(&module) {
        return LAYERS.len();
    }
    let line = LAYERS.iter().position(|modules| modules.contains(&module));
    line.unwrap_or_else(|| panic!("`{module}` is in no layer; add it to `LAYERS` or `BASE`"))
}

fn may_import(from: &str, to: &str) -> bool {
    from == to || depth(from) < depth(to) || (BASE.contains(&from) && BASE.contains(&to))
}

/// A name at the crate's root that a file refers to.
struct Import {
    file: PathBuf,
    /// The top-level module that the file belongs to.
    layer: String,
    name: String,
}

/// A module whose tokens are being read.
#[derive(Clone)]
struct Module {
    file: PathBuf,
    /// The folder that holds the files of its submodules.
    folder: PathBuf,
    /// The module's path from the crate's root.
    path: Vec<String>,
}

impl Module {
    fn child(&self, name: &str) -> Self {
        let path = [&self.path[..], &[name.to_owned()]].concat();
        Self { file: self.file.clone(), folder: self.folder.join(name), path }
    }
}

fn tokens_of(file: &Path) -> Vec<TokenTree> {
    let stream: TokenStream = fs::read_to_string(file).unwrap().parse().unwrap();
    stream.into_iter().collect()
}

/// Returns whether the tokens start with these words and punctuation marks.
fn starts_with(tokens: &[TokenTree], words: &[&str]) -> bool {
    let matches =
        |(token, word): (&TokenTree, &&str)| !matches!(token, TokenTree::Group(_)) && token.to_string() == *word;
    tokens.len() >= words.len() && tokens.iter().zip(words).all(matches)
}

/// Returns whether the tokens start with `#[cfg(test)]` or `#[cfg(all(test, …))]`.
fn is_test_only(tokens: &[TokenTree]) -> bool {
    let [TokenTree::Punct(hash), TokenTree::Group(attribute), ..] = tokens else { return false };
    let attribute = attribute.stream().to_string().replace(' ', "");
    hash.as_char() == '#' && (attribute == "cfg(test)" || attribute.starts_with("cfg(all(test,"))
}

/// Returns the number of tokens in the item, field or statement that the tokens start with.
fn item_length(tokens: &[TokenTree]) -> usize {
    let mut is_field = true;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(word) if ["fn", "impl", "const", "type"].iter().any(|item| word == item) => {
                is_field = false
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => return index + 1,
            TokenTree::Punct(end) if end.as_char() == ';' || (is_field && end.as_char() == ',') => return index + 1,
            _ => {}
        }
    }
    tokens.len()
}

/// Returns the first name of a path, or of each path in a list such as `{a::b, c}`.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(list) = token else { return vec![token.to_string()] };
    let tokens = Vec::from_iter(list.stream());
    let paths = tokens.split(|token| matches!(token, TokenTree::Punct(comma) if comma.as_char() == ','));
    paths.filter_map(<[TokenTree]>::first).flat_map(first_names).collect()
}

/// Adds every name at the crate's root that a module and its submodules refer to, outside test code.
fn find_imports(mut tokens: &[TokenTree], module: &Module, imports: &mut Vec<Import>) {
    // A path reaches the root through `crate`, or through one `super` for each level of the module.
    let paths_to_root = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(module.path.len())];
    while let [first, rest @ ..] = tokens {
        if is_test_only(tokens) {
            tokens = &tokens[item_length(tokens)..];
            continue;
        }
        if let [TokenTree::Ident(name), body, after @ ..] = rest
            && starts_with(tokens, &["mod"])
        {
            let mut child = module.child(&name.to_string());
            let body = match body {
                TokenTree::Group(inline) => Vec::from_iter(inline.stream()),
                _ => {
                    let single_file = child.folder.with_extension("rs");
                    child.file = if single_file.exists() { single_file } else { child.folder.join("mod.rs") };
                    tokens_of(&child.file)
                }
            };
            find_imports(&body, &child, imports);
            tokens = after;
            continue;
        }
        if let Some(layer) = module.path.first()
            && let Some(prefix) = paths_to_root.iter().find(|prefix| starts_with(tokens, prefix))
        {
            let names = first_names(&tokens[prefix.len()]).into_iter();
            imports.extend(names.map(|name| Import { file: module.file.clone(), layer: layer.clone(), name }));
        }
        if let TokenTree::Group(group) = first {
            find_imports(&Vec::from_iter(group.stream()), module, imports);
        }
        tokens = rest;
    }
}

/// Returns the module that each name re-exported by the crate's root comes from.
fn reexports(root: &[TokenTree]) -> HashMap<String, String> {
    let mut modules = HashMap::new();
    for start in (0..root.len()).filter(|&start| starts_with(&root[start..], &["use"])) {
        let item = &root[start..start + item_length(&root[start..])];
        let names = item.iter().rfind(|token| !matches!(token, TokenTree::Punct(_))).unwrap();
        modules.extend(first_names(names).into_iter().map(|name| (name, item[1].to_string())));
    }
    modules
}

/// Returns a line for each import that points up or across, in the crate whose sources are in this folder.
fn violations(src: &Path) -> Vec<String> {
    let root = Module { file: src.join("lib.rs"), folder: src.to_owned(), path: Vec::new() };
    let tokens = tokens_of(&root.file);
    let reexports = reexports(&tokens);
    let mut imports = Vec::new();
    find_imports(&tokens, &root, &mut imports);

    let mut violations = BTreeSet::new();
    for Import { file, layer, name } in &imports {
        let target = reexports.get(name).unwrap_or(name);
        // The root also re-exports glam's vectors.
        if target != "glam" && !may_import(layer, target) {
            let file = file.strip_prefix(src).unwrap().display().to_string().replace('\\', "/");
            violations.insert(format!("{file} imports {target}"));
        }
    }
    violations.into_iter().collect()
}

#[test]
fn no_layer_imports_one_above_or_beside_it() {
    let violations = violations(&repository("src"));
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn imports_are_found_in_every_spelling_and_never_in_tests_or_comments() {
    let world = r#"
        mod inner;
        #[cfg(test)] mod tests;
        // crate::cli
        use crate::{Error, keys::{Node, Shape}, playback::Playback};
        struct World { #[cfg(test)] a: crate::cli::App, b: crate::files::Files }
        #[cfg(test)] fn test<A, B>() { crate::cli::run() }
        fn run() { println!("crate::cli {}", crate::Renderer::NAME) }"#;
    let project = Project::new()
        .with("lib.rs", "mod error; mod world; pub use error::{Error, Result}; pub use render::Renderer;")
        .with("error.rs", "use crate::limits; use super::time::Clock;")
        .with("world/mod.rs", world)
        .with("world/inner.rs", "use super::app; mod deep { use super::super::super::load::Library; }");
    let expected = [
        "error.rs imports time",
        "world/inner.rs imports load",
        "world/mod.rs imports files",
        "world/mod.rs imports playback",
        "world/mod.rs imports render",
    ];
    assert_eq!(violations(&project.path("")), expected);
}
