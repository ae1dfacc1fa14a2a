# yaml-language-server: $schema=product.schema.json
schema_version: 2

prompt:
  file: prompts/system.md

profile:
  id: "my-product"
  name: "My Product"
  # Each change to this profile, its prompt or its skills becomes a new version by itself.
  version: 1
  skills: [house-style]

  # The agent has these tools and no others. Also: execute_shell_command, web_fetch, agent_browser, request_secret,
  # query_workflow_db, mutate_workflow_db, validate_workspace_ui, activate_workspace_ui and more.
  tool_policy:
    mode: allowlist
    enabled: [read_file, write_file, edit_file, present]

  commands:
    - name: Sum up my files
      prompt: Read the files that I have uploaded, and write a summary of one page.

branding:
  accent: "#0f766e"
  icon: sparkles
  tagline: Say what you need, and get it as a file.
  placeholder: What do you need?

workspace:
  panels: [files]
