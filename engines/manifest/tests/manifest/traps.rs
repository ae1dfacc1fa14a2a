//! Mistakes that earlier products shipped with. Each is refused, or cannot be made.

use agentworks_manifest::*;

use crate::support::*;

/// Each row is one line to add to the smallest product, and the only problem that it gives.
#[track_caller]
fn assert_refused(rows: &[(&str, &str)]) {
    for (line, problem) in rows {
        assert_eq!(Folder::adding(line).problems(), [format!("product.yaml:8: {problem}")]);
    }
}

#[track_caller]
fn assert_runtime_refused(rows: &[(&str, &str)]) {
    for (keys, problem) in rows {
        assert_refused(&[(&format!("  runtime: {{ {keys} }}"), &format!("profile.runtime.{problem}"))]);
    }
}

/// The smallest product with other keys in its `tool_policy`.
fn policy(keys: &str, lines: &str) -> Folder {
    Folder::of(&(SMALLEST.replace("mode: allowlist, enabled: [read_file]", keys) + lines))
}

#[test]
fn a_further_profile_needs_its_own_id_and_prompt() {
    assert_refused(&[
        (
            "profiles: [{ id: recipes, name: B, version: 1, prompt: { file: prompts/system.md } }]",
            "profiles[0].id: Another profile has this id. Choose a new one.",
        ),
        ("profiles: [{ id: b, name: B, version: 1 }]", "profiles[0].prompt: Give it a prompt of its own."),
        (
            "  prompt: { file: prompts/system.md }",
            "profile.prompt: The first profile's prompt is the one at the top. Remove this.",
        ),
    ]);
}

#[test]
fn a_global_profile_keeps_its_prompt_and_its_providers() {
    let load = |scope| {
        let lines =
            format!("  scope: {scope}\n  runtime: {{ provider_options: [{{ id: a, provider: pi }}] }}");
        let Definition { profile, instructions, .. } =
            Folder::adding(&lines).load().unwrap().profiles.remove(0);
        (instructions, profile.runtime)
    };
    assert_eq!(load("global"), load("project"));
}

#[test]
fn a_global_profile_cannot_have_a_conversation_for_each_project() {
    assert_eq!(
        Folder::adding("  scope: global\n  runtime: { conversation: { mode: keyed } }").problems(),
        [
            "product.yaml:9: profile.runtime.conversation.mode: A global profile has one conversation. Use singleton, or scope: project."
        ]
    );
}

#[test]
fn a_transport_cannot_promise_what_it_lacks() {
    let structured =
        "transport: structured cannot require live_input, raw_terminal or warm_session. Use auto.";
    assert_runtime_refused(&[
        ("transport: structured, capabilities: { live_input: required }", structured),
        ("transport: structured, capabilities: { raw_terminal: required }", structured),
        ("transport: structured, capabilities: { warm_session: required }", structured),
        (
            "transport: stream, capabilities: { raw_terminal: required }",
            "transport: stream has no raw_terminal. Use tmux or auto.",
        ),
    ]);
}

#[test]
fn the_list_of_providers_is_never_decorative() {
    assert_runtime_refused(&[
        (
            "provider: codex, provider_options: [{ id: a, provider: pi }]",
            "provider: This is not among provider_options. Add it there.",
        ),
        (
            "provider: pi, model_id: m, provider_options: [{ id: a, provider: pi }]",
            "model_id: This does nothing beside provider_options. Give each option its own.",
        ),
        (
            "provider_options: [{ id: a, provider: pi, default: true }, { id: b, provider: pi, default: true }]",
            "provider_options: More than one is the default. Keep one.",
        ),
        (
            "provider_options: [{ id: a, provider: pi }, { id: a, provider: api }]",
            "provider_options[1]: a is listed twice. Remove one.",
        ),
        ("model_id: m", "model_id: Name its provider too."),
    ]);
}

#[test]
fn a_profile_that_declares_nothing_has_no_tools_and_is_confined() {
    let manifest = SMALLEST.split("  tool_policy").next().unwrap();
    let profile = Folder::of(manifest).load().unwrap().manifest.profile;
    let Runtime { agent_tools, security, sandbox, .. } = &profile.runtime;
    assert_eq!(
        (
            profile.allowed_tools(),
            agent_tools.mode,
            security.mode,
            sandbox.mode,
            profile.runtime.needs_terminal()
        ),
        (&[][..], AgentToolsMode::McpOnly, SecurityMode::Verified, SandboxMode::Strict, false)
    );
}

