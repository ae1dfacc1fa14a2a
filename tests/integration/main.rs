//! The real binary, over HTTP and the command line, with the real CLIs, sandbox, Chromium and
//! ffmpeg. Only the model is scripted.
#![cfg(test)]

mod access;
mod accounts;
mod command_line;
mod conversation;
mod dependencies;
mod files;
mod isolation;
mod network;
mod products;
mod profiles;
mod providers;
mod rewind;
mod sandbox;
mod search;
mod secrets;
mod support;
mod transports;
mod videos;
