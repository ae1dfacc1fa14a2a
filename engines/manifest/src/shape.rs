//! Checks `product.yaml` against its JSON Schema, which finds every wrong key and type in one go.

use std::sync::LazyLock;

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Kind};
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::{FILE, Manifest, Report, nearest};

/// Keys that readers of other agent platforms will try, by the end of their place, and what to do here.
const ELSEWHERE: &[(&str, &str)] = &[
    ("/ui", "List the tabs in workspace.panels."),
    ("/ui_panels", "List the tabs in workspace.panels."),
    ("/agent_tools", "Move it under profile.runtime."),
    ("/approvals", "Move it under profile.runtime."),
    ("/security", "Move it under profile.runtime."),
    ("/capabilities", "Move it under profile.runtime."),
    ("/agent_tools/mcp", "List our tools in tool_policy.enabled."),
    ("/tool_policy/disabled", "Leave them out of enabled: a tool that is not listed is off."),
    ("/runtime/api_transport", "Remove it: tools are called directly, and need no shell."),
    ("/runtime/credential_scope", "Remove it: an agent always runs on its user's own key."),
    ("/workspace/root", "Remove it: the server places each project's folder."),
    ("/workspace/projects_root", "Remove it: the server places each project's folder."),
    ("/workspace/mode", "Remove it: conversation.mode decides whether there are projects."),
    ("/system_prompt", "Put the text in a file, and name that in prompt.file."),
    ("/built_in", "Remove it: the server knows."),
    ("/owner_id", "Remove it: the server knows."),
];

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().root_schema_for::<Manifest>().into()
});

/// For editors.
pub fn json_schema() -> &'static Value {
    &SCHEMA
}

/// The manifest with its wrong parts left out, so that the other checks can still run, if enough is left.
pub(crate) fn parse(yaml: &str, report: &mut Report) -> Option<Manifest> {
    let mut value = match read(yaml) {
        Ok(value) => value,
        Err(error) => {
            let hint = if yaml.contains('\t') { " Indent with spaces, not tabs." } else { "" };
            report.in_file(FILE, error.location().map(|place| place.line()), format!("This is not YAML: {error}.{hint}"));
            return None;
        }
    };
    tidy(&mut value, "", report);
    let validator = Validator::new(&SCHEMA).map_err(|error| report.add("", error.to_string())).ok()?;
    let wrong: Vec<(String, String)> = validator.iter_errors(&value).flat_map(|error| word(&error)).collect();
    for (pointer, message) in &wrong {
        report.add(pointer, message);
        let parent = pointer.rsplit_once('/').and_then(|(parent, key)| Some((value.pointer_mut(parent)?.as_object_mut()?, key)));
        parent.map(|(parent, key)| parent.remove(key));
    }
    serde_json::from_value(value).map_err(|error| report.check(wrong.is_empty(), "", &error.to_string())).ok()
}

fn read(yaml: &str) -> Result<Value, serde_yaml::Error> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml)?;
    value.apply_merge()?;
    serde_yaml::from_value(value)
}

/// A key with nothing after it is as good as absent, unless a `#` has swallowed its value.
fn tidy(value: &mut Value, pointer: &str, report: &mut Report) {
    match value {
        Value::Object(keys) => keys.retain(|key, value| {
            let pointer = format!("{pointer}/{key}");
            report.check(value.is_null() && key == "accent", &pointer, "Put the colour in quotes: # starts a comment.");
            tidy(value, &pointer, report);
            !value.is_null()
        }),
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| tidy(item, &format!("{pointer}/{index}"), report));
        }
        _ => {}
    }
}

fn word(error: &ValidationError<'_>) -> Vec<(String, String)> {
    let (pointer, rule) = (error.instance_path().to_string(), error.schema_path().to_string());
    let beside = |key| &SCHEMA.pointer(rule.rsplit_once('/').map_or("", |(parent, _)| parent)).unwrap_or(&Value::Null)[key];
    let message = match error.kind() {
        Kind::AdditionalProperties { unexpected } => {
            let unknown = |key: &String| {
                let (pointer, known) = (format!("{pointer}/{key}"), beside("properties").as_object().into_iter().flatten());
                let fix = match ELSEWHERE.iter().find(|(end, _)| pointer.ends_with(end)) {
                    Some((_, fix)) => (*fix).to_owned(),
                    None => nearest(key, known.map(|(name, _)| &**name)),
                };
                (pointer, format!("There is no such key. {fix}"))
            };
            return unexpected.iter().map(unknown).collect();
        }
        Kind::Required { property } => {
            return vec![(format!("{pointer}/{}", property.as_str().unwrap_or_default()), "This is missing. Add it.".into())];
        }
        Kind::Enum { options } => {
            let given = error.instance().as_str().map_or_else(|| error.instance().to_string(), String::from);
            let options = options.as_array().into_iter().flatten().filter_map(Value::as_str);
            format!("It cannot be \"{given}\". {}", nearest(&given, options))
        }
        // The list of its words says more.
        Kind::Type { .. } if beside("enum").is_array() => return Vec::new(),
        Kind::Type { .. } => match beside("type").as_str().or(beside("type")[0].as_str()) {
            Some("string") => "This must be text. Put it in quotes.",
            Some("integer") => "This must be a whole number.",
            Some("boolean") => "This must be true or false.",
            Some("array") => "This must be a list, such as [a, b].",
            _ => "This must hold keys, each on an indented line.",
        }
        .into(),
        _ => format!("{error}."),
    };
    vec![(pointer, message)]
}