#[test]
fn a_tool_policy_cannot_fail_open() {
    for (keys, problem) in [
        ("enabled: [read_file]", "mode: This is missing. Add it."),
        ("mode: '', enabled: [read_file]", "mode: It cannot be \"\". Use one of: allowlist."),
        ("mode: allowlist, enabled: []", "enabled: List a tool, or leave tool_policy out to have none."),
        (
            "mode: allowlist, enabled: [read_file], disabled: [write_file]",
            "disabled: There is no such key. Leave them out of enabled: a tool that is not listed is off.",
        ),
    ] {
        assert_eq!(policy(keys, "").problems(), [format!("product.yaml:7: profile.tool_policy.{problem}")]);
    }
}

#[test]
fn a_products_own_tool_needs_no_shell() {
    let product =
        policy("mode: allowlist, enabled: [query_source]", "  tools: [{ id: finance.query-source }]");
    assert_eq!(product.load().unwrap().profiles[0].profile.allowed_tools(), ["query_source"]);
    assert_runtime_refused(&[(
        "api_transport: { mode: bridge_shell }",
        "api_transport: There is no such key. Remove it: tools are called directly, and need no shell.",
    )]);
}

#[test]
fn limits_on_an_agents_own_tools_are_never_decorative() {
    assert_runtime_refused(&[
        (
            "agent_tools: { mode: native_only }",
            "agent_tools.mode: native_only has none of our tools. Remove tool_policy, or use hybrid.",
        ),
        (
            "agent_tools: { native: {} }",
            "agent_tools.native: Under mcp_only the agent has no tools of its own. Remove this, or use hybrid.",
        ),
        (
            "approvals: { mode: ask }",
            "approvals.mode: Only an agent's own tools ask, and under mcp_only it has none. Remove this, or use hybrid.",
        ),
        (
            "agent_tools: { mode: hybrid, native: {} }, security: { mode: compatibility }",
            "security.mode: compatibility cannot limit an agent's own tools or its network. Use verified, or remove native and network: disabled.",
        ),
    ]);
}

#[test]
fn a_sandbox_cannot_be_laxer_than_it_reads() {
    assert_runtime_refused(&[
        ("sandbox: { mode: default }", "sandbox.mode: It cannot be \"default\". Use one of: strict."),
        (
            "sandbox: { read_only: [../Downloads] }",
            "sandbox.read_only[0]: Name a folder at the top of the project, with no /.",
        ),
        (
            "sandbox: { network: disabled }, agent_tools: { mode: hybrid, native: { network: enabled } }",
            "agent_tools.native.network: sandbox.network is disabled. Disable this too.",
        ),
    ]);
}

#[test]
fn no_tool_gets_round_what_is_disabled() {
    let server = "dependencies: { mcp_servers: [{ id: a, transport: http, url: 'https://a.test', headers: { Key: 'secret://KEY' } }] }";
    for (tool, runtime, more, problem) in [
        (
            "web_fetch",
            "sandbox: { network: disabled }",
            "",
            "sandbox.network is disabled. Remove one or the other.",
        ),
        (
            "agent_browser",
            "capabilities: { browser: disabled }",
            "",
            "capabilities.browser is disabled. Remove one or the other.",
        ),
        (
            "request_secret",
            "capabilities: { secrets: disabled }",
            "",
            "capabilities.secrets is disabled. Remove one or the other.",
        ),
        (
            "mcp:a",
            "sandbox: { network: disabled }",
            server,
            "sandbox.network is disabled, and this server is remote.",
        ),
        (
            "mcp:a",
            "capabilities: { secrets: disabled }",
            server,
            "capabilities.secrets is disabled, and this server needs one.",
        ),
    ] {
        let folder = policy(
            &format!("mode: allowlist, enabled: ['{tool}']"),
            &format!("  runtime: {{ {runtime} }}\n{more}"),
        );
        assert_eq!(folder.problems(), [format!("product.yaml:7: profile.tool_policy.enabled[0]: {problem}")]);
    }
}

#[test]
fn nothing_is_declared_that_has_no_effect() {
    assert_refused(&[
        ("ui: { surface: recipes }", "ui: There is no such key. List the tabs in workspace.panels."),
        (
            "  capabilities: { secrets: disabled }",
            "profile.capabilities: There is no such key. Move it under profile.runtime.",
        ),
        (
            "  runtime: { capabilities: { browser: required } }",
            "profile.runtime.capabilities.browser: Add agent_browser to tool_policy.enabled.",
        ),
        (
            "dependencies: { mcp_servers: [{ id: a, transport: stdio, command: a }] }",
            "dependencies.mcp_servers[0]: No profile has its tools. Add mcp:a to tool_policy.enabled.",
        ),
    ]);
}

