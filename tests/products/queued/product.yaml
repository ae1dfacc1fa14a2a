# One process for each turn, on any provider.
schema_version: 2
prompt: { file: prompt.md }
profile:
  id: queued
  name: Queued
  version: 1
  tool_policy: { mode: allowlist, enabled: [execute_shell_command] }
  runtime:
    transport: structured
    capabilities: { voice: disabled }
