//! Reads `manifest.yaml` strictly, and goes on after a mistake to find the rest.

use std::collections::{BTreeMap, BTreeSet};

use agentworks_manifest::nearest;

use crate::{
    Manifest, Slot, Surface, UiCapability,
    folder::{Files, is_html},
    problems::{Problems, quote},
    text,
    yaml::{self, Node, Value},
};

pub(crate) const FILE: &str = "manifest.yaml";
const MAX_BYTES: usize = 64_000;
const MAX_SURFACES: usize = 8;
const MAX_TITLE_CHARS: usize = 40;
const DEFAULT_ENTRY: &str = "index.html";
const KEYS: [&str; 6] = ["schema_version", "id", "revision", "entry", "surfaces", "requested_capabilities"];
const SURFACE_KEYS: [&str; 4] = ["id", "title", "slot", "entry"];
const SLOTS: [(&str, Slot); 2] =
    [("workspace-main", Slot::WorkspaceMain), ("workspace-panel", Slot::WorkspacePanel)];
const CAPABILITIES: [UiCapability; 5] = [
    UiCapability::ReadDatabase,
    UiCapability::ReadFiles,
    UiCapability::ReadPresentations,
    UiCapability::DispatchActions,
    UiCapability::SendMessage,
];

/// The manifest, which only counts if no problem was added, and the entry pages that exist.
pub(crate) fn read(files: &Files, problems: &mut Problems) -> (Option<Manifest>, BTreeSet<String>) {
    let mut reader = Reader { files, problems, entries: BTreeSet::new(), surface_ids: BTreeSet::new() };
    (reader.root().and_then(|root| reader.manifest(&root)), reader.entries)
}

struct Reader<'a> {
    files: &'a Files,
    problems: &'a mut Problems,
    entries: BTreeSet<String>,
    surface_ids: BTreeSet<String>,
}

/// A value, with the name and line of its key.
#[derive(Clone, Copy)]
struct Field<'a> {
    key: &'a str,
    line: usize,
    value: &'a Value,
}

type Fields<'a> = BTreeMap<&'a str, Field<'a>>;

