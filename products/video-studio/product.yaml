schema_version: 2

prompt:
  file: prompts/system.md

profile:
  id: video-studio
  name: Video Studio
  version: 1
  skills: [video-creation, html-composition, video-editing, video-shot-generation, video-quality]

  tools:
    - { id: workspace.write-file, activity: Designing the scenes }
    - { id: workspace.edit-file, activity: Refining the scenes }
    - { id: workspace.execute-shell, activity: Preparing picture and sound }
    - { id: video.preview-frames }
    - { id: video.render-video }
    - { id: video.check-video }
    - { id: video.show-video, presentation: { kind: media.video } }

  tool_policy:
    mode: allowlist
    enabled:
      - execute_shell_command
      - read_file
      - write_file
      - edit_file
      - query_workflow_db
      - mutate_workflow_db
      - preview_frames
      - render_video
      - check_video
      - show_video

  runtime:
    provider: claude-code
    model_id: claude-sonnet-5
    capabilities:
      # A creator can redirect a video while it is being made, and never sees a terminal.
      live_input: required
      raw_terminal: disabled
      warm_session: preferred
    workspace:
      library: [templates]

branding:
  accent: "#6847f5"
  tagline: Describe a video and get a checked, playable cut to review.
  placeholder: Describe the video you want

workspace:
  panels: [videos, files]
