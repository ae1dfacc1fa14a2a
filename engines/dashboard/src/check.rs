//! Checks a dashboard or a report, following each reference to its file.

use std::collections::{BTreeMap, HashSet};

use crate::{
    MAX_FILE_BYTES, Manifest, css, declaration,
    folder::{self, Files},
    html, imports,
    problems::{Problems, quote},
    reference::{Reference, Role, Target, resolve},
    text,
};

/// Checks `files`, by their path under `ui/`. Each problem reads "ui/FILE:LINE: What is wrong. The fix.", without
/// the line if it is the whole file's.
pub fn check(files: &BTreeMap<String, Vec<u8>>) -> Result<Manifest, Vec<String>> {
    let mut checker = Checker { files: Some(files), ..Checker::default() };
    folder::check(files, &mut checker.problems);
    let (manifest, entries) = declaration::read(files, &mut checker.problems);
    for (path, bytes) in files {
        if !folder::check_size(path, bytes, &mut checker.problems) {
            continue;
        }
        if folder::is_html(path) {
            checker.page(path, bytes, entries.contains(path));
        } else if folder::extension(path) == "css" {
            checker.follow(path, css::references(&text::decode(bytes), 1));
        }
    }
    checker.check_imports();
    checker.problems.finish("ui/", manifest)
}

/// Checks one self-contained page, which needs no language or title.
pub fn check_report(name: &str, html: &[u8]) -> Result<(), Vec<String>> {
    let mut checker = Checker::default();
    if folder::check_size(name, html, &mut checker.problems) {
        checker.page(name, html, false);
        checker.check_imports();
    }
    checker.problems.finish("", Some(()))
}

#[derive(Default)]
struct Checker<'a> {
    /// A report has none.
    files: Option<&'a Files>,
    problems: Problems,
    /// The imports of each file wait here until every page has given its import map.
    pending: Vec<(String, Vec<Reference>)>,
    mapped: HashSet<String>,
    modules: HashSet<String>,
}

impl Checker<'_> {
    fn page(&mut self, path: &str, bytes: &[u8], is_entry: bool) {
        let page = html::read(bytes);
        for (line, message) in page.problems.into_iter().chain(page.accessibility.problems(is_entry)) {
            self.problems.add(path, line, message);
        }
        self.follow(path, page.references);
        self.mapped.extend(page.mapped);
        self.pending.push((path.into(), page.imports));
    }

    fn check_imports(&mut self) {
        while let Some((path, mut imports)) = self.pending.pop() {
            imports.retain(|import| !self.is_mapped(&import.address));
            for bare in imports.extract_if(.., |import| is_bare(&import.address)) {
                let fix = match self.files {
                    Some(_) => "Put the module in ui/, and start its path with ./ or ../.",
                    None => "Put its code in the page.",
                };
                self.problems.add(
                    &path,
                    bare.line,
                    format!("A browser cannot find {}. {fix}", quote(&bare.address)),
                );
            }
            self.follow(&path, imports);
        }
    }

    fn is_mapped(&self, name: &str) -> bool {
        let mut prefixes = name.match_indices('/').take(10).map(|(at, _)| &name[..=at]);
        self.mapped.contains(name) || prefixes.any(|prefix| self.mapped.contains(prefix))
    }

    fn follow(&mut self, path: &str, references: Vec<Reference>) {
        for Reference { line, address, role } in references {
            if let Some(problem) = self.judge(resolve(path, &address), role) {
                self.problems.add(path, line, format!("{} {problem}", quote(&address)));
            }
        }
    }

    fn judge(&mut self, target: Target, role: Role) -> Option<String> {
        let problem = match (target, role, self.files) {
            (Target::Here, ..)
            | (Target::Inline, Role::Asset | Role::Link, _)
            | (Target::JavaScript, Role::Link, _) => return None,
            (Target::Inline | Target::JavaScript, ..) => {
                "cannot be loaded as code. Put the code in the page."
            }
            (Target::Remote, Role::Link, _) => "cannot be opened: the page has no network. Show it as text.",
            (Target::Remote, _, Some(_)) => "cannot be loaded: the page has no network. Put a copy in ui/.",
            (Target::Remote, _, None) => {
                "cannot be loaded: the page has no network. Put its content in the page."
            }
            (_, _, None) => {
                "is another file, and a report is only one. Put its content in the page, or load it with \
                 window.report.fileUrl."
            }
            (Target::Root, ..) => "starts at the server's root. Write the path from this file.",
            (Target::Outside, ..) => "is outside ui/. Move it in, or load it with window.report.fileUrl.",
            (Target::File(path), _, Some(files)) => {
                let Some(bytes) = files.get(&path) else { return Some(missing(&path, files)) };
                if role == Role::Module {
                    self.module(path, bytes);
                }
                return None;
            }
        };
        Some(problem.into())
    }

    /// Only what a page loads as a module is read, so a library's classic script is never misjudged.
    fn module(&mut self, path: String, bytes: &[u8]) {
        let is_script = matches!(&*folder::extension(&path), "js" | "mjs");
        if is_script && bytes.len() as u64 <= MAX_FILE_BYTES && self.modules.insert(path.clone()) {
            self.pending.push((path, imports::references(&text::decode(bytes), 1)));
        }
    }
}

fn is_bare(specifier: &str) -> bool {
    !specifier.contains(':') && !["/", "./", "../"].iter().any(|start| specifier.starts_with(start))
}

fn missing(path: &str, files: &Files) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_namesake =
        |other: &&String| other.rsplit('/').next().is_some_and(|other| other.eq_ignore_ascii_case(name));
    match files.keys().find(is_namesake) {
        Some(other) => format!("does not exist. Write the path from this file to ui/{other}."),
        None => "does not exist. Create it, or correct the path.".into(),
    }
}