impl Reader<'_> {
    fn refuse<T>(&mut self, line: impl Into<Option<usize>>, message: impl Into<String>) -> Option<T> {
        self.problems.add(FILE, line, message);
        None
    }

    fn root(&mut self) -> Option<Node> {
        let Some(bytes) = self.files.get(FILE) else {
            return self
                .refuse(None, "This file is missing. Create it, with schema_version, id and surfaces.");
        };
        if bytes.len() > MAX_BYTES {
            return self.refuse(None, format!("This file is over {} kB. Shorten it.", MAX_BYTES / 1000));
        }
        yaml::read(&text::decode(bytes)).map_or_else(|(line, message)| self.refuse(line, message), Some)
    }

    fn manifest(&mut self, root: &Node) -> Option<Manifest> {
        let fields = self.fields(root, &KEYS, &["schema_version", "id", "surfaces"])?;
        let schema_version = fields.get("schema_version").and_then(|field| match self.number(field)? {
            1 => Some(1),
            other => self.refuse(field.line, format!("There is no schema_version {other}. Use 1.")),
        });
        let id = fields.get("id").and_then(|field| self.slug(field));
        let revision = fields.get("revision").and_then(|field| self.number(field));
        let surfaces = fields.get("surfaces").and_then(|field| self.surfaces(field));
        let is_default_unused = surfaces.as_ref().is_some_and(|all| all.iter().all(|it| it.entry.is_some()));
        let entry = match fields.get("entry") {
            Some(field) => self.entry(field),
            None if is_default_unused => Some(DEFAULT_ENTRY.into()),
            None => self.page(root.line, DEFAULT_ENTRY),
        };
        let requested_capabilities = fields
            .get("requested_capabilities")
            .and_then(|field| self.capabilities(field))
            .unwrap_or_default();
        Some(Manifest {
            schema_version: schema_version?,
            id: id?,
            revision,
            entry: entry?,
            surfaces: surfaces?,
            requested_capabilities,
        })
    }

    fn surfaces(&mut self, field: &Field<'_>) -> Option<Vec<Surface>> {
        let items = self.list(field)?;
        if !(1..=MAX_SURFACES).contains(&items.len()) {
            let message = format!("There are {} surfaces. List 1 to {MAX_SURFACES}.", items.len());
            self.problems.add(FILE, field.line, message);
        }
        let surfaces: Vec<_> = items.iter().map(|item| self.surface(item)).collect();
        surfaces.into_iter().collect()
    }

    fn surface(&mut self, node: &Node) -> Option<Surface> {
        let fields = self.fields(node, &SURFACE_KEYS, &["id", "title", "slot"])?;
        let id = fields.get("id").and_then(|field| match self.slug(field)? {
            id if self.surface_ids.insert(id.clone()) => Some(id),
            id => self.refuse(field.line, format!("Two surfaces have the id {id}. Rename one.")),
        });
        let title = fields.get("title").and_then(|field| self.title(field));
        let slot = fields.get("slot").and_then(|field| self.choice(field, &SLOTS));
        let entry = match fields.get("entry") {
            Some(field) => Some(self.entry(field)?),
            None => None,
        };
        Some(Surface { id: id?, title: title?, slot: slot?, entry })
    }

    fn capabilities(&mut self, field: &Field<'_>) -> Option<BTreeSet<UiCapability>> {
        let known = CAPABILITIES.map(|capability| (capability.to_string(), capability));
        let items = self.list(field)?.iter();
        let items = items.map(|Node { line, value }| Field { key: "capability", line: *line, value });
        Some(items.filter_map(|item| self.choice(&item, &known)).collect())
    }

    fn entry(&mut self, field: &Field<'_>) -> Option<String> {
        let path = self.text(field)?;
        self.page(field.line, path.strip_prefix("./").unwrap_or(path))
    }

    fn page(&mut self, line: usize, path: &str) -> Option<String> {
        let problem = if !is_html(path) {
            "is not HTML. Name a .html file."
        } else if !self.files.contains_key(path) {
            "is not in ui/. Create it, or set entry to a page's path from ui/."
        } else {
            self.entries.insert(path.into());
            return Some(path.into());
        };
        self.refuse(line, format!("The entry {} {problem}", quote(path)))
    }

    /// A key with nothing after it is as good as absent.
    fn fields<'a>(&mut self, node: &'a Node, known: &[&str], required: &[&str]) -> Option<Fields<'a>> {
        let Value::Keys(pairs) = &node.value else {
            return self.refuse(node.line, format!("This has no keys. Give {}.", required.join(", ")));
        };
        let mut fields = Fields::new();
        for (Node { line, value: key }, Node { value, .. }) in pairs {
            let key = if let Value::Text(key) = key { key.as_str() } else { "" };
            if !known.contains(&key) {
                let fix = nearest(key, known.iter().copied());
                self.problems.add(FILE, *line, format!("There is no key {}. {fix}", quote(key)));
            } else if let Some(first) = fields.insert(key, Field { key, line: *line, value }) {
                self.problems.add(FILE, *line, format!("{key} is already on line {}. Keep one.", first.line));
            }
        }
        fields.retain(|_, field| !matches!(field.value, Value::Empty));
        for key in required.iter().filter(|key| !fields.contains_key(**key)) {
            self.problems.add(FILE, node.line, format!("{key} is missing. Add it."));
        }
        Some(fields)
    }

    fn list<'a>(&mut self, field: &Field<'a>) -> Option<&'a [Node]> {
        match field.value {
            Value::List(items) => Some(items),
            _ => {
                self.refuse(field.line, format!("{} is not a list. Start each item with \"- \".", field.key))
            }
        }
    }

    fn text<'a>(&mut self, field: &Field<'a>) -> Option<&'a str> {
        match field.value {
            Value::Text(text) => Some(text.trim()),
            _ => self.refuse(field.line, format!("The {} is not a single value. Give one.", field.key)),
        }
    }

    fn number(&mut self, field: &Field<'_>) -> Option<u32> {
        let number = self.text(field)?.parse().ok();
        number.or_else(|| {
            self.refuse(field.line, format!("{} is not a whole number. Give one, such as 1.", field.key))
        })
    }

    fn slug(&mut self, field: &Field<'_>) -> Option<String> {
        let text = self.text(field)?;
        if (1..=64).contains(&text.len()) && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')) {
            return Some(text.into());
        }
        let fix = "Use up to 64 lower-case letters, digits and hyphens.";
        self.refuse(field.line, format!("The id cannot be {}. {fix}", quote(text)))
    }

    fn title(&mut self, field: &Field<'_>) -> Option<String> {
        let text = self.text(field)?;
        if (1..=MAX_TITLE_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control) {
            return Some(text.into());
        }
        let fix = format!("Use 1 to {MAX_TITLE_CHARS} characters, on one line.");
        self.refuse(field.line, format!("The title cannot be {}. {fix}", quote(text)))
    }

    fn choice<T: Copy>(&mut self, field: &Field<'_>, known: &[(impl AsRef<str>, T)]) -> Option<T> {
        let text = self.text(field)?;
        known.iter().find(|(name, _)| name.as_ref() == text).map(|(_, value)| *value).or_else(|| {
            let fix = nearest(text, known.iter().map(|(name, _)| name.as_ref()));
            self.refuse(field.line, format!("There is no {} {}. {fix}", field.key, quote(text)))
        })
    }
}
