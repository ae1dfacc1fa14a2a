//! What holds for any input.

use std::{
    cell::RefCell,
    path::{Component, Path},
};

use agentworks_manifest::{FILE, PromptValues, load};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::json;

use crate::support::*;

const JUNK: &str = r#"(\{\{|\}\}|\{%|%\}|\{#|---|&a |\*a|<<: |[\[\]{}:,!|>'"?#~\t\r\n é1-]){1,4}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_loads_or_is_refused_with_a_reason(
        path in select(vec![FILE, FILE, PROMPT, SKILL]),
        at: Index,
        cut in 0..4_usize,
        junk in prop_oneof![4 => JUNK.prop_map(String::into_bytes), 1 => prop::collection::vec(any::<u8>(), 1..4)],
    ) {
        let folder = Folder::adding("  skills: [baking]");
        let mut bytes = folder.read(path).unwrap();
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + cut), junk);
        if let Err(problems) = folder.with(path, bytes).load() {
            prop_assert!(!problems.0.is_empty());
            prop_assert!(problems.0.iter().all(|problem| problem.message.ends_with(['.', '?'])), "{problems}");
        }
    }

    #[test]
    fn no_path_that_leaves_the_folder_is_read(path in r"(\.|\.\.|/|a|\\|\x00| ){0,8}") {
        let manifest = json!({
            "schema_version": 2,
            "prompt": { "file": path, "includes": [path] },
            "profile": { "id": "a", "name": "A", "version": 1, "skills": [path], "commands": [{ "name": "A", "file": path }] },
        });
        let asked = RefCell::new(Vec::new());
        let read = |path: &str| {
            asked.borrow_mut().push(path.to_owned());
            (path == FILE).then(|| manifest.to_string().into())
        };
        prop_assert_eq!(load(read, |_, _| {}).unwrap_err().0.len(), 4);
        for path in asked.take() {
            let only_goes_down = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
            prop_assert!(only_goes_down && !path.contains(['\\', '\0']), "{path:?}");
        }
    }

    #[test]
    fn a_users_text_is_never_read_as_a_template(text in r"(\{\{|\}\}|\{%|%\}|\{#|7\*7|<|&| |\n|a){0,10}") {
        let source = "[{{ project_title }}|{{ workspace_description }}]";
        let product = Folder::of(SMALLEST).with(PROMPT, source).load().unwrap();
        let values = PromptValues { project_title: &text, workspace_description: &text, ..Default::default() };
        prop_assert_eq!(product.profiles[0].instructions.render(&values).unwrap(), format!("[{text}|{text}]"));
    }
}
