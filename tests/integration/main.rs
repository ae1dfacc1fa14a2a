//! The real binary, over HTTP and the command line, with the real Claude Code CLI, sandbox, Chromium and
//! ffmpeg. Only the model is scripted.
#![cfg(test)]

mod access;
mod accounts;
mod command_line;
mod conversation;
mod files;
mod providers;
mod sandbox;
mod support;
mod videos;
