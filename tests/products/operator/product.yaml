# Administrators get the live terminal, and everyone else the stream.
schema_version: 2
prompt: { file: prompt.md }
profile:
  id: operator
  name: Operator
  version: 1
  tool_policy: { mode: allowlist, enabled: [execute_shell_command] }
  runtime:
    provider: claude-code
    capabilities: { raw_terminal: preferred }
