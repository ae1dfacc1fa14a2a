//! Checks dashboards and reports held in memory.
#![cfg(test)]

mod accessibility;
mod manifests;
mod properties;
mod resources;
mod serving;
mod support;