#[test]
fn no_secret_belongs_in_the_file() {
    let server = |keys| format!("dependencies: {{ mcp_servers: [{{ id: a, enabled: false, {keys} }}] }}");
    assert_refused(&[
        (
            &server("transport: stdio, command: a, environment: { KEY: abc }"),
            "dependencies.mcp_servers[0].environment.KEY: Write NAME: secret://NAME. No value belongs in this file.",
        ),
        (
            &server("transport: http, url: 'https://a.test', headers: { Key: abc }"),
            "dependencies.mcp_servers[0].headers.Key: End it in secret://NAME. No value belongs in this file.",
        ),
        (
            "  secrets: [{ name: KEY, value: abc }]",
            "profile.secrets[0].value: There is no such key. Use one of: description, group, name, required.",
        ),
    ]);
}

#[test]
fn chat_needs_both_modes_and_known_names() {
    let mode = "prompt: { file: prompts/system.md }";
    let skills = |names| format!("chat: {{ builder: {{ {mode} }}, run: {{ {mode}, skills: [{names}] }} }}");
    assert_refused(&[
        (&format!("chat: {{ builder: {{ {mode} }} }}"), "chat.run: This is missing. Add it."),
        (&skills("baking, baking"), "chat.run.skills[1]: baking is listed twice. Remove one."),
        (
            &skills("frying"),
            "chat.run.skills[0]: skills/frying/SKILL.md is missing. Create it, or correct its name.",
        ),
        (
            "chat_policy: { modes: { admin: [] } }",
            "chat_policy.modes.admin: There is no such key. Use one of: builder, run.",
        ),
        (
            "chat_policy: { read_only: [workspace-ui] }",
            "chat_policy.read_only[0]: It cannot be \"workspace-ui\". Did you mean workspace_ui?",
        ),
    ]);
}

#[test]
fn a_path_cannot_be_missing_empty_or_outside() {
    let outside = "is not inside the product's folder. Give a relative path, with /.";
    for (path, problem) in [
        ("gone.md", "is missing. Create it, or correct its name."),
        ("blank.md", "is empty. Write in it, or remove it."),
        ("", outside),
        ("../system.md", outside),
        ("/prompts/system.md", outside),
        ("prompts\\system.md", outside),
    ] {
        let folder = Folder::of(&SMALLEST.replace(PROMPT, &format!("'{path}'"))).with("blank.md", " \n");
        assert_eq!(folder.problems(), [format!("product.yaml:2: prompt.file: {path} {problem}")]);
    }
}

#[test]
fn a_command_has_exactly_one_prompt() {
    let problem = "profile.commands[0]: Give it either a prompt or a file.";
    assert_refused(&[
        ("  commands: [{ name: A }]", problem),
        ("  commands: [{ name: A, prompt: Bake., file: prompts/system.md }]", problem),
    ]);
}

#[test]
fn a_broken_template_is_refused_at_load() {
    for (source, problem) in [
        (
            "{{ .ProjectTitle }}",
            "The template is wrong: unexpected `.`. Write a value as {{ project_title }}, and code between {% raw %} and {% endraw %}.",
        ),
        ("{{ ProjectTitle }}", "A prompt has no value named ProjectTitle. Did you mean project_title?"),
        ("{% if false %}{% include 'a.md' %}{% endif %}", "Add a.md to the prompt's includes."),
    ] {
        let folder = Folder::of(SMALLEST).with(PROMPT, format!("Cook.\n{source}"));
        assert_eq!(folder.problems(), [format!("{PROMPT}:2: {problem}")]);
    }
}

#[test]
fn a_changed_prompt_include_or_skill_changes_the_definition() {
    let manifest = SMALLEST.replace(".md }", ".md, includes: [a.md] }") + "  skills: [baking]";
    let folder = || Folder::of(&manifest).with("a.md", "Stir.");
    for path in [PROMPT, "a.md", SKILL] {
        let changed = folder().with(path, [folder().read(path).unwrap(), b"Rest.".into()].concat());
        assert_ne!(changed.load().unwrap().profiles, folder().load().unwrap().profiles, "{path}");
    }
}
